"""CSV, TSV and plain lines: which separator a file uses, and whether its quotes are quoting."""

import csv
import io
import re
import statistics
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from latalign.errors import InputError
from latalign.files.cells import MAX_CHARACTERS, Row, too_long
from latalign.files.grid import table_from_grid
from latalign.files.header import MAX_TITLE_ROWS, usual_names
from latalign.files.input_file import InputFile
from latalign.files.table import Record, Table, Tally

MAX_COLUMNS = 100_000

_LINES_EXAMINED, _CHARACTERS_EXAMINED = 300, 5_000_000
_BITEXT = "|||"
_NO_DELIMITER = "\n"
_DELIMITERS = ("\t", _BITEXT, ";", "|", ",")
"""On equal evidence the earlier wins, since texts and numbers are full of the later ones."""
_DECLARATION = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\n\t;|, ])"(?:[^"]|"")*+"(?![^\n\t;|,])')
_NEEDED_QUOTING = re.compile(r'(?<![^\t])"[^"]*(?:,|""|\t|$)')

# The module's own limit of 128 kB would turn an over-long text into an unreadable file.
csv.field_size_limit(2**31 - 1)


class _Dialect(NamedTuple):
    delimiter: str
    quoted: bool = True
    padded: bool = False
    """Whether spaces follow the delimiters, as in a table typed by hand."""


def read_delimited(
    file: InputFile, given: str | None, header: bool | None, expected: Collection[str], pairs: bool
) -> Table:
    lines = _first_lines(file)
    declared = _DECLARATION.fullmatch(lines[0]) if lines else None
    delimiter = _given_delimiter(given) or (declared and declared[1])
    delimiter = delimiter or _find_delimiter(lines, expected, pairs, file.suffix == ".csv")
    dialect = _dialect(file, lines, delimiter)
    swallowing: set[int] = set()

    def grid() -> Iterator[Record]:
        return islice(_records(file, dialect, swallowing), 1 if declared else 0, None)

    if header is None and delimiter == _NO_DELIMITER and file.suffix not in (".csv", ".tsv"):
        header = usual_names(lines[:1], expected) > 0
    table = table_from_grid(file.name, "line", grid, header, expected, delimiter)
    _warn_of_stray_quotes(file, swallowing)
    if delimiter == _NO_DELIMITER and not table.has_header:
        return replace(table, columns=["text"])
    return table


def ragged_records(file: InputFile, delimiter: str) -> Iterator[Record]:
    """The rows as they stand, for a list whose rows may differ in length."""
    lines, swallowing = _first_lines(file), set[int]()
    dialect = _dialect(file, lines, delimiter)._replace(padded=delimiter != "\t")
    declared = _DECLARATION.fullmatch(lines[0])
    yield from islice(_records(file, dialect, swallowing), 1 if declared else 0, None)
    _warn_of_stray_quotes(file, swallowing)


def _warn_of_stray_quotes(file: InputFile, swallowing: set[int]) -> None:
    Tally(len(swallowing), f"{file.name}, line {min(swallowing, default=0)}").warn(
        'with a quoted cell whose lines look like rows; look for a stray " at its start'
    )


def _given_delimiter(text: str | None) -> str | None:
    delimiter = {"tab": "\t", "\\t": "\t", "none": _NO_DELIMITER}.get(text or "", text)
    if delimiter and delimiter != _BITEXT and (len(delimiter) > 1 or delimiter in '"\r'):
        raise InputError(f"--delimiter takes one character, 'tab' or 'none', not {text!r}")
    return delimiter


def _find_delimiter(lines: list[str], expected: Collection[str], pairs: bool, is_csv: bool) -> str:
    """The one that parts a line into usual names, or else the most lines into as many cells."""
    rows = _QUOTED_CELL.sub(_without_delimiters, "".join(lines)).split("\n")[:-1]
    evidence = {}
    for mark in _DELIMITERS:
        split = [row.split(mark, MAX_COLUMNS) for row in rows if mark in row]
        names = max((usual_names(cells, expected) for cells in split[:MAX_TITLE_ROWS]), default=0)
        widths = list(map(len, split)) or [0]
        alike = len(split) if mark == "\t" else widths.count(statistics.mode(widths)) * bool(split)
        evidence[mark] = names > 1, alike
    delimiter = max(evidence, key=evidence.__getitem__)
    has_names, alike = evidence[delimiter]
    if not pairs and rows and delimiter in ",;":
        # One text a line, whose commas are those of sentences, unless the first line says not.
        first = rows[0].split(delimiter)
        unspaced = sum(bool(re.search(f"{delimiter}(?! [^\\d])", row)) for row in rows)
        is_prose = not is_csv and unspaced < (0.5 if has_names else 0.9) * len(rows)
        names_one_column = len(first) == usual_names(first, expected) == 1 and not has_names
        if names_one_column or (is_prose and usual_names(first, expected) < 2):
            return _NO_DELIMITER
    return delimiter if has_names or 2 * alike >= max(len(rows), 1) else _NO_DELIMITER


