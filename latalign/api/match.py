"""Matching from Python: lists, Series and DataFrames in, a DataFrame out."""

import copy
import numbers
from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

import pandas as pd

from latalign.data.dataset import Label
from latalign.errors import InputError
from latalign.matching.job import Job, Options
from latalign.matching.text_columns import find_text_columns
from latalign.matching.texts import Collection
from latalign.models.file import load_model
from latalign.models.protocol import Model
from latalign.models.settings import configure
from latalign.reports.match_page import write_match_page
from latalign.storage import PathLike, check_writable
from latalign.tables.table import Table, distinct_names

Columns = Hashable | list[Hashable]


def match(
    queries: Any,
    candidates: Any = None,
    *,
    model: Any = None,
    top: int | None = None,
    threshold: float | None = None,
    groups: bool = False,
    sample: int | None = None,
    text: Columns = None,
    candidate_text: Columns = None,
    positive: Label | None = None,
    shortlist: int | None = None,
    reasons: bool = True,
    skip_long: bool = False,
    truncate: bool | None = None,
    n_jobs: int | None = None,
    report: PathLike | None = None,
) -> pd.DataFrame:
    """Find each query's best partners among the candidates, or among the other queries.

    Both are lists of texts, Series or DataFrames; `text` and `candidate_text` name a frame's
    column or columns of text. `model` is a fitted estimator or a path, by default the built-in
    model. `top` is the most partners for a query, by default 3. `threshold` is the least score of
    a match; a classifier scores by the probability of its `positive` class. `groups` sorts one
    collection into duplicate groups instead, and `sample` draws that many pairs worth labelling.
    `shortlist` is how many candidates the model scores for each query. `truncate` and `n_jobs`
    replace the model's own for this call. `report` is the path of an HTML page to write as well.
    """
    options = Options(top, threshold, groups, sample, positive, shortlist, reasons, skip_long)
    if truncate and skip_long:
        raise InputError("give truncate or skip_long, not both")
    if report is not None:
        check_writable(report)
    first = _collection(queries, text, "queries")
    second = None
    if candidates is not None:
        second = _collection(candidates, candidate_text, "candidates", also_try=text)
    job = Job(_model(model, truncate=truncate, n_jobs=n_jobs), first, second, options)
    if report is not None:
        write_match_page(report, job)
    columns, rows, types = job.table()
    frame = pd.DataFrame(
        {name: _series([row[k] for row in rows], types.get(name)) for k, name in enumerate(columns)}
    )
    return frame if sample else frame.astype({"score": float})


def _model(model: Any, **options: Any) -> Model:
    if model is None or isinstance(model, str) or hasattr(model, "__fspath__"):
        return load_model(model, **options)
    found: Model = getattr(model, "model_", model)
    if not hasattr(found, "target"):
        raise InputError(f"model must be a fitted latalign estimator or a path, not {model!r}")
    if given := {name: value for name, value in options.items() if value is not None}:
        found = copy.copy(found)
        found.settings = configure(found.settings, given, found.method)
    return found


def _series(cells: list[Any], dtype: Any) -> "pd.Series[Any]":
    try:
        return pd.Series(cells, dtype=dtype)
    except UnicodeEncodeError:
        # pandas keeps text as UTF-8, which cannot hold half of an emoji.
        return pd.Series(cells, dtype=object)


def _collection(given: Any, text: Columns, role: str, also_try: Columns = None) -> Collection:
    if isinstance(given, str | bytes | Mapping | Set) or not isinstance(given, Iterable):
        raise InputError(
            f"the {role} must be a list of texts, a Series or a DataFrame, "
            f"not {type(given).__name__}"
        )
    is_typed = isinstance(given, pd.Series | pd.DataFrame)
    if isinstance(given, pd.Series):
        given = given.to_frame("text" if given.name is None else given.name)
    elif not isinstance(given, pd.DataFrame):
        given = pd.Series(list(given), dtype=object).to_frame("text")
    rows = given.astype(object).where(given.notna(), None).to_numpy().tolist()
    columns = distinct_names(map(str, given.columns))
    types = dict(zip(columns, given.dtypes, strict=True)) if is_typed else {}
    table = Table(f"the {role}", "row", columns, len(rows), lambda: enumerate(rows), types=types)
    option = "text=" if role == "queries" else "candidate_text="
    chosen = find_text_columns(table, _names(text), _names(also_try), option)
    labels = given.index.tolist()
    for label, row in zip(labels, rows, strict=True):
        for cell in (row[column] for column in chosen):
            if not (cell is None or isinstance(cell, str | numbers.Real)):
                raise InputError(f"{table.source} {label}: a {type(cell).__name__} is not a text")
    return Collection(table, chosen, labels)


def _names(columns: Columns) -> list[str]:
    if columns is None:
        return []
    return [str(name) for name in (columns if isinstance(columns, list | tuple) else [columns])]
