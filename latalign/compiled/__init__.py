"""The decorators of all compiled code. Two rules make it quick to compile and to run.

It cannot allocate: callers pass in every array. That spares the reference counting.
A computed index must not be negative: it does not count from the end.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

from latalign.compiled.cache import KernelCache
from latalign.compiled.pipeline import KernelCompiler, SubroutineCompiler
from latalign.forking import wait_before_forking

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

wait_before_forking(global_compiler_lock)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = numba.njit(pipeline_class=KernelCompiler, **_OPTIONS)(function)
    with suppress(OSError, RuntimeError, ValueError):
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels and other subroutines may call."""
    return _internal(function, forceinline=False)


def inlined(function: Function) -> Function:
    """A subroutine of the inner loops, whose body is copied into its callers."""
    return _internal(function, forceinline=True)


def _internal(function: Function, forceinline: bool) -> Function:
    options = {"no_cpython_wrapper": True, "forceinline": forceinline, **_OPTIONS}
    dispatcher = numba.njit(pipeline_class=SubroutineCompiler, **options)(function)
    # Numba would compile the function again for each constant, and each width, of an argument.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: template(tuple(map(_widen, types)), named)
    return cast(Function, dispatcher)


def _widen(argument: Any) -> Any:
    plain = numba.types.unliteral(argument)
    if isinstance(plain, numba.types.Integer):
        return numba.types.int64
    return numba.types.float64 if isinstance(plain, numba.types.Float) else plain
