"""A model in the making or made: its weights, and how it is trained and run."""

from typing import TYPE_CHECKING, Any, NamedTuple

from latalign.alignment.inference import CompiledModel, Steering
from latalign.alignment.scoring import Solver, raw_scores
from latalign.alignment.weights import Weights
from latalign.arrays import Array
from latalign.learning.heads import Head
from latalign.learning.latent_step import Optimiser
from latalign.reading.layouts import Corpus, Options

if TYPE_CHECKING:
    from latalign.alignment.passes import Passes


class Plan(NamedTuple):
    """How to learn."""

    options: Options
    steering: Steering
    optimiser: Optimiser
    solver: Solver | None
    network_rate: float
    costs: tuple[int, ...]
    """The features whose weights are held at 0 or below."""
    settings: Any
    """The aligner's, for what the learners take as it is, such as `epochs` and `batch_size`."""


class ModelState(NamedTuple):
    plan: Plan
    epochs: int
    weights: Weights
    head: Head
    earlier_passes: tuple[Weights, ...] = ()
    """Of a model of gold links, whose `weights` are those of its last pass."""

    def scorer(self) -> CompiledModel:
        weights = self.weights
        return CompiledModel(
            self.plan.options, self.plan.steering, weights.linear(), weights.network.copy()
        )

    def passes(self) -> "Passes":
        from latalign.alignment.passes import Passes

        passes = [*self.earlier_passes, self.weights]
        return Passes(self.plan.steering.prior, passes, self.plan.settings.phrase)

    def raw(self, corpus: Corpus) -> Array:
        if self.head.target.kind == "alignment":
            return self.passes().raw_scores(corpus)
        return raw_scores(self.scorer(), corpus, self.plan.solver)
