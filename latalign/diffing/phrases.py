"""Finding the phrases of a table among the words of many texts at once."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.diffing.words import Words
from latalign.hashing import string_keys
from latalign.text.tokenizer import tokenize

_STEP = 1_000_003
"""A phrase's key is that of its beginning times this, plus that of its last word."""


class Found(NamedTuple):
    start: Array
    stop: Array
    meaning: Array

    def where(self, kept: Array) -> "Found":
        return Found(*(column[kept] for column in self))


class Phrases:
    """Each with the number of its meaning. Words are the same if `simplify` makes them so."""

    def __init__(
        self, entries: Iterable[tuple[str, int]], simplify: Callable[[Sequence[str]], Sequence[str]]
    ) -> None:
        phrases, meanings = zip(*entries, strict=True)
        words = tokenize(phrases)
        keys = string_keys(simplify([word.form for own in words for word in own]))
        lengths = np.array(list(map(len, words)))
        starts = np.cumsum(lengths) - lengths
        for length in range(1, lengths.max()):
            ends = starts[lengths > length] + length
            keys[ends] += keys[ends - 1] * _STEP
        self._beginnings, self._keys = (
            np.delete(keys, starts + lengths - 1),
            keys[starts + lengths - 1],
        )
        self._simplify, self._meanings = simplify, np.array(meanings)

    def find(self, words: Words) -> Found:
        keys, found = string_keys(self._simplify(words.forms))[words.form], []
        starts, sums, length = np.arange(len(keys)), keys, 1
        while len(starts):
            at, entries = join(sums, self._keys)
            found.append(np.c_[starts[at], starts[at] + length, self._meanings[entries]])
            has_more = starts + length < words.first[words.text[starts] + 1]
            goes_on = has_more & np.isin(sums, self._beginnings)
            starts = starts[goes_on]
            sums, length = sums[goes_on] * _STEP + keys[starts + length], length + 1
        return Found(*np.concatenate(found).T)


def join(ours: Array, theirs: Array) -> tuple[Array, Array]:
    """The indices of every two equal keys, in the order of `ours`."""
    order = np.argsort(theirs, kind="stable")
    first, last = (np.searchsorted(theirs[order], ours, side) for side in ("left", "right"))
    return np.repeat(np.arange(len(ours)), last - first), order[members(first, last)]


def members(starts: Array, stops: Array) -> Array:
    """The ranges from `starts` to `stops`, one after another."""
    lengths = stops - starts
    return np.asarray(np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum()))
