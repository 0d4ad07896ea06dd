"""The closed classes of English, as tables that compiled code can read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.english import load_english, short_keys
from latalign.english import grammar, measures
from latalign.english.words import FOREIGN_NEGATIONS
from latalign.hashing import KeyTable, WordNumbers, key_table, string_keys
from latalign.reading import layouts as r
from latalign.reading import pieces as p
from latalign.text.forms import normalize
from latalign.text.values.stretch import ANCHORS
from latalign.text.values.units import SIGNS, is_countable, load_units
from latalign.text.values.value import BOUNDS, BOUNDS_AFTER

_USES = {
    p.ARTICLE: "a an",
    p.BEFORE_ONE: "a an every each other",
    p.THE: "the",
    p.AND: "and &",
    p.PER: "per /",
    p.HYPHEN: "- _",
    p.DOT: ".",
    p.SLASH: "/",
    p.SIGN: "+ ++ - #",
    p.PAUSE: ", ; : ! ? . - _ ( ... --",
    p.INFINITIVE: grammar.INFINITIVES,
    p.DOUBTFUL: grammar.DOUBTFUL_LETTERS,
    p.CROSS: "x",
    p.RANGE_LINK: grammar.RANGE_LINKS,
    p.BETWEEN: "between",
    p.FROM: "from",
    p.LABEL: grammar.LABELS,
    p.ENGLISH: grammar.ONLY_ENGLISH,
    p.PREFERENCE: grammar.PREFERENCES,
    p.UPPER_HINT: measures.UPPER_HINTS,
    p.LOWER_HINT: measures.LOWER_HINTS,
}
_FLAGS = {
    r.ARTICLE: grammar.ARTICLES,
    r.BE: grammar.FORMS_OF_BE,
    r.PREPOSITION: grammar.PREPOSITIONS,
    r.CLAUSE: grammar.CLAUSE_WORDS,
    r.MUTUAL: grammar.MUTUAL_WORDS,
    r.BREAK: ", ; : . ! ? ( ) ... --",
    r.NEGATION: grammar.MORE_NEGATIONS,
    r.NEGATION | r.TRAILING: "-free",
}
FIRST_OPPOSED_SCALE = len(grammar.MODAL_SCALES)
OBLIGATION, POSSIBILITY = 0b1, 0b100100
"""The level of "must", and those of "may" and "would"."""

STAND_INS = tuple(grammar.PHRASES)
"""Words that may replace a phrase. Every vocabulary and lexicon must have them."""

LONGEST_PHRASE = 4
PHRASE_FACTOR, PHRASE_MASK = 1_000_003, 2**42 - 1
_NEIGHBOURS = {"#": p.VALUED, ">": p.INFINITIVE, "!": p.NEGATES, "~": p.GERUND}
_PHRASE = np.dtype([(name, np.int64) for name in ("stand_in", "before", "after", "uses")])
_TERM_FIELDS = ("uses", "flags", "scales", "levels", "adjective")
_TERM = np.dtype([(name, np.int64) for name in _TERM_FIELDS])


class Phrases(NamedTuple):
    keys: KeyTable
    rows: Array


class Terms(NamedTuple):
    rows: WordNumbers
    """By a word's form. Row 0 is for every other word."""
    facts: Array
    phrases: Phrases


@cache
def load_terms() -> Terms:
    phrases = list(_phrases())
    facts: dict[str, list[int]] = defaultdict(lambda: [0] * len(_TERM_FIELDS))
    starts = (words[0] for words, _ in phrases)
    for words, given in (*_classes(), *_value_classes(), (starts, (p.STARTS_PHRASE,))):
        for word in map(normalize, words):
            for k, bits in enumerate(given):
                facts[word][k] |= bits
    return Terms(
        WordNumbers({word: row for row, word in enumerate(facts, 1)}),
        np.array([(0,) * len(_TERM_FIELDS), *map(tuple, facts.values())], _TERM),
        Phrases(
            key_table(_phrase_keys([words for words, _ in phrases])),
            np.array([phrase for _, phrase in phrases], _PHRASE),
        ),
    )


_Classes = Iterator[tuple[Iterable[str], tuple[int, ...]]]
"""Words, and the first fields of their terms."""


def _classes() -> _Classes:
    yield from ((words.split(), (uses,)) for uses, words in _USES.items())
    yield from ((words.split(), (0, flags)) for flags, words in _FLAGS.items())
    yield FOREIGN_NEGATIONS, (p.FOREIGN,)
    adjectives = string_keys([*grammar.COMPARATIVES.values()]).tolist()
    for word, key in zip(grammar.COMPARATIVES, adjectives, strict=True):
        yield [word], (0, 0, 0, 0, key)
    level = 1
    for number, scale in enumerate(grammar.MODAL_SCALES + grammar.OPPOSED_SCALES):
        for words in scale.split("|"):
            yield words.split(), (0, 0, 1 << number, level)
            level *= 2


def _value_classes() -> _Classes:
    names = [*load_units().by_name, *load_units().in_any_case]
    opening = [
        *BOUNDS,
        *measures.SIGNS,
        *measures.VERSION_WORDS,
        *SIGNS,
        *measures.OPENING_WORDS.split(),
    ]
    closing = [*BOUNDS_AFTER, *names, *measures.HALVES_OF_DAY, "o'clock", "utc", "gmt", "z"]
    closing += [*measures.SHORT_SCALES, *measures.MONEY_SCALES]
    first, last = ([w.lower().strip("$¥£.").split() for w in own] for own in (opening, closing))
    units = [name.lower().split()[0] for name in names]
    yield ANCHORS, (p.ANCHOR | p.OPENS | p.CLOSES | p.INSIDE,)
    yield (words[0] for words in first if words), (p.OPENS,)
    yield (words[-1] for words in last if words), (p.CLOSES,)
    yield chain(*first, *last, measures.LINKING_WORDS.split(), measures.POWERS), (p.INSIDE,)
    yield (*units, *measures.POWERS), (p.UNIT,)
    yield filter(is_countable, units), (p.COUNTABLE,)


def _phrases() -> Iterator[tuple[tuple[str, ...], tuple[int, ...]]]:
    lists = [(stand_in, listed, 0) for stand_in, listed in enumerate(grammar.PHRASES.values())]
    for stand_in, listed, uses in (*lists, (STAND_INS.index("not"), grammar.CONTRASTS, p.CONTRAST)):
        for words in map(str.split, listed.split(",")):
            before, after = (_NEIGHBOURS.get(words[end], 0) for end in (0, -1))
            choices = (word.split("|") for word in words if word not in _NEIGHBOURS)
            yield from ((each, (stand_in, before, after, uses)) for each in product(*choices))


def _phrase_keys(phrases: list[tuple[str, ...]]) -> Array:
    words = list(chain.from_iterable(phrases))
    english, short = load_english(), short_keys(string_keys(words)).tolist()
    respelt = dict(zip(english.british.tolist(), english.american.tolist(), strict=True))
    plain = (respelt.get(key, key) for key in short)
    keys = [0] * len(phrases)
    for k, phrase in enumerate(phrases):
        for word in islice(plain, len(phrase)):
            keys[k] = (keys[k] * PHRASE_FACTOR + word) & PHRASE_MASK
    return np.array(keys)
