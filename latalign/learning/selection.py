"""Training for several epochs and under several plans, and keeping what dev likes best."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latalign.data.dataset import Dataset
from latalign.errors import LatalignError
from latalign.learning.examples import draw_examples
from latalign.learning.learner import Learner
from latalign.learning.model_state import ModelState
from latalign.metrics.figures import selection_score
from latalign.progress import Progress
from latalign.reading.records import Corpus

# Epoch t enters the average of the weights with a share of this over (t + this - 1).
_AVERAGING = 3


class Labelled(NamedTuple):
    data: Dataset
    corpus: Corpus


def train_epochs(
    start: ModelState, train: Labelled, epochs: int, seed: int, report: Callable[[int, float], None]
) -> Iterator[ModelState]:
    """The model after each epoch. `report` gets the epoch and the share of it that is done."""
    random = np.random.default_rng(seed)
    learner = Learner(start.weights, start.plan, train.corpus, seed)
    weights = start.weights
    for epoch in range(1, epochs + 1):
        examples = draw_examples(train.data, start.head, random)
        for done in learner.learn(examples):
            report(epoch, done / len(examples))
        share = _AVERAGING / (epoch + _AVERAGING - 1) if start.plan.optimiser.adaptive else 1.0
        weights = weights.towards(learner.weights(), share)
        if not np.isfinite(weights.dense).all() or not np.isfinite(weights.sparse).all():
            raise LatalignError("training diverged; lower learning_rate")
        yield start._replace(epochs=epoch, weights=weights)


def with_cutoffs(trained: ModelState, train: Labelled) -> ModelState:
    if not trained.head.needs_cutoffs:
        return trained
    head = trained.head.with_cutoffs(trained.raw(train.corpus), train.data.labels)
    return trained._replace(head=head)


def judged(trained: ModelState, dev: Labelled) -> ModelState:
    """Calibrated on dev, and with its score there."""
    raw, labels, kind = trained.raw(dev.corpus), dev.data.labels, dev.data.target.kind
    head = trained.head.calibrated(raw, labels)
    outputs = head.decode(raw)
    # On a small dev set a loss is far steadier than accuracy, and sees the scale as r does not.
    if trained.plan.options.paper or kind == "ranking":
        score = selection_score(dev.data, outputs)
    elif kind == "similarity":
        score = -float(np.mean((outputs - labels) ** 2))
    else:
        score = float(np.mean(np.log(outputs[np.arange(len(labels)), labels] + 1e-9)))
    return trained._replace(head=head, dev_score=score)


def select(
    starts: Sequence[ModelState],
    train: Labelled,
    dev: Labelled,
    *,
    epochs: int,
    patience: int,
    seed: int,
    progress: Progress,
) -> ModelState:
    """The best epoch of the best start; the later on a tie."""
    winners = []
    for number, start in enumerate(starts):

        def report(epoch: int, done: float, before: int = number * epochs) -> None:
            progress("training, epochs", before + epoch - 1 + int(done), len(starts) * epochs)

        best = None
        for trained in train_epochs(start, train, epochs, seed, report):
            trained = judged(with_cutoffs(trained, train), dev)
            if best is None or trained.dev_score >= best.dev_score:
                best = trained
            elif trained.epochs - best.epochs >= patience:
                break
        assert best is not None
        winners.append(best)
    return max(reversed(winners), key=lambda trained: trained.dev_score)
