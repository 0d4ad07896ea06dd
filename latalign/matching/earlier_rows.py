"""Finds the rows that an earlier output speaks of, in a table that has since changed."""

from collections.abc import Iterable, Mapping, Sequence

from rapidfuzz.fuzz import ratio

from latalign.files.cells import Cell, Row
from latalign.files.names import words
from latalign.files.table import Table
from latalign.matching.text_columns import InputTable
from latalign.pairs.sides import field_text

_LEAST_LIKENESS = 70
"""In per cent, on average over a row's cells."""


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
    all of those; or else by all but its ids, which may have been renumbered; or else, if none has
    been and it is only a little edited, by its id.
    """
    ids = [k for k in columns if k in source.numbering]
    described = [k for k in columns if k not in ids]
    found: list[list[int]] = [[] for _ in earlier]
    taken: set[int] = set()

    def seek(known_by: Sequence[int], edited: bool = False) -> bool:
        wanted: dict[tuple[str, ...], tuple[Row, list[int]]] = {}
        for place, old in enumerate(earlier):
            if known_by and not found[place]:
                key = tuple(plain(old[columns[k]]) for k in known_by)
                found[place] = wanted.setdefault(key, (old, []))[1]
        before = len(taken)
        for number, row in enumerate(source.table.rows() if wanted else ()):
            key = tuple(plain(row[k]) for k in known_by)
            if number not in taken and key in wanted:
                old, rows = wanted[key]
                cells = ((plain(old[columns[k]]), plain(row[k])) for k in described)
                if not edited or _are_mostly_alike(list(cells)):
                    rows.append(number)
                    taken.add(number)
        return len(taken) > before

    seek(list(columns))
    if ids and not seek(described):
        seek(ids[:1], edited=True)
    return found


def _are_mostly_alike(cells: Sequence[tuple[str, str]]) -> bool:
    likeness = [ratio(old.casefold(), new.casefold()) for old, new in cells if old and new]
    return sum(likeness) >= _LEAST_LIKENESS * len(likeness)


def plain(cell: Cell) -> str:
    """The same for a cell that has been through a CSV file, a workbook or a data frame."""
    text = field_text(cell.removeprefix("'") if isinstance(cell, str) else cell)
    return text.lstrip("0") or text
