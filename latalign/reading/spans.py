"""Joins the pieces of one text into spans that have a value: quantities, dates, times and codes."""

from latalign.arrays import Array, Record
from latalign.compiled import subroutine
from latalign.reading import layouts as r
from latalign.reading import pieces as p
from latalign.reading import units as u
from latalign.reading.dates import read_clock, read_date
from latalign.reading.pieces import absorb
from latalign.reading.quantities import apply_unit, past_hyphen, read_quantity
from latalign.reading.signatures import BASE

_MAY_START = p.DIGITS | p.COUNT | p.FRACTION | p.MONTH | p.CURRENCY | p.MINUS | p.ARTICLE | p.PER
_CODE_LIKE = p.DIGITS | p.GLUED
_MAY_START_SPAN = _MAY_START | _CODE_LIKE | p.VERSION | p.LETTER
_FOLLOWS_ARTICLE = p.MAGNITUDE | p.FRACTION | p.COUNTABLE
_LONGEST_NUMBER = 6
_ZERO, _DOT = map(ord, "0.")


@subroutine
def _code_end(w: Array, k: int, value_end: int) -> int:
    """The end of a run without spaces that is a code, rather than the value that it starts with."""
    end, seen, groups = k, 0, 0
    while True:
        uses = w[end].uses
        # The words of "24-pack" and "mid-2024" are no part of a code.
        is_word = uses & (p.REAL | p.LONG | p.CAPITAL) == p.REAL | p.LONG and end >= value_end
        is_word |= end > value_end > k and uses & p.UNIT != 0 and w[end - 1].uses & p.SLASH != 0
        belongs = (uses & p.ALPHANUMERIC != 0 and not uses & p.UNSPACED) or end < value_end
        if is_word or not belongs or (end > k and not uses & p.GLUED):
            end -= end > k and w[end - 1].uses & p.JOINER != 0
            break
        seen, end = seen | uses, end + 1
        if w[end].uses & p.JOINER and w[end].uses & p.GLUED:
            if w[end].uses & p.DOT and not w[end + 1].uses & p.DIGITS:
                break
            end, groups = end + 1, groups + 1
    is_range = groups == 1 and w[value_end].uses & p.JOINER and w[value_end + 1].uses & p.DIGITS
    return end if seen & p.DIGITS and not (value_end > k and is_range) else k


@subroutine
def _stands_alone(w: Array, k: int) -> bool:
    """Whether a letter is a name and "once" a count, which "a", "I" and "once" mostly are not."""
    uses, before, after = w[k].uses, w[k - 1].uses, w[k + 1].uses
    if uses & p.LETTER and past_hyphen(w, k + 1) > k + 1 and w[k + 2].uses & p.LONG:
        return False
    if not uses & p.DOUBTFUL:
        return True
    if w[k].dimension == u.TIMES:
        return bool(w[k + 2].uses & p.COUNTABLE or w[k + 1].dimension or not after & p.WORD)
    if not uses & p.LETTER:
        return bool(uses & p.CAPITAL and (before or after & (p.DIGITS | p.JOINER)))
    if not before & p.WORD:
        return False
    ends_phrase = not after & (p.ALPHANUMERIC | p.UNIT) and not before & p.STOP
    if uses & p.ARTICLE:
        return bool(ends_phrase or (uses & p.CAPITAL and not before & after & p.CAPITAL))
    if uses & p.RANGE:
        return True
    labelled = before & p.LABEL and (before & p.CAPITAL or not w[k - 2].uses & (p.THE | p.ARTICLE))
    return bool(ends_phrase or (labelled and not after & p.INFINITIVE))


