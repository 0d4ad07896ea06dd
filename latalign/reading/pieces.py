"""A piece is a token, or a run of tokens read as one thing, while a pair is being read closely."""

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import subroutine

# What a piece can be used for: bits of `uses`.
WORD, DIGITS, STOP, CAPITAL, CAPITALS, REAL, INFINITIVE, NEGATES = (1 << bit for bit in range(8))
HYPHEN, DOT, SLASH, PAUSE, AND, THE, ARTICLE, PER = (1 << bit for bit in range(8, 16))
LETTER, LONG, GERUND, VERB, LABEL, CROSS, DOUBTFUL, GLUED = (1 << bit for bit in range(16, 24))
"""A doubtful letter is usually a word: "a", "I". Glued means no space before it."""
ANCHOR, OPENS, CLOSES, INSIDE, UNIT, COUNTABLE = (1 << bit for bit in range(24, 30))
"""Its possible places in a value, which is looked for only around an anchor."""
UPPER_HINT, LOWER_HINT, STARTS_PHRASE, CONTRAST, PREFERENCE = (1 << bit for bit in range(30, 35))
JOINED, VALUED, DRESSED, UNSPACED, ENGLISH, FOREIGN, SIGN = (1 << bit for bit in range(35, 42))
"""A dressed word has accents or dots that its plain spelling lacks. An unspaced one is of a script
such as Chinese, in which being glued means nothing."""
RANGE_LINK, BETWEEN, FROM, BEFORE_ONE = (1 << bit for bit in range(42, 46))

ALPHANUMERIC = WORD | DIGITS
JOINER = HYPHEN | DOT | SLASH

LONGEST_SPELLING = 24
MARGIN = 8
"""Blank pieces lie before and after each text, so that rules may look about them freely."""

PIECE = np.dtype(
    [
        ("uses", np.int64),
        ("form", np.int64),  # its key; of a value, that of any token which holds more than it
        ("plain", np.int64),  # a key of its form without accents, in American spelling
        ("letters", np.uint64),  # as in a token, but hyphens, dots and slashes have none
        ("shift", np.uint64),
        ("value", np.float64),
        ("length", np.int32),  # how many letters
        ("importance", np.float32),
        ("word", np.int32),  # the row of the lexicon that stands for it; -1 once it is absorbed
        ("last", np.int32),  # its last token
        ("notes", np.int32),  # flags for its token
        ("row", np.int32),  # of the values, if `dimension` is not 0
        ("identity", np.int16),
        ("kin", np.int16),
        ("dimension", np.int16),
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
