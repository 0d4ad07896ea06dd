"""BM25 ahead of the network: as one more input, and to prune a query's candidates."""

from typing import NamedTuple, Self

import numpy as np

from latalign.arrays import Array
from latalign.models.overlap import TermCounts
from latalign.models.protocol import State
from latalign.neural.batches import by_query
from latalign.pairs.dataset import Pairs

_PAIRS_TO_STANDARDISE_BY = 10_000


class Prescorer(NamedTuple):
    """BM25, standardised over the training pairs."""

    counts: TermCounts
    symmetric: bool
    centre: float
    spread: float

    @classmethod
    def fit(cls, pairs: Pairs, symmetric: bool) -> Self:
        counts, stride = TermCounts.of(pairs), 1 + len(pairs) // _PAIRS_TO_STANDARDISE_BY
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
        counts = TermCounts.restore(State(config["bm25"], arrays))
        return cls(counts, symmetric, config["centre"], config["spread"])


def shortfalls(bm25: Array, queries: Array, top: int) -> Array:
    """How far each candidate is below its query's `top` best; a tie with them is 0."""
    below = np.zeros(len(bm25))
    for members in by_query(queries):
        below[members] = np.maximum(np.sort(bm25[members])[-top:][0] - bm25[members], 0)
    return below


def with_pruned(scores: Array, queries: Array, below: Array) -> Array:
    """Given the scores of those that have no shortfall, put the others under them by theirs."""
    lowest = np.full(queries.max() + 1, np.inf)
    np.minimum.at(lowest, queries[below == 0], scores)
    everything: Array = lowest[queries] - 1 - below
    everything[below == 0] = scores
    return everything
