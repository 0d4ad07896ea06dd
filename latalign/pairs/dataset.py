"""Pairs of texts, their labels, and what the labels mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from latalign.arrays import Array
from latalign.pairs.fields import Fields, fields_of
from latalign.pairs.references import Reference

Kind: TypeAlias = Literal["similarity", "classification", "ranking", "alignment"]
Label: TypeAlias = str | int | float | bool
TextColumns: TypeAlias = tuple[Sequence[str], Sequence[str]]
Indices: TypeAlias = Sequence[int] | Array


@dataclass(frozen=True)
class Pairs:
    """Two equally long lists of texts, and where they came from."""

    a: Sequence[str]
    b: Sequence[str]
    pretokenized: bool = False
    """Whether the tokens are exactly the runs between white space."""
    source: str | None = None
    """What `lines` count, ready for a number to follow: "train.csv, line"."""
    lines: Array | None = None
    text_columns: TextColumns | None = None
    """The names of the columns that each text came from."""
    question_column: str | None = None

    def __len__(self) -> int:
        return len(self.a)

    @property
    def fields(self) -> Fields:
        """The fields that both sides have, if they are records."""
        return fields_of(self.a) if fields_of(self.a) == fields_of(self.b) else ()

    @property
    def are_graded(self) -> bool:
        """Whether each first text is a `Reference`, and the second an answer to grade."""
        return len(self) > 0 and isinstance(self.a[0], Reference)

    @cached_property
    def characters(self) -> Array:
        """(side, pair): the length of each text."""
        return np.array(
            [np.fromiter(map(len, side), np.int64, len(side)) for side in (self.a, self.b)]
        )

    def place(self, index: int) -> str:
        """Where a pair came from, for messages."""
        number = index if self.lines is None else self.lines[index]
        return f"{self.source or 'the pair at index'} {number}"

    def take(self, indices: Indices) -> "Pairs":
        chosen = np.asarray(indices, dtype=np.int64)
        rows = chosen.tolist()
        lines = chosen if self.lines is None else self.lines[chosen]
        return replace(self, a=[self.a[i] for i in rows], b=[self.b[i] for i in rows], lines=lines)


@dataclass(frozen=True)
class Target:
    """What a model predicts."""

    kind: Kind
    symmetric: bool = False
    """Whether (a, b) and (b, a) mean the same."""
    scale: tuple[float, float] | None = None
    """The lowest and highest similarity. None means the range of the training labels."""
    classes: tuple[Label, ...] = ()
    ordered: bool = False
    """Whether `classes` run from the least to the most alike, as the `paper` method needs."""
    positive: int | None = None
    """Of two classes, the index of the one that precision, recall and F1 are about."""
    threshold: float | None = None
    """The least probability at which the positive class is predicted."""

    def decide(self, probabilities: Array) -> Array:
        """The index of the class predicted for each row of class probabilities."""
        if self.threshold is None or self.positive is None:
            return np.asarray(probabilities.argmax(axis=1))
        reached = probabilities[:, self.positive] >= self.threshold
        return np.where(reached, self.positive, 1 - self.positive)


class GoldLinks(NamedTuple):
    """The (i, j) token pairs that people linked. `possible` does not repeat `sure`."""

    sure: frozenset[tuple[int, int]]
    possible: frozenset[tuple[int, int]] = frozenset()


@dataclass(frozen=True)
class Dataset:
    """Labelled pairs.

    `labels` holds floats for similarity, indices into `target.classes` for classification,
    relevance for ranking (above 0 is relevant), and `GoldLinks` objects for alignment.
    """

    pairs: Pairs
    labels: Array
    target: Target
    queries: Array | None = None
    """For ranking, an integer that the candidates of one query share."""
    genres: Array | None = None
    """Names of the parts that are also reported on their own."""
    weights: Array | None = None
    """How much each pair counts in training, above 0; None if all count alike."""
    marks: Array | None = None
    """Only where the second texts are checked against the first as their sources: for each, the
    offsets of its unsupported spans, or None if nobody marked them."""

    def __len__(self) -> int:
        return len(self.pairs)

    def take(self, indices: Indices) -> "Dataset":
        chosen = np.asarray(indices, dtype=np.int64)
        return replace(
            self,
            pairs=self.pairs.take(chosen),
            labels=self.labels[chosen],
            queries=None if self.queries is None else self.queries[chosen],
            genres=None if self.genres is None else self.genres[chosen],
            weights=None if self.weights is None else self.weights[chosen],
            marks=None if self.marks is None else self.marks[chosen],
        )

    @property
    def relative_weights(self) -> Array:
        """Each pair's weight as a multiple of the mean."""
        return np.ones(len(self)) if self.weights is None else self.weights / self.weights.mean()


class Splits(NamedTuple):
    """The parts of a task. All share one `Target`."""

    train: Dataset
    dev: Dataset | None = None
    test: Dataset | None = None
