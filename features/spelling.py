"""Likeness of spelling, from two signatures of each word: its trigrams, and its letters."""

from typing import Any

import numpy as np
from numba import types

from latalign.arrays import Record
from latalign.compiled import inlined, intrinsic, subroutine
from latalign.hashing import mix
from latalign.reading.records import COMPOUND, Pair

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
def _sign(letters: int) -> int:
    """Three of 64 bits. A word is not in a text whose words do not have all three between them."""
    mixed = mix(letters, 0)
    return 1 << (mixed & 63) | 1 << (mixed >> 6 & 63) | 1 << (mixed >> 12 & 63)


@subroutine
def relate_compounds(pair: Pair) -> None:
    """Relate "ice cream" and "ice-cream", both halves, to an "icecream" in the other text."""
    total, signs_a, signs_b = pair.n + pair.m, 0, 0
    for k in range(total):
        signs_a |= _sign(pair.tokens[k].letters) * (k < pair.n)
        signs_b |= _sign(pair.tokens[k].letters) * (k >= pair.n)
    for left in range(total - 1):
        in_a = left < pair.n
        right = left + 1 + (pair.tokens[left + 1].letters == _HYPHEN)
        if right >= (pair.n if in_a else total):
            continue
        joined = pair.tokens[left].letters * pair.tokens[right].shift + pair.tokens[right].letters
        if ~(signs_b if in_a else signs_a) & _sign(joined):
            continue
        for whole in range(pair.n if in_a else 0, total if in_a else pair.n):
            if pair.tokens[whole].letters == joined:
                for half in (left, right):
                    i, j = (half, whole) if in_a else (whole, half)
                    pair.cells[i * pair.m + j - pair.n].relations |= COMPOUND
