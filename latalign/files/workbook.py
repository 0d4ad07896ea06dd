"""Reading and writing Excel workbooks."""

import datetime
import errno
import io
import math
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles.numbers import is_datetime

from latalign.errors import InputError, warn
from latalign.files.cells import MAX_CHARACTERS, Cell, text_of, too_long
from latalign.files.grid import Grid, first_rows, table_from_grid
from latalign.files.header import MAX_TITLE_ROWS, usual_names
from latalign.files.input_file import InputFile
from latalign.files.table import Record, Table

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
MAX_CELL_CHARACTERS = 32_767

_BYTES_LOADED_WHOLE = 1_000_000
_FULL_DISK = {"IO_ENOSPC": errno.ENOSPC, "IO_EFBIG": errno.EFBIG}
# A workbook spells what XML cannot hold as _xHHHH_. Any other such spelling is meant as it stands:
# Excel guards it by escaping its underscore, but other programs write it unguarded.
_CODE = "x(?i:00[01][0-9a-f]|005f|d[89a-f][0-9a-f]{2}|fff[ef])"
_ESCAPED = re.compile(f"_{_CODE}_")
_UNWRITABLE = r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]"
_NEEDS_ESCAPE = re.compile(f"{_UNWRITABLE}|_(?={_CODE}(?:_|{_UNWRITABLE}))")
_INSIDE_LOOKALIKE = re.compile(f"(?<=_)(?!{_CODE})(?=x[0-9A-Fa-f]{{4}}_)")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,5}[1-9])?")


def read_workbook(
    file: InputFile, wanted: str | None, header: bool | None, expected: Collection[str]
) -> Table:
    with _opened(file) as book:
        grids: dict[str, Grid] = {s.title: partial(_rows, file, s.title) for s in book.worksheets}
        visible = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if wanted is None:
        title = _table_sheet(file.name, {t: grids[t] for t in visible} or grids, expected)
    else:
        title = _named_sheet(file.name, list(grids), wanted)
    with file.binary() as stream:
        is_small = len(stream.read(_BYTES_LOADED_WHOLE)) < _BYTES_LOADED_WHOLE
    grid = _with_merged_cells(file, title).__iter__ if is_small else grids[title]
    name = f"{file.name}, sheet {title!r}" if len(grids) > 1 else file.name
    return table_from_grid(name, "row", grid, header, expected)


