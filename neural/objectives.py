"""For each kind of task: what the network's scores predict, and the loss."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from latalign.arrays import Array
from latalign.pairs.dataset import Dataset, Target

_MOST_INTEGER_LEVELS = 11
_LEVELS_OF_OTHER_SCALES = 6


def output_count(target: Target) -> int:
    """Similarity is learned as score classes, evenly spaced on its scale."""
    if target.kind != "similarity" or target.scale is None:
        return len(target.classes) or 1
    span = float(target.scale[1] - target.scale[0]) or 1.0
    integers = span.is_integer() and span < _MOST_INTEGER_LEVELS
    return int(span) + 1 if integers else _LEVELS_OF_OTHER_SCALES


def predicted(target: Target, scores: Tensor) -> Tensor:
    """Ranking scores, class probabilities, or the expected score class as a part of the scale."""
    if target.kind == "ranking":
        return scores[:, 0]
    chances = scores.softmax(dim=1)
    levels = torch.linspace(0, 1, scores.shape[1], dtype=scores.dtype, device=scores.device)
    return chances if target.classes else chances @ levels


def loss(scores: Tensor, data: Dataset) -> Tensor:
    """Cross-entropy, RankNet, or 1 less Pearson's r, by the pairs' `weights`."""
    target, labels, weights = data.target, data.labels, data.weights
    assert weights is not None

    def tensor(values: Array) -> Tensor:
        # Narrowed first, because MPS has no float64.
        return torch.as_tensor(values.astype(np.float32), device=scores.device)

    if target.classes:
        losses = functional.cross_entropy(scores, tensor(labels).long(), reduction="none")
        return (losses * tensor(weights)).mean()
    if target.kind == "ranking":
        # The margin of a relevant candidate over each other one of its query; or without queries,
        # over a threshold of 0 that all candidates share.
        relevant = labels > 0
        if data.queries is None:
            margins, weights = scores[:, 0] * tensor(2 * relevant - 1), weights / len(data)
        else:
            compared = (data.queries[:, None] == data.queries) & relevant[:, None] & ~relevant
            weights = compared * np.sqrt(np.outer(weights, weights))
            margins, weights = scores - scores.T, weights / weights.sum()
        return (functional.softplus(-margins) * tensor(weights)).sum()
    low, high = target.scale or (0.0, 1.0)
    found, gold = predicted(target, scores), tensor((labels - low) / (high - low or 1.0))
    counts = tensor(data.relative_weights)
    # Two points always correlate perfectly, and equal labels not at all.
    if len(data) < 3 or np.ptp(labels) == 0:
        return (counts * (found - gold) ** 2).mean()
    first, second = (counts.sqrt() * (x - (counts * x).mean()) for x in (found, gold))
    return 1 - functional.cosine_similarity(first, second, dim=0)
