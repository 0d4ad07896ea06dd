"""Unit vectors as 16-bit integers, whose dot products are exact in any order of summing."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from latalign.arrays import Array
from latalign.compiled import inlined, intrinsic, kernel
from latalign.compiled.lanes import Lanes, LanesType, as_lanes, pick

UNIT = 1 << 14
"""Unit vectors are integers at this scale, so cosines are the same bits on every machine."""

# With 32 lanes a CPU with AVX-512 lowers its clock by a fifth, for all the other work too.
_LANES, _PADDING = 16, 32
_PER_UNIT = 1 / UNIT**2


def unit_vectors(vectors: Array) -> tuple[Array, Array]:
    """Each row scaled to length `UNIT` and padded to whole SIMD blocks, and its former length."""
    units = np.zeros((len(vectors), padded(vectors.shape[1])), np.int16)
    lengths = np.empty(len(vectors), np.float32)
    _quantize(np.ascontiguousarray(vectors, np.float32), units, lengths)
    return units, lengths


def padded(width: int) -> int:
    return -(-width // _PADDING) * _PADDING


@kernel
def _quantize(vectors: Array, units: Array, lengths: Array) -> None:
    for row in range(len(vectors)):
        # Four sums, so that each addition need not wait for the last.
        vector, a, b, c, d = vectors[row], 0.0, 0.0, 0.0, 0.0
        for k in range(len(vector)):
            a, b, c, d = b, c, d, a + np.float64(vector[k]) * vector[k]
        squares = a + b + c + d
        lengths[row] = np.sqrt(squares)
        scale = UNIT / np.sqrt(squares) if squares > 0 else 0.0
        for k in range(len(vector)):
            units[row, k] = np.int32(np.floor(vector[k] * scale + 0.5))


def _add_lanes(builder: Any, low: Any, high: Any, places: Any, apart: int) -> Any:
    """These lanes of one vector and then another, each plus the lane so far after it."""
    return builder.add(*(pick(builder, low, high, [k + by for k in places]) for by in (0, apart)))


def _emit_dots(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = [arguments[0], *cgutils.unpack_tuple(builder, arguments[1])]
    arrays = [context.make_array(signature.args[0])(context, builder, row) for row in rows]
    block, wide = (ir.VectorType(ir.IntType(bits), _LANES) for bits in (16, 32))
    zero = ir.VectorType(wide.element, _LANES // 2)(None)
    totals = [cgutils.alloca_once_value(builder, zero) for _ in rows[1:]]
    width = arrays[0].nitems
    with cgutils.for_range(builder, builder.udiv(width, width.type(_LANES))) as loop:
        starts = (builder.bitcast(array.data, block.as_pointer()) for array in arrays)
        loads = (builder.load(builder.gep(start, [loop.index]), align=2) for start in starts)
        first, *others = (builder.sext(load, wide) for load in loads)
        for total, other in zip(totals, others, strict=True):
            products = builder.mul(first, other)
            pairs = _add_lanes(builder, products, products, range(0, _LANES, 2), 1)
            builder.store(builder.add(builder.load(total), pairs), total)
    # The totals share their additions, which are cheap while they keep to their register's half.
    sums = [builder.load(total) for total in totals]
    sums += [zero] * (8 - len(sums))
    while len(sums) > 2:
        sums = [*sums[2:], _add_lanes(builder, sums[0], sums[1], (0, 2, 8, 10, 4, 6, 12, 14), 1)]
    return _add_lanes(builder, sums[0], sums[1], (0, 1, 2, 3, 8, 9, 10, 11)[: len(totals)], 4)


@intrinsic(twin=lambda first, others: np.array(others, np.int32) @ np.asarray(first))
def _dots(typing_context: Any, first: Any, others: Any) -> Any:
    """sum(first * other) for 1, 2, 4 or 8 others, by every CPU's multiply-and-add-pairs.

    Left to itself, Numba widens each product to 64 bits, which is several times slower.
    """
    if first == others.dtype == types.Array(types.int16, 1, "C") and len(others) in (1, 2, 4, 8):
        return LanesType("int32", len(others))(first, others), _emit_dots
    return None


@inlined
def dot(first: Array, second: Array) -> float:
    """The cosine of two unit vectors; 0 if either is zero."""
    return float(_dots(first, (second,))[0] * _PER_UNIT)


@inlined
def eight_dots(first: Array, units: Array, rows: Lanes) -> Lanes:
    """As `dot` with each of these rows of `units`, in single precision, loading `first` once."""
    low = units[rows[0]], units[rows[1]], units[rows[2]], units[rows[3]]
    high = units[rows[4]], units[rows[5]], units[rows[6]], units[rows[7]]
    return as_lanes(_dots(first, low + high), np.float32, 8) * _PER_UNIT
