"""What an aligner's training chooses on dev: the epoch, the plan, and the head's calibration."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from latalign.arrays import Array
from latalign.learning.examples import Labelled
from latalign.learning.latent_learner import LatentLearner
from latalign.learning.losses import PAIRWISE, SQUARED
from latalign.learning.model_state import ModelState
from latalign.learning.trainer import train
from latalign.metrics.figures import selection_score
from latalign.pairs.dataset import Dataset
from latalign.pairs.splits import LARGEST_REFIT, hold_out
from latalign.progress import Progress, silent

_FEWEST_OF_OTHER_CLASSES = 8


def train_best(
    starts: Sequence[ModelState],
    data: Dataset,
    dev: Dataset | None,
    read: Callable[[Dataset], Labelled],
    progress: Progress,
) -> ModelState:
    """The best epoch of the best of the `starts`, the later on a tie.

    Without `dev`, choose on a part of `data` and then learn from all of it.
    """
    settings = starts[0].plan.settings
    if data.weights is not None:
        data = replace(data, weights=data.relative_weights)
    rest, dev = hold_out(data, settings.seed) if dev is None else (data, dev)
    if dev is None or (rest is not data and _too_lopsided(dev, starts[0])):
        return train_blind(starts[-1], read(data), settings.epochs, progress)
    seen, unseen = read(rest), read(dev)
    tried = [
        train(
            LatentLearner(start, seen),
            epochs=settings.epochs,
            seed=settings.seed,
            dev_score=lambda model: _judged(with_cutoffs(model, seen), unseen)[1],
            patience=settings.patience,
            progress=progress,
        )
        for start in starts
    ]
    kept, start = max(reversed([*zip(tried, starts, strict=True)]), key=lambda x: x[0].dev_score)
    best = _judged(with_cutoffs(kept.learned, seen), unseen)[0]
    if len(rest) == len(data) or len(data) > LARGEST_REFIT:
        return best
    return train_blind(start._replace(head=best.head), read(data), kept.epoch, progress)


def train_blind(
    start: ModelState, seen: Labelled, epochs: int, progress: Progress = silent
) -> ModelState:
    """So many epochs, with no look at dev."""
    seed = start.plan.settings.seed
    kept = train(LatentLearner(start, seen), epochs=epochs, seed=seed, progress=progress)
    return with_cutoffs(kept.learned, seen)


def with_cutoffs(model: ModelState, seen: Labelled) -> ModelState:
    if not model.head.needs_cutoffs:
        return model
    head = model.head.with_cutoffs(model.raw(seen.corpus), seen.data.labels, seen.data.weights)
    return model._replace(head=head)


def _judged(model: ModelState, dev: Labelled) -> tuple[ModelState, float]:
    """The model calibrated on dev, and its score there."""
    raw = model.raw(dev.corpus)
    model = model._replace(head=model.head.calibrated(raw, dev.data.labels, dev.data.weights))
    outputs = model.head.decode(raw)
    # These losses do not try for outputs on the labels' scale, so the task's own figure judges.
    if model.head.objective in (PAIRWISE, SQUARED):
        return model, selection_score(dev.data, outputs)
    return model, -_loss(dev.data, outputs)


def _loss(dev: Dataset, outputs: Array) -> float:
    """On a small dev set a loss is far steadier than accuracy, and sees the scale as r does not."""
    if dev.target.kind == "similarity":
        return float(np.average((outputs - dev.labels) ** 2, weights=dev.weights))
    right = outputs[np.arange(len(dev)), dev.labels]
    return -float(np.average(np.log(right + 1e-9), weights=dev.weights))


def _too_lopsided(dev: Dataset, model: ModelState) -> bool:
    """With a handful of matches to get right, dev would favour a model that finds none."""
    if dev.target.kind != "classification" or model.head.needs_cutoffs:
        return False
    return bool(len(dev) - np.bincount(dev.labels).max() < _FEWEST_OF_OTHER_CLASSES)
