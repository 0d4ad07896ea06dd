"""Reads dates and times of day."""

from latalign.arrays import Record
from latalign.compiled import subroutine
from latalign.hashing import mix
from latalign.text.patterns import match
from latalign.text.values import grammar as g
from latalign.text.values import stretch as s
from latalign.text.values import value as v
from latalign.text.values.numbers import ten_to
from latalign.text.values.stretch import Stretch, digits_in, ends, length, word_in
from latalign.text.values.unit_names import read_unit

_LAST_NIGHT_HOUR, _NOON, _MINUTES_A_DAY = 5, 720, 1440


@subroutine
def read_date(t: Stretch, start: int, around: int, date: Record) -> bool:
    found, end = t.found, match(t, g.DATE, start)
    if not end:
        return False
    if found.first:
        _in_figures(t, start, end, date)
    elif not word_in(t, found.month).month:
        year, month = digits_in(t, found.year), digits_in(t, found.month)
        v.begin(date, start, end, _date(year, month, 0.0), v.DATE)
        # 2010-11 may be a season.
        date.unsure = found.year < found.month and month == year % 100 + 1
    else:
        name, day = word_in(t, found.month), _count(t, found.day)
        if name.is_doubtful_day and not found.year:
            # "May" is a month if it has a capital that no sentence would give it.
            named = s.is_capital(t, ends(found.month)[0]) and (found.day or around & v.AFTER_WORD)
            ranked = digits_in(t, found.day) and match(t, g.LETTER, ends(found.day)[1] - 1)
            if not named and not ranked:
                return False
        v.begin(date, start, end, _date(_year(t, found.year), float(name.month), day), v.DATE)
        date.unsure = length(found.year) == 2
    return bool(date.figure != 0)


@subroutine
def _count(t: Stretch, span: int) -> float:
    """In digits, or in words such as "twenty-first"."""
    count, (start, end) = digits_in(t, span), ends(span)
    while start < end and not match(t, g.DIGITS, start):
        word_end = match(t, g.LETTERS, start)
        count, start = count + word_in(t, s.span_of(start, word_end)).number, word_end + 1
    return count


@subroutine
def _date(year: float, month: float, day: float) -> float:
    """0 if there is no such date."""
    return (year * 100 + month) * 100 + day if 1 <= month <= 12 and day <= 31 else 0.0


@subroutine
def _year(t: Stretch, span: int) -> float:
    year = digits_in(t, span)
    return year + (2000 if year < 70 else 1900) if length(span) == 2 else year


@subroutine
def _in_figures(t: Stretch, start: int, end: int, date: Record) -> None:
    """With the year last, the day may come before the month or after it."""
    found, one, other = t.found, 0.0, 0.0
    first, middle, last = (
        digits_in(t, found.first),
        digits_in(t, found.middle),
        digits_in(t, found.last),
    )
    if length(found.first) == 4:
        one = _date(first, middle, last) * (last > 0)
    elif first * middle and (
        length(found.last) == 4 or (length(found.last) == 2 and not found.dot)
    ):
        year = _year(t, found.last)
        one, other = _date(year, middle, first), _date(year, first, middle)
    v.begin(date, start, end, one or other, v.DATE)
    date.other, date.other_dimension = other or one, v.DATE * (0 != one != other != 0)
    date.unsure = date.other_dimension != 0 or length(found.first) < 4 > length(found.last)
    date.written = mix(mix(mix(length(found.last), int(first) << 8), int(middle)), int(last))


@subroutine
def read_clock(t: Stretch, start: int, clock: Record) -> bool:
    """In minutes. Without "am" or "pm", 9:30 may be either."""
    found, end = t.found, match(t, g.CLOCK, start)
    if not end or not found.colon | found.half | found.oclock | found.part:
        return False
    if found.part and not found.half and read_unit(t, end, True):
        return False
    hour, half = _count(t, found.hour), word_in(t, found.half)
    if hour > 24 or (found.half and hour > 12 and not half.hours):
        return False
    seconds = digits_in(t, found.second) / ten_to(length(found.split))
    minutes = digits_in(t, found.minute) + seconds / 60
    if found.part:
        parts = word_in(t, found.part).fraction
        minutes += (60 / parts if parts else _count(t, found.part)) * (-1 if found.to else 1)
    either = 1 <= hour <= 12 and not found.half | found.iso | match(t, g.ZERO, ends(found.hour)[0])
    if found.half:
        small_hours = half.is_night and hour % 12 <= _LAST_NIGHT_HOUR
        hour = hour % 12 + (0 if small_hours else half.hours)
    v.begin(clock, start, end, hour * 60 + minutes, v.CLOCK)
    clock.other, clock.other_dimension = (clock.figure + _NOON) % _MINUTES_A_DAY, v.CLOCK * either
    # Whether it is on the twelve-hour dial, where leaving out "pm" is only vague.
    clock.step = either or found.half != 0
    _add_zone(t, clock, found.iso | found.second != 0)
    return True


@subroutine
def _add_zone(t: Stretch, clock: Record, is_stamp: bool) -> None:
    """Outside a timestamp, 09:00-11:00 is a range."""
    found, end = t.found, match(t, g.ZONE, clock.end)
    in_stamp = is_stamp and (not found.gap or end - clock.end == 6)  # as in " +0100"
    if found.zone or (found.hours and (in_stamp or not found.gap | found.west)):
        offset = digits_in(t, found.hours) * 60 + digits_in(t, found.minutes)
        clock.other, clock.end = clock.figure, end
        clock.figure -= -offset if found.west else offset
        clock.dimension, clock.other_dimension = v.ZONED_CLOCK, v.CLOCK


@subroutine
def share_with_range(bare: Record, full: Record, order: int) -> None:
    """In "5 to 19 August", "August 5-19" and "9-11 am", the bare number takes the rest."""
    if not v.is_bare(bare) or bare.figure % 1 or not 1 <= bare.figure <= 31:
        return
    day, hour = full.figure % 100, full.figure // 60 % 12
    is_date = full.dimension == v.DATE and not full.other_dimension
    if is_date and day and (day - bare.figure) * order > 0:
        bare.figure, bare.dimension = full.figure - day + bare.figure, v.DATE
    elif full.dimension == v.CLOCK and full.step and order > 0 and bare.figure <= 12:
        # From 9 to 5 pm starts in the morning.
        half = (full.figure // _NOON + (bare.figure % 12 > hour)) % 2
        bare.figure, bare.dimension = bare.figure % 12 * 60 + half * _NOON, v.CLOCK
