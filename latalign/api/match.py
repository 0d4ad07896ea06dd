"""Matching from Python: lists, Series and DataFrames in, a DataFrame out."""

import copy
import numbers
import os
from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

import pandas as pd

from latalign.errors import InputError
from latalign.files.reading import read_table
from latalign.files.table import Table, distinct_names
from latalign.matching.job import Job
from latalign.matching.options import Options
from latalign.matching.preparing import check_learning, learner, prepare
from latalign.matching.records.model import FieldModel
from latalign.matching.records.table import learned_columns
from latalign.matching.text_columns import InputTable
from latalign.matching.texts import Collection
from latalign.models.file import load_model, save_model
from latalign.models.protocol import Model
from latalign.models.settings import configure
from latalign.pairs.dataset import Label
from latalign.pairs.frames import frame_table
from latalign.reports.report import MOST_ROWS
from latalign.storage import PathLike, check_writable
from latalign.streaming.cluster import workers_at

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
    learn: bool = False,
    save: PathLike | None = None,
    one_to_one: bool = False,
    by: Hashable = None,
    gold: Any = None,
    join_conflicts: bool = False,
    exact: bool = False,
    scheduler: str | None = None,
    decided: Any = None,
    previous: Any = None,
    merge: bool = False,
) -> pd.DataFrame:
    """Find each query's best partners among the candidates, or among the other queries.

    Returns a row for each match. Its `attrs` hold the "counts" of rows and matches, the
    "threshold", and with `gold` the figures under "gold". With `learn` they have what was learned
    about the "columns", and with `previous` the groups that "merged" and "split".

    Args:
        queries: A list of texts, a Series or a DataFrame, also of polars or pyarrow.
        candidates: The same. Without them, the queries are matched among themselves.
        model: A fitted estimator or a path; by default the built-in model.
        top: The most partners for a query; by default 3.
        threshold: The least score of a match.
        groups: Sort one collection into groups of duplicates instead.
        sample: Draw this many pairs worth labelling instead.
        text: The column or columns of a frame to compare.
        candidate_text: The same for the candidates, if they differ; fields pair in their order.
        positive: The class of a classifier whose probability is the score.
        shortlist: How many candidates the model scores for each query.
        reasons: Add the columns `reasons` and `differences`, if the model explains.
        skip_long: Pass over over-long texts instead of refusing them.
        truncate: Cut them instead.
        n_jobs: The threads to use.
        report: The path of an HTML page to write as well.
        learn: Fit a model to these rows, without labels, and match with it.
        save: The path at which to save that model.
        one_to_one: Give each row of either collection one partner at most, for the best total.
        by: A column of the candidates; each of its values is listed once for a query.
        gold: Known partners to measure against: a path, a DataFrame, or pairs of ids.
        join_conflicts: Let the built-in model's groups join texts that conflict.
        exact: Search all the candidates even where an index would be quicker.
        scheduler: The address of a Dask cluster to do the work.
        decided: Pairs to obey and to learn from: a labelled sample, as a path or a DataFrame, or
            triples of two ids and yes or no.
        previous: An earlier result of `groups`, as a path or a DataFrame, whose ids are kept.
        merge: Give one row for each group.
    """
    options = Options(
        *(top, threshold, groups, sample, positive, shortlist, reasons, skip_long),
        one_to_one=one_to_one,
        by=None if by is None else str(by),
        join_conflicts=join_conflicts,
        exact=exact,
        learn=learn,
        merge=merge,
        gold=_given_table(gold, "gold", ["first", "second"]),
        decided=_given_table(decided, "decided", ["first", "second", "label"]),
        previous=_given_table(previous, "previous", []),
    )
    if truncate and skip_long:
        raise InputError("give truncate or skip_long, not both")
    check_learning(learn, save, model is not None)
    if report is not None:
        check_writable(report)
    sources = [source_of(queries, "queries", "text=", text)]
    if candidates is not None:
        sources.append(source_of(candidates, "candidates", "candidate_text=", candidate_text, text))
    running = {"truncate": truncate, "n_jobs": n_jobs}
    loaded = learner(**running) if learn else model_of(model, **running)
    with workers_at(scheduler) as workers:
        prepared = prepare(loaded, sources, options, unsaid)
        for collection in prepared.collections:
            _check_cells(collection)
        job = Job(prepared, options, workers, unsaid, most_shown=0 if report is None else MOST_ROWS)
        columns, found, types = job.table()
        rows = list(found)
    if save is not None:
        save_model(loaded, save)
    if report is not None:
        from latalign.reports.match_page import write_match_page

        write_match_page(report, job)
    frame = pd.DataFrame(
        {name: _series([row[k] for row in rows], types.get(name)) for k, name in enumerate(columns)}
    )
    numeric: dict[str, Any] = {"score": float, "previous_group": "Int64"}
    frame = frame.astype({name: numeric[name] for name in numeric if name in columns and not merge})
    frame.attrs = {"counts": job.facts(), "threshold": job.threshold}
    if job.grades is not None:
        frame.attrs["gold"] = job.grades.figures()
    if isinstance(prepared.model, FieldModel):
        frame.attrs["columns"] = [column._asdict() for column in learned_columns(prepared.model)]
    if job.previous is not None:
        frame.attrs |= {"merged": job.previous.merged, "split": job.previous.split}
    return frame


