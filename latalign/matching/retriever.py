"""Proposes partners by their closeness: a weighted sum of a lexical and a semantic cosine."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from threadpoolctl import ThreadpoolController

from latalign.arrays import Array
from latalign.forking import wait_before_forking
from latalign.matching.coverage import WordingBuilder, coverage
from latalign.matching.exact_search import ExactSearch, ranking
from latalign.matching.points import Points, Space
from latalign.progress import Progress, silent

_MOST_PAIRS_SEARCHED_EXACTLY = 500_000_000
_FEWEST_CANDIDATES_INDEXED = 10_000
_WEIGHT_OF_COVERAGE = 0.7

# The limit on BLAS's threads is the whole process's, so searches take turns to set and restore it.
_searching = threading.Lock()
wait_before_forking(_searching)


class Neighbours(NamedTuple):
    """A row for each query, the closest candidate first."""

    indices: Array
    closeness: Array


class _Search(Protocol):
    queries_in_a_block: int

    def nearest(self, queries: Points, count: int) -> tuple[Array, Array]: ...


class Retriever:
    """Searches `candidates` exactly if that is quick for so many `queries`, or if told to.

    Only one that `weighs_words` can give the `likeliest` candidates.
    """

    def __init__(
        self,
        candidates: Sequence[str],
        queries: int,
        *,
        exact: bool = False,
        weighs_words: bool = False,
        threads: int = 1,
        progress: Progress = silent,
    ) -> None:
        self.weighs_words = weighs_words
        wording = WordingBuilder() if weighs_words else None
        self._space, self._points = Space.fitted(candidates, threads, progress, wording)
        self._size = size = len(candidates)
        quick = size < _FEWEST_CANDIDATES_INDEXED or size * queries <= _MOST_PAIRS_SEARCHED_EXACTLY
        self._search: _Search
        with ThreadPoolExecutor(1) as aside:
            built = aside.submit(lambda: None if wording is None else wording.built())
            if exact or quick:
                self._search = ExactSearch(self._space, self._points)
            else:
                from latalign.matching.indexed_search import IndexedSearch

                self._search = IndexedSearch(self._space, self._points, progress)
            self._wording = built.result()

    def nearest(self, queries: Sequence[str] | Array, count: int, threads: int) -> Neighbours:
        """The `count` closest candidates of some texts, or of the candidates at some indices."""
        points = self._placed(queries)
        count = min(count, self._size)

        def search(block: slice) -> tuple[Array, Array]:
            return self._search.nearest(points.part(block), count)

        return Neighbours(*self._in_blocks(search, len(queries), threads))

    def likeliest(self, queries: Sequence[str] | Array, count: int, threads: int) -> Array:
        """The indices of the `nearest`, reordered by how well their words and the query's agree."""
        theirs, builder = self._wording, WordingBuilder()
        assert theirs is not None
        points, count = self._placed(queries, builder), min(count, self._size)
        if isinstance(queries, np.ndarray):
            own, asked = theirs, queries
        else:
            own, asked = builder.built(), np.arange(len(queries))

        def search(block: slice) -> tuple[Array]:
            indices, closeness = self._search.nearest(points.part(block), count)
            covered = coverage(own, asked[block], theirs, indices)
            order = ranking(closeness + _WEIGHT_OF_COVERAGE * covered)
            return (np.take_along_axis(indices, order, axis=1),)

        return self._in_blocks(search, len(queries), threads)[0]

    def nearest_others(self, own: Array, count: int, threads: int) -> Neighbours:
        """As `nearest`, for the candidates at these indices, each of which passes over itself."""
        found = self.nearest(own, count + 1, threads)
        others = np.argsort(found.indices == own[:, None], axis=1, kind="stable")[:, :-1]
        return Neighbours(*(np.take_along_axis(part, others, axis=1) for part in found))

    def _placed(
        self, queries: Sequence[str] | Array, wording: WordingBuilder | None = None
    ) -> Points:
        if isinstance(queries, np.ndarray):
            return self._points.part(queries)
        return self._space.place(queries, wording)

    def _in_blocks(
        self, search: Callable[[slice], tuple[Array, ...]], queries: int, threads: int
    ) -> list[Array]:
        step = self._search.queries_in_a_block
        # Blocks of a fixed size on one BLAS thread each give the same sums at any thread count.
        blas = _thread_pools(type(self._search))
        with _searching, blas.limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
            found = pool.map(search, (slice(k, k + step) for k in range(0, queries, step)))
            return list(map(np.concatenate, zip(*found, strict=True)))


@cache
def _thread_pools(search: type) -> ThreadpoolController:
    """Finding them is slow, and is done again only for a search that has loaded other libraries."""
    return ThreadpoolController()
