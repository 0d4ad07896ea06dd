"""For two classes: what each threshold on the positive class's probability would give."""

import math
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.pairs.dataset import Dataset

USUAL_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


class OperatingPoint(NamedTuple):
    threshold: float
    precision: float
    """NaN when no pair reaches the threshold."""
    recall: float
    pairs: int
    """How many reach the threshold."""


def operating_point(data: Dataset, probabilities: Array, threshold: float) -> OperatingPoint:
    scores, positive = _positive(data, probabilities)
    reached = scores >= threshold
    hits, found, wanted = (int(rows.sum()) for rows in (reached & positive, reached, positive))
    precision, recall = (hits / total if total else math.nan for total in (found, wanted))
    return OperatingPoint(threshold, precision, recall, found)


def threshold_table(data: Dataset, probabilities: Array) -> list[OperatingPoint]:
    """Round thresholds, and the model's own if it has one."""
    own = () if data.target.threshold is None else (data.target.threshold,)
    return [operating_point(data, probabilities, t) for t in sorted({*USUAL_THRESHOLDS, *own})]


def best_f1_threshold(data: Dataset, probabilities: Array) -> float:
    """The threshold with the highest F1 on these pairs."""
    levels, hits, found = _by_level(data, probabilities)
    return _just_under(levels, int(np.argmax(hits / (found + hits[-1]))))


def threshold_for(data: Dataset, probabilities: Array, precision: float) -> float:
    """Of the thresholds that reach `precision`, the most precise with the highest recall."""
    levels, hits, found = _by_level(data, probabilities)
    precisions = hits / found
    if precisions.max() < precision:
        raise InputError(
            f"no threshold reaches a precision of {precision:g}; "
            f"the best on these {len(data):,} pairs is {math.floor(precisions.max() * 1e3) / 1e3:g}"
        )
    return _just_under(levels, int(np.argmax(np.where(precisions >= precision, hits, -1))))


def _by_level(data: Dataset, probabilities: Array) -> tuple[Array, Array, Array]:
    """The distinct scores from the highest down, and the positive and all pairs that reach each."""
    scores, positive = _positive(data, probabilities)
    levels, level_of = np.unique(-scores, return_inverse=True)
    return -levels, np.cumsum(np.bincount(level_of, positive)), np.cumsum(np.bincount(level_of))


def _just_under(levels: Array, last: int) -> float:
    """A threshold that the levels up to `last` reach, and no other."""
    lowest_kept = float(levels[last])
    highest_left = float(levels[last + 1]) if last + 1 < len(levels) else lowest_kept
    halfway = (lowest_kept + highest_left) / 2
    return halfway if halfway > highest_left else lowest_kept


def _positive(data: Dataset, probabilities: Array) -> tuple[Array, Array]:
    index = data.target.positive
    assert index is not None
    return probabilities[:, index], data.labels == index
