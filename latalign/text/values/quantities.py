"""Reads a number together with its bound, sign, currency and unit."""

from latalign.arrays import Record
from latalign.compiled import subroutine
from latalign.hashing import SEED
from latalign.text.patterns import match
from latalign.text.values import grammar as g
from latalign.text.values import stretch as s
from latalign.text.values import value as v
from latalign.text.values.numbers import read_number
from latalign.text.values.stretch import Stretch, digits_in, last_match, word_in
from latalign.text.values.unit_names import read_unit

_SECONDS = (86_400.0, 3600.0, 60.0, 1.0)


@subroutine
def read_quantity(t: Stretch, start: int, around: int, value: Record) -> bool:
    found, first_end = t.found, match(t, g.UP_TO_NUMBER, start)
    if not first_end:
        return False
    currency = found.currency and word_in(t, found.currency).currency
    if not _read_measure(t, first_end - 1, currency, around & v.BEFORE_WORD != 0, value):
        return False
    value.start, value.figure = start, -value.figure if found.minus else value.figure
    after = 0 if found.bound else match(t, g.BOUND_AFTER, value.end)
    value.bound = word_in(t, found.bound).bound or v.AT_LEAST * (after > 0)
    unit_end = read_unit(t, after, True) if after and v.is_bare(value) else 0
    if unit_end:
        v.take_unit(value, t.unit)
    value.end = unit_end or after or value.end
    return not found.bracket or (not found.minus and _close_brackets(t, value, around))


@subroutine
def _close_brackets(t: Stretch, value: Record, around: int) -> bool:
    """To an accountant they mean a loss. After a noun they may only be an aside."""
    start, end = value.start, value.end
    if not match(t, g.CLOSING_BRACKET, end):
        return False
    has_mark = (
        last_match(t, g.POINT, start, end) + last_match(t, g.COMMA, start, end) >= 2 * start - 1
    )
    is_sum = v.is_bare(value) and (has_mark or 99 < value.figure < 1000)
    value.end += 1
    if around & (v.AFTER_WORD | v.AFTER_STOP_WORD) == v.AFTER_WORD:
        value.unsure, value.is_aside = True, not around & v.AFTER_VERB
    else:
        value.figure = -value.figure
    return bool(value.dimension >= v.MONEY or (is_sum and not t.found.more_digits))


@subroutine
def _read_measure(t: Stretch, start: int, currency: int, before_word: bool, number: Record) -> bool:
    """`currency` is 0, or the row of `known` for the sign before it."""
    if not currency and _read_duration(t, start, number):
        return True
    if not read_number(t, start, number):
        return not currency and _read_one_unit(t, start, number)
    if number.dimension == v.RANK:
        return not currency
    again = match(t, g.AGAIN_IN_DIGITS, number.end)
    if again:
        agrees = digits_in(t, t.found.again) == number.figure
        # "Sixty (30)" is one number with two readings, where "12 (30)" may be two numbers.
        if agrees or match(t, g.LETTER, start):
            number.end, number.unsure = again, not agrees
    _add_short_scale(t, number, currency)
    of_a = match(t, g.OF_A, number.end) if 0 < number.figure < 1 else 0
    unit, sign, end = (
        t.unit,
        t.tables.known[currency],
        read_unit(t, of_a or number.end, before_word),
    )
    if currency:
        # In "$5 CAD" and "$5 million dollars", the name says which dollars.
        fits = unit.dimension == sign.dimension or unit.dimension >= v.MONEY == sign.dimension
        named = fits and unit.size == 1
        v.take_unit(number, unit if named else sign)
        number.end = end if named else number.end
    elif end:
        v.take_unit(number, unit)
        if match(t, g.METRE, number.end) == end:
            number.other_dimension, number.other_size = v.PLAIN, 1e6
        number.end = end
        _add_smaller_parts(t, number)
    return True


@subroutine
def _add_short_scale(t: Stretch, number: Record, currency: int) -> None:
    end = match(t, g.SCALE, number.end)
    if end:
        scale, unit = word_in(t, t.found.scale).money_scale, t.unit
        read_unit(t, end, True)
        of_money = unit.dimension >= v.MONEY or unit.other_dimension >= v.MONEY
        if currency or of_money or match(t, g.TOUCHING_SCALE, number.end):
            number.figure, number.step = number.figure * scale, number.step * scale
            number.end, number.scale = end, scale


@subroutine
def _read_one_unit(t: Stretch, start: int, number: Record) -> bool:
    """As in "a week", "per kg", "ml/h" and after "every"."""
    one = match(t, g.ONE, start)
    end = one and read_unit(t, one, True)
    if not end:
        return False
    name = s.span_of(match(t, g.SPACE, one) or one, end)
    is_doubtful = s.word_with(t, s.extended(t, SEED, name, False)).is_doubtful_unit
    is_uncounted = word_in(t, name).is_uncounted or match(t, g.PLURAL, end - 1)
    if is_doubtful or (is_uncounted and not t.found.per):
        return False
    v.begin(number, start, end, 2.0 if t.found.other else 1.0, v.PLAIN)
    v.take_unit(number, t.unit)
    _add_smaller_parts(t, number)
    return True


@subroutine
def _add_smaller_parts(t: Stretch, number: Record) -> None:
    """Hours and then minutes, or feet and then inches, are one quantity."""
    part, smaller, size = t.part, t.unit, number.size
    half = match(t, g.AND_A_PART, number.end)
    if half and read_number(t, half, part) and part.figure < 1:
        number.figure, number.step, number.end = number.figure + part.figure, 0.0, part.end
        return
    while number.figure % 1 == 0 or size != number.size:
        if not read_number(t, match(t, g.BETWEEN_PARTS, number.end), part) or not v.is_bare(part):
            return
        end = read_unit(t, part.end, False)
        ratio = size / smaller.size
        is_part = ratio > 1 and not 1e-6 <= ratio % 1 <= 1 - 1e-6 and 0 < part.figure < ratio
        if smaller.dimension != number.dimension or not is_part:
            return
        number.figure += part.figure * smaller.size / number.size
        number.step, number.end, size = part.step * smaller.size / number.size, end, smaller.size


@subroutine
def _read_duration(t: Stretch, start: int, number: Record) -> bool:
    """As "2h 15m" and "PT2H", where an m is no metre."""
    found, end, count = t.found, match(t, g.DURATION, start), 0
    if not end:
        return False
    parts = found.days, found.hours, found.minutes, found.seconds
    v.begin(number, start, end, 0.0, v.TIME)
    for k in range(len(parts)):
        if parts[k]:
            number.figure += digits_in(t, parts[k]) * _SECONDS[k]
            number.step, count = _SECONDS[k], count + 1
    if found.period:
        return bool(count and (found.iso or number.step == _SECONDS[0]))
    return count > 1 and match(t, g.DIGITS, start) > 0


@subroutine
def share_with_range(low: Record, high: Record) -> None:
    """In "5-10 mg" and "$5-7 million", each end takes what only the other has."""
    if not (v.is_bare(low) or low.dimension >= v.MONEY):
        return
    if not (v.is_bare(high) or high.dimension >= v.LENGTH):
        return
    if low.scale == 1 and low.figure * high.scale < high.figure:
        low.figure, low.step = low.figure * high.scale, low.step * high.scale
    if low.figure < high.figure and v.is_bare(low):
        v.take_unit(low, high)
    elif low.figure < high.figure and v.is_bare(high):
        v.take_unit(high, low)
