"""Keeps, of all the pairs that were scored, what the report shows of those near the threshold."""

from collections.abc import Callable

import numpy as np

from latalign.arrays import Array
from latalign.matching.texts import Match

_MOST_PAIRS, _MOST_SCORES = 20, 100_000
_HOPELESS = 0.04
"""The bottom of a scale, where nearly all pairs lie, is left out."""


class Doubts:
    def __init__(self, threshold: float, bounds: tuple[float, float] | None) -> None:
        self._threshold = threshold
        self._lowest = -np.inf if bounds is None else np.interp(_HOPELESS, (0, 1), bounds)
        self.nearest: list[Match] = []
        """To the threshold, on either side."""
        self.refused: list[float] = []
        """The first scores below it."""

    def see(self, scores: Array, match_at: Callable[[int], Match]) -> None:
        worth = np.flatnonzero(np.isfinite(scores) & (scores >= self._lowest))
        if len(self.refused) < _MOST_SCORES:
            self.refused += scores[worth][scores[worth] < self._threshold].tolist()
        # Within one list, a pair may come from both ends.
        fresh = worth[np.abs(scores[worth] - self._threshold).argsort()[: 2 * _MOST_PAIRS]]
        matches = (*self.nearest, *map(match_at, fresh.tolist()))
        once = {frozenset((id(match.query), id(match.candidate))): match for match in matches}
        self.nearest = sorted(once.values(), key=lambda match: abs(match.score - self._threshold))
        del self.nearest[_MOST_PAIRS:]
