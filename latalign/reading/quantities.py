"""Reads a number, however it is written, with its currency or unit.

Each reader starts at piece k, and returns the end of what it read: k if there is no such thing.
"""

from latalign.arrays import Array, Record
from latalign.compiled import subroutine
from latalign.reading import pieces as p
from latalign.reading import units as u

_GLUED_HYPHEN = p.GLUED | p.HYPHEN
_LONGEST_QUOTATION = 16


@subroutine
def past_hyphen(w: Array, k: int) -> int:
    """Where the text goes on, if piece k is a hyphen inside a word."""
    return k + int(w[k].uses & _GLUED_HYPHEN == _GLUED_HYPHEN and w[k + 1].uses & p.GLUED != 0)


@subroutine
def read_number(w: Array, k: int) -> tuple[int, float]:
    """Also its value. Thousands go into `total`; `room` is what a further word must stay below."""
    start, end, total, group, room = k, k, 0.0, 0.0, 100.0
    if w[k].uses & p.ARTICLE and not w[k + 1].uses & p.ORDINAL:
        k, room = k + 1, 0.0
    while True:
        uses, number = w[k].uses, w[k].number
        if uses & p.NUMERAL and (k == start or (uses & p.FRACTION and w[k - 1].uses & p.WHOLE)):
            group, room = group + number, 0.0
            k += w[k + 1].uses & (p.ORDINAL_ENDING | p.GLUED) == p.ORDINAL_ENDING | p.GLUED
        elif uses & p.SMALL and number < room:
            group, room = group + number, 10.0 * (number >= 20)
        elif uses & p.MAGNITUDE and (group > 0 or end == start):
            group, room = (group if end > start else 1.0) * number, 100.0 * (number > 12)
            if number >= 1000:
                total, group = total + group, 0.0
        elif uses & (p.FRACTION | p.NUMERAL) == p.FRACTION and (k > start or number == 2):
            # "Two and a half" adds, "two thirds" divides, and "half an hour" goes on past "an".
            added = end == start or w[k - 1].uses & p.ARTICLE != 0
            group, room = group + 1 / number if added else group / number, 0.0
            k += w[k + 1].uses & p.ARTICLE != 0 and w[k + 2].uses & (p.MAGNITUDE | p.UNIT) != 0
        else:
            return end, total + group
        end = k + 1
        if uses & p.ORDINAL or w[k].uses & p.ORDINAL_ENDING:
            return end, total + group
        k = past_hyphen(w, end)
        if w[k].uses & p.AND:
            k += 2 if w[k + 1].uses & p.ARTICLE and w[k + 2].uses & p.FRACTION else room >= 100


@subroutine
def _is_unit(w: Array, k: int) -> bool:
    """In "5 in a row" and in "the '5' key" there are no inches or feet."""
    uses = w[k].uses
    if uses & p.DOUBTFUL and uses & p.WORD:
        glued = uses & p.GLUED != 0
        return bool(uses & p.UNIT and (glued or w[k + 1].uses & (p.ALPHANUMERIC | p.UNIT) == 0))
    if uses & p.DOUBTFUL:
        for before in range(k - 2, k - _LONGEST_QUOTATION if k > _LONGEST_QUOTATION else 0, -1):
            if w[before].plain == 0:
                break
            if w[before].plain == w[k].plain and not w[before].uses & p.GLUED:
                return False
        return bool(uses & p.GLUED)
    return bool(uses & p.UNIT)


@subroutine
def _means_one(w: Array, k: int) -> bool:
    """As in "a week", "per kg" and "ml/h"."""
    uses, after = w[k].uses, w[k + 1].uses
    if uses & p.SLASH and not w[k - 1].uses & (p.UNIT | p.DIGITS):
        return bool(after & p.COUNTABLE)
    if uses & (p.PER | p.ARTICLE) == p.PER:
        return bool(after & p.POWER or after & (p.UNIT | p.DOUBTFUL) == p.UNIT)
    return bool(uses & p.ARTICLE and after & p.COUNTABLE)


@subroutine
def apply_unit(piece: Record, unit: Record) -> None:
    piece.dimension, piece.other_dimension = unit.dimension, unit.other_dimension
    piece.value = (piece.written + unit.offset) * unit.factor
    piece.other, piece.system = piece.written * unit.other_factor, unit.system


@subroutine
def read_quantity(w: Array, k: int, units: Array) -> int:
    start, piece = k, w[k]
    # A hyphen is a sign only if it clings to what follows, as in "-$5".
    minus = piece.uses & (p.MINUS | p.GLUED) == p.MINUS
    k += minus and (piece.uses & p.WORD != 0 or w[k + 1].uses & p.GLUED != 0)
    sign, unit = 1.0 - 2 * (k > start), w[k].unit * (w[k].uses & p.CURRENCY != 0)
    k += unit != 0
    end, number = read_number(w, k)
    if end == k:
        if k > start or not _means_one(w, k):
            return start
        end, number = k + 1, 1.0
    if w[end].uses & w[end + 2].uses & p.BRACKET and w[end + 1].number == number:
        end += 3  # as in "thirty (30) days"
    if w[end].uses & p.SHORT_MAGNITUDE and w[end - 1].uses & p.NUMERAL:
        of_money = unit != 0 or units[w[end + 1].unit].dimension >= u.MONEY
        if of_money or (w[end].number == 1000 and w[end].uses & p.GLUED):
            end, number = end + 1, number * w[end].number

    k, power = past_hyphen(w, end), 1
    if w[k].uses & p.POWER:
        power, k = int(w[k].number), k + 1 + (w[k + 1].uses & p.JOINER != 0)
    counted = not w[end - 1].uses & (p.ORDINAL | p.ORDINAL_ENDING)
    if counted and _is_unit(w, k) and (unit == 0 or units[w[k].unit].dimension >= u.MONEY):
        unit, end = w[k].unit if unit == 0 else unit, k + 1
        if w[end].uses & p.AND and w[end + 1].uses & p.ARTICLE and w[end + 2].uses & p.FRACTION:
            end, number = end + 3, number + 1 / w[end + 2].number
    piece.written, piece.unit = sign * number, unit
    apply_unit(piece, units[unit])
    if piece.dimension == u.LENGTH and power > 1:
        piece.dimension, piece.other_dimension = u.LENGTH + power - 1, 0
        piece.value *= units[unit].factor ** (power - 1)
    per = units[w[end + 1].unit]
    has_rate = piece.dimension == u.LENGTH or piece.dimension == u.DATA
    if has_rate and w[end].uses & p.PER and per.dimension == u.TIME and per.factor <= 3600:
        piece.dimension = u.SPEED if piece.dimension == u.LENGTH else u.DATA_RATE
        piece.value, piece.other_dimension, end = piece.value / per.factor, 0, end + 2
    return end
