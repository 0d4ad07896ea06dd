"""Trains the built-in entailment model: `python -m recipes.entailment`."""

import warnings
from random import Random

import numpy as np

from latalign.datasets.catalogue import load_task
from latalign.models.aligner.model import Aligner
from latalign.models.file import NAMED_MODELS, save_model
from latalign.models.protocol import Model, State, fit_for_user
from latalign.pairs.dataset import Dataset, Pairs
from latalign.pairs.splits import hold_out
from latalign.progress import Progress, silent
from recipes import rewritings

METHOD = "deep"
SETTINGS = {"hidden": 128, "vector_inputs": 128, "dropout": 0.1, "epochs": 6, "batch_size": 64}

_PAIRS_IN_A_SHARE = 100
_SNLI_DEV_PAIRS = 3000
_CONJUNCTIONS = 80_000
"""With these the file is under 5 MB."""


def _joined(data: Dataset, pairs: Pairs, labels: list[int]) -> Dataset:
    both = Pairs([*data.pairs.a, *pairs.a], [*data.pairs.b, *pairs.b])
    return Dataset(both, np.append(data.labels, labels), data.target)


def splits() -> tuple[Dataset, Dataset]:
    """People's pairs say little of units, dates and codes, so rules add some. Dev has none."""
    with warnings.catch_warnings(action="ignore"):
        train, dev = hold_out(load_task("nli-mix").train, seed=0)
        snli = load_task("snli-partial").dev
    assert dev is not None and snli is not None
    made = rewritings.rewritten([*train.pairs.a, *train.pairs.b], _PAIRS_IN_A_SHARE, Random(0))
    classes = {rewritings.SAME: "entailment", rewritings.CONFLICT: "contradiction"}
    a, b, scores = zip(*(pair for pair in made if pair.label in classes), strict=True)
    labels = [train.target.classes.index(classes[score]) for score in scores]
    snli = snli.take(range(_SNLI_DEV_PAIRS))
    return _joined(train, Pairs(a, b), labels), _joined(dev, snli.pairs, snli.labels.tolist())


def pruned(model: Aligner) -> Model:
    """With only the conjunctions that have mattered most."""
    config, arrays = model.state()
    sparse = arrays["sparse"]
    worth = np.ptp(sparse, axis=1) * np.sqrt(arrays["sparse_squares"].sum(axis=1))
    kept = np.sort(np.argsort(-worth, kind="stable")[:_CONJUNCTIONS])
    arrays |= {name: arrays[name][kept] for name in ("conjunctions", "sparse", "sparse_squares")}
    smaller = Aligner.restore(METHOD, model.target, State(config, arrays), {})
    smaller.origin = model.origin
    return smaller


def train(progress: Progress = silent) -> Model:
    model = Aligner(METHOD, SETTINGS)
    fit_for_user(model, *splits(), None, progress)
    return pruned(model)


if __name__ == "__main__":
    save_model(train(), NAMED_MODELS["entailment"])
