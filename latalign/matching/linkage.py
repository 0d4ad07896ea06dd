"""Joins groups by a vote of the pairs across them, so that nothing chains."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.matching.decisions import Decision
from latalign.progress import Progress

WITNESSES = 50
"""A newcomer to a larger group is checked against this many of its texts, so that the work does
not grow with the square of the group's size. The representative is always one of them."""
MOST_WITNESSES = 250
"""Where conflicts count, every later member with a word of its own is a witness too: "5 mg" and
"5 g" may each agree with fifty texts that name no dose. With this many, no new word joins."""

_MOST_JOINS_WAITING = 20_000


@dataclass
class _Group:
    members: list[int]
    witnesses: list[int]
    words: set[str] = field(default_factory=set)
    """Those of the witnesses, once they are needed."""


class Linkage:
    """Joins groups along the best pairs first, if the votes of the pairs across them add up.

    `judge` gives the votes of rows of (i, j), of which minus infinity is a veto. Joins wait
    for it together, as one call for each would cost far more than the scoring, but the result is
    that of taking them one by one.
    """

    def __init__(
        self,
        texts: Sequence[str],
        judge: Callable[[Array], Array],
        conflicts_count: bool,
    ) -> None:
        self._texts, self._judge = texts, judge
        self._size, self._conflicts_count = len(texts), conflicts_count
        self._group_of = list(range(len(texts)))
        self._groups: dict[int, _Group] = {}
        """Those of more than one text."""
        self._known: dict[int, float] = {}
        self._refused: set[int] = set()
        self._barred: dict[int, set[int]] = defaultdict(set)
        """For a group, the texts that it may never hold."""
        self._closeness: dict[int, float] = defaultdict(float)
        """Each text's sum of votes with the rest of its group."""

    def obey(self, decisions: Sequence[Decision]) -> None:
        for i, j, same, _ in decisions:
            if same and self._group_of[i] != self._group_of[j]:
                self._join(*self._by_size(self._group_of[i], self._group_of[j]))
        for i, j, same, place in decisions:
            if not same:
                if self._group_of[i] == self._group_of[j]:
                    raise InputError(f"{place}: this pair is a no, but other pairs' yes joins it")
                self._barred[self._group_of[i]].add(j)
                self._barred[self._group_of[j]].add(i)

    def names(self) -> Array:
        """For each text, a number that the others of its group have too."""
        return np.array(self._group_of, np.int32)

    def grow(self, pairs: Array, votes: Array, progress: Progress) -> None:
        """`pairs` are rows of (i, j) with i < j, which match and have these `votes`."""
        keys = pairs[:, 0] * len(self._texts) + pairs[:, 1]
        self._known = dict(zip(keys.tolist(), votes.tolist(), strict=True))
        queue = keys[np.argsort(-votes, kind="stable")][::-1].tolist()
        while queue:
            progress("grouping", len(keys) - len(queue), len(keys))
            waiting, wanted = self._join_from(queue)
            queue += reversed(waiting)
            fresh = self._judge(np.column_stack(np.divmod(np.array(wanted, int), len(self._texts))))
            self._known.update(zip(wanted, fresh.tolist(), strict=True))

    def groups(self, copies: Callable[[int], int]) -> Iterable[list[int]]:
        """The texts of each group. The first has the most `copies`, or else is the most central."""
        for text, name in enumerate(self._group_of):
            if name == text:
                members = self._group(name).members
                head = max(
                    members[:WITNESSES], key=lambda k: (copies(k), self._closeness.get(k, 0), -k)
                )
                yield [head, *(member for member in members if member != head)]

    def _join_from(self, queue: list[int]) -> tuple[list[int], list[int]]:
        """Join along pairs from the end of the queue. Returns those that wait, and for what."""
        waiting: list[int] = []
        wanted: list[int] = []
        busy: set[int] = set()
        # Where most joins only wait for one another, as in a huge group, looking on gains nothing.
        while queue and len(waiting) < min(16 + 8 * len(wanted), _MOST_JOINS_WAITING):
            key = queue.pop()
            one, other = (self._group_of[text] for text in divmod(key, len(self._texts)))
            if one == other or self._key(one, other) in self._refused:
                continue
            if one not in busy and other not in busy:
                if not (unknown := self._try_to_join(one, other)):
                    continue
                wanted += unknown
            waiting.append(key)
            busy.update((one, other))
        return waiting, wanted

    def _try_to_join(self, one: int, other: int) -> list[int]:
        """Join or refuse, or else return the pairs that must first be judged."""
        one, other = self._by_size(one, other)
        small, large = self._group(one), self._group(other)
        across = list(product(large.witnesses, small.members))
        keys = [self._key(*pair) for pair in across]
        votes = [self._known.get(key) for key in keys]
        full = len(large.witnesses) >= MOST_WITNESSES
        is_refused = (
            -np.inf in votes
            or any(self._group_of[text] == other for text in self._barred.get(one, ()))
            or (full and not self._words(small.members) <= large.words)
        )
        if None in votes and not is_refused:
            return [key for key, vote in zip(keys, votes, strict=True) if vote is None]
        if is_refused or sum(filter(None, votes)) < 0:
            self._refused.add(self._key(one, other))
            return []
        for (i, j), key in zip(across, keys, strict=True):
            vote = self._known.pop(key)
            self._closeness[i] += vote
            self._closeness[j] += vote
        self._join(one, other)
        return []

    def _by_size(self, one: int, other: int) -> tuple[int, int]:
        is_larger = len(self._group(one).members) > len(self._group(other).members)
        return (other, one) if is_larger else (one, other)

    def _join(self, small: int, large: int) -> None:
        group = self._groups[large] = self._group(large)
        for text in self._group(small).members:
            self._group_of[text] = large
            self._admit(text, group)
        self._groups.pop(small, None)
        if small in self._barred:
            self._barred[large] |= self._barred.pop(small)

    def _admit(self, text: int, group: _Group) -> None:
        group.members.append(text)
        if len(group.witnesses) < WITNESSES:
            group.witnesses.append(text)
        elif self._conflicts_count:
            group.words = group.words or self._words(group.witnesses)
            if not (words := self._words([text])) <= group.words:
                group.witnesses.append(text)
                group.words |= words

    def _group(self, name: int) -> _Group:
        return self._groups.get(name) or _Group([name], [name])

    def _words(self, texts: list[int]) -> set[str]:
        return {word for k in texts for word in re.findall(r"\w+", self._texts[k].casefold())}

    def _key(self, i: int, j: int) -> int:
        return i * self._size + j if i < j else j * self._size + i
