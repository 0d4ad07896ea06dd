"""Duplicate groups by the model `fields`, which join on the evidence across them."""

from functools import partial

import numpy as np
from scipy.special import expit

from latalign.arrays import Array
from latalign.matching.groups import Grouping
from latalign.matching.records.model import FieldModel
from latalign.matching.records.search import RecordSearch

_NEIGHBOURS = 12
_ROWS_IN_A_BATCH = 10_000
_PAIRS_IN_A_BATCH = 200_000
_MOST_SEARCHES = 8
_ROWS_THAT_SEARCH_AGAIN = 10
_OBJECTIONS_WORTH_A_VOTE = 8.0
_FEWEST_VOTES, _MOST_VOTES = 0.1, 2.0


class RecordGrouping(Grouping):
    """A pair that reaches the threshold is a vote to join its groups.

    One that does not counts against by its objections, so that two rows with little to compare
    stop nothing, and a row that could be either of two relatives does not join them.
    """

    def _grow(self) -> None:
        model, texts, options = self._scorer.model, self._distinct.texts, self._options
        assert isinstance(model, FieldModel)
        self._progress("reading records", 0, len(texts))
        self._search = RecordSearch(model, texts, len(texts), options.exact)
        count, rows = options.shortlist or _NEIGHBOURS, np.arange(len(texts))
        groups = self._linkage.names()
        for _ in range(_MOST_SEARCHES):
            self._linkage.grow(*self._matches(rows, count, groups), self._progress)
            # The nearest of a row in a large group were all its own, so it looks again beyond them.
            before, groups = np.bincount(groups, minlength=len(texts)), self._linkage.names()
            sizes = np.bincount(groups, minlength=len(texts))
            large = np.flatnonzero(((sizes > before) & (sizes > count / 2))[groups])
            chance = _ROWS_THAT_SEARCH_AGAIN / sizes[groups[large]]
            if not len(rows := large[np.random.default_rng(0).random(len(large)) < chance]):
                break

    def _matches(self, rows: Array, count: int, groups: Array) -> tuple[Array, Array]:
        """The pairs of these rows and their nearest that reach the threshold, and their votes."""
        parts = np.split(rows, range(_ROWS_IN_A_BATCH, len(rows), _ROWS_IN_A_BATCH))
        search = partial(_search, count=count, threshold=self._threshold)
        found, done = [], 0
        batches = ((len(part), part) for part in parts)
        for size, (pairs, scores, votes) in self._workers.map(
            search, (self._search, groups), batches
        ):
            self._progress("scoring candidates", done := done + size, len(rows))
            self._note(pairs, scores)
            found.append((pairs[votes > 0], votes[votes > 0]))
        pairs, votes = map(np.concatenate, zip(*found, strict=True))
        once = np.unique(pairs @ [len(groups), 1], return_index=True)[1]
        return pairs[once], votes[once]

    def _votes(self, pairs: Array) -> Array:
        return np.asarray(self._judged(pairs)[1])

    def _scores(self, pairs: Array) -> Array:
        return np.asarray(self._judged(pairs)[0])

    def _judged(self, pairs: Array) -> Array:
        parts = np.split(pairs, range(_PAIRS_IN_A_BATCH, len(pairs), _PAIRS_IN_A_BATCH))
        return np.hstack([_judge(self._search, part, self._threshold) for part in parts])


def _search(
    search: RecordSearch, groups: Array, rows: Array, count: int, threshold: float
) -> tuple[Array, Array, Array]:
    pairs = np.sort(np.column_stack(search.neighbours(rows, count, groups)), axis=1)
    pairs = pairs[np.unique(pairs @ [len(groups), 1], return_index=True)[1]]
    return pairs, *_judge(search, pairs, threshold)


def _judge(search: RecordSearch, pairs: Array, threshold: float) -> tuple[Array, Array]:
    """The scores and the votes."""
    evidence = search.weigh(*pairs.T)
    scores = expit(evidence.odds)
    against = np.clip(evidence.objections / _OBJECTIONS_WORTH_A_VOTE, _FEWEST_VOTES, _MOST_VOTES)
    sureness = np.maximum(np.abs(2 * scores - 1), _FEWEST_VOTES)
    # Under a strict threshold a pair may fail, and yet be no reason to doubt.
    against = np.where(scores < 0.5, against * sureness, _FEWEST_VOTES)
    return scores, np.where(
        scores >= threshold, np.maximum(2 * scores - 1, _FEWEST_VOTES), -against
    )
