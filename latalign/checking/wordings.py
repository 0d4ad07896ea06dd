"""Which words say the same and which are rivals, by the table of wordings that a model carries."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import Stemmer

from latalign.arrays import Array
from latalign.compiled import kernel, subroutine
from latalign.english.words import STEMMER
from latalign.hashing import KeyTable, key_table, mix, string_keys

UNRELATED, OTHERWISE, ALIKE = range(3)
MOST_MEANINGS = 8
_MEANINGS_OF_A_LINE = 32


class Wordings(NamedTuple):
    phrases: KeyTable
    """By the stems of their words."""
    meanings: Array
    """(phrase, MOST_MEANINGS): each a line of the table and a place on it, and then zeros."""


def read_wordings(lines: Sequence[str]) -> Wordings:
    """A line has rival meanings between tabs, each as the phrases for it between commas."""
    stem = Stemmer.Stemmer(STEMMER).stemWords
    listed = [
        (stem(phrase.split()), number * _MEANINGS_OF_A_LINE + place)
        for number, line in enumerate(lines, 1)
        for place, meaning in enumerate(line.split("\t"))
        for phrase in meaning.split(", ")
    ]
    by_key = defaultdict(list)
    for key, (_, meaning) in zip(phrase_keys([x for x, _ in listed]), listed, strict=True):
        by_key[key].append(meaning)
    rows = [(own + [0] * MOST_MEANINGS)[:MOST_MEANINGS] for own in by_key.values()]
    meanings = np.array(rows, np.int32).reshape(-1, MOST_MEANINGS)
    return Wordings(key_table(np.array(list(by_key), np.int64)), meanings)


def phrase_keys(phrases: Sequence[Sequence[str]]) -> list[int]:
    keys = string_keys([word for phrase in phrases for word in phrase])
    return [_mixed(keys[i:j]) for i, j in pairwise(accumulate(map(len, phrases), initial=0))]


@kernel
def _mixed(keys: Array) -> int:
    key = 0
    for word in keys:
        key = mix(key, word)
    return key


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
            if x // _MEANINGS_OF_A_LINE == y // _MEANINGS_OF_A_LINE:
                found = OTHERWISE
    return found
