"""What methods are compared on: a public task or a user's own pairs."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self

import numpy as np

from latalign.arrays import Array
from latalign.datasets.catalogue import find_task
from latalign.datasets.task import Published
from latalign.errors import warn
from latalign.pairs.dataset import Dataset, Kind, Splits
from latalign.pairs.splits import folds, overlap

FOLDS = 5


@dataclass(frozen=True)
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
        digest = hashlib.sha256()
        for data in self.splits:
            for part in ["none"] if data is None else _parts(data):
                digest.update(json.dumps(part).encode() + b"\n")
        return digest.hexdigest()


def _parts(data: Dataset) -> Iterator[object]:
    yield len(data), data.pairs.pretokenized, asdict(data.target)
    yield from zip(data.pairs.a, data.pairs.b, strict=True)
    if data.pairs.fields or data.pairs.are_graded:
        yield from (
            text.__reduce__()[1] for text in (*data.pairs.a, *data.pairs.b) if type(text) is not str
        )
    if data.target.kind == "alignment":
        yield from ([sorted(links) for links in gold] for gold in data.labels)
    else:
        yield data.labels.tolist()
    yield None if data.queries is None else data.queries.tolist()
