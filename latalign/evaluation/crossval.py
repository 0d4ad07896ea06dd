"""An honest figure from one labelled set: every pair is scored by a model that did not see it."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from latalign.arrays import Array
from latalign.metrics.figures import HEADLINE_METRICS, summarize
from latalign.metrics.statistics import half_width, share_interval
from latalign.pairs.dataset import Dataset

FOLDS = 5

_RANGES = {"pearson": (-1.0, 1.0), "spearman": (-1.0, 1.0), "mse": (0.0, math.inf)}


def cross_validate(
    train_and_predict: Callable[[Dataset, Dataset], Array], data: Dataset, held_out: list[Array]
) -> Array:
    """For each pair, the output of the model that was trained on the other folds."""
    parts = [train_and_predict(data.take(_others(data, k)), data.take(k)) for k in held_out]
    return np.asarray(np.concatenate(parts)[np.argsort(np.concatenate(held_out))])


def intervals(
    data: Dataset, outputs: Array, held_out: Sequence[Array]
) -> dict[str, tuple[float, float]]:
    """A 95% interval for each headline figure of the pooled outputs.

    It is a jackknife over the folds, so pairs that share a text vary together. For a mean over
    equal folds, that is the usual Student-t interval of the folds' figures.
    """
    pooled, k, found = summarize(data, outputs), len(held_out), {}
    rests = (_others(data, rows) for rows in held_out)
    without_one = [summarize(data.take(rest), outputs[rest]) for rest in rests]
    for name in HEADLINE_METRICS[data.target.kind]:
        spread = float(np.std([figures[name] for figures in without_one]))
        margin = half_width(spread * math.sqrt(k - 1), k - 1)
        ends = [pooled[name] - margin, pooled[name] + margin]
        if name == "accuracy" or (margin == 0 and name not in _RANGES):
            # A few folds can agree by chance, which is no ground for certainty.
            ends += share_interval(pooled[name], int(pooled.get("queries", len(data))))
        low, high = np.clip([min(ends), max(ends)], *_RANGES.get(name, (0.0, 1.0))).tolist()
        found[name] = low, high
    return found


def _others(data: Dataset, rows: Array) -> Array:
    return np.setdiff1d(np.arange(len(data)), rows)
