"""Finds the rows that an earlier output speaks of, in a table that has since changed."""

from collections.abc import Iterable, Mapping, Sequence

from latalign.files.cells import Cell, Row
from latalign.files.names import words
from latalign.files.table import Table
from latalign.matching.text_columns import InputTable
from latalign.pairs.sides import field_text


def columns_in(table: Table, names: Iterable[str]) -> dict[int, int]:
    """For the place of each of the `names` that the table has, in any case, its column."""
    known = {tuple(words(name)): k for k, name in enumerate(table.columns)}
    found = (
        table.columns.index(n) if n in table.columns else known.get(tuple(words(n))) for n in names
    )
    return {place: k for place, k in enumerate(found) if k is not None}


def find_rows(
    source: InputTable, columns: Mapping[int, int], earlier: Sequence[Row]
) -> list[list[int]]:
    """For each `earlier` row, the numbers of the rows that it is now: none, one, or some copies.

    `columns` gives, for a column of the table, where the earlier rows have it. A row is known by
    all of those; or else by all but its ids, which may have been renumbered; or else, if it has
    been edited, by its id.
    """
    ids = [k for k in columns if k in source.numbering]
    described = [k for k in columns if k not in ids]
    found: list[list[int]] = [[] for _ in earlier]
    taken: set[int] = set()
    for known_by in filter(None, [[*columns], *([described, ids[:1]] if ids else [])]):
        wanted: dict[tuple[str, ...], list[int]] = {}
        for place, row in enumerate(earlier):
            if not found[place]:
                key = tuple(plain(row[columns[k]]) for k in known_by)
                found[place] = wanted.setdefault(key, [])
        for number, row in enumerate(source.table.rows() if wanted else ()):
            if number not in taken:
                rows = wanted.get(tuple(plain(row[k]) for k in known_by))
                if rows is not None:
                    rows.append(number)
                    taken.add(number)
    return found


def plain(cell: Cell) -> str:
    """The same for a cell that has been through a CSV file, a workbook or a data frame."""
    text = field_text(cell.removeprefix("'") if isinstance(cell, str) else cell)
    return text.lstrip("0") or text
