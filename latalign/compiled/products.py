"""Sums of products, a block of lanes at a time, and so in the same order on every CPU."""

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined
from latalign.compiled.lanes import Lanes, as_lanes, load, store, total

TERM = np.dtype([("id", np.int32), ("value", np.float32)])
"""A row of a matrix, and what it is multiplied by."""

_WIDE, _NARROW = 64, 16


@inlined
def _sum_block(matrix: Array, terms: Array, sums: Array, start: int, block: Lanes) -> None:
    for k in range(len(terms)):
        block = block + terms[k].value * load(matrix[terms[k].id], start, block)
    store(sums, start, block)


@inlined
def sum_rows(matrix: Array, terms: Array, sums: Array) -> None:
    """sums = terms["value"] @ matrix[terms["id"]], in single precision."""
    width = len(sums)
    for start in range(0, width - _WIDE + 1, _WIDE):
        _sum_block(matrix, terms, sums, start, as_lanes(0, np.float32, _WIDE))
    for start in range(width - width % _WIDE, width - _NARROW + 1, _NARROW):
        _sum_block(matrix, terms, sums, start, as_lanes(0, np.float32, _NARROW))
    for start in range(width - width % _NARROW, width):
        _sum_block(matrix, terms, sums, start, as_lanes(0, np.float32, 1))


@inlined
def single_dot(first: Array, second: Array) -> float:
    end, sums = len(first) - len(first) % _NARROW, as_lanes(0, np.float32, _NARROW)
    for start in range(0, end, _NARROW):
        sums = sums + load(first, start, sums) * load(second, start, sums)
    found = np.float64(total(sums))
    for k in range(end, len(first)):
        found += first[k] * second[k]
    return found
