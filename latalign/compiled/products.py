"""Sums of products in single precision, a block of lanes at a time.

The order of the additions is fixed here, so that every CPU gives the same bits. Numba would keep
the sums in memory, or else choose an order to suit the machine.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from latalign.arrays import Array
from latalign.compiled import inlined, intrinsic

TERM = np.dtype([("id", np.int32), ("value", np.float32)])
"""A row of a matrix, and what it is multiplied by."""

_WIDE, _NARROW = 64, 16


def _block(builder: Any, data: Any, place: Any, lanes: int) -> Any:
    kind = ir.VectorType(ir.FloatType(), lanes).as_pointer()
    return builder.bitcast(builder.gep(data, [place]), kind)


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    given = zip(signature.args, arguments, strict=True)
    return [context.make_array(k)(context, builder, x) for k, x in given if hasattr(k, "ndim")]


def _row_summer(lanes: int) -> Callable[[Array, Array, Array, int], None]:
    def twin(matrix: Array, terms: Array, sums: Array, start: int) -> None:
        used, columns = np.asarray(terms), slice(start, start + lanes)
        sums[columns] = used["value"] @ np.asarray(matrix)[used["id"], columns]

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        matrix, terms, sums = _arrays(context, builder, signature, arguments)
        start, width = arguments[3], builder.extract_value(matrix.shape, 1)
        vector = ir.VectorType(ir.FloatType(), lanes)
        fields = ir.LiteralStructType([cgutils.int32_t, vector.element]).as_pointer()
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, terms.nitems) as loop:
            term = builder.load(builder.gep(builder.bitcast(terms.data, fields), [loop.index]))
            row, value = (builder.extract_value(term, k) for k in range(2))
            place = builder.add(builder.mul(builder.zext(row, width.type), width), start)
            one = builder.insert_element(vector(None), value, cgutils.int32_t(0))
            values = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, lanes)(None))
            weights = builder.load(_block(builder, matrix.data, place, lanes), align=4)
            builder.store(builder.fadd(builder.load(total), builder.fmul(values, weights)), total)
        builder.store(builder.load(total), _block(builder, sums.data, start, lanes), align=4)
        return context.get_dummy_value()

    def sum_block(typing_context: Any, matrix: Any, terms: Any, sums: Any, start: Any) -> Any:
        usable = all(map(_is_single, (matrix, sums))) and terms.layout == "C"
        return (types.none(matrix, terms, sums, types.intp), emit) if usable else None

    return intrinsic(twin=twin)(sum_block)


def _is_single(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


_sum_wide, _sum_narrow, _sum_one = map(_row_summer, (_WIDE, _NARROW, 1))


@inlined
def sum_rows(matrix: Array, terms: Array, sums: Array) -> None:
    """sums = terms["value"] @ matrix[terms["id"]]"""
    width = len(sums)
    for start in range(0, width - _WIDE + 1, _WIDE):
        _sum_wide(matrix, terms, sums, start)
    for start in range(width - width % _WIDE, width - _NARROW + 1, _NARROW):
        _sum_narrow(matrix, terms, sums, start)
    for start in range(width - width % _NARROW, width):
        _sum_one(matrix, terms, sums, start)


def _emit_dot(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    arrays = _arrays(context, builder, signature, arguments)
    total = cgutils.alloca_once_value(builder, ir.VectorType(ir.FloatType(), _NARROW)(None))
    end = arguments[2]
    with cgutils.for_range_slice(builder, end.type(0), end, end.type(_NARROW)) as (start, _):
        blocks = (builder.load(_block(builder, x.data, start, _NARROW), align=4) for x in arrays)
        builder.store(builder.fadd(builder.load(total), builder.fmul(*blocks)), total)
    sums = builder.load(total)
    while (half := sums.type.count // 2) > 0:
        masks = (ir.VectorType(cgutils.int32_t, half)([*range(k, k + half)]) for k in (0, half))
        sums = builder.fadd(*(builder.shuffle_vector(sums, sums, mask) for mask in masks))
    return builder.extract_element(sums, cgutils.int32_t(0))


@intrinsic(
    twin=lambda first, second, end: float(np.asarray(first)[:end] @ np.asarray(second)[:end])
)
def _dot_of_blocks(typing_context: Any, first: Any, second: Any, end: Any) -> Any:
    usable = _is_single(first) and _is_single(second)
    return (types.float32(first, second, types.intp), _emit_dot) if usable else None


@inlined
def single_dot(first: Array, second: Array) -> float:
    end = len(first) - len(first) % _NARROW
    total = np.float64(_dot_of_blocks(first, second, end))
    for k in range(end, len(first)):
        total += first[k] * second[k]
    return total
