"""Likeness of spelling, from two signatures of each word: its trigrams, and its letters."""

import numpy as np

from latalign.arrays import Record
from latalign.compiled import inlined, subroutine
from latalign.compiled.lanes import WIDTH, as_bits, count_bits, fields
from latalign.reading.layouts import COMPOUND, Pair

_HYPHEN = np.uint64(ord("-"))


@inlined
def spelling_overlap(x: Record, y: Record) -> float:
    """The share of trigrams in common (Dice)."""
    shared = count_bits(x.trigrams_low & y.trigrams_low)
    shared += count_bits(x.trigrams_high & y.trigrams_high)
    either = count_bits(x.trigrams_low | y.trigrams_low)
    either += count_bits(x.trigrams_high | y.trigrams_high)
    return float(2 * shared / (shared + either))


@inlined
def _relate_half(pair: Pair, half: int, whole: int) -> None:
    i, j = (half, whole) if half < whole else (whole, half)
    pair.cells[i * pair.m + j - pair.n].relations |= COMPOUND


@subroutine
def relate_compounds(pair: Pair) -> None:
    """Relate "ice cream" and "ice-cream", both halves, to an "icecream" in the other text."""
    for side in range(2):
        first, end = pair.n * side, pair.n + pair.m * side
        others, others_end = pair.n - first, pair.n + pair.m * (1 - side)
        for block in range(others, others_end, WIDTH):
            letters = fields(pair.tokens, block).letters
            for left in range(first, end - 1):
                right = left + 1 + (pair.tokens[left + 1].letters == _HYPHEN)
                x, y = pair.tokens[left], pair.tokens[right]
                joined = x.letters * y.shift + y.letters
                if as_bits(letters == joined) and right < end:
                    for whole in range(others, others_end):
                        if pair.tokens[whole].letters == joined:
                            _relate_half(pair, left, whole)
                            _relate_half(pair, right, whole)
