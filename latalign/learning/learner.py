"""One run of online learning over one corpus."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from latalign.alignment.inference import CompiledModel
from latalign.alignment.network import Network
from latalign.alignment.scoring import impose, lengths_of, portions
from latalign.alignment.weights import SPARSE_SQUARES, Weights, extended
from latalign.alignment.workspace import new_workspace
from latalign.arrays import Array
from latalign.errors import LatalignError
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.rows import MOST_CONJUNCTIONS, SCALE_COUNT
from latalign.learning.examples import draw_examples
from latalign.learning.latent_step import OptimiserState, adam_step, latent_steps
from latalign.learning.model_state import ModelState, Plan
from latalign.learning.objectives import PAIRWISE
from latalign.pairs.dataset import Dataset
from latalign.reading.layouts import Corpus

# Epoch t enters the average of the weights with a share of this over (t + this - 1).
_AVERAGING = 3

Report: TypeAlias = Callable[[int, float], None]
"""Is told the epoch, and the share of it that is done."""


class Labelled(NamedTuple):
    data: Dataset
    corpus: Corpus


def train_epochs(
    start: ModelState, train: Labelled, epochs: int, report: Report, *, seed: int
) -> Iterator[ModelState]:
    """The model after each epoch."""
    random, optimiser = np.random.default_rng(seed), start.plan.optimiser
    learner = Learner(start.weights, start.plan, train.corpus, seed)
    weights = start.weights
    for epoch in range(1, epochs + 1):
        examples = draw_examples(train.data, start.head, random)
        for some, done in learner.portions(examples):
            latent_steps(learner.model, train.corpus, some, learner.works, optimiser, learner.state)
            report(epoch, done / len(examples))
        share = _AVERAGING / (epoch + _AVERAGING - 1) if optimiser.adaptive else 1.0
        weights = weights.towards(learner.weights(), share)
        if not np.isfinite(weights.dense).all() or not np.isfinite(weights.sparse).all():
            raise LatalignError("training diverged; lower learning_rate")
        yield start._replace(epochs=epoch, weights=weights)


class Learner:
    """The arrays that the latent step works in, and their upkeep between its calls."""

    def __init__(self, start: Weights, plan: Plan, corpus: Corpus, seed: int) -> None:
        self._start, self._plan, self._corpus = start, plan, corpus
        self._network = _each_layer(start.network, np.copy)
        self._gradient = _each_layer(start.network, np.zeros_like)
        self._moments = [np.zeros((2, layer.size), np.float32) for layer in self._network[:2]]
        self._steps = 0
        self.works = (new_workspace(corpus, start.network), new_workspace(corpus, start.network))
        for side, work in enumerate(self.works):
            work.activity.random[0] = 2 * seed % 2**62 + side + 1
        self._load(start, room=0)

    def portions(self, examples: Array) -> Iterator[tuple[Array, int]]:
        """The next examples to step on, with room made for them, and how many that makes."""
        plan, batch_size = self._plan, self._plan.batch_size if self._network.inputs.size else 0
        sides = ("pair", "rival") if plan.optimiser.objective == PAIRWISE else ("pair",)
        lengths = np.sum([lengths_of(self._corpus, examples[side]) for side in sides], axis=0)
        for start in range(0, len(examples), batch_size or len(examples)):
            batch = slice(start, start + (batch_size or len(examples)))
            for part in portions(lengths[batch], **({"cells": 1} if plan.solver else {})):
                self._make_room(int(lengths[batch][part].sum()) * MOST_CONJUNCTIONS)
                chosen = examples[batch][part]
                for side, work in zip(sides, self.works, strict=False):
                    if plan.solver is not None:
                        impose(self.model, self._corpus, chosen[side][0], work, plan.solver)
                yield chosen, start + part.stop
                if self.state.shrink[0] < 0.5:
                    self._load(self.weights(), room=0)
            if batch_size:
                self._step_network()

    def weights(self) -> Weights:
        """A copy of the weights as they now are."""
        linear, state = self.model.linear, self.state
        count, shrink = int(linear.table.used[0]), float(state.shrink[0])
        return replace(
            self._start,
            dense=linear.dense * shrink,
            conjunctions=state.conjunctions[:count].copy(),
            sparse=linear.sparse[:count] * shrink,
            network=_each_layer(self._network, np.copy),
            dense_squares=state.dense_squares.copy(),
            sparse_squares=state.sparse_squares[:count].copy(),
        )

    def _make_room(self, conjunctions: int) -> None:
        used = int(self.model.linear.table.used[0])
        if used + conjunctions > len(self.model.linear.sparse):
            self._load(self.weights(), room=used + conjunctions)

    def _load(self, weights: Weights, room: int) -> None:
        plan = self._plan
        self.model = CompiledModel(plan.options, plan.steering, weights.linear(room), self._network)
        self.state = OptimiserState(
            trainable=weights.trainable,
            dense_squares=weights.dense_squares.copy(),
            sparse_squares=extended(weights.sparse_squares, room, SPARSE_SQUARES),
            conjunctions=extended(weights.conjunctions, room),
            shrink=np.ones(1),
            features=np.zeros((len(weights.dense), SCALE_COUNT)),
            slopes=np.zeros(weights.dense.shape[1]),
            gradient=self._gradient,
        )

    def _step_network(self) -> None:
        self._steps += 1
        rate, decay = self._plan.network_rate, self._plan.network_rate * self._plan.weight_decay
        rate *= math.sqrt(1 - 0.999**self._steps) / (1 - 0.9**self._steps)
        layers = zip(self._network[:2], self._gradient[:2], self._moments, strict=True)
        for layer, gradient, moments in layers:
            adam_step(layer.ravel(), gradient.ravel(), moments, rate, decay)
        self._network.inputs[:FEATURE_COUNT][~self._start.trainable[:FEATURE_COUNT]] = 0


def _each_layer(network: Network, change: Callable[[Array], Array]) -> Network:
    return network._replace(inputs=change(network.inputs), outputs=change(network.outputs))
