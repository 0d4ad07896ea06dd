"""The closeness of every query to every candidate.

Pooled vectors and the commonest terms go through one BLAS product; only the rarer terms, whose
product stays sparse, go through SciPy's.
"""

import numpy as np

from latalign.arrays import Array
from latalign.matching.points import Points, Space

_COMMON_SHARE = 0.03
"""A term in more of the texts than this is cheaper as a dense column."""
_MOST_COMMON_TERMS = 512
_SCORES_IN_A_BLOCK = 2**24
_FEWEST_BUNDLES = 1024


class ExactSearch:
    def __init__(self, space: Space, candidates: Points) -> None:
        size, self._share = len(candidates.units), np.float32(space.lexical_share)
        common = min(_MOST_COMMON_TERMS, int((space.frequency > _COMMON_SHARE * size).sum()))
        self._cut = len(space.frequency) - common
        self._dense = self._dense_part(candidates).T
        self._dense[: candidates.units.shape[1]] *= 1 - self._share
        self._dense[candidates.units.shape[1] :] *= self._share
        self._rare = candidates.terms[:, : self._cut].T.tocsr() * self._share
        self.queries_in_a_block = max(16, min(512, _SCORES_IN_A_BLOCK // size))

    def nearest(self, queries: Points, count: int) -> tuple[Array, Array]:
        closeness = self._dense_part(queries) @ self._dense
        rare = (queries.terms[:, : self._cut] @ self._rare).tocoo()
        closeness[rare.row, rare.col] += rare.data
        indices = largest(closeness, count)
        return indices, np.take_along_axis(closeness, indices, axis=1)

    def _dense_part(self, points: Points) -> Array:
        return np.hstack([points.vectors(), points.terms[:, self._cut :].toarray()])


def largest(scores: Array, count: int) -> Array:
    """The columns of each row's `count` largest scores: the largest first, and then the first."""
    height, width = scores.shape
    count = min(count, width)
    # If `count` bundles of columns reach a score, so do that many columns, and few others.
    bundles = min(width, max(_FEWEST_BUNDLES, 4 * count))
    maxima = scores[:, : width - width % bundles].reshape(height, -1, bundles).max(axis=1)
    floors = np.partition(maxima, -count, axis=1)[:, -count]
    found = np.empty((height, count), np.int32)
    for row, floor, best in zip(scores, floors, found, strict=True):
        columns = np.flatnonzero(row >= floor)
        best[:] = columns[np.argsort(-row[columns], kind="stable")[:count]]
    return found
