"""Reads a number, in digits or in words."""

import math

import numpy as np

from latalign.arrays import Record
from latalign.compiled import inlined, subroutine
from latalign.text.patterns import match
from latalign.text.values import grammar as g
from latalign.text.values import value as v
from latalign.text.values.stretch import Stretch, digits_in, ends, length, word_in

# Beyond this, a float would take different serial numbers for the same.
_TOO_MANY_DIGITS = 1e15
_LARGEST_EXPONENT = 99
# The final zeros of a longer number are taken to be rounded.
_MOST_EXACT_DIGITS = 5
_DENOMINATORS = sum(1 << n - 2 for n in (2, 3, 4, 5, 6, 8, 10, 12, 16, 32, 64))
_POWERS = np.array([10.0**k for k in range(-_LARGEST_EXPONENT, _LARGEST_EXPONENT + 1)])


@subroutine
def ten_to(exponent: int) -> float:
    return float(_POWERS[exponent + _LARGEST_EXPONENT])


@subroutine
def read_number(t: Stretch, start: int, number: Record) -> bool:
    end = match(t, g.NUMERAL, start)
    v.begin(number, start, end or start, 0.0, v.PLAIN)
    if end and not (_take_digits(t, number) and _take_exponent(t, number)):
        return False
    ending = end and match(t, g.ORDINAL_ENDING, end)
    if ending:
        number.end, number.dimension = ending, v.RANK
    else:
        _add_words(t, number, 0 if end else 100)
    return bool(number.end > start and number.figure < 1e200)


@subroutine
def _take_digits(t: Stretch, number: Record) -> bool:
    found = t.found
    if found.point or found.comma:
        digits, places = digits_in(t, found.point or found.comma), length(found.decimals)
        if digits >= _TOO_MANY_DIGITS or places > _LARGEST_EXPONENT:
            return False
        number.figure, number.step = digits / ten_to(places), ten_to(-places)
        is_long = digits >= ten_to(_MOST_EXACT_DIGITS) and not places
        while is_long and digits % (10 * number.step) == 0:
            number.step *= 10
        number.unsure = found.comma != 0 and places > 2
        return True
    above, below = int(digits_in(t, found.above)), int(digits_in(t, found.below))
    if not found.vulgar and not _is_a_fraction(above, below):
        return False
    part = digits_in(t, found.vulgar) if found.vulgar else above / below
    number.figure = digits_in(t, found.whole) + part
    return True


@inlined
def _is_a_fraction(above: int, below: int) -> bool:
    """Nobody writes a half as 3/6: that is a score, a date or a blood pressure."""
    usual = 0 < above < below <= 64 and _DENOMINATORS >> below - 2 & 1 != 0
    for factor in range(2, above + 1):
        usual &= above % factor + below % factor != 0
    return usual


@subroutine
def _take_exponent(t: Stretch, number: Record) -> bool:
    found = t.found
    if not (found.raised or found.ten):
        return True
    size = digits_in(t, found.raised or found.ten)
    if size > _LARGEST_EXPONENT or not 0 < number.figure < 1000 > 1 / number.figure:
        return False
    exponent = -size if found.inverse else size
    if found.ten:
        number.figure *= ten_to(int(exponent))
        number.step *= ten_to(int(exponent))
        return True
    changes = exponent != 0 and number.figure != 1
    number.figure, number.step = number.figure**exponent, 0.0
    return bool(changes)


@subroutine
def _add_words(t: Stretch, number: Record, room: int) -> None:
    """Thousands go into `total`, and `room` is what a further small number must stay below."""
    found, total, group, last_scale = t.found, 0.0, number.figure, math.inf
    while match(t, g.NUMBER_WORD, number.end):
        word, end, is_first = (
            word_in(t, found.word),
            ends(found.word)[1],
            number.end == number.start,
        )
        part = _fraction(t, word.fraction, is_first, group) if word.fraction else 0.0
        linked, scale = found.also | found.article != 0, word.scale
        if is_first and found.also | found.of:
            break
        if word.number < room and not found.article and (not linked or room == 100):
            group, room, number.step = group + word.number, 10 * (word.number >= 20), 1.0
            if word.is_ordinal:
                number.end, number.dimension = end, v.RANK
                break
        elif scale and not found.also and (group != 0 or (is_first and length(found.word) > 3)):
            if (linked and not is_first and group >= 1) or last_scale == scale:
                break
            group, room = (group or 1.0) * scale, 100 * (scale > 12)
            number.step, number.scale = (number.step or 1.0 * is_first) * scale, scale
            if scale >= 1000:
                # "Two thousand crore" multiplies all that came before.
                total, group = total * (scale if scale > last_scale else 1.0) + group, 0.0
                last_scale = scale
        elif part:
            group, room, number.step = part, 0, 0.0
        else:
            break
        number.end = end
    number.figure = total + group


@subroutine
def _fraction(t: Stretch, parts: int, is_first: bool, so_far: float) -> float:
    """ "Two and a half" adds, "two thirds" divides, and a bare "quarter" is no number."""
    found = t.found
    if is_first:
        return 1 / parts if found.article or parts == 2 else 0.0
    if found.also and found.article:
        return so_far + 1 / parts
    agrees = (so_far > 1) == (match(t, g.PLURAL, ends(found.word)[1] - 1) > 0)
    return so_far / parts if agrees and not found.also | found.article and so_far < parts else 0.0
