"""Unit vectors as 16-bit integers, whose dot products are exact in any order of summing."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from latalign.arrays import Array
from latalign.compiled import inlined, kernel
from latalign.features.records import UNIT

_LANES = 32


def unit_vectors(vectors: Array) -> tuple[Array, Array]:
    """Each row scaled to length `UNIT` and padded to whole SIMD blocks, and its former length."""
    units = np.zeros((len(vectors), padded(vectors.shape[1])), np.int16)
    lengths = np.empty(len(vectors), np.float32)
    _quantize(np.ascontiguousarray(vectors, np.float32), units, lengths)
    return units, lengths


def padded(width: int) -> int:
    return -(-width // _LANES) * _LANES


@kernel
def _quantize(vectors: Array, units: Array, lengths: Array) -> None:
    for row in range(len(vectors)):
        vector, squares = vectors[row], 0.0
        for k in range(len(vector)):
            squares += np.float64(vector[k]) * vector[k]
        lengths[row] = np.sqrt(squares)
        scale = UNIT / np.sqrt(squares) if squares > 0 else 0.0
        for k in range(len(vector)):
            units[row, k] = np.int32(np.floor(vector[k] * scale + 0.5))


@intrinsic  # type: ignore[untyped-decorator]
def _dot(typing_context: Any, first: Any, second: Any) -> Any:
    """sum(first * second), spelled as the multiply-and-add-pairs instruction of every CPU.

    Left to itself, Numba widens each product to 64 bits, which is several times slower.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        u, v = (context.make_array(first)(context, builder, value) for value in arguments)
        int32 = ir.IntType(32)
        block = ir.VectorType(ir.IntType(16), _LANES)
        wide, half = ir.VectorType(int32, _LANES), ir.VectorType(int32, _LANES // 2)
        total = cgutils.alloca_once_value(builder, ir.Constant(half, None))
        with cgutils.for_range(builder, builder.udiv(u.nitems, u.nitems.type(_LANES))) as loop:
            blocks = (builder.bitcast(array.data, block.as_pointer()) for array in (u, v))
            loads = (builder.load(builder.gep(start, [loop.index]), align=2) for start in blocks)
            products = builder.mul(*(builder.sext(load, wide) for load in loads))
            even, odd = (
                builder.shuffle_vector(products, products, half(list(range(start, _LANES, 2))))
                for start in (0, 1)
            )
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
        name = f"llvm.vector.reduce.add.v{_LANES // 2}i32"
        add = cgutils.get_or_insert_function(builder.module, ir.FunctionType(int32, [half]), name)
        return builder.call(add, [builder.load(total)])

    contiguous_int16 = types.Array(types.int16, 1, "C")
    return (types.int32(first, second), generate) if first == second == contiguous_int16 else None


@inlined
def dot(first: Array, second: Array) -> float:
    """The cosine of two unit vectors; 0 if either is zero."""
    return float(_dot(first, second) * (1 / UNIT**2))
