"""CSV, TSV and plain lines: which separator a file uses, and whether its quotes are quoting."""

import csv
import io
import re
import statistics
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from latalign.errors import InputError
from latalign.files.cells import MAX_CHARACTERS, Row, number_of, too_long
from latalign.files.grid import table_from_grid
from latalign.files.header import MAX_TITLE_ROWS, familiar_names
from latalign.files.names import TEXT, mentions
from latalign.files.source import BLANK, Source
from latalign.files.table import Record, Table, TableOptions

MAX_COLUMNS = 100_000

_LINES_EXAMINED, _CHARACTERS_EXAMINED = 300, 5_000_000
_BITEXT = "|||"
_NO_DELIMITER = "\n"
_DELIMITERS = ("\t", _BITEXT, ";", "|", ",")
"""On equal evidence the earlier wins, since texts and numbers are full of the later ones."""
_DECLARATION = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')

# The module's own limit of 128 kB would turn an over-long text into an unreadable file.
csv.field_size_limit(2**31 - 1)


class _Dialect(NamedTuple):
    delimiter: str
    quoted: bool = True
    padded: bool = False
    """Whether spaces follow the delimiters, as in a table typed by hand."""


def read_delimited(
    source: Source, options: TableOptions, expected: Collection[str], pairs: bool
) -> Table:
    lines = _first_lines(source)
    declared = _DECLARATION.fullmatch(lines[0]) if lines else None
    delimiter = _given_delimiter(options.delimiter) or (declared and declared[1])
    if not delimiter and not pairs and _is_list_of_texts(lines, expected):
        delimiter = _NO_DELIMITER
    may_be_prose = not pairs and source.suffix != ".csv"
    delimiter = delimiter or _find_delimiter(lines, expected, may_be_prose)
    dialect = _dialect(source, lines, delimiter)

    def grid() -> Iterator[Record]:
        return islice(_records(source, dialect), 1 if declared else 0, None)

    header = options.header
    if header is None and delimiter == _NO_DELIMITER and source.suffix not in (".csv", ".tsv"):
        header = bool(lines) and familiar_names([lines[0]], expected) > 0
    table = table_from_grid(
        source.name, "line", grid, header, expected, delimiter, partial(_swallows_rows, dialect)
    )
    if delimiter == _NO_DELIMITER and not table.has_header:
        return replace(table, columns=["text"])
    return table


def _given_delimiter(text: str | None) -> str | None:
    delimiter = {"tab": "\t", "\\t": "\t", "none": _NO_DELIMITER}.get(text or "", text)
    if delimiter and delimiter != _BITEXT and (len(delimiter) > 1 or delimiter in '"\r'):
        raise InputError(f"--delimiter takes one character, 'tab' or 'none', not {text!r}")
    return delimiter


def _find_delimiter(lines: list[str], expected: Collection[str], may_be_prose: bool) -> str:
    evidence = {}
    for delimiter in _DELIMITERS:
        # A stray quote can hide the rows from one reading, and a quoted line break from the other.
        readings = [_sample(lines, _Dialect(delimiter, quoted, True)) for quoted in (True, False)]
        if delimiter != "\t" and _is_cleanly_quoted(lines, readings[0]):
            del readings[1]
        evidence[delimiter] = max(_evidence(rows, delimiter, expected) for rows in readings)
    delimiter = max(evidence, key=lambda d: evidence[d])
    names, share = evidence[delimiter]
    if may_be_prose and _is_prose(lines, delimiter, 1.0 if names else share):
        has_header = familiar_names(lines[0].split(delimiter), expected) > 1
        return delimiter if has_header else _NO_DELIMITER
    return delimiter if names or share >= 0.5 else _NO_DELIMITER


def _is_list_of_texts(lines: list[str], expected: Collection[str]) -> bool:
    """Whether the first line names a single column of texts, and no other header follows."""
    split = [re.split(r"[\t,;|]", line.strip()) for line in lines[:5]]
    if not split or len(split[0]) > 1 or any(familiar_names(r, expected) > 1 for r in split):
        return False
    return familiar_names(split[0], expected) > 0 and mentions(lines[0], TEXT)


def _is_cleanly_quoted(lines: list[str], rows: list[list[str]]) -> bool:
    return len(rows) == sum(bool(line.strip()) for line in lines)


def _evidence(
    rows: list[list[str]], delimiter: str, expected: Collection[str]
) -> tuple[int, float]:
    """The usual names in a header split this way, and the share of rows that split alike."""
    split = [len(row) for row in rows if len(row) > 1]
    if not split:
        return 0, 0.0
    names = max(familiar_names(row[:MAX_COLUMNS], expected) for row in rows[: MAX_TITLE_ROWS + 1])
    alike = len(split) if delimiter == "\t" else split.count(statistics.mode(split))
    return (names if names > 1 else 0), alike / len(rows)


def _is_prose(lines: list[str], delimiter: str, share: float) -> bool:
    """Whether the commas or semicolons are those of sentences."""
    if delimiter not in ",;":
        return False
    rows = _sample(lines, _Dialect(delimiter))
    later_cells = [cell for row in rows for cell in row[1:]]
    spaced = sum(cell.startswith(" ") and number_of(cell) is None for cell in later_cells)
    return share < 0.9 or spaced > 0.8 * len(later_cells)


