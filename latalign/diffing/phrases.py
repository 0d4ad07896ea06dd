"""The phrases of two tables among the words of many texts: wordings, and turning words."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking.wordings import Wordings, phrases_in, read_wordings, table_of
from latalign.diffing.words import Words, is_number, stems
from latalign.english.revisions import TURNING_WORDS, WORDINGS_FILE
from latalign.hashing import string_keys
from latalign.text.tokenizer import tokenize

KINDS, CLASSES = np.array([(kind, name) for kind, own in TURNING_WORDS.items() for name in own]).T
"""Of each class of turning words."""


class Found(NamedTuple):
    start: Array
    stop: Array
    meaning: Array

    def where(self, kept: Array) -> "Found":
        return Found(*(column[kept] for column in self))


def wordings_in(words: Words) -> Found:
    return _found(_wordings(), stems(words.forms), words)


def turning_words_in(words: Words) -> Found:
    """Without the phrases that lie within another of their kind, or say nothing."""
    found = _found(_turning_words(), _any_figure(words.forms), words)
    found = found._replace(meaning=found.meaning - 1)
    kinds = np.unique(KINDS, return_inverse=True)[1][found.meaning] << 32
    order = np.lexsort((-found.stop, kinds + found.start))
    stops = (kinds + found.stop)[order]
    found = found.where(order[stops > np.r_[0, np.maximum.accumulate(stops)][:-1]])
    return found.where(CLASSES[found.meaning] != "")


def _found(table: Wordings, forms: Sequence[str], words: Words) -> Found:
    """Each phrase once for each of its meanings, the shortest first."""
    phrases = phrases_in(table.phrases, string_keys(forms)[words.form], words.first, table.longest)
    further, start = np.nonzero(phrases.T >= 0)
    meanings = table.meanings[phrases[start, further]]
    k, place = np.nonzero(meanings)
    return Found(start[k], (start + further + 1)[k], meanings[k, place].astype(int))


def _any_figure(forms: Sequence[str]) -> list[str]:
    return ["0" if is_number(form) or form in "$£€" else form for form in forms]


def _split(spell: Callable[[Sequence[str]], list[str]], phrases: Sequence[str]) -> list[list[str]]:
    tokens = tokenize(phrases)
    spelt = iter(spell([token.form for own in tokens for token in own]))
    return [[next(spelt) for _ in own] for own in tokens]


@cache
def _wordings() -> Wordings:
    lines = WORDINGS_FILE.read_text(encoding="utf-8").splitlines()
    return read_wordings(lines, partial(_split, stems))


@cache
def _turning_words() -> Wordings:
    entries = (
        (phrase.replace("-", " "), number)
        for number, (kind, name) in enumerate(zip(KINDS, CLASSES, strict=True), 1)
        for phrase in TURNING_WORDS[kind][name].split()
    )
    return table_of(entries, partial(_split, _any_figure))


def join(ours: Array, theirs: Array) -> tuple[Array, Array]:
    """The indices of every two equal keys, in the order of `ours`."""
    order = np.argsort(theirs, kind="stable")
    first, last = (np.searchsorted(theirs[order], ours, side) for side in ("left", "right"))
    return np.repeat(np.arange(len(ours)), last - first), order[members(first, last)]


def members(starts: Array, stops: Array) -> Array:
    """The ranges from `starts` to `stops`, one after another."""
    lengths = stops - starts
    return np.asarray(np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum()))
