"""Joins the pieces of one text into spans that have a value."""

from latalign.arrays import Array, Record
from latalign.compiled import inlined, subroutine
from latalign.hashing import mix
from latalign.reading import layouts as r
from latalign.reading import pieces as p
from latalign.reading.pieces import absorb
from latalign.reading.signatures import BASE
from latalign.reading.stretches import Stretches
from latalign.text.values.value import CODE, DATE, WEEKDAY

_A, _DOT = map(ord, "a.")
_OF_A_WORD = p.STOP | p.NEGATES | p.REAL | p.STARTS_PHRASE | p.UPPER_HINT | p.LOWER_HINT


@subroutine
def _give_value(piece: Record, values: Array, row: int) -> None:
    found = values[row]
    piece.row, piece.dimension, piece.value, piece.form = row, found.dimension, found.value, 0
    coded = (found.dimension == CODE) | found.is_label
    dated = (found.dimension >= DATE) & (found.dimension <= WEEKDAY) | (
        found.other_dimension == DATE
    )
    piece.notes = r.VALUE | r.CODED * coded | r.DATED * dated | r.UNSURE * found.unsure
    piece.uses = piece.uses & ~_OF_A_WORD | p.VALUED


@subroutine
def join_values(w: Array, start: int, stop: int, spans: Array, stretches: Stretches) -> int:
    """Make one piece of each value, and return the new end of the text."""
    k = end = start
    row = rows_end = offset = 0
    while k < stop:
        piece, after = w[k], k + 1
        if piece.word >= 0 and stretches.numbers[piece.last] >= 0:
            number, offset = stretches.numbers[piece.last], spans[piece.last].start
            row, rows_end = stretches.first[number], stretches.first[number + 1]
        values, span = stretches.values, spans[piece.last * (piece.word >= 0)]
        if row < rows_end and piece.word >= 0 and offset + values[row].start < span.end:
            value_end, form = offset + values[row].end, piece.form
            while after < stop and w[after].word >= 0 and spans[w[after].last].start < value_end:
                if w[after].uses & p.DOT and w[after - 1].uses & w[after + 1].uses & p.DIGITS:
                    w[after].letters, w[after].shift, w[after].length = _DOT, BASE, 1
                after += 1
            last = spans[w[after - 1].last]
            _give_value(piece, values, row)
            # A token that holds more than the value, as an address may, is compared as written.
            if span.start < offset + values[row].start or last.end > value_end:
                piece.form, piece.dimension = mix(form, w[after - 1].form), CODE
                piece.notes, piece.value = r.VALUE | r.CODED, 0.0
            absorb(piece, w, k + 1, after)
            while row < rows_end and offset + values[row].start < last.end:
                row += 1
        if end < k:
            w[end] = piece
        k, end = after, end + 1
    return end


@subroutine
def mark_letters(w: Array, start: int, stop: int, values: Array) -> None:
    for k in range(start, stop):
        piece = w[k]
        if piece.dimension == 0 and w[k + 1].uses & p.SIGN and _ends_in_a_sign(w, k):
            form = mix(piece.form, w[k + 1].form)
            _give_value(piece, values, 0)
            piece.form = form
            absorb(piece, w, k + 1, k + 2)
        elif piece.uses & p.LETTER and piece.dimension == 0 and _is_a_name(w, k):
            _give_value(piece, values, int(piece.spelling[0]) - _A)


@inlined
def _ends_in_a_sign(w: Array, k: int) -> bool:
    """As C#, A+ and HIV- do, which are codes. "Pre- and post-war" has only a hyphen."""
    uses, sign, after = w[k].uses, w[k + 1].uses, w[k + 2].uses
    ends = sign & p.GLUED and not (after & p.GLUED and after & p.ALPHANUMERIC)
    is_hyphen = sign & p.HYPHEN and not uses & (p.CAPITALS | p.LETTER)
    return bool(uses & p.WORD and ends and not is_hyphen and w[k + 1].dimension == 0)


@subroutine
def _is_a_name(w: Array, k: int) -> bool:
    """Whether a letter names something, which "a" and "I" mostly do not."""
    uses, before, after = w[k].uses, w[k - 1].uses, w[k + 1].uses
    hyphenated = after & p.HYPHEN != 0 and after & w[k + 2].uses & p.GLUED != 0
    if hyphenated and w[k + 2].uses & p.LONG:
        return False
    if not uses & p.DOUBTFUL:
        return True
    if not before & p.WORD:
        return False
    ends_phrase = not after & (p.ALPHANUMERIC | p.UNIT) and not before & p.STOP
    if uses & p.ARTICLE:
        return bool(ends_phrase or (uses & p.CAPITAL and not before & after & p.CAPITAL))
    if uses & p.CROSS:
        return True
    labelled = before & p.LABEL and (before & p.CAPITAL or not w[k - 2].uses & (p.THE | p.ARTICLE))
    return bool(ends_phrase or (labelled and not after & p.INFINITIVE))
