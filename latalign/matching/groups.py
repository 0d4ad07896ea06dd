"""Duplicate groups: which pairs are worth scoring, which of them match, and the groups' rows."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.matching.decisions import Decision
from latalign.matching.doubts import Doubts
from latalign.matching.inverted_file import Neighbours
from latalign.matching.linkage import Linkage
from latalign.matching.options import Options
from latalign.matching.records.model import FieldModel
from latalign.matching.records.search import RecordSearch
from latalign.matching.retriever import Retriever
from latalign.matching.scorer import MatchScorer, is_built_in
from latalign.matching.texts import Distinct, Match, Member
from latalign.models.aligner.model import Aligner
from latalign.pairs.dataset import Pairs
from latalign.pairs.fields import RecordText
from latalign.progress import Progress, silent
from latalign.streaming.cluster import Workers

_SHORTEST_LIST, _LONGEST_LIST, _LIST_OF_RECORDS = 5, 15, 12
_TOKENS_IN_A_LIST = 600
"""Long texts cost more to score, and the retriever is surer of them."""
_ALWAYS_SCORED = 3
_MATCHES_TO_SET_A_FLOOR = 1000
_SHARE_BELOW_THE_FLOOR = 0.002
_MOST_SEARCHES, _ROWS_THAT_SEARCH_AGAIN = 8, 10
_QUERIES_IN_A_BATCH = 8192
_TOKENS_IN_A_BATCH = 2_000_000
_FEWEST_PAIRS_SENT = 1000


class _TextSearch(NamedTuple):
    """As `RecordSearch`, for any other model. Every pair across two groups must match."""

    texts: list[str]
    retriever: Retriever
    scorer: MatchScorer
    conflicts_count: bool

    def neighbours(self, groups: Array, rows: Array, count: int) -> Neighbours:
        """Each text passes over itself, but not over the rest of its group."""
        found = self.retriever.nearest(rows, count + 1, self.scorer.model.settings.threads)
        others = np.argsort(found.indices == rows[:, None], axis=1, kind="stable")[:, :-1]
        return Neighbours(*(np.take_along_axis(part, others, axis=1) for part in found))

    def judge(self, pairs: Array, threshold: float) -> tuple[Array, Array]:
        """Duplicates must match both ways, so a directed model gives its lower score."""
        a, b = ([self.texts[index] for index in side] for side in pairs.T.tolist())
        scores = self.scorer(a, b)
        if not self.scorer.target.symmetric:
            scores = np.minimum(scores, self.scorer(b, a))
        votes = np.where(scores >= threshold, scores - threshold, -np.inf)
        if self.conflicts_count and len(close := np.flatnonzero(votes >= 0)):
            assert isinstance(self.scorer.model, Aligner)
            votes[close[self.scorer.model.conflicts(Pairs(a, b).take(close))]] = -np.inf
        return scores, votes


class Grouping:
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
        self._doubts, self._workers, self._progress = doubts, workers, progress
        self.conflicts = 0
        """How many of the pairs proposed reach the threshold but conflict."""
        self.scored = [np.zeros((0, 2), np.int64)]
        """The pairs of distinct texts that were proposed, if there are known partners to find."""
        texts, model = distinct.texts, scorer.model
        conflicts_count = not options.join_conflicts and is_built_in(model)
        self._linkage = Linkage(texts, lambda p: self._judged(p, threshold)[1], conflicts_count)
        self._linkage.obey(decisions)
        self._search: RecordSearch | _TextSearch
        if texts and isinstance(model, FieldModel):
            progress("reading records", 0, len(texts))
            self._search = RecordSearch(model, texts, len(texts), options.exact)
            self._grow(options.shortlist or _LIST_OF_RECORDS, _MOST_SEARCHES)
        elif texts:
            found = Retriever(texts, len(texts), options.exact, model.settings.threads, progress)
            self._search = _TextSearch(texts, found, scorer, conflicts_count)
            count = int(_TOKENS_IN_A_LIST / distinct.lengths.mean())
            self._grow(options.shortlist or min(max(count, _SHORTEST_LIST), _LONGEST_LIST), 1)

    def members(self) -> Iterator[Member]:
        """Every row, group by group, each representative first."""
        rows_of = self._distinct.rows
        groups = list(self._linkage.groups(lambda text: len(rows_of[text])))
        pairs = [(g[0], text) for g in groups for text in g if text != g[0] or rows_of[text][1:]]
        wanted = np.array(pairs, np.int64).reshape(-1, 2)
        scores = np.zeros(len(rows_of))
        scores[wanted[:, 1]] = self._judged(wanted, np.inf, self._progress)[0] if pairs else 0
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

    def _grow(self, count: int, searches: int) -> None:
        groups = self._linkage.names()
        rows, size = np.arange(len(groups)), len(groups)
        for _ in range(searches):
            pairs, scores, votes = self._scored(rows, self._neighbours(rows, groups, count))
            self._note(pairs, scores, votes)
            self._linkage.grow(pairs[votes >= 0], votes[votes >= 0], self._progress)
            # The nearest of a row in a large group were all its own, so it looks again beyond them.
            before, groups = np.bincount(groups, minlength=size), self._linkage.names()
            sizes = np.bincount(groups, minlength=size)
            large = np.flatnonzero(((sizes > before) & (sizes > count / 2))[groups])
            chance = _ROWS_THAT_SEARCH_AGAIN / sizes[groups[large]]
            if not len(rows := large[np.random.default_rng(0).random(len(large)) < chance]):
                break

    def _neighbours(self, rows: Array, groups: Array, count: int) -> Neighbours:
        starts = range(0, len(rows), _QUERIES_IN_A_BATCH)
        batches = ((start, rows[start : start + _QUERIES_IN_A_BATCH]) for start in starts)
        search, found = partial(type(self._search).neighbours, count=count), []
        for start, near in self._workers.map(search, (self._search, groups), batches):
            self._progress("finding candidates", start + len(near.indices), len(rows))
            found.append(near)
        return Neighbours(*map(np.concatenate, zip(*found, strict=True)))

    def _scored(self, rows: Array, near: Neighbours) -> tuple[Array, Array, Array]:
        """Rows of (i, j) with i < j, their scores and their votes.

        Each text's nearest few are scored first. The matches among them show how close two texts
        must be to have a chance, and of the other neighbours only those that close are scored.
        Records cost little, and all theirs are.
        """
        size, own = len(self._distinct.texts), rows[:, None]
        keys = np.minimum(own, near.indices) * size + np.maximum(own, near.indices)
        is_first = (keys >= 0) & (np.arange(keys.shape[1]) < _ALWAYS_SCORED)
        first, places = np.unique(keys[is_first], return_index=True)
        pairs = np.column_stack(np.divmod(first, size))
        judged = self._judged(pairs, self._threshold, self._progress)
        closeness, is_later = near.closeness[is_first][places][judged[1] >= 0], keys >= 0
        is_costly = isinstance(self._search, _TextSearch) and self._options.shortlist is None
        if is_costly and len(closeness) >= _MATCHES_TO_SET_A_FLOOR:
            is_later &= near.closeness >= np.quantile(closeness, _SHARE_BELOW_THE_FLOOR)
        later = np.sort(keys[is_later])
        later = later[(np.diff(later, prepend=-1) > 0) & ~np.isin(later, first)]
        others = np.column_stack(np.divmod(later, size))
        scores, votes = np.hstack([judged, self._judged(others, self._threshold, self._progress)])
        return np.vstack([pairs, others]), scores, votes

    def _judged(self, pairs: Array, threshold: float, progress: Progress = silent) -> Array:
        """A row of scores and one of votes."""
        tokens = np.cumsum(self._distinct.lengths[pairs].sum(axis=1))
        starts = np.flatnonzero(np.diff(tokens // _TOKENS_IN_A_BATCH)) + 1
        batches = ((len(batch), batch) for batch in np.split(pairs, starts))
        # A few pairs are judged sooner than they would reach a cluster.
        workers = self._workers if len(pairs) >= _FEWEST_PAIRS_SENT else Workers()
        judge, found, done = partial(type(self._search).judge, threshold=threshold), [], 0
        for count, own in workers.map(judge, (self._search,), batches):
            found.append(own)
            progress("scoring candidates", done := done + count, len(pairs))
        return np.hstack(found)

    def _note(self, pairs: Array, scores: Array, votes: Array) -> None:
        conflict = (scores >= self._threshold) & (votes < 0)
        self.conflicts += int(conflict.sum())
        if self._options.gold is not None:
            self.scored.append(pairs)
        if self._doubts is not None:
            rows = self._distinct.rows
            self._doubts.see(
                np.where(conflict, -np.inf, scores),
                lambda k: Match(rows[pairs[k, 0]][0], rows[pairs[k, 1]][0], 1, scores[k]),
            )


def _is_mostly_empty(text: str) -> bool:
    return isinstance(text, RecordText) and 2 * text.values.count("") >= len(text.fields)
