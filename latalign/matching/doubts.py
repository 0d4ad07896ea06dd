"""Keeps, of all the pairs that were scored, what the report shows of those near the threshold."""

import numpy as np

from latalign.arrays import Array

_MOST_PAIRS, _MOST_SCORES = 20, 100_000


class Doubts:
    """`pairs` are rows of two indices, and `lowest` is the least score that is worth drawing."""

    def __init__(self, threshold: float, lowest: float) -> None:
        self._threshold, self._lowest = threshold, lowest
        self.pairs, self.scores = np.zeros((0, 2), np.int64), np.zeros(0)
        self.refused: list[float] = []
        """The first scores below the threshold."""

    def see(self, pairs: Array, scores: Array) -> None:
        if len(self.refused) < _MOST_SCORES:
            self.refused += scores[(scores < self._threshold) & (scores >= self._lowest)].tolist()
        pairs, scores = np.concatenate([self.pairs, pairs]), np.concatenate([self.scores, scores])
        nearest = np.argsort(np.abs(scores - self._threshold), kind="stable")[: 2 * _MOST_PAIRS]
        nearest = nearest[np.sort(np.unique(pairs[nearest], axis=0, return_index=True)[1])]
        nearest = nearest[scores[nearest] >= self._lowest][:_MOST_PAIRS]
        self.pairs, self.scores = pairs[nearest], scores[nearest]
