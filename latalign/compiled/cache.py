"""Keeps compiled kernels on disk.

Numba's own cache notices edits only to a kernel's own file, and fails at import when nothing is
writable. Here the cache is keyed on the source of the kernel's module and of every module of this
package that it imports, however indirectly, and any trouble with the cache means compiling anew.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, config

from latalign.storage import cache_dir

compile_listeners: list[Callable[[], None]] = []
"""Called before each kernel that has to be compiled, so that a program can explain the wait."""

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from latalign\.([\w.]+) import (\w*)", re.MULTILINE)


@cache
def _source_and_imports(path: Path) -> tuple[bytes, list[Path]]:
    source = path.read_bytes()
    imported = []
    for module, name in _IMPORT.findall(source):
        stem = _PACKAGE.joinpath(*module.decode().split("."))
        imported += [stem.with_suffix(".py"), stem / "__init__.py", stem / f"{name.decode()}.py"]
    return source, [file for file in imported if file.is_file()]


@cache
def _source_digest(path: Path) -> str:
    digest = hashlib.sha256(f"{numba.__version__} {config.BOUNDSCHECK} {sys.version}".encode())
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


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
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
