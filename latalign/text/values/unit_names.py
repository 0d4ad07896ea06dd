"""Reads the unit after a number."""

from latalign.compiled import subroutine
from latalign.hashing import SEED, mix
from latalign.text.patterns import match
from latalign.text.values import grammar as g
from latalign.text.values import value as v
from latalign.text.values.stretch import Stretch, digits_in, ends, extended, word_in, word_with

_HOUR, _SPACE = 3600, ord(" ")


@subroutine
def read_unit(t: Stretch, start: int, before_word: bool) -> int:
    """Read it, with any power or rate, into `t.unit`. Return its end, or 0."""
    unit, before = t.unit, match(t, g.POWER_BEFORE, start)
    row, end = _read_name(t, before or start, before_word)
    v.set_unit(unit, v.PLAIN, 1.0)
    if not row:
        return 0
    named, after, per = (
        t.tables.known[row],
        before or match(t, g.POWER_AFTER, end),
        match(t, g.PER, end),
    )
    if after and named.dimension == v.LENGTH:
        power = word_in(t, t.found.power).power or int(digits_in(t, t.found.power))
        v.set_unit(unit, v.LENGTH + power - 1, named.size ** float(power))
        return end if before else after
    if per and (named.dimension == v.LENGTH or named.dimension == v.DATA):
        row, after = _read_name(t, per, False)
        if t.tables.known[row].dimension == v.TIME and t.tables.known[row].size <= _HOUR:
            rate = v.SPEED if named.dimension == v.LENGTH else v.DATA_RATE
            v.set_unit(unit, rate, named.size / t.tables.known[row].size)
            return after
    if before:
        return 0
    v.take_unit(unit, named)
    return end


@subroutine
def _read_name(t: Stretch, start: int, before_word: bool) -> tuple[int, int]:
    """The longest name's row of `known` and its end, or zeros."""
    if not match(t, g.UNIT_NAME, start):
        return 0, 0
    first = ends(t.found.name)[0]
    exact, lower, word, row, end = SEED, SEED, t.tables.words[0], 0, 0
    for span in (t.found.name, t.found.second_name, t.found.third_name):
        exact, lower = extended(t, exact, span, False), extended(t, lower, span, True)
        named = word_with(t, exact).unit or word_with(t, lower).unit_in_any_case
        if span and named > 0:
            word, row, end = word_with(t, exact), named, ends(span)[1]
        exact, lower = mix(exact, _SPACE), mix(lower, _SPACE)
    spaced, is_short = first > start, end == first + 1
    if not row or (is_short and match(t, g.QUOTE, first) and (spaced or match(t, g.LETTER, end))):
        return 0, 0
    # Only a unit that touches its number may be a letter in the wrong case, as in "12v".
    stray = is_short and not word.unit and match(t, g.LETTER, first)
    if spaced and (stray or (match(t, g.DIGITS, end) and not match(t, g.POWER_AFTER, end))):
        return 0, 0
    goes_on = match(t, g.NEXT_WORD, end) > 0 if end < len(t.chars) else before_word
    if word.is_doubtful_unit and spaced and goes_on:
        return 0, 0
    # A label says 500ML, and nobody bottles megalitres.
    return word_in(t, t.found.name).unit if match(t, g.ON_A_LABEL, start) == end else row, end
