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
    positive = data.labels == data.target.positive
    reached = probabilities[:, data.target.positive] >= threshold
    hits, found, wanted = (int(rows.sum()) for rows in (reached & positive, reached, positive))
    precision, recall = (hits / total if total else math.nan for total in (found, wanted))
    return OperatingPoint(threshold, precision, recall, found)


def threshold_for(data: Dataset, probabilities: Array, precision: float | None) -> float:
    """The most precise with the highest recall at `precision`; without one, that of best F1."""
    levels, level_of = np.unique(-probabilities[:, data.target.positive], return_inverse=True)
    hits = np.cumsum(np.bincount(level_of, data.labels == data.target.positive))
    found = np.cumsum(np.bincount(level_of))
    if precision is None:
        last = int(np.argmax(hits / (found + hits[-1])))
    elif (best := (hits / found).max()) >= precision:
        last = int(np.argmax(np.where(hits / found >= precision, hits, -1)))
    else:
        raise InputError(
            f"no threshold reaches a precision of {precision:g}; "
            f"the best on these {len(data):,} pairs is {math.floor(best * 1e3) / 1e3:g}"
        )
    lowest_kept, highest_left = (-levels[[last, min(last + 1, len(levels) - 1)]]).tolist()
    halfway: float = (lowest_kept + highest_left) / 2
    return halfway if halfway > highest_left else float(lowest_kept)
