"""Any model as one number a pair, where higher means a better match."""

import math
import numbers
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError, LatalignError
from latalign.matching.records.model import FieldModel
from latalign.models.aligner.model import Aligner
from latalign.models.file import load_model
from latalign.models.protocol import Model
from latalign.pairs.class_names import class_index
from latalign.pairs.dataset import Label, Pairs, Target
from latalign.pairs.origin import Origin

DUPLICATE, PARTNER = 0.8, 0.5
"""How far up a similarity scale two texts must be to be duplicates, or one-to-one partners."""


class MatchScorer:
    """A classifier matches by the probability of its positive class, or of the class given."""

    def __init__(self, model: Model, positive: Label | None = None) -> None:
        self.model, self._positive = model, positive
        self.target = target = model.target
        if target.kind == "alignment":
            raise InputError("a model trained on gold links gives no score to match texts by")
        self._column = (
            _matching_class(target) if positive is None else class_index(target, positive)
        )
        if isinstance(model, FieldModel) and self._column != target.positive:
            raise InputError("this model has one class that means a match; leave out --positive")
        self.bounds = target.scale if self._column is None else (0.0, 1.0)

    def __call__(self, a: Sequence[str], b: Sequence[str]) -> Array:
        if not a:
            return np.zeros(0)
        scores = self.of(self.model.score(Pairs(a, b)))
        for k in np.flatnonzero(~np.isfinite(scores))[:1]:
            raise LatalignError(f"the model's score of {a[k]!r} and {b[k]!r} is {scores[k]}")
        return scores

    def of(self, outputs: Array) -> Array:
        return outputs if self._column is None else outputs[:, self._column]

    def __reduce__(self) -> tuple[Any, ...]:
        return MatchScorer, (self.model, self._positive)

    @property
    def is_parallel(self) -> bool:
        """Whether the model may be given work from two threads at once."""
        settings = self.model.settings
        if not isinstance(self.model, Aligner) or settings.threads == 1:
            return False
        return not settings.sources and "context" not in settings.sim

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

    def usual_threshold(self, share_of_scale: float) -> float:
        """The least score of a match, for a job that needs one when the user gives none."""
        if self._column is not None:
            saved = self.saved_threshold()
            return 0.5 if saved is None else saved
        if self.bounds is None:
            raise InputError(
                "a ranking model's scores have no scale; groups and one-to-one partners "
                "need a --threshold"
            )
        low, high = self.bounds
        return low + share_of_scale * (high - low)

    def least_sure_at(self) -> float | None:
        """The score at which a classifier cannot decide. A graded score says nothing of doubt."""
        return None if self._column is None else self.usual_threshold(PARTNER)


def origin_of(model: Model) -> Origin:
    """Any object that scores pairs can match, whether or not it knows what it learned from."""
    return getattr(model, "origin", Origin())


def is_built_in(model: Model) -> bool:
    """Whether it learned from just what the built-in model did, however it was loaded."""
    learned_from = origin_of(model).digests
    return isinstance(model, Aligner) and np.array_equal(learned_from, _built_in_origin().digests)


@cache
def _built_in_origin() -> Origin:
    return load_model().origin


def _matching_class(target: Target) -> int | None:
    if target.kind != "classification":
        return None
    if target.positive is not None:
        return target.positive
    if target.ordered:
        return len(target.classes) - 1
    names = ", ".join(map(str, target.classes))
    raise InputError(f"say which class means a match with --positive (positive=): {names}")
