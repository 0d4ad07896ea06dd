"""Adding a set of options to a command, and taking their values back out."""

from collections.abc import Callable
from typing import Any

Command = Callable[..., None]
Options = dict[str, Callable[[Command], Command]]
"""Click's decorators, by the name of the argument that each gives."""


def adding(options: Options) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options.values()):
            command = option(command)
        return command

    return decorate


def take(arguments: dict[str, Any], options: Options) -> dict[str, Any]:
    return {name: arguments.pop(name) for name in options}


def comma_list(values: tuple[str, ...]) -> list[str]:
    """The items of an option that may both repeat and hold commas."""
    return [part.strip() for value in values for part in value.split(",") if part.strip()]
