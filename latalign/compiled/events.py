"""What happens around the compiling of a kernel."""

import gc
from collections.abc import Callable
from typing import Any

from numba.core import event

kernels: set[Any] = set()
"""Numba reports on every function that the process compiles; these are ours."""

compile_listeners: list[Callable[[], None]] = []
"""Called before each kernel that has to be compiled, so that a program can explain the wait."""


class _AroundKernels(event.Listener):  # type: ignore[misc]
    """Pauses the garbage collector, which would take a tenth of the time and find little."""

    _paused_for: Any = None

    def on_start(self, report: Any) -> None:
        if report.data["dispatcher"] in kernels:
            for listener in list(compile_listeners):
                listener()
            if gc.isenabled():
                gc.disable()
                self._paused_for = report.data["dispatcher"]

    def on_end(self, report: Any) -> None:
        if report.data["dispatcher"] is self._paused_for:
            self._paused_for = None
            gc.enable()


event.register("numba:compile", _AroundKernels())
