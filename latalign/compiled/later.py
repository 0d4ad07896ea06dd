"""Puts off compiling a large kernel, for as long as the work is done sooner without it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from latalign.compiled import interpreted

# Uncompiled, this many take about a second.
_TOKENS = 300
_tokens_left = 0


@contextmanager
def compiling_later() -> Iterator[None]:
    """For a command. In a library, one pair would score otherwise in the eighth decimal later."""
    global _tokens_left
    _tokens_left = _TOKENS
    try:
        yield
    finally:
        _tokens_left = 0


def for_tokens(kernel: Any, tokens: int) -> Callable[..., Any]:
    """The kernel, or the same in plain Python if it is not yet compiled and the work is brief."""
    global _tokens_left
    if tokens >= _tokens_left or not hasattr(kernel, "py_func") or _is_compiled(kernel):
        return kernel  # type: ignore[no-any-return]
    _tokens_left -= tokens
    return interpreted.kernel(_uncompiled(kernel.py_func))


def _is_compiled(kernel: Any) -> bool:
    folder = kernel.stats.cache_path
    return bool(kernel.signatures or (folder and any(Path(folder).glob(f"*{kernel.__name__}*"))))


@cache
def _uncompiled(function: Any) -> Callable[..., Any]:
    """A copy that calls uncompiled copies of its subroutines."""
    known = function.__globals__
    called = {name: _stand_in(known[name]) for name in function.__code__.co_names if name in known}
    return FunctionType(function.__code__, known | called)


def _stand_in(value: Any) -> Any:
    if isinstance(value, ModuleType):
        return _Module(value)
    if hasattr(value, "py_func"):
        return interpreted.subroutine(_uncompiled(value.py_func))
    return getattr(value, "twin", value)


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return _stand_in(getattr(self._module, name))
