"""Features of a link between two words. To add one, name it here and emit it below."""

import math

import numpy as np

from latalign.arrays import Record
from latalign.compiled import inlined
from latalign.features.rows import (
    WORD_PAIR,
    Family,
    begin,
    conjoin,
    emit,
    emit_bins,
    has,
    set_scales,
)
from latalign.features.spelling import spelling_overlap
from latalign.reading import layouts as r
from latalign.reading.layouts import Pair

LINK = Family(0)

ANY = LINK.add("link", "links", "Any two words are linked.")
IDENTICAL = LINK.add(
    "identical", "identity", "The linked words are the same, whatever their case.", start=1.0
)
STEM = LINK.add(
    "same stem",
    "stems",
    "The linked words differ only in their ending, as run and running.",
    start=0.3,
)
COSINE = LINK.add(
    "cosine", "vectors", "How close the vectors of two different linked words are.", start=0.8
)
COSINE_BINS = LINK.add_bins("cosine", "vectors", "The cosine of two different linked words")
CONTEXT = LINK.add(
    "context cosine", "context", "How close the encoder finds the linked words in their sentences."
)
CONTEXT_BINS = LINK.add_bins(
    "context cosine", "context", "The encoder's cosine of the linked words"
)
PARAPHRASE = LINK.add(
    "ppdb", "ppdb", "The paraphrase database lists the linked words as paraphrases.", start=0.3
)
LEMMA = LINK.add("same lemma", "wordnet", "The linked words are forms of one word, as went and go.")
SYNONYM = LINK.add("synonym", "wordnet", "WordNet lists the linked words as synonyms.", start=0.2)
KIND_OF = LINK.add(
    "one is a kind of the other",
    "wordnet",
    "One linked word names a kind of the other, as poodle and dog.",
)
HYPERNYM = LINK.add(
    "b is more general",
    "wordnet",
    "The second text's word is the more general, as poodle then dog.",
)
HYPONYM = LINK.add(
    "b is more specific",
    "wordnet",
    "The second text's word is the more specific, as dog then poodle.",
)
ANTONYM = LINK.add("antonym", "wordnet", "The linked words are opposites.", start=-0.5)
SIBLING = LINK.add(
    "kinds of the same thing",
    "wordnet",
    "The linked words are two kinds of one thing, as tea and coffee.",
)
DERIVED = LINK.add(
    "derived or similar",
    "wordnet",
    "One linked word derives from the other, or WordNet calls them similar.",
)
NOUNS = LINK.add("two nouns", "wordnet", "Both linked words are usually nouns.")
VERBS = LINK.add("two verbs", "wordnet", "Both linked words are usually verbs.")
SPELLING = LINK.add(
    "similar spelling",
    "spelling",
    "The share of three-letter runs that two different linked words have in common.",
)
COMPOUND = LINK.add(
    "part of a compound",
    "compounds",
    "One word is half of the other, as ice in ice cream and icecream.",
    start=0.3,
)
NEIGHBOURS = LINK.add(
    "similar neighbours", "neighbours", "How alike the words on either side of the link are."
)
REPLACED = LINK.add(
    "replaced between similar neighbours",
    "neighbours",
    "Unlike words stand between neighbours that match.",
)
GAP = LINK.add(
    "position gap",
    "position",
    "How far apart the linked words stand, as a share of their texts' lengths.",
)
SAME_NUMBER = LINK.add("same number", "numbers", "The linked words are the same number.")
OTHER_NUMBER = LINK.add(
    "different numbers", "numbers", "The linked words are two different numbers.", start=-0.5
)
NUMBER_RATIO = LINK.add(
    "close numbers",
    "numbers",
    "The smaller of two different linked numbers, divided by the larger.",
)
SAME_NAME = LINK.add("same name", "names", "The linked words are the same capitalised name.")
OTHER_NAME = LINK.add(
    "different names", "names", "The linked words are two different capitalised names."
)
SAME_CATEGORY = LINK.add(
    "nouns of one category",
    "wordnet",
    "Two different nouns share a broad class, such as animal or place.",
)
COMMONER = LINK.add(
    "b is commoner", "importance", "How much commoner the second text's word is than the first's."
)
LIGHTER = LINK.add(
    "b is less important",
    "importance",
    "How much less meaning the second text's word carries than the first's.",
)
FUNCTION_WORDS = LINK.add(
    "function words", "word-classes", "Both linked words are function words, such as the or of."
)
PUNCTUATION = LINK.add("punctuation", "word-classes", "Both linked tokens are punctuation.")
OTHER_FUNCTION_WORDS = LINK.add(
    "different function words", "word-classes", "The linked words are two different function words."
)
UNEQUAL = LINK.add(
    "unequal importance",
    "word-classes",
    "One of two different linked words carries far more meaning than the other.",
)
IMPORTANCE = LINK.add("importance", "importance", "How much meaning the linked words carry.")
RARITY = LINK.add("rarity", "importance", "How rare the linked words were in the training texts.")
HALF_NEGATION = LINK.add(
    "negation linked to another word",
    "negation",
    "A negation is linked to a word that is not one.",
    start=-0.5,
)
IN_NEGATED_PAIR = LINK.add(
    "similar, with one text negated",
    "negation",
    "How alike the linked words are, when only one text has a negation.",
)
UNLIKE_IN_NEGATED_PAIR = LINK.add(
    "dissimilar, with one text negated",
    "negation",
    "How unlike the linked words are, when only one text has a negation.",
)
SCOPE = LINK.add(
    "negated on one side", "negation", "Only one of the linked words closely follows a negation."
)
CROSSING = LINK.add(
    "crosses other links", "order", "How much of the texts changes sides around this link."
)
CROSSING_PASSIVE = LINK.add(
    "crosses, with one text passive",
    "order",
    "How much changes sides around this link, when only one text has a by.",
)
PIVOT = LINK.add(
    "words swap places around it",
    "order",
    "Words cross the link both ways, as around bit in dog bit man.",
    start=-1.0,
)
PIVOT_PASSIVE = LINK.add(
    "words swap around it, with one text passive",
    "order",
    "Words cross the link both ways, when only one text has a by.",
)
LEADING = LINK.add(
    "early in both texts", "position", "How near the linked words are to the start of both texts."
)
LEADING_REPLACED = LINK.add(
    "dissimilar and early in both texts",
    "position",
    "Unlike words open both texts, as when the subject differs.",
)
LEADS_ONE = LINK.add(
    "leads one text only", "position", "One linked word opens its text and the other comes later."
)
CONTINUES = LINK.add(
    "continues a run of links", "order", "The words just before these two are linked to each other."
)
JUMP = LINK.add(
    "distance from the last link",
    "order",
    "How far this link is out of step with the one before it.",
)

