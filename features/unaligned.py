"""Features of a word that has no link. To add one, name it here and emit it below."""

from latalign.arrays import Record
from latalign.compiled import inlined
from latalign.features.links import one_text_negated
from latalign.features.rows import (
    ANSWER,
    FAMILY_SIZE,
    LONE_WORD,
    Family,
    begin,
    conjoin,
    emit,
    has,
    set_scales,
)
from latalign.reading import layouts as r
from latalign.reading.layouts import Pair

UNALIGNED = Family(1)
SIDES = ("unaligned", "unaligned in a", "unaligned in b")
"""The family is repeated for each. A symmetric model uses the first, any other the last two."""

ANY = UNALIGNED.add("any word", "unaligned", "A word has no partner.", start=-1.0)
BEST = UNALIGNED.add(
    "best similarity",
    "unaligned",
    "How alike a word without a partner is to its closest word in the other text.",
    start=0.3,
)
IMPORTANCE = UNALIGNED.add(
    "importance", "importance", "How much meaning a word without a partner carries."
)
RARITY = UNALIGNED.add(
    "rarity", "importance", "How rare a word without a partner was in the training texts."
)
REPEATED = UNALIGNED.add(
    "also in the other text",
    "unaligned",
    "A word has no partner although the other text has it too.",
)
TOWARD = UNALIGNED.add(
    "cosine to the other text",
    "vectors",
    "How close a word without a partner is to the other text's topic.",
)
BEST_CONTEXT = UNALIGNED.add(
    "best context cosine", "context", "The encoder's best match for a word without a partner."
)
NUMBER = UNALIGNED.add("number", "numbers", "A number has no partner.")
NAME = UNALIGNED.add("name", "names", "A capitalised name has no partner.")
NEGATION = UNALIGNED.add(
    "negation", "negation", "A negation, such as not or never, has no partner.", start=-0.5
)
IN_NEGATED_TEXT = UNALIGNED.add(
    "only its text is negated",
    "negation",
    "A word has no partner, and only its own text has a negation.",
)
AGAINST_NEGATED_TEXT = UNALIGNED.add(
    "only the other text is negated",
    "negation",
    "A word has no partner, and only the other text has a negation.",
)
NEGATED = UNALIGNED.add(
    "negated", "negation", "A word without a partner closely follows a negation."
)
FUNCTION_WORD = UNALIGNED.add(
    "function word", "word-classes", "A function word, such as the or of, has no partner."
)
PUNCTUATION = UNALIGNED.add(
    "punctuation", "word-classes", "A punctuation mark has no partner.", start=0.5
)
NOUN = UNALIGNED.add("noun", "wordnet", "A noun has no partner.")
VERB = UNALIGNED.add("verb", "wordnet", "A verb has no partner.")
MODIFIER = UNALIGNED.add("adjective or adverb", "wordnet", "An adjective or adverb has no partner.")
ANTONYM = UNALIGNED.add(
    "has an antonym", "wordnet", "A word has no partner, and its opposite is in the other text."
)
COMPOUND = UNALIGNED.add(
    "part of a compound",
    "compounds",
    "A word without a partner is half of a compound in the other text.",
    start=0.5,
)
RETIRED = "answer-types"
"""No new model has this group, which did not help on dev. Released rankers do."""
FOCUS = UNALIGNED.add(
    "is a kind of what is asked",
    RETIRED,
    "A new word of an answer is a kind of what the question asks for.",
)
INSERTED = UNALIGNED.add(
    "inserted between adjacent links",
    "order",
    "A word is inserted where the other text runs straight on.",
)
FACING = UNALIGNED.add(
    "stands where the other text has its own word",
    "order",
    "A word faces another content word that has no partner either.",
)
LEADING = UNALIGNED.add(
    "early in its text",
    "position",
    "How near a word without a partner is to the start of its text.",
)
NEAR_LINK = UNALIGNED.add(
    "near a link", "order", "How close a word without a partner stands to linked words."
)


@inlined
def side_of(pair: Pair, k: int) -> int:
    return 0 if pair.options.symmetric else 1 if k < pair.n else 2


