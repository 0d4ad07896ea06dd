"""A model in the making or made: its weights, and how it is trained and run."""

from typing import NamedTuple

from latalign.alignment.inference import CompiledModel, Steering
from latalign.alignment.scoring import Solver, raw_scores
from latalign.alignment.weights import Weights
from latalign.arrays import Array
from latalign.learning.heads import Head
from latalign.learning.latent_step import Optimiser
from latalign.reading.layouts import Corpus, Options


class Plan(NamedTuple):
    """How to learn."""

    options: Options
    steering: Steering
    optimiser: Optimiser
    solver: Solver | None
    batch_size: int
    """The examples between two steps of the network; the linear weights step on each."""
    network_rate: float
    weight_decay: float


class ModelState(NamedTuple):
    plan: Plan
    epochs: int
    weights: Weights
    head: Head

    def scorer(self) -> CompiledModel:
        weights = self.weights
        return CompiledModel(
            self.plan.options, self.plan.steering, weights.linear(), weights.network
        )

    def raw(self, corpus: Corpus) -> Array:
        return raw_scores(self.scorer(), corpus, self.plan.solver)
