"""How a run of matching did against known partners."""

import math
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from latalign.matching.groups import Grouping
from latalign.matching.partners import Partners, Shortlist
from latalign.matching.texts import Distinct, Match, Member

_STEPS = 10


class Point(NamedTuple):
    threshold: float
    precision: float
    """NaN when no pair reaches the threshold."""
    recall: float
    f1: float
    pairs: int


class Grades(NamedTuple):
    known: int
    """How many pairs."""
    lost: int
    """Of those, how many the retriever never brought to the model."""
    top_1: float | None
    """Of the rows with a known partner, the share whose best match is one. None for groups."""
    points: list[Point]
    """The first is for all the pairs found."""

    def figures(self) -> dict[str, Any]:
        found = {"known": self.known, "lost": self.lost, "top_1": self.top_1}
        table = [point._asdict() for point in self.points]
        return found | table[0] | {"thresholds": table}


class Grader:
    """Watches shortlists and matches go by. `pairs` are (query's number, candidate's identity)."""

    def __init__(self, pairs: set[tuple[Hashable, Hashable]], unordered: bool) -> None:
        self._unordered = unordered
        self._pairs = {self._key(*pair) for pair in pairs if not unordered or pair[0] != pair[1]}
        self._partners: dict[Hashable, set[Hashable]] = defaultdict(set)
        for query, partner in self._pairs:
            self._partners[query].add(partner)
            if unordered:
                self._partners[partner].add(query)
        self._unseen, self._first_right = set(self._pairs), 0
        self._scores, self._right = array("d"), array("b")

    def watch(self, partners: Partners, shortlists: Iterable[Shortlist]) -> Iterator[Shortlist]:
        for shortlist in shortlists:
            for row in shortlist.rows:
                wanted = set(self._partners.get(row.number, ()))
                for match in partners.ranked(row, shortlist) if wanted else ():
                    if (found := partners.identity(match.candidate)) in wanted:
                        self._first_right += match.rank == 1
                        self._unseen.discard(self._key(row.number, found))
                        wanted.remove(found)
                        if not wanted:
                            break
            yield shortlist

    def mark(self, match: Match, identity: Hashable) -> None:
        self._scores.append(match.score)
        self._right.append(identity in self._partners.get(match.query.number, ()))

    def grades(self, threshold: float | None, bounds: tuple[float, float] | None) -> Grades:
        """At the run's own `threshold`, and at even steps above it."""
        scores, right = np.array(self._scores), np.array(self._right, bool)
        low, high = bounds or ((scores.min(), scores.max()) if len(scores) else (0, 0))
        first = low if threshold is None else threshold
        steps = np.linspace(low, high, _STEPS, endpoint=False).round(10)
        points = [
            self._point(float(t), int(right[scores >= t].sum()), int((scores >= t).sum()))
            for t in (first, *np.unique(steps[steps > first]))
        ]
        top_1 = self._first_right / max(len(self._partners), 1)
        return Grades(len(self._pairs), len(self._unseen), top_1, points)

    def grades_of_groups(
        self, grouping: Grouping, members: list[Member], distinct: Distinct, threshold: float
    ) -> Grades:
        """Every two rows of a group count as a pair found."""
        group_of: dict[Hashable, int] = {member.row.number: member.group for member in members}
        apart = [(i, j) for i, j in self._pairs if group_of[i] != group_of[j]]
        text_of: dict[Hashable, int] = {
            row.number: text for text, rows in enumerate(distinct.rows) for row in rows
        }
        texts = np.sort(np.reshape([text_of.get(k, -1) for pair in apart for k in pair], (-1, 2)))
        as_key = [len(distinct.texts), 1]
        lost = int((~np.isin(texts @ as_key, np.concatenate(grouping.scored) @ as_key)).sum())
        found = sum(member.size - 1 for member in members) // 2
        point = self._point(threshold, len(self._pairs) - len(apart), found)
        return Grades(len(self._pairs), lost, None, [point])

    def _point(self, threshold: float, right: int, found: int) -> Point:
        known = max(len(self._pairs), 1)
        precision = right / found if found else math.nan
        return Point(threshold, precision, right / known, 2 * right / (found + known), found)

    def _key(self, query: Any, partner: Any) -> tuple[Hashable, Hashable]:
        return (partner, query) if self._unordered and partner < query else (query, partner)
