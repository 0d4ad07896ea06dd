"""Likeness of spelling, from two signatures of each word: its trigrams, and its letters."""

from typing import Any

import numpy as np
from numba import types

from latalign.arrays import Record
from latalign.compiled import inlined, intrinsic, subroutine
from latalign.hashing import mix
from latalign.reading.layouts import COMPOUND, Pair

_HYPHEN = np.uint64(ord("-"))


@intrinsic(twin=lambda bits: (bits % 2**64).bit_count())
def count_bits(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


@inlined
def spelling_overlap(x: Record, y: Record) -> float:
    """The share of trigrams in common (Dice)."""
    shared = count_bits(x.trigrams_low & y.trigrams_low)
    shared += count_bits(x.trigrams_high & y.trigrams_high)
    either = count_bits(x.trigrams_low | y.trigrams_low)
    either += count_bits(x.trigrams_high | y.trigrams_high)
    return float(2 * shared / (shared + either))


@inlined
def _signs(letters: int) -> tuple[int, int]:
    """Two of 64 bits, twice. A word is not in a text whose words lack any of these."""
    mixed = mix(letters, 0)
    low = 1 << (mixed & 63) | 1 << (mixed >> 6 & 63)
    high = 1 << (mixed >> 12 & 63) | 1 << (mixed >> 18 & 63)
    return low, high


@inlined
def _relate_half(pair: Pair, half: int, whole: int) -> None:
    i, j = (half, whole) if half < whole else (whole, half)
    pair.cells[i * pair.m + j - pair.n].relations |= COMPOUND


@subroutine
def relate_compounds(pair: Pair) -> None:
    """Relate "ice cream" and "ice-cream", both halves, to an "icecream" in the other text."""
    for side in range(2):
        first, end = pair.n * side, pair.n + pair.m * side
        others = range(pair.n) if side else range(pair.n, pair.n + pair.m)
        low = high = 0
        for k in others:
            signs = _signs(pair.tokens[k].letters)
            low, high = low | signs[0], high | signs[1]
        for left in range(first, end - 1):
            right = left + 1 + (pair.tokens[left + 1].letters == _HYPHEN)
            if right == end:
                continue
            x, y = pair.tokens[left], pair.tokens[right]
            joined = x.letters * y.shift + y.letters
            signs = _signs(joined)
            if signs[0] & ~low | signs[1] & ~high:
                continue
            for whole in others:
                if pair.tokens[whole].letters == joined:
                    _relate_half(pair, left, whole)
                    _relate_half(pair, right, whole)
