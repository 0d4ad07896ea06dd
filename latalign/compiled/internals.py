"""All that reaches past Numba's public interface. Each part saves time, and none is needed.

Where a version of Numba lacks what a part relies on, stock Numba does that job.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import types

from latalign.compiled.sources import source_digest
from latalign.forking import wait_before_forking

_MISSING = (ImportError, AttributeError, TypeError)

with suppress(*_MISSING):
    from numba.core.compiler_lock import global_compiler_lock

    wait_before_forking(global_compiler_lock)


def _known(**options: bool) -> dict[str, Any]:
    with suppress(*_MISSING):
        from numba.core.cpu import CPUTargetOptions

        return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}
    return {}


KERNEL_OPTIONS = _known(_nrt=False, no_cfunc_wrapper=True)
SUBROUTINE_OPTIONS = KERNEL_OPTIONS | _known(no_cpython_wrapper=True)

with suppress(*_MISSING):
    from latalign.compiled.linking import KernelCompiler, SubroutineCompiler

    KERNEL_OPTIONS["pipeline_class"] = KernelCompiler
    SUBROUTINE_OPTIONS["pipeline_class"] = SubroutineCompiler


def skip_negative_indices(function: Callable[..., Any]) -> None:
    with suppress(*_MISSING):
        from latalign.compiled.indexing import forward_only

        forward_only.add(function)


def widen_arguments(dispatcher: Any) -> None:
    """Numba would compile a function again for each constant, and each width, of an argument."""
    with suppress(*_MISSING):
        from numba.core.dispatcher import Dispatcher

        template = Dispatcher.get_call_template
        dispatcher.get_call_template = lambda given, named: template(
            dispatcher, tuple(map(_widened, given)), named
        )


def _widened(argument: Any) -> Any:
    plain = types.unliteral(argument)
    if isinstance(plain, types.Integer):
        return types.int64
    return types.float64 if isinstance(plain, types.Float) else plain


def cache_on_disk(dispatcher: Any) -> None:
    """Where no folder can be written, or the source is not in a file, nothing is cached."""
    function = dispatcher.py_func
    with suppress(OSError, RuntimeError, ValueError):
        try:
            from latalign.compiled.cache import KernelCache

            dispatcher._cache.enable()  # fails unless this is still where the cache goes
            dispatcher._cache = KernelCache(function)
        except _MISSING:
            # Numba names its own cache files after the function, so they too go out of date.
            function.__qualname__ += f"_{source_digest(function)}"
            dispatcher.enable_caching()
