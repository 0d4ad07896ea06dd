"""Reads dates and times of day."""

import re

from latalign.english import measures as english
from latalign.text.values import value as v
from latalign.text.values.numbers import read_number
from latalign.text.values.units import read_unit
from latalign.text.values.value import Unit, Value, any_of

_DATE, _TWO_DATES = Unit(v.DATE), Unit(v.DATE, other_dimension=v.DATE)
_ENDS = r"(?![.,:/]?\d|%)"
_ORDINAL = rf"(?:(?:twenty|thirty)[ -])?{any_of(english.ORDINALS)}"
_DAY = rf"(?P<day>\d\d?{any_of(english.ORDINAL_ENDINGS)}?|{_ORDINAL})"
_MONTH = rf"(?P<month>{any_of(english.MONTHS)})"
_YEAR = rf"(?:(?:\.?,? ?|\.? ?, | of |[-/])(?P<year>[12]\d{{3}})|[-/](?P<short>\d\d)){_ENDS}"
_IN_FIGURES = re.compile(r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?![-.,:/]?\d)")
_MONTH_IN_FIGURES = re.compile(
    r"(?:(\d\d?)/((?:19|20)\d\d)|((?:19|20)\d\d)-(\d\d))(?![-.,:/]?\w)",
)
_DAY_FIRST = re.compile(rf"{_DAY}(?: of |[-/.]|\.? )?{_MONTH}(?:{_YEAR})?", re.IGNORECASE)
_MONTH_FIRST = re.compile(
    rf"{_MONTH}(?:(?:\.? ?|[-/]| the ){_DAY}{_ENDS}(?![^\W\d]))?(?:{_YEAR})?", re.IGNORECASE
)
_HOUR = any_of(word for word, n in english.SMALL_NUMBERS.items() if 1 <= n <= 12)
_CLOCK = re.compile(
    rf"""(?: (?:a\ )?(?P<part>half|quarter|five|ten|twenty(?:[ -]five)?|\d\d?)
             \ (?P<way>past|(?<=quarter\ )to)\ )?
    (?P<iso>(?<=\d)T)? (?P<hour>\d\d?|{_HOUR})
    (?: (?P<mark>[:.])(?P<minute>[0-5]\d) (?::(?P<second>[0-5]\d(?:[.,]\d{{1,9}})?))? )? {_ENDS}
    (?P<whole>\ o'clock)? (?:\ ?(?P<half>{any_of(english.HALVES_OF_DAY)}))?""",
    re.VERBOSE | re.IGNORECASE,
)
_ZONE = re.compile(
    r"(?: ?(?P<name>Z|UTC|GMT|utc|gmt)(?![^\W\d]))?"
    r"(?:(?P<gap> ?)(?P<sign>[-+])(?P<hours>0?\d|1[0-4])(?::?(?P<minutes>[0-5]\d))?(?![.:]?\d))?"
)
_TELLING = (*(month[:3] for month in english.MONTHS), *english.HALVES_OF_DAY, "clock", "past")
SIGN = re.compile(rf"\d(?:[-/:]|\.\d+\.)\d|quarter to|{'|'.join(sorted(set(_TELLING)))}")
"""Every date and time of day has this in its lower case."""
_LAST_NIGHT_HOUR, _NOON, _MINUTES_A_DAY = 5, 720, 1440


def read_date(text: str, start: int, around: int) -> Value | None:
    if found := _IN_FIGURES.match(text, start):
        return _in_figures(found)
    if found := _MONTH_IN_FIGURES.match(text, start):
        date = _date(int(found[2] or found[3]), int(found[1] or found[4]), 0)
        # 2010-11 may be a season.
        unsure = bool(found[3]) and int(found[4]) == int(found[3]) % 100 + 1
        return Value(*found.span(), date, _DATE, unsure=unsure) if date else None
    if not (found := _DAY_FIRST.match(text, start) or _MONTH_FIRST.match(text, start)):
        return None
    name, day = found["month"], found["day"] and read_number(found["day"], 0)
    year = _full_year(found["year"] or found["short"] or "")
    if name.lower() in english.DOUBTFUL_DAYS and not year:
        # "May" is a month if it has a capital that no sentence would give it.
        named = name[0].isupper() and (day or around & v.AFTER_WORD)
        if not named and not (day and day.unit.dimension == v.RANK and found["day"][0].isdigit()):
            return None
    date = _date(year, english.MONTHS[name.lower()], day.figure if day else 0)
    return Value(*found.span(), date, _DATE, unsure=bool(found["short"])) if date else None


