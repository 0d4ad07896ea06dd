"""The decorators of all compiled code. Two rules make it quick to compile and to run.

It cannot allocate: callers pass in every array. That spares the reference counting.
A computed index must not be negative: it does not count from the end.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numba.extending

from latalign.compiled import events, internals, interpreted

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    if numba.config.DISABLE_JIT:
        return cast(Function, interpreted.kernel(function))
    dispatcher = _dispatcher(function, **internals.KERNEL_OPTIONS)
    internals.cache_on_disk(dispatcher)
    events.kernels.add(dispatcher)
    return cast(Function, dispatcher)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels and other subroutines may call."""
    return _subroutine(function)


def inlined(function: Function) -> Function:
    """A subroutine of the inner loops, whose compiled body is copied into its callers."""
    return _subroutine(function, forceinline=True)


def intrinsic(twin: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """As Numba's `intrinsic`, with a `twin` that does the same when nothing is compiled."""
    if numba.config.DISABLE_JIT:
        return lambda _: twin

    def with_twin(definition: Callable[..., Any]) -> Callable[..., Any]:
        compiled: Any = numba.extending.intrinsic(prefer_literal=True)(definition)
        compiled.twin = twin
        return cast(Callable[..., Any], compiled)

    return with_twin


def _subroutine(function: Function, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:
        return cast(Function, interpreted.subroutine(function))
    dispatcher = _dispatcher(function, **internals.SUBROUTINE_OPTIONS, **options)
    internals.widen_arguments(dispatcher)
    events.subroutines.add(dispatcher)
    return cast(Function, dispatcher)


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    internals.skip_negative_indices(function)
    return numba.njit(nogil=True, error_model="numpy", **options)(function)
