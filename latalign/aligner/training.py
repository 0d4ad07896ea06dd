"""Fitting an aligner: from labelled pairs to the chosen weights."""

from collections import deque
from dataclasses import replace

import numpy as np

from latalign.aligner.settings import AlignerSettings
from latalign.aligner.starting import first_weights, head_for, plans_for
from latalign.alignment.weights import Weights
from latalign.learning.heads import Head
from latalign.learning.learner import Labelled
from latalign.learning.model_state import ModelState
from latalign.learning.selection import (
    Learn,
    select,
    with_cutoffs,
)
from latalign.pairs.dataset import Dataset, Target
from latalign.pairs.splits import LARGEST_REFIT, hold_out
from latalign.progress import Progress
from latalign.reading.reader import Reader

_PAIRS_TO_FIND_MATCHING_CLASS = 5000
_FEWEST_OF_OTHER_CLASSES = 8


class AlignerTrainer:
    def __init__(
        self, method: str, settings: AlignerSettings, reader: Reader, progress: Progress
    ) -> None:
        self._method, self._settings, self._reader = method, settings, reader
        self._progress = progress

    def fit(
        self, learn: Learn, data: Dataset, dev: Dataset | None, starts: list[ModelState]
    ) -> ModelState:
        """Without `dev`, choose on a part of `data` and then learn from all of it."""
        if data.weights is not None:
            data = replace(data, weights=data.relative_weights)
        settings, train = self._settings, data
        if dev is None:
            train, dev = hold_out(data, settings.seed)
        if dev is None or (train is not data and self._method != "paper" and _too_lopsided(dev)):
            everything = self._read(data)
            return self._go_on(learn, starts[-1], everything, settings.epochs)
        best = select(
            learn,
            starts,
            self._read(train),
            self._read(dev),
            epochs=settings.epochs,
            patience=settings.patience,
            progress=self._progress,
        )
        if len(train) == len(data) or len(data) > LARGEST_REFIT:
            return best
        start = next(start for start in starts if start.plan is best.plan)
        return self._go_on(learn, start._replace(head=best.head), self._read(data), best.epochs)

    def learn_more(self, learn: Learn, start: ModelState, data: Dataset) -> ModelState:
        return self._go_on(learn, start, self._read(data), epochs=1)

    def starts(self, data: Dataset, target: Target) -> list[ModelState]:
        """An untrained model for each plan."""
        method, settings = self._method, self._settings
        head = head_for(method, settings, target)
        output = self._matching_class(data, head) if head.outputs > 1 else 0
        weights = first_weights(method, settings, head, self._reader.resources, output)
        return [
            ModelState(plan, 0, weights, head) for plan in plans_for(method, settings, head, output)
        ]

    def _matching_class(self, data: Dataset, head: Head) -> int:
        """The class whose pairs align best before training. Its output steers the links."""
        sample = data.take(np.arange(0, len(data), len(data) // _PAIRS_TO_FIND_MATCHING_CLASS + 1))
        settings = replace(self._settings, hidden=0, share=(0.0,))
        weights: Weights = first_weights(self._method, settings, head, self._reader.resources, 0)
        plan = plans_for(self._method, settings, head, 0)[0]._replace(solver=None)
        fit = ModelState(plan, 0, weights, head).raw(self._read(sample).corpus)[:, 0]
        return int(max(np.unique(sample.labels), key=lambda k: fit[sample.labels == k].mean()))

    def _go_on(self, learn: Learn, start: ModelState, train: Labelled, epochs: int) -> ModelState:
        def report(epoch: int, done: float) -> None:
            self._progress("training on all pairs, epochs", epoch - 1 + int(done), epochs)

        states = learn(start, train, epochs, report)
        return with_cutoffs(deque(states, maxlen=1)[0], train)

    def _read(self, data: Dataset) -> Labelled:
        reading = self._reader.read(data.pairs, self._settings.token_limit, self._progress)
        return Labelled(data, reading.corpus)


def _too_lopsided(dev: Dataset) -> bool:
    """With a handful of matches to get right, dev would favour a model that finds none."""
    if dev.target.kind != "classification":
        return False
    return bool(len(dev) - np.bincount(dev.labels).max() < _FEWEST_OF_OTHER_CLASSES)
