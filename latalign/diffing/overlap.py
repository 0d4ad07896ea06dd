"""Which words a sentence has of its own, and how far the other sentence makes up for them."""

from functools import cache

import numpy as np
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cpdist

from latalign.arrays import Array
from latalign.checking.wordings import MEANINGS_OF_A_LINE
from latalign.diffing.phrases import join, members, turning_words_in, wordings_in
from latalign.diffing.words import Words, looked_up, totals
from latalign.embeddings.english import load_english
from latalign.english.revisions import PARTIES
from latalign.reading import layouts as r

_RESPELT = 80
"""How alike, of 100, two spellings of one word are at least."""
_RELATIONS = {
    "synonym": r.LEMMA | r.SYNONYM | r.DERIVED,
    "near synonym": r.SHARED_SENSE | r.SIMILAR | r.INTERCHANGED,
    "wider or narrower": r.HYPERNYM | r.HYPONYM,
    "contrary": r.ANTONYM | r.CONTRARY | r.ALTERNATIVE,
    "sibling": r.SIBLING,
}


class Overlap:
    """Of the pairs of `words`. The alignment saw no difference in those that are `linked`."""

    def __init__(self, words: Words, linked: Array) -> None:
        self.words = words
        here, there = words.counts(words.stem, np.arange(len(linked)))
        in_value = words.is_number | words.after(words.is_number | words.after(words.is_number))
        same_value = linked & in_value & (words.weight > 0)
        self.is_extra = words.is_word & (here > there) & ~same_value
        """Whether the other sentence has it less often."""
        self.is_own = self.is_extra.copy()
        """Whether the other sentence has no known wording for it either."""

        extra, wordings = totals(self.is_extra), wordings_in(words)
        wordings = wordings.where(extra[wordings.stop] > extra[wordings.start])
        is_agreed = words.counts(wordings.meaning, wordings.start)[1] > 0
        lines = wordings.meaning // MEANINGS_OF_A_LINE << 32 | words.text[wordings.start]
        self.meanings = wordings.where(~np.isin(lines, lines[is_agreed]))
        """From the lines of the table of wordings on which the sentences agree in nothing."""
        self.turning = turning_words_in(words)
        is_surplus = np.greater(*words.counts(self.turning.meaning, self.turning.start))
        self.surplus = self.turning.where(is_surplus)
        """The turning words of whose class the other sentence has fewer."""
        for same in (wordings.where(is_agreed), self.turning.where(~is_surplus)):
            self.is_own[members(same.start, same.stop)] = False

        self.nearest = _nearest(words, np.flatnonzero(self.is_own & (words.weight > 0)))
        """By each measure, how near it comes to any of the other sentence's own words."""
        respelt = linked & (self.nearest["look-alike"] > 0) & ~words.among(PARTIES)
        self.is_extra &= ~respelt
        self.is_own &= ~respelt
        unlike = (1 - 1.5 * self.nearest["cosine"]).clip(0)
        self.lack = words.weight * self.is_own * unlike / (1 + 2 * there)
        """Its weight, as far as nothing in the other sentence is like it."""


def _nearest(words: Words, own: Array) -> dict[str, Array]:
    olds, news = (own[words.text[own] % 2 == side] for side in (0, 1))
    i, j = join(words.text[olds], words.text[news] - 1)
    a, b = olds[i], news[j]
    units = np.split(words.units[words.form[own]], np.searchsorted(own, words.first[1:-1]))
    cosines = [(old @ new.T).ravel() for old, new in zip(units[::2], units[1::2], strict=True)]
    forms = np.array(words.forms, object)[words.form]
    lesser, greater = np.sort([words.lemma[a], words.lemma[b]], axis=0).astype(int)
    bits = looked_up(*_relations(), greater << 16 | lesser)
    bits |= r.LEMMA * ((lesser == greater) & (lesser > 0))
    measures = {
        "cosine": np.concatenate(cosines),
        "look-alike": cpdist(forms[a], forms[b], scorer=ratio).ravel() > _RESPELT,
        **{name: bits & wanted > 0 for name, wanted in _RELATIONS.items()},
    }
    nearest = {name: np.zeros(len(forms)) for name in measures}
    for name, values in measures.items():
        np.maximum.at(nearest[name], np.r_[a, b], np.tile(values, 2).astype(float))
    return nearest


@cache
def _relations() -> tuple[Array, Array]:
    """The keys of pairs of lemmas, and how they are related."""
    first, partners, bits = load_english().relations
    lemmas = np.repeat(np.arange(len(first) - 1), np.diff(first))
    return lemmas << 16 | partners, bits.astype(np.int32) << 1
