"""Splits the score of each row of a pair among the row's features, for every output at once."""

from typing import NamedTuple

import numpy as np

from latalign.aligner.lens_reasons import LensReasons
from latalign.alignment.weights import Weights
from latalign.alignment.workspace import Workspace
from latalign.arrays import Array
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.whole_pair import BIAS


class Shares(NamedTuple):
    """A list of shares. Those of a row add up to its score."""

    rows: Array
    keys: Array
    """A feature's number. The keys of the word vectors and of the conjunctions follow those."""
    values: Array
    """(share, output)"""
    of_network: Array


class Splitter:
    def __init__(self, weights: Weights, lens: LensReasons | None) -> None:
        self._weights, self._lens = weights, lens
        self.vectors_key = len(weights.dense)
        self.first_conjunction = self.vectors_key + 1
        self.bias: Array = weights.dense[BIAS, :, 0] * weights.trainable[BIAS]

    def split(self, work: Workspace) -> Shares:
        """The shares of the pair that has just been scored in `work`."""
        rows = work.rows[: work.row_count[0]]
        found = _joined(self._features(rows), self._conjunctions(rows))
        if self._lens:
            found = _joined(found, _shares(*self._lens.shares(work.cues)))
        if not self._weights.network.inputs.size:
            return found
        found = _joined(found, self._network(rows, work))
        # What is left is the vectors' share, and the network's rounding error of about 1e-7.
        rest = work.scores[: len(rows)].copy()
        np.subtract.at(rest, found.rows, found.values)
        keys = np.full(len(rows), self.vectors_key if any(self._weights.network[2:]) else BIAS)
        return _joined(found, _shares(np.arange(len(rows)), keys, rest, of_network=True))

    def _features(self, rows: Array) -> Shares:
        ids = rows["ids"][:, : rows["count"].max()]
        r, k = np.nonzero(np.arange(ids.shape[1]) < rows["count"][:, None])
        used = self._weights.trainable[ids[r, k]]
        r, k = r[used], k[used]
        weights = np.einsum("eos,es->eo", self._weights.dense[ids[r, k]], rows["scales"][r])
        return _shares(r, ids[r, k], weights * rows["values"][r, k, None])

    def _conjunctions(self, rows: Array) -> Shares:
        r, k = np.nonzero(np.arange(rows["slots"].shape[1]) < rows["conjunction_count"][:, None])
        slots = rows["slots"][r, k].astype(np.int64)
        r, slots = r[slots >= 0], slots[slots >= 0]
        values = self._weights.sparse[slots] * rows["conjunction_scale"][r, None]
        return _shares(r, self.first_conjunction + slots, values)

    def _network(self, rows: Array, work: Workspace) -> Shares:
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
        return _shares(r[used], ids[r, k][used], values[used], of_network=True)


def _shares(rows: Array, keys: Array, values: Array, of_network: bool = False) -> Shares:
    return Shares(rows, keys.astype(np.int64), values, np.full(len(rows), of_network))


def _joined(first: Shares, second: Shares) -> Shares:
    return Shares(*map(np.concatenate, zip(first, second, strict=True)))
