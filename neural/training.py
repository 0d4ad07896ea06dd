"""A Siamese network as a learner, for the one trainer."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import torch
from torch import nn

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.learning.trainer import train
from latalign.neural.batches import query_batches, shuffled_batches
from latalign.neural.design import Design
from latalign.neural.inputs import Corpus, Vocabulary
from latalign.neural.network import SiameseNetwork
from latalign.neural.objectives import loss
from latalign.neural.runtime import arithmetic
from latalign.pairs.dataset import Dataset
from latalign.progress import Progress

_BATCHES_SORTED_TOGETHER = 4
"""Only a few, because length often predicts the label."""
_PATIENCE = 4
_LEAST_UPDATES_WAITED = 50
"""A small data set has short epochs, of which more must pass before giving up."""


class SiameseLearner:
    def __init__(
        self,
        network: SiameseNetwork,
        data: Dataset,
        corpus: Corpus,
        vocabulary: Vocabulary,
        random: np.random.Generator,
    ) -> None:
        self._network, self._design, self._random = network, network.design, random
        self._corpus, self._vocabulary, design = corpus, vocabulary, network.design
        self._data = replace(data, weights=_weights(data, design), queries=_compared(data, design))
        # Correlation within a bucket would teach nothing about pairs of different lengths.
        self._sorted_together = 1 if data.target.kind == "similarity" else _BATCHES_SORTED_TOGETHER
        self._swaps = data.target.symmetric and network.directional
        self._optimizer = _optimizer(network, design)
        self._steps = math.ceil(len(self._one_pass()) * design.epoch_share)
        self._batches = chain.from_iterable(iter(self._one_pass, None))

    def fit(self, dev_score: Callable[[], float] | None, progress: Progress) -> list[float]:
        """Train, leave the network at its best epoch, and return each epoch's dev score."""
        history, least = [], max(_PATIENCE, math.ceil(_LEAST_UPDATES_WAITED / self._steps))

        def recorded(_: object) -> float:
            assert dev_score is not None
            history.append(score := dev_score())
            return score

        kept = train(
            self,
            epochs=self._design.epochs,
            seed=self._random,
            dev_score=None if dev_score is None else recorded,
            patience=self._design.patience or least,
            progress=progress,
        )
        for weights, best in zip(self._network.parameters(), kept.learned, strict=True):
            weights.detach().copy_(best)
        self._network.zero_grad()
        return history

    def batches(self, random: np.random.Generator) -> list[Array]:
        """An epoch may be a part of a pass over the pairs."""
        return list(islice(self._batches, self._steps))

    def step(self, indices: Array) -> None:
        swap = self._random.random(len(indices)) < 0.5 if self._swaps else False
        self._network.train()
        self._network.zero_grad()
        with arithmetic(self._design.precision, self._network.embeddings.device):
            scores = self._network(self._corpus.batch(indices, self._vocabulary, swap))
        torch.autograd.backward(loss(scores, self._data.take(indices)))
        self._optimizer.step()

    def learned(self, epoch: int) -> list[torch.Tensor]:
        if not all(weights.isfinite().all() for weights in self._network.parameters()):
            raise InputError(
                f"training diverged in epoch {epoch}; set a rate below {self._design.rate:g}"
            )
        return [weights.detach().clone() for weights in self._network.parameters()]

    def _one_pass(self) -> list[Array]:
        sizes, labels, queries = self._corpus.sizes, self._data.labels, self._data.queries
        batch_size = self._design.batch_size
        if queries is None:
            return shuffled_batches(sizes, batch_size, self._sorted_together, self._random)
        return query_batches(sizes, queries, labels > 0, batch_size, self._random)


def _weights(data: Dataset, design: Design) -> Array:
    if not design.balanced or data.target.kind == "similarity":
        return data.relative_weights
    labels = data.labels > 0 if data.target.kind == "ranking" else data.labels
    _, numbers, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return np.asarray(data.relative_weights * len(data) / len(counts) / counts[numbers])


def _compared(data: Dataset, design: Design) -> Array | None:
    """The queries within which RankNet compares candidates, if it is to."""
    if data.target.kind != "ranking" or data.queries is None or design.pairwise is False:
        return None
    relevant = data.labels > 0
    mixed = np.intersect1d(data.queries[relevant], data.queries[~relevant])
    if design.pairwise and not len(mixed):
        raise InputError("pairwise needs a query with both a relevant and an irrelevant candidate")
    return data.queries if design.pairwise or np.isin(data.queries, mixed).mean() > 0.5 else None


def _optimizer(network: SiameseNetwork, design: Design) -> torch.optim.Optimizer:
    named = dict(network.named_parameters())
    for part in design.freeze:
        names = [name for name in named if part in name.split(".")]
        if not names:
            raise InputError(f"cannot freeze '{part}': this model has no such part")
        for name in names:
            named[name].requires_grad_(False)
    trained = [weights for weights in named.values() if weights.requires_grad]
    if not trained:
        raise InputError("the setting freeze leaves nothing to train")
    # As published, L2 is on dense and convolution weights, not on embeddings, biases or the GRU.
    dense = {layer.weight for layer in network.modules() if isinstance(layer, nn.Linear)}
    groups: list[dict[str, Any]] = [
        {"params": [w for w in trained if w in dense], "weight_decay": 2 * design.l2},
        {"params": [w for w in trained if w not in dense]},
    ]
    if design.optimizer == "rmsprop":
        return torch.optim.RMSprop(groups, design.rate, alpha=0.9, eps=1e-6)
    return torch.optim.Adam(groups, design.rate, fused=network.embeddings.device.type != "mps")
