"""Splits the score of each row of a pair among the row's features, for every output at once."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from latalign.alignment.pair_rows import PairRows
from latalign.alignment.scoring import Solver
from latalign.alignment.weights import Weights
from latalign.alignment.workspace import Workspace
from latalign.arrays import Array
from latalign.explanation.lens_reasons import LensReasons
from latalign.explanation.table import Layout, Table
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.whole_pair import BIAS
from latalign.reading.layouts import Corpus

if TYPE_CHECKING:
    from latalign.alignment.passes import Passes


class Parts(NamedTuple):
    """A list of the parts that features have in scores. Those of a row add up to its score."""

    rows: Array
    """0 for the whole pair, and then the links of its table."""
    keys: Array
    """A feature's number. The keys of the word vectors and of the conjunctions follow those."""
    values: Array
    """(part, output)"""
    of_network: Array


Explained: TypeAlias = tuple[Table, Parts]


class Splitter:
    def __init__(self, weights: Weights, lens: LensReasons | None) -> None:
        self._weights, self._lens = weights, lens
        self.vectors_key = len(weights.dense)
        self.first_conjunction = self.vectors_key + 1
        self.bias: Array = weights.dense[BIAS, :, 0] * weights.trainable[BIAS]

    def of_rows(
        self, pairs: PairRows, layout: Layout, solver: Solver | None
    ) -> Iterator[Explained]:
        """Of each pair in turn. A table holds until the next is asked for."""
        work = pairs.work
        for index in range(len(pairs.pairs)):
            rows = pairs.align(index, solver).rows[["a", "b"]].tolist()
            ends = [[end for end in row if end >= 0] for row in rows[1:]]
            table = layout.of_rows(index, work.tokens, ends, work.scores[1 : len(rows)], work.raw)
            yield table, self._split(work)

    def of_passes(
        self, passes: "Passes", corpus: Corpus, layout: Layout, rules: Array | None
    ) -> Iterator[Explained]:
        """Of each pair, linked in passes. Only links score, each the sum of its candidates."""
        from latalign.features.candidate_features import ANY_LINK, two_ended

        scorer = passes.last
        pairs = (
            (scored, links, bounds)
            for scored, chosen in passes.choose(corpus, rules)
            for links, bounds in zip(
                chosen, pairwise(scored.batch.candidates.words.shapes.first_token), strict=True
            )
        )
        for index, (scored, links, (first, end)) in enumerate(pairs):
            candidates = scored.batch.candidates
            own = np.fromiter(chain(*links), np.int64)
            rows = np.repeat(np.arange(1, len(links) + 1), list(map(len, links)))
            slots, values = scored.slots[own], scorer.split(scored.inputs.take(own), two_ended())
            # The network's rounding error of about 1e-7 goes to the feature that every link has.
            rest = scored.scores[own] - scorer.sparse[slots].sum(axis=1, dtype=np.float64)
            values[:, ANY_LINK] += rest - values.sum(axis=1)
            (k, feature), (c, slot) = np.nonzero(values), np.nonzero(slots >= 0)
            slots = slots[c, slot]
            parts = _joined(
                _parts(rows[k], scorer.features[feature], values[k, feature, None]),
                _parts(rows[c], self.first_conjunction + slots, scorer.sparse[slots, None]),
            )
            ends = [np.unique(candidates.x[:, link] - first).tolist() for link in links]
            ends += ([k] for k in set(range(end - first)).difference(*ends))
            scores = np.bincount(rows - 1, scored.scores[own], len(ends))[:, None].astype(float)
            tokens, raw = candidates.words.facts[first:end], np.array([scored.raw(links)])
            yield layout.of_rows(index, tokens, ends, scores, raw), parts

    def _split(self, work: Workspace) -> Parts:
        rows = work.rows[: work.row_count[0]]
        found = _joined(self._features(rows), self._conjunctions(rows))
        if self._lens:
            found = _joined(found, _parts(*self._lens.parts(work.cues)))
        if not self._weights.network.inputs.size:
            return found
        found = _joined(found, self._network(rows, work))
        # What is left is the vectors' part, and the network's rounding error of about 1e-7.
        rest = work.scores[: len(rows)].copy()
        np.subtract.at(rest, found.rows, found.values)
        keys = np.full(len(rows), self.vectors_key if any(self._weights.network[2:]) else BIAS)
        return _joined(found, _parts(np.arange(len(rows)), keys, rest, of_network=True))

    def _features(self, rows: Array) -> Parts:
        ids = rows["ids"][:, : rows["count"].max()]
        r, k = np.nonzero(np.arange(ids.shape[1]) < rows["count"][:, None])
        used = self._weights.trainable[ids[r, k]]
        r, k = r[used], k[used]
        weights = np.einsum("eos,es->eo", self._weights.dense[ids[r, k]], rows["scales"][r])
        return _parts(r, ids[r, k], weights * rows["values"][r, k, None])

    def _conjunctions(self, rows: Array) -> Parts:
        r, k = np.nonzero(np.arange(rows["slots"].shape[1]) < rows["conjunction_count"][:, None])
        slots = rows["slots"][r, k].astype(np.int64)
        r, slots = r[slots >= 0], slots[slots >= 0]
        values = self._weights.sparse[slots] * rows["conjunction_scale"][r, None]
        return _parts(r, self.first_conjunction + slots, values)

    def _network(self, rows: Array, work: Workspace) -> Parts:
        """Given which units are active the network is linear, so its output splits by input."""
        network, activity = self._weights.network, work.activity
        # A row's inputs start with the whole pair's features and its own.
        inputs = activity.inputs[: len(rows), : rows["count"][0] + rows["count"].max()]
        ids = inputs["id"]
        filled = np.arange(ids.shape[1]) < activity.counts[: len(rows), None]
        r, k = np.nonzero(filled & (ids < FEATURE_COUNT))
        through = np.einsum("rs,osh->rho", rows["scales"].astype(np.float32), network.outputs)
        through *= activity.hidden[: len(rows), :, None] > 0
        values = (network.inputs[ids] @ through)[r, k] * inputs["value"][r, k, None]
        used = self._weights.trainable[ids[r, k]]
        return _parts(r[used], ids[r, k][used], values[used], of_network=True)


def _parts(rows: Array, keys: Array, values: Array, of_network: bool = False) -> Parts:
    return Parts(rows, keys.astype(np.int64), values, np.full(len(rows), of_network))


def _joined(first: Parts, second: Parts) -> Parts:
    return Parts(*map(np.concatenate, zip(first, second, strict=True)))
