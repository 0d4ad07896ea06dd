"""Raw contributions as points of the user's own scale, which add up to the prediction exactly.

The bias alone gives a baseline. The way from there to the prediction is shared among the
contributions in proportion, so each keeps its sign and its size relative to the others.
"""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.learning.heads import Head

_LEAST_STEP = 1e-7


class Exchange(NamedTuple):
    """For each pair, and each prediction of it: the one score, or the chosen classes' chances."""

    baselines: Array
    """(pair, prediction)"""
    rates: Array
    """(pair, prediction, output): the points that one unit of a raw output is worth."""


def exchange(head: Head, raw: Array, bias: Array, classes: Array | None = None) -> Exchange:
    """`classes` is (pair, k): whose probabilities are wanted; by default all."""
    start = np.broadcast_to(bias, raw.shape)
    baselines = head.decode(start)
    if head.target.kind != "classification":
        step = np.where(abs(raw - start) < _LEAST_STEP, _LEAST_STEP, raw - start)
        slopes = (head.decode(start + step) - baselines) / step[:, 0]
        slopes[:] = 1.0 if head.is_unscaled else slopes
        return Exchange(baselines[:, None], slopes[:, None, None])

    count = len(head.target.classes)
    if classes is None:
        classes = np.broadcast_to(np.arange(count), (len(raw), count))
    # The softmax's Jacobian, with each probability replaced by the logarithmic mean of its values
    # before and after, carries a whole step exactly. This is the index of Sato and Vartia (1976).
    means = _logarithmic_mean(head.log_probabilities(start), head.log_probabilities(raw))
    fractions = means / means.sum(axis=1, keepdims=True)
    own = np.take_along_axis(means, classes, axis=1)[:, :, None]
    rates = head.sharpness * own * (np.eye(count)[classes] - fractions[:, None, :])
    if head.needs_cutoffs:
        rates = (rates @ np.arange(count))[:, :, None]
    return Exchange(np.take_along_axis(baselines, classes, axis=1), rates)


def _logarithmic_mean(log_x: Array, log_y: Array) -> Array:
    """(x - y) / (log x - log y)"""
    gap = np.maximum(abs(log_x - log_y), 1e-300)
    return np.asarray(np.exp(np.maximum(log_x, log_y)) * -np.expm1(-gap) / gap)
