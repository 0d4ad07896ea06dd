"""The frames of pandas, polars and pyarrow as tables, so that they go by the rules of files."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from latalign.english.tables import IDENTIFIER
from latalign.errors import InputError, warn
from latalign.files.cells import Cell
from latalign.files.profile import profile
from latalign.files.table import Record, Table, distinct_names
from latalign.pairs.field_columns import listed, twins
from latalign.pairs.layout import Layout, index_of_name
from latalign.pairs.origin import Origin
from latalign.pairs.pair_tables import PairTable
from latalign.pairs.text_columns import as_in_training, question_column, text_columns


def column_names(frame: Any) -> list[Any] | None:
    """None if this is no frame. Frames are known by their attributes, so that none is imported."""
    if type(frame).__name__ == "LazyFrame":
        raise InputError("a lazy frame has no rows yet; pass frame.collect()")
    names = getattr(frame, "column_names", getattr(frame, "columns", None))
    return None if names is None else list(names)


def plain_cell(value: Any) -> Cell:
    """Python's own value for one of NumPy, and None for every kind of missing one."""
    if type(value) is str:
        return value
    if isinstance(value, np.float32):
        # By way of its shortest digits, 0.1 stays 0.1 and does not become 0.10000000149.
        value = float(str(value))
    elif isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    is_nan = isinstance(value, float) and value != value
    return None if is_nan or type(value).__name__ in ("NAType", "NaTType") else value


def frame_table(frame: Any) -> tuple[Table, list[list[Cell]]]:
    """The table, and its cells by column, which are much quicker to take than its rows."""
    given = column_names(frame) or []
    if hasattr(frame, "column_names"):
        columns = list(map(_cells, frame.columns))
    else:
        columns = [_cells(getattr(frame, "iloc", frame)[:, k]) for k in range(len(given))]
    named = all(isinstance(name, str) and name for name in given)
    names = distinct_names(given if named else (f"column{k + 1}" for k in range(len(given))))

    def records() -> Iterator[Record]:
        return enumerate(list(map(plain_cell, row)) for row in zip(*columns, strict=True))

    return Table("the frame", "row", names, len(frame), records, names == given), columns


def frame_pairs(table: Table, layout: Layout, symmetric: bool) -> PairTable:
    """Two columns go by position. Of more, those of training or those whose names tell."""
    trained = layout.trained
    asked = question_column(table, layout)
    free = [column for column in profile(table) if column.index != asked]
    if len(free) == 2:
        a, b = (table.columns[column.index] for column in free)
        if _are_swapped(a, b, trained, symmetric or not table.has_header):
            a, b = b, a
        layout = replace(layout, text_a=a, text_b=b)
    if sides := text_columns(table, layout):
        known = {*sides.used, *(column.index for twin in twins(free) for column in twin[:2])}
        rest = [c.name for c in free if c.index not in known and not c.mentions(IDENTIFIER)]
        if not rest or as_in_training(free, trained):
            return PairTable(table, sides)
        # Beside two plain texts, another column may be the labels, passed by mistake.
        if sides.graded or len(sides.a) > 1:
            warn(f"the columns {listed(rest)} of the frame are not used")
            return PairTable(table, sides)
    raise InputError(
        f"the pairs must have exactly two columns, not {len(free)}, unless they are twins such as "
        "left_name and right_name, or a question, a reference and an answer; "
        + (_trained_on(trained) or "select the two texts, as in frame[['a', 'b']]")
    )


def _cells(column: Any) -> list[Cell]:
    is_arrow = hasattr(column, "to_pylist")
    if str(column.type if is_arrow else column.dtype).lower() in ("float", "float32"):
        return list(map(plain_cell, np.asarray(column, np.float32)))
    return list(column.to_pylist() if is_arrow else column.to_list())


def _are_swapped(first: str, second: str, trained: Origin | None, quiet: bool) -> bool:
    """Whether one has the name that the other side had in training."""
    if not (trained and trained.columns):
        return False
    given = first, second
    a, b = ([index_of_name(side, name) is not None for name in given] for side in trained.columns)
    in_place, swapped = a[0] or b[1], a[1] or b[0]
    if not (in_place or swapped or quiet):
        warn(f"{_trained_on(trained)}; {first!r} and {second!r} are taken as those, in that order")
    return swapped and not in_place


def _trained_on(trained: Origin | None) -> str | None:
    if not (trained and trained.columns):
        return None
    a, b = map(" + ".join, trained.columns)
    return f"the model was trained on the columns {a!r} and {b!r}"
