"""Proposes partners by their closeness: a weighted sum of a lexical and a semantic cosine."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from latalign.arrays import Array
from latalign.forking import wait_before_forking
from latalign.matching.exact_search import ExactSearch
from latalign.matching.points import Points, Space
from latalign.progress import Progress, silent

_MOST_PAIRS_SEARCHED_EXACTLY = 500_000_000
_FEWEST_CANDIDATES_INDEXED = 10_000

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
    """Searches `candidates` exactly if that is quick for so many `queries`, or if told to."""

    def __init__(
        self,
        candidates: Sequence[str],
        queries: int,
        *,
        exact: bool = False,
        progress: Progress = silent,
    ) -> None:
        self._space, self._points = Space.fitted(candidates, progress)
        self._size = size = len(candidates)
        quick = size < _FEWEST_CANDIDATES_INDEXED or size * queries <= _MOST_PAIRS_SEARCHED_EXACTLY
        self._search: _Search
        if exact or quick:
            self._search = ExactSearch(self._space, self._points)
        else:
            from latalign.matching.indexed_search import IndexedSearch

            self._search = IndexedSearch(self._space, self._points, progress)

    def nearest(self, queries: Sequence[str] | Array, count: int, threads: int) -> Neighbours:
        """The `count` closest candidates of some texts, or of the candidates at some indices."""
        if isinstance(queries, np.ndarray):
            points = self._points.part(queries)
        else:
            points = self._space.place(queries)
        step, count = self._search.queries_in_a_block, min(count, self._size)
        blocks = [points.part(slice(k, k + step)) for k in range(0, len(queries), step)]
        # Blocks of a fixed size on one BLAS thread each give the same sums at any thread count.
        with _searching, threadpool_limits(1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
            found = pool.map(lambda block: self._search.nearest(block, count), blocks)
            return Neighbours(*map(np.concatenate, zip(*found, strict=True)))

    def nearest_others(self, own: Array, count: int, threads: int) -> Neighbours:
        """As `nearest`, for the candidates at these indices, each of which passes over itself."""
        found = self.nearest(own, count + 1, threads)
        others = np.argsort(found.indices == own[:, None], axis=1, kind="stable")[:, :-1]
        return Neighbours(*(np.take_along_axis(part, others, axis=1) for part in found))
