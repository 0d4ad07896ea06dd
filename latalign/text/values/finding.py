"""Finds the values in a stretch of text. What holds a digit and is not understood is a code."""

import math

from latalign.arrays import Array, Record
from latalign.compiled import subroutine
from latalign.hashing import SEED, mix
from latalign.text.patterns import match
from latalign.text.values import dates, quantities
from latalign.text.values import grammar as g
from latalign.text.values import stretch as s
from latalign.text.values import value as v
from latalign.text.values.stretch import Stretch, last_match, span_of, word_in

_LONGEST_COUNT, _SHORTEST_SERIAL, _LONGEST_WORD_BEFORE = 6, 9, 16
_HYPHEN = ord("-")


@subroutine
def find_values(t: Stretch, around: int, values: Array) -> int:
    """Write them in order, and return how many. `around` has the bits of `value`."""
    count = place = 0
    while place < len(t.chars):
        start, value, step_end = place, values[count], match(t, g.STEP, place)
        place = step_end or start + 1
        if not step_end or not _read(t, start, place, _around(t, start, around), value):
            continue
        if count and _restates(t, values[count - 1], value):
            place = values[count - 1].end
            continue
        if count and not value.bound and match(t, g.RANGE, values[count - 1].end) == start:
            dates.share_with_range(values[count - 1], value, 1)
            dates.share_with_range(value, values[count - 1], -1)
            quantities.share_with_range(values[count - 1], value)
        value.written = value.written or _as_written(t, start, value.end)
        count, place = count + 1, value.end
    for k in range(count):
        value = values[k]
        value.start, value.end = t.chars[value.start].place, t.chars[value.end - 1].place + 1
        value.value, value.step = value.figure * value.size + value.offset, value.step * value.size
        if math.isnan(value.other):
            value.other = value.figure * value.other_size
    return count


@subroutine
def _restates(t: Stretch, first: Record, again: Record) -> bool:
    """As in "ten dollars ($10)", where the first value takes in the brackets."""
    opened = match(t, g.BRACKET_AFTER, first.end)
    last = again.end - (again.start < opened)
    same = first.figure == again.figure and first.size == again.size and again.bound == v.EXACT
    same &= first.dimension == again.dimension >= v.LENGTH
    if same and again.start <= opened and match(t, g.CLOSING_BRACKET, last):
        first.end = last + 1
        return True
    return False


@subroutine
def _around(t: Stretch, start: int, outside: int) -> int:
    if start == 0:
        return outside
    around, end = outside & v.BEFORE_WORD, start - (match(t, g.SPACE, start - 1) > 0)
    is_section = match(t, g.SECTION, end - 1) > 0
    if is_section or match(t, g.HASH, end - 1):
        return around | v.AFTER_LABEL | v.AFTER_CAPITAL * is_section
    earliest = start - _LONGEST_WORD_BEFORE if start > _LONGEST_WORD_BEFORE else 0
    first = last_match(t, g.NO_LETTER, earliest, end) + 1
    if first == end:
        return around
    if word_in(t, span_of(first, end)).is_stop_word:
        return around | v.AFTER_WORD | v.AFTER_STOP_WORD
    return around | v.AFTER_WORD | v.AFTER_CAPITAL * s.is_capital(t, first)


@subroutine
def _read(t: Stretch, start: int, word_end: int, around: int, value: Record) -> bool:
    word = word_in(t, span_of(start, word_end))
    if word.value:
        v.begin(value, start, word_end, t.tables.known[word.value].figure, v.PLAIN)
        v.take_unit(value, t.tables.known[word.value])
        value.is_label, is_last = value.dimension == v.PLAIN, word_end == len(t.chars)
        if word.is_doubtful_day:
            return s.is_capital(t, start) and (around & v.AFTER_WORD | start != 0 or not is_last)
        # "Once it is done" counts nothing.
        return not (word.is_conjunction and is_last and around & v.BEFORE_WORD)
    if _read_understood(t, start, around, value):
        return True
    # A sign such as "<" bounds whatever follows it.
    rest = match(t, g.BOUND_SIGN, start)
    if rest and (_read_understood(t, rest, 0, value) or _read_code(t, rest, rest, value)):
        value.start, value.bound = start, word_in(t, t.found.sign).bound
        return True
    return _read_code(t, start, start, value)