@inlined
def unaligned_features(row: Record, pair: Pair, k: int) -> None:
    """Fill `row` for the pair's token k."""
    x, in_a = pair.tokens[k], k < pair.n
    begin(row, k if in_a else -1, -1 if in_a else k)
    set_scales(row, pair, x.importance, x.rarity / (pair.a.rarity if in_a else pair.b.rarity), 1)
    conjoin_unaligned(row, pair, k)
    side = side_of(pair, k) * FAMILY_SIZE
    emit(row, side + ANY, 1.0)
    emit(row, side + BEST, x.best)
    emit(row, side + IMPORTANCE, x.importance)
    emit(row, side + RARITY, x.rarity)
    emit(row, side + TOWARD, x.toward)
    emit(row, side + BEST_CONTEXT, x.best_context)
    emit(row, side + REPEATED, has(x.related, r.IDENTICAL | r.STEM))
    emit(row, side + ANTONYM, has(x.related, r.ANTONYM))
    emit(row, side + COMPOUND, has(x.related, r.COMPOUND))
    if one_text_negated(pair) and not has(x.flags, r.NEGATION):
        own = (pair.a.negations > 0) == in_a
        emit(row, side + (IN_NEGATED_TEXT if own else AGAINST_NEGATED_TEXT), 1.0)
    emit(row, side + LEADING, 1 / (1 + x.rank) if x.rank >= 0 else 0.0)
    emit(row, side + NEGATED, x.negated)
    _word_class(row, x.flags, side)
    if pair.options.answer_types and not in_a and not has(x.flags, r.FUNCTION):
        _answer_type(row, pair, k, side)


@inlined
def conjoin_unaligned(row: Record, pair: Pair, k: int) -> None:
    if pair.options.conjunctions:
        conjoin(row, LONE_WORD + side_of(pair, k), pair.tokens[k].key, 0)


@inlined
def _word_class(row: Record, flags: int, side: int) -> None:
    emit(row, side + NUMBER, has(flags, r.NUMBER))
    emit(row, side + NAME, has(flags, r.NAME))
    emit(row, side + NEGATION, has(flags, r.NEGATION))
    emit(row, side + FUNCTION_WORD, has(flags, r.STOP))
    emit(row, side + PUNCTUATION, has(flags, r.PUNCTUATION))
    emit(row, side + NOUN, has(flags, r.NOUN))
    emit(row, side + VERB, has(flags, r.VERB))
    emit(row, side + MODIFIER, has(flags, r.MODIFIER))


@inlined
def _answer_type(row: Record, pair: Pair, k: int, side: int) -> None:
    """Whether this new word of a candidate is the kind of thing that the question asks for."""
    x = pair.tokens[k]
    if pair.a.question != 0:
        conjoin(row, ANSWER, pair.a.question, x.shape)
        conjoin(row, ANSWER, pair.a.question, x.key)
    if pair.a.focus >= 0:
        conjoin(row, ANSWER, pair.tokens[pair.a.focus].key, x.shape)
        relations = pair.cells[pair.a.focus * pair.m + k - pair.n].relations
        emit(row, side + FOCUS, has(relations, r.HYPONYM))


@inlined
def placement_features(row: Record, pair: Pair, k: int) -> None:
    """Add to an unaligned word's row what depends on the chosen links."""
    x, side = pair.tokens[k], side_of(pair, k) * FAMILY_SIZE
    before, after = x.linked_before, x.linked_after
    other_first, other_end = (pair.n, pair.n + pair.m) if k < pair.n else (0, pair.n)
    rightwards = pair.tokens[before].partner + 1 if before >= 0 else other_first
    leftwards = pair.tokens[after].partner - 1 if after >= 0 else other_end - 1
    emit(row, side + INSERTED, (before >= 0) & (after >= 0) & (rightwards == leftwards + 1))
    facing = int(rightwards < other_end and pair.tokens[rightwards].content_ahead)
    facing += leftwards >= other_first and pair.tokens[leftwards].content_behind
    emit(row, side + FACING, facing / 2 * (x.rank >= 0))
    emit(row, side + NEAR_LINK, ((before >= 0) / (k - before) + (after >= 0) / abs(after - k)) / 2)
