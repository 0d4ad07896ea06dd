"""An honest figure from one labelled set: every pair is scored by a model that did not see it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from latalign.arrays import Array
from latalign.metrics.figures import HEADLINE_METRICS, summarize
from latalign.metrics.statistics import half_width
from latalign.models.measuring import outputs_of
from latalign.models.protocol import Model
from latalign.pairs.dataset import Dataset
from latalign.progress import Progress, silent

_NORMAL_975 = 1.959963984540054
_RANGES = {"pearson": (-1.0, 1.0), "spearman": (-1.0, 1.0), "mse": (0.0, math.inf)}


@dataclass(frozen=True)
class CrossValidation:
    data: Dataset
    held_out: list[Array]
    outputs: Array
    """For each pair, the output of the model of the fold that held it out."""

    def intervals(self) -> dict[str, tuple[float, float]]:
        """A 95% interval for each headline figure of the pooled outputs.

        It is a jackknife over the folds, so pairs that share a text vary together. For a mean
        over equal folds, that is the usual Student-t interval of the folds' figures.
        """
        pooled, k = summarize(self.data, self.outputs), len(self.held_out)
        rests = (_others(self.data, rows) for rows in self.held_out)
        without_one = [summarize(self.data.take(rest), self.outputs[rest]) for rest in rests]
        intervals = {}
        for name in HEADLINE_METRICS[self.data.target.kind]:
            spread = float(np.std([figures[name] for figures in without_one]))
            margin = half_width(spread * math.sqrt(k - 1), k - 1)
            ends = [pooled[name] - margin, pooled[name] + margin]
            if name == "accuracy" or (margin == 0 and name not in _RANGES):
                # A few folds can agree by chance, which is no ground for certainty.
                ends += share_interval(pooled[name], int(pooled.get("queries", len(self.data))))
            low, high = np.clip([min(ends), max(ends)], *_RANGES.get(name, (0.0, 1.0)))
            intervals[name] = (float(low), float(high))
        return intervals


def cross_validate(
    fit: Callable[[Dataset, Progress], Model],
    data: Dataset,
    held_out: list[Array],
    progress: Progress = silent,
) -> CrossValidation:
    """Call `fit` once a fold, on all the other folds."""
    parts = []
    for done, rows in enumerate(held_out):

        def report(*_: object, done: int = done) -> None:
            progress("cross-validating", done, len(held_out))

        report()
        parts.append(outputs_of(fit(data.take(_others(data, rows)), report), data.take(rows)))
    outputs = np.concatenate(parts)[np.argsort(np.concatenate(held_out))]
    return CrossValidation(data, held_out, outputs)


def share_interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share of `count` trials."""
    weight = _NORMAL_975**2 / count
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def _others(data: Dataset, rows: Array) -> Array:
    return np.setdiff1d(np.arange(len(data)), rows)
