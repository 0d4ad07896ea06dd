"""The decorators of all compiled code.

Numba's own cache notices edits only to a kernel's own file, and fails at import when nothing is
writable. Here the cache is keyed on the source of the kernel's module and of every module of this
package that it imports, however indirectly, and any trouble with the cache means compiling anew.

Compiled code cannot allocate: callers pass in every array. That spares the reference counting,
which otherwise dominates both the compile time and the small functions' run time.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, codegen, compiler

from latalign.storage import cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

compile_listeners: list[Callable[[], None]] = []
"""Called before each kernel that has to be compiled, so that a program can explain the wait."""

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^from latalign\.([\w.]+) import (\w*)", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(OSError, RuntimeError, ValueError):
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def subroutine(function: Function) -> Function:
    """Compile a function that only other compiled code may call."""
    return _internal(function, forceinline=False)


def inlined(function: Function) -> Function:
    """A subroutine of the inner loops, whose body is copied into its callers."""
    return _internal(function, forceinline=True)


def _internal(function: Function, forceinline: bool) -> Function:
    options = {"no_cpython_wrapper": True, "forceinline": forceinline, **_OPTIONS}
    dispatcher = numba.njit(pipeline_class=_SubroutineCompiler, **options)(function)
    # Numba would compile the function again for each constant, and each width, of an argument.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: template(tuple(map(_widen, types)), named)
    return cast(Function, dispatcher)


def _widen(argument: Any) -> Any:
    plain = numba.types.unliteral(argument)
    if isinstance(plain, numba.types.Integer):
        return numba.types.int64
    return numba.types.float64 if isinstance(plain, numba.types.Float) else plain


class _SubroutineLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Left for its kernel to optimise and turn into machine code.

    Numba would do both at each level of calls, every time with all that the level calls.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._shared_module = self._get_module_for_linking().clone()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _SubroutineCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _SubroutineLibrary(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)


@cache
def _source_and_imports(path: Path) -> tuple[bytes, list[Path]]:
    source = path.read_bytes()
    imported = []
    for module, name in _IMPORT.findall(source):
        stem = _PACKAGE.joinpath(*module.decode().split("."))
        imported += [stem.with_suffix(".py"), stem / f"{name.decode()}.py"]
    return source, [file for file in imported if file.is_file()]


@cache
def _source_digest(path: Path) -> str:
    digest = hashlib.sha256(f"{numba.__version__} {sys.version}".encode())
    files = [path]
    for file in files:
        source, imported = _source_and_imports(file)
        digest.update(source)
        files += [other for other in dict.fromkeys(imported) if other not in files]
    return digest.hexdigest()[:20]


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file
        self._digest = _source_digest(Path(file))
        self._line = function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_dir() / "kernels" / self._digest)

    def get_source_stamp(self) -> str:
        return self._digest

    def get_disambiguator(self) -> str:
        return str(self._line)


class _CacheImplementation(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheImplementation

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = None
        # A damaged cache file can raise almost anything while it is unpickled.
        with suppress(Exception):
            # Numba's own method first imports all that compiling needs, in a third of a second.
            compiled = self._load_overload(signature, context)
        if compiled is None:
            for listener in compile_listeners:
                listener()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            # An unreadable index is started again; an unwritable folder is done without.
            with suppress(Exception):
                self.flush()
                super().save_overload(signature, compiled)
