"""For two classes: what each threshold on the positive class's probability would give."""

import math
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Dataset
from latalign.errors import InputError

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


def threshold_for(data: Dataset, probabilities: Array, precision: float) -> float:
    """Of the thresholds that reach `precision`, the most precise with the highest recall."""
    scores, positive = _positive(data, probabilities)
    # Pairs with equal scores pass or fail together.
    levels, level_of = np.unique(-scores, return_inverse=True)
    hits = np.cumsum(np.bincount(level_of, weights=positive))
    precisions = hits / np.cumsum(np.bincount(level_of))
    if precisions.max() < precision:
        raise InputError(
            f"no threshold reaches a precision of {precision:g}; "
            f"the best on these {len(data):,} pairs is {math.floor(precisions.max() * 1e3) / 1e3:g}"
        )
    last = int(np.argmax(np.where(precisions >= precision, hits, -1)))
    lowest_kept = float(-levels[last])
    highest_left = float(-levels[last + 1]) if last + 1 < len(levels) else lowest_kept
    halfway = (lowest_kept + highest_left) / 2
    return halfway if halfway > highest_left else lowest_kept


def _positive(data: Dataset, probabilities: Array) -> tuple[Array, Array]:
    index = data.target.positive
    assert index is not None
    return probabilities[:, index], data.labels == index
