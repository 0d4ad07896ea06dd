"""Pairs and labels as Python programs pass them: lists, iterables, arrays and data frames."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.files.names import are_directed, words
from latalign.files.profile import profile_rows
from latalign.pairs.dataset import Dataset, Kind, Label, Pairs, Target
from latalign.pairs.field_columns import is_id
from latalign.pairs.fields import RecordText, as_records
from latalign.pairs.frames import chosen_columns, column_cells, column_names, ordered_categories
from latalign.pairs.labels import infer_target, labelled
from latalign.pairs.origin import Origin
from latalign.pairs.references import Reference
from latalign.pairs.sides import field_text

_ROWS_EXAMINED = 200
_WANTED = "a list of (text, text) pairs, an array or a DataFrame with two columns"


def as_pairs(
    X: Any, trained: Origin | None = None, symmetric: bool = True, question: str | None = None
) -> Pairs:
    """The texts of `X`. A number counts as its digits; a missing text is refused.

    The columns that a model was `trained` on are taken from a frame by name. If it lacks them, its
    two columns go by position, with a warning unless the model is `symmetric`.
    """
    if isinstance(X, Pairs):
        return X
    labels = column_names(X)
    if labels is None:
        if question is not None:
            raise InputError(f"question={question!r} names a column, so the pairs must be a frame")
        return _pairs_of_rows(X)
    header = [name if isinstance(name, str) else "" for name in labels]
    cells = [column_cells(X, index) for index in range(len(header))]
    sample = [_with_gaps(row) for row in islice(zip(*cells, strict=True), _ROWS_EXAMINED)]
    sides = chosen_columns(profile_rows(header, sample), trained, symmetric, question)
    if len(sides.used) == 2 and not (sides.fields or sides.graded):
        a, b = (
            [c if type(c) is str else _text(c, k, side) for k, c in enumerate(cells[index])]
            for index, side in zip(sides.used, ("first", "second"), strict=True)
        )
    else:
        texts = [sides.texts(_with_gaps(row)) for row in zip(*cells, strict=True)]
        a, b = (list(map(itemgetter(side), texts)) for side in (0, 1))
    asked = None if sides.question is None else header[sides.question]
    named = [header[index] for index in sides.a], [header[index] for index in sides.b]
    columns = named if all(header) and len(set(header)) == len(header) else None
    return Pairs(a, b, text_columns=(trained and trained.columns) or columns, question_column=asked)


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
    trained: Origin | None = None,
    question: str | None = None,
) -> Dataset:
    """Labelled pairs, for a trained model's `target` and columns or else for what they imply.

    A pair whose weight is 0 is left out, as if it had not been given.
    """
    pairs = as_pairs(X, trained, target is None or target.symmetric, question)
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
        names = [side[0] for side in pairs.text_columns or ()]
        target = infer_target(
            pairs,
            labels,
            kind,
            directed=pairs.are_graded or (bool(names) and are_directed(*names)),
            symmetric=symmetric,
            classes=None if classes is None else [_plain(name) for name in classes],
            positive=_plain(positive),
        )
    return replace(labelled(pairs, labels, target, queries), weights=weights)


def _with_gaps(row: Iterable[Any]) -> list[Any]:
    """None for every kind of missing value, and lists for arrays."""
    return [
        None if _is_missing(cell) else cell.tolist() if isinstance(cell, np.ndarray) else cell
        for cell in row
    ]


def _records(first: list[Any], second: list[Any]) -> Pairs:
    """Pairs of dicts or rows of a frame. Their keys are the fields, except ids."""
    for index, pair in enumerate(zip(first, second, strict=True)):
        if not all(map(_is_record, pair)):
            raise InputError(f"the pair at index {index} has a text, but other pairs have records")
    keys = dict.fromkeys(key for record in chain(first, second) for key in list(record.keys()))
    kept = [key for key in keys if not is_id(words(str(key)))]
    if not kept:
        raise InputError("the records have no fields but ids")
    a, b = (
        as_records(map(str, kept), ([*map(field_text, _with_gaps(map(r.get, kept)))] for r in side))
        for side in (first, second)
    )
    return Pairs(a, b)


def _is_record(value: Any) -> bool:
    return hasattr(value, "keys") and hasattr(value, "get")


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
        first.append(a)
        second.append(b)
    if first and _is_record(first[0]) and _is_record(second[0]):
        return _records(first, second)
    for index, (a, b) in enumerate(zip(first, second, strict=True)):
        first[index], second[index] = _text(a, index, "first"), _text(b, index, "second")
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
    return value if isinstance(value, RecordText | Reference) else str(value)


def _column(values: Any, noun: str, pairs: Pairs, any_type: bool = False) -> list[Any]:
    """One plain Python value a pair."""
    if len(column_names(values) or ()) == 1:
        values = column_cells(values, 0)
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
