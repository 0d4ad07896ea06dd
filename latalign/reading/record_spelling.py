"""How much of each word of a record the other record spells, whatever its spaces and hyphens.

A word here is what stands between white space, reduced to its letters and digits. Records come in
pairs, so the other of record k is record k ^ 1.
"""

import math
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.hashing import pack
from latalign.pairs.fields import RecordText

BUCKETS = 1 << 18
"""Runs of letters are counted by a hash with this many values. Saved models depend on the hash."""
MOST_FIELDS = 63
LONGEST_CODE = 40
SHORTEST_CODE = 4

_MOST_CHARACTERS = 20_000
_RECORDS_AT_ONCE = 1024
_PUNCTUATION, _SPACE = 0, 1
_MULTIPLIER = np.uint32(0x9E3779B1)
_NO_VALUE = ("na", "nan", "null", "none")

WORD = np.dtype(
    [
        ("record", np.int32),
        ("field", np.int32),
        ("start", np.int32),  # where it starts in its record
        ("letters", np.int32),
        ("digits", np.int32),
        ("rarity", np.float32),
        ("mass", np.float32),  # the squared rarities of its runs of 3 and 4 letters
        ("mass_in_field", np.float32),  # of those that the other record has in the same field
        ("mass_in_record", np.float32),
        ("fields_of_other", np.int64),  # a bit for each field of the other that has this very word
        ("fields_of_own", np.int64),
        ("edits", np.int32),  # for a code, to the nearest run of the other's letters; else -1
    ]
)


class Comparison(NamedTuple):
    words: Array
    likeness: Array
    """(pair, field): 1 less the edits between two short values per letter; NaN for long ones."""


class _Letters(NamedTuple):
    """The words of some records. Word k has letters[bounds[k]:bounds[k + 1]]."""

    letters: Array
    bounds: Array
    words: Array
    keys: Array
    """The bucket of each word."""


class Rarities:
    """In how many of the training records each word and each short run of letters occurs."""

    def __init__(self, counts: Array, records: int) -> None:
        self.counts, self.records = counts, records
        # What one or two records have must look as rare as what is first met after training.
        weights = math.log(records + 10) - np.log(np.maximum(counts, 2))
        self.of_bucket = (weights / math.log(records / 2 + 5)).astype(np.float32)

    @classmethod
    def counted(cls, records: Sequence[RecordText], known: "Rarities | None") -> "Rarities":
        """Those of `records`, added to the `known` ones."""
        counts = np.zeros(BUCKETS, np.int32) if known is None else known.counts.copy()
        for start in range(0, len(records), _RECORDS_AT_ONCE):
            spelled = _spell(records[start : start + _RECORDS_AT_ONCE])
            runs, word_of_run = _runs(spelled)
            owners = spelled.words["record"].astype(np.int64) * BUCKETS
            found = np.concatenate([owners + spelled.keys, owners[word_of_run] + runs])
            found.sort()
            counts += np.bincount(found[np.diff(found, prepend=-1) > 0] % BUCKETS, None, BUCKETS)
        return cls(counts, len(records) + (0 if known is None else known.records))


def compare(records: Sequence[RecordText], rarities: Rarities) -> Comparison:
    """Compare each two consecutive `records`, of which there are some."""
    parts = []
    marks = np.zeros(BUCKETS, np.int64)
    for start in range(0, len(records), _RECORDS_AT_ONCE):
        parts.append(_compare(records[start : start + _RECORDS_AT_ONCE], rarities, marks))
        parts[-1].words["record"] += start
    return Comparison(*map(np.concatenate, zip(*parts, strict=True)))


def is_code(words: Array) -> Array:
    """Which words are like model numbers, postcodes or serial numbers."""
    letters, digits = words["letters"], words["digits"]
    long_enough = letters >= SHORTEST_CODE + (digits == letters)
    return np.asarray((digits > 0) & long_enough & (letters <= LONGEST_CODE))


