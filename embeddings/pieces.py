"""Byte-pair encoding of single words, compiled: every first-seen word passes through it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined, kernel, subroutine
from latalign.hashing import KeyTable, Strings, find, key_table, mix, pack

LONGEST_WORD = 48
"""Characters past this are left out, since merging takes quadratic time."""

_WORD_START = "▁"


class Merges(NamedTuple):
    of_char: Array
    """The piece of each code point up to the last that has one, or -1."""
    ranks: KeyTable
    """Numbers each two pieces that merge, the earliest merge first."""
    results: Array
    word_start: int


class Pieces(NamedTuple):
    """Word k is ids[first[k]:first[k + 1]]. A character with no piece is minus its code point."""

    ids: Array
    first: Array


def read_merges(vocabulary: Mapping[str, int], merges: Sequence[str]) -> Merges:
    singles = {ord(piece): index for piece, index in vocabulary.items() if len(piece) == 1}
    of_char = np.full(max(singles) + 1, -1, np.int32)
    of_char[list(singles)] = list(singles.values())
    of_char[ord(" ")] = vocabulary[_WORD_START]
    listed, number = "\0".join(merges), vocabulary.__getitem__
    halves = np.fromiter(map(number, listed.replace(" ", "\0").split("\0")), np.int64)
    results = np.fromiter(map(number, listed.replace(" ", "").split("\0")), np.int32)
    keys = np.empty(len(merges), np.int64)
    _fill_merge_keys(halves, keys)
    return Merges(of_char, key_table(keys), results, vocabulary[_WORD_START])


def split_words(merges: Merges, words: Sequence[str]) -> Pieces:
    packed = pack(words)
    ids = np.empty(len(packed.chars) + len(words), np.int32)
    pieces = Pieces(ids, np.zeros(len(words) + 1, np.int64))
    _split(merges, packed, np.empty(LONGEST_WORD + 1, np.int64), pieces)
    return Pieces(ids[: pieces.first[-1]], pieces.first)


@inlined
def _merge_key(left: int, right: int) -> int:
    return mix(left << 32, right & 0xFFFFFFFF)


@kernel
def _fill_merge_keys(halves: Array, keys: Array) -> None:
    for k in range(len(keys)):
        keys[k] = _merge_key(halves[2 * k], halves[2 * k + 1])


@subroutine
def _merge(merges: Merges, ids: Array, ranks: Array) -> int:
    """Apply the earliest merge until none applies, and return how many pieces are left."""
    count = len(ids)
    for k in range(count - 1):
        ranks[k] = find(merges.ranks, _merge_key(ids[k], ids[k + 1]))
    while True:
        best = -1
        for k in range(count - 1):
            if ranks[k] >= 0 and (best < 0 or ranks[k] < ranks[best]):
                best = k
        if best < 0:
            return count
        ids[best] = merges.results[ranks[best]]
        count -= 1
        for k in range(best + 1, count):
            ids[k], ranks[k] = ids[k + 1], ranks[k + 1]
        for k in range(best - (best > 0), best + (best < count - 1)):
            ranks[k] = find(merges.ranks, _merge_key(ids[k], ids[k + 1]))


@kernel
def _split(merges: Merges, words: Strings, ranks: Array, out: Pieces) -> None:
    for word in range(len(words.bounds) - 1):
        chars = words.chars[words.bounds[word] : words.bounds[word + 1]][:LONGEST_WORD]
        ids = out.ids[out.first[word] : out.first[word] + len(chars) + 1]
        ids[0] = merges.word_start
        for k in range(len(chars)):
            known = chars[k] < len(merges.of_char) and merges.of_char[chars[k]] >= 0
            ids[k + 1] = merges.of_char[chars[k]] if known else -1 * np.int32(chars[k])
        out.first[word + 1] = out.first[word] + _merge(merges, ids, ranks)
