"""Scores a candidate from its cues: a linear part, plus hidden units for `deep`.

The hidden units see a link from each end in turn and the two results are added, so the score does
not depend on which text is which. With a cue's sum over the two ends as `even` and its difference
as `odd`, the two views are even + odd and even - odd.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.gold_links.cues import Cue


class Inputs(NamedTuple):
    """Each is (candidate, cue). `odd` has only the cues with a value for each end."""

    even: Array
    odd: Array

    @classmethod
    def of(cls, cues: Iterable[Cue], count: int, with_odd: bool) -> "Inputs":
        even, odd = [], []
        for cue in cues:
            values = cue.values.astype(np.float32)
            even.append(values if values.ndim == 1 else values[0] + values[1])
            if values.ndim == 2 and with_odd:
                odd.append(values[0] - values[1])
        tables = (np.array(rows, np.float32).reshape(len(rows), count) for rows in (even, odd))
        return cls(*(np.ascontiguousarray(table.T) for table in tables))

    def beside(self, other: "Inputs") -> "Inputs":
        return Inputs(np.hstack([self.even, other.even]), np.hstack([self.odd, other.odd]))

    def take(self, rows: Array | slice) -> "Inputs":
        return Inputs(self.even[rows], self.odd[rows])


class LinkNetwork(NamedTuple):
    linear: Array
    even: Array
    """(cue, hidden unit), as is `odd`."""
    odd: Array
    output: Array

    def scores(self, inputs: Inputs) -> Array:
        scores = np.empty(len(inputs.even))
        _score(self, inputs, np.empty((2, len(self.output))), scores)
        return scores

    def shares(self, inputs: Inputs, two_ended: Sequence[int]) -> Array:
        """(candidate, cue): given which units are active, the score splits exactly by cue."""
        even, odd = (array.astype(np.float64) for array in inputs)
        shares = even * self.linear
        if len(self.output):
            common, opposed = even @ self.even, odd @ self.odd
            one, other = ((common + sign * opposed > 0) * self.output for sign in (1.0, -1.0))
            shares += even * ((one + other) @ self.even.T.astype(np.float64))
            shares[:, two_ended] += odd * ((one - other) @ self.odd.T.astype(np.float64))
        return np.asarray(shares)

    def forward(self, inputs: Inputs) -> tuple[Array, tuple[Array, Array]]:
        """For training: the scores by BLAS, and the hidden units of the two views."""
        common, opposed = inputs.even @ self.even, inputs.odd @ self.odd
        one, other = np.maximum(common + opposed, 0), np.maximum(common - opposed, 0)
        return inputs.even @ self.linear + (one + other) @ self.output, (one, other)

    def backward(self, inputs: Inputs, views: tuple[Array, Array], errors: Array) -> "LinkNetwork":
        """A loss's derivative by each weight, given that by each score."""
        one, other = (errors[:, np.newaxis] * self.output * (view > 0) for view in views)
        return LinkNetwork(
            errors @ inputs.even,
            inputs.even.T @ (one + other),
            inputs.odd.T @ (one - other),
            errors @ (views[0] + views[1]),
        )


def sigmoid(scores: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-np.clip(scores, -30, 30))))


@kernel
def _score(network: LinkNetwork, inputs: Inputs, hidden: Array, scores: Array) -> None:
    """Unlike a BLAS product, this gives a row the same bits in any batch."""
    for k in range(len(scores)):
        score = 0.0
        for cue in range(len(network.linear)):
            score += np.float64(inputs.even[k, cue]) * network.linear[cue]
        for part, (values, weights) in enumerate(
            ((inputs.even[k], network.even), (inputs.odd[k], network.odd))
        ):
            sums = hidden[part]
            for unit in range(len(sums)):
                sums[unit] = 0.0
            for cue in range(len(values)):
                value, row = np.float64(values[cue]), weights[cue]
                for unit in range(len(sums) if value != 0 else 0):
                    sums[unit] += value * row[unit]
        for unit in range(len(network.output)):
            for view in (hidden[0, unit] + hidden[1, unit], hidden[0, unit] - hidden[1, unit]):
                score += view * (view > 0) * network.output[unit]
        scores[k] = score
