"""Whether one method's lead over another is more than the luck of test pairs and seeds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.metrics import ranking_metrics
from latalign.metrics.figures import summarize
from latalign.metrics.statistics import half_width, pearson, spearman
from latalign.pairs.dataset import Dataset

_BLOCKS = 50
_CORRELATIONS = {"pearson": pearson, "spearman": spearman}


class Difference(NamedTuple):
    value: float
    interval: float
    """The half-width of its 95% interval."""
    p_value: float


class Evidence(NamedTuple):
    """One method's figure, spread over its runs and over the test set's independent parts."""

    by_run: Array
    by_part: Array


def gather(data: Dataset, metric: str, runs: Sequence[Array]) -> Evidence:
    """The parts are queries or pairs if the metric is a mean over them, else blocks of pairs."""
    by_run = np.array([_figure(data, metric, outputs) for outputs in runs])
    if data.target.kind == "ranking":
        parts = [ranking_metrics.by_query(data, scores)[metric] for scores in runs]
    elif metric == "accuracy":
        parts = [data.target.decide(probabilities) == data.labels for probabilities in runs]
    elif metric == "mse":
        parts = [(data.labels - scores) ** 2 for scores in runs]
    else:
        return Evidence(by_run, _pseudo_values(data, metric, runs, float(by_run.mean())))
    return Evidence(by_run, np.mean(parts, axis=0))


def paired_test(ours: Evidence, theirs: Evidence) -> Difference:
    """A two-sided t-test, paired over the test set, with the variance between seeds added.

    For two methods without randomness it is the usual paired t-test.
    """
    from scipy.special import stdtr

    difference = float(ours.by_run.mean() - theirs.by_run.mean())
    samples = [ours.by_part - theirs.by_part]
    if len(samples[0]) < 2 or not np.isfinite(samples[0]).all():
        return Difference(difference, math.nan, math.nan)
    if len(ours.by_run) == len(theirs.by_run):
        # Runs with one seed share their draw of training pairs.
        samples.append(ours.by_run - theirs.by_run)
    else:
        samples += [ours.by_run, theirs.by_run]
    terms = [(float(s.var(ddof=1)) / len(s), len(s) - 1) for s in samples if len(s) > 1]
    variance = sum(term for term, _ in terms)
    if variance < 1e-24:
        return Difference(difference, 0.0, float(abs(difference) < 1e-12))
    freedom = 1 / sum((term / variance) ** 2 / degrees for term, degrees in terms)  # Satterthwaite
    error = math.sqrt(variance)
    p_value = 2 * float(stdtr(freedom, -abs(difference) / error))
    return Difference(difference, half_width(error, freedom), p_value)


def _pseudo_values(data: Dataset, metric: str, runs: Sequence[Array], whole: float) -> Array:
    """The jackknife's stand-ins for independent measurements, one for each block left out."""
    count = min(_BLOCKS, len(data))
    if count < 2:
        return np.array([whole])
    blocks = np.random.default_rng(0).permutation(len(data)) % count
    left_out = []
    for block in range(count):
        rows = np.flatnonzero(blocks != block)
        rest = data.take(rows)
        left_out.append(np.mean([_figure(rest, metric, outputs[rows]) for outputs in runs]))
    return np.asarray(count * whole - (count - 1) * np.array(left_out))


def _figure(data: Dataset, metric: str, outputs: Array) -> float:
    if metric in _CORRELATIONS:
        return _CORRELATIONS[metric](data.labels, outputs)
    # A block can take the last pair of a genre with it.
    return summarize(data, outputs).get(metric, math.nan)
