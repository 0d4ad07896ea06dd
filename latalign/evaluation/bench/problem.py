"""What methods are compared on: a public task or a user's own pairs."""

import numbers
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, get_args

import joblib
import numpy as np

from latalign.arrays import Array
from latalign.datasets.catalogue import find_task
from latalign.datasets.task import Published
from latalign.errors import InputError, blaming
from latalign.evaluation.crossval import FOLDS
from latalign.metrics.figures import MAIN_METRIC, summarize
from latalign.pairs.dataset import Dataset, Kind, Splits
from latalign.pairs.labels import Meaning
from latalign.pairs.layout import Layout
from latalign.pairs.origin import described
from latalign.pairs.python_input import as_dataset
from latalign.pairs.splits import folds, warn_of_overlap
from latalign.pairs.user_files import read_labelled


@dataclass(frozen=True, eq=False)
class Problem:
    """With no test pairs, every training pair is predicted by a model that did not see it."""

    name: str
    splits: Splits
    usual_metric: str | None = None
    published: tuple[Published, ...] = ()
    caveat: str | None = None

    @classmethod
    def of_task(cls, name: str, splits: Splits) -> Self:
        task = find_task(name)
        return cls(name, splits, task.metric, task.published, task.caveat)

    @classmethod
    def of_own(cls, train: object, splits: Splits) -> Self:
        warn_of_overlap(splits)
        is_file = isinstance(train, str | os.PathLike) and train != "-"
        return cls(Path(str(train)).name if is_file else "your pairs", splits)

    @property
    def kind(self) -> Kind:
        return self.splits.train.target.kind

    @property
    def cross_validated(self) -> bool:
        return self.splits.test is None

    @property
    def test(self) -> Dataset:
        """The pairs that the figures are about."""
        return self.splits.test or self.splits.train

    @cached_property
    def held_out(self) -> list[Array]:
        """The folds, which are the same for every method and seed."""
        return folds(self.splits.train, FOLDS, seed=0) if self.cross_validated else []

    @property
    def training_pairs(self) -> int:
        """The most that any one model is trained on."""
        return len(self.splits.train) - min(map(len, self.held_out), default=0)

    @cached_property
    def metrics(self) -> list[str]:
        """The figures that can be tested, with the usual one first."""
        size, classes = len(self.test), len(self.test.target.classes)
        blank = np.zeros((size, classes) if classes else size)
        names = summarize(self.test, np.full(size, set()) if self.kind == "alignment" else blank)
        usual = self.usual_metric if self.usual_metric in names else MAIN_METRIC[self.kind]
        return [name for name in (usual, *names) if name not in ("queries", "all_queries")]

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the pairs and labels by their content."""
        contents = [
            (d.pairs.a, d.pairs.b, d.labels, d.target, d.queries, d.genres, d.marks) if d else None
            for d in self.splits
        ]
        return str(joblib.hash(contents, "sha1"))


def own_splits(train: Any, dev: Any, test: Any, kind: Kind | None) -> Splits:
    """Each is a file, or pairs and labels as a Python program has them."""
    if kind not in (None, *get_args(Kind)):
        raise InputError(f"kind must be one of {', '.join(get_args(Kind))}, not {kind!r}")
    like = _dataset("train", train, kind, None)
    others = {"dev": dev, "test": test}.items()
    return Splits(
        like, *(x if x is None else _dataset(k, x, like.target.kind, like) for k, x in others)
    )


def _dataset(role: str, given: Any, kind: Kind | None, like: Dataset | None) -> Dataset:
    target, trained = (like.target, described(like.pairs)) if like else (None, None)
    if isinstance(given, str | os.PathLike):
        return read_labelled(given, Layout(trained=trained), target or Meaning(kind)).data
    if not isinstance(given, tuple | list) or len(given) not in (2, 3):
        raise InputError(f"{role} must be a file, (pairs, labels) or (pairs, labels, query ids)")
    pairs, labels, groups = (*given, None)[:3]
    labels = list(labels) if isinstance(labels, Iterator) else labels
    if kind is None:
        values = np.asarray(labels, dtype=object).ravel().tolist()
        graded = all(isinstance(v, numbers.Number) for v in values) and len(set(values)) > 2
        kind = "ranking" if groups is not None else "similarity" if graded else "classification"
    with blaming(role):
        return as_dataset(pairs, labels, kind, groups=groups, target=target, trained=trained)
