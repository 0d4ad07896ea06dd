"""Texts and sources as sentences of words, read by the ordinary tokeniser and lexicon."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.reading import layouts as r
from latalign.reading.reader import Reader
from latalign.reading.word_facts import WordFacts
from latalign.text.tokenizer import scan


class Passage(NamedTuple):
    """Some sentences and their words. Punctuation claims nothing, and is left out."""

    sentences: list[str]
    first: Array
    """The words of sentence k are those from first[k] up to first[k + 1]."""
    ids: Array
    """Each word's row of `facts`."""
    facts: WordFacts
    tokens: Array
    """Each word's index among all the tokens of its sentence."""
    spans: Array
    """Each word's offsets in its sentence."""
    clauses: Array
    """A number that the words of one clause share."""

    @property
    def owners(self) -> Array:
        """Each word's sentence."""
        return np.arange(len(self.sentences)).repeat(self.first[1:] - self.first[:-1])

    def has(self, sentences: Array, stems: Array) -> Array:
        """For each of the `stems`, whether its one of the `sentences` has it."""
        return np.isin(stems + sentences, self.facts.words["stem"][self.ids] + self.owners)


def read_passage(reader: Reader, sentences: Sequence[str]) -> Passage:
    plain = list(sentences)
    written = scan(plain)
    ids, facts = reader.identify(plain, written)
    flags = facts.words["flags"][ids]
    kept = np.flatnonzero(flags & r.PUNCTUATION == 0)
    first = np.searchsorted(kept, written.first)
    tokens = kept - np.repeat(written.first[:-1], np.diff(first))
    clauses = np.cumsum(flags & (r.BREAK | r.CLAUSE) != 0) + np.repeat(
        np.arange(len(plain)), np.diff(written.first)
    )
    return Passage(plain, first, ids[kept], facts, tokens, written.spans[kept], clauses[kept])
