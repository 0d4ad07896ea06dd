"""Which sentences of the sources a claim is searched in.

A source that is about something else is left out whole, so that it can excuse nothing. Of long
sources only the likeliest stretches are searched, so time grows with the text plus the sources.
"""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking.passages import Passage
from latalign.reading import layouts as r

_MOST_SEARCHED = 500
_AROUND = np.arange(-2, 3)
_SHARE_OF_BEST_SOURCE = 0.7
_SHARE_OF_CLAIM, _LEAST_NEW_TERMS = 0.4, 2


class _Terms(NamedTuple):
    """The distinct stems of some content words, and how much each says."""

    stems: Array
    weights: Array


def _terms(passage: Passage, start: int, stop: int) -> _Terms:
    """Those of the passage's sentences from `start` up to `stop`."""
    words = passage.facts.words[passage.ids[passage.first[start] : passage.first[stop]]]
    words = words[words["flags"] & (r.FUNCTION | r.NEGATION) == 0]
    stems, places = np.unique(words["stem"], return_index=True)
    return _Terms(stems, words["importance"][places])


class Postings:
    """For each stem, the sentences that have it. `sources` has each sentence's source."""

    def __init__(self, passage: Passage, sources: Array) -> None:
        stems, sentences = passage.facts.words["stem"][passage.ids], passage.owners
        order = np.argsort(stems, kind="stable")
        stems, sentences = stems[order], sentences[order]
        new = (np.diff(stems, prepend=0) != 0) | (np.diff(sentences, prepend=-1) != 0)
        self._stems, self._sentences, self._sources = stems[new], sentences[new], sources
        self._several = len(sources) > 0 and sources[0] != sources[-1]

    def shortlists(self, text: Passage, part: range) -> Iterator[tuple[int, Array]]:
        """For each sentence with words in this `part` of the `text`, the sentences to search."""
        worded = [k for k in part if text.first[k] < text.first[k + 1]]
        if not self._several and len(self._sources) <= _MOST_SEARCHED:
            return zip(worded, repeat(np.arange(len(self._sources))))
        related = self._related(_terms(text, part.start, part.stop))
        return ((k, self._shortlist(_terms(text, k, k + 1), related)) for k in worded)

    def _related(self, text: _Terms) -> Array:
        """For each source, whether it has nearly as much of a whole text as any has."""
        shares = np.zeros(self._sources[-1] + 1)
        for weight, own in zip(text.weights, self._holding(text), strict=True):
            shares[self._sources[own]] += weight
        return np.asarray(shares >= _SHARE_OF_BEST_SOURCE * shares.max())

    def _shortlist(self, claim: _Terms, related: Array) -> Array:
        count = len(self._sources)
        holding = self._holding(claim)
        allowed = self._admitted(claim, holding, related)[self._sources]
        if allowed.sum() > _MOST_SEARCHED:
            scores = np.zeros(count)
            for weight, own in zip(claim.weights, holding, strict=True):
                scores[own] += weight / np.log(2 + len(own))
            most = _MOST_SEARCHED // len(_AROUND)
            best = np.argpartition(np.where(allowed, -scores, 1), most)[:most]
            around = np.unique((best[:, None] + _AROUND).clip(0, count - 1))
            return np.asarray(around[allowed[around]])
        return np.flatnonzero(allowed)

    def _admitted(self, claim: _Terms, holding: list[Array], related: Array) -> Array:
        """The related sources, and any with a sentence that has much that only it supports."""
        admitted = related.copy()
        if admitted.all():
            return admitted
        shares, new = np.zeros((2, len(self._sources)))
        for weight, own in zip(claim.weights / claim.weights.sum(), holding, strict=True):
            shares[own] += weight
            new[own] += not related[self._sources[own]].any()
        admitted[self._sources[(shares >= _SHARE_OF_CLAIM) & (new >= _LEAST_NEW_TERMS)]] = True
        return admitted

    def _holding(self, terms: _Terms) -> list[Array]:
        starts = np.searchsorted(self._stems, terms.stems).tolist()
        ends = np.searchsorted(self._stems, terms.stems, side="right").tolist()
        return [self._sentences[start:end] for start, end in zip(starts, ends, strict=True)]
