"""Predictions made outside latalign, turned into the outputs that the metrics take."""

import itertools
import operator
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.files.cells import number_of
from latalign.files.reading import read_table
from latalign.pairs.dataset import Dataset, Pairs
from latalign.pairs.labels import labelled
from latalign.pairs.layout import describe_columns, find_column
from latalign.storage import PathLike

_COLUMN_NAMES = ("prediction", "predictions", "predicted", "pred")


@dataclass(frozen=True)
class Predictions:
    """The runs of another system. Each is a file, or one prediction for each test pair."""

    name: str
    runs: Sequence[Any]

    def outputs(self, data: Dataset) -> list[Array]:
        return [
            _read(run, data) if isinstance(run, os.PathLike) else as_outputs(run, data)
            for run in self.runs
        ]


def as_outputs(predictions: Iterable[Any], data: Dataset, pairs: Pairs | None = None) -> Array:
    """One prediction a pair: a number, a class, a row of class probabilities, or links.

    `pairs` says where each came from, for messages.
    """
    target = data.target
    listed = np.asarray(predictions).tolist() if hasattr(predictions, "__array__") else predictions
    values = [value.item() if isinstance(value, np.generic) else value for value in listed]
    if len(values) != len(data):
        raise InputError(f"there are {len(values):,} predictions for {len(data):,} test pairs")
    pairs = pairs or Pairs(data.pairs.a, data.pairs.b, source="the prediction at index")
    if target.kind == "alignment":
        links = labelled(pairs, values, target).labels
        return np.array([set(found.sure) for found in links])

    values = [v[0] if isinstance(v, list | tuple) and len(v) == 1 else v for v in values]
    if target.kind != "classification":
        return _numbers(values, pairs, ())
    if isinstance(values[0], list | tuple | np.ndarray):
        return _numbers(values, pairs, (len(target.classes),))
    return np.asarray(np.eye(len(target.classes))[labelled(pairs, values, target).labels])


def prefer_probabilities(decisions: Array, probabilities: Array) -> Array:
    """They show calibration too, but must not overrule a system that has its own threshold."""
    agree = (probabilities.argmax(axis=1) == decisions.argmax(axis=1)).all()
    return probabilities if agree else decisions


def _read(path: PathLike, data: Dataset) -> Array:
    table = read_table(path, expected=_COLUMN_NAMES)
    # A lone column of words does not show whether its first is a header; the count does.
    unclear = len(table.columns) == 1 and table.columns[0].casefold() not in _COLUMN_NAMES
    if unclear and table.size == len(data) + (-1 if table.has_header else 1):
        table = read_table(path, header=not table.has_header)
    columns = [name.casefold() for name in table.columns]
    named = [k for k, name in enumerate(columns) if name in _COLUMN_NAMES or len(columns) == 1]
    if not named:
        raise InputError(
            f"{table.name} needs a column named 'prediction'; {describe_columns(table)}"
        )
    if table.size != len(data):
        raise InputError(
            f"{table.name} has {table.size:,} predictions for {len(data):,} test pairs; "
            "`latalign data export` writes a task's test pairs"
        )
    lines, rows = zip(*table.records(), strict=True)
    order = _matching_order(rows, data.pairs, table.name)
    pairs = Pairs(data.pairs.a, data.pairs.b, source=table.source, lines=np.array(lines)[order])
    outputs = as_outputs([rows[row][named[0]] for row in order], data, pairs)
    by_class = [find_column(table, f"probability_{name}") for name in data.target.classes]
    if not by_class or None in by_class:
        return outputs
    probabilities = as_outputs([[rows[row][k] for k in by_class] for row in order], data, pairs)
    return prefer_probabilities(outputs, probabilities)


def _matching_order(rows: Sequence[Sequence[Any]], pairs: Pairs, name: str) -> list[int]:
    """The row of each test pair: found by its texts if the table has them, else by position."""
    columns = [[_key(cell) for cell in column] for column in zip(*rows, strict=True)]
    wanted = [[_key(text) for text in side] for side in (pairs.a, pairs.b)]
    firsts, seconds = ([c for c in columns if sorted(c) == sorted(side)] for side in wanted)
    for a, b in itertools.product(firsts, seconds):
        rows_of = defaultdict(list)
        for row in reversed(range(len(rows))):
            rows_of[a[row], b[row]].append(row)
        with suppress(IndexError):
            return [rows_of[pair].pop() for pair in zip(*wanted, strict=True)]
    for column, side in itertools.product(columns, wanted):
        shared = (Counter(column) & Counter(side)).total()
        in_place = max(sum(map(operator.eq, other, side)) for other in columns)
        if shared > len(rows) / 2 > in_place:
            raise InputError(
                f"{name} is not in the order of the test pairs, and some of its texts differ from "
                "theirs, so its rows cannot be matched; restore the order or the texts"
            )
    return list(range(len(rows)))


def _key(text: object) -> str:
    """Less case, spacing, and the apostrophe that keeps a spreadsheet from seeing a formula."""
    return "".join(str(text or "").casefold().split()).lstrip("'")


def _numbers(values: list[Any], pairs: Pairs, shape: tuple[int, ...]) -> Array:
    numbers = np.empty((len(values), *shape))
    for row, value in enumerate(values):
        try:
            # A spreadsheet may have saved it with a decimal comma.
            number = number_of(value) if isinstance(value, str) else value
            numbers[row] = np.asarray(number, dtype=np.float64).reshape(shape)
        except (TypeError, ValueError):
            numbers[row] = np.nan
    for row, *_ in np.argwhere(~np.isfinite(numbers)):
        wanted = f"{shape[0]} class probabilities" if shape else "a finite number"
        raise InputError(f"{pairs.place(row)}: expected {wanted}, not {values[row]!r}")
    return numbers
