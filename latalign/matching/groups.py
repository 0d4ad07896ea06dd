"""Duplicate groups: which pairs are worth scoring, which of them match, and the groups' rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from latalign.arrays import Array
from latalign.matching.decisions import Decision
from latalign.matching.disagreement import Disagreement
from latalign.matching.doubts import Doubts
from latalign.matching.linkage import Linkage
from latalign.matching.options import Options
from latalign.matching.retriever import Neighbours, Retriever
from latalign.matching.scorer import MatchScorer, is_built_in, origin_of
from latalign.matching.texts import Distinct, Match, Member
from latalign.models.aligner.model import Aligner
from latalign.pairs.dataset import Pairs
from latalign.pairs.fields import RecordText, fields_of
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


class Grouping(ABC):
    """Sorts `distinct` into groups. Exact copies stay together, unless they say too little."""

    def __init__(
        self,
        distinct: Distinct,
        scorer: MatchScorer,
        options: Options,
        *,
        threshold: float,
        decisions: Sequence[Decision],
        doubts: Doubts | None,
        workers: Workers,
        progress: Progress,
    ) -> None:
        self._distinct, self._options, self._threshold = distinct, options, threshold
        self._scorer, self._doubts = scorer, doubts
        self._workers, self._progress = workers, progress
        self._conflicts_count = not options.join_conflicts and is_built_in(scorer.model)
        self.conflicts = 0
        """How many of the pairs proposed reach the threshold but conflict."""
        self.scored = [np.zeros((0, 2), np.int64)]
        """The pairs of distinct texts that were proposed, if there are known partners to find."""
        self._linkage = Linkage(distinct.texts, self._votes, self._conflicts_count)
        self._linkage.obey(decisions)
        if distinct.texts:
            self._grow()

    @abstractmethod
    def _grow(self) -> None:
        """Give the linkage the pairs that match."""

    @abstractmethod
    def _votes(self, pairs: Array) -> Array:
        """Of rows of (i, j), for the linkage."""

    @abstractmethod
    def _scores(self, pairs: Array) -> Array: ...

    def _note(self, pairs: Array, scores: Array) -> None:
        if self._options.gold is not None:
            self.scored.append(pairs)
        if self._doubts is not None:
            rows = self._distinct.rows
            self._doubts.see(
                scores, lambda k: Match(rows[pairs[k, 0]][0], rows[pairs[k, 1]][0], 1, scores[k])
            )

    def members(self) -> Iterator[Member]:
        """Every row, group by group, each representative first."""
        rows_of = self._distinct.rows
        groups = list(self._linkage.groups(lambda text: len(rows_of[text])))
        pairs = [(g[0], text) for g in groups for text in g if text != g[0] or rows_of[text][1:]]
        wanted = np.array(pairs, np.int64).reshape(-1, 2)
        scores = np.zeros(len(rows_of))
        scores[wanted[:, 1]] = self._scores(wanted) if pairs else 0
        score_of = {row.number: float(scores[text]) for _, text in pairs for row in rows_of[text]}
        row_groups = [[row] for row in self._distinct.left_out]
        for head, *others in groups:
            rows = [row for text in (head, *others) for row in rows_of[text]]
            is_weak = len(rows) > 1 and not others and scores[head] < self._threshold
            is_thin = is_weak and _is_mostly_empty(rows[0].text)
            row_groups += [[row] for row in rows] if is_thin else [rows]
        row_groups.sort(key=lambda rows: (-len(rows), min(rows).number))
        for number, (first, *rest) in enumerate(row_groups, start=1):
            yield Member(first, number, 1 + len(rest), first, None)
            for row in sorted(rest):
                yield Member(row, number, 1 + len(rest), first, score_of[row.number])


class TextGrouping(Grouping):
    """Every pair across two groups must reach the threshold, and have no conflict."""

    def _grow(self) -> None:
        texts, self._disagreement = self._distinct.texts, None
        if fields_of(texts) and not self._options.join_conflicts:
            self._disagreement = Disagreement(texts, bool(origin_of(self._scorer.model).fields))
        if len(texts) > 1:
            pairs, scores = self._score_neighbours(self._find_neighbours())
            self._note(pairs, scores)
            self.conflicts = int((scores == _CONFLICT).sum())
            matching = scores >= self._threshold
            self._linkage.grow(pairs[matching], scores[matching] - self._threshold, self._progress)

    def _votes(self, pairs: Array) -> Array:
        margins = self._verdicts(pairs) - self._threshold
        return np.where(margins >= 0, margins, -np.inf)

    def _scores(self, pairs: Array) -> Array:
        return self._judged(pairs, np.inf, self._progress)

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
        scores = self._judged(pairs, self._threshold if self._conflicts_count else np.inf, progress)
        if self._disagreement is not None:
            close = np.flatnonzero(scores >= self._threshold)
            scores[close[self._disagreement(pairs[close])]] = _CONFLICT
        return scores

    def _judged(self, pairs: Array, check_from: float, progress: Progress) -> Array:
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


def _is_mostly_empty(text: str) -> bool:
    return isinstance(text, RecordText) and 2 * text.values.count("") >= len(text.fields)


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
