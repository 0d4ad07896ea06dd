"""The closeness of each query to a few hundred likely candidates, however many there are.

They come by two routes. A FAISS index finds texts of like meaning, in the clusters nearest to the
query. An inverted file finds those that share one of the query's rarest terms, such as a name or a
code, which a pooled vector all but loses.

FAISS always runs on one thread over blocks of a fixed size, so its results never vary. The threads
are this module's own, which also leaves the caller's OpenMP settings as they were.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import faiss
import numpy as np
from scipy import sparse

from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.compiled.cosines import dot
from latalign.compiled.prefetch import prefetch
from latalign.features.rows import clip
from latalign.matching.inverted_file import InvertedFile
from latalign.matching.points import Points, Space
from latalign.progress import Progress

_TEXTS_TO_PLACE_A_CLUSTER = 40
_CLUSTERING_ROUNDS = 6
_TEXTS_IN_A_CHUNK = 20_000
_FEWEST_CLUSTERS_SEARCHED = 24
_NEIGHBOURS_FROM_A_CLUSTER = 8
_FEWEST_SPARE_NEIGHBOURS = 48
"""The index ranks by rough codes and by meaning alone, so it is asked for more than are wanted."""
_BY_RARE_TERMS, _POSTINGS_FOR_A_QUERY = 48, 500
_LOOK_AHEAD = 8


class _Rows(NamedTuple):
    """A sparse matrix, as compiled code takes it."""

    first: Array
    columns: Array
    weights: Array


class _Texts(NamedTuple):
    units: Array
    terms: _Rows


class IndexedSearch:
    queries_in_a_block = 256

    def __init__(self, space: Space, candidates: Points, progress: Progress) -> None:
        self._share, self._candidates = space.lexical_share, candidates
        self._file = InvertedFile([candidates.terms])
        progress("building the index", 0, len(candidates.units))
        with ThreadPoolExecutor(1, initializer=faiss.omp_set_num_threads, initargs=(1,)) as pool:
            self._index = pool.submit(_empty_index, candidates).result()
            for start in range(0, len(candidates.units), _TEXTS_IN_A_CHUNK):
                progress("building the index", start, len(candidates.units))
                chunk = candidates.part(slice(start, start + _TEXTS_IN_A_CHUNK))
                pool.submit(self._index.add, chunk.vectors()).result()

    def nearest(self, queries: Points, count: int) -> tuple[Array, Array]:
        faiss.omp_set_num_threads(1)
        clusters = max(_FEWEST_CLUSTERS_SEARCHED, count // _NEIGHBOURS_FROM_A_CLUSTER)
        breadth = faiss.SearchParametersIVF()
        breadth.nprobe = clusters
        spare = max(_FEWEST_SPARE_NEIGHBOURS, count // 3)
        _, alike = self._index.search(queries.vectors(), count + spare, params=breadth)
        rare = self._file.nearest(queries.terms, _BY_RARE_TERMS, _POSTINGS_FOR_A_QUERY).indices
        # Where a list is short, the first text stands in for those that it lacks.
        found = np.sort(np.hstack([alike, rare], dtype=np.int32).clip(0))
        asked, among = (_Texts(p.units, _rows(p.terms)) for p in (queries, self._candidates))
        closeness = np.empty(found.shape, np.float32)
        weights = np.zeros(queries.terms.shape[1], np.float32)
        _measure(asked, among, self._share, found, weights, closeness)
        closeness[:, 1:][np.diff(found) == 0] = -np.inf
        best = np.argsort(-closeness, kind="stable")[:, :count]
        return np.take_along_axis(found, best, 1), np.take_along_axis(closeness, best, 1)


def _empty_index(candidates: Points) -> Any:
    """Clusters, and codes of one bit a dimension, learned from evenly spaced texts."""
    size, width = candidates.units.shape
    clusters = math.isqrt(size)
    index: Any = faiss.index_factory(
        width, f"IVF{clusters},PQ{width // 4}x4fs", faiss.METRIC_INNER_PRODUCT
    )
    index.cp.niter = index.pq.cp.niter = _CLUSTERING_ROUNDS
    # Or FAISS would print its own warning about a small sample.
    index.cp.min_points_per_centroid = index.pq.cp.min_points_per_centroid = 1
    sample = np.linspace(0, size - 1, min(size, _TEXTS_TO_PLACE_A_CLUSTER * clusters), dtype=int)
    index.train(candidates.part(sample).vectors())
    return index


def _rows(matrix: sparse.csr_array) -> _Rows:
    first, columns = (np.asarray(part, np.int32) for part in (matrix.indptr, matrix.indices))
    return _Rows(first, columns, matrix.data)


@kernel
def _measure(
    queries: _Texts,
    candidates: _Texts,
    share: float,
    found: Array,
    weights: Array,
    closeness: Array,
) -> None:
    """`weights` is all zeros before and after; meanwhile it holds a query's terms."""
    own, theirs, last = queries.terms, candidates.terms, found.shape[1] - 1
    for query in range(len(found)):
        for k in range(own.first[query], own.first[query + 1]):
            weights[own.columns[k]] = own.weights[k]
        for place in range(last + 1):
            ahead = found[query, clip(place + _LOOK_AHEAD, 0, last)]
            prefetch(theirs.first, found[query, clip(place + 2 * _LOOK_AHEAD, 0, last)])
            prefetch(candidates.units, ahead)
            for end in (theirs.first[ahead], theirs.first[ahead + 1]):
                prefetch(theirs.columns, end)
                prefetch(theirs.weights, end)
            text, lexical = found[query, place], 0.0
            for k in range(theirs.first[text], theirs.first[text + 1]):
                lexical += weights[theirs.columns[k]] * theirs.weights[k]
            semantic = dot(queries.units[query], candidates.units[text])
            closeness[query, place] = share * lexical + (1 - share) * semantic
        for k in range(own.first[query], own.first[query + 1]):
            weights[own.columns[k]] = 0