def write_workbook(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    if len(columns) > MAX_COLUMNS:
        raise InputError(
            f"there are {len(columns):,} columns, and a sheet holds {MAX_COLUMNS:,}; "
            "write CSV or Parquet"
        )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    try:
        sheet.append([_text_cell(sheet, name, 1) for name in columns])
        for number, row in enumerate(rows, 2):
            if number > MAX_ROWS:
                raise InputError(f"a sheet holds {MAX_ROWS:,} rows at most; write CSV or Parquet")
            sheet.append([_cell(sheet, cell, number) for cell in row])
        # Saved straight to a full disk, the zip file would be left open and print a traceback.
        book.save(packed := io.BytesIO())
        path.write_bytes(packed.getbuffer())
    except BaseException as error:
        # Left open, the sheet would print a traceback when it is collected.
        with suppress(Exception):
            sheet.close()
        # Where lxml is installed, openpyxl writes with it, and it has its own name for a full disk.
        if code := _FULL_DISK.get(str(error)):
            raise OSError(code, str(error)) from None
        raise


@contextmanager
def _opened(file: InputFile, read_only: bool = True) -> Iterator[Any]:
    with file.binary() as stream:
        try:
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(stream, read_only=read_only, data_only=True)
            yield book
        except (MemoryError, InputError):
            raise
        except Exception:
            # A damaged workbook can raise almost anything from the zip and XML readers.
            raise InputError(
                f"{file.name} is damaged or is not an xlsx workbook; "
                "unpack a zip file, and save another kind of spreadsheet as xlsx or CSV"
            ) from None


def _rows(file: InputFile, title: str) -> Iterator[Record]:
    with _opened(file) as book:
        book[title].reset_dimensions()
        for number, cells in enumerate(book[title].iter_rows(), 1):
            row = [_value(cell, file.name, number) for cell in cells]
            if row.count(None) < len(row):
                yield number, row


def _with_merged_cells(file: InputFile, title: str) -> list[Record]:
    """The rows, with a cell that is merged downwards repeated in each row that it covers."""
    rows = dict(_rows(file, title))
    with file.binary() as stream, zipfile.ZipFile(stream) as archive:
        if not any(b"mergeCell " in archive.read(part) for part in archive.namelist()):
            return list(rows.items())
    # Merged cells show only in a book that is loaded whole, which takes as long again.
    with _opened(file, read_only=False) as book:
        for merged in book[title].merged_cells.ranges:
            column = merged.min_col - 1
            top = rows.get(merged.min_row, [])[column : column + 1] or [None]
            for number in rows.keys() & range(merged.min_row, merged.max_row + 1):
                rows[number] += [None] * (column - len(rows[number]))
                rows[number][column : column + 1] = top
    return list(rows.items())


def _value(cell: Any, name: str, row: int) -> Cell:
    value = cell.value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date() if is_datetime(cell.number_format.lower()) == "date" else value
    if not isinstance(value, str):
        return value
    if len(value) > MAX_CHARACTERS:
        raise too_long(f"{name}, row {row}", "cell")
    return _ESCAPED.sub(lambda code: chr(int(code[0][2:6], 16)), value) if "_x" in value else value


def _table_sheet(name: str, grids: dict[str, Grid], expected: Collection[str]) -> str:
    """The only sheet with usual column names, or else with several columns, or with anything."""
    if len(grids) == 1:
        return next(iter(grids))
    tops = {t: [row for _, row in first_rows(grid)[:MAX_TITLE_ROWS]] for t, grid in grids.items()}
    used = [title for title, rows in tops.items() if rows] or list(grids)[:1]
    wide = [t for t in used if any(len(row) - row.count(None) > 1 for row in tops[t])]
    named = [t for t in wide if any(usual_names(row, expected) > 1 for row in tops[t])]
    title, *rivals = named or wide or used
    if rivals:
        listed = ", ".join(map(repr, [title, *rivals]))
        raise InputError(f"{name} has tables in the sheets {listed}; choose one with --sheet")
    if others := ", ".join(repr(other) for other in used if other != title):
        warn(f"{name}: reading the sheet {title!r}, not {others}; choose with --sheet")
    return title


def _named_sheet(name: str, titles: Sequence[str], wanted: str) -> str:
    for title in titles:
        if title.strip().casefold() == wanted.strip().casefold():
            return title
    if wanted.isdecimal() and 1 <= int(wanted) <= len(titles):
        return titles[int(wanted) - 1]
    raise InputError(f"{name} has no sheet {wanted!r}; it has {', '.join(map(repr, titles))}")


def _cell(sheet: Any, value: Cell, row: int) -> Any:
    if isinstance(value, int | float) and math.isfinite(value) and abs(value) < 1e15:
        return value
    # A workbook has no time zones, and its days are counted from 1900.
    fits = getattr(value, "year", 1900) >= 1900 and not getattr(value, "tzinfo", None)
    if fits and isinstance(value, datetime.date | datetime.time):
        return value
    text = text_of(value)
    if _PLAIN_NUMBER.fullmatch(text):
        return float(text) if "." in text else int(text)
    return _text_cell(sheet, text, row) if text else None


def _text_cell(sheet: Any, text: str, row: int) -> Any:
    """A cell that stays text even when it starts like a formula, and when it is edited."""
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > MAX_CELL_CHARACTERS:
        raise InputError(
            f"row {row} has a text of {len(text):,} characters, and a cell of a workbook "
            f"holds {MAX_CELL_CHARACTERS:,}; write CSV or Parquet"
        )
    # Excel decodes nothing across two runs of text, and every other reader simply joins them.
    runs = _INSIDE_LOOKALIKE.split(text)
    cell = WriteOnlyCell(sheet, CellRichText(runs) if runs[1:] else text)
    cell.data_type = "s"
    if text.lstrip().startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True
    return cell
