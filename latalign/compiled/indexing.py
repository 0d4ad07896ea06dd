"""Spares each access to an array the test for a negative index: a fifth of scoring's time.

This is a rewrite, as Numba's developer manual describes them. Without it, results are the same.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from numba import types
from numba.core import ir, rewrites

forward_only: set[Callable[..., Any]] = set()
"""The functions to rewrite. Numba offers a rewrite every function that the process compiles."""


@rewrites.register_rewrite("after-inference")
class _UnsignedIndices(rewrites.Rewrite):  # type: ignore[misc]
    def match(self, function: Any, block: Any, _types: Any, signatures: Any) -> bool:
        self._block, self._signatures, self._changes = block, signatures, {}
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            if function.func_id.func in forward_only:
                self._changes = dict(_with_unsigned_indices(block, signatures))
        return bool(self._changes)

    def apply(self) -> Any:
        for access, signature in self._changes.items():
            del self._signatures[access]
            self._signatures[access] = signature
        return self._block


def _with_unsigned_indices(block: Any, signatures: Any) -> Iterator[tuple[Any, Any]]:
    for access in (*block.find_exprs("getitem"), *block.find_insts(ir.SetItem)):
        array, index, *value = signatures[access].args
        if isinstance(array, types.Array) and _unsigned(index) != index:
            yield access, signatures[access].replace(args=(array, _unsigned(index), *value))


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index
