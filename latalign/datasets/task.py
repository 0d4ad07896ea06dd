"""What an entry of the catalogue holds, and how its files become datasets."""

import csv
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from latalign.datasets.formats import READERS, Row, Split
from latalign.errors import InputError
from latalign.files.download import public_file
from latalign.files.input_file import DAMAGED_ARCHIVE
from latalign.pairs.categories import Example
from latalign.pairs.dataset import Dataset, Pairs, Splits, Target
from latalign.pairs.judgements import marks_array
from latalign.pairs.labels import labelled
from latalign.pairs.splits import folds, hold_out
from latalign.storage import data_dir

_DEMO = Path(__file__).with_name("demo.tsv")
_MISREAD = (ValueError, LookupError, TypeError, FileNotFoundError, csv.Error, *DAMAGED_ARCHIVE)


class Published(NamedTuple):
    """Test figures from the literature. `system` is our method's name where we implement it."""

    system: str
    source: str | None
    figures: Mapping[str, float]


@dataclass(frozen=True)
class Task:
    """With no `dev` files a fixed part of `train` is held out; with no `test` files, two are."""

    name: str
    description: str
    size: str
    licence: str
    citation: str
    target: Target
    format: str
    """One of tsv, quoted tsv, csv, json and jsonl."""
    train: Sequence[str]
    """Paths under the data folder."""
    dev: Sequence[str] = ()
    test: Sequence[str] = ()
    columns: Sequence[str | int] = ()
    reader: str = "pairs"
    """One of `READERS`, which makes pairs of the columns."""
    unlabelled: str | None = None
    """The label of rows that the data set itself leaves out."""
    archive: str | None = None
    """A zip file that holds the files which are not there themselves."""
    how_to_get: str | None = None
    """For the files that cannot be downloaded."""
    checked: bool = False
    """Whether each second text is checked against the first as its source."""
    shots: Sequence[int] = ()
    """If the labels are single texts' categories: how many of each are examples, and are dev."""
    metric: str | None = None
    """The figure that is usually quoted, if not the main one of the task's kind."""
    published: tuple[Published, ...] = field(default=(), repr=False)
    caveat: str | None = None
    """Said whenever the task is loaded."""

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys([*self.train, *self.dev, *self.test]))

    def is_present(self) -> bool:
        return all(
            file == _DEMO.name or (data_dir() / self._holder(file)).is_file() for file in self.files
        )

    def fetch(self, file: str) -> Path:
        """One of the `files`, or the archive that holds it, downloaded if it is absent."""
        return _DEMO if file == _DEMO.name else public_file(self._holder(file), self.how_to_get)

    def load(self) -> Splits:
        if self.shots:
            from latalign.datasets.categories import category_splits

            return category_splits(*self.examples(), self.target)
        train = self._dataset("train")
        if not self.test:
            test, dev, *rest = folds(train, 5, seed=0)
            return Splits(*map(train.take, (np.sort(np.concatenate(rest)), dev, test)))
        parts = (train, self._dataset("dev")) if self.dev else hold_out(train, seed=0)
        return Splits(*parts, self._dataset("test"))

    def examples(self) -> tuple[list[Example], list[Example], list[Example]]:
        """Of a task with `shots`: the examples, and the queries for dev and for the test."""
        examples: list[Example] = []
        dev: list[Example] = []
        seen = Counter[str]()
        for row in self._rows("train"):
            seen[row.label] += 1
            if (count := seen[row.label]) <= sum(self.shots):
                (examples if count <= self.shots[0] else dev).append(Example(row.a, row.label))
        return examples, dev, [Example(row.a, row.label) for row in self._rows("test")]

    def _dataset(self, part: str) -> Dataset:
        rows = self._rows(part)
        a, b, labels, queries, genres, marks = map(list, zip(*rows, strict=True))
        pairs = Pairs(a, b, source=f"{self.name} {part}, pair", lines=np.arange(1, len(a) + 1))
        return replace(
            labelled(pairs, labels, self.target, None if queries[0] is None else queries),
            genres=np.array(genres) if genres[0] else None,
            marks=marks_array(marks) if self.checked else None,
        )

    def _rows(self, part: str) -> list[Row]:
        place = ""

        def lines(file: str) -> Iterator[str]:
            nonlocal place
            place = str(path := self.fetch(file))
            inside = f"{path.stem}/{Path(file).name}"
            source = zipfile.Path(path, inside) if path.suffix == ".zip" else path
            with source.open(encoding="utf-8-sig", newline="") as text:
                for number, line in enumerate(text, 1):
                    place = f"{path}, line {number}"
                    yield line

        split = Split(getattr(self, part), lines, self.format, self.columns, part == "train")
        rows = []
        # A text that recurs, as a query or a premise does, is kept once.
        once: dict[str, str] = {}
        try:
            for row in READERS[self.reader](split):
                texts = row.a, row.b, row.label.strip()
                a, b, label = (once.setdefault(t, t) if type(t) is str else t for t in texts)
                if label != self.unlabelled:
                    rows.append(Row(a, b, label, row.query, row.genre, row.marks))
        except InputError:
            raise
        except _MISREAD as error:
            raise InputError(f"{place}: this is not the published format ({error!r})") from None
        if not rows:
            raise InputError(f"{self.fetch(split.files[0])} holds no labelled pairs")
        return rows

    def _holder(self, file: str) -> str:
        return file if (data_dir() / file).is_file() else self.archive or file
