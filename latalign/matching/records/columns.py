"""Records as columns of distinct values, and how rare each value and each run of letters is."""

import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self, cast

import numpy as np
from scipy import sparse

from latalign.arrays import Array
from latalign.hashing import pack, string_keys
from latalign.matching.records.kinds import Aspect, Kind
from latalign.pairs.fields import RecordText

RUN_BUCKETS, VALUE_BUCKETS = 1 << 18, 1 << 24
"""Runs and values are counted by hashes of these sizes, on which saved models depend."""
WORDY = ("organisation", "title", "text", "address")

_FEWEST_COUNTED = 5
"""A rarer value is not kept, even as a hash, so that a saved model tells nothing of one person."""
_FEWEST_IDENTIFIERS = 5000
"""However few rows have an id, two do not have the same by chance."""
_TEXTS_AT_ONCE = 50_000
_MULTIPLIER = np.uint32(0x9E3779B1)


def by_field(records: Iterable[str], width: int) -> list[list[str]]:
    """A list of the values of each field. Equal values are one object, which saves memory."""
    rows = (map(sys.intern, cast(RecordText, record).values) for record in records)
    cells = list(chain.from_iterable(rows))
    return [cells[field::width] for field in range(width)]


class Values:
    """One aspect of some records: its distinct keys, the missing one first, and each row's."""

    def __init__(self, aspect: Aspect, values: Iterable[str]) -> None:
        self.kind = aspect.kind
        written: dict[str, int] = {}
        rows = np.array([written.setdefault(value, len(written)) for value in values], np.int32)
        keys = {"": 0}
        found = [keys.setdefault(aspect.key(v), len(keys)) for v in written]
        self.of_row = np.array(found, np.int32)[rows]
        self.keys = np.array(list(keys), object)
        self.hashes = string_keys([key.replace(" ", "") for key in keys])
        self.hashes[0] = 0
        self.lengths = np.fromiter(map(len, keys), np.int32, len(keys))

    @cached_property
    def runs(self) -> sparse.csr_array:
        """For each key, a 1 for each of its runs of 3 and 4 characters."""
        starts = range(0, len(self.keys), _TEXTS_AT_ONCE)
        parts = [_runs(self.keys[start : start + _TEXTS_AT_ONCE]) for start in starts]
        return sparse.vstack(parts, format="csr")

    @cached_property
    def amounts(self) -> Array:
        """For each key its number, or NaN if that is ambiguous, and its currency's code or 0."""
        parts = (key.partition(" ") for key in self.keys)
        return np.array(
            [
                (float(n) if n and "," not in n else np.nan, sum(map(ord, unit)))
                for n, _, unit in parts
            ]
        )


class Records:
    """`values` holds a list for each field."""

    def __init__(self, aspects: Sequence[Aspect], values: Sequence[Sequence[str]]) -> None:
        self.aspects = [Values(aspect, values[aspect.field]) for aspect in aspects]

    def __len__(self) -> int:
        return len(self.aspects[0].of_row)

    @cached_property
    def spellings(self) -> Array:
        """Each record's texts and codes, its name or title first, in which to look for a code."""
        kinds = ("organisation", "title", "address", "text", "model number", "code", "word")
        keys = [own.keys[own.of_row] for kind in kinds for own in self.aspects if own.kind == kind]
        return np.array(["|".join(row) for row in zip(*keys, strict=True)], object)


class Counts(NamedTuple):
    """How many records have each of the commoner things, which are known by a hash."""

    hashes: Array
    counts: Array

    @classmethod
    def of(cls, hashes: Array, counts: Array) -> Self:
        distinct, places = np.unique(hashes, return_inverse=True)
        sums = np.bincount(places, counts, len(distinct))
        common = sums >= _FEWEST_COUNTED
        # A last entry above all hashes ends every search.
        found = np.append(distinct[common], VALUE_BUCKETS), np.append(sums[common], 0)
        return cls(*(part.astype(np.int32) for part in found))

    def get(self, hashes: Array, otherwise: float) -> Array:
        places = np.searchsorted(self.hashes, hashes)
        return np.where(self.hashes[places] == hashes, self.counts[places], otherwise)


class Frequencies(NamedTuple):
    """Of one aspect, in the records that a model learned from."""

    filled: int
    values: Counts
    runs: Counts

    @classmethod
    def counted(cls, sides: Sequence[Values], of_firms: bool) -> Self:
        hashes = np.concatenate([side.hashes[1:] % VALUE_BUCKETS for side in sides])
        rows = [np.bincount(side.of_row, minlength=len(side.keys)) for side in sides]
        if of_firms and sides[0].kind in ("organisation", "words"):
            # A firm's name is common because the firm is, and not because many firms have it.
            rows = [np.minimum(own, 1) for own in rows]
        counts, runs = np.concatenate([own[1:] for own in rows]), np.zeros(RUN_BUCKETS)
        for side, own in zip(sides, rows, strict=True):
            if side.kind in WORDY:
                runs += own @ side.runs
        seen = np.flatnonzero(runs)
        return cls(int(counts.sum()), Counts.of(hashes, counts), Counts.of(seen, runs[seen]))

    def rarity(self, hashes: Array, kind: Kind) -> Array:
        """Minus the log of the chance that another record has the value of this hash."""
        counts = self.values.get(hashes % VALUE_BUCKETS, _FEWEST_COUNTED / 2)
        # A short list is taken for a sample of a longer one.
        among = np.full(len(hashes), self.filled + 20)
        if kind == "identifier":
            among[counts < _FEWEST_COUNTED] = max(self.filled + 20, _FEWEST_IDENTIFIERS)
        return np.asarray(np.log(among / (counts - 1)), np.float32)

    def vectors(self, runs: sparse.csr_array) -> sparse.csr_array:
        """Rows of length 1, in which a run weighs by its rarity."""
        counts = self.runs.get(runs.indices, _FEWEST_COUNTED / 2)
        weights = np.log((self.filled + 20) / counts, dtype=np.float32)
        owners = np.repeat(np.arange(runs.shape[0]), np.diff(runs.indptr))
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        return sparse.csr_array((weights, runs.indices, runs.indptr), shape=runs.shape)


def _runs(keys: Array) -> sparse.csr_array:
    chars, bounds = pack([f" {key} " for key in keys])
    owners = np.repeat(np.arange(len(keys), dtype=np.int32), np.diff(bounds))
    hashes, rows, columns = np.zeros_like(chars), [], []
    for length in range(4):
        hashes = (hashes ^ hashes >> 15) + np.roll(chars, -length)
        hashes *= _MULTIPLIER
        if length >= 2:
            # A run lies within one word, with the spaces around it.
            inside = (np.roll(chars, -1) != 32) & (np.roll(chars, 1 - length) != 32)
            rows.append(owners[inside])
            columns.append((hashes[inside] >> 14).astype(np.int32))
    places = np.concatenate(rows), np.concatenate(columns)
    found = np.ones(len(places[0]), bool), places
    return sparse.coo_array(found, shape=(len(keys), RUN_BUCKETS)).tocsr()
