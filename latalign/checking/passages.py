"""Texts and sources as sentences of words, read by the ordinary tokeniser and lexicon."""

from collections.abc import Sequence
from typing import NamedTuple

from latalign.arrays import Array
from latalign.reading import layouts as r
from latalign.reading.reader import Reader
from latalign.reading.word_facts import WordFacts
from latalign.text.tokenizer import scan

TOPICS = 3
"""Each claim has its question, what came before it, and what stands beside it."""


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
    owners: Array
    """Each word's sentence."""


def read_passage(reader: Reader, sentences: Sequence[str]) -> Passage:
    plain = list(sentences)
    written = scan(plain)
    ids, facts = reader.identify(plain, written)
    flags = facts.words["flags"][ids]
    kept = (flags & r.PUNCTUATION == 0).nonzero()[0]
    first, owners = kept.searchsorted(written.first), written.first.searchsorted(kept, "right") - 1
    tokens = kept - written.first[owners]
    clauses = (flags & (r.BREAK | r.CLAUSE) != 0).cumsum()[kept] + owners
    return Passage(plain, first, ids[kept], facts, tokens, written.spans[kept], clauses, owners)
