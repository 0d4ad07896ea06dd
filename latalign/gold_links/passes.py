"""Aligning in passes: the prior links first, and each scorer then sees the last pass's links."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from latalign.alignment.scoring import portions
from latalign.arrays import Array
from latalign.features.prior import Prior
from latalign.gold_links.candidates import find_candidates
from latalign.gold_links.conjunctions import Conjunctions, conjoin
from latalign.gold_links.cues import Cue, pass_cues, word_cues
from latalign.gold_links.grid import compare
from latalign.gold_links.network import Inputs, LinkNetwork, sigmoid
from latalign.pairs.dataset import Pairs
from latalign.reading.layouts import Corpus
from latalign.text.tokenizer import MAX_TOKENS, count_tokens

_HOPELESS = -5.5
"""A candidate with lower log odds than this (0.4%) is not scored again."""
_ANCHOR = -0.5
"""A candidate with higher log odds may guide the next pass as a link."""
_CELLS_PER_BATCH = 300_000
_NO_CELLS = np.zeros(0, np.int64)


class Column(NamedTuple):
    name: str
    group: str
    two_ended: bool
    meaning: str


@dataclass(frozen=True)
class Scorers:
    """All that is learnt from gold links."""

    prior: Prior
    columns: tuple[Column, ...]
    networks: tuple[LinkNetwork, ...]
    """One a pass."""
    conjunctions: Conjunctions
    """These add to the last pass."""


def token_counts(pairs: Pairs) -> Array:
    """(pair, side), of the texts as they are read."""
    counts = [count_tokens(side, pairs.pretokenized) for side in (pairs.a, pairs.b)]
    return np.asarray(np.minimum(np.column_stack(counts), MAX_TOKENS))


def batch_rows(pairs: Pairs) -> Iterator[Array]:
    rows = np.arange(len(pairs))
    return (rows[part] for part in portions(token_counts(pairs), _CELLS_PER_BATCH))


def known_columns(corpus: Corpus) -> list[Column]:
    """Every cue, in order. The corpus may have no pairs."""
    grid = compare(corpus._replace(sides=corpus.sides[:0]), Prior())
    none = find_candidates(grid, _NO_CELLS)
    cues = [*word_cues(none, grid.cells), *pass_cues(none, np.zeros(0), np.zeros(0, np.bool_))]
    return [Column(cue.name, cue.group, cue.values.ndim == 2, cue.meaning) for cue in cues]


class Batch:
    """Some pairs' candidates, on their way through the passes."""

    def __init__(
        self,
        corpus: Corpus,
        prior: Prior,
        columns: Iterable[Column],
        deep: bool,
        extra: Array = _NO_CELLS,
    ) -> None:
        """The `extra` cells are scored to the end, without changing any other cell's score."""
        self._names, self._deep, self._extra = {column.name for column in columns}, deep, extra
        grid = compare(corpus, prior)
        first = np.flatnonzero(grid.shapes.match(grid.gains))
        natural = find_candidates(grid, first)
        self.candidates = natural.including(extra)
        self._live = np.isin(self.candidates.cells, natural.cells)
        self._linked = np.isin(self.candidates.cells, first)
        self._belief = self._linked.astype(np.float64)
        self._fixed = self._pack(word_cues(self.candidates, grid.cells))

    def inputs(self) -> Inputs:
        cues = pass_cues(self.candidates, self._belief, self._linked)
        return self._fixed.beside(self._pack(cues))

    def conjunctions(self) -> Array:
        return conjoin(self.candidates, self._linked)

    def advance(self, scores: Array) -> None:
        """End a pass that gave the candidates these scores."""
        live = self._live & (scores > _HOPELESS)
        kept = live | np.isin(self.candidates.cells, self._extra)
        self.candidates, self._fixed = self.candidates.take(kept), self._fixed.take(kept)
        self._live = live[kept]
        self._belief = sigmoid(scores[kept]) * self._live
        self._linked = self.candidates.match((scores[kept] - _ANCHOR) * self._live)

    def _pack(self, cues: Iterable[Cue]) -> Inputs:
        used = (cue for cue in cues if cue.name in self._names)
        return Inputs.of(used, len(self.candidates.cells), self._deep)


class Scored(NamedTuple):
    """The last pass over a batch."""

    batch: Batch
    inputs: Inputs
    conjunctions: Array
    """(candidate, slot): indices of the model's, or -1."""
    scores: Array


def run_passes(scorers: Scorers, corpus: Corpus, extra: Array = _NO_CELLS) -> Scored:
    *earlier, last = scorers.networks
    batch = Batch(corpus, scorers.prior, scorers.columns, len(last.output) > 0, extra)
    for network in earlier:
        batch.advance(network.scores(batch.inputs()))
    inputs, found = batch.inputs(), scorers.conjunctions.find(batch.conjunctions())
    scores = last.scores(inputs) + sum(scorers.conjunctions.values(found).T)
    return Scored(batch, inputs, found, scores)
