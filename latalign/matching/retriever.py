"""Proposes partners by their closeness: a weighted sum of a lexical and a semantic cosine."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Protocol

import numpy as np
from threadpoolctl import ThreadpoolController

from latalign.arrays import Array
from latalign.forking import wait_before_forking
from latalign.matching.exact_search import ExactSearch
from latalign.matching.inverted_file import Neighbours
from latalign.matching.points import Points, Space
from latalign.progress import Progress, silent

_MOST_PAIRS_SEARCHED_EXACTLY = 500_000_000
_FEWEST_CANDIDATES_INDEXED = 10_000

# The limit on BLAS's threads is the whole process's, so searches take turns to set and restore it.
_searching = threading.Lock()
wait_before_forking(_searching)


class _Search(Protocol):
    queries_in_a_block: int

    def nearest(self, queries: Points, count: int) -> tuple[Array, Array]: ...


class Retriever:
    """Searches `candidates` exactly if that is quick for so many `queries`, or if told to."""

    def __init__(
        self,
        candidates: Sequence[str],
        queries: int,
        exact: bool = False,
        threads: int = 1,
        progress: Progress = silent,
    ) -> None:
        self._space, self._points = Space.fitted(candidates, threads, progress)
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
        step = self._search.queries_in_a_block
        if isinstance(queries, np.ndarray):
            points = self._points.part(queries)
        else:
            points = self._space.place(queries)

        def search(start: int) -> tuple[Array, Array]:
            block = points.part(slice(start, start + step))
            return self._search.nearest(block, min(count, self._size))

        # Blocks of a fixed size on one BLAS thread each give the same sums at any thread count.
        blas = _thread_pools(type(self._search))
        with _searching, blas.limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
            found = pool.map(search, range(0, len(queries), step))
            return Neighbours(*map(np.concatenate, zip(*found, strict=True)))


@cache
def _thread_pools(search: type) -> ThreadpoolController:
    """Finding them is slow, and is done again only for a search that has loaded other libraries."""
    return ThreadpoolController()
