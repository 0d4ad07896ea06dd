"""Which of the first rows, if any, names the columns."""

import re
import statistics
from collections.abc import Collection, Sequence
from itertools import combinations

from latalign.english import tables as english
from latalign.errors import InputError
from latalign.files import names
from latalign.files.cells import Row, number_of, text_of
from latalign.files.table import Record

MAX_TITLE_ROWS = 30

_MAX_WIDE_TITLE_ROWS = 3


def find_header(
    top: Sequence[Record], expected: Collection[str], certain: bool, source: str
) -> int | None:
    """The header's index among the `top` rows that are not blank, of the table at `source`.

    `expected` holds column names that the user gave; `certain` says that there is a header.
    """
    rows = [[text_of(cell)[:200].lstrip("\ufeff").strip() for cell in row] for _, row in top]
    filled = [sum(map(bool, row)) for row in rows]
    starts = range(min(len(rows), MAX_TITLE_ROWS + 1))
    named = {k: usual_names(rows[k], expected) for k in starts if _may_head(rows, filled, k)}
    if max(named.values(), default=0) > 1:
        return max(named, key=named.__getitem__)
    usual = statistics.mode(filled[::-1])
    first = next((k for k in starts if filled[k] > usual / 2), 0)
    verdict = certain or _is_header(rows[first], rows[first + 1 :], expected)
    if verdict is None:
        raise InputError(
            f"{source} {top[first][0]}: cannot tell whether this row names the columns; "
            "pass --header or --no-header"
        )
    return first if verdict else None


def usual_names(row: Row, expected: Collection[str] = ()) -> int:
    """How many different cells are usual column names, or among those `expected`."""
    given = {name.strip().casefold() for name in expected if not name.strip().isdigit()}
    cells = {cell.strip() for cell in row if isinstance(cell, str)}
    return sum(cell.casefold() in given or names.is_familiar(cell) for cell in cells)


def _may_head(rows: list[list[str]], filled: list[int], index: int) -> bool:
    """Whether the rows above could be titles, and this one is not data that reads like names."""
    row = rows[index]
    if index and any(number_of(cell) is not None for cell in row):
        return False
    if filled[index] > max(filled[:index], default=0):
        # One name may also be a label, as "correct" is.
        return _like_their_columns(row, rows) < 2
    return index <= _MAX_WIDE_TITLE_ROWS and not _like_their_columns(row, rows)


def _is_header(row: list[str], below: list[list[str]], expected: Collection[str]) -> bool | None:
    """Whether a row is unlike the rows under it. None if it only looks so."""
    cells = list(filter(None, row))
    if len(cells) > 1 and cells == [str(n) for n in range(len(cells))]:
        return True  # The default names of a data frame.
    no_value = english.NO_VALUE | {"nan", "inf"}
    values = any(number_of(cell) is not None or cell.casefold() in no_value for cell in cells)
    if values or _like_their_columns(row, below):
        return False
    columns = [_column(below, index) for index, cell in enumerate(row) if cell]
    short = sum(map(names.could_be_name, cells))
    if short > len(cells) / 2 and any(
        _are_figures(column) and not _are_figures([cell])
        for cell, column in zip(cells, columns, strict=True)
    ):
        return True
    if short < len(cells) or len(set(cells)) < len(cells):
        return False
    single = [cell for cell in cells[:50] if " " not in cell]
    twins = any(names.twin_stem(a, b) for a, b in combinations(single, 2))
    underscore = "_" in "".join(single) and "_" not in str(below)
    if usual_names(row, expected) or twins or underscore or any(map(_are_labels, columns)):
        return True
    as_terse = sum(_is_terse(list(filter(None, other))) for other in below)
    if not _is_terse(cells) or as_terse >= len(below) / 2:
        return False
    if any(cell.casefold() in english.FIELD for cell in cells):
        return True
    return None if len(cells) > 1 else False


def _like_their_columns(row: list[str], rows: list[list[str]]) -> int:
    """How many cells recur in the other `rows`, but for their digits: as a label does, or an id."""
    others = [other for other in rows if other != row]
    count = 0
    for index, cell in enumerate(row):
        own, *column = (re.sub(r"\d+", "0", text) for text in (cell, *_column(others, index)))
        count += column.count(own) > len(column) / 10
    return count


def _is_terse(cells: list[str]) -> bool:
    """Whether each is one word, or two that end as the name of a field does: "Billing name"."""
    return all(
        " " not in cell or cell.partition(" ")[2].casefold() in english.FIELD for cell in cells
    )


def _column(rows: list[list[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row) and row[index]]


def _are_figures(column: Sequence[str]) -> bool:
    """Numbers, prices, dates or ids: cells with at least as many digits as letters."""
    figures = (sum(map(str.isdigit, c)) >= max(sum(map(str.isalpha, c)), 1) for c in column)
    return sum(figures) > 0.8 * len(column)


def _are_labels(column: Sequence[str]) -> bool:
    return 1 < len(set(column)) <= len(column) / 4 and all(map(names.could_be_name, column))
