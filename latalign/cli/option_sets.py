"""Sets of options that reach a command as one argument."""

import functools
from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., None]
Decorator = Callable[[Command], Command]
Options = dict[str, Decorator]
"""Click's decorators, by the name of the argument that each gives."""


def option(*flags: str, **traits: Any) -> Options:
    """As `click.option`; `|` joins them into a set."""
    return {str(click.Option(flags).name): click.option(*flags, **traits)}


def bundle(name: str, build: Callable[..., object], options: Options) -> Decorator:
    """Add the `options` to a command, which receives as `name` what `build` makes of them."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            built = build(**{key: arguments.pop(key) for key in options})
            command(**{name: built}, **arguments)

        decorated: Command = wrapper
        for add in reversed(options.values()):
            decorated = add(decorated)
        return decorated

    return decorate


def comma_list(values: tuple[str, ...]) -> list[str]:
    """The items of an option that may both repeat and hold commas."""
    return [part.strip() for value in values for part in value.split(",") if part.strip()]
