"""The two sentences of a pair as words, each knowing how far the other sentence makes up for it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import Stemmer

from latalign.embeddings.subwords import SubwordVectors
from latalign.english.revisions import PADDING, WORDINGS_FILE
from latalign.english.words import STOP_WORDS

Offsets = tuple[int, int]
Meaning = tuple[int, int]
"""A line of the table of wordings, and one of the rival meanings on it."""

_WORD = re.compile(r"\w+(?:[.,'’]\w+)*")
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
    is_own: bool
    """Whether the other sentence has it less often, and no other word for it."""
    lack: float
    """Its weight, as far as none of the other sentence's own words is like it."""


@dataclass
class Side:
    text: str
    lower: str
    words: list[Word]
    meanings: dict[Meaning, Offsets]
    """Of its own words."""
    own_weight: float

    def within(self, offsets: Offsets | None) -> list[Word]:
        start, end = offsets or (0, 0)
        return [word for word in self.words if word.start < end and start < word.end]


class Sides:
    """Reads pairs of these `texts`."""

    def __init__(self, texts: Sequence[str]) -> None:
        forms = sorted({word.lower() for text in texts for word in _WORD.findall(text)})
        vectors = SubwordVectors().lookup(forms)
        lengths = np.linalg.norm(vectors, axis=1)
        weights = np.minimum(lengths / _USUAL_LENGTH, 1.5) * [f not in _WEIGHTLESS for f in forms]
        self._rows = {form: row for row, form in enumerate(forms)}
        self._forms, self._weights = forms, weights.tolist()
        self._stems = Stemmer.Stemmer("english").stemWords([f.replace("’", "'") for f in forms])
        self._units = vectors / (lengths[:, None] + 1e-9)

    def read(self, texts: tuple[str, str]) -> list[Side]:
        found = [list(_WORD.finditer(text)) for text in texts]
        rows = [[self._rows[word[0].lower()] for word in words] for words in found]
        stems = [[self._stems[row] for row in own] for own in rows]
        counts = list(map(Counter, stems))
        surplus = [
            {k for k, x in enumerate(stems[s]) if counts[s][x] > counts[1 - s][x]} for s in (0, 1)
        ]
        meanings = list(map(_meanings, stems, surplus))
        agreed = meanings[0].keys() & meanings[1].keys()
        own = [sorted(surplus[s].difference(*(meanings[s][m] for m in agreed))) for s in (0, 1)]
        old, new = (self._units[[rows[s][k] for k in own[s]]] for s in (0, 1))
        cosines, sides = old @ new.T, []
        for s, text in enumerate(texts):
            nearest = dict(zip(own[s], cosines.max(1 - s, initial=0).tolist(), strict=True))
            words = []
            for k, (word, row, stem) in enumerate(zip(found[s], rows[s], stems[s], strict=True)):
                weight = self._weights[row]
                lack = weight * max(1 - 1.5 * nearest.get(k, 1), 0) / (1 + 2 * counts[1 - s][stem])
                words.append(Word(*word.span(), self._forms[row], stem, weight, k in nearest, lack))
            unmatched = {
                meaning: (words[ks[0]].start, words[ks[0]].end)
                for meaning, ks in meanings[s].items()
                if all(k in nearest for k in ks if k in surplus[s])
            }
            # Offsets must hold, and "İ" grows in lower case.
            lower = text.replace("İ", "i").lower().replace("’", "'")
            sides.append(
                Side(text, lower, words, unmatched, sum(w.weight for w in words if w.is_own))
            )
        return sides


def _meanings(stems: list[str], wanted: set[int]) -> dict[Meaning, list[int]]:
    """What the phrases that hold any `wanted` word may mean, and their words."""
    found: defaultdict[Meaning, list[int]] = defaultdict(list)
    phrases = _phrases()
    for k, stem in enumerate(stems):
        for phrase, meaning in phrases.get(stem, ()):
            words = range(k, k + len(phrase))
            if not wanted.isdisjoint(words) and stems[k : words.stop] == phrase:
                found[meaning] += words
    return found


@cache
def _phrases() -> dict[str, list[tuple[list[str], Meaning]]]:
    """By their first stems."""
    found, stemmer = defaultdict(list), Stemmer.Stemmer("english")
    for line, rivals in enumerate(WORDINGS_FILE.read_text(encoding="utf-8").splitlines()):
        for number, phrases in enumerate(rivals.split("\t")):
            for phrase in phrases.split(", "):
                stems = stemmer.stemWords(phrase.split())
                found[stems[0]].append((stems, (line, number)))
    return dict(found)
