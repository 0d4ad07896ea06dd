"""Links two records aspect by aspect, each link with a level."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist
from scipy import sparse

from latalign.alignment.assignment import best_matching
from latalign.arrays import Array
from latalign.matching.records.columns import WORDY, Frequencies, Records, Values
from latalign.matching.records.kinds import Aspect, Kind
from latalign.matching.records.levels import (
    AGREES,
    CROSSED,
    MISSING,
    PART,
    SAME,
    SHORTEST_PART,
    TYPO,
    VARIANT,
    levels_of,
    step_of,
)
from latalign.matching.records.titles import SOUGHT
from latalign.pairs.fields import Fields

_ONE_PERSONS, _RARITY_OF_A_PLACEHOLDER, _ROWS_TO_SEE_ONE = (
    ("date", "phone", "email", "identifier"),
    np.log(20),
    200,
)
"""A value of these kinds that one person in twenty has stands for none, as 1900-01-01 does."""
_RUNS_AT_ONCE = 4_000_000


class Links(NamedTuple):
    """Each is laid out as (aspect, pair)."""

    levels: Array
    rarities: Array
    """Of the commoner of the two values."""
    ends: Array
    """The aspects of the first record and of the second that each link joins, as a last axis."""


class Side(NamedTuple):
    """Records, with the rarity of each aspect's keys, and the vectors of the wordy ones."""

    records: Records
    rarities: list[Array]
    vectors: dict[int, sparse.csr_array]


class Comparer(NamedTuple):
    """All that is needed to link two records."""

    fields: Fields
    aspects: Sequence[Aspect]
    frequencies: Sequence[Frequencies]
    crossings: Sequence[tuple[int, int]]
    """The aspects whose values may be swapped."""

    @property
    def kinds(self) -> list[Kind]:
        return [aspect.kind for aspect in self.aspects]

    @property
    def names(self) -> list[str]:
        return [self.fields[field] + f" ({kind})" * part for field, kind, part, _ in self.aspects]

    def side(self, records: Records) -> Side:
        both = list(zip(records.aspects, self.frequencies, strict=True))
        rarities = [known.rarity(own.hashes, own.kind) for own, known in both]
        wordy = (k for k, kind in enumerate(self.kinds) if kind in WORDY)
        vectors = {k: self.frequencies[k].vectors(records.aspects[k].runs) for k in wordy}
        return Side(records, rarities, vectors)

    def link(self, a: Side, i: Array, b: Side, j: Array) -> Links:
        """Of the rows `i` of `a` and `j` of `b`."""
        ours, theirs = a.records.aspects, b.records.aspects
        shape = len(ours), len(i)
        ends = np.broadcast_to(np.arange(len(ours), dtype=np.int16)[:, None, None], (*shape, 2))
        links = Links(np.zeros(shape, np.uint8), np.zeros(shape, np.float32), ends.copy())
        for k, (own, other, levels) in enumerate(zip(ours, theirs, links.levels, strict=True)):
            x, y = own.of_row[i], other.of_row[j]
            links.rarities[k] = np.minimum(a.rarities[k][x], b.rarities[k][y])
            levels[(own.hashes[x] == other.hashes[y]) & (x > 0)] = SAME
            sought = SOUGHT.get(own.kind)
            either = sought or own.kind == "generation"
            filled = (x > 0) | (y > 0) if either else (x > 0) & (y > 0)
            rest = np.flatnonzero(filled & ((levels != SAME) | (own.kind in ("words", "wording"))))
            x, y = x[rest], y[rest]
            if sought:
                among = a.records.spellings[i[rest]], b.records.spellings[j[rest]]
                levels[rest] = list(map(sought, own.keys[x], other.keys[y], *among))
            elif own.kind in WORDY:
                levels[rest] = step_of(_cosines(a.vectors[k], x, b.vectors[k], y))
            else:
                levels[rest] = levels_of(own, x, other, y)
            if own.kind == "organisation":
                levels[rest[_nearly(own, x, other, y)]] = TYPO
            are_many = self.frequencies[k].filled >= _ROWS_TO_SEE_ONE
            if own.kind in _ONE_PERSONS and are_many and "given name" in self.kinds:
                levels[links.rarities[k] < _RARITY_OF_A_PLACEHOLDER] = MISSING
            if own.kind == "words" and "organisation" in self.kinds:
                # A firm is often written with a word more, such as "group".
                levels[levels == PART] = VARIANT
        if self.crossings:
            self._cross(links, ours, i, theirs, j)
        return links

    def _cross(
        self, links: Links, ours: list[Values], i: Array, theirs: list[Values], j: Array
    ) -> None:
        """Values that disagree in their own fields are linked anew, each to one other at most."""
        ways = np.array([way for p, q in self.crossings for way in ((p, q), (q, p))])
        unsettled, agree = ~AGREES[links.levels], np.zeros((len(i), len(ways)), bool)
        for (s, t), column in zip(ways, agree.T, strict=True):
            free = np.flatnonzero(unsettled[s] & unsettled[t])
            x, y = ours[s].of_row[i[free]], theirs[t].of_row[j[free]]
            column[free] = _nearly(ours[s], x, theirs[t], y)
        some = np.flatnonzero(agree.any(axis=1))
        patterns, pattern_of = np.unique(agree[some], axis=0, return_inverse=True)
        for number, pattern in enumerate(patterns):
            gains, pairs = np.zeros((len(ours), len(ours))), some[pattern_of.ravel() == number]
            # Ties are broken, and links counted, alike whichever record comes first.
            gains[*ways[pattern].T] = 1 + 0.5 ** (2 + np.flatnonzero(pattern) // 2)
            chosen, counted = best_matching(gains), set[int]()
            for s, t in (way for way in ways.tolist() if chosen[way[0]] == way[1]):
                # One link alone may be the surname's, so it says nothing for the given name.
                k = min(s, t, key=lambda k: (k in counted, self.kinds[k] == "given name", k))
                counted.add(k)
                links.levels[k, pairs], links.ends[k, pairs] = CROSSED, (s, t)


def _cosines(a: sparse.csr_array, x: Array, b: sparse.csr_array, y: Array) -> Array:
    sizes = np.cumsum(a.indptr[x + 1] - a.indptr[x] + b.indptr[y + 1] - b.indptr[y])
    parts = np.split(np.arange(len(x)), np.flatnonzero(np.diff(sizes // _RUNS_AT_ONCE)))
    return np.concatenate([a[x[part]].multiply(b[y[part]]).sum(axis=1) for part in parts])


def _nearly(own: Values, x: Array, other: Values, y: Array) -> Array:
    shorter, longer = np.sort([own.lengths[x], other.lengths[y]], axis=0)
    found = (shorter > 0) & (longer - shorter <= 1)
    edits = cpdist(own.keys[x[found]], other.keys[y[found]], scorer=OSA.distance, score_cutoff=1)
    found[found] = edits <= (shorter[found] >= SHORTEST_PART)
    return np.asarray(found)