MOST_SOURCES = 4
SOURCE_MEANING = "What a word similarity of your own gives the linked words."
CUSTOM = min(
    LINK.add(f"source {k}", "sources", SOURCE_MEANING, start=0.5) for k in range(MOST_SOURCES)
)


@inlined
def link_features(row: Record, pair: Pair, i: int, j: int) -> None:
    """Fill `row` for the link of a's word i and b's word j."""
    x, y, cell = pair.tokens[i], pair.tokens[pair.n + j], pair.cells[i * pair.m + j]
    begin(row, i, pair.n + j)
    rarity = x.rarity / pair.a.rarity + y.rarity / pair.b.rarity
    set_scales(row, pair, x.importance + y.importance, rarity, 2)
    conjoin_linked(row, pair)
    emit(row, ANY, 1.0)
    if has(cell.relations, r.IDENTICAL):
        _same_word(row, x, y)
    else:
        _different_words(row, x, y, cell)
        _lexical_relations(row, cell.relations, pair.options.symmetric)
        emit(row, SAME_CATEGORY, x.shape == y.shape and has(x.flags & y.flags, r.NOUN))
    _word_classes(row, x, y, pair.options.symmetric)
    _surroundings(row, pair, i, j)
    _negation(row, pair, x, y, cell)
    for source in range(pair.custom.shape[1]):
        emit(row, CUSTOM + source, pair.custom[i * pair.m + j, source])


@inlined
def conjoin_linked(row: Record, pair: Pair) -> None:
    if pair.options.conjunctions:
        x, y = pair.tokens[row.a], pair.tokens[row.b]
        swap = pair.options.symmetric and x.key > y.key
        conjoin(row, WORD_PAIR, y.key if swap else x.key, x.key if swap else y.key)


@inlined
def _same_word(row: Record, x: Record, y: Record) -> None:
    emit(row, IDENTICAL, 1.0)
    emit(row, SAME_NUMBER, has(x.flags, r.NUMBER))
    emit(row, SAME_NAME, has(x.flags | y.flags, r.NAME))


@inlined
def _different_words(row: Record, x: Record, y: Record, cell: Record) -> None:
    both = x.flags & y.flags
    emit(row, COSINE, cell.cosine)
    emit_bins(row, COSINE_BINS, cell.cosine)
    emit(row, OTHER_FUNCTION_WORDS, has(both, r.STOP))
    emit(row, UNEQUAL, abs(x.importance - y.importance) / (x.importance + y.importance))
    emit(row, OTHER_NAME, has(both, r.NAME) and not has(cell.relations, r.STEM))
    if has(both, r.NUMBER):
        emit(row, OTHER_NUMBER, 1.0)
        if x.value > 0 and y.value > 0:
            emit(row, NUMBER_RATIO, x.value / y.value if x.value < y.value else y.value / x.value)
    elif not has(cell.relations, r.OPPOSITE):
        emit(row, SPELLING, spelling_overlap(x, y))


