"""Pairs and labels as Python programs pass them: lists, iterables, arrays and data frames."""

import math
import numbers
from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.pairs.dataset import Dataset, Kind, Label, Pairs, Target
from latalign.pairs.field_columns import is_id, warn_of_ids
from latalign.pairs.fields import RecordText
from latalign.pairs.frames import column_names, frame_pairs, frame_table, plain_cell
from latalign.pairs.labels import Meaning, labelled, target_of
from latalign.pairs.layout import Layout
from latalign.pairs.origin import Origin
from latalign.pairs.references import Reference
from latalign.pairs.sides import field_text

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
    if column_names(X) is None:
        if question is not None:
            raise InputError(f"question={question!r} names a column, so the pairs must be a frame")
        return _pairs_of_rows(X, trained)
    table, cells = frame_table(X)
    file = frame_pairs(table, Layout(question=question, trained=trained), symmetric)
    if len(file.sides.used) == 2 and not file.sides.graded:
        pairs = _pairs(cells[file.sides.a[0]], cells[file.sides.b[0]], trained)
    else:
        pairs = _pairs_of_rows(map(file.sides.texts, table.rows()), trained)
    columns = (trained and trained.columns) or (file.columns if table.has_header else None)
    return replace(pairs, text_columns=columns, question_column=file.question)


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
    y = y.to_pandas() if hasattr(y, "to_pandas") else y
    labels = _column(y, "label", pairs)
    if not labels:
        raise InputError("there are no pairs")
    queries = None if groups is None else _column(groups, "group", pairs, Hashable)
    if weights is not None:
        weights = _weights(weights, pairs)
        kept = np.flatnonzero(weights).tolist()
        pairs, labels, weights = pairs.take(kept), [labels[row] for row in kept], weights[kept]
        queries = queries and [queries[row] for row in kept]
    if getattr(getattr(y, "dtype", None), "ordered", False):
        order = y.dtype.categories.tolist()
        if kind == "ranking" and isinstance(order[0], str):
            labels = list(map(order.index, labels))
        elif kind == "classification" and classes is None:
            classes = [category for category in order if category in labels]
    if isinstance(classes, str):
        raise InputError(f"classes must be a list of labels, not the text {classes!r}")
    given = None if classes is None else tuple(map(plain_cell, classes))
    target = target or target_of(
        pairs, labels, Meaning(kind, symmetric, given, plain_cell(positive))
    )
    return replace(labelled(pairs, labels, target, queries), weights=weights)


def _pairs_of_rows(X: Any, trained: Origin | None) -> Pairs:
    if not _is_sequence(X) and not isinstance(X, Set):
        raise InputError(f"the pairs must be {_WANTED}, not {type(X).__name__}")
    rows = np.asarray(X, dtype=object).tolist() if hasattr(X, "__array__") else list(X)
    if not (set(map(type, rows)) <= {tuple, list} and set(map(len, rows)) <= {2}):
        rows = [_two_items(row, index) for index, row in enumerate(rows)]
    return _pairs([a for a, _ in rows], [b for _, b in rows], trained)


def _pairs(a: list[Any], b: list[Any], trained: Origin | None) -> Pairs:
    if {*map(type, a), *map(type, b)} <= {str, RecordText, Reference}:
        return Pairs(a, b)
    if all(hasattr(item, "keys") for item in a + b):
        return _records(a, b, trained)
    return Pairs(_texts(a, "first"), _texts(b, "second"))


def _records(a: list[Any], b: list[Any], trained: Origin | None) -> Pairs:
    """Pairs of dicts or rows of a frame. Their keys are the fields, except ids."""
    every = dict.fromkeys(key for record in a + b for key in list(record.keys()))
    keys = [key for key in every if not is_id(str(key), trained and trained.fields)]
    if not keys:
        raise InputError("the records have no fields but ids")
    warn_of_ids(str(key) for key in every if key not in keys)
    fields = tuple(map(str, keys))

    def record(given: Any) -> RecordText:
        return RecordText(fields, [field_text(plain_cell(given.get(key))) for key in keys])

    return Pairs(list(map(record, a)), list(map(record, b)))


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)


def _two_items(row: Any, index: int) -> list[Any]:
    if not _is_sequence(row):
        raise InputError(
            f"the item at index {index} is a {type(row).__name__}, not a pair; pass {_WANTED}"
        )
    if len(items := list(row)) != 2:
        raise InputError(f"the pair at index {index} has {len(items)} items, not two texts")
    return items


def _texts(values: list[Any], side: str) -> list[str]:
    for index, value in enumerate(map(plain_cell, values)):
        if not isinstance(value, str | numbers.Real):
            fault = f"a {type(value).__name__}, not a string"
            if value is None:
                fault = "missing; drop the pair, or pass '' for an empty text"
            raise InputError(f"the pair at index {index}: the {side} text is {fault}")
    return [value if isinstance(value, RecordText | Reference) else str(value) for value in values]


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


def _column(values: Any, noun: str, pairs: Pairs, wanted: Any = str | int | float) -> list[Any]:
    """One plain Python value a pair."""
    if not (_is_sequence(values) or column_names(values)):
        raise InputError(f"the {noun}s must be a list or array, not {type(values).__name__}")
    if hasattr(values, "__array__"):
        array = np.asarray(values, dtype=object)
        values = array[:, 0] if array.shape[1:] == (1,) else array
    items = [float(v) if isinstance(v, Decimal | Fraction) else plain_cell(v) for v in values]
    if len(items) != len(pairs):
        raise InputError(f"there are {len(pairs):,} pairs but {len(items):,} {noun}s")
    for index, item in enumerate(items):
        if item is None or not isinstance(item, wanted):
            fault = (
                "missing (NaN or None)"
                if item is None
                else f"a {type(item).__name__}, not a number or a string"
            )
            raise InputError(f"{pairs.place(index)}: the {noun} is {fault}")
    return items
