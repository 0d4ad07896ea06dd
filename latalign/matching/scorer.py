"""Any model as one number a pair, where higher means a better match."""

import math
import numbers
from collections.abc import Sequence

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Label, Pairs, Target, class_index
from latalign.errors import InputError
from latalign.models.protocol import Model

_DUPLICATE_SHARE_OF_SCALE = 0.8


class MatchScorer:
    """A classifier matches by the probability of its positive class, or of the class given."""

    def __init__(self, model: Model, positive: Label | None = None) -> None:
        self.model = model
        self.target = target = model.target
        if target.kind == "alignment":
            raise InputError("a model trained on gold links gives no score to match texts by")
        self._column = (
            _matching_class(target) if positive is None else class_index(target, positive)
        )
        self.bounds = target.scale if self._column is None else (0.0, 1.0)

    def __call__(self, a: Sequence[str], b: Sequence[str]) -> Array:
        if not a:
            return np.zeros(0)
        outputs = self.model.score(Pairs(a, b))
        return outputs if self._column is None else outputs[:, self._column]

    def describe(self) -> str:
        if self._column is not None:
            return f"the probability of '{self.target.classes[self._column]}'"
        if self.bounds is None:
            return "relevance, with no fixed scale"
        return f"similarity from {self.bounds[0]:g} to {self.bounds[1]:g}"

    def check_threshold(self, threshold: object) -> None:
        if not isinstance(threshold, numbers.Real) or math.isnan(threshold):
            raise InputError(f"the threshold must be a number, not {threshold!r}")
        if self.bounds is not None and float(threshold) > self.bounds[1]:
            raise InputError(
                f"no pair can reach the threshold {threshold}: the score is {self.describe()}"
            )

    def saved_threshold(self) -> float | None:
        return self.target.threshold if self._column == self.target.positive else None

    def duplicate_threshold(self) -> float:
        """The least score at which two texts are taken for duplicates, unless the user says."""
        if self._column is not None:
            saved = self.saved_threshold()
            return 0.5 if saved is None else saved
        if self.bounds is None:
            raise InputError("a ranking model's scores have no scale; groups need a --threshold")
        low, high = self.bounds
        return low + _DUPLICATE_SHARE_OF_SCALE * (high - low)


def _matching_class(target: Target) -> int | None:
    if target.kind != "classification":
        return None
    if target.positive is not None:
        return target.positive
    if target.ordered:
        return len(target.classes) - 1
    names = ", ".join(map(str, target.classes))
    raise InputError(f"say which class means a match with --positive (positive=): {names}")
