"""Settings as frozen dataclasses, filled from Python values or from `--set NAME=VALUE` text."""

import difflib
import math
import numbers
import os
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeVar

import numpy as np

from latalign.errors import InputError

SettingsType = TypeVar("SettingsType", bound="Settings")

RESOURCE_SETTINGS = ("vectors", "ppdb", "wordnet", "encoder", "sources")
RUNTIME_SETTINGS = ("n_jobs", "truncate", "device", *RESOURCE_SETTINGS)
"""What may be given anew when a model is loaded: how to run, and where its resources now are."""

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Settings:
    """What every method accepts."""

    seed: int = 0
    n_jobs: int | None = None
    """Threads to use; None or -1 means all cores, -2 all but one, and so on."""
    truncate: bool = False
    """Cut over-long texts instead of refusing them."""

    def __post_init__(self) -> None:
        self.require("seed", self.seed >= 0, "0 or more")
        self.require("n_jobs", self.n_jobs != 0, "1 or more, or -1 for all cores")

    @property
    def threads(self) -> int:
        wanted = self.n_jobs or -1
        return wanted if wanted > 0 else max(available_cores() + 1 + wanted, 1)

    def require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            raise InputError(f"the setting {name} must be {wanted}, not {getattr(self, name)!r}")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def configure(defaults: SettingsType, given: Mapping[str, Any], method: str) -> SettingsType:
    """`defaults` with the given values, each converted to its field's type."""
    hints = typing.get_type_hints(type(defaults))
    names = [field.name for field in fields(defaults)]
    values = {}
    for name, value in given.items():
        if name not in names:
            close = difflib.get_close_matches(name, names, n=1)
            advice = f"did you mean '{close[0]}'?" if close else f"it has {', '.join(names)}"
            raise InputError(f"the method '{method}' has no setting '{name}'; {advice}")
        try:
            values[name] = _convert(value, hints[name])
        except (TypeError, ValueError, KeyError):
            wanted = _describe(hints[name])
            raise InputError(f"the setting {name} must be {wanted}, not {value!r}") from None
    return replace(defaults, **values)


def _convert(value: Any, hint: Any) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        is_none = value is None or (isinstance(value, str) and value.lower() in ("none", "auto"))
        return None if is_none else _convert(value, arguments[0])
    if origin is Literal:
        return arguments[arguments.index(value)]
    if origin is tuple:
        if isinstance(value, str):
            value = [part.strip() for part in value.split(",") if part.strip()]
        items = value if isinstance(value, list | tuple | np.ndarray) else [value]
        return tuple(_convert(item, arguments[0]) for item in items)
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
        return f"{_describe(arguments[0])} or none"
    return {bool: "true or false", int: "a whole number", float: "a number"}.get(hint, "text")
