"""Features of the pair as a whole. To add one, name it here and emit it below."""

import math

from latalign.arrays import Record
from latalign.compiled import inlined, subroutine
from latalign.features.links import one_text_negated
from latalign.features.rows import SCALE_COUNT, Family, begin, emit, has, larger
from latalign.reading import layouts as r
from latalign.reading.layouts import Pair

WHOLE_PAIR = Family(4)

BIAS = WHOLE_PAIR.add("bias", "bias", "The same amount for every pair.")
MEANS = WHOLE_PAIR.add(
    "cosine of the texts' means",
    "means",
    "How close the two texts' average word vectors are.",
    start=0.5,
)
SENTENCES = WHOLE_PAIR.add(
    "cosine of the encoded texts",
    "context",
    "How close the encoder finds the two whole texts.",
    start=1.0,
)
SENTENCES_SQUARED = WHOLE_PAIR.add(
    "cosine of the encoded texts, squared",
    "context",
    "The encoder's closeness again, counting most when it is high.",
)
NEGATION = WHOLE_PAIR.add("negation on one side only", "negation", "Only one text has a negation.")
NEGATION_OF_SAME = WHOLE_PAIR.add(
    "one text negates the other",
    "negation",
    "Only one text has a negation, and one contains the other's words.",
    start=-1.0,
)
NEGATED_CONTAINED = WHOLE_PAIR.add(
    "the other contains the negated text",
    "negation",
    "Only one text has a negation, and the other has all its words.",
)
NEGATION_OF_SIMILAR = WHOLE_PAIR.add(
    "one text is negated, times their cosine",
    "negation",
    "How close the texts' topics are, when only one has a negation.",
)
ALIKE = WHOLE_PAIR.add(
    "each text is contained in the other",
    "coverage",
    "Nearly every word of each text has a match in the other.",
)
BOTH_NEGATED = WHOLE_PAIR.add("negation on both sides", "negation", "Both texts have a negation.")
CONTAINED = WHOLE_PAIR.add(
    "one text is contained in the other",
    "coverage",
    "Nearly every word of one text has a match in the other.",
)
B_CONTAINED = WHOLE_PAIR.add(
    "b is contained in a",
    "coverage",
    "Nearly every word of the second text has a match in the first.",
)
WORST_MISS = WHOLE_PAIR.add(
    "weightiest word without a match",
    "coverage",
    "The importance of the weightiest word that nothing matches.",
)
MUTUAL_MISS = WHOLE_PAIR.add(
    "each text has a word without a match",
    "coverage",
    "Both texts have a weighty word that nothing matches.",
)
LENGTH = WHOLE_PAIR.add(
    "length", "length", "How much longer than two ordinary sentences the pair is."
)
LENGTH_GAP = WHOLE_PAIR.add("unequal length", "length", "How much the texts differ in length.")
NUMBERS = WHOLE_PAIR.add(
    "each text has a number of its own", "numbers", "Each text has a number that the other lacks."
)
B_FOLLOWS = WHOLE_PAIR.add(
    "b follows from a",
    "implication",
    "The first text has each content word of the second, or a narrower one.",
)
ONE_FOLLOWS = WHOLE_PAIR.add(
    "one text follows from the other",
    "implication",
    "One text has each content word of the other, or a narrower one.",
)
BOTH_FOLLOW = WHOLE_PAIR.add(
    "each text follows from the other",
    "implication",
    "Each text has every content word of the other, or a narrower one.",
)
DENIED = WHOLE_PAIR.add(
    "the negated text follows from the other",
    "implication",
    "Only one text has a negation, and the other implies what it denies.",
)
B_NEGATED = WHOLE_PAIR.add("only b is negated", "negation", "Only the second text has a negation.")
OPPOSED = WHOLE_PAIR.add(
    "opposite words in texts otherwise alike",
    "implication",
    "The texts have opposite words and otherwise say the same.",
)

_TYPICAL_LENGTH = 24
_SAME_WORD = r.IDENTICAL | r.STEM | r.LEMMA | r.COMPOUND | r.OPPOSITE


