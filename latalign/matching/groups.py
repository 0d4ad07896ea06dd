"""Duplicate groups: which pairs are worth scoring, which of them match, and the groups' rows."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.matching.linkage import Linkage
from latalign.matching.options import Options
from latalign.matching.retriever import Neighbours, Retriever
from latalign.matching.scorer import MatchScorer
from latalign.matching.texts import Distinct, Entry
from latalign.models.aligner.model import Aligner
from latalign.pairs.dataset import Pairs
from latalign.progress import Progress, silent
from latalign.streaming.cluster import Workers

_SHORTEST_LIST, _LONGEST_LIST = 5, 15
_TOKENS_IN_A_LIST = 600
"""Long texts cost more to score, and the retriever is surer of them."""
_ALWAYS_SCORED = 3
_MATCHES_TO_SET_A_FLOOR = 1000
_SHARE_BELOW_THE_FLOOR = 0.002
_QUERIES_IN_A_BATCH = 8192
_TOKENS_IN_A_BATCH = 2_000_000
_FEWEST_PAIRS_SENT = 1000
_CONFLICT = -np.inf


class Member(NamedTuple):
    row: Entry
    group: int
    """From 1, the largest group first."""
    size: int
    representative: Entry
    score: float | None
    """Against the representative; None for the representative itself."""


class Grouping:
    """Sorts `distinct` into groups. Exact copies always stay together."""

    def __init__(
        self,
        distinct: Distinct,
        scorer: MatchScorer,
        options: Options,
        *,
        threshold: float,
        conflicts_count: bool,
        workers: Workers,
        progress: Progress,
    ) -> None:
        self._distinct, self._options, self._threshold = distinct, options, threshold
        self._workers, self._progress = workers, progress
        self._scorer, self._conflicts_count = scorer, conflicts_count
        self.conflicts = 0
        """How many of the pairs proposed reach the threshold but conflict."""
        self.scored = np.zeros((0, 2), np.int64)
        """The pairs of distinct texts that were proposed and scored."""
        self._linkage = Linkage(distinct.texts, self._verdicts, threshold, conflicts_count)
        if len(distinct.texts) > 1:
            self.scored, scores = self._score_neighbours(self._find_neighbours())
            self.conflicts = int((scores == _CONFLICT).sum())
            matching = scores >= threshold
            self._linkage.grow(self.scored[matching], scores[matching], progress)

    def members(self) -> Iterator[Member]:
        """Every row, group by group, each representative first."""
        rows_of = self._distinct.rows
        groups = list(self._linkage.groups(lambda text: len(rows_of[text])))
        pairs = [(g[0], text) for g in groups for text in g if text != g[0] or rows_of[text][1:]]
        wanted = np.array(pairs, np.int64).reshape(-1, 2)
        scores = np.zeros(len(rows_of))
        scores[wanted[:, 1]] = self._scores(wanted, np.inf, self._progress)
        score_of = {row.number: float(scores[text]) for _, text in pairs for row in rows_of[text]}
        row_groups = [[row for text in group for row in rows_of[text]] for group in groups]
        row_groups += [[row] for row in self._distinct.left_out]
        row_groups.sort(key=lambda rows: (-len(rows), min(rows).number))
        for number, (head, *rest) in enumerate(row_groups, start=1):
            yield Member(head, number, 1 + len(rest), head, None)
            for row in sorted(rest):
                yield Member(row, number, 1 + len(rest), head, score_of[row.number])

    def _find_neighbours(self) -> Neighbours:
        texts, options = self._distinct.texts, self._options
        affordable = _TOKENS_IN_A_LIST / self._distinct.lengths.mean()
        count = options.shortlist or int(np.clip(affordable, _SHORTEST_LIST, _LONGEST_LIST))
        threads = self._scorer.model.settings.threads
        retriever = Retriever(
            texts, len(texts), exact=options.exact, threads=threads, progress=self._progress
        )
        starts = range(0, len(texts), _QUERIES_IN_A_BATCH)
        batches = ((k, np.arange(k, min(k + _QUERIES_IN_A_BATCH, len(texts)))) for k in starts)
        search, found = partial(_neighbours, count=count), []
        for start, near in self._workers.map(search, (retriever, self._scorer), batches):
            self._progress("finding candidates", start + len(near.indices), len(texts))
            found.append(near)
        return Neighbours(*map(np.concatenate, zip(*found, strict=True)))

    def _score_neighbours(self, near: Neighbours) -> tuple[Array, Array]:
        """Rows of (i, j) with i < j, and their verdicts.

        Each text's nearest few are scored first. The matches among them show how close two texts
        must be to have a chance, and of the other neighbours only those that close are scored.
        """
        size = len(near.indices)
        own = np.arange(size)[:, None]
        keys = np.minimum(own, near.indices) * size + np.maximum(own, near.indices)
        first, places = np.unique(keys[:, :_ALWAYS_SCORED], return_index=True)
        scores = self._verdicts(np.column_stack(np.divmod(first, size)), self._progress)
        closeness = near.closeness[:, :_ALWAYS_SCORED].ravel()[places][scores >= self._threshold]
        if len(closeness) >= _MATCHES_TO_SET_A_FLOOR and self._options.shortlist is None:
            keys = keys[near.closeness >= np.quantile(closeness, _SHARE_BELOW_THE_FLOOR)]
        later = np.sort(keys, axis=None)
        later = later[(np.diff(later, prepend=-1) > 0) & ~np.isin(later, first)]
        pairs = np.column_stack(np.divmod(np.concatenate([first, later]), size))
        return pairs, np.concatenate([scores, self._verdicts(pairs[len(first) :], self._progress)])

    def _verdicts(self, pairs: Array, progress: Progress = silent) -> Array:
        return self._scores(pairs, self._threshold if self._conflicts_count else np.inf, progress)

    def _scores(self, pairs: Array, check_from: float, progress: Progress) -> Array:
        tokens = np.cumsum(self._distinct.lengths[pairs].sum(axis=1))
        starts = np.flatnonzero(np.diff(tokens // _TOKENS_IN_A_BATCH)) + 1
        batches = ((len(batch), batch) for batch in np.split(pairs, starts))
        # A few pairs are judged sooner than they would reach a cluster.
        workers = self._workers if len(pairs) >= _FEWEST_PAIRS_SENT else Workers()
        judge, shared = partial(_judge, check_from=check_from), (self._distinct.texts, self._scorer)
        found, done = [], 0
        for count, scores in workers.map(judge, shared, batches):
            found.append(scores)
            progress("scoring candidates", done := done + count, len(pairs))
        return np.concatenate(found)


def _neighbours(retriever: Retriever, scorer: MatchScorer, texts: Array, count: int) -> Neighbours:
    return retriever.nearest_others(texts, count, scorer.model.settings.threads)


def _judge(texts: list[str], scorer: MatchScorer, pairs: Array, check_from: float) -> Array:
    """The scores of rows of (i, j), and `_CONFLICT` for those from `check_from` up that have one.

    Duplicates must match both ways, so a directed model gives its lower score.
    """
    a, b = ([texts[index] for index in side] for side in pairs.T.tolist())
    scores = scorer(a, b) if scorer.target.symmetric else np.minimum(scorer(a, b), scorer(b, a))
    if len(close := np.flatnonzero(scores >= check_from)):
        assert isinstance(scorer.model, Aligner)
        scores[close[scorer.model.conflicts(Pairs(a, b).take(close))]] = _CONFLICT
    return scores
