"""The two sentences of a pair as words, each knowing how far the other sentence makes up for it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise

import numpy as np
import Stemmer

from latalign.embeddings.subwords import SubwordVectors
from latalign.english.revisions import (
    ARTICLES,
    PADDING,
    PARTIES,
    PERSONS,
    POINTERS,
    TURNING_WORDS,
    WORDINGS_FILE,
)
from latalign.english.words import NUMBER_WORDS, STEMMER, STOP_WORDS

Offsets = tuple[int, int]
Meaning = tuple[int, int]
"""A line of the table of wordings, and one of the rival meanings on it."""

_WORD = re.compile(r"\w+(?:[.,'’]\w+)*")
_POINTER = re.compile(POINTERS)
_TURNING = {
    tuple(classes): re.compile(rf"\b(?=\w)(?:{'|'.join(map('({})'.format, classes.values()))})\b")
    for classes in TURNING_WORDS.values()
}
_PARTIES = {name + ending: name for name in PARTIES for ending in ("", "s", "'s")}
_PARTIES |= PERSONS
_WEIGHTLESS = STOP_WORDS | PADDING
_NEAR = 4
_USUAL_LENGTH = 10.0
"""Of the vector of a word that carries meaning."""


@dataclass(slots=True)
class Word:
    span: Offsets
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

    @property
    def is_number(self) -> bool:
        return self.form[0].isdigit() or (self.form in NUMBER_WORDS and self.form != "one")

    @property
    def party(self) -> str | None:
        return _PARTIES.get(self.form)


class Side:
    """A sentence. Its `words` and `meanings` depend on the other, so `Sides` fills them in."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Offsets must hold, and "İ" grows in lower case.
        self.lower = text.replace("İ", "i").lower().replace("’", "'")
        self.spans = [word.span() for word in _WORD.finditer(self.lower)]
        self.forms = [self.lower[start:end] for start, end in self.spans]
        self._starts, self._ends = ([span[k] for span in self.spans] for k in (0, 1))
        self.pointers = {k for x in _POINTER.finditer(self.lower) for k in self.indices(x.span())}
        """The words that only say where to read more."""
        self.words: list[Word] = []
        self.meanings: dict[Meaning, Offsets] = {}
        """Of its words, that the other sentence lacks."""
        self.classes: dict[str, list[Offsets]] = {}
        """Its turning words."""
        for names, pattern in _TURNING.items():
            for match in pattern.finditer(self.lower):
                self.classes.setdefault(names[(match.lastindex or 1) - 1], []).append(match.span())

    def indices(self, offsets: Offsets) -> range:
        return range(bisect_right(self._ends, offsets[0]), bisect_left(self._starts, offsets[1]))

    def within(self, offsets: Offsets | None) -> list[Word]:
        inside = self.indices(offsets) if offsets else range(0)
        return self.words[inside.start : inside.stop]

    def extra_near(self, offsets: Offsets) -> int:
        """How many of the few words on either side the other sentence lacks."""
        inside = self.indices(offsets)
        before = self.words[max(inside.start - _NEAR, 0) : inside.start]
        return sum(w.is_extra for w in before + self.words[inside.stop : inside.stop + _NEAR])

    def around(self, offsets: Offsets) -> tuple[str, str]:
        """The stems before and after, articles aside, and "" at the sentence's ends."""
        inside = self.indices(offsets)
        places, stems = self._without_articles
        return stems[bisect_left(places, inside.start)], stems[bisect_left(places, inside.stop) + 1]

    def adjoins(self, stems: tuple[str, str]) -> bool:
        """Whether it has these two with nothing between them."""
        return stems in pairwise(self._without_articles[1])

    @cached_property
    def _without_articles(self) -> tuple[list[int], list[str]]:
        places = [k for k, form in enumerate(self.forms) if form not in ARTICLES]
        return places, ["", *(self.words[k].stem for k in places), ""]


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
        self._stems = Stemmer.Stemmer(STEMMER).stemWords(forms)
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
        lines = {line for line, _ in agreed}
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
                side.words.append(
                    Word(
                        side.spans[k],
                        side.forms[k],
                        stem,
                        weight,
                        k in extra[s],
                        k in nearest,
                        lack,
                    )
                )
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
        phrase, end = stem, k + 1
        while (meanings := phrases.get(phrase)) is not None and end <= len(stems):
            if meanings and not wanted.isdisjoint(range(k, end)):
                for meaning in meanings:
                    found[meaning] += range(k, end)
            phrase, end = " ".join(stems[k : end + 1]), end + 1
    return found


@cache
def _phrases() -> dict[str, list[Meaning]]:
    """By their stems. The start of a phrase is there too, perhaps with no meaning."""
    found: dict[str, list[Meaning]] = {}
    stemmer = Stemmer.Stemmer(STEMMER)
    for line, rivals in enumerate(WORDINGS_FILE.read_text(encoding="utf-8").splitlines()):
        for number, phrases in enumerate(rivals.split("\t")):
            for phrase in phrases.split(", "):
                for start in accumulate(stemmer.stemWords(phrase.split()), "{} {}".format):
                    meanings = found.setdefault(start, [])
                meanings.append((line, number))
    return found