def _date(year: int, month: int, day: float) -> float:
    """0 if there is no such date."""
    return (year * 100 + month) * 100.0 + day if 1 <= month <= 12 and day <= 31 else 0.0


def _full_year(digits: str) -> int:
    year = int(digits or 0)
    return year + (2000 if year < 70 else 1900) if len(digits) == 2 else year


def _in_figures(found: re.Match[str]) -> Value | None:
    """With the year last, the day may come before the month or after it."""
    first, second, last = int(found[1]), int(found[3]), int(found[4])
    if len(found[1]) == 4:
        dates = [_date(first, second, last)] * (last > 0)
    elif len(found[4]) == 4 or (len(found[4]) == 2 and found[2] != "."):
        year = _full_year(found[4])
        dates = [_date(year, second, first), _date(year, first, second)] * (first * second > 0)
    else:
        return None
    if not (dates := [date for date in dict.fromkeys(dates) if date]):
        return None
    unsure = len(dates) > 1 or len(found[1]) < 4 > len(found[4])
    written = f"{first}/{second}/{found[4]}"
    unit = _TWO_DATES if len(dates) > 1 else _DATE
    return Value(*found.span(), dates[0], unit, other=dates[-1], unsure=unsure, written=written)


def read_clock(text: str, start: int, around: int) -> Value | None:
    """In minutes. Without "am" or "pm", 9:30 may be either."""
    found = _CLOCK.match(text, start)
    if not found or not (found["mark"] == ":" or found["half"] or found["whole"] or found["part"]):
        return None
    if found["part"] and not found["half"] and read_unit(text, found.end(), True):
        return None
    hour, half = _count(found["hour"]), (found["half"] or "").lower()
    if hour > 24 or (half and hour > 12 and not english.HALVES_OF_DAY[half]):
        return None
    minutes = int(found["minute"] or 0) + float((found["second"] or "0").replace(",", ".")) / 60
    if part := (found["part"] or "").lower():
        parts = english.FRACTIONS.get(part)
        minutes += (60 / parts if parts else _count(part)) * (-1 if found["way"] == "to" else 1)
    either = not half and 1 <= hour <= 12 and found["hour"][0] != "0" and not found["iso"]
    if half:
        small_hours = half == "at night" and hour % 12 <= _LAST_NIGHT_HOUR
        hour = hour % 12 + english.HALVES_OF_DAY[half] * (not small_hours)
    clock = Value(*found.span(), hour * 60 + minutes, Unit(v.CLOCK, 1, 0, v.CLOCK * either))
    clock.other = (clock.figure + _NOON) % _MINUTES_A_DAY
    # Whether it is on the twelve-hour dial, where leaving out "pm" is only vague.
    clock.step = float(either or bool(half))
    _add_zone(text, clock, is_stamp=bool(found["iso"] or found["second"]))
    return clock


def _count(written: str) -> float:
    number = read_number(written, 0)
    return number.figure if number else 0.0


def _add_zone(text: str, clock: Value, is_stamp: bool) -> None:
    """Outside a timestamp, 09:00-11:00 is a range."""
    zone = _ZONE.match(text, clock.end)
    assert zone is not None
    in_stamp = is_stamp and (not zone["gap"] or len(zone[0]) == len(" +0100"))
    if zone["name"] or (zone["sign"] and (in_stamp or zone[0][0] == "+")):
        offset = int(zone["hours"] or 0) * 60 + int(zone["minutes"] or 0)
        clock.other, clock.end = clock.figure, zone.end()
        clock.figure -= -offset if zone["sign"] == "-" else offset
        clock.unit = Unit(v.ZONED_CLOCK, other_dimension=v.CLOCK)


def share_with_range(low: Value, high: Value) -> None:
    """In "5 to 19 August", "August 5-19" and "9-11 am", the bare number takes the rest."""
    for bare, full, order in ((low, high, 1), (high, low, -1)):
        if bare.unit is not v.NO_UNIT or bare.figure % 1 or not 1 <= bare.figure <= 31:
            continue
        day, hour = full.figure % 100, full.figure // 60 % 12
        if full.unit is _DATE and day and (day - bare.figure) * order > 0:
            bare.figure, bare.unit = full.figure - day + bare.figure, _DATE
        elif full.unit.dimension == v.CLOCK and full.step and bare is low and bare.figure <= 12:
            # From 9 to 5 pm starts in the morning.
            half = (full.figure // _NOON + (bare.figure % 12 > hour)) % 2
            bare.figure, bare.unit = bare.figure % 12 * 60 + half * _NOON, Unit(v.CLOCK)
