"""Reads dates and clock times. A date is the number YYYYMMDD, with zeros for what is not given.

Each reader starts at piece k, and returns the end of what it read: k if there is no such thing.
"""

from latalign.arrays import Array, Record
from latalign.compiled import subroutine
from latalign.reading import pieces as p
from latalign.reading import units as u
from latalign.reading.quantities import past_hyphen, read_number

_MINUTES_A_DAY, _NOON = 1440, 720
_ZERO = ord("0")


@subroutine
def _date(year: float, month: float, day: float) -> float:
    """0 if there is no such date."""
    return (year * 100 + month) * 100 + day if 1 <= month <= 12 and day <= 31 else 0.0


@subroutine
def _full_year(year: float) -> float:
    return year if year >= 100 else year + (2000 if year < 70 else 1900)


@subroutine
def _from_three_numbers(piece: Record, first: float, second: float, third: float) -> bool:
    """With the year last, the day may come before the month or after it. Both are kept."""
    if first >= 1000:
        value = other = _date(first, second, third)
    else:
        year = _full_year(third)
        value, other = _date(year, second, first), _date(year, first, second)
    if value + other == 0 or first * second * third == 0 or 100 <= third < 1000:
        return False
    piece.dimension, piece.value, piece.other = u.DATE, value if value else other, other
    piece.other_dimension = u.DATE * (value * other != 0 and value != other)
    return True


@subroutine
def _read_day(w: Array, k: int) -> tuple[int, float]:
    end, day = read_number(w, k)
    return (end, day) if 1 <= day <= 31 and day == int(day) else (k, 0.0)


@subroutine
def read_date(w: Array, k: int) -> int:
    start, piece = k, w[k]
    if piece.uses & p.TRIPLE:
        return k + _from_three_numbers(piece, piece.number, piece.value, piece.other)
    if piece.uses & w[k + 2].uses & w[k + 4].uses & p.WHOLE and past_hyphen(w, k + 1) > k + 1:
        if past_hyphen(w, k + 3) > k + 3 and w[k + 4].length > 1 and past_hyphen(w, k + 5) == k + 5:
            return k + 5 * _from_three_numbers(
                piece, piece.number, w[k + 2].number, w[k + 4].number
            )
        return start

    end, day = _read_day(w, k)
    k = end + (end > k and w[end].uses & (p.OF | p.JOINER) != 0)
    month = w[k]
    if not month.uses & p.MONTH:
        return start
    end = k + 1
    k = end + (w[end].uses & p.JOINER != 0 and month.length < 5)
    if day == 0:
        k += w[k].uses & p.THE != 0
        after, day = _read_day(w, k)
        if day > 0:
            end = k = after
    k += w[k].uses & (p.COMMA | p.OF | p.HYPHEN) != 0
    year, hyphenated = w[k].number, w[k - 1].uses & w[start + 1].uses & (p.HYPHEN | p.SLASH) != 0
    if w[k].uses & p.WHOLE and (1000 <= year < 3000 or (hyphenated and w[k].length == 2)):
        end, year = k + 1, _full_year(year)
    else:
        year = 0.0
        # "May" is a month if it has a capital that no sentence would give it.
        named = month.uses & p.CAPITAL != 0 and (day > 0 or w[start - 1].uses & p.WORD != 0)
        if month.uses & p.DOUBTFUL and not named and not w[start + 1].uses & p.ORDINAL_ENDING:
            return start
    piece.dimension, piece.other_dimension = u.DATE, 0
    piece.value, piece.written = _date(year, month.number, day), day
    return end


@subroutine
def read_clock(w: Array, k: int) -> int:
    """In minutes. Without "am" or "pm", 9:30 may be either."""
    start, piece, minutes = k, w[k], 0.0
    if piece.uses & p.ISO_HOUR and w[k + 1].uses & p.COLON and w[k + 2].uses & p.DIGITS:
        rest = w[k + 2].number / (60 if w[k + 2].uses & p.CLOCK else 1)
        piece.dimension, piece.value = u.CLOCK, piece.number * 60 + rest
        return k + 3
    k += piece.uses & p.ARTICLE != 0
    if w[k].uses & p.FRACTION and w[k + 1].uses & (p.PAST | p.TO) and w[k].number > 1:
        minutes, k = (60 if w[k + 1].uses & p.PAST else -60) / w[k].number, k + 2
    elif w[k].uses & p.COUNT and w[k + 1].uses & p.PAST:
        minutes, k = w[k].number, k + 2
    elif k > start:
        return start
    uses, hour = w[k].uses, w[k].number
    if k > start and w[k + 1].uses & (p.MAGNITUDE | p.UNIT) and not w[k + 1].uses & p.DOUBTFUL:
        return start
    if uses & p.CLOCK:
        hour, minutes = hour // 60, hour % 60
    elif not (uses & p.COUNT and 1 <= hour < 13 and (k > start or w[k + 1].uses & p.MERIDIEM)):
        return start
    else:
        hour, minutes = hour // 1, minutes + round(hour % 1 * 100)
    unsure = 1 <= hour <= 12 and w[k].spelling[0] != _ZERO
    while w[k + 1].uses & p.MERIDIEM:
        k += 1
        if w[k].number >= 0 and hour <= 12:
            hour, unsure = hour % 12 + w[k].number, False
    piece.dimension, piece.other_dimension, piece.written = u.CLOCK, u.CLOCK * unsure, hour % 12
    piece.value = (hour * 60 + minutes) % _MINUTES_A_DAY
    piece.other = (piece.value + _NOON) % _MINUTES_A_DAY
    return int(k + 1)