def unsaid(note: str) -> None:
    """A function warns of what is amiss, and is silent about the rest."""


def model_of(model: Any, **options: Any) -> Model:
    if model is None or isinstance(model, str) or hasattr(model, "__fspath__"):
        return load_model(model, **options)
    found: Model = getattr(model, "model_", model)
    if not hasattr(found, "target"):
        raise InputError(f"model must be a fitted latalign estimator or a path, not {model!r}")
    given = {name: value for name, value in options.items() if value is not None}
    # What is learned from decided pairs must not change the caller's model.
    if given or isinstance(found, FieldModel):
        found = copy.copy(found)
        found.settings = configure(found.settings, given, found.method)
    return found


def _series(cells: list[Any], dtype: Any) -> "pd.Series[Any]":
    try:
        return pd.Series(cells, dtype=dtype)
    except UnicodeEncodeError:
        # pandas keeps text as UTF-8, which cannot hold half of an emoji.
        return pd.Series(cells, dtype=object)


def _in_pandas(given: Any) -> Any:
    """A frame or a column of polars or pyarrow as that of pandas; anything else as it is."""
    return given.to_pandas() if hasattr(given, "to_pandas") else given


def source_of(
    given: Any, role: str, option: str, named: Columns, also_try: Columns = None
) -> InputTable:
    given = _in_pandas(given)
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
    table = _table(given, f"the {role}", is_typed)
    return InputTable(table, option, _names(named), _names(also_try), given.index.tolist())


def _table(frame: pd.DataFrame, name: str, is_typed: bool = False) -> Table:
    rows = list(frame_table(frame)[0].rows())
    columns = distinct_names(map(str, frame.columns))
    types = dict(zip(columns, frame.dtypes, strict=True)) if is_typed else {}
    return Table(name, "row", columns, len(rows), lambda: enumerate(rows), types=types)


def _given_table(given: Any, keyword: str, columns: list[str]) -> Table | None:
    """A path, a frame, or else rows of these `columns`."""
    if given is None or isinstance(given, str | os.PathLike):
        return None if given is None else read_table(given)
    if not isinstance(given := _in_pandas(given), pd.DataFrame):
        try:
            rows = given.items() if isinstance(given, Mapping) else given
            named = [dict(zip(columns, row, strict=True)) for row in rows]
        except (TypeError, ValueError):
            lists = f", or a list of ({', '.join(columns)})" * bool(columns)
            raise InputError(f"{keyword} must be a path or a DataFrame{lists}") from None
        given = pd.DataFrame(named, columns=columns, dtype=object)
    return _table(given, f"{keyword}=")


def _check_cells(collection: Collection) -> None:
    """A field may hold any value, such as a date, but a text must be one."""
    for entry in () if collection.fields else collection:
        for cell in (entry.cells[column] for column in collection.text_columns[0]):
            if not (cell is None or isinstance(cell, str | numbers.Real)):
                kind = type(cell).__name__
                raise InputError(f"{collection.place(entry)}: a {kind} is not a text")


def _names(columns: Columns) -> list[str]:
    if columns is None:
        return []
    return [str(name) for name in (columns if isinstance(columns, list | tuple) else [columns])]