def _compare(records: Sequence[RecordText], rarities: Rarities, marks: Array) -> Comparison:
    spelled, count = _spell(records), len(records)
    words, width = spelled.words, len(records[0].fields)
    values = words["record"] * width + words["field"]
    first_word = np.searchsorted(values, np.arange(count * width + 1))
    bits = 1 << words["field"].astype(np.int64)

    def fields_with(keys: Array, bits: Array, first: Array, other: int) -> Array:
        found = np.empty(len(keys), np.int64)
        _look_up(keys, bits, first, other, marks, found)
        return found

    first = first_word[::width].copy()
    words["rarity"] = rarities.of_bucket[spelled.keys]
    words["fields_of_other"] = fields_with(spelled.keys, bits, first, 1)
    words["fields_of_own"] = fields_with(spelled.keys, bits, first, 0)

    runs, word_of_run = _runs(spelled)
    bits, mass = bits[word_of_run], rarities.of_bucket[runs] ** 2
    found = fields_with(runs, bits, np.searchsorted(word_of_run, first), 1)
    words["mass"] = np.bincount(word_of_run, mass, len(words))
    words["mass_in_field"] = np.bincount(word_of_run, mass * (found & bits != 0), len(words))
    words["mass_in_record"] = np.bincount(word_of_run, mass * (found != 0), len(words))

    codes, record_bounds = np.flatnonzero(is_code(words)), spelled.bounds[first]
    others = words["record"][codes] ^ 1
    words["edits"] = -1
    words["edits"][codes] = _edits(
        spelled.letters, _spans(spelled.bounds)[codes], _spans(record_bounds)[others], whole=False
    )

    spans = _spans(spelled.bounds[first_word]).reshape(-1, 2, width, 2)
    longer = np.diff(spans)[..., 0].max(axis=1)
    short = (longer > 0) & (longer <= LONGEST_CODE)
    likeness = np.full(longer.shape, np.nan, np.float32)
    edits = _edits(spelled.letters, spans[:, 0][short], spans[:, 1][short], whole=True)
    likeness[short] = 1 - edits / longer[short]
    return Comparison(words, likeness)


def _spans(bounds: Array) -> Array:
    return np.column_stack([bounds[:-1], bounds[1:]])


@cache
def _folded(code_point: int) -> int:
    """A letter without its case and accents, a digit as in ASCII, or what else it is."""
    char = chr(code_point)
    if char.isdecimal():
        return ord(str(int(char)))
    if char.isalnum():
        plain, *marks = list(unicodedata.normalize("NFKD", char.casefold()))
        return ord(plain.lower()[0] if all(map(unicodedata.combining, marks)) else char)
    return _SPACE if char.isspace() else _PUNCTUATION


def _spell(records: Sequence[RecordText]) -> _Letters:
    chars, offsets = pack([record[:_MOST_CHARACTERS] + " " for record in records])
    present = np.flatnonzero(np.bincount(chars))
    table = np.zeros(present[-1] + 1, np.uint32)
    table[present] = list(map(_folded, present.tolist()))
    folded = table[chars]
    places = np.flatnonzero(folded > _SPACE)
    spaces = np.concatenate([[-1], np.flatnonzero(folded == _SPACE)])
    before = np.searchsorted(places, spaces)
    has_letters = np.diff(before) > 0
    starts, bounds = spaces[:-1][has_letters] + 1, np.append(before[:-1][has_letters], len(places))
    letters = folded[places]

    words = np.zeros(len(starts), WORD)
    words["record"] = np.searchsorted(offsets, starts, side="right") - 1
    words["start"] = starts - offsets[words["record"]]
    words["field"] = field_at(records, words["record"], words["start"])
    words["letters"] = np.diff(bounds)
    words["digits"] = np.add.reduceat(letters <= ord("9"), bounds[:-1], dtype=np.int32)
    return _without_placeholders(_Letters(letters, bounds, words, _word_keys(letters, bounds)))


def field_at(records: Sequence[RecordText], owners: Array, offsets: Array) -> Array:
    """The field at each of these offsets in the records that `owners` number."""
    starts = np.array([record.starts[:-1] for record in records], np.int64)
    starts += np.arange(len(records))[:, None] << 32
    places = (owners.astype(np.int64) << 32) + offsets
    return np.asarray((np.searchsorted(starts.ravel(), places, "right") - 1) % starts.shape[1])


