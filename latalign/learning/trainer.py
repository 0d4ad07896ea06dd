"""The one training loop: epochs of batches, and early stopping on dev.

It knows nothing of models or losses. A `Learner` holds some weights, and steps on its loss.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from latalign.progress import Progress, silent

Learned = TypeVar("Learned")
Learned_co = TypeVar("Learned_co", covariant=True)


class Learner(Protocol[Learned_co]):
    def batches(self, random: np.random.Generator) -> Sequence[Any]:
        """One epoch's examples, in the order in which they are learned."""

    def step(self, batch: Any) -> None:
        """Move the weights down the loss's slope on one batch."""

    def learned(self, epoch: int) -> Learned_co:
        """What is known at the end of an epoch. Later steps must leave it unchanged."""


class Kept(NamedTuple, Generic[Learned]):
    learned: Learned
    epoch: int
    dev_score: float


def train(
    learner: Learner[Learned],
    *,
    epochs: int,
    seed: int | np.random.Generator,
    dev_score: Callable[[Learned], float] | None = None,
    patience: float = math.inf,
    progress: Progress = silent,
) -> Kept[Learned]:
    """Run the `learner` for some `epochs`, drawing its batches by `seed`, and keep the last.

    With `dev_score`, keep the epoch that it rates highest, and stop `patience` epochs after it.
    Of equal epochs the later is kept, since it has the surer probabilities.
    """
    random, best = np.random.default_rng(seed), None
    for epoch in range(1, epochs + 1):
        batches = learner.batches(random)
        for done, batch in enumerate(batches, 1):
            learner.step(batch)
            progress(f"training, epoch {epoch} of at most {epochs}", done, len(batches))
        learned = learner.learned(epoch)
        score = -math.inf if dev_score is None else dev_score(learned)
        if best is None or score >= best.dev_score:
            best = Kept(learned, epoch, score)
        elif epoch - best.epoch >= patience:
            break
    assert best is not None
    return best


def part_in_average(epoch: int) -> float:
    """What an epoch's weights count in their running average, which favours the later epochs."""
    return 3 / (epoch + 2)
