"""Finds the stretches of text that may hold values, and has each new one read once.

Kernels find them, so a text with no number or date costs no Python at all.
"""

import string
import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined, kernel, subroutine
from latalign.english.measures import ROMAN
from latalign.hashing import Strings, add_all, empty_table, mix, span_key
from latalign.reading import layouts as r
from latalign.reading import pieces as p
from latalign.text.scanner import Scan
from latalign.text.values import value as v
from latalign.text.values.finding import find_values

VALUE = np.dtype(
    [
        *((name, np.float64) for name in ("value", "other", "figure", "size", "step")),
        ("written", np.int64),
        *((name, np.int32) for name in ("start", "end", "notes")),
        *((name, np.uint8) for name in ("dimension", "other_dimension", "bound", "is_aside")),
    ]
)
"""A `Value`, with `value`, `other` and `step` in the base unit of their dimension."""

_PACKING = struct.Struct("=5dq3i4B")
_STRETCH = np.dtype([(name, np.int64) for name in ("text", "start", "end", "around")])
_CAPACITY = 1 << 17
_NOTES = {v.CODE: r.CODED} | dict.fromkeys(range(v.DATE, v.WEEKDAY + 1), r.DATED)


class Stretches(NamedTuple):
    numbers: Array
    """For each token, the number of the stretch that it starts, or -1."""
    first: Array
    """Stretch k has the values from first[k] up to first[k + 1]."""
    values: Array
    """The letters from a to z come first."""


NO_STRETCHES = Stretches(np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, VALUE))


def _packed(found: v.Value) -> bytes:
    unit, figure = found.unit, found.figure
    other = figure * unit.other_size if found.other is None else found.other
    notes = r.VALUE | _NOTES.get(unit.dimension, 0) | r.DATED * (unit.other_dimension == v.DATE)
    notes |= r.CODED * found.is_label | r.UNSURE * found.unsure
    numbers = figure * unit.size + unit.offset, other, figure, unit.size, found.step * unit.size
    kinds = unit.dimension, unit.other_dimension, found.bound, found.is_aside
    return _PACKING.pack(*numbers, hash(found.written), found.start, found.end, notes, *kinds)


_LETTERS = b"".join(
    _packed(v.Value(0, 1, ROMAN.get(letter, 0), unit, is_label=True, written=letter))
    for letter in string.ascii_lowercase
    for unit in [v.NO_UNIT if letter in ROMAN else v.Unit(v.CODE)]
)


class KnownValues:
    """The values of the stretches met so far."""

    def __init__(self) -> None:
        self._by_key: dict[int, bytes] = {}

    def read(
        self,
        texts: Sequence[str],
        packed: Strings,
        tokens: Scan,
        ids: Array,
        pieces: Array,
        breaks: Array,
    ) -> Stretches:
        """`pieces` has a row for each word, and no stretch runs on into a token that `breaks`."""
        uses, numbers = np.empty(len(ids) + 1, np.int64), np.full(len(ids), -1, np.int32)
        found, keys = np.empty(len(ids), _STRETCH), np.empty(len(ids), np.int64)
        count = _find(packed, tokens, ids, pieces, breaks, _Found(uses, numbers, found, keys))
        distinct = numbers[numbers >= 0] = add_all(empty_table(count), keys[:count])
        places = np.empty(distinct.max(initial=-1) + 1, np.int64)
        places[distinct] = np.arange(count)

        known = self._by_key = self._by_key if len(self._by_key) < _CAPACITY else {}
        wanted = keys[places].tolist()
        for key, (text, start, end, around) in zip(wanted, found[places].tolist(), strict=True):
            if key not in known:
                known[key] = b"".join(map(_packed, find_values(texts[text][start:end], around)))
        rows = [_LETTERS, *map(known.__getitem__, wanted)]
        first = np.cumsum(np.fromiter(map(len, rows), np.int64, len(rows))) // VALUE.itemsize
        return Stretches(numbers, first, np.frombuffer(bytearray().join(rows), VALUE))


class _Found(NamedTuple):
    uses: Array
    """Each token's. They are scratch space."""
    numbers: Array
    stretches: Array
    keys: Array


