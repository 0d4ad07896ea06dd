"""A piece is a token, or a run of tokens read as one thing, while a pair is being read closely."""

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import subroutine

# What a piece can be used for: bits of `uses`.
WORD, DIGITS, STOP, CAPITAL, CAPITALS, REAL, INFINITIVE, NEGATES = (1 << bit for bit in range(8))
NUMERAL, WHOLE, SMALL, MAGNITUDE, SHORT_MAGNITUDE, FRACTION, ORDINAL, ORDINAL_ENDING = (
    1 << bit for bit in range(8, 16)
)
UNIT, CURRENCY, COUNTABLE, POWER, PER, MINUS, RANGE, ARTICLE = (1 << bit for bit in range(16, 24))
MONTH, CLOCK, TRIPLE, MERIDIEM, PAST, TO, ISO_HOUR, COLON = (1 << bit for bit in range(24, 32))
HYPHEN, DOT, SLASH, COMMA, AND, OF, THE, LETTER = (1 << bit for bit in range(32, 40))
DOUBTFUL, LABEL, VERSION, STARTS_PHRASE, GLUED, LONG, JOINED = (1 << bit for bit in range(40, 47))
"""A doubtful word is usually something else: "in", "may", "a". Glued means no space before it."""
BRACKET, DRESSED, GERUND, UNSPACED = (1 << bit for bit in range(47, 51))
"""A dressed word has accents or dots that its plain spelling lacks. An unspaced one is of a script
such as Chinese, in which being glued means nothing."""

ALPHANUMERIC = WORD | DIGITS
JOINER = HYPHEN | DOT | SLASH
COUNT = NUMERAL | SMALL | MAGNITUDE

LONGEST_SPELLING = 24
MARGIN = 8
"""Blank pieces lie before and after each text, so that rules may look about them freely."""

PIECE = np.dtype(
    [
        ("uses", np.int64),
        ("plain", np.int64),  # a key of its form without accents, in American spelling
        ("letters", np.uint64),  # as in a token, but hyphens, dots and slashes have none
        ("shift", np.uint64),
        ("length", np.int32),  # how many letters
        ("importance", np.float32),
        ("number", np.float64),  # what it contributes to a number, a date or a time
        ("word", np.int32),  # the row of the lexicon that stands for it; -1 once it is absorbed
        ("last", np.int32),  # its last token
        ("notes", np.int32),  # flags for its token
        ("identity", np.int16),
        ("kin", np.int16),
        # Its value, if `dimension` is not 0. Some can be read in another way too.
        ("dimension", np.int16),
        ("other_dimension", np.int16),
        ("system", np.int16),  # conversions between systems of units are rounded
        ("unit", np.int16),  # its row of the units, if it can be one
        ("value", np.float64),
        ("other", np.float64),
        ("written", np.float64),  # the number before its unit was applied
        ("spelling", np.uint8, (LONGEST_SPELLING,)),  # without accents; empty unless it is Latin
    ],
    align=True,
)


@subroutine
def absorb(head: Record, pieces: Array, start: int, end: int) -> None:
    """Add these pieces to `head`. The most important word of them all will stand for it."""
    for k in range(start, end):
        piece = pieces[k]
        if piece.word >= 0:
            fits = head.length + piece.length < LONGEST_SPELLING
            for letter in range(piece.length * fits):
                head.spelling[head.length + letter] = piece.spelling[letter]
            head.letters = head.letters * piece.shift + piece.letters
            head.shift *= piece.shift
            head.length += piece.length
            head.uses |= JOINED | piece.uses & (DIGITS | CAPITALS)
            head.last = piece.last
            if piece.importance > head.importance:
                head.word, head.importance = piece.word, piece.importance
            piece.word, piece.letters, piece.shift, piece.length = -1, 0, 1, 0
