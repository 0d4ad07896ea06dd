"""Asking for memory ahead of its use. Waiting for it, one read after another, is slow."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from latalign.arrays import CACHE_LINE
from latalign.compiled import intrinsic


@intrinsic(twin=lambda array, index: None)
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to bring array[index], a record or a whole row, into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = context.make_array(array)(context, builder, arguments[0])
        size = builder.extract_value(source.strides, 0)
        start = builder.mul(size, arguments[1])
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to read, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")

        def fetch_at(offset: Any) -> None:
            address = cgutils.pointer_add(builder, source.data, offset, cgutils.voidptr_t)
            builder.call(fetch, [address, *hints])

        if array.ndim == 1:
            # A record may start anywhere in a line, so its last byte can lie in one more.
            width = context.get_abi_sizeof(context.get_data_type(array.dtype))
            straddles = [width - 1] * (CACHE_LINE % width != 0)
            for offset in (*range(0, width, CACHE_LINE), *straddles):
                fetch_at(builder.add(start, size.type(offset)))
        else:
            end, step = builder.add(start, size), size.type(CACHE_LINE)
            with cgutils.for_range_slice(builder, start, end, step) as (offset, _):
                fetch_at(offset)
        return context.get_dummy_value()

    return types.none(array, types.intp), emit
