"""A list of records, read and indexed once, in which the model `fields` finds and scores pairs."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from latalign.arrays import Array
from latalign.matching.inverted_file import Neighbours
from latalign.matching.records.index import RecordIndex
from latalign.matching.records.model import FieldModel

_OBJECTIONS_WORTH_A_VOTE = 8.0
_FEWEST_VOTES, _MOST_VOTES = 0.1, 2.0


class RecordSearch:
    """For about so many `queries` in all."""

    def __init__(self, model: FieldModel, pool: Sequence[str], queries: int, exact: bool) -> None:
        self._model, self._pool = model, model.read(pool)
        self._index = RecordIndex(self._pool.records, queries, exact)

    def shortlists(self, queries: Sequence[str] | Array, count: int) -> list[tuple[Array, Array]]:
        """The indices and scores, the best first, for some records or some rows of the list."""
        if isinstance(queries, np.ndarray):
            side, rows = self._pool, queries
        else:
            side, rows = self._model.read(queries), np.arange(len(queries))
        i, j = self._index.nearest(side.records, rows, count).pairs(rows)
        odds = self._model.weigh(side, i, self._pool, j).odds
        order, cuts = np.lexsort((-odds, i)), np.searchsorted(i, rows[1:])
        return list(zip(np.split(j[order], cuts), np.split(expit(odds[order]), cuts), strict=True))

    def neighbours(self, groups: Array, rows: Array, count: int) -> Neighbours:
        """Of some `rows` of the list, in other `groups` than their own."""
        return self._index.nearest(self._pool.records, rows, count, groups)

    def judge(self, pairs: Array, threshold: float) -> tuple[Array, Array]:
        """The scores of rows of (i, j), and their votes to join their groups.

        A pair below the threshold counts against by its objections, so that two rows with little
        to compare stop nothing, and a row that could be either of two relatives joins neither.
        """
        evidence = self._model.weigh(self._pool, pairs[:, 0], self._pool, pairs[:, 1])
        scores = expit(evidence.odds)
        sureness = np.maximum(np.abs(2 * scores - 1), _FEWEST_VOTES)
        against = (evidence.objections / _OBJECTIONS_WORTH_A_VOTE).clip(_FEWEST_VOTES, _MOST_VOTES)
        # Under a strict threshold a pair may fail, and yet be no reason to doubt.
        against = np.where(scores < 0.5, against * sureness, _FEWEST_VOTES)
        in_favour = np.maximum(2 * scores - 1, _FEWEST_VOTES)
        return scores, np.where(scores >= threshold, in_favour, -against)