def _dialect(source: Source, lines: list[str], delimiter: str) -> _Dialect:
    if delimiter == _BITEXT:
        return _Dialect(delimiter, quoted=False, padded=True)
    if delimiter == _NO_DELIMITER:
        quoted = _Dialect(",")
        is_one_column = source.suffix == ".csv" and set(_widths(source, quoted) or ()) == {1}
        return quoted if is_one_column else _Dialect(delimiter, quoted=False)
    split = [line for line in lines if delimiter in line]
    spaced = sum(line.count(delimiter) == line.count(delimiter + " ") for line in split)
    padded = delimiter != "\t" and spaced > 0.9 * len(split)
    quoted, literal = _Dialect(delimiter, True, padded), _Dialect(delimiter, False, padded)
    if delimiter != "\t":
        return quoted
    return quoted if _tabs_come_with_quoting(source, quoted, literal) else literal


def _tabs_come_with_quoting(source: Source, quoted: _Dialect, literal: _Dialect) -> bool:
    """Spreadsheets quote the cells of a TSV file, but most programs leave every `"` as it is."""
    stray = needed = False
    literal_widths: Counter[int] = Counter()
    for number, row in _records(source, literal):
        literal_widths[len(row)] += len(row) > 1 or bool(row[0].strip())
        for cell in row:
            if '"' in cell:
                stray = stray or not _QUOTED_CELL.fullmatch(cell)
                needed = needed or number == 1 or "," in cell or '""' in cell
    if not stray:
        return needed
    quoted_widths = _widths(source, quoted)
    return quoted_widths is not None and _irregular(quoted_widths) < _irregular(literal_widths)


def _widths(source: Source, dialect: _Dialect) -> Counter[int] | None:
    """How many rows have each number of cells, if the file can be read this way."""
    try:
        return Counter(len(row) for _, row in _records(source, dialect) if "".join(row).strip())
    except InputError:
        return None


def _irregular(widths: Counter[int]) -> int:
    return widths.total() - max(widths.values(), default=0)


def _sample(lines: list[str], dialect: _Dialect) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        if dialect.quoted and dialect.delimiter != _BITEXT:
            rows += csv.reader(lines, delimiter=dialect.delimiter, skipinitialspace=dialect.padded)
        else:
            rows += (_split(line, dialect) for line in lines)
    return [row for row in rows if len(row) > 1 or "".join(row).strip()]


def _split(line: str, dialect: _Dialect) -> list[str]:
    row = line.rstrip("\r\n").split(dialect.delimiter)
    return [cell.strip() for cell in row] if dialect.padded else row


def _first_lines(source: Source) -> list[str]:
    lines: list[str] = []
    size = 0
    for _, line in islice(source.filled_lines(), _LINES_EXAMINED):
        lines.append(line)
        if (size := size + len(line)) > _CHARACTERS_EXAMINED:
            break
    return lines


def _records(source: Source, dialect: _Dialect) -> Iterator[Record]:
    """The rows that are more than an empty line, each with the number of its first line."""
    blank = BLANK.replace("\t", "") if dialect.delimiter == "\t" else BLANK
    if not dialect.quoted:
        for number, line in source.filled_lines(blank):
            if len(row := _split(line, dialect)) > MAX_COLUMNS:
                raise _too_wide(source, number)
            yield number, row
        return
    number = 1  # The line on which the next row starts.
    skipped = 0  # Lines that the reader has not been given.

    def blocks() -> Iterator[Iterable[str]]:
        nonlocal number, skipped
        unclosed, start = 0, 0
        for first, block in source.blocks():
            if number == reader.line_num + skipped + 1:
                number, skipped = first, first - 1 - reader.line_num
                if not block.strip(blank):
                    continue
            else:
                unclosed, start = (unclosed if start == number else 0) + len(block), number
                if unclosed > MAX_CHARACTERS:
                    raise too_long(f"{source.name}, line {number}", 'cell that opens with "')
            yield io.StringIO(block, newline="")

    reader = csv.reader(
        chain.from_iterable(blocks()),
        delimiter=dialect.delimiter,
        skipinitialspace=dialect.padded,
        strict=True,
    )
    try:
        for row in reader:
            if len(row) > MAX_COLUMNS:
                raise _too_wide(source, number)
            if len(row) > 1 or (row and row[0].strip(blank)):
                yield number, row
            number = reader.line_num + skipped + 1
    except csv.Error:
        raise InputError(
            f'{source.name}, line {number}: a cell opens with " but does not close with it; '
            'put double quotes round the whole cell, and write each " inside it as ""'
        ) from None


def _too_wide(source: Source, line: int) -> InputError:
    return InputError(f"{source.name}, line {line}: a row may have {MAX_COLUMNS:,} cells at most")


def _swallows_rows(dialect: _Dialect, row: Row, width: int) -> bool:
    """Whether a row's lines would each be a row, but for two stray quotes that pair up."""
    text = dialect.delimiter.join(row)
    if width < 2 or not ("\n" in text or "\r" in text):
        return False
    # In running text a comma or semicolon has a space after it.
    separator = re.escape(dialect.delimiter) + ("" if dialect.padded else "(?! )")
    widths = [len(re.split(separator, line)) for line in text.splitlines() if line]
    return widths.count(width) >= max(2, 0.6 * len(widths))
