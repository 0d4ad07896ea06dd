"""Likeness of spelling, from two signatures of each word: its trigrams, and its letters."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from latalign.arrays import Array, Record
from latalign.compiled import inlined, kernel, subroutine
from latalign.features.records import COMPOUND, Pair
from latalign.hashing import Strings, mix

_BASE = np.uint64(0x9E3779B97F4A7C15)
_HYPHEN = np.uint64(ord("-"))


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


@kernel
def sign_spellings(forms: Strings, words: Array) -> None:
    for k in range(len(words)):
        low = high = 0
        trigram = 0
        word = words[k]
        word.letters, word.shift = 0, 1
        for position in range(forms.bounds[k], forms.bounds[k + 1] + 1):
            letter = forms.chars[position] if position < forms.bounds[k + 1] else 0
            if letter != 0:
                word.letters = word.letters * _BASE + np.uint64(letter)
                word.shift *= _BASE
            trigram = (trigram << 21 | letter) & 0x7FFFFFFFFFFFFFFF
            bit = mix(mix(trigram, 1), 1) & 127
            low |= (bit < 64) << (bit & 63)
            high |= (bit >= 64) << (bit & 63)
        word.trigrams_low, word.trigrams_high = low, high


@inlined
def spelling_overlap(x: Record, y: Record) -> float:
    """The share of trigrams in common (Dice)."""
    shared = _count_bits(x.trigrams_low & y.trigrams_low)
    shared += _count_bits(x.trigrams_high & y.trigrams_high)
    either = _count_bits(x.trigrams_low | y.trigrams_low)
    either += _count_bits(x.trigrams_high | y.trigrams_high)
    return float(2 * shared / (shared + either))


@subroutine
def relate_compounds(pair: Pair) -> None:
    """Relate "ice cream" and "ice-cream", both halves, to an "icecream" in the other text."""
    total = pair.n + pair.m
    for left in range(total - 1):
        in_a = left < pair.n
        right = left + 1 + (pair.tokens[left + 1].letters == _HYPHEN)
        if right >= (pair.n if in_a else total):
            continue
        joined = pair.tokens[left].letters * pair.tokens[right].shift + pair.tokens[right].letters
        for whole in range(pair.n if in_a else 0, total if in_a else pair.n):
            if pair.tokens[whole].letters == joined:
                for half in (left, right):
                    i, j = (half, whole) if in_a else (whole, half)
                    pair.cells[i * pair.m + j - pair.n].relations |= COMPOUND
