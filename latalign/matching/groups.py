"""Duplicate groups by complete linkage: every member matches every other, so nothing chains."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.matching.retriever import Retriever
from latalign.matching.scorer import MatchScorer
from latalign.matching.texts import Distinct
from latalign.progress import Progress

WITNESSES = 50
"""A newcomer to a larger group is checked against this many of its texts, so that the work does
not grow with the square of the group's size. The representative is always one of them."""

_SHORTEST_LIST, _LONGEST_LIST = 5, 15
_TOKENS_IN_A_LIST = 600
"""Long texts cost more to score, and the retriever is surer of them."""
_QUERIES_IN_A_BATCH = 2048
_TOKENS_IN_A_BATCH = 2_000_000
_MERGES_BETWEEN_REPORTS = 1000


class Member(NamedTuple):
    row: int
    group: int
    """From 1, the largest group first."""
    size: int
    representative: int
    score: float | None
    """Against the representative; None for the representative itself."""


def duplicate_groups(
    distinct: Distinct,
    row_count: int,
    scorer: MatchScorer,
    *,
    threshold: float,
    shortlist: int | None,
    progress: Progress,
) -> list[Member]:
    """Every row, group by group, each representative first. Exact copies always stay together."""
    linkage = _Linkage(distinct, scorer, threshold)
    if len(distinct.texts) > 1:
        affordable = _TOKENS_IN_A_LIST / distinct.lengths.mean()
        count = shortlist or int(np.clip(affordable, _SHORTEST_LIST, _LONGEST_LIST))
        linkage.grow(_proposed_pairs(distinct, scorer, count, progress), progress)
    groups = linkage.groups()
    pairs = [(group[0], text) for group in groups for text in group]
    pairs = [(head, text) for head, text in pairs if head != text or len(distinct.rows[text]) > 1]
    scores = linkage.scores(np.array(pairs, np.int64).reshape(-1, 2), progress).tolist()
    score_of = {
        row: score
        for (_, text), score in zip(pairs, scores, strict=True)
        for row in distinct.rows[text]
    }
    row_groups = [[row for text in group for row in distinct.rows[text]] for group in groups]
    left_out = set(range(row_count)).difference(*distinct.rows)
    row_groups += [[row] for row in left_out]
    row_groups.sort(key=lambda rows: (-len(rows), min(rows)))
    return [
        Member(row, number, len(rows), rows[0], None if row == rows[0] else score_of[row])
        for number, rows in enumerate(row_groups, start=1)
        for row in [rows[0], *sorted(rows[1:])]
    ]


def _proposed_pairs(
    distinct: Distinct, scorer: MatchScorer, count: int, progress: Progress
) -> Array:
    """Rows of (i, j) with i < j, each once."""
    size = len(distinct.texts)
    retriever = Retriever(distinct.texts)
    keys = []
    for start in range(0, size, _QUERIES_IN_A_BATCH):
        progress("finding candidates", start, size)
        batch = range(start, min(start + _QUERIES_IN_A_BATCH, size))
        near = retriever.nearest(batch, count + 1, scorer.model.settings.threads)
        own = np.array(batch)[:, None]
        keys.append((np.minimum(own, near) * size + np.maximum(own, near))[own != near])
    return np.column_stack(np.divmod(np.unique(np.concatenate(keys)), size))


class _Linkage:
    """Joins groups along the best pairs first, and only if the pairs across them all match."""

    def __init__(self, distinct: Distinct, scorer: MatchScorer, threshold: float) -> None:
        self._distinct, self._scorer, self._threshold = distinct, scorer, threshold
        size = len(distinct.texts)
        self._group_of = list(range(size))
        self._members = {text: [text] for text in range(size)}
        self._known: dict[int, float] = {}
        self._refused: set[int] = set()
        self._closeness = [0.0] * size
        """Each text's sum of scores with the rest of its group."""

    def grow(self, pairs: Array, progress: Progress) -> None:
        scores = self.scores(pairs, progress)
        matching = np.flatnonzero(scores >= self._threshold)
        useful = np.isin(pairs, pairs[matching]).all(axis=1)
        keys = pairs[useful, 0] * len(self._group_of) + pairs[useful, 1]
        self._known = dict(zip(keys.tolist(), scores[useful].tolist(), strict=True))
        best_first = pairs[matching[np.argsort(-scores[matching], kind="stable")]]
        for done, (i, j) in enumerate(best_first):
            if done % _MERGES_BETWEEN_REPORTS == 0:
                progress("grouping", done, len(best_first))
            self._try_to_join(self._group_of[i], self._group_of[j])

    def groups(self) -> list[list[int]]:
        """The texts of each group. The first is the most often repeated, then the most central."""

        def merit(text: int) -> tuple[int, float, int]:
            return len(self._distinct.rows[text]), self._closeness[text], -text

        heads = ((max(group[:WITNESSES], key=merit), group) for group in self._members.values())
        return [[head, *(text for text in group if text != head)] for head, group in heads]

    def scores(self, pairs: Array, progress: Progress) -> Array:
        tokens = np.cumsum(self._distinct.lengths[pairs].sum(axis=1))
        starts = np.flatnonzero(np.diff(tokens // _TOKENS_IN_A_BATCH)) + 1
        found: list[Array] = []
        for batch in np.split(pairs, starts):
            progress("scoring candidates", sum(map(len, found)), len(pairs))
            found.append(self._score(batch.tolist()))
        return np.concatenate(found)

    def _score(self, pairs: Sequence[Sequence[int]]) -> Array:
        """Duplicates must match both ways, so a directed model gives its lower score."""
        a, b = ([self._distinct.texts[pair[side]] for pair in pairs] for side in (0, 1))
        if self._scorer.target.symmetric:
            return self._scorer(a, b)
        return np.asarray(self._scorer(a + b, b + a).reshape(2, -1).min(axis=0))

    def _key(self, i: int, j: int) -> int:
        return min(i, j) * len(self._group_of) + max(i, j)

    def _try_to_join(self, one: int, other: int) -> None:
        if one == other or self._key(one, other) in self._refused:
            return
        small, large = sorted((one, other), key=lambda group: len(self._members[group]))
        across = list(product(self._members[large][:WITNESSES], self._members[small]))
        scores = self._scores_if_all_match(across)
        if scores is None:
            self._refused.add(self._key(one, other))
            return
        for (i, j), score in zip(across, scores, strict=True):
            self._closeness[i] += score
            self._closeness[j] += score
        for text in self._members.pop(small):
            self._group_of[text] = large
            self._members[large].append(text)

    def _scores_if_all_match(self, pairs: list[tuple[int, int]]) -> list[float] | None:
        known = [self._known.get(self._key(*pair)) for pair in pairs]
        if any(score is not None and score < self._threshold for score in known):
            return None
        unknown = [pair for pair, score in zip(pairs, known, strict=True) if score is None]
        fresh = iter(self._score(unknown).tolist())
        scores = [next(fresh) if score is None else score for score in known]
        return scores if min(scores) >= self._threshold else None