@inlined
def _lexical_relations(row: Record, relations: int, symmetric: bool) -> None:
    if has(relations, r.STEM | r.LEMMA):
        emit(row, STEM if has(relations, r.STEM) else LEMMA, 1.0)
    elif relations != 0:
        emit(row, COMPOUND, has(relations, r.COMPOUND))
        emit(row, PARAPHRASE, has(relations, r.PARAPHRASE))
        emit(row, SYNONYM, has(relations, r.SYNONYM))
        emit(row, KIND_OF, has(relations, r.HYPERNYM | r.HYPONYM))
        emit(row, HYPERNYM, has(relations, r.HYPERNYM) and not symmetric)
        emit(row, HYPONYM, has(relations, r.HYPONYM) and not symmetric)
        emit(row, ANTONYM, has(relations, r.ANTONYM))
        emit(row, SIBLING, relations & (r.SIBLING | r.SYNONYM) == r.SIBLING)
        emit(row, DERIVED, has(relations, r.DERIVED | r.SIMILAR))


@inlined
def _word_classes(row: Record, x: Record, y: Record, symmetric: bool) -> None:
    both = x.flags & y.flags
    if not symmetric:
        emit(row, COMMONER, 2 * (x.rarity - y.rarity))
        emit(row, LIGHTER, x.importance - y.importance)
    emit(row, IMPORTANCE, (x.importance + y.importance) / 2)
    emit(row, RARITY, (x.rarity + y.rarity) / 2)
    emit(row, FUNCTION_WORDS, has(both, r.STOP))
    emit(row, PUNCTUATION, has(both, r.PUNCTUATION))
    emit(row, NOUNS, has(both, r.NOUN))
    emit(row, VERBS, has(both, r.VERB))


@inlined
def neighbour_similarity(pair: Pair, i: int, j: int, step: int) -> float:
    """Of the two words `step` away. The two texts' ends match each other and nothing else."""
    return np.float64(pair.bordered[(i + 1 + step) * (pair.m + 2) + j + 1 + step])


@inlined
def position_gap(pair: Pair, i: int, j: int) -> float:
    return abs((i + 0.5) / pair.n - (j + 0.5) / pair.m)


@inlined
def _surroundings(row: Record, pair: Pair, i: int, j: int) -> None:
    cell = pair.cells[i * pair.m + j]
    left, right = neighbour_similarity(pair, i, j, -1), neighbour_similarity(pair, i, j, 1)
    emit(row, NEIGHBOURS, (left + right) / 2)
    emit(row, REPLACED, left * right * (1 - cell.similarity))
    emit(row, GAP, position_gap(pair, i, j))
    rank_a, rank_b = pair.tokens[i].rank, pair.tokens[pair.n + j].rank
    if rank_a >= 0 and rank_b >= 0:
        emit(row, LEADING, 1 / (1 + rank_a + rank_b))
        emit(row, LEADING_REPLACED, (1 - cell.similarity) / (1 + rank_a + rank_b))
        emit(row, LEADS_ONE, abs(1 / (1 + rank_a) - 1 / (1 + rank_b)))
    if cell.context != 0:
        emit(row, CONTEXT, cell.context)
        emit_bins(row, CONTEXT_BINS, cell.context)


@inlined
def one_text_negated(pair: Pair) -> bool:
    return bool((pair.a.negations > 0) != (pair.b.negations > 0))


@inlined
def _negation(row: Record, pair: Pair, x: Record, y: Record, cell: Record) -> None:
    emit(row, HALF_NEGATION, has(x.flags ^ y.flags, r.NEGATION))
    emit(row, SCOPE, x.negated != y.negated)
    if one_text_negated(pair) and not has(cell.relations, r.OPPOSITE):
        emit(row, IN_NEGATED_PAIR, cell.similarity)
        emit(row, UNLIKE_IN_NEGATED_PAIR, 1 - cell.similarity)


@inlined
def order_features(row: Record, pair: Pair) -> None:
    """Add to a chosen link's row what depends on the other chosen links."""
    x = pair.tokens[row.a]
    if x.crossed:
        from_left = from_right = 0.0
        for i in range(row.a):
            from_left += pair.tokens[i].importance * (pair.tokens[i].partner > row.b)
        for i in range(row.a + 1, pair.n):
            other = pair.tokens[i]
            from_right += other.importance * ((other.partner >= 0) & (other.partner < row.b))
        half = (pair.a.importance + pair.b.importance) / 2
        passive = has(pair.a.flags ^ pair.b.flags, r.PASSIVE)
        emit(row, CROSSING_PASSIVE if passive else CROSSING, (from_left + from_right) / half)
        emit(row, PIVOT_PASSIVE if passive else PIVOT, 2 * math.sqrt(from_left * from_right) / half)
    last = x.linked_before
    step_b = row.b - (pair.tokens[last].partner if last >= 0 else pair.n - 1)
    jump = abs(step_b - (row.a - last))
    emit(row, CONTINUES, (jump == 0) & (step_b == 1))
    emit(row, JUMP, jump / (jump + 4))
