"""Correlations and confidence intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from latalign.arrays import Array


def pearson(gold: Array, predicted: Array) -> float:
    """Pearson's r. Constant predictions get 0; constant gold values leave it undefined (NaN)."""
    if len(gold) < 2 or gold.min() == gold.max():
        return math.nan
    if predicted.min() == predicted.max():
        return 0.0
    x, y = _standardized(gold), _standardized(predicted)
    return float(np.clip((x * y).sum(), -1.0, 1.0))


def spearman(gold: Array, predicted: Array) -> float:
    return pearson(_mean_ranks(gold), _mean_ranks(predicted))


def area_under_curve(wanted: Array, scores: Array) -> float:
    """The chance that a wanted item outscores an unwanted one; NaN unless there are both."""
    count = int(wanted.sum())
    if count in (0, len(wanted)):
        return math.nan
    lead = _mean_ranks(scores)[wanted].mean() - (count + 1) / 2
    return float(lead / (len(wanted) - count))


def mean_interval(values: Sequence[float] | Array) -> tuple[float, float]:
    """The mean and the half-width of its 95% Student-t interval, which is NaN for one value."""
    sample = np.asarray(values, dtype=np.float64)
    if len(sample) < 2:
        return (float(sample[0]) if len(sample) else math.nan), math.nan
    standard_error = float(sample.std(ddof=1)) / math.sqrt(len(sample))
    return float(sample.mean()), half_width(standard_error, len(sample) - 1)


def share_interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share of `count` trials."""
    weight = NormalDist().inv_cdf(0.975) ** 2 / count
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def half_width(standard_error: float, degrees_of_freedom: float) -> float:
    """Half of a 95% Student-t interval."""
    from scipy.special import stdtrit

    return standard_error * float(stdtrit(degrees_of_freedom, 0.975))


def _standardized(values: Array) -> Array:
    centred = values - values.mean(dtype=np.float64)
    # Squaring very large or very small values would overflow or vanish.
    centred = centred / np.abs(centred).max()
    return np.asarray(centred / math.sqrt((centred * centred).sum()))


def _mean_ranks(values: Array) -> Array:
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - (sizes - 1) / 2)[tie])
