"""Pairs made from texts with categories, and the public task of that kind."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from latalign.arrays import Array
from latalign.datasets.loaders import DelimitedLoader
from latalign.datasets.task import DataFile, Task, hosted
from latalign.embeddings.pooled import cosines, count_words, pooled_units
from latalign.pairs.categories import Example
from latalign.pairs.dataset import Dataset, Pairs, Splits, Target

_RIVALS_IN_TRAINING, _RIVALS_IN_TESTS = 16, 64
_MOST_QUERIES = 4000
_COSINES_AT_ONCE = 2**23
_BANKING = (
    "https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/"
    "57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data"
)


def hard_pairs(examples: Sequence[Example], target: Target) -> Dataset:
    """Examples, each with the others nearest to it, labelled 1 where they share a category."""
    sizes = Counter(example.category for example in examples)
    # The only example of its category can be a rival, but it has no partner to find.
    own = np.flatnonzero([sizes[example.category] > 1 for example in examples])
    own = own[np.linspace(0, len(own) - 1, min(len(own), _MOST_QUERIES), dtype=int)]
    count = min(_RIVALS_IN_TRAINING, len(examples) - 1)
    queries = [examples[k] for k in own.tolist()]
    return _paired(queries, queries, examples, _nearest(queries, examples, count, own), target)


def _unseen_pairs(
    queries: Sequence[Example], examples: Sequence[Example], target: Target
) -> Dataset:
    near = _nearest(queries, examples, min(_RIVALS_IN_TESTS, len(examples)))
    return _paired(list(map(str, queries)), queries, examples, near, target)


def _nearest(
    queries: Sequence[Example], examples: Sequence[Example], count: int, own: Array | None = None
) -> Array:
    """Each query's nearest, with at least one of its own category and one of another."""
    units, asked = (pooled_units(*count_words(texts)) for texts in (examples, queries))
    names = np.unique([text.category for text in (*examples, *queries)], return_inverse=True)[1]
    step, found = _COSINES_AT_ONCE // len(examples) + 1, []
    for start in range(0, len(queries), step):
        rows = np.arange(start, min(start + step, len(queries)))
        closeness = cosines(asked[rows], units)
        if own is not None:
            closeness[rows - start, own[rows]] = -np.inf
        same = names[len(examples) + rows, None] == names[: len(examples)]
        for wanted in (same, ~same):
            closeness[rows - start, np.where(wanted, closeness, -np.inf).argmax(axis=1)] += 2
        found.append(np.sort(np.argpartition(-closeness, count - 1, axis=1)[:, :count]))
    return np.concatenate(found)


def _paired(
    texts: Sequence[str],
    queries: Sequence[Example],
    examples: Sequence[Example],
    near: Array,
    target: Target,
) -> Dataset:
    rows: Array = np.repeat(np.arange(len(near)), near.shape[1])
    b = [examples[k] for k in near.ravel().tolist()]
    same = [queries[row].category == other.category for row, other in zip(rows, b, strict=True)]
    pairs = Pairs([texts[row] for row in rows], b)
    if target.kind == "ranking":
        return Dataset(pairs, np.array(same, np.float64), target, queries=rows)
    return Dataset(pairs, np.array(same, np.int64), target)


@dataclass(frozen=True, kw_only=True)
class CategoryTask(Task):
    """The first few texts of each category are its examples, and the next few are for dev."""

    shots: int
    dev_shots: int

    def fetch(self, file: DataFile) -> Path:
        return file.fetch(lambda download: self._texts(DataFile(str(download))))

    def texts(self) -> tuple[list[Example], list[Example], list[Example]]:
        """The examples, and the queries for dev and for the test."""
        for file in self.files:
            if not file.present:
                self.fetch(file)
        examples, dev, seen = [], [], Counter[str]()
        for text in self._texts(self.train[0]):
            seen[text.category] += 1
            if seen[text.category] <= self.shots:
                examples.append(text)
            elif seen[text.category] <= self.shots + self.dev_shots:
                dev.append(text)
        return examples, dev, self._texts(self.test[0])

    def load(self) -> Splits:
        examples, *queries = self.texts()
        unseen = (_unseen_pairs(own, examples, self.target) for own in queries)
        return Splits(hard_pairs(examples, self.target), *unseen)

    def _texts(self, file: DataFile) -> list[Example]:
        return [Example(row.a, row.label) for row in self.rows(file)]


BANKING77 = CategoryTask(
    name="banking77",
    description="A bank's customer questions, each against its nearest of ten examples an intent",
    size="12,320 / 24,640 / 197,120",
    licence="CC BY 4.0",
    citation="Casanueva et al. 2020",
    target=Target("ranking", symmetric=True),
    read=DelimitedLoader("text", "text", "category", delimiter=",", quoted=True),
    train=(
        hosted(
            "banking77/train.csv",
            _BANKING,
            "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
        ),
    ),
    test=(
        hosted(
            "banking77/test.csv",
            _BANKING,
            "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
        ),
    ),
    metric="precision_at_1",
    shots=10,
    dev_shots=5,
)

TASKS = (BANKING77,)
