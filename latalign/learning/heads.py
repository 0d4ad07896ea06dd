"""Between labels and raw outputs: what is learned, and how a raw score becomes a prediction."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.learning import losses
from latalign.pairs.dataset import Target

_TEMPERATURES = np.geomspace(0.25, 20, 128)


@dataclass(frozen=True)
class Head:
    target: Target
    objective: int
    sharpness: float = 1.0
    """Raw class scores are multiplied by this before the softmax."""
    cutoffs: tuple[float, ...] = ()
    """Where a single output for all classes passes from each to the next."""

    @property
    def outputs(self) -> int:
        per_class = self.objective in (losses.ONE_AGAINST_REST, losses.SOFTMAX)
        return len(self.target.classes) if per_class else 1

    @property
    def is_unscaled(self) -> bool:
        """Whether the raw output is the prediction."""
        return self.objective in (losses.PAIRWISE, losses.HINGE)

    def encode(self, labels: Array) -> Array:
        if self.objective != losses.SIGMOID_SQUARED:
            return labels.astype(np.float64)
        low, high = self._scale
        return np.asarray((labels - low) / (high - low or 1.0))

    def decode(self, raw: Array) -> Array:
        """One prediction for each row of raw outputs, or one row of class probabilities."""
        if self.target.kind == "classification":
            return softmax(self.sharpness * self._class_scores(raw))
        scores = raw[:, 0]
        if self.is_unscaled:
            return scores
        low, high = self._scale
        if self.objective == losses.SIGMOID_SQUARED:
            level = 0.5 + (0.5 + losses.STRETCH) * np.tanh(scores / 2)
            scores = low + (high - low) * level
        return np.clip(scores, low, high)

    def log_probabilities(self, raw: Array) -> Array:
        scores = self.sharpness * self._class_scores(raw)
        return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))

    @property
    def needs_cutoffs(self) -> bool:
        return self.target.kind == "classification" and self.outputs == 1

    def with_cutoffs(self, raw: Array, labels: Array, weights: Array | None = None) -> "Head":
        """With the cut-offs that classify the most of these examples rightly."""
        counts = np.eye(len(self.target.classes))[labels].T * (1 if weights is None else weights)
        return replace(self, cutoffs=_best_cutoffs(raw[:, 0], counts))

    def calibrated(self, raw: Array, labels: Array, weights: Array | None = None) -> "Head":
        """With the sharpness of least log loss. Labels are softened: a small set may be lucky."""
        if self.target.kind != "classification":
            return self
        scores = self._class_scores(raw)
        doubt = 1 / (len(labels) + 2)
        wanted = (1 - doubt) * scores[np.arange(len(labels)), labels] + doubt * scores.mean(axis=1)

        def loss(sharpness: float) -> float:
            errors = np.logaddexp.reduce(sharpness * scores, 1) - sharpness * wanted
            return float(np.average(errors, weights=weights))

        steps = list(pairwise(_TEMPERATURES))
        rising = bisect_left(steps, True, key=lambda step: loss(step[0]) <= loss(step[1]))
        return replace(self, sharpness=float(_TEMPERATURES[rising]))

    @property
    def _scale(self) -> tuple[float, float]:
        assert self.target.scale is not None
        return self.target.scale

    def _class_scores(self, raw: Array) -> Array:
        if not self.needs_cutoffs:
            return raw
        # Each class overtakes the one before it exactly at their cut-off.
        return np.asarray(raw * np.arange(len(self.cutoffs) + 1) - np.cumsum([0, *self.cutoffs]))


def head_for(target: Target, fixed: int | None, for_classes: str) -> Head:
    """Chooses the loss: the method's `fixed` one, or else by the task and the setting `loss`."""
    if target.kind == "ranking":
        return Head(target, losses.PAIRWISE)
    if fixed is not None:
        if len(target.classes) > 2 and not target.ordered:
            raise InputError(
                "this method needs the classes in order, from the least to the most alike: "
                "give them with --classes (classes=[...])"
            )
        return Head(target, fixed)
    if target.kind == "similarity":
        return Head(target, losses.SIGMOID_SQUARED)
    if for_classes == "log":
        return Head(target, losses.SOFTMAX)
    return Head(target, losses.ONE_AGAINST_REST, sharpness=4.0)


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def _best_cutoffs(scores: Array, counts: Array) -> tuple[float, ...]:
    """By dynamic programming over the gaps between distinct scores.

    `counts` is (class, example): an example's weight under its own class, and 0 under the others.
    """
    values, level = np.unique(scores, return_inverse=True)
    gaps = np.concatenate([[values[0] - 1], (values[1:] + values[:-1]) / 2, [values[-1] + 1]])
    below = [np.cumsum(np.bincount(level + 1, own, len(gaps))) for own in counts]
    # gains[k][g]: the most that classes up to k get right, less what class k + 1 loses, cut at g.
    right, gains = below[0], []
    for following in below[1:]:
        gains.append(right - following)
        right = np.maximum.accumulate(gains[-1]) + following
    cuts = [len(gaps) - 1]
    for gain in reversed(gains):
        cuts.append(int(gain[: cuts[-1] + 1].argmax()))
    return tuple(gaps[cuts[:0:-1]].tolist())