@subroutine
def _read_span(w: Array, k: int, units: Array) -> int:
    """Give piece k the value of the span that starts there, if any, and return the span's end."""
    piece, end = w[k], k
    uses, before = piece.uses, w[k - 1].uses
    if uses & p.VERSION and w[k + 1].uses & p.DIGITS:
        piece.dimension, piece.letters, piece.length = u.CODE, 0, 0
        return _code_end(w, k + 1, k)
    if uses & _MAY_START and (not uses & p.ARTICLE or w[k + 1].uses & _FOLLOWS_ARTICLE):
        end = read_date(w, k)
        if end == k:
            end = read_clock(w, k)
        if end > k:
            return end
        end = read_quantity(w, k, units)
    if end == k and piece.dimension and _stands_alone(w, k):
        end = k + 1
    code_end = _code_end(w, k, end) if (uses | w[k + 1].uses) & _CODE_LIKE else k
    if end == k + 1 and uses & p.NUMERAL:
        # Versions, serial numbers and zero-padded ones are spelled, not counted: 3.10 is not 3.1.
        after_name = before & (p.CAPITAL | p.STOP) == p.CAPITAL
        version = not uses & p.WHOLE and piece.number % 1 and after_name
        padded = uses & p.WHOLE and piece.spelling[0] == _ZERO and piece.length > 2
        if code_end <= end and (version or padded):
            piece.other_dimension, piece.other = u.PLAIN * (not version), piece.value
            piece.dimension = u.CODE
        elif uses & p.WHOLE and piece.length == 4 and 1500 <= piece.number < 2100:
            piece.other_dimension, piece.other = u.DATE, piece.number * 10_000
            piece.notes |= r.DATED
        elif uses & p.WHOLE and (before & (p.CAPITALS | p.LABEL) or piece.length > _LONGEST_NUMBER):
            piece.notes |= r.CODED * (not before & p.STOP)
    if code_end > end or (end == k and uses & p.LETTER and _stands_alone(w, k)):
        piece.dimension, piece.other_dimension = u.CODE, 0
        return code_end if code_end > k else k + 1
    return end


@subroutine
def _share_with_range(low: Record, high: Record, units: Array) -> None:
    """In "5-10 mg" and "5 to 19 August", the first number takes what the second has."""
    if low.dimension == u.PLAIN and not low.notes and low.value < high.written:
        if high.dimension == u.DATE:
            low.dimension, low.value = u.DATE, high.value - high.written + low.value
        elif high.dimension == units[high.unit].dimension and not high.uses & p.CURRENCY:
            apply_unit(low, units[high.unit])


@subroutine
def join_spans(w: Array, start: int, stop: int, units: Array, wanted: bool) -> None:
    k, last = start, start - 1
    while k < stop:
        piece, earlier = w[k], w[last]
        may_start = piece.uses & _MAY_START_SPAN | w[k + 1].uses & _CODE_LIKE | piece.dimension
        end = _read_span(w, k, units) if wanted and may_start else k
        if end == k:
            piece.dimension, k = 0, k + 1
            continue
        for dot in range(k + 1, end - 1):
            if w[dot].uses & p.DOT and w[dot + 1].uses & w[dot - 1].uses & p.DIGITS:
                w[dot].letters, w[dot].shift, w[dot].length = _DOT, BASE, 1
        absorb(piece, w, k + 1, end)
        piece.uses &= ~(p.STOP | p.NEGATES | p.REAL)
        gap, between = w[k - 1].last - earlier.last, w[k - 1].uses
        if gap == 1 and between & p.RANGE:
            _share_with_range(earlier, piece, units)
        # Hours and then minutes, or feet and then inches, are one quantity.
        adjacent = gap == 0 or (gap == 1 and between & p.AND != 0)
        smaller = 0 < piece.value < units[earlier.unit].factor and piece.unit != earlier.unit
        alike = earlier.dimension == piece.dimension and earlier.system == piece.system
        if adjacent and smaller and alike and u.LENGTH <= piece.dimension <= u.TIME:
            earlier.value += piece.value
            absorb(earlier, w, last + 1, k + 1)
        else:
            last = k
        k = end
