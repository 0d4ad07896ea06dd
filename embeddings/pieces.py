"""Byte-pair encoding of single words, compiled: every first-seen word passes through it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import inlined, kernel, subroutine
from latalign.hashing import KeyTable, Strings, find, key_table, mix, pack, prefetch_key

LONGEST_WORD = 48
"""Characters past this are left out, since merging takes quadratic time."""

_WORD_START = "▁"
_SIDE_BY_SIDE = 16
_UNSEEN, _NO_MERGE = -1, (1 << 24) - 1
_WORD = np.dtype(
    [
        ("count", np.int64),
        ("ids", np.int32, (LONGEST_WORD + 2,)),
        ("ranks", np.int32, (LONGEST_WORD + 2,)),  # of the merge of each piece with the next
    ]
)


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


def split_words(merges: Merges, words: Sequence[str] | Strings) -> Pieces:
    packed = pack(words)
    ids = np.empty(len(packed.chars) + len(packed.bounds), np.int32)
    pieces = Pieces(ids, np.zeros_like(packed.bounds))
    _split(merges, packed, np.zeros(_SIDE_BY_SIDE, _WORD), pieces)
    return Pieces(ids[: pieces.first[-1]], pieces.first)


@inlined
def _merge_key(left: int, right: int) -> int:
    return mix(left << 32, right & 0xFFFFFFFF)


@kernel
def _fill_merge_keys(halves: Array, keys: Array) -> None:
    for k in range(len(keys)):
        keys[k] = _merge_key(halves[2 * k], halves[2 * k + 1])


@inlined
def _ask_for_rank(merges: Merges, word: Record, k: int) -> None:
    word.ranks[k] = _UNSEEN
    prefetch_key(merges.ranks, _merge_key(word.ids[k], word.ids[k + 1]))


@subroutine
def _merge_once(merges: Merges, word: Record) -> bool:
    """Apply the earliest merge, if there is one."""
    ids, ranks, earliest = word.ids, word.ranks, _NO_MERGE << 8
    for k in range(word.count - 1):
        if ranks[k] == _UNSEEN:
            ranks[k] = find(merges.ranks, _merge_key(ids[k], ids[k + 1])) & _NO_MERGE
        placed = int(ranks[k]) << 8 | k
        earliest = placed if placed < earliest else earliest
    if earliest >> 8 == _NO_MERGE:
        return False
    best = earliest & 255
    ids[best] = merges.results[earliest >> 8]
    word.count -= 1
    for k in range(best + 1, word.count):
        ids[k], ranks[k] = ids[k + 1], ranks[k + 1]
    _ask_for_rank(merges, word, best - (best > 0))
    _ask_for_rank(merges, word, best)
    return True


@kernel
def _split(merges: Merges, words: Strings, room: Array, out: Pieces) -> None:
    """Several words take turns to merge, so that none has to wait for memory."""
    count = len(words.bounds) - 1
    for start in range(0, count, len(room)):
        group, unfinished = room[: count - start], 0
        for w in range(len(group)):
            chars = words.chars[words.bounds[start + w] : words.bounds[start + w + 1]]
            word, chars = group[w], chars[:LONGEST_WORD]
            word.count, word.ids[0] = len(chars) + 1, merges.word_start
            for k in range(len(chars)):
                known = chars[k] < len(merges.of_char) and merges.of_char[chars[k]] >= 0
                word.ids[k + 1] = merges.of_char[chars[k]] if known else -1 * np.int32(chars[k])
                _ask_for_rank(merges, word, k)
            unfinished |= 1 << w
        while unfinished:
            for w in range(len(group)):
                if unfinished >> w & 1 and not _merge_once(merges, group[w]):
                    unfinished ^= 1 << w
        for w in range(len(group)):
            first = out.first[start + w]
            for k in range(group[w].count):
                out.ids[first + k] = group[w].ids[k]
            out.first[start + w + 1] = first + group[w].count
