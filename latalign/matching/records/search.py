"""A list of records, read and indexed once, in which the model `fields` finds and scores pairs."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from latalign.arrays import Array
from latalign.matching.records.model import FieldModel
from latalign.matching.records.neighbours import Index
from latalign.matching.records.weights import Evidence


class RecordSearch:
    """`queries` is how many will be asked in all, which decides how much each may cost."""

    def __init__(self, model: FieldModel, pool: Sequence[str], queries: int, exact: bool) -> None:
        self._model, self._pool = model, model.read(pool)
        self._index = Index(self._pool.records, queries, exact)

    def neighbours(self, rows: Array, count: int, groups: Array) -> tuple[Array, Array]:
        """Pairs of one of these `rows` of the list and one of its nearest in other `groups`."""
        return self._index.nearest(self._pool.records, rows, count, groups)

    def weigh(self, i: Array, j: Array) -> Evidence:
        return self._model.weigh(self._pool, i, self._pool, j)

    def shortlists(self, queries: Sequence[str] | Array, count: int) -> list[tuple[Array, Array]]:
        """The indices and scores, the best first, for some records or some rows of the list."""
        if isinstance(queries, np.ndarray):
            side, rows = self._pool, queries
        else:
            side, rows = self._model.read(queries), np.arange(len(queries))
        i, j = self._index.nearest(side.records, rows, count)
        odds = self._model.weigh(side, i, self._pool, j).odds
        order, cuts = np.lexsort((-odds, i)), np.searchsorted(i, rows[1:])
        return list(zip(np.split(j[order], cuts), np.split(expit(odds[order]), cuts), strict=True))
