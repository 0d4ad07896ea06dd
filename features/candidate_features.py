"""The feature set for gold links: those of a candidate link, each for a whole batch at once.

Models save the names, so a feature that has been released never changes its meaning or its order.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.features.candidates import Candidates, Shapes, Words
from latalign.features.catalogue import FeatureSet
from latalign.features.rows import JOINS_AFTER, JOINS_BEFORE, UNLIKE, WORD_PAIR, Feature
from latalign.features.spelling import spelling_overlap
from latalign.reading import layouts as r


class Column(NamedTuple):
    name: str
    group: str
    meaning: str
    values: Array
    """One for each candidate, or (end, candidate) where it describes either end of the link."""


ANY_LINK = 0
"""The number of the feature that every candidate has."""
ABSENT = -1
"""The template of a conjunction that a candidate does not have."""

# So that a handful of pairs starts from a reasonable aligner.
_START = {
    "link": -2.5,
    "similarity": 4.0,
    "similar words before": 1.5,
    "similar words after": 1.5,
    "position gap": -2.5,
    "function word": -0.5,
    "rival links": -1.0,
}

_SAME_ROOT = r.IDENTICAL | r.STEM | r.LEMMA
_RELATIONS = (
    ("same stem", "stems", r.STEM | r.LEMMA, "The words are forms of one word."),
    ("part of a compound", "compounds", r.COMPOUND, "One word is half of the other."),
    ("ppdb", "ppdb", r.PARAPHRASE, "The paraphrase database lists the words as paraphrases."),
    ("synonym", "wordnet", r.SYNONYM, "WordNet lists the words as synonyms."),
    (
        "one is a kind of the other",
        "wordnet",
        r.HYPERNYM | r.HYPONYM,
        "One word names a kind of the other.",
    ),
    ("antonym", "wordnet", r.ANTONYM, "The words are opposites."),
    ("kinds of the same thing", "wordnet", r.SIBLING, "The words are two kinds of one thing."),
    (
        "derived or similar",
        "wordnet",
        r.DERIVED | r.SIMILAR,
        "One word derives from the other, or WordNet calls them similar.",
    ),
)
_CLASSES = (
    ("function word", "word-classes", r.STOP),
    ("punctuation", "word-classes", r.PUNCTUATION),
    ("capitalised", "names", r.CAPITALISED),
    ("noun", "wordnet", r.NOUN),
    ("verb", "wordnet", r.VERB),
    ("modifier", "wordnet", r.MODIFIER),
    ("negation", "negation", r.NEGATION),
    ("number", "numbers", r.NUMBER),
)
_CLASSES_OF_NEIGHBOURS = _CLASSES[:5]
_DIRECTIONS = (("before", -1), ("after", 1))


@cache
def candidate_catalogue() -> FeatureSet:
    features = (Feature(*column[:3], _START.get(column.name, 0.0)) for column in _empty_columns())
    return FeatureSet(dict(enumerate(features)))


@cache
def two_ended() -> Array:
    """For each feature, whether it has a value for each end."""
    return np.array([column.values.ndim == 2 for column in _empty_columns()])


def _empty_columns() -> list[Column]:
    nothing, zero = np.zeros(0, np.int64), np.zeros(1, np.int64)
    words = Words(Shapes(nothing.reshape(0, 2), zero, zero), np.zeros(0, r.TOKEN))
    none = Candidates(words, nothing, nothing.reshape(2, 0))
    of_words = word_features(none, np.zeros(0, r.CELL))
    return [*of_words, *pass_features(none, np.zeros(0), np.zeros(0, np.bool_))]


def conjoin(candidates: Candidates, linked: Array) -> Array:
    """(candidate, conjunction, part): a template or `ABSENT`, and the keys of up to two words."""
    words, x = candidates.words, candidates.x
    keys = words.facts["key"][x]
    rival = words.partners(x[:, linked])[candidates.y]
    before, after = ((rival != words.edge) & (rival == words.step(x, by)) for by in (-1, 1))
    of_each_end = {UNLIKE: keys != keys[::-1], JOINS_BEFORE: before, JOINS_AFTER: after}
    found = np.zeros((x.shape[1], 1 + 2 * len(of_each_end), 3), np.int64)
    found[:, 0, 0], found[:, 0, 1:] = WORD_PAIR, np.sort(keys.T)
    for k, (template, holds) in enumerate(of_each_end.items()):
        own = found[:, 2 * k + 1 : 2 * k + 3]
        own[:, :, 0] = np.where(holds, template, ABSENT).T
        own[:, :, 1] = np.where(holds, keys, 0).T
    return found


def word_features(candidates: Candidates, cells: Array) -> Iterator[Column]:
    """What is known before any link is chosen."""
    yield Column("link", "links", "Any two words are linked.", np.ones(len(candidates.cells)))
    yield from _likeness(candidates, cells[candidates.cells])
    yield from _each_word(candidates, cells[candidates.cells])
    yield from _neighbours(candidates, np.append(cells["similarity"], np.array([0, 1], np.float32)))


def _likeness(candidates: Candidates, cell: Array) -> Iterator[Column]:
    facts, x = candidates.words.facts, candidates.x
    same = cell["relations"] & r.IDENTICAL != 0
    flags = facts["flags"][x]
    yield Column(
        "similarity",
        "links",
        "The strongest evidence from any source that the words are alike.",
        cell["similarity"],
    )
    yield Column("identical", "identity", "The words are the same.", same)
    yield Column(
        "identical function words",
        "identity",
        "The words are the same function word.",
        same & (flags[0] & r.FUNCTION != 0),
    )
    yield Column(
        "identical punctuation",
        "identity",
        "The tokens are the same punctuation mark.",
        same & (flags[0] & r.PUNCTUATION != 0),
    )
    yield Column(
        "cosine",
        "vectors",
        "How close the vectors of two different words are.",
        cell["cosine"] * ~same,
    )
    for level in (0.1, 0.2, 0.35, 0.55):
        ramp = np.clip(5 * (cell["cosine"] - level), 0, 1)
        yield Column(
            f"cosine above {level}",
            "vectors",
            f"The cosine of two different words is above {level}.",
            ramp * ~same,
        )
    yield Column(
        "context cosine",
        "context",
        "How close the encoder finds the words in their sentences.",
        cell["context"],
    )
    for name, group, bits, meaning in _RELATIONS:
        yield Column(name, group, meaning, (cell["relations"] & bits != 0) & ~same)
    overlaps = np.empty(len(cell))
    _compare_spellings(facts, np.ascontiguousarray(x.T), overlaps)
    yield Column(
        "similar spelling",
        "spelling",
        "The share of three-letter runs that two different words have in common.",
        overlaps * ~same,
    )
    for name, group, bit in _CLASSES:
        yield Column(
            f"both: {name}",
            group,
            f"Both words are of the class '{name}'.",
            (flags & bit != 0).all(axis=0),
        )


@kernel
def _compare_spellings(facts: Array, ends: Array, overlaps: Array) -> None:
    for k in range(len(ends)):
        overlaps[k] = spelling_overlap(facts[ends[k, 0]], facts[ends[k, 1]])


def _each_word(candidates: Candidates, cell: Array) -> Iterator[Column]:
    words, x = candidates.words, candidates.x
    facts = words.facts
    for name, group, bit in _CLASSES:
        yield Column(name, group, f"A word is of the class '{name}'.", facts["flags"][x] & bit != 0)
    importance, best = facts["importance"][x], facts["best"][x]
    yield Column("importance", "importance", "How much meaning each word carries.", importance)
    yield Column(
        "unequal importance",
        "importance",
        "One word carries far more meaning than the other.",
        abs(importance[0] - importance[1]),
    )
    yield Column(
        "rarity", "importance", "How rare each word was in the training texts.", facts["rarity"][x]
    )
    yield Column(
        "best similarity on offer",
        "links",
        "How alike each word is to its closest in the other text.",
        best,
    )
    yield Column(
        "short of the best similarity",
        "links",
        "How much more alike a word is to another than to this partner.",
        best - cell["similarity"],
    )
    yield Column(
        "most similar word",
        "links",
        "The partner is the word's closest in the other text.",
        best <= cell["similarity"],
    )
    elsewhere = (facts["related"][x] & _SAME_ROOT != 0) & (cell["relations"] & _SAME_ROOT == 0)
    yield Column(
        "the same word is elsewhere",
        "identity",
        "The other text has the same word, but not at this place.",
        elsewhere,
    )
    _, kind, count = np.unique(facts["key"] ^ words.text, return_inverse=True, return_counts=True)
    yield Column(
        "repeated word",
        "identity",
        "A word occurs several times in its own text.",
        1 - 1 / count[kind[x]],
    )
    position = (words.index[x] + 0.5) / words.length[x]
    yield Column(
        "position gap",
        "position",
        "How far apart the words stand, as a share of their texts' lengths.",
        abs(position[0] - position[1]),
    )
    # Capped, so that a model trained on sentences stays in its range on a page of text.
    yield Column(
        "text length",
        "position",
        "How long each word's text is.",
        np.log(np.minimum(words.length[x], 60) / 20),
    )


def _neighbours(candidates: Candidates, similarity: Array) -> Iterator[Column]:
    words, x, y = candidates.words, candidates.x, candidates.y
    for where, by in _DIRECTIONS:
        beside = words.step(x, by)
        content = words.nearest(words.content, by)[x]
        for name, which, ends in (
            (f"similar words {where}", f"the words just {where}", beside),
            (f"similar words two {where}", f"the words two places {where}", words.step(x, 2 * by)),
            (f"similar content words {where}", f"the nearest content words {where}", content),
            (f"word {where} is like the partner", f"the word {where} and the partner", (beside, y)),
        ):
            yield Column(
                name, "neighbours", f"How alike {which} are.", similarity[words.cell(*ends)]
            )
        yield Column(
            f"no word {where}",
            "position",
            f"The text has no word {where} this one.",
            beside == words.edge,
        )
        yield Column(
            f"word {where} has a match",
            "neighbours",
            f"How alike the word {where} is to anything in the other text.",
            words.facts["best"][beside],
        )
        for name, group, bit in _CLASSES_OF_NEIGHBOURS:
            yield Column(
                f"word {where}: {name}",
                group,
                f"The word {where} is of the class '{name}'.",
                words.facts["flags"][beside] & bit != 0,
            )


def pass_features(candidates: Candidates, belief: Array, linked: Array) -> Iterator[Column]:
    """What the last pass made of the other candidates: their probabilities, and its matching."""
    words, x, y = candidates.words, candidates.x, candidates.y
    beliefs = candidates.spread(belief.astype(np.float32), both_edges=1.0)
    total = np.bincount(x.ravel(), np.tile(belief, 2), len(words.text))
    partner = words.partners(x[:, linked])
    aligned = partner != words.edge
    elsewhere, taken = total[x] - belief, aligned[x] & ~linked
    yield Column(
        "rival links",
        "links",
        "How likely each word's other links were in the last pass.",
        np.minimum(elsewhere, 1.5),
    )
    yield Column(
        "linked to another word", "links", "The last pass gave a word another partner.", taken
    )
    yield Column(
        "linked far away",
        "order",
        "The last pass gave a word a partner far from this one.",
        taken * (1 - 1 / np.maximum(abs(partner[x] - y), 1)),
    )
    yield Column(
        "neither has another link",
        "links",
        "The last pass gave neither word another partner.",
        ~taken.any(axis=0),
    )
    part = np.bincount(words.text, aligned)[words.text[x]] / words.length[x]
    yield Column(
        "share of the text linked", "links", "How much of each text the last pass linked.", part
    )

    for where, by in _DIRECTIONS:
        one, two = words.step(x, by), words.step(x, 2 * by)
        content = words.nearest(words.content, by)[x]
        for name, ends in (
            (f"words {where} are linked", one),
            (f"words two {where} are linked", two),
            (f"content words {where} are linked", content),
            (f"words {where} are linked, skipping one", (two, one[::-1])),
            (f"word {where} shares the partner", (one, y)),
            (f"word two {where} shares the partner", (two, y)),
            (f"content word {where} shares the partner", (content, y)),
        ):
            yield Column(
                name,
                "neighbours",
                f"How likely it was in the last pass that the {name}.",
                beliefs[words.cell(*ends)],
            )
        yield Column(
            f"word {where} has a link",
            "neighbours",
            f"How likely the word {where} is to have any link.",
            np.minimum(total[one], 1),
        )
        joins = beliefs[words.cell(one, y)] * (1 - np.minimum(elsewhere, 1))
        yield Column(
            f"free to join the word {where}",
            "neighbours",
            f"The word {where} has this partner, and this word has no other.",
            joins,
        )
        yield Column(
            f"function word joins the word {where}",
            "neighbours",
            f"A function word with no other link shares the partner of the word {where}.",
            joins * ~words.content[x],
        )
    before, after = words.step(x, -1), words.step(x, 1)
    yield Column(
        "swaps with a neighbour",
        "order",
        "The word and the next are linked in the opposite order.",
        beliefs[words.cell(after, before[::-1])],
    )
    between = beliefs[words.cell(*before)] * beliefs[words.cell(*after)]
    yield Column(
        "between two links",
        "neighbours",
        "The words on both sides are linked to each other.",
        between,
    )

    likely = beliefs[words.cell(np.arange(len(partner)), partner)] > 0.5
    yield from _distortion(candidates, partner, aligned, "link")
    yield from _distortion(candidates, partner, aligned & likely & words.content, "content link")


def _distortion(
    candidates: Candidates, partner: Array, anchors: Array, kind: str
) -> Iterator[Column]:
    """How a candidate lies to the nearest anchor each way. The texts' ends are anchors too."""
    words, x, y = candidates.words, candidates.x, candidates.y
    in_order = []
    for where, by in _DIRECTIONS:
        anchor = words.nearest(anchors, by)[x]
        to_end = words.index[x] + 1 if by < 0 else words.length[x] - words.index[x]
        here = np.where(anchor == words.edge, to_end, (anchor - x) * by)
        there = np.where(anchor == words.edge, to_end[::-1], (partner[anchor] - y) * by)
        jump, last = abs(here - there), f"the {kind} {where}"
        in_order.append(there > 0)
        yield Column(
            f"in order with {last}", "order", f"The link does not cross {last}.", there > 0
        )
        yield Column(
            f"in step with {last}",
            "order",
            f"Both words are about equally far from {last}.",
            1 / (1 + jump),
        )
        yield Column(
            f"jump from {last}",
            "order",
            f"How far the link is out of step with {last}.",
            np.log1p(np.minimum(jump, 60)) / 2,
        )
        yield Column(f"close to {last}", "order", f"How close the word stands to {last}.", 1 / here)
        yield Column(
            f"partner close to {last}",
            "order",
            f"How close its partner stands to {last}.",
            (there > 0) / np.maximum(there, 1),
        )
    yield Column(
        f"in the gap between {kind}s",
        "order",
        f"The link crosses neither the {kind} before nor the one after.",
        in_order[0] & in_order[1],
    )
