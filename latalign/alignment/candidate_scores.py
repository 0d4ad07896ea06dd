"""Scores candidate links by one pass's weights: the linear ones, and for `deep` the network.

The network sees a link from each end in turn and the two results are added, so the score does not
depend on which text is which. With a feature's sum over the two ends as `even` and its difference
as `odd`, the two views are (even, odd) and (even, -odd).
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from latalign.alignment import network as net
from latalign.alignment.weights import Weights, conjunction_keys
from latalign.arrays import Array
from latalign.compiled import kernel, subroutine
from latalign.features.catalogue import FEATURE_COUNT
from latalign.hashing import KeyTable, find_all


class Inputs(NamedTuple):
    """Each is (candidate, feature in use). `odd` has only those with a value for each end."""

    even: Array
    odd: Array

    @classmethod
    def of(cls, columns: Iterable[Array], count: int, with_odd: bool) -> "Inputs":
        even, odd = [], []
        for column in columns:
            values = column.astype(np.float32)
            even.append(values if values.ndim == 1 else values[0] + values[1])
            if values.ndim == 2 and with_odd:
                odd.append(values[0] - values[1])
        tables = (np.array(rows, np.float32).reshape(len(rows), count) for rows in (even, odd))
        return cls(*(np.ascontiguousarray(table.T) for table in tables))

    def beside(self, other: "Inputs") -> "Inputs":
        return Inputs(np.hstack([self.even, other.even]), np.hstack([self.odd, other.odd]))

    def take(self, rows: Array | slice) -> "Inputs":
        return Inputs(self.even[rows], self.odd[rows])


class CandidateScorer(NamedTuple):
    features: Array
    """The numbers of those in use. The network's odd inputs follow all the features."""
    linear: Array
    network: net.Network
    table: KeyTable
    sparse: Array
    """A weight for each conjunction in `table`, and a last one of 0 for any other."""

    @classmethod
    def of(cls, weights: Weights) -> "CandidateScorer":
        used, linear = np.flatnonzero(weights.trainable), weights.linear()
        sparse = np.append(linear.sparse, np.float32(0))
        return cls(used, linear.dense[used, 0, 0], weights.network.copy(), linear.table, sparse)

    def slots(self, conjunctions: Array) -> Array:
        keys = conjunction_keys(conjunctions.reshape(-1, 3))
        return find_all(self.table, keys).reshape(conjunctions.shape[:2])

    def scores(self, inputs: Inputs, slots: Array | None = None) -> Array:
        scores = np.empty(len(inputs.even))
        _score(self, inputs, net.new_activity(self.network, 2), scores)
        return scores if slots is None else scores + sum(self.sparse[slots.T].astype(np.float64))

    def add_gradient(self, inputs: Inputs, slopes: Array, gradient: net.Network) -> None:
        """The network's, given a loss's slope for each candidate's score."""
        if self.network.inputs.size:
            _add_gradient(self, inputs, net.new_activity(self.network, 2), slopes, gradient)

    def split(self, inputs: Inputs, two_ended: Array) -> Array:
        """(candidate, feature): given which units are active, a score splits exactly by feature."""
        even, odd = (array.astype(np.float64) for array in inputs)
        parts = even * self.linear
        if self.network.inputs.size:
            layer, output = self.network.inputs.astype(np.float64), self.network.outputs[0, 0]
            of_even, of_odd = layer[self.features], layer[FEATURE_COUNT:]
            common, opposed = even @ of_even, odd @ of_odd
            one, other = ((common + sign * opposed > 0) * output for sign in (1.0, -1.0))
            parts += even * ((one + other) @ of_even.T)
            parts[:, two_ended[self.features]] += odd * ((one - other) @ of_odd.T)
        return np.asarray(parts)


def sigmoid(scores: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-np.clip(scores, -30, 30))))


@subroutine
def _activate(scorer: CandidateScorer, even: Array, odd: Array, activity: net.Activity) -> None:
    for view in range(2):
        count, inputs = 0, activity.inputs[view]
        for k in range(len(even)):
            count = net.add_input(inputs, count, scorer.features[k], even[k])
        for k in range(len(odd)):
            count = net.add_input(inputs, count, FEATURE_COUNT + k, odd[k] * (1 - 2 * view))
        activity.counts[view] = count
        net.activate(scorer.network.inputs, inputs, count, activity.hidden[view])


@kernel
def _score(scorer: CandidateScorer, inputs: Inputs, activity: net.Activity, scores: Array) -> None:
    """Unlike a BLAS product, this gives a candidate the same bits in any batch."""
    for k in range(len(scores)):
        score = 0.0
        for feature in range(len(scorer.linear)):
            score += inputs.even[k, feature] * scorer.linear[feature]
        if scorer.network.inputs.size:
            _activate(scorer, inputs.even[k], inputs.odd[k], activity)
            for view in range(2):
                hidden = activity.hidden[view]
                score += net.output_score(scorer.network.outputs[0], net.UNSCALED, hidden)
        scores[k] = score


@kernel
def _add_gradient(
    scorer: CandidateScorer,
    inputs: Inputs,
    activity: net.Activity,
    slopes: Array,
    gradient: net.Network,
) -> None:
    for k in range(len(slopes)):
        if slopes[k] != 0:
            _activate(scorer, inputs.even[k], inputs.odd[k], activity)
            for view in range(2):
                own, hidden = activity.inputs[view, : activity.counts[view]], activity.hidden[view]
                slope = slopes[k : k + 1]
                net.add_row_gradient(scorer.network, net.UNSCALED, own, hidden, slope, gradient)
