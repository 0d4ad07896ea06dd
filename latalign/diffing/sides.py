"""The two sentences of a pair as words, each knowing how far the other sentence makes up for it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import Stemmer

from latalign.embeddings.subwords import SubwordVectors
from latalign.english.revisions import ARTICLES, PADDING, TURNING_WORDS, WORDINGS_FILE
from latalign.english.words import STOP_WORDS

Offsets = tuple[int, int]
Meaning = tuple[int, int]
"""A line of the table of wordings, and one of the rival meanings on it."""

_WORD = re.compile(r"\w+(?:[.,'’]\w+)*")
_POINTER = re.compile(r"\( ?(?:see|cf)\b[^()]*\)|\[citation[^][]*\]")
_TURNING = {
    tuple(classes): re.compile(rf"\b(?=\w)(?:{'|'.join(map('({})'.format, classes.values()))})\b")
    for classes in TURNING_WORDS.values()
}
_WEIGHTLESS = STOP_WORDS | PADDING
_USUAL_LENGTH = 10.0
"""Of the vector of a word that carries meaning."""


class Word(NamedTuple):
    start: int
    end: int
    form: str
    stem: str
    weight: float
    """How much meaning it carries."""
    is_extra: bool
    """Whether the other sentence has it less often."""
    is_own: bool
    """Whether the other sentence has no known wording for it either."""
    lack: float
    """Its weight, as far as none of the other sentence's own words is like it."""


class Side:
    """A sentence. Its `words` and `meanings` depend on the other, so `Sides` fills them in."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Offsets must hold, and "İ" grows in lower case.
        self.lower = text.replace("İ", "i").lower().replace("’", "'")
        self.spans = [word.span() for word in _WORD.finditer(self.lower)]
        self.forms = [self.lower[start:end] for start, end in self.spans]
        self.pointers = {k for x in _POINTER.finditer(self.lower) for k in self.indices(x.span())}
        """The words that only say where to read more."""
        self.words: list[Word] = []
        self.meanings: dict[Meaning, Offsets] = {}
        """Of its words, that the other sentence lacks."""
        self.own_weight = 0.0
        self.classes: dict[str, list[Offsets]] = {}
        """Its turning words."""
        for names, pattern in _TURNING.items():
            for match in pattern.finditer(self.lower):
                self.classes.setdefault(names[(match.lastindex or 1) - 1], []).append(match.span())

    def indices(self, offsets: Offsets) -> range:
        first = bisect_right(self.spans, offsets[0], key=lambda span: span[1])
        return range(first, bisect_left(self.spans, (offsets[1],), first))

    def within(self, offsets: Offsets | None) -> list[Word]:
        return [self.words[k] for k in self.indices(offsets)] if offsets else []

    def around(self, offsets: Offsets) -> tuple[str, str]:
        """The stems before and after, articles aside, and "" at the sentence's ends."""
        inside = self.indices(offsets)
        before, after = (
            next((self.words[k].stem for k in outwards if self.forms[k] not in ARTICLES), "")
            for outwards in (reversed(range(inside.start)), range(inside.stop, len(self.words)))
        )
        return before, after

    def adjoins(self, stems: tuple[str, str]) -> bool:
        """Whether it has these two with nothing between them."""
        return stems in pairwise(["", *(w.stem for w in self.words if w.form not in ARTICLES), ""])


class Sides:
    """Reads pairs of these `texts`."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._sides = list(map(Side, texts))
        forms = sorted({form for side in self._sides for form in side.forms})
        vectors = SubwordVectors().lookup(forms)
        lengths = np.linalg.norm(vectors, axis=1)
        weights = np.minimum(lengths / _USUAL_LENGTH, 1.5) * [f not in _WEIGHTLESS for f in forms]
        self._rows = {form: row for row, form in enumerate(forms)}
        self._weights = weights.tolist()
        self._stems = Stemmer.Stemmer("english").stemWords(forms)
        self._units = vectors / (lengths[:, None] + 1e-9)

    def read(self, *indices: int) -> list[Side]:
        """The two texts at these places."""
        sides = [self._sides[k] for k in indices]
        rows = [[self._rows[form] for form in side.forms] for side in sides]
        stems = [[self._stems[row] for row in own] for own in rows]
        counts = list(map(Counter, stems))
        extra = [
            {k for k, x in enumerate(stems[s]) if counts[s][x] > counts[1 - s][x]} for s in (0, 1)
        ]
        meanings = list(map(_meanings, stems, extra))
        agreed = meanings[0].keys() & meanings[1].keys()
        own = [
            sorted(
                extra[s].difference(
                    *(meanings[s][meaning] for meaning in agreed),
                    *(side.indices(span) for span in _turning_alike(side, sides[1 - s])),
                )
            )
            for s, side in enumerate(sides)
        ]
        old, new = (self._units[[rows[s][k] for k in own[s]]] for s in (0, 1))
        cosines = old @ new.T
        for s, side in enumerate(sides):
            nearest = dict(zip(own[s], cosines.max(1 - s, initial=0).tolist(), strict=True))
            for k, (row, stem) in enumerate(zip(rows[s], stems[s], strict=True)):
                weight, lack = self._weights[row] * (k not in side.pointers), 0.0
                if k in nearest:
                    lack = weight * max(1 - 1.5 * nearest[k], 0) / (1 + 2 * counts[1 - s][stem])
                    side.own_weight += weight
                flags = k in extra[s], k in nearest
                side.words.append(Word(*side.spans[k], side.forms[k], stem, weight, *flags, lack))
            lines = {line for line, _ in agreed}
            side.meanings = {
                meaning: side.spans[ks[0]]
                for meaning, ks in meanings[s].items()
                if meaning[0] not in lines
            }
        return sides


def _turning_alike(side: Side, other: Side) -> list[Offsets]:
    return [
        span
        for name, spans in side.classes.items()
        if len(spans) <= len(other.classes.get(name, ()))
        for span in spans
    ]


def _meanings(stems: list[str], wanted: set[int]) -> dict[Meaning, list[int]]:
    """What the phrases that hold any `wanted` word may mean, and their words."""
    found: defaultdict[Meaning, list[int]] = defaultdict(list)
    phrases = _phrases()
    for k, stem in enumerate(stems):
        for length, meanings in phrases.get(stem, {}).items():
            words = range(k, k + length)
            if not wanted.isdisjoint(words):
                for meaning in meanings.get(tuple(stems[k : words.stop]), ()):
                    found[meaning] += words
    return found


@cache
def _phrases() -> dict[str, dict[int, dict[tuple[str, ...], list[Meaning]]]]:
    """By their first stems, their lengths and all their stems."""
    found: dict[str, dict[int, dict[tuple[str, ...], list[Meaning]]]] = {}
    stemmer = Stemmer.Stemmer("english")
    for line, rivals in enumerate(WORDINGS_FILE.read_text(encoding="utf-8").splitlines()):
        for number, phrases in enumerate(rivals.split("\t")):
            for phrase in phrases.split(", "):
                stems = tuple(stemmer.stemWords(phrase.split()))
                alike = found.setdefault(stems[0], {}).setdefault(len(stems), {})
                alike.setdefault(stems, []).append((line, number))
    return found
