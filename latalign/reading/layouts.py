"""The records that describe a pair to the feature functions."""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.embeddings.english import Relations

# What kind of word a token is: bits of `flags`.
STOP, PUNCTUATION, NEGATION, NUMBER, NAME, CAPITALISED, QUESTION, PASSIVE = (
    1 << bit for bit in range(8)
)
NOUN, VERB, MODIFIER = (1 << bit for bit in range(8, 11))
FUNCTION = STOP | PUNCTUATION
# Only close reading sets the rest. A clause word ends a negation's scope, a mutual one joins
# things in either order, and a trailing negation denies the word before it.
ARTICLE, BE, PREPOSITION, CLAUSE, MUTUAL, BREAK, PROPER, TRAILING = (
    1 << bit for bit in range(11, 19)
)
# What it finds out about a token in its pair. A matched token is in the other text too. A value is
# borne out if one of the other text implies it, as 48,812 does "nearly 49,000", and reversed if
# that has the opposite bound.
BORNE_OUT, REVERSED = 1 << 19, 1 << 30
VALUE, DATED, CODED, MATCHED, CONVERTED, MISSPELT, RESPELT, SHORTENED, UNSURE, AFFIXED = (
    1 << bit for bit in range(20, 30)
)

# How two words relate: bits of `relations`. HYPERNYM means that b's word is the more general.
IDENTICAL, STEM, LEMMA, PARAPHRASE, SYNONYM, HYPERNYM, HYPONYM, ANTONYM = (
    1 << bit for bit in range(8)
)
SIBLING, DERIVED, SIMILAR, COMPOUND, OPPOSITE = (1 << bit for bit in range(8, 13))
# `english.npz` holds these bits too, each one place lower, so they never move.
SHARED_SENSE, CONTRARY, ALTERNATIVE, INTERCHANGED = (1 << bit for bit in range(13, 17))
SAME_LEVEL, OTHER_LEVEL, NEGATED_FORM, VAGUER, UNDECIDED, UNEQUAL, COMPARABLE = (
    1 << bit for bit in range(17, 24)
)

# A token's `difference`. Those from DENIED to OTHER_MEMBER are conflicts.
NO_DIFFERENCE, REWORDED, CANCELLED, DENIED, OPPOSED, QUALIFIED, OTHER_QUANTITY = range(7)
OTHER_DATE, OTHER_CODE, OTHER_NAME, SWAPPED, OTHER_MEMBER, REPLACED, LEFT_OVER = range(7, 14)
# A token's `move`, if it has one.
ROTATED, DISPLACED, CONJUNCTS, BY_PASSIVE, EXCHANGED = range(1, 6)

_WORD_FIELDS = [
    ("key", np.int64),
    ("stem", np.int64),
    ("shape", np.int64),  # the key of a coarse class, such as <number>
    ("trigrams_low", np.int64),
    ("trigrams_high", np.int64),
    ("letters", np.uint64),  # the form as a polynomial, and the factor that shifts another past it
    ("shift", np.uint64),
    ("value", np.float64),  # NaN unless it is a number
    ("levels", np.int64),  # its places on `scales` such as must, should, may
    ("partner_signs", np.int64),  # of its lemma
    ("scales", np.int32),
    ("lemma", np.int32),  # in the table of English, or 0
    ("importance", np.float32),
    ("rarity", np.float32),
    ("flags", np.int32),
    ("word", np.int32),  # its row in the lexicon
    ("offers", np.int32),  # its concepts run from `offers` to `wants`, and on to `end`
    ("wants", np.int32),
    ("end", np.int32),
]
_PAIR_FIELDS = [
    ("position", np.int32),  # its index in the corpus
    ("rank", np.int32),  # how many content words precede it, or -1 for a function word
    ("partner", np.int32),  # the linked token's index in the pair, or -1
    ("best", np.float32),  # its highest similarity to the other text
    ("best_context", np.float32),
    ("toward", np.float32),  # its cosine to the other text's mean
    ("related", np.int32),  # every relation that it has to the other text
    ("before", np.int32),  # the flags of the words between it and `previous`
    ("previous", np.int32),  # its neighbours among the linked words that tell of order, or -1
    ("following", np.int32),
    ("scope", np.int32),  # the negation that governs it, or -1
    ("linked_before", np.int32),  # the nearest linked tokens of its own text, or -1
    ("linked_after", np.int32),
    ("weight", np.uint16),  # its share of its text's mean vector, out of 2**16
    ("identity", np.int16),  # as in its note
    ("kin", np.uint8),
    ("dimension", np.uint8),
    ("sorts", np.uint8),  # which sorts of words it may be related to
    ("difference", np.int8),
    ("move", np.int8),
    ("negated", np.bool_),
    ("crossed", np.bool_),  # whether its link crosses another
    ("content_behind", np.bool_),  # whether the unaligned words up to it include a content word
    ("content_ahead", np.bool_),  # or those from it on
    ("null_score", np.float64),  # NaN until it is needed
]
TOKEN = np.dtype(_WORD_FIELDS + _PAIR_FIELDS, align=True)
"""A word's facts, as in the lexicon, and then what is worked out anew for each pair."""

