"""Training for several epochs and under several plans, and keeping what dev likes best."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latalign.data.dataset import Dataset
from latalign.errors import LatalignError
from latalign.evaluation.metrics import selection_score
from latalign.features.comparison import Corpus
from latalign.learning.examples import draw_examples
from latalign.learning.learner import Learner
from latalign.learning.outcome import Outcome
from latalign.progress import Progress

# Epoch t enters the average of the weights with a share of this over (t + this - 1).
_AVERAGING = 3


class Labelled(NamedTuple):
    data: Dataset
    corpus: Corpus


def train_epochs(
    start: Outcome, train: Labelled, epochs: int, seed: int, report: Callable[[int, float], None]
) -> Iterator[Outcome]:
    """The model after each epoch. `report` gets the epoch and the share of it that is done."""
    random = np.random.default_rng(seed)
    learner = Learner(start.weights, start.plan, train.corpus, seed)
    weights = start.weights
    for epoch in range(1, epochs + 1):
        examples = draw_examples(train.data, start.head, random)
        for done in learner.learn(examples):
            report(epoch, done / len(examples))
        share = _AVERAGING / (epoch + _AVERAGING - 1) if start.plan.rule.adaptive else 1.0
        weights = weights.towards(learner.weights(), share)
        if not np.isfinite(weights.dense).all() or not np.isfinite(weights.sparse).all():
            raise LatalignError("training diverged; lower learning_rate")
        yield start._replace(epochs=epoch, weights=weights)


def with_cutoffs(outcome: Outcome, train: Labelled) -> Outcome:
    if not outcome.head.needs_cutoffs:
        return outcome
    head = outcome.head.with_cutoffs(outcome.raw(train.corpus), train.data.labels)
    return outcome._replace(head=head)


def judged(outcome: Outcome, dev: Labelled) -> Outcome:
    """Calibrated on dev, and with its score there."""
    raw, labels, kind = outcome.raw(dev.corpus), dev.data.labels, dev.data.target.kind
    head = outcome.head.calibrated(raw, labels)
    outputs = head.decode(raw)
    # On a small dev set a loss is far steadier than accuracy, and sees the scale as r does not.
    if outcome.plan.options.published or kind == "ranking":
        score = selection_score(dev.data, outputs)
    elif kind == "similarity":
        score = -float(np.mean((outputs - labels) ** 2))
    else:
        score = float(np.mean(np.log(outputs[np.arange(len(labels)), labels] + 1e-9)))
    return outcome._replace(head=head, dev_score=score)


def select(
    starts: Sequence[Outcome],
    train: Labelled,
    dev: Labelled,
    *,
    epochs: int,
    patience: int,
    seed: int,
    progress: Progress,
) -> Outcome:
    """The best epoch of the best start; the later on a tie."""
    winners = []
    for number, start in enumerate(starts):

        def report(epoch: int, done: float, before: int = number * epochs) -> None:
            progress("training, epochs", before + epoch - 1 + int(done), len(starts) * epochs)

        best = None
        for outcome in train_epochs(start, train, epochs, seed, report):
            outcome = judged(with_cutoffs(outcome, train), dev)
            if best is None or outcome.dev_score >= best.dev_score:
                best = outcome
            elif outcome.epochs - best.epochs >= patience:
                break
        assert best is not None
        winners.append(best)
    return max(reversed(winners), key=lambda outcome: outcome.dev_score)
