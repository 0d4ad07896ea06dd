"""The aligner's learner: it draws examples, and keeps the arrays that the latent step works in."""

from dataclasses import replace

import numpy as np

from latalign.alignment.inference import CompiledModel
from latalign.alignment.scoring import impose, lengths_of, portions
from latalign.alignment.weights import SPARSE_SQUARES, Weights, extended
from latalign.alignment.workspace import new_workspace
from latalign.arrays import Array
from latalign.errors import LatalignError
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.rows import MOST_CONJUNCTIONS, SCALE_COUNT
from latalign.learning.adam import Adam
from latalign.learning.examples import Labelled, draw_examples
from latalign.learning.latent_step import OptimiserState, latent_steps
from latalign.learning.losses import PAIRWISE
from latalign.learning.model_state import ModelState
from latalign.learning.trainer import part_in_average


class LatentLearner:
    """The linear weights step on each example, and the network on each batch."""

    def __init__(self, start: ModelState, train: Labelled) -> None:
        self._start, self._plan = start, start.plan
        self._data, self._corpus = train.data, train.corpus
        self._network, self._average = start.weights.network.copy(), start.weights
        self._adam = Adam(self._network.layers)
        self.gradient = self._network.with_layers(self._adam.gradients)
        self._sides = ("pair", "rival") if start.head.objective == PAIRWISE else ("pair",)
        self._works = (
            new_workspace(self._corpus, self._network),
            new_workspace(self._corpus, self._network),
        )
        for side, work in enumerate(self._works):
            work.activity.random[0] = 2 * start.plan.settings.seed % 2**62 + side + 1
        self._load(start.weights, room=0)

    def batches(self, random: np.random.Generator) -> list[Array]:
        examples = draw_examples(self._data, self._start.head, random)
        size = self._plan.settings.batch_size
        if not self._network.inputs.size:
            return [examples[part] for part in portions(self._lengths(examples))]
        return [examples[first : first + size] for first in range(0, len(examples), size)]

    def step(self, batch: Array) -> None:
        self.latent_steps(batch)
        dense, costs = self._model.linear.dense, list(self._plan.costs)
        dense[costs] = np.minimum(dense[costs], 0)
        if self._network.inputs.size:
            self._adam.step(self._plan.network_rate, self._plan.settings.weight_decay)
            self._network.inputs[:FEATURE_COUNT][~self._average.trainable[:FEATURE_COUNT]] = 0

    def learned(self, epoch: int) -> ModelState:
        part = part_in_average(epoch) if self._plan.optimiser.adaptive else 1.0
        self._average = weights = self._average.towards(self._weights(), part)
        if not np.isfinite(weights.dense).all() or not np.isfinite(weights.sparse).all():
            raise LatalignError("training diverged; lower learning_rate")
        return self._start._replace(epochs=epoch, weights=weights)

    def latent_steps(self, examples: Array) -> None:
        """Align and update, an example at a time. The network's slopes are left in `gradient`."""
        corpus, solver, lengths = self._corpus, self._plan.solver, self._lengths(examples)
        for part in portions(lengths, **({"cells": 1} if solver else {})):
            self._make_room(int(lengths[part].sum()) * MOST_CONJUNCTIONS)
            for side, work in zip(self._sides, self._works, strict=False):
                if solver is not None:
                    impose(self._model, corpus, examples[part][side][0], work, solver)
            optimiser = self._plan.optimiser
            latent_steps(self._model, corpus, examples[part], self._works, optimiser, self._state)
            if self._state.shrink[0] < 0.5:
                self._load(self._weights(), room=0)

    def _lengths(self, examples: Array) -> Array:
        return np.asarray(sum(lengths_of(self._corpus, examples[side]) for side in self._sides))

    def _weights(self) -> Weights:
        """A copy of the weights as they now are."""
        linear, state = self._model.linear, self._state
        count, shrink = int(linear.table.used[0]), float(state.shrink[0])
        return replace(
            self._average,
            dense=linear.dense * shrink,
            conjunctions=state.conjunctions[:count].copy(),
            sparse=linear.sparse[:count] * shrink,
            network=self._network.copy(),
            dense_squares=state.dense_squares.copy(),
            sparse_squares=state.sparse_squares[:count].copy(),
        )

    def _make_room(self, conjunctions: int) -> None:
        used = int(self._model.linear.table.used[0])
        if used + conjunctions > len(self._model.linear.sparse):
            self._load(self._weights(), room=used + conjunctions)

    def _load(self, weights: Weights, room: int) -> None:
        plan = self._plan
        self._model = CompiledModel(
            plan.options, plan.steering, weights.linear(room), self._network
        )
        self._state = OptimiserState(
            trainable=weights.trainable,
            dense_squares=weights.dense_squares.copy(),
            sparse_squares=extended(weights.sparse_squares, room, SPARSE_SQUARES),
            conjunctions=extended(weights.conjunctions, room),
            shrink=np.ones(1),
            features=np.zeros((len(weights.dense), SCALE_COUNT)),
            slopes=np.zeros(weights.dense.shape[1]),
            gradient=self.gradient,
        )
