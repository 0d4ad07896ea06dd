"""Runs kernels as plain Python under NUMBA_DISABLE_JIT=1, for debuggers and coverage.

Compiled code reads a record's fields as attributes, and reckons in 64 bits whatever an array
holds. NumPy does neither, so a kernel gets views of its arrays that do.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*map(_as_compiled, arguments))

    return call


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        return _in_64_bits(function(*map(_in_64_bits, arguments)))

    return call


def _in_64_bits(value: Any) -> Any:
    """Python's integers grow where compiled ones wrap around, as hashing needs them to."""
    if type(value) is int:
        return (value + 2**63) % 2**64 - 2**63
    return _in_64_bits(value.item()) if isinstance(value, np.number | np.bool_) else value


def _as_compiled(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, np.void):
        return _Record(value)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_as_compiled, value))
    # NumPy's own uint64 wraps around as it should.
    return value.item() if isinstance(value, np.generic) and value.dtype != np.uint64 else value


def _as_stored(value: Any, dtype: np.dtype[Any]) -> Any:
    if isinstance(value, _Record):
        return value._fields
    return np.int64(_in_64_bits(value)).astype(dtype) if type(value) is int else value


def _checked(index: Any) -> Any:
    for each in index if type(index) is tuple else (index,):
        if type(each) is int and each < 0:
            raise IndexError(f"compiled code cannot use the negative index {each}")
    return index


class _Array(np.ndarray[Any, Any]):
    def __getitem__(self, index: Any) -> Any:
        return _as_compiled(super().__getitem__(_checked(index)))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(_checked(index), _as_stored(value, self.dtype))

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    __str__ = __repr__


class _Record:
    _fields: Any

    def __init__(self, fields: np.void) -> None:
        vars(self)["_fields"] = fields

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields.dtype.fields:
            raise AttributeError(name)
        return _as_compiled(self._fields[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._fields[name] = _as_stored(value, self._fields.dtype[name])

    __getitem__, __setitem__ = __getattr__, __setattr__

    def __repr__(self) -> str:
        return repr({name: self[name] for name in self._fields.dtype.names})