def _without_delimiters(cell: re.Match[str]) -> str:
    return re.sub(r'[\n\t;|,"]', " ", cell[0])


def _dialect(file: InputFile, lines: list[str], delimiter: str) -> _Dialect:
    if delimiter == _BITEXT:
        return _Dialect(delimiter, quoted=False, padded=True)
    if delimiter == _NO_DELIMITER:
        is_quoted = file.suffix == ".csv" and _widths(file, _Dialect(","), set()) == {1}
        return _Dialect(",") if is_quoted else _Dialect(delimiter, quoted=False)
    if delimiter == "\t":
        return _Dialect(delimiter, quoted=_tabs_come_with_quoting(file, "".join(lines[:1])))
    split = [line for line in lines if delimiter in line]
    spaced = sum(line.count(delimiter) == line.count(delimiter + " ") for line in split)
    return _Dialect(delimiter, padded=spaced > 0.9 * len(split))


def _tabs_come_with_quoting(file: InputFile, first_line: str) -> bool:
    """Spreadsheets quote the cells of a TSV file, but most programs leave every `"` as it is."""
    needed = (_NEEDED_QUOTING.search(line) for line in file.lines() if '"' in line)
    swallowing: set[int] = set()
    if (first_line.startswith('"') or any(needed)) and _widths(file, _Dialect("\t"), swallowing):
        return not swallowing or len(_widths(file, _Dialect("\t", quoted=False), set())) > 1
    return False


def _widths(file: InputFile, dialect: _Dialect, swallowing: set[int]) -> set[int]:
    """The numbers of cells that rows have; none if the file cannot be read this way."""
    try:
        return {len(row) for _, row in _records(file, dialect, swallowing)}
    except InputError:
        return set()


def _first_lines(file: InputFile) -> list[str]:
    lines: list[str] = []
    size = 0
    for _, line in islice(file.filled_lines(), _LINES_EXAMINED):
        lines.append(line)
        if (size := size + len(line)) > _CHARACTERS_EXAMINED:
            break
    return lines


def _records(file: InputFile, dialect: _Dialect, swallowing: set[int]) -> Iterator[Record]:
    """The rows that are more than an empty line, each with the number of its first line.

    The numbers of those that seem to hold other rows are added to `swallowing`.
    """
    start = 1

    def blocks() -> Iterator[io.StringIO]:
        unclosed = 0
        for block in file.blocks():
            begun = start
            yield io.StringIO(block, newline="")
            # A block that ends no row lies wholly inside a quoted cell.
            if (unclosed := unclosed + len(block) if start == begun else 0) > MAX_CHARACTERS:
                raise too_long(f"{file.name}, line {start}", 'cell that opens with "')

    (delimiter, quoted, padded), lines = dialect, chain.from_iterable(blocks())
    rows: Any = (line.rstrip("\r\n").split(delimiter) for line in lines)
    if quoted:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=True)
    elif padded:
        rows = ([cell.strip() for cell in row] for row in rows)
    try:
        for row in rows:
            last = rows.line_num if quoted else start
            if len(row) > MAX_COLUMNS:
                raise InputError(
                    f"{file.name}, line {start}: a row may have {MAX_COLUMNS:,} cells at most"
                )
            if last > start and _swallows_rows(row, dialect):
                swallowing.add(start)
            if len(row) > 1 or (row and row[0].strip(" \t")):
                yield start, row
            start = last + 1
    except csv.Error:
        raise InputError(
            f'{file.name}, line {start}: a cell opens with " but does not close with it; '
            'put double quotes round the whole cell, and write each " inside it as ""'
        ) from None


def _swallows_rows(row: Row, dialect: _Dialect) -> bool:
    """Whether a row's lines would each be a row, but for two stray quotes that pair up."""
    # In running text a comma or semicolon has a space after it.
    separator = re.escape(dialect.delimiter) + ("" if dialect.padded else "(?! )")
    lines = dialect.delimiter.join(row).splitlines()
    widths = [len(re.split(separator, line)) for line in lines if line]
    return len(row) > 1 and widths.count(len(row)) >= max(2, 0.6 * len(widths))
