"""Pairs and labels as Python programs pass them: lists, iterables, arrays and data frames."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Dataset, Kind, Label, Pairs, Target, TextColumns
from latalign.data.frames import chosen_columns, column_names, ordered_categories
from latalign.data.labels import infer_target, labelled
from latalign.errors import InputError
from latalign.tables.names import are_directed

_WANTED = "a list of (text, text) pairs, an array or a DataFrame with two columns"


def as_pairs(X: Any, columns: TextColumns | None = None, symmetric: bool = True) -> Pairs:
    """The texts of `X`. A number counts as its digits; a missing text is refused.

    A model's training `columns` are taken from a frame by name. If it lacks them, its two columns
    go by position, with a warning unless the model is `symmetric`.
    """
    if isinstance(X, Pairs):
        return X
    names = column_names(X)
    if names is None:
        return _pairs_of_rows(X)
    sides = chosen_columns(names, columns, symmetric)
    a, b = (
        _joined([_cells(X, index) for index in indices], side)
        for indices, side in zip(sides, ("first", "second"), strict=True)
    )
    is_named = all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
    if columns is None and is_named:
        columns = [names[0]], [names[1]]
    return Pairs(a, b, text_columns=columns)


def as_dataset(
    X: Any,
    y: Any,
    kind: Kind,
    *,
    symmetric: bool | None = None,
    classes: Iterable[Label] | None = None,
    positive: Label | None = None,
    groups: Any = None,
    weights: Any = None,
    target: Target | None = None,
    columns: TextColumns | None = None,
) -> Dataset:
    """Labelled pairs, for a trained model's `target` and `columns` or else for what they imply.

    A pair whose weight is 0 is left out, as if it had not been given.
    """
    pairs = as_pairs(X, columns, target is None or target.symmetric)
    labels = _column(y, "label", pairs)
    if not labels:
        raise InputError("there are no pairs")
    queries = None if groups is None else _column(groups, "group", pairs, any_type=True)
    if weights is not None:
        weights = _weights(weights, pairs)
        kept = np.flatnonzero(weights).tolist()
        pairs, labels, weights = pairs.take(kept), [labels[row] for row in kept], weights[kept]
        queries = queries and [queries[row] for row in kept]
    if order := [_plain(category) for category in ordered_categories(y)]:
        if kind == "ranking" and isinstance(order[0], str):
            labels = list(map(order.index, labels))
        if classes is None:
            classes = [category for category in order if category in labels]
    if target is None:
        if isinstance(classes, str):
            raise InputError(f"classes must be a list of labels, not the text {classes!r}")
        names = [" ".join(side) for side in pairs.text_columns or ()]
        target = infer_target(
            pairs,
            labels,
            kind,
            directed=bool(names) and are_directed(*names),
            symmetric=symmetric,
            classes=None if classes is None else [_plain(name) for name in classes],
            positive=_plain(positive),
        )
    return replace(labelled(pairs, labels, target, queries), weights=weights)


def _cells(frame: Any, index: int) -> list[Any]:
    if hasattr(frame, "column_names"):
        return list(frame.column(index).to_pylist())
    return list(getattr(frame, "iloc", frame)[:, index].to_list())


def _joined(columns: list[list[Any]], side: str) -> list[str]:
    """The texts in one column; or in several, any of which may have gaps."""
    if len(columns) == 1:
        return [c if type(c) is str else _text(c, k, side) for k, c in enumerate(columns[0])]
    return [
        " ".join(_text(cell, k, side) for cell in row if not _is_missing(cell) and cell != "")
        for k, row in enumerate(zip(*columns, strict=True))
    ]


def _pairs_of_rows(X: Any) -> Pairs:
    if isinstance(X, str | bytes | Mapping) or not isinstance(X, Iterable):
        raise InputError(f"the pairs must be {_WANTED}, not {type(X).__name__}")
    rows = np.asarray(X, dtype=object).tolist() if hasattr(X, "__array__") else X
    if type(rows) is list and set(map(type, rows)) <= {tuple, list} and set(map(len, rows)) == {2}:
        first, second = (list(map(itemgetter(side), rows)) for side in (0, 1))
        if {*map(type, first), *map(type, second)} == {str}:
            return Pairs(first, second)
    first, second = [], []
    for index, row in enumerate(rows):
        a, b = row if type(row) in (tuple, list) and len(row) == 2 else _two_items(row, index)
        first.append(a if type(a) is str else _text(a, index, "first"))
        second.append(b if type(b) is str else _text(b, index, "second"))
    return Pairs(first, second)


def _weights(given: Any, pairs: Pairs) -> Array:
    weights = _column(given, "weight", pairs)
    for index, weight in enumerate(weights):
        if isinstance(weight, str) or not 0 <= weight < math.inf:
            raise InputError(
                f"{pairs.place(index)}: the weight is {weight!r}, not a finite number of 0 or more"
            )
    if not any(weights):
        raise InputError("every weight is zero, so there is nothing to learn from")
    return np.array(weights, dtype=np.float64)


def _two_items(row: Any, index: int) -> list[Any]:
    if isinstance(row, str | bytes | Mapping | Set) or not isinstance(row, Iterable):
        raise InputError(
            f"the item at index {index} is a {type(row).__name__}, not a pair; pass {_WANTED}"
        )
    items = list(row)
    if len(items) != 2:
        raise InputError(f"the pair at index {index} has {len(items)} items, not two texts")
    return items


def _text(value: Any, index: int, side: str) -> str:
    if _is_missing(value):
        raise InputError(
            f"the pair at index {index}: the {side} text is missing ({value}); "
            "drop the pair, or pass '' for an empty text"
        )
    if not isinstance(value, str | numbers.Real):
        raise InputError(
            f"the pair at index {index}: the {side} text is a {type(value).__name__}, not a string"
        )
    return str(value)


def _column(values: Any, noun: str, pairs: Pairs, any_type: bool = False) -> list[Any]:
    """One plain Python value a pair."""
    if len(column_names(values) or ()) == 1:
        values = _cells(values, 0)
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(f"the {noun}s must be a list or array, not {type(values).__name__}")
    if hasattr(values, "to_pylist") and not hasattr(values, "column_names"):
        values = values.to_pylist()
    elif hasattr(values, "__array__"):
        array = np.asarray(values, dtype=object)
        values = array[:, 0] if array.shape[1:] == (1,) else array
    items = [_plain(value) for value in values]
    if len(items) != len(pairs):
        raise InputError(f"there are {len(pairs):,} pairs but {len(items):,} {noun}s")
    for index, item in enumerate(items):
        if _is_missing(item):
            shown = "NaN" if isinstance(item, float) else item
            raise InputError(f"{pairs.place(index)}: the {noun} is missing ({shown})")
        if not (any_type or isinstance(item, str | int | float)):
            raise InputError(
                f"{pairs.place(index)}: the {noun} is a {type(item).__name__}, "
                "not a number or a string"
            )
    return items


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    is_other_number = isinstance(value, numbers.Number) and not isinstance(value, int | complex)
    return float(value) if is_other_number else value


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    # pandas' markers are known by name, so that pandas need not be imported.
    return value is None or type(value).__name__ in ("NAType", "NaTType")
