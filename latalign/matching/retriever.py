"""Proposes partners by the sum of two cosines: of TF-IDF over stems, and of pooled word vectors.

The search is exact. Pooled vectors and the commonest stems go through one BLAS product; only the
rarer stems, whose product stays sparse, go through SciPy's.
"""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import Stemmer
from scipy import sparse
from threadpoolctl import threadpool_limits

from latalign.arrays import Array
from latalign.embeddings.subwords import SubwordVectors
from latalign.forking import wait_before_forking
from latalign.matching.texts import TEXTS_IN_A_CHUNK
from latalign.text.forms import token_form
from latalign.text.tokenizer import MAX_TOKENS, scan

_LEXICAL_SHARE = 0.3
_COMMON_SHARE = 0.03
"""A stem in more of the texts than this is cheaper as a dense column."""
_MOST_COMMON_STEMS = 512
_SCORES_IN_A_BLOCK = 2**24
_FEWEST_BUNDLES = 1024
_WORDS_IN_A_CHUNK = 100_000

# The limit on BLAS's threads is the whole process's, so searches take turns to set and restore it.
_searching = threading.Lock()
wait_before_forking(_searching)


class _Points(NamedTuple):
    dense: Array
    rare: sparse.csr_array


class Retriever:
    """Without `candidates`, the queries are searched among themselves."""

    def __init__(self, queries: Sequence[str], candidates: Sequence[str] | None = None) -> None:
        self._queries = _embed([*queries, *(candidates or ())])
        first = 0 if candidates is None else len(queries)
        self._dense = self._queries.dense[first:].T
        self._rare = self._queries.rare[first:].T.tocsr()

    def nearest(self, queries: range, count: int, threads: int) -> Array:
        """For each of these queries, the indices of the `count` nearest candidates, best first."""
        step = max(16, min(512, _SCORES_IN_A_BLOCK // self._dense.shape[1]))
        blocks = [slice(start, min(start + step, queries.stop)) for start in queries[::step]]
        # Blocks of a fixed size on one BLAS thread each give the same sums at any thread count.
        with _searching, threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
            found = pool.map(lambda block: largest(self._scores(block), count), blocks)
            return np.concatenate(list(found))

    def _scores(self, block: slice) -> Array:
        scores: Array = self._queries.dense[block] @ self._dense
        rare = (self._queries.rare[block] @ self._rare).tocoo()
        scores[rare.row, rare.col] += rare.data
        return scores


def largest(scores: Array, count: int) -> Array:
    """The columns of each row's `count` largest scores: the largest first, and then the first."""
    height, width = scores.shape
    count = min(count, width)
    # If `count` bundles of columns reach a score, so do that many columns, and few others.
    bundles = min(width, max(_FEWEST_BUNDLES, 4 * count))
    maxima = scores[:, : width - width % bundles].reshape(height, -1, bundles).max(axis=1)
    floors = np.partition(maxima, -count, axis=1)[:, -count]
    found = np.empty((height, count), np.int64)
    for row, floor, best in zip(scores, floors, found, strict=True):
        columns = np.flatnonzero(row >= floor)
        best[:] = columns[np.argsort(-row[columns], kind="stable")[:count]]
    return found


def _embed(texts: Sequence[str]) -> _Points:
    counts, words = _count_words(texts)
    lexical = _tfidf(counts, words) * np.float32(np.sqrt(_LEXICAL_SHARE))
    frequency = np.bincount(lexical.indices)
    cut = min(_MOST_COMMON_STEMS, int((frequency > _COMMON_SHARE * len(texts)).sum()))
    common, rare = np.split(np.argsort(-frequency, kind="stable"), [cut])
    pooled = _pooled_vectors(counts, words)
    pooled *= np.sqrt(1 - _LEXICAL_SHARE)
    return _Points(np.hstack([pooled, lexical[:, common].toarray()]), lexical[:, rare])


def _count_words(texts: Sequence[str]) -> tuple[sparse.csr_array, list[str]]:
    """A row of word counts for each text, and the word of each column."""
    column_of: dict[str, int] = {}
    columns, lengths = [], []
    for start in range(0, len(texts), TEXTS_IN_A_CHUNK):
        chunk = texts[start : start + TEXTS_IN_A_CHUNK]
        found = scan(chunk, limit=MAX_TOKENS)
        _, examples, spellings = np.unique(found.keys, return_index=True, return_inverse=True)
        owners = np.searchsorted(found.first, examples, side="right") - 1
        spans = zip(owners.tolist(), found.spans[examples].tolist(), strict=True)
        forms = (token_form(chunk[owner][begin:end]) for owner, (begin, _, end) in spans)
        numbers = [column_of.setdefault(form, len(column_of)) for form in forms]
        columns.append(np.array(numbers, np.int32)[spellings])
        lengths.append(np.diff(found.first))
    flat, bounds = np.concatenate(columns), np.r_[0, np.cumsum(np.concatenate(lengths))]
    counts = sparse.csr_array((np.ones(len(flat), np.float32), flat, bounds))
    counts.sum_duplicates()
    return counts, list(column_of)


def _tfidf(counts: sparse.csr_array, words: list[str]) -> sparse.csr_array:
    column_of: dict[bytes, int] = {}
    # As bytes, since the stemmer cannot encode half of a surrogate pair.
    stems = Stemmer.Stemmer("english").stemWords([word.encode(errors="replace") for word in words])
    columns = [column_of.setdefault(stem, len(column_of)) for stem in stems]
    merge = sparse.csr_array((np.ones(len(words), np.float32), columns, np.arange(len(words) + 1)))
    weights = counts @ merge
    rarity = 1 + np.log(counts.shape[0] / np.bincount(weights.indices)).astype(np.float32)
    weights.data = (1 + np.log(weights.data)) * rarity[weights.indices]
    norms = np.sqrt(weights.power(2).sum(axis=1))
    weights.data /= np.repeat(norms, np.diff(weights.indptr))
    return weights


def _pooled_vectors(counts: sparse.csr_array, words: list[str]) -> Array:
    vectors = SubwordVectors()
    pooled = np.zeros((counts.shape[0], vectors.dim), np.float32)
    for start in range(0, len(words), _WORDS_IN_A_CHUNK):
        chunk = slice(start, start + _WORDS_IN_A_CHUNK)
        pooled += counts[:, chunk] @ vectors.lookup(words[chunk])
    pooled /= np.maximum(np.linalg.norm(pooled, axis=1, keepdims=True), 1e-9)
    return pooled