def _without_placeholders(spelled: _Letters) -> _Letters:
    """Leave out the values that only say that there is none, such as "N/A"."""
    letters, bounds, words, keys = spelled
    values = words["record"].astype(np.int64) * MOST_FIELDS + words["field"]
    alone = (np.diff(values, prepend=-1) != 0) & (np.diff(values, append=-1) != 0)
    kept = np.ones(len(words), bool)
    for k in np.flatnonzero(alone & np.isin(keys, _placeholder_keys())).tolist():
        kept[k] = "".join(map(chr, letters[bounds[k] : bounds[k + 1]])) not in _NO_VALUE
    if kept.all():
        return spelled
    bounds = np.concatenate([[0], np.cumsum(words["letters"][kept])])
    return _Letters(letters[np.repeat(kept, words["letters"])], bounds, words[kept], keys[kept])


@cache
def _placeholder_keys() -> Array:
    return _word_keys(*pack(_NO_VALUE))


def _mixed(keys: Array, values: Array) -> Array:
    mixed = (keys + values) * _MULTIPLIER
    return np.asarray(mixed ^ mixed >> 15)


def _bucket(keys: Array) -> Array:
    return np.asarray((keys * _MULTIPLIER) >> 14, np.int32)


def _word_keys(letters: Array, bounds: Array) -> Array:
    places = np.arange(len(letters)) - np.repeat(bounds[:-1], np.diff(bounds))
    parts = _mixed(_mixed(letters, letters), places.astype(np.uint32))
    return _bucket(np.add.reduceat(parts, bounds[:-1], dtype=np.uint32))


def _runs(spelled: _Letters) -> tuple[Array, Array]:
    """The bucket and the word of each run of 3 or 4 letters. A word's end is a letter too."""
    letters, bounds = spelled.letters, spelled.bounds
    before, after = np.roll(letters, 1), np.roll(letters, -1)
    before[bounds[:-1]] = after[bounds[1:] - 1] = _SPACE
    three = _mixed(_mixed(_mixed(before, before), letters), after)
    four = _mixed(three, np.roll(after, -1))
    wanted = np.column_stack([np.ones(len(letters), bool), after != _SPACE])
    owners = np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), 2 * np.diff(bounds) - 1)
    return _bucket(np.column_stack([three, four])[wanted]), owners


@kernel
def _look_up(
    keys: Array, bits: Array, first: Array, other: int, marks: Array, found: Array
) -> None:
    """For each key, the `bits` of its like in its own record, or with `other` 1 in the other."""
    for record in range(len(first) - 1):
        start, end = first[record ^ other], first[(record ^ other) + 1]
        for k in range(start, end):
            marks[keys[k]] |= bits[k]
        for k in range(first[record], first[record + 1]):
            found[k] = marks[keys[k]]
        for k in range(start, end):
            marks[keys[k]] = 0


def _edits(letters: Array, short: Array, long: Array, whole: bool) -> Array:
    edits = np.empty(len(short), np.int64)
    _fill_edits(letters, short, long, int(whole), np.empty(LONGEST_CODE + 1, np.int64), edits)
    return edits


@kernel
def _fill_edits(
    letters: Array, short: Array, long: Array, whole: int, column: Array, edits: Array
) -> None:
    """Levenshtein's distance from each `short` span to its `long` one, or to any part of that."""
    for k in range(len(edits)):
        start, length = short[k, 0], short[k, 1] - short[k, 0]
        for i in range(length + 1):
            column[i] = i
        least = length
        for position in range(long[k, 0], long[k, 1]):
            diagonal = column[0]
            above = column[0] = diagonal + whole
            for i in range(length):
                replaced = diagonal + (letters[start + i] != letters[position])
                diagonal = column[i + 1]
                skipped = (diagonal if diagonal < above else above) + 1
                above = column[i + 1] = replaced if replaced < skipped else skipped
            least = above if above < least or whole else least
        edits[k] = least
