"""Pairs and labels as Python programs pass them: lists, iterables, arrays and data frames."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from operator import itemgetter
from typing import Any

import numpy as np

from latalign.data.dataset import Dataset, Kind, Label, Pairs, Target
from latalign.data.labels import infer_target, labelled
from latalign.errors import InputError
from latalign.tables.names import are_directed

_WANTED = "a list of (text, text) pairs, an array or a DataFrame with two columns"


def as_pairs(X: Any) -> Pairs:
    """The texts of `X`. A number counts as its digits; a missing text is refused."""
    if isinstance(X, Pairs):
        return X
    if isinstance(X, str | bytes | Mapping) or not isinstance(X, Iterable):
        raise InputError(f"the pairs must be {_WANTED}, not {type(X).__name__}")
    if hasattr(X, "columns") and len(X.columns) != 2:
        raise InputError(
            f"the pairs must have exactly two columns, not {len(X.columns)}; "
            "select the two texts, as in frame[['text_a', 'text_b']]"
        )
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


def as_dataset(
    X: Any,
    y: Any,
    kind: Kind,
    *,
    symmetric: bool | None = None,
    classes: Iterable[Label] | None = None,
    positive: Label | None = None,
    groups: Any = None,
    target: Target | None = None,
) -> Dataset:
    """Labelled pairs, for a trained model's `target` or else for the one that they imply."""
    pairs = as_pairs(X)
    labels = _column(y, "label", pairs)
    if not labels:
        raise InputError("there are no pairs")
    if target is None:
        names = [str(name) for name in getattr(X, "columns", ())]
        if isinstance(classes, str):
            raise InputError(f"classes must be a list of labels, not the text {classes!r}")
        target = infer_target(
            pairs,
            labels,
            kind,
            directed=bool(names) and are_directed(*names),
            symmetric=symmetric,
            classes=None if classes is None else [_plain(name) for name in classes],
            positive=_plain(positive),
        )
    query_ids = None if groups is None else _column(groups, "group", pairs, any_type=True)
    return labelled(pairs, labels, target, query_ids)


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
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(f"the {noun}s must be a list or array, not {type(values).__name__}")
    if hasattr(values, "__array__"):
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
