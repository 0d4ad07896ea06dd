"""A claim laid out against its candidates: what is known of each word, and of each two, as bits.

Saved models have weights for these bits, so a released bit never changes its meaning.
"""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.checking.passages import TOPICS, Passage
from latalign.checking.stances import BIT
from latalign.checking.wordings import ALIKE, OTHERWISE, worded
from latalign.compiled import inlined, kernel, subroutine
from latalign.features.rows import has
from latalign.reading import layouts as r
from latalign.text.values.value import CODE

VECTOR_WIDTH = 128
WORD = np.dtype(
    [
        ("bits", np.int32, 3),  # its flags, its stance, and its marks
        ("rank", np.int32),  # of its candidate
        ("start", np.int32),  # its offsets there
        ("end", np.int32),
        ("stem", np.int64),
        ("figure", np.float64),
        ("vector", np.int8, VECTOR_WIDTH),
    ]
)
FLAGS, STANCES, MARKS = range(3)

# A word's marks. Those below them tell its `difference`.
NEGATED, FIGURE, WEIGHTY, IN_CONTEXT, IN_FIRST, IN_EVIDENCE = (1 << bit for bit in range(14, 20))
OPENS, FOLLOWS, IN_SAME_BLOCK, ASKED, CONTINUED, BESIDE = (1 << bit for bit in range(20, 26))

_RELATIONS = (
    r.IDENTICAL,
    r.STEM | r.LEMMA | r.COMPOUND | r.SAME_LEVEL,
    r.SYNONYM | r.DERIVED | r.SIMILAR,
    r.PARAPHRASE | r.INTERCHANGED | r.SHARED_SENSE,
    r.HYPERNYM,
    r.HYPONYM,
    r.SIBLING,
    r.ALTERNATIVE,
    r.ANTONYM | r.CONTRARY | r.NEGATED_FORM,
    r.OTHER_LEVEL,
    r.VAGUER | r.UNDECIDED,
    r.UNEQUAL,
    r.COMPARABLE,
)
_COSINES = (0.15, 0.3, 0.45, 0.65)

# How a word of the evidence and a word of the claim relate. The bits below tell `_RELATIONS`,
# and those above them which of the `_COSINES` theirs exceeds.
UNEQUAL, COMPARABLE, LINKED, WORDED_ALIKE, WORDED_OTHERWISE = (1 << bit for bit in range(11, 16))
SAME_STANCE, RIVAL_STANCE, SAME_STEM, SAME_FIGURE, LARGER = (1 << bit for bit in range(16, 21))
SMALLER, CLOSE, NAMES, ONE_NEGATED, SAYS, RESEMBLES, RIVALS = (1 << bit for bit in range(21, 28))
CELL_BITS = 32

_AGREEING = r.IDENTICAL | r.STEM | r.LEMMA | r.SAME_LEVEL | r.COMPOUND
_AKIN = r.SYNONYM | r.DERIVED | r.SIMILAR | r.PARAPHRASE | r.INTERCHANGED | r.HYPERNYM
_OPPOSING = r.ANTONYM | r.CONTRARY | r.ALTERNATIVE | r.OTHER_LEVEL | r.NEGATED_FORM
_TELLING = ~(BIT["with"] | BIT["done"] | BIT["stated"])
_ROUNDING, _WEIGHTY, _VECTOR_SHIFT = 0.25, 0.5, 6


class Grid(NamedTuple):
    claim: Array
    """Its words, each a `WORD`."""
    evidence: Array
    """The tokens of its candidates, in the order of the sources."""
    cells: Array
    """(word, token)"""


def new_words(units: Array, ids: Array, stems: Array, claims: Array, topics: Passage) -> Array:
    """A `WORD` for each of the `ids`, yet to be described, with what its claim's `topics` have."""
    words = np.zeros(len(claims), WORD)
    _fill(units, ids, stems, claims, topics.facts.words["stem"][topics.ids], topics.first, words)
    return words


