"""Tables of phrases, such as that of wordings: which words say the same, and which are rivals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import Stemmer

from latalign.arrays import Array
from latalign.compiled import kernel, subroutine
from latalign.english.words import STEMMER
from latalign.hashing import KeyTable, find, key_table, mix, string_keys

UNRELATED, OTHERWISE, ALIKE = range(3)
MOST_MEANINGS = 8
"""Of a phrase, that `check` heeds."""
MEANINGS_OF_A_LINE = 1024

Splitter = Callable[[Sequence[str]], Sequence[Sequence[str]]]
"""Gives the words of each of some phrases, spelt as they will be looked for."""


class Wordings(NamedTuple):
    phrases: KeyTable
    meanings: Array
    """For each phrase: its meanings, which are positive, and then zeros."""
    longest: int
    """In words."""


def _stems(phrases: Sequence[str]) -> list[list[str]]:
    stem = Stemmer.Stemmer(STEMMER).stemWords
    return [stem(phrase.split()) for phrase in phrases]


def read_wordings(lines: Sequence[str], split: Splitter = _stems) -> Wordings:
    """A line has rival meanings between tabs, each as the phrases for it between commas."""
    entries = (
        (phrase, number * MEANINGS_OF_A_LINE + place)
        for number, line in enumerate(lines, 1)
        for place, meaning in enumerate(line.split("\t"))
        for phrase in meaning.split(", ")
    )
    return table_of(entries, split)


def table_of(entries: Iterable[tuple[str, int]], split: Splitter) -> Wordings:
    """From phrases, each with the number of one of its meanings."""
    listed, by_key = list(entries), defaultdict(list)
    phrases = split([phrase for phrase, _ in listed])
    for key, (_, meaning) in zip(phrase_keys(phrases), listed, strict=True):
        by_key[key].append(meaning)
    meanings = np.zeros((len(by_key), max([MOST_MEANINGS, *map(len, by_key.values())])), np.int32)
    for row, own in zip(meanings, by_key.values(), strict=True):
        row[: len(own)] = own
    longest = max(map(len, phrases), default=1)
    return Wordings(key_table(np.array(list(by_key), np.int64)), meanings, longest)


def phrase_keys(phrases: Sequence[Sequence[str]]) -> list[int]:
    keys = string_keys([word for phrase in phrases for word in phrase])
    return [_mixed(keys[i:j]) for i, j in pairwise(accumulate(map(len, phrases), initial=0))]


@kernel
def _mixed(keys: Array) -> int:
    key = 0
    for word in keys:
        key = mix(key, word)
    return key


def phrases_in(phrases: KeyTable, keys: Array, first: Array, longest: int) -> Array:
    """[k, n] is the number of the phrase from word k to word k + n, or -1.

    `keys` are those of the words of some texts, and each text starts at its word in `first`.
    """
    found = np.full((len(keys), longest), -1, np.int32)
    _find_phrases(phrases, keys, first, found)
    return found


@kernel
def _find_phrases(phrases: KeyTable, keys: Array, first: Array, found: Array) -> None:
    for text in range(len(first) - 1):
        for k in range(first[text], first[text + 1]):
            key = 0
            for n in range(min(found.shape[1], first[text + 1] - k)):
                key = mix(key, keys[k + n])
                found[k, n] = find(phrases, key)


@subroutine
def worded(ours: Array, theirs: Array) -> int:
    """ALIKE if two tokens share one of their meanings, or else OTHERWISE if they share a line."""
    found = UNRELATED
    for x in ours:
        if x == 0:
            break
        for y in theirs:
            if x == y:
                return ALIKE
            if x // MEANINGS_OF_A_LINE == y // MEANINGS_OF_A_LINE:
                found = OTHERWISE
    return found
