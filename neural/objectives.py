"""For each kind of task: the loss, and what the network's scores predict."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from latalign.arrays import Array
from latalign.pairs.dataset import Target

_MOST_INTEGER_LEVELS = 11
_LEVELS_OF_OTHER_SCALES = 6


class Examples(NamedTuple):
    labels: Array
    weights: Array
    queries: Array | None
    """Given where candidates are to be compared within their query."""

    def take(self, indices: Array) -> "Examples":
        queries = None if self.queries is None else self.queries[indices]
        return Examples(self.labels[indices], self.weights[indices], queries)


class Pearson:
    """Predicts the expected score class, as a fraction of the scale, and maximises correlation."""

    def __init__(self, scale: tuple[float, float]) -> None:
        self._low, self._span = scale[0], (scale[1] - scale[0]) or 1.0
        integers = float(self._span).is_integer() and self._span < _MOST_INTEGER_LEVELS
        self.outputs = int(self._span) + 1 if integers else _LEVELS_OF_OTHER_SCALES

    def predict(self, scores: Tensor) -> Tensor:
        levels = torch.linspace(0, 1, self.outputs, dtype=scores.dtype, device=scores.device)
        return scores.softmax(dim=1) @ levels

    def loss(self, scores: Tensor, examples: Examples) -> Tensor:
        predicted = self.predict(scores)
        gold = _like((examples.labels - self._low) / self._span, scores)
        weights = _like(examples.weights / examples.weights.mean(), scores)
        # Two points always correlate perfectly, and equal labels not at all.
        if len(gold) < 3 or np.ptp(examples.labels) == 0:
            return (weights * (predicted - gold) ** 2).mean()
        first, second = (weights.sqrt() * (x - (weights * x).mean()) for x in (predicted, gold))
        return 1 - functional.cosine_similarity(first, second, dim=0)


class CrossEntropy:
    def __init__(self, classes: int) -> None:
        self.outputs = classes

    def predict(self, scores: Tensor) -> Tensor:
        return scores.softmax(dim=1)

    def loss(self, scores: Tensor, examples: Examples) -> Tensor:
        gold = torch.as_tensor(examples.labels, dtype=torch.int64, device=scores.device)
        losses = functional.cross_entropy(scores, gold, reduction="none")
        return (losses * _like(examples.weights, scores)).mean()


class RankNet:
    """log(1 + exp(-margin)), of each relevant candidate over each irrelevant one of its query.

    Without queries the margin is over a threshold of 0 that all candidates share.
    """

    outputs = 1

    def predict(self, scores: Tensor) -> Tensor:
        return scores[:, 0]

    def loss(self, scores: Tensor, examples: Examples) -> Tensor:
        relevant, queries = examples.labels > 0, examples.queries
        if queries is None:
            margins = scores[:, 0] * _like(np.where(relevant, 1, -1), scores)
            weights = examples.weights / len(relevant)
        else:
            margins = scores - scores.T
            compared = (queries[:, None] == queries) & relevant[:, None] & ~relevant
            weights = compared * np.sqrt(np.outer(examples.weights, examples.weights))
            weights /= weights.sum()
        return (functional.softplus(-margins) * _like(weights, scores)).sum()


def objective_for(target: Target) -> Pearson | CrossEntropy | RankNet:
    if target.kind == "classification":
        return CrossEntropy(len(target.classes))
    if target.scale is not None and target.kind == "similarity":
        return Pearson(target.scale)
    return RankNet()


def _like(values: Array, other: Tensor) -> Tensor:
    # Narrowed first, because MPS has no float64.
    return torch.as_tensor(values.astype(np.float32), device=other.device)
