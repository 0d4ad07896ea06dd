"""Linking in passes, for a model that learns from gold links.

The prior links first. Each pass then scores the likely candidates again, and sees what the pass
before made of their neighbours and rivals. The last pass chooses the links, which may be phrases.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latalign.alignment.candidate_scores import CandidateScorer, Inputs, sigmoid
from latalign.alignment.grid import compare, find_candidates, matched
from latalign.alignment.phrases import choose_links
from latalign.alignment.scoring import lengths_of, portions
from latalign.alignment.weights import Weights
from latalign.arrays import Array
from latalign.features.candidate_features import (
    Column,
    candidate_catalogue,
    conjoin,
    pass_features,
    word_features,
)
from latalign.features.prior import Prior
from latalign.reading.layouts import Corpus

_HOPELESS = -5.5
"""A candidate with lower log odds than this (0.4%) is not scored again."""
_ANCHOR = -0.5
"""A candidate with higher log odds may guide the next pass as a link."""
_CELLS_PER_BATCH = 300_000
_NO_CELLS = np.zeros(0, np.int64)


def in_parts(corpus: Corpus) -> Iterator[tuple[slice, Corpus]]:
    """Runs of pairs whose candidates take little memory."""
    for part in portions(lengths_of(corpus, np.arange(len(corpus.sides))), _CELLS_PER_BATCH):
        custom_first = corpus.custom_first[part.start : part.stop + 1]
        yield part, corpus._replace(sides=corpus.sides[part], custom_first=custom_first)


class Batch:
    """Some pairs' candidates, on their way through the passes."""

    def __init__(
        self, corpus: Corpus, prior: Prior, scorer: CandidateScorer, extra: Array = _NO_CELLS
    ) -> None:
        """The `extra` cells are scored to the end, without changing any other cell's score."""
        features = candidate_catalogue().features
        self._names = {features[number].name for number in scorer.features.tolist()}
        self._with_odd, self._extra = scorer.network.inputs.size > 0, extra
        grid = compare(corpus, prior)
        first = np.flatnonzero(matched(grid.shapes, grid.gains))
        natural = find_candidates(grid, first)
        self.candidates = natural.including(extra)
        self._live = np.isin(self.candidates.cells, natural.cells)
        self._linked = np.isin(self.candidates.cells, first)
        self._belief = self._linked.astype(np.float64)
        self._fixed = self._pack(word_features(self.candidates, grid.cells))

    def inputs(self) -> Inputs:
        columns = pass_features(self.candidates, self._belief, self._linked)
        return self._fixed.beside(self._pack(columns))

    def conjunctions(self) -> Array:
        return conjoin(self.candidates, self._linked)

    def advance(self, scores: Array) -> None:
        """End a pass that gave the candidates these scores."""
        live = self._live & (scores > _HOPELESS)
        kept = live | np.isin(self.candidates.cells, self._extra)
        self.candidates, self._fixed = self.candidates.take(kept), self._fixed.take(kept)
        self._live = live[kept]
        self._belief = sigmoid(scores[kept]) * self._live
        gains = self.candidates.spread((scores[kept] - _ANCHOR) * self._live)
        self._linked = matched(self.candidates.words.shapes, gains)[self.candidates.cells]

    def _pack(self, columns: Iterable[Column]) -> Inputs:
        used = (column.values for column in columns if column.name in self._names)
        return Inputs.of(used, len(self.candidates.cells), self._with_odd)


class Scored(NamedTuple):
    """The last pass over a batch."""

    batch: Batch
    inputs: Inputs
    slots: Array
    """(candidate, conjunction): where its weight is, or -1."""
    scores: Array
    is_unsound: bool
    """Whether any score is not finite. Such a link is never chosen, which would hide it."""

    def raw(self, links: list[list[int]]) -> float:
        """A pair's score is the sum of its links' scores."""
        if self.is_unsound:
            return np.nan
        return float(sum(sum(self.scores[link].tolist()) for link in links))


class Passes:
    def __init__(self, prior: Prior, passes: Sequence[Weights], longest_phrase: int) -> None:
        *self._earlier, self.last = map(CandidateScorer.of, passes)
        self._prior, self._longest = prior, longest_phrase

    def raw_scores(self, corpus: Corpus) -> Array:
        """(pair, output)"""
        return np.array([[last.raw(own)] for last, links in self.choose(corpus) for own in links])

    def run(self, corpus: Corpus, extra: Array = _NO_CELLS) -> Scored:
        batch = Batch(corpus, self._prior, self.last, extra)
        for scorer in self._earlier:
            batch.advance(scorer.scores(batch.inputs()))
        inputs, slots = batch.inputs(), self.last.slots(batch.conjunctions())
        scores = self.last.scores(inputs, slots)
        return Scored(batch, inputs, slots, scores, not np.isfinite(scores).all())

    def choose(
        self, corpus: Corpus, rules: Array | None = None
    ) -> Iterator[tuple[Scored, list[list[list[int]]]]]:
        """Some pairs at a time, with each one's links as lists of candidates.

        `rules`, for a single pair, is above zero where a cell is forced and below where ruled out.
        """
        for _, part in in_parts(corpus):
            scored = self.run(part, _NO_CELLS if rules is None else np.flatnonzero(rules > 0))
            candidates, gains = scored.batch.candidates, scored.scores
            if rules is not None:
                gains = np.where(rules[candidates.cells], np.sign(rules[candidates.cells]), gains)
            places, bounds, links = candidates.places(), candidates.bounds(), []
            for pair in map(slice, bounds, bounds[1:]):
                found = choose_links(places[pair], gains[pair], self._longest)
                links.append([[pair.start + k for k in link] for link in found])
            yield scored, links
