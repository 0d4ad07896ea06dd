"""What the feature functions are told about a word, worked out when it is first met."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import Stemmer

from latalign.arrays import Array
from latalign.compiled.cosines import unit_vectors
from latalign.english import words as english
from latalign.hashing import WordNumbers, string_keys
from latalign.reading import layouts as r
from latalign.reading.layouts import MOST_OFFERS
from latalign.reading.pieces import PIECE
from latalign.reading.resources import Resources
from latalign.reading.signatures import sign_spellings
from latalign.reading.traits import describe_closely
from latalign.reading.vocabulary import Vocabulary
from latalign.text.forms import Spellings, spellings_of
from latalign.text.numbers import number_value

if TYPE_CHECKING:
    from latalign.embeddings.wordnet import Entry

_TYPICAL_VECTOR_LENGTH = 14.0
_LEAST_IMPORTANCE = 0.02

_LISTED = (
    (r.STOP, english.STOP_WORDS),
    (r.NEGATION, english.NEGATIONS),
    (r.QUESTION, english.QUESTION_WORDS),
    (r.NUMBER, english.NUMBER_WORDS),
    (r.PASSIVE, {"by"}),
)
_FLAG_OF_POS = {"n": r.NOUN, "v": r.VERB, "a": r.MODIFIER, "r": r.MODIFIER, "": 0}

# By WordNet's lexicographer file.
_CATEGORIES = {4: "act", 5: "animal", 6: "artifact", 10: "message", 13: "food", 14: "group"}
_CATEGORIES |= {15: "place", 17: "place", 18: "person", 21: "money", 23: "quantity", 28: "time"}
_KINDS = ("word", "number", *dict.fromkeys(_CATEGORIES.values()))
SHAPES = tuple(f"<{case}{kind}>" for kind in _KINDS for case in ("", "capitalised "))
"""The coarse classes that questions are conjoined with."""


class WordFacts(NamedTuple):
    words: Array
    units: Array
    concepts: Array
    pieces: Array
    """Empty, unless words are read closely."""


def describe_words(
    written: Sequence[str], resources: Resources, vocabulary: Vocabulary
) -> WordFacts:
    """All but each word's rarity. `offers`, `wants` and `end` index the concepts returned."""
    spellings = spellings_of(written)
    forms, capitalised = spellings.forms, spellings.capitalised
    words = np.zeros(len(forms), r.TOKEN)
    sign_spellings(spellings.packed_forms, words)
    words["stem"] = string_keys(Stemmer.Stemmer(english.STEMMER, 0).stemWords(forms))
    _classify(words, spellings)
    words["flags"] |= capitalised * r.CAPITALISED

    units, lengths = np.zeros((len(forms), 0), np.int16), np.zeros(0)
    if resources.vectors is not None:
        units, lengths = unit_vectors(resources.vectors.lookup(forms))
    importance = lengths / _TYPICAL_VECTOR_LENGTH
    if not resources.lengths_matter:
        importance = vocabulary.rarity(words["key"])
    words["importance"] = np.maximum(importance, _LEAST_IMPORTANCE)

    kinds = (words["flags"] & r.NUMBER != 0).astype(np.int64)
    concepts = np.zeros(0, r.CONCEPT)
    if resources.ppdb is not None or resources.wordnet is not None:
        concepts = _look_up(words, forms, resources, kinds)
    words["shape"] = string_keys(SHAPES)[2 * kinds + capitalised]
    pieces = np.zeros(0, PIECE)
    if resources.close_reading:
        pieces = describe_closely(spellings, words)
    return WordFacts(words, units, concepts, pieces)


@cache
def _listed_flags() -> WordNumbers:
    flags: Counter[str] = Counter()
    for flag, forms in _LISTED:
        flags.update(dict.fromkeys(forms, flag))
    return WordNumbers(flags)


def _classify(words: Array, spellings: Spellings) -> None:
    forms = spellings.forms
    flags, values = _listed_flags()[words["key"]], np.full(len(forms), math.nan)
    for k in (*spellings.odd, *spellings.numerals, *np.flatnonzero(flags & r.NUMBER).tolist()):
        if (value := number_value(forms[k])) is not None:
            flags[k], values[k] = r.NUMBER, value
        elif not any(char.isalnum() or char >= "\U0001f000" for char in forms[k]):
            flags[k] = r.PUNCTUATION
    for k in np.flatnonzero((flags & r.NEGATION != 0) & spellings.capitalised).tolist():
        flags[k] *= forms[k] not in english.NAMES_TOO
    words["flags"], words["value"] = flags, values


def _look_up(words: Array, forms: Sequence[str], resources: Resources, kinds: Array) -> Array:
    """Add what PPDB and WordNet know. Concept keys only ever meet others of this process."""
    keys: list[int] = []
    runs: list[tuple[int, int]] = []
    bounds = []
    flags = words["flags"].tolist()
    for k, form in enumerate(forms):
        offers = [hash(form)]
        wants = {}
        if resources.ppdb is not None:
            wants[r.PARAPHRASE] = list(map(hash, resources.ppdb.related(form)))
        if resources.wordnet is not None:
            entry = resources.wordnet.entry(form)
            wants[r.LEMMA] = list(map(hash, entry.lemmas))
            offers += wants[r.LEMMA]
            # To WordNet "a" is an ampere and "in" an inch.
            if not flags[k] & r.FUNCTION:
                wants |= _wordnet_wants(entry)
                offers += [*wants[r.SIBLING], *entry.senses]
                flags[k] |= _FLAG_OF_POS[entry.pos]
                kinds[k] = kinds[k] or _KINDS.index(_CATEGORIES.get(entry.category, "word"))
        start = len(keys)
        for relation, run in ((0, offers[:MOST_OFFERS]), *wants.items()):
            keys += run
            runs.append((relation, len(run)))
        bounds.append((start, start + min(len(offers), MOST_OFFERS), len(keys)))
    words["flags"] = flags
    words["offers"], words["wants"], words["end"] = np.array(bounds).T
    concepts = np.empty(len(keys), r.CONCEPT)
    concepts["key"], concepts["relation"] = keys, np.repeat(*np.array(runs).T)
    return concepts


def _wordnet_wants(entry: "Entry") -> dict[int, list[int]]:
    return {
        r.SYNONYM: list(entry.common_senses),
        r.HYPERNYM: list(entry.ancestors),
        r.SIMILAR: list(entry.similar),
        r.SIBLING: [~parent for parent in entry.parents],
        r.ANTONYM: list(map(hash, entry.antonyms)),
        r.DERIVED: list(map(hash, entry.derived)),
    }
