"""Texts as points to search among: a pooled word vector and a row of TF-IDF weights for each."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

import numpy as np
import Stemmer
from scipy import sparse

from latalign.arrays import Array, aligned
from latalign.compiled.cosines import UNIT
from latalign.embeddings.pooled import count_words, ones, pooled_units
from latalign.embeddings.subwords import SubwordVectors
from latalign.english.words import STEMMER
from latalign.matching.texts import batched
from latalign.matching.values import with_plain_values
from latalign.pairs.fields import fields_of
from latalign.progress import Progress

_TEXTS_IN_A_CHUNK = 10_000
_SHARE_OF_STEMS, _SHARE_OF_SPELLING = 0.3, 0.9
_MARK_INSIDE_A_CODE = re.compile(r"(?<=\w)[-/](?=\w)")


class Points(NamedTuple):
    units: Array
    """The pooled vectors, as in `latalign.compiled.cosines`."""
    terms: sparse.csr_array
    """Rows of length 1, or less where a term is unknown. The rarest terms come first."""

    def part(self, rows: slice | Array) -> "Points":
        return Points(self.units[rows], self.terms[rows])

    def vectors(self) -> Array:
        return np.multiply(self.units, 1 / UNIT, dtype=np.float32)


class Space:
    """The terms of some texts, and how rare each is.

    Sentences are known by their stems, and mostly by their meaning. Records are known by their
    spelling, in runs of three letters, since names and codes are cut and joined in many ways.
    """

    def __init__(self, by_spelling: bool) -> None:
        self._by_spelling = by_spelling
        self.lexical_share = _SHARE_OF_SPELLING if by_spelling else _SHARE_OF_STEMS
        self._column_of: dict[str, int] = {}
        self.frequency = np.zeros(0, np.int64)
        """For each term, how many of the texts have it."""
        self._size = 0

    @classmethod
    def fitted(
        cls, texts: Sequence[str], threads: int, progress: Progress
    ) -> tuple["Space", Points]:
        """The space of these texts, and their points."""
        space, found = cls(by_spelling=bool(fields_of(texts))), dict[str, int]()
        units, parts = aligned((len(texts), SubwordVectors().dim), np.int16), []
        chunks = [slice(k, k + _TEXTS_IN_A_CHUNK) for k in range(0, len(texts), _TEXTS_IN_A_CHUNK)]
        with ThreadPoolExecutor(threads) as pool:
            for some in batched(chunks, 2 * threads):
                progress("reading texts", some[0].start, len(texts))
                read = pool.map(space._read, (texts[chunk] for chunk in some))
                for chunk, (pooled, counts, words) in zip(some, read, strict=True):
                    units[chunk] = pooled
                    parts.append(space._count_terms(counts, words, found))
        for part in parts:
            part.resize(part.shape[0], len(found))
        counts = sparse.vstack(parts, format="csr")
        frequency = np.bincount(counts.indices)
        order = np.argsort(frequency, kind="stable")
        space._column_of = dict(zip(found, np.argsort(order).tolist(), strict=True))
        space.frequency, space._size = frequency[order], len(texts)
        return space, Points(units, space._weighted(counts, list(found)))

    def place(self, texts: Sequence[str]) -> Points:
        """The points of other texts."""
        found: dict[str, int] = {}
        units, counts, words = self._read(texts)
        counts = self._count_terms(counts, words, found)
        return Points(units, self._weighted(counts, list(found)))

    def _read(self, texts: Sequence[str]) -> tuple[Array, sparse.csr_array, list[str]]:
        """The pooled vectors, and the counts of the words."""
        if self._by_spelling:
            texts = [_MARK_INSIDE_A_CODE.sub("", text) for text in texts]
        else:
            texts = with_plain_values(texts)
        counts, words = count_words(texts)
        return pooled_units(counts, words), counts, words

    def _count_terms(
        self, counts: sparse.csr_array, words: list[str], found: dict[str, int]
    ) -> sparse.csr_array:
        """From the counts of the words. The terms get their numbers in `found`."""
        terms = [list(_spelling(word)) for word in words] if self._by_spelling else _stems(words)
        columns = [found.setdefault(term, len(found)) for term in chain.from_iterable(terms)]
        return counts @ ones(np.array(columns, np.int32), list(map(len, terms)), len(found))

    def _weighted(self, counts: sparse.csr_array, terms: list[str]) -> sparse.csr_array:
        width = len(self.frequency)
        columns = np.array([self._column_of.get(term, width) for term in terms], np.int32)
        rarity = 1 + np.log(self._size / np.append(self.frequency, 1)[columns], dtype=np.float32)
        counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
        counts.data /= np.repeat(np.sqrt(counts.power(2).sum(axis=1)), np.diff(counts.indptr))
        parts = counts.data, columns[counts.indices], counts.indptr
        weights = sparse.csr_array(parts, shape=(counts.shape[0], width + 1))[:, :width]
        weights.sort_indices()
        return weights


def _stems(words: list[str]) -> list[list[str]]:
    return [[stem] for stem in Stemmer.Stemmer(STEMMER, 0).stemWords(words)]


def _spelling(word: str) -> Iterator[str]:
    """The whole word too, which stays rare in a collection so large that no three letters are."""
    padded = f" {word} "
    yield from (padded[k : k + 3] for k in range(len(word)))
    if len(word) > 3:
        yield padded