@kernel
def _fill(
    units: Array, ids: Array, stems: Array, claims: Array, topics: Array, first: Array, words: Array
) -> None:
    for k in range(len(words)):
        word, unit = words[k], units[ids[k]]
        for place in range(VECTOR_WIDTH):
            word.vector[place] = min(max(unit[place] >> _VECTOR_SHIFT, -127), 127)
        for place, mark in enumerate((ASKED, CONTINUED, BESIDE)):
            found, topic = False, TOPICS * claims[k] + place
            for other in range(first[topic], first[topic + 1]):
                found |= topics[other] == stems[k]
            word.bits[MARKS] |= mark * found


def opening(blocks: Array, before: int, number: int) -> int:
    """The marks of a premise's first token, given the candidate `before` it in the sources."""
    together = before >= 0 and blocks[before] == blocks[number]
    return OPENS | FOLLOWS * (number == before + 1) | IN_SAME_BLOCK * bool(together)


@inlined
def describe(token: Record, stance: Record, word: Record) -> None:
    """Add to a `WORD` what its pair showed of its token."""
    word.bits[FLAGS] = token.flags
    word.bits[MARKS] |= 1 << token.difference | NEGATED * (token.scope >= 0)
    word.bits[MARKS] |= WEIGHTY * (token.importance > _WEIGHTY) | FIGURE * (stance.figure >= 0)
    word.bits[STANCES], word.stem, word.figure = stance.own, stance.stem, stance.figure


@subroutine
def related(x: Record, y: Record, cell: Record, of_x: Record, of_y: Record) -> int:
    """The bits of the evidence's token x against the claim's token y, each with its stance."""
    bits, relations, wording = 0, cell.relations, worded(of_x.meanings, of_y.meanings)
    for place in range(len(_RELATIONS)):
        bits |= has(relations, _RELATIONS[place]) << place
    for place in range(len(_COSINES)):
        bits |= (cell.cosine > _COSINES[place]) << (CELL_BITS - len(_COSINES) + place)
    bits |= WORDED_ALIKE * (wording == ALIKE) | WORDED_OTHERWISE * (wording == OTHERWISE)
    bits |= SAME_STANCE * has(of_x.own & of_y.own, _TELLING)
    bits |= RIVAL_STANCE * has(of_x.own, of_y.opposed)
    bits |= SAME_STEM * (of_x.stem == of_y.stem) | SAME_FIGURE * (of_x.figure == of_y.figure)
    bits |= NAMES * (has(x.flags & y.flags, r.CAPITALISED) and has(x.flags | y.flags, r.PROPER))
    bits |= ONE_NEGATED * ((x.scope >= 0) != (y.scope >= 0))
    says, akin = has(relations, _AGREEING), has(relations, _AKIN)
    if has(x.flags | y.flags, r.VALUE):
        alike = x.dimension == y.dimension != CODE and has(x.flags & y.flags, r.VALUE)
        close = alike and abs(x.value - y.value) <= _ROUNDING * abs(y.value)
        bits |= LARGER * (alike and x.value > y.value) | SMALLER * (alike and x.value < y.value)
        bits |= CLOSE * close
        # A value that the sentence has exactly is no rounding of another one there.
        rounds = has(relations, r.VAGUER) or (close and not has(y.flags, r.MATCHED))
        says = has(relations, r.IDENTICAL) or (has(y.flags, r.BORNE_OUT) and rounds)
        akin = has(relations, r.VAGUER) or (alike and x.value == y.value)
        akin |= has(bits, SAME_FIGURE) and not has(relations, r.UNEQUAL)
        opposed = has(x.flags & y.flags, r.VALUE) and not akin
    else:
        opposed = has(relations, _OPPOSING) or has(bits, WORDED_OTHERWISE | RIVAL_STANCE | NAMES)
        akin = has(bits, WORDED_ALIKE | SAME_STANCE) or (akin and not opposed)
    return int(bits | SAYS * says | RESEMBLES * (says or akin) | RIVALS * (opposed and not says))