@kernel
def _find(
    texts: Strings, tokens: Scan, ids: Array, pieces: Array, breaks: Array, out: _Found
) -> int:
    count, uses = 0, out.uses
    for text in range(len(tokens.first) - 1):
        start, stop = tokens.first[text], tokens.first[text + 1]
        while start < stop:
            end, offset, anchored, before = start, -1, 0, 0
            while end < stop and not (end > start and len(breaks) and breaks[end]):
                own = pieces[ids[end]].uses | p.GLUED * (tokens.spans[end].start == offset)
                wanted = p.UNIT * (before & p.PER != 0) | p.COUNTABLE * (before & p.ARTICLE != 0)
                before = uses[end] = own | (p.ANCHOR | p.CLOSES | p.INSIDE) * (own & wanted != 0)
                end, offset, anchored = end + 1, tokens.spans[end].end, anchored | before
            if anchored & p.DIGITS:
                _take_in_codes(uses, start, end)
            k = start if anchored & p.ANCHOR else end
            while k < end:
                first, last, k = _next_stretch(uses, k, start, end)
                if first <= last:
                    found, chars = out.stretches[count], texts.chars[texts.bounds[text] :]
                    found.text, found.around = text, _around(uses, first, last, start, end)
                    found.start, found.end = tokens.spans[first].start, tokens.spans[last].end
                    out.keys[count] = mix(span_key(chars, found.start, found.end), found.around)
                    out.numbers[first], count = count, count + 1
            start = end
    return count


@subroutine
def _take_in_codes(uses: Array, start: int, end: int) -> None:
    """Letters that touch a digit may be part of a code, but not the word of "24-pack"."""
    first = start
    while first < end:
        stop, seen = first + 1, uses[first]
        while stop < end and uses[stop] & p.GLUED:
            stop, seen = stop + 1, seen | uses[stop]
        for k in range(first, stop * (seen & p.DIGITS != 0)):
            is_word = uses[k] & (p.REAL | p.LONG | p.CAPITAL) == p.REAL | p.LONG
            if uses[k] & p.WORD and not is_word and not uses[k] & p.UNSPACED:
                uses[k] |= p.INSIDE | p.OPENS | p.CLOSES
        first = stop


@subroutine
def _next_stretch(uses: Array, k: int, start: int, end: int) -> tuple[int, int, int]:
    """The first and last token of the run from k on, if it has an anchor, and where to go on."""
    first, stop, seen = k, k, 0
    while stop < end and uses[stop] & p.INSIDE:
        stop, seen = stop + 1, seen | uses[stop]
    if not seen & p.ANCHOR:
        return k, k - 1, stop + 1
    # The less there is around its values, the likelier it has been met before.
    while not _opens(uses, first, start):
        first += 1
    last = stop - 1
    while not uses[last] & p.CLOSES or uses[last] & p.PAUSE:
        last -= 1
    return first, last, stop


@inlined
def _opens(uses: Array, k: int, start: int) -> bool:
    if uses[k] & p.ANCHOR:
        return True
    if not uses[k] & p.PAUSE:
        return bool(uses[k] & p.OPENS)
    # A sign, a point or a bracket clings to its number, and a hyphen to the word before.
    after_word = k > start and uses[k - 1] & (p.WORD | p.UNSPACED) == p.WORD
    joins = uses[k] & p.JOINER != 0 and uses[k] & p.GLUED != 0 and after_word
    return bool(uses[k + 1] & p.GLUED) and not joins


@inlined
def _around(uses: Array, first: int, last: int, start: int, end: int) -> int:
    """Only what may change the reading, so that more stretches have been met before."""
    before, after = uses[first - 1] if first > start else 0, uses[last + 1] * (last + 1 < end)
    before *= uses[first] & (p.WORD | p.ANCHOR) != p.WORD
    after *= uses[last] & p.WORD != 0
    around = v.BEFORE_WORD * (after & p.ALPHANUMERIC != 0 or after & p.HYPHEN != 0)
    if before & p.STOP:
        return int(around | v.AFTER_WORD | v.AFTER_STOP_WORD)
    in_brackets = not uses[first] & p.ALPHANUMERIC
    around |= v.AFTER_WORD * (before & p.WORD != 0)
    around |= v.AFTER_VERB * (before & p.VERB != 0 and in_brackets)
    around |= v.AFTER_CAPITAL * (before & p.CAPITAL != 0)
    return int(around | v.AFTER_LABEL * (before & (p.CAPITALS | p.LABEL) != 0))
