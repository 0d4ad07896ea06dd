"""Complete linkage: every member of a group matches every other, so nothing chains."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from latalign.arrays import Array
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
    """Joins groups along the best pairs first, and only if the pairs across them all match.

    `judge` gives the scores of rows of (i, j). Joins wait for it together, as one call for each
    would cost far more than the scoring, but the result is that of taking them one by one.
    """

    def __init__(
        self,
        texts: Sequence[str],
        judge: Callable[[Array], Array],
        threshold: float,
        conflicts_count: bool,
    ) -> None:
        self._texts, self._judge, self._threshold = texts, judge, threshold
        self._conflicts_count = conflicts_count
        self._group_of = list(range(len(texts)))
        self._groups: dict[int, _Group] = {}
        """Those of more than one text."""
        self._known: dict[int, float] = {}
        self._refused: set[int] = set()
        self._closeness: dict[int, float] = defaultdict(float)
        """Each text's sum of scores with the rest of its group."""

    def grow(self, pairs: Array, scores: Array, progress: Progress) -> None:
        """`pairs` are rows of (i, j) with i < j, which reach the threshold with these `scores`."""
        keys = pairs[:, 0] * len(self._texts) + pairs[:, 1]
        self._known = dict(zip(keys.tolist(), scores.tolist(), strict=True))
        queue = keys[np.argsort(-scores, kind="stable")][::-1].tolist()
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
        small, large = self._group(one), self._group(other)
        if len(small.members) > len(large.members):
            one, other, small, large = other, one, large, small
        across = list(product(large.witnesses, small.members))
        keys = [self._key(*pair) for pair in across]
        full = len(large.witnesses) >= MOST_WITNESSES
        if any(self._known.get(key, np.inf) < self._threshold for key in keys) or (
            full and not self._words(small.members) <= large.words
        ):
            self._refused.add(self._key(one, other))
            return []
        if unknown := [key for key in keys if key not in self._known]:
            return unknown
        for (i, j), key in zip(across, keys, strict=True):
            score = self._known.pop(key)
            self._closeness[i] += score
            self._closeness[j] += score
        self._groups.pop(one, None)
        self._groups[other] = large
        for text in small.members:
            self._group_of[text] = other
            self._admit(text, large)
        return []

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
        return min(i, j) * len(self._texts) + max(i, j)
