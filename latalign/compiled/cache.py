"""Keeps compiled kernels on disk, by extending Numba's own cache.

That one notices edits only to a kernel's own file, and fails when a file of its is damaged.
Here any trouble with the cache means compiling anew.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core import caching

from latalign.compiled.aside import wait_for
from latalign.compiled.sources import source_digest
from latalign.storage import cache_dir

# Numba's public method first imports all that compiling needs, in a third of a second.
_load_at_once = caching.FunctionCache._load_overload


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file
        self._digest = source_digest(function)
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

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._function = function
        if not isinstance(self._impl.locator, _Locator):
            raise TypeError("Numba no longer asks this locator")

    def load_overload(self, signature: Any, context: Any) -> Any:
        wait_for(self._function)
        # A damaged cache file can raise almost anything while it is unpickled.
        with suppress(Exception):
            return _load_at_once(self, signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            # An unreadable index is started again; an unwritable folder is done without.
            with suppress(Exception):
                self.flush()
                super().save_overload(signature, compiled)
