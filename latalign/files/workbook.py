"""Reading and writing Excel workbooks."""

import datetime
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
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.writer.excel import ExcelWriter
from openpyxl.xml.constants import SHARED_STRINGS
from openpyxl.xml.functions import iterparse

from latalign.errors import InputError, warn
from latalign.files.cells import MAX_CHARACTERS, Cell, text_of, too_long
from latalign.files.grid import Grid, first_rows, table_from_grid
from latalign.files.header import MAX_TITLE_ROWS, familiar_names
from latalign.files.source import Source
from latalign.files.table import Record, Table, TableOptions

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
MAX_CELL_CHARACTERS = 32_767

_BYTES_LOADED_WHOLE = 1_000_000
# A workbook spells what XML cannot hold as _xHHHH_. Any other such spelling is meant as it stands:
# Excel guards it by escaping its underscore, but other programs write it unguarded.
_CODE = "x(?i:00[01][0-9a-f]|005f|d[89a-f][0-9a-f]{2}|fff[ef])"
_ESCAPED = re.compile(f"_{_CODE}_")
_UNWRITABLE = r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]"
_NEEDS_ESCAPE = re.compile(f"{_UNWRITABLE}|_(?={_CODE}(?:_|{_UNWRITABLE}))")
_INSIDE_LOOKALIKE = re.compile(f"(?<=_)(?!{_CODE})(?=x[0-9A-Fa-f]{{4}}_)")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,5}[1-9])?")


def read_workbook(source: Source, options: TableOptions, expected: Collection[str]) -> Table:
    grids, hidden = _sheets(source)
    if options.sheet is not None:
        title = _named_sheet(source.name, list(grids), options.sheet)
    else:
        tops = {title: first_rows(grid) for title, grid in grids.items()}
        used = [t for t in grids if tops[t] and t not in hidden] or list(grids)
        title = max(used, key=lambda t: _promise(tops[t], expected))
        if len(used) > 1:
            others = ", ".join(repr(other) for other in used if other != title)
            warn(f"{source.name}: reading the sheet {title!r}, not {others}; choose with --sheet")
    name = f"{source.name}, sheet {title!r}" if len(grids) > 1 else source.name
    return table_from_grid(name, "row", grids[title], options.header, expected)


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
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).write_data()
    except BaseException:
        # Left open, the sheet's writers would each print a traceback when they are collected.
        for writer in (sheet._rows, sheet._writer):
            with suppress(Exception):
                writer.close()
        raise


class _Reader(ExcelReader):  # type: ignore[misc]
    def read_strings(self) -> None:
        """Keep the escapes whole: openpyxl drops those of underscores, and decodes no other."""
        if (part := self.package.find(SHARED_STRINGS)) is not None:
            with self.archive.open(part.PartName[1:]) as strings:
                for _, node in iterparse(strings):
                    if node.tag.endswith("}si"):
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()


def _sheets(source: Source) -> tuple[dict[str, Grid], set[str]]:
    """Each sheet's rows, and the hidden sheets. Merged cells show only in a book loaded whole."""
    with source.binary() as stream:
        whole = len(stream.read(_BYTES_LOADED_WHOLE)) < _BYTES_LOADED_WHOLE
    with _opened(source, read_only=not whole) as book:
        grids: dict[str, Grid] = {
            sheet.title: _loaded(source.name, sheet).__iter__
            if whole
            else partial(_stream, source, sheet.title)
            for sheet in book.worksheets
        }
        return grids, {sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"}


@contextmanager
def _opened(source: Source, read_only: bool) -> Iterator[Any]:
    with source.binary() as stream:
        try:
            with warnings.catch_warnings(action="ignore"):
                reader = _Reader(stream, read_only=read_only, data_only=True)
                reader.read()
            yield reader.wb
        except (MemoryError, InputError):
            raise
        except Exception:
            # A damaged workbook can raise almost anything from the zip and XML readers.
            raise InputError(
                f"{source.name} is damaged or is not an xlsx workbook; "
                "unpack a zip file, and save another kind of spreadsheet as xlsx or CSV"
            ) from None


def _loaded(name: str, sheet: Any) -> list[Record]:
    """The rows, with a cell that is merged downwards repeated in each row that it covers."""
    # `iter_rows` would make every cell up to the last one formatted, which can be millions.
    values = {at: cell.value for at, cell in sheet._cells.items() if cell.value is not None}
    used_rows = {row for row, _ in values}
    for merged in sheet.merged_cells.ranges:
        top = values.get((merged.min_row, merged.min_col))
        for row in used_rows.intersection(range(merged.min_row, merged.max_row + 1)):
            values[row, merged.min_col] = top
    columns = range(1, max((column for _, column in values), default=0) + 1)
    return [
        (row, [_read(values.get((row, c)), name, row) for c in columns])
        for row in sorted(used_rows)
    ]


def _stream(source: Source, title: str) -> Iterator[Record]:
    with _opened(source, read_only=True) as book:
        book[title].reset_dimensions()
        for number, row in enumerate(book[title].iter_rows(values_only=True), 1):
            yield number, [_read(cell, source.name, number) for cell in row]


def _read(value: Cell, name: str, row: int) -> Cell:
    if not isinstance(value, str):
        return value
    if len(value) > MAX_CHARACTERS:
        raise too_long(f"{name}, row {row}", "cell")
    return _ESCAPED.sub(lambda code: chr(int(code[0][2:6], 16)), value) if "_x" in value else value


def _promise(top: Sequence[Record], expected: Collection[str]) -> tuple[bool, bool]:
    """Whether a sheet looks like a table of texts rather than a page of notes."""
    rows = [row for _, row in top[: MAX_TITLE_ROWS + 1]]
    wide = sum(sum(cell is not None for cell in row) > 1 for row in rows)
    return any(familiar_names(row, expected) > 1 for row in rows), wide > len(rows) / 2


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
    if isinstance(value, datetime.date | datetime.time) and not getattr(value, "tzinfo", None):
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
