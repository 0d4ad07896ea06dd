"""BM25 ahead of the network: as one more input, and to prune a query's candidates."""

from typing import NamedTuple, Self

import numpy as np

from latalign.arrays import Array
from latalign.models.overlap import WordCounts
from latalign.models.protocol import State
from latalign.neural.batches import by_query
from latalign.pairs.dataset import Pairs

_PAIRS_TO_STANDARDISE_BY = 10_000


class Prescorer(NamedTuple):
    """BM25, standardised over the training pairs."""

    counts: WordCounts
    symmetric: bool
    centre: float
    spread: float

    @classmethod
    def fit(cls, pairs: Pairs, symmetric: bool) -> Self:
        counts, stride = WordCounts.of(pairs), 1 + len(pairs) // _PAIRS_TO_STANDARDISE_BY
        scores = counts.bm25(pairs.take(np.arange(0, len(pairs), stride)), symmetric)
        spread = float(scores.std()) if np.ptp(scores) else 1.0
        return cls(counts, symmetric, float(scores.mean()), spread)

    def score(self, pairs: Pairs) -> Array:
        return (self.counts.bm25(pairs, self.symmetric) - self.centre) / self.spread

    def state(self) -> State:
        config, arrays = self.counts.state()
        return State({"bm25": config, "centre": self.centre, "spread": self.spread}, arrays)

    @classmethod
    def restore(cls, state: State, symmetric: bool) -> Self:
        config, arrays = state
        counts = WordCounts.restore(State(config["bm25"], arrays))
        return cls(counts, symmetric, config["centre"], config["spread"])


class Shortlist:
    """Each query's `top` candidates by BM25. Ties are kept, so the rows' order cannot matter."""

    def __init__(self, bm25: Array, queries: Array, top: int) -> None:
        self._queries = queries
        self._shortfall = np.zeros(len(bm25))
        for members in by_query(queries):
            if len(members) > top:
                self._shortfall[members] = np.sort(bm25[members])[-top] - bm25[members]
        self.kept = np.flatnonzero(self._shortfall <= 0)

    def complete(self, scores: Array) -> Array:
        """Given the kept candidates' scores, put the others below them in BM25's order."""
        lowest = np.full(self._queries.max() + 1, np.inf)
        np.minimum.at(lowest, self._queries[self.kept], scores)
        everything: Array = lowest[self._queries] - 1 - self._shortfall
        everything[self.kept] = scores
        return everything
