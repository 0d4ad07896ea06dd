"""From rows of cells as they lie in a text file or a sheet to a table with named columns."""

from collections.abc import Callable, Collection, Iterator
from itertools import islice

from latalign.errors import InputError, warn
from latalign.files.cells import ABSENT, Row, is_empty, text_of
from latalign.files.header import find_header
from latalign.files.table import Record, Table, Tally, distinct_names

Grid = Callable[[], Iterator[Record]]

_ROWS_EXAMINED = 200


def first_rows(grid: Grid) -> list[Record]:
    return list(islice((record for record in grid() if not _is_blank(record[1])), _ROWS_EXAMINED))


def table_from_grid(
    name: str,
    unit: str,
    grid: Grid,
    header: bool | None,
    expected: Collection[str],
    delimiter: str | None = None,
) -> Table:
    """Find the header and check every row, so that a bad one is met before any work is done."""
    source = f"{name}, {unit}"
    top = first_rows(grid)
    if not top:
        raise InputError(f"{name} is empty")
    at = None if header is False else find_header(top, expected, bool(header), source)
    start, heading = (0, []) if at is None else top[at]
    if at:
        warn(f"{source} {start} is taken as the header; what is above it is left out")
    lengths = [len(row) for _, row in top]
    usual = len(heading) or max(set(lengths), key=lambda n: (lengths.count(n), -n))
    # Between just two separated columns, an empty row is a pair of empty texts.
    keeps_empty_pairs = delimiter is not None and usual == 2

    def is_left_out(row: Row) -> bool:
        if heading and len(row) == len(heading) and row[-1] == heading[-1]:
            return _names(row) == _names(heading) or _is_blank(row)
        return _is_blank(row) and not (keeps_empty_pairs and len(row) == 2)

    size, width = 0, _filled_width(heading) or (usual if keeps_empty_pairs else 1)
    left_out, longer = Tally(), Tally()
    for number, row in grid():
        if number <= start:
            continue
        if is_left_out(row):
            if delimiter is not None and len(row) > 1:
                left_out.add(f"{source} {number}")
            continue
        size += 1
        if len(row) > min(width, usual):
            filled = _filled_width(row)
            width = max(width, filled)
            if filled > usual and delimiter is not None:
                if heading or delimiter != "\t":
                    raise _too_many_cells(f"{source} {number}", filled, usual, delimiter)
                longer.add(f"{source} {number}")
    left_out.warn("left out as blank or as a repeat of the header")
    longer.warn(f"with more than the usual {usual} cells")
    padding = [None if delimiter is None else ABSENT] * width

    def records() -> Iterator[Record]:
        for number, row in grid():
            if number > start and not is_left_out(row):
                yield number, row if len(row) == width else (row + padding)[:width]

    given = (_names(heading) + [""] * width)[:width]
    # A data frame's index column has no name, and gets it back on the way out.
    columns = [
        text or ("" if heading and index == 0 else f"column{index + 1}")
        for index, text in enumerate(given)
    ]
    return Table(name, unit, distinct_names(columns), size, records, at is not None, delimiter)


def _names(row: Row) -> list[str]:
    return [text_of(cell).lstrip("\ufeff").strip() for cell in row]


def _is_blank(row: Row) -> bool:
    if row and type(row[0]) is str and row[0][:1].isalnum():
        return False
    return row.count("") == len(row) or all(is_empty(cell) or cell == "\x1a" for cell in row)


def _filled_width(row: Row) -> int:
    return next((n for n in range(len(row), 0, -1) if not is_empty(row[n - 1])), 0)


def _too_many_cells(place: str, found: int, usual: int, delimiter: str) -> InputError:
    separator = "a tab" if delimiter == "\t" else repr(delimiter)
    return InputError(
        f"{place}: there are {found} cells where the table has {usual} columns; "
        f"put double quotes round a cell that contains {separator}"
    )
