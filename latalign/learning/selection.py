"""Training for several epochs and under several plans, and keeping what dev likes best."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from latalign.learning.learner import Labelled, Report
from latalign.learning.model_state import ModelState
from latalign.metrics.figures import selection_score
from latalign.progress import Progress

Learn: TypeAlias = Callable[[ModelState, Labelled, int, Report], Iterator[ModelState]]
"""From a start, the pairs and a number of epochs: the model after each epoch."""


def with_cutoffs(trained: ModelState, train: Labelled) -> ModelState:
    if not trained.head.needs_cutoffs:
        return trained
    head = trained.head.with_cutoffs(
        trained.raw(train.corpus), train.data.labels, train.data.weights
    )
    return trained._replace(head=head)


def judged(trained: ModelState, dev: Labelled) -> ModelState:
    """Calibrated on dev, and with its score there."""
    raw, labels, kind = trained.raw(dev.corpus), dev.data.labels, dev.data.target.kind
    weights = dev.data.weights
    head = trained.head.calibrated(raw, labels, weights)
    outputs = head.decode(raw)
    # On a small dev set a loss is far steadier than accuracy, and sees the scale as r does not.
    if trained.plan.options.paper or kind == "ranking":
        score = selection_score(dev.data, outputs)
    elif kind == "similarity":
        score = -float(np.average((outputs - labels) ** 2, weights=weights))
    else:
        right = outputs[np.arange(len(labels)), labels]
        score = float(np.average(np.log(right + 1e-9), weights=weights))
    return trained._replace(head=head, dev_score=score)


def select(
    learn: Learn,
    starts: Sequence[ModelState],
    train: Labelled,
    dev: Labelled,
    *,
    epochs: int,
    patience: int,
    progress: Progress,
) -> ModelState:
    """The best epoch of the best start; the later on a tie."""
    winners = []
    for number, start in enumerate(starts):

        def report(epoch: int, done: float, before: int = number * epochs) -> None:
            progress("training, epochs", before + epoch - 1 + int(done), len(starts) * epochs)

        best = None
        for trained in learn(start, train, epochs, report):
            trained = judged(with_cutoffs(trained, train), dev)
            if best is None or trained.dev_score >= best.dev_score:
                best = trained
            elif trained.epochs - best.epochs >= patience:
                break
        assert best is not None
        winners.append(best)
    return max(reversed(winners), key=lambda trained: trained.dev_score)
