"""Training a model together with the figures that can honestly be claimed for it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from latalign.arrays import Array
from latalign.errors import InputError, warn
from latalign.evaluation.crossval import CrossValidation, cross_validate
from latalign.evaluation.thresholds import best_f1_threshold, threshold_for
from latalign.models.aligner.model import Aligner
from latalign.models.measuring import outputs_of
from latalign.models.protocol import Model, fit_for_user
from latalign.models.registry import METHODS, create
from latalign.pairs.dataset import Dataset, Splits
from latalign.pairs.splits import LARGEST_REFIT, folds, hold_out, overlap, query_numbers
from latalign.progress import Progress, silent
from latalign.text.tokenizer import check_lengths

USUAL_FOLDS = 5

_FEWEST_PAIRS_TO_FOLD = 10
# Sizes rather than timings decide, so that a command does the same on every machine.
_CHARACTERS_FOLDED_IN_SECONDS = 500_000
_SLOWDOWN = {"deep": 8}


class Scored(NamedTuple):
    data: Dataset
    outputs: Array


class Trained(NamedTuple):
    model: Model
    dev: Scored | None
    dev_is_of_trial: bool
    """Whether the dev outputs are a trial model's, `model` having then learnt those pairs too."""
    cv: CrossValidation | None

    @property
    def unseen(self) -> Scored | None:
        """The best evidence for choosing a threshold that leaves the test pairs out of it."""
        return self.dev if self.cv is None else Scored(self.cv.data, self.cv.outputs)


@dataclass(frozen=True)
class HonestTrainer:
    method: str
    settings: Mapping[str, Any]
    splits: Splits
    init: Model | None = None

    def quick_folds(self) -> int:
        """How many folds take only seconds; 0 if there is no such number."""
        train, settings = self.splits.train, vars(self._untrained().settings)
        slow = settings.get("solver") == "ilp" or "context" in (settings.get("sim") or ())
        characters = int(train.pairs.characters.sum())
        large = characters * _SLOWDOWN.get(self.method, 1) > _CHARACTERS_FOLDED_IN_SECONDS
        if slow or large or self._is_neural or len(train) < _FEWEST_PAIRS_TO_FOLD:
            return 0
        if train.target.kind != "ranking":
            return USUAL_FOLDS
        queries = int(query_numbers(train).max()) + 1
        return min(queries, USUAL_FOLDS) if queries > 2 else 0

    def run(
        self,
        k: int,
        precision: float | None = None,
        progress: Progress = silent,
        *,
        best_f1: bool = False,
    ) -> Trained:
        """Train, cross-validate in `k` folds unless that is 0, and set the threshold."""
        train, dev, _ = self.splits
        seed = self._untrained().settings.seed
        held_out = folds(train, k, seed) if k else None
        rest, dev = hold_out(train, seed) if dev is None else (train, dev)
        option = "--best-f1" if best_f1 else None if precision is None else "--precision"
        self._check(option, has_evidence=bool(k) or dev is not None)

        # This is the model that `fit` gives in Python, where a neural one also learns from `rest`.
        learn_from = (rest, dev) if self._is_neural else (train, self.splits.dev)
        model = self._fit(*learn_from, progress)
        spared = self._is_neural or (isinstance(model, Aligner) and len(train) > LARGEST_REFIT)
        refit = len(rest) < len(train) and not spared
        trial = self._fit(rest, dev, progress) if refit else model
        scored = None if dev is None else Scored(dev, outputs_of(trial, dev))
        cv = None
        if held_out is not None:
            cv = cross_validate(self._fit_fold, train, held_out, progress)
        trained = Trained(model, scored, refit, cv)
        if option is None or trained.unseen is None:
            return trained
        if precision is None:
            threshold = best_f1_threshold(*trained.unseen)
        else:
            threshold = threshold_for(*trained.unseen, precision)
        model.target = replace(model.target, threshold=threshold)
        if scored is not None:
            scored = Scored(replace(scored.data, target=model.target), scored.outputs)
        return trained._replace(dev=scored)

    @property
    def _is_neural(self) -> bool:
        return METHODS[self.method].needs_torch

    def _untrained(self) -> Model:
        return create(self.method, self.splits.train.target.kind, self.settings)

    def _fit(self, train: Dataset, dev: Dataset | None, progress: Progress) -> Model:
        model = self._untrained()
        fit_for_user(model, train, dev, self.init, progress)
        return model

    def _fit_fold(self, train: Dataset, progress: Progress) -> Model:
        model = self._untrained()
        model.fit(train, self.splits.dev, init=self.init, progress=progress)
        return model

    def _check(self, option: str | None, has_evidence: bool) -> None:
        """Say what is wrong before the work rather than after it. `option` asks for a threshold."""
        train, dev, test = self.splits
        if option and train.target.positive is None:
            raise InputError(f"{option} needs a classification task with two classes")
        if option and not has_evidence:
            raise InputError(f"{option} needs pairs to choose on: add --cv 5, or a --dev file")
        if not (METHODS[self.method].takes_long_texts or self._untrained().settings.truncate):
            for part in filter(None, self.splits):
                check_lengths(part.pairs)
        measured = (test or train).pairs
        if self.init and (caveat := self.init.origin.caveat(measured, "the starting model")):
            warn(caveat)
        for name, data in (("dev", dev), ("test", test)):
            if data is not None and (shared := overlap(train, data)):
                warn(
                    f"the training and {name} pairs overlap: {shared:,} of the {len(data):,} "
                    f"{name} pairs are in both, which can flatter the {name} figures"
                )