NOTE = np.dtype(
    [
        ("value", np.float64),  # in its dimension's base unit; a date is YYYYMMDD
        ("flags", np.int32),
        ("identity", np.int16),  # shared by the pair's equal values
        ("kin", np.uint8),  # shared by values that may be equal, and by words opposed by an affix
        ("dimension", np.uint8),  # one of `text.values.value`, or 0 if it has no value
    ]
)
"""What close reading found out about a token."""

NO_NOTES = np.zeros(0, NOTE)

CELL = np.dtype(
    [
        ("cosine", np.float32),
        ("context", np.float32),
        ("similarity", np.float32),  # the strongest evidence from any source
        ("relations", np.int32),
    ]
)

PLACE = np.dtype([("i", np.int32), ("j", np.int32)])
"""Of a cell: its word of a, and its word of b."""

TEXT = np.dtype(
    [
        ("index", np.int64),  # in the corpus
        ("question", np.int64),  # the key of its first question word, or 0
        ("focus", np.int64),  # the index in the pair of the content word after that, or -1
        ("importance", np.float64),
        ("rarity", np.float64),
        ("mean_length", np.float64),
        ("negations", np.int64),
        ("flags", np.int64),
        ("own_words", np.int64),  # how many of its words are replaced or left over
        # Of the whole pair, and kept with its first text.
        ("conflicts", np.float64),
        ("alike", np.float64),  # from 0 to 1, if conflicts are overlooked
        ("stress", np.float64),  # each difference's share of that, grown with the pair's length
        ("conflict_stress", np.float64),
    ]
)

MOST_OFFERS = 48

CONCEPT = np.dtype([("key", np.int64), ("relation", np.int64)])
"""Two words have `relation` when one wants a concept that the other offers."""


class Cues(NamedTuple):
    """The values of the features that are known before any link is chosen."""

    fields: Array
    """Each token's field."""
    words: Array
    """(token, cue)"""
    by_standing: int
    """This many of the first word cues have a weight for each way that a word may be linked."""
    field_terms: Array
    """(pair, field, term)"""
    terms: Array
    """(pair, term)"""


class Corpus(NamedTuple):
    """Tokenised pairs, with all that is known about their words."""

    sides: Array
    """For each pair, the two texts that serve as a and b."""
    first: Array
    """The tokens of text k are those from first[k] up to first[k + 1]."""
    ids: Array
    """Each token's row of `words` and `units`."""
    words: Array
    units: Array
    concepts: Array
    context: Array
    """A unit vector for each token, of width 0 without an encoder."""
    sentences: Array
    """Likewise for each text."""
    opposites: Array
    """Empty, or for each token a number that it shares only with its opposites in a glossary."""
    custom: Array
    custom_first: Array
    notes: Array
    """Empty, or a note for each token if the pairs were read closely."""
    english: Relations
    cues: Cues | None = None
    """None for plain texts, for which the code that uses them is not even compiled."""


class Options(NamedTuple):
    """What the feature functions need to know about the model."""

    symmetric: bool
    paper: bool
    """Use only the features of the `paper` method."""
    relations: int
    """The relations that count."""
    conjunctions: bool
    answer_types: bool
    close_reading: bool = False


class Pair(NamedTuple):
    """Two texts under comparison. `tokens` holds a's n, then b's m; `cells` is n by m, flat."""

    n: int
    m: int
    tokens: Array
    cells: Array
    bordered: Array
    """The cells' similarities again, n + 2 by m + 2, so that every cell has its neighbours."""
    noted: Array
    """Room to list the cells that need a closer look. A branch in each cell would cost more."""
    a: Record
    b: Record
    custom: Array
    """The users' own similarities, a row a cell and a column a source."""
    options: Options