@subroutine
def pair_features(row: Record, pair: Pair, means: float, sentences: float) -> None:
    """Fill `row`, given the cosines of the mean word vectors and of the encoded sentences."""
    begin(row, -1, -1)
    for scale in range(SCALE_COUNT):
        row.scales[scale] = scale == 0
    emit(row, BIAS, 1.0)
    emit(row, MEANS, means)
    emit(row, SENTENCES, sentences)
    emit(row, SENTENCES_SQUARED, sentences * sentences)

    covered_a, miss_a, number_a = _coverage(pair, 0, pair.n, pair.a.importance)
    covered_b, miss_b, number_b = _coverage(pair, pair.n, pair.n + pair.m, pair.b.importance)
    contained = larger(covered_a, covered_b) ** 4
    emit(row, CONTAINED, contained)
    emit(row, B_CONTAINED, 0.0 if pair.options.symmetric else covered_b**4)
    emit(row, WORST_MISS, larger(miss_a, miss_b))
    emit(row, MUTUAL_MISS, math.sqrt(miss_a * miss_b))
    emit(row, NUMBERS, number_a and number_b)
    if one_text_negated(pair):
        emit(row, NEGATION, 1.0)
        emit(row, NEGATION_OF_SAME, contained)
        emit(row, NEGATED_CONTAINED, (covered_a if pair.a.negations > 0 else covered_b) ** 4)
        emit(row, NEGATION_OF_SIMILAR, means)
    emit(row, ALIKE, (covered_a * covered_b) ** 4)
    emit(row, BOTH_NEGATED, pair.a.negations > 0 and pair.b.negations > 0)

    _implication(row, pair, contained)

    total = pair.n + pair.m
    emit(row, LENGTH, (total - _TYPICAL_LENGTH) / (total + _TYPICAL_LENGTH))
    emit(row, LENGTH_GAP, abs(pair.n - pair.m) / (total + 1))


@inlined
def _coverage(pair: Pair, first: int, end: int, importance: float) -> tuple[float, float, bool]:
    """How much of a text the other has, its worst miss, and whether a number is missing."""
    covered, worst, lacks_number = 0.0, 0.0, False
    for k in range(first, end):
        x = pair.tokens[k]
        # A text that only denies the other is still about the same thing.
        denies = has(x.flags, r.NEGATION) or has(x.related, r.OPPOSITE)
        covered += x.importance * (1.0 if denies else x.best)
        worst = larger(worst, x.importance * (1 - x.best))
        lacks_number |= has(x.flags, r.NUMBER) and not has(x.related, r.IDENTICAL)
    return covered / importance, worst, lacks_number


@inlined
def _implication(row: Record, pair: Pair, contained: float) -> None:
    a_follows, opposed_a = _follows(pair, 0, pair.n, r.HYPONYM)
    b_follows, opposed_b = _follows(pair, pair.n, pair.n + pair.m, r.HYPERNYM)
    emit(row, OPPOSED, (opposed_a and opposed_b) * contained)
    if one_text_negated(pair):
        emit(row, DENIED, a_follows if pair.a.negations > 0 else b_follows)
        emit(row, B_NEGATED, pair.b.negations > 0 and not pair.options.symmetric)
    else:
        emit(row, B_FOLLOWS, 0.0 if pair.options.symmetric else b_follows)
        emit(row, ONE_FOLLOWS, larger(a_follows, b_follows))
        emit(row, BOTH_FOLLOW, a_follows * b_follows)


@subroutine
def _follows(pair: Pair, first: int, end: int, more_general: int) -> tuple[float, bool]:
    """Near 1 if the other text implies each content word; and whether it opposes any."""
    follows, opposed = 1.0, False
    for k in range(first, end):
        x = pair.tokens[k]
        counts = (x.rank >= 0) & (not has(x.related, _SAME_WORD))
        opposed |= counts & has(x.related, r.ANTONYM)
        implied = 0.8 if has(x.related, more_general | r.SYNONYM) else 0.2 + 0.4 * x.best
        follows *= 1 + counts * (implied - 1)
    return follows, opposed