@subroutine
def _read_understood(t: Stretch, start: int, around: int, value: Record) -> bool:
    number = match(t, g.VERSION, start)
    if number:
        return _read_code(t, start, number, value)
    # A timestamp's date runs on into its time.
    is_date = dates.read_date(t, start, around, value)
    if is_date and (match(t, g.TIME_MARK, value.end) or _ends_here(t, value)):
        return True
    if dates.read_clock(t, start, value) and _ends_here(t, value):
        return True
    if quantities.read_quantity(t, start, around, value) and _ends_here(t, value):
        _name_or_count(t, value, around)
        return True
    return False


@subroutine
def _ends_here(t: Stretch, value: Record) -> bool:
    """Not if it is only the start of a code, such as 6204-ZZ, 3-1 or 020-7946-0123."""
    end = value.end
    if end == len(t.chars) or match(t, g.SPACE, end):
        return True
    if last_match(t, g.DIGIT, value.start, end) <= last_match(t, g.SPACE, value.start, end):
        return True
    if not v.is_bare(value):
        # Its rate, or the other end of its range, may follow.
        return match(t, g.HYPHEN, end) | match(t, g.SLASH, end) > 0 or not match(t, g.GOES_ON, end)
    upper_end = match(t, g.TO_DIGITS, end)
    if upper_end:
        ascends = s.digits_in(t, t.found.upper) >= value.figure // 1
        is_grouped = last_match(t, g.COMMA, upper_end, len(t.chars)) >= upper_end
        return not t.found.further and (ascends or is_grouped)
    rate = match(t, g.SLASH, end) > 0 and quantities.read_quantity(t, end, 0, t.rate)
    return rate or not match(t, g.GOES_ON, end)


@subroutine
def _name_or_count(t: Stretch, number: Record, around: int) -> None:
    """Versions, serial numbers and padded ones are spelled, not counted: 3.10 is not 3.1."""
    start, end = number.start, number.end
    if match(t, g.DECADE, start) == end:
        v.begin(number, start, end, 0.0, v.CODE)
    whole_end = match(t, g.DIGITS, start)
    if not v.is_bare(number) or not whole_end:
        return
    if whole_end == end:
        if end - start > 2 and match(t, g.ZERO, start):
            number.dimension = v.CODE
        elif end - start == 4 and 1500 <= number.figure < 2100:
            number.other_dimension, number.other_size = v.DATE, 10_000
        else:
            number.is_label = around & v.AFTER_LABEL != 0 or end - start > _LONGEST_COUNT
    elif (
        number.figure % 1
        and match(t, g.POINT, whole_end)
        and match(t, g.DIGITS, whole_end + 1) == end
    ):
        if around & v.AFTER_CAPITAL and not match(t, g.RANGE, end):
            number.dimension = v.CODE
        elif around & v.AFTER_WORD and match(t, g.ZERO, end - 1):
            number.unsure = 1 <= number.figure < 100 or not around & v.AFTER_STOP_WORD
    elif match(t, g.COMMA, end - 2):
        number.unsure = True


@subroutine
def _read_code(t: Stretch, start: int, run_start: int, code: Record) -> bool:
    end = match(t, g.RUN, run_start)
    if not end or last_match(t, g.DIGIT, run_start, end) < run_start:
        return False
    v.begin(code, start, end, 0.0, v.CODE)
    code.written = _as_written(t, run_start, end)
    return True


@subroutine
def _as_written(t: Stretch, start: int, end: int) -> int:
    """Case never tells two codes apart, nor does a hyphen, but for one between few digits."""
    key, without_hyphens, count = SEED, SEED, 0
    for place in range(start, end):
        folded = 0 if start < place and match(t, g.SEPARATOR, place) else t.chars[place].folded
        while folded:
            code, folded = folded & (1 << 21) - 1, folded >> 21
            key = mix(key, code)
            if code != _HYPHEN:
                without_hyphens, count = mix(without_hyphens, code), count + 1
    is_serial = count >= _SHORTEST_SERIAL and not match(t, g.HYPHEN, start)
    return without_hyphens if is_serial else key
