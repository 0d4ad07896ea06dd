"""Compares the values of a pair's spans, and notes which are equal and which may be."""

import math

from latalign.arrays import Array, Record
from latalign.compiled import subroutine
from latalign.reading import layouts as r
from latalign.reading import pieces as p
from latalign.reading import units as u
from latalign.reading.pieces import absorb

_DIFFERENT, _UNDECIDED, _VAGUER, _EQUAL = range(4)
# 5 miles is 8 km, a month is 30 days, and a gigabyte is 1,024 megabytes.
_ROUNDING = 0.025
# Within one system too a conversion may not end: 100 minutes is 1.6667 hours.
_FINE_ROUNDING = 1e-4


@subroutine
def _compare_readings(dimension: int, x: float, y: float, rounding: float) -> int:
    gap, size = abs(x - y), abs(x) + abs(y)
    if gap <= 1e-15 * size or (dimension >= u.LENGTH and gap <= 1e-12 * size):
        return _EQUAL
    if dimension != u.DATE:
        return _VAGUER if gap <= rounding * size / 2 else _DIFFERENT
    shared = False
    for part in range(3):
        base = 10_000 if part == 2 else 100
        shared |= x % base == y % base != 0
        if x % base != y % base and x % base != 0 and y % base != 0:
            return _DIFFERENT
        x, y = x // base, y // base
    return _VAGUER if shared else _DIFFERENT


@subroutine
def _lacks_unit(x: Record) -> bool:
    return bool(x.dimension == u.PLAIN or x.dimension == u.DEGREES)


@subroutine
def _compare(x: Record, y: Record) -> int:
    if x.dimension == u.CODE or y.dimension == u.CODE:
        if x.letters == y.letters:
            return _EQUAL
        if x.dimension == y.dimension:
            return _DIFFERENT
    rounded = x.system != y.system or (x.dimension == u.DATA and x.unit != y.unit)
    rounding = _ROUNDING if rounded else _FINE_ROUNDING * (x.unit != y.unit)
    best = _DIFFERENT
    for choice in range(4):
        dimension, value = (x.other_dimension, x.other) if choice & 1 else (x.dimension, x.value)
        theirs, other = (y.other_dimension, y.other) if choice & 2 else (y.dimension, y.value)
        if dimension == theirs and dimension != 0 and dimension != u.CODE:
            found = _compare_readings(dimension, value, other, rounding)
            # Two readings of one kind: to choose between them would be a guess.
            unsure_x, unsure_y = x.dimension == x.other_dimension, y.dimension == y.other_dimension
            settled = choice == 0 and (dimension != u.DATE or unsure_x == unsure_y)
            if found and (unsure_x or unsure_y) and not settled:
                found = _UNDECIDED if dimension == u.DATE else _VAGUER
            best = found if found > best else best
    bare = _lacks_unit(x) or _lacks_unit(y)
    if best == _DIFFERENT and bare and x.dimension != y.dimension and x.written == y.written != 0:
        return _VAGUER
    return best


@subroutine
def _after(w: Array, k: int) -> int:
    k += 1
    while w[k].word == -1:
        k += 1
    return k


@subroutine
def _take_unknown_unit(w: Array, bare: int, other: Record) -> None:
    """Against "5 mg", the 5 of "5 mEq" does not lack a unit: it has another."""
    x, end = w[bare], _after(w, bare)
    uses = w[end].uses
    if uses & p.LETTER:
        unknown = not uses & p.DOUBTFUL and other.length == x.length + 1
        unknown &= other.dimension != u.TEMPERATURE
    else:
        unknown = uses & (p.WORD | p.REAL | p.JOINED) == p.WORD
    if unknown and not (other.notes | w[end].notes) & r.MATCHED:
        absorb(x, w, end, end + 1)
        x.dimension, x.value, x.kin = other.dimension, math.nan, 0


@subroutine
def identify_values(w: Array, spans: Array, in_a: int) -> None:
    """Equal spans get one identity and one word. Those of the two texts that may be, one kin."""
    for k in range(len(spans)):
        y = w[spans[k]]
        y.notes |= r.VALUE | r.CODED * (y.dimension == u.CODE)
        y.notes |= r.DATED * (u.DATE <= y.dimension <= u.WEEKDAY)
        for earlier in range(k):
            x = w[spans[earlier]]
            found = _EQUAL if x.identity == y.identity != 0 else _compare(x, y)
            across = earlier < in_a <= k
            if found == _EQUAL:
                y.identity, y.word = x.identity, x.word
                if across:
                    x.notes |= r.MATCHED
                    y.notes |= r.MATCHED | r.CONVERTED * (x.letters != y.letters)
            elif found and across:
                x.kin = y.kin = x.kin if x.kin else y.kin if y.kin else k % 255 + 1
                y.notes |= r.UNSURE * (found == _UNDECIDED)
        if y.identity == 0:
            y.identity = k + 1
    for k in range(len(spans)):
        x = w[spans[k]]
        if x.kin and x.dimension == u.PLAIN and not x.notes & r.MATCHED:
            for other in range(in_a if k < in_a else 0, len(spans) if k < in_a else in_a):
                y = w[spans[other]]
                if x.kin == y.kin and x.written == y.written and y.dimension >= u.LENGTH:
                    _take_unknown_unit(w, spans[k], y)
