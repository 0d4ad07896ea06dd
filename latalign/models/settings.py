"""Settings as frozen dataclasses, filled from Python values or from `--set NAME=VALUE` text.

A field's annotation is all that is needed to convert and to check it.
"""

import difflib
import math
import numbers
import os
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import numpy as np

from latalign.errors import InputError

SettingsType = TypeVar("SettingsType", bound="Settings")

RESOURCE_SETTINGS = ("vectors", "ppdb", "wordnet", "encoder", "sources")
RUNTIME_SETTINGS = ("n_jobs", "truncate", "device", *RESOURCE_SETTINGS)
"""What may be given anew when a model is loaded: how to run, and where its resources now are."""

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Limit(NamedTuple):
    wanted: str
    holds: Callable[[Any], bool]


_ABOVE_0, _NOT_NEGATIVE = Limit("above 0", lambda x: x > 0), Limit("0 or more", lambda x: x >= 0)
Count = Annotated[int, _ABOVE_0]
Size = Annotated[int, _NOT_NEGATIVE]
Rate = Annotated[float, _ABOVE_0]
Amount = Annotated[float, _NOT_NEGATIVE]
Dropout = Annotated[float, Limit("at least 0 and below 1", lambda x: 0 <= x < 1)]


@dataclass(frozen=True)
class Settings:
    """What every method accepts."""

    seed: Size = 0
    n_jobs: int | None = None
    """Threads to use; None or -1 means all cores, -2 all but one, and so on."""
    truncate: bool = False
    """Cut over-long texts instead of refusing them."""

    def __post_init__(self) -> None:
        self.require("n_jobs", self.n_jobs != 0, "1 or more, or -1 for all cores")

    @property
    def threads(self) -> int:
        wanted = self.n_jobs or -1
        return wanted if wanted > 0 else max(available_cores() + 1 + wanted, 1)

    def require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            raise _refusal(name, wanted, getattr(self, name))


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def configure(defaults: SettingsType, given: Mapping[str, Any], method: str) -> SettingsType:
    """`defaults` with the given values, each converted to its field's type."""
    hints = typing.get_type_hints(type(defaults), include_extras=True)
    values = {}
    for name, value in given.items():
        if name not in hints:
            close = difflib.get_close_matches(name, hints, n=1)
            advice = f"did you mean '{close[0]}'?" if close else f"it has {', '.join(hints)}"
            raise InputError(f"the method '{method}' has no setting '{name}'; {advice}")
        try:
            values[name] = _convert(name, value, hints[name])
        except InputError:
            raise
        except (TypeError, ValueError, KeyError):
            raise _refusal(name, _describe(hints[name]), value) from None
    return replace(defaults, **values)


def _refusal(name: str, wanted: str, value: Any) -> InputError:
    return InputError(f"the setting {name} must be {wanted}, not {value!r}")


def _convert(name: str, value: Any, hint: Any) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        if not arguments[1].holds(value := _convert(name, value, arguments[0])):
            raise _refusal(name, arguments[1].wanted, value)
        return value
    if origin in (typing.Union, types.UnionType):
        is_none = value is None or (isinstance(value, str) and value.lower() in ("none", "auto"))
        return None if is_none else _convert(name, value, arguments[0])
    if origin is Literal:
        return arguments[arguments.index(value)]
    if origin is tuple:
        if isinstance(value, str):
            value = [part.strip() for part in value.split(",") if part.strip()]
        items = value if isinstance(value, list | tuple | np.ndarray) else [value]
        return tuple(_convert(name, item, arguments[0]) for item in items)
    if hint is bool:
        return _BOOLEANS[str(value).lower()]
    if hint is int and isinstance(value, str | numbers.Integral):
        return int(value)
    if hint is float and math.isfinite(float(value)):
        return float(value)
    if hint is str:
        return os.fspath(value)
    if hint is Any:
        return value
    raise TypeError(hint)


def _describe(hint: Any) -> str:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Literal:
        return f"one of {', '.join(map(str, arguments))}"
    if origin is tuple:
        return f"a comma list, each {_describe(arguments[0])}"
    if arguments:
        return _describe(arguments[0]) + " or none" * (origin is not Annotated)
    return {bool: "true or false", int: "a whole number", float: "a number"}.get(hint, "text")
