"""Training a model together with the figures that can honestly be claimed for it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from latalign.arrays import Array
from latalign.errors import InputError, warn
from latalign.evaluation.crossval import FOLDS, cross_validate
from latalign.evaluation.thresholds import threshold_for
from latalign.models.aligner.model import Aligner
from latalign.models.measuring import outputs_of
from latalign.models.protocol import Model, fit_for_user
from latalign.models.registry import METHODS, create
from latalign.pairs.dataset import Dataset, Splits
from latalign.pairs.splits import LARGEST_REFIT, folds, hold_out, query_numbers, warn_of_overlap
from latalign.progress import Progress, silent
from latalign.text.tokenizer import check_lengths

_FEWEST_PAIRS_TO_FOLD = 10
# Sizes rather than timings decide, so that a command does the same on every machine.
_CHARACTERS_FOLDED_IN_SECONDS = 500_000
_SLOWDOWN = {"deep": 8}


class Trained(NamedTuple):
    model: Model
    scored: dict[str, tuple[Dataset, Array]]
    """The pairs and outputs of "dev" and "cv", as far as there are any."""
    held_out: list[Array]
    """The folds of "cv"."""
    dev_is_of_trial: bool
    """Whether the dev outputs are a trial model's, `model` having then learnt those pairs too."""


def train_honestly(
    method: str,
    settings: Mapping[str, Any],
    splits: Splits,
    init: Model | None = None,
    k: int | None = None,
    precision: float | None = None,
    best_f1: bool = False,
    progress: Progress = silent,
) -> Trained:
    """Train, cross-validate in `k` folds, and set the threshold, never on the test pairs.

    By default there are folds if they are quick, and no other pairs do their job.
    """
    (train, given, test), model = splits, create(method, splits.train.target.kind, settings)
    seed, is_neural = model.settings.seed, METHODS[method].needs_torch
    option = "--best-f1" if best_f1 else precision and "--precision"
    if k is None:
        k = _quick_folds(model, train) if test is None or (option and given is None) else 0
    held_out = folds(train, k, seed) if k else []
    rest, dev = hold_out(train, seed) if given is None else (train, given)
    if option and train.target.positive is None:
        raise InputError(f"{option} needs a classification task with two classes")
    if option and not (k or dev):
        raise InputError(f"{option} needs pairs to choose on: add --cv 5, or a --dev file")
    check_texts(model, splits)
    if init and (caveat := init.origin.caveat((test or train).pairs, "the starting model")):
        warn(caveat)
    warn_of_overlap(splits)

    def trial(train: Dataset, dev: Dataset | None, progress: Progress) -> Model:
        other = create(method, train.target.kind, settings)
        other.fit(train, dev, init=init, progress=progress)
        return other

    def fold(train: Dataset, unseen: Dataset) -> Array:
        progress("cross-validating", done := next(begun), k)
        return outputs_of(
            trial(train, given, lambda *_: progress("cross-validating", done, k)), unseen
        )

    # This is the model that `fit` gives in Python, where a neural one also learns from `rest`.
    fit_for_user(model, *((rest, dev) if is_neural else (train, given)), init, progress)
    spared = is_neural or (isinstance(model, Aligner) and len(train) > LARGEST_REFIT)
    refit, scored, begun = len(rest) < len(train) and not spared, {}, count()
    if dev is not None:
        scored["dev"] = dev, outputs_of(trial(rest, dev, progress) if refit else model, dev)
    if k:
        scored["cv"] = train, cross_validate(fold, train, held_out)
    if option:
        threshold = threshold_for(*scored["cv" if k else "dev"], precision)
        model.target = replace(model.target, threshold=threshold)
    if dev is not None:
        scored["dev"] = with_threshold_of(model, dev), scored["dev"][1]
    return Trained(model, scored, held_out, refit)


def with_threshold_of(model: Model, data: Dataset) -> Dataset:
    return replace(data, target=replace(data.target, threshold=model.target.threshold))


def check_texts(model: Model, splits: Splits) -> None:
    """Refuse an over-long text before the work rather than after it."""
    if not (METHODS[model.method].takes_long_texts or model.settings.truncate):
        for part in filter(None, splits):
            check_lengths(part.pairs)


def _quick_folds(model: Model, train: Dataset) -> int:
    """How many folds take only seconds; 0 if there is no such number."""
    settings, characters = vars(model.settings), int(train.pairs.characters.sum())
    slow = settings.get("solver") == "ilp" or "context" in (settings.get("sim") or ())
    large = characters * _SLOWDOWN.get(model.method, 1) > _CHARACTERS_FOLDED_IN_SECONDS
    if slow or large or METHODS[model.method].needs_torch or len(train) < _FEWEST_PAIRS_TO_FOLD:
        return 0
    units = int(query_numbers(train).max()) + 1 if train.target.kind == "ranking" else len(train)
    return min(units, FOLDS) if units > 2 else 0
