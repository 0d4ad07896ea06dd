"""What happens around the compiling of a kernel."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from numba.core import event

kernels: set[Any] = set()
subroutines: set[Any] = set()
"""Numba reports on every function that the process compiles; these are ours."""

Listener: TypeAlias = Callable[[], None]

compile_listeners: list[Listener] = []
"""Called before each kernel that has to be compiled."""
wait_listeners: list[Listener] = []
"""Called now and then while that lasts, so that a program can explain the wait."""


@contextmanager
def listening(listeners: list[Listener], listener: Listener) -> Iterator[Listener]:
    listeners.append(listener)
    try:
        yield listener
    finally:
        listeners.remove(listener)


def tell(listeners: list[Listener]) -> None:
    for listener in list(listeners):
        listener()


class _AroundKernels(event.Listener):  # type: ignore[misc]
    """Pauses the garbage collector, which would take a tenth of the time and find little."""

    _paused_for: Any = None

    def on_start(self, report: Any) -> None:
        compiled = report.data["dispatcher"]
        if compiled in kernels or compiled in subroutines:
            tell(wait_listeners)
        if compiled in kernels:
            tell(compile_listeners)
            if gc.isenabled():
                gc.disable()
                self._paused_for = compiled

    def on_end(self, report: Any) -> None:
        if report.data["dispatcher"] is self._paused_for:
            self._paused_for = None
            gc.enable()


event.register("numba:compile", _AroundKernels())
