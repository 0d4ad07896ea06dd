"""What methods are compared on: a public task or a user's own pairs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import joblib
import numpy as np

from latalign.arrays import Array
from latalign.datasets.catalogue import find_task
from latalign.datasets.task import Published
from latalign.errors import warn
from latalign.pairs.dataset import Dataset, Kind, Splits
from latalign.pairs.splits import folds, overlap

FOLDS = 5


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
    def of_own(cls, name: str, splits: Splits) -> Self:
        if splits.test is not None and (count := overlap(splits.train, splits.test)):
            warn(
                f"{count:,} of the {len(splits.test):,} test pairs are also training pairs, "
                "which flatters the trained methods"
            )
        return cls(name, splits)

    @property
    def kind(self) -> Kind:
        return self.splits.train.target.kind

    @property
    def cross_validated(self) -> bool:
        return self.splits.test is None

    @property
    def test(self) -> Dataset:
        """The pairs that the figures are about."""
        return self.splits.train if self.splits.test is None else self.splits.test

    @cached_property
    def held_out(self) -> list[Array]:
        """The folds, which are the same for every method and seed."""
        return folds(self.splits.train, FOLDS, seed=0)

    @property
    def training_pairs(self) -> int:
        """The most that any one model is trained on."""
        spared = min(map(len, self.held_out)) if self.cross_validated else 0
        return len(self.splits.train) - spared

    def rounds(self) -> Iterator[tuple[Dataset, Dataset, Array]]:
        """What to train on, what to predict, and which rows of `test` those are."""
        train, everything = self.splits.train, np.arange(len(self.test))
        if not self.cross_validated:
            yield train, self.test, everything
            return
        for rows in self.held_out:
            yield train.take(np.setdiff1d(everything, rows)), train.take(rows), rows

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the pairs and labels by their content."""
        contents = [
            (d.pairs.a, d.pairs.b, d.labels, d.target, d.queries, d.genres, d.marks) if d else None
            for d in self.splits
        ]
        return str(joblib.hash(contents, "sha1"))
