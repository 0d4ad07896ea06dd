"""Writing a table row by row, in the format of the file's extension, or not at all."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from latalign.errors import InputError
from latalign.files.cells import ABSENT, Cell, text_of
from latalign.files.output import UNPRINTABLE, printable, write_text
from latalign.storage import PathLike, atomic_path, check_writable

Rows = Iterable[Sequence[Cell]]

_FORMATS = {
    **dict.fromkeys(("", ".csv"), "csv"),
    **dict.fromkeys((".tsv", ".tab", ".txt"), "tsv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    ".xlsx": "xlsx",
}
_FORMULA = re.compile(r"[\t\r]|\s*[=@＝＠]|\s*[-+＋－](?!([\d.,]+([eE][-+]?\d+)?%?)?\Z)")
_ESCAPE_CODE = re.compile(r"[\x1b\x90\x9b\x9d]")


def check_output(path: PathLike | None) -> None:
    """Refuse a path that `write_table` would refuse, before the work that would fill it."""
    if path is not None and str(path) != "-":
        _format_of(Path(path))
        check_writable(path)


def write_table(
    path: PathLike | None,
    columns: Sequence[str],
    rows: Rows,
    *,
    verbatim: bool = False,
    types: Mapping[str, Any] | None = None,
) -> None:
    """Write `rows` as they are produced; without a path, as CSV on standard output.

    In CSV and TSV, a text that a spreadsheet would run as a formula gets a leading apostrophe,
    unless `verbatim`. `types` gives the Arrow types that columns keep in a Parquet file.
    """
    if path is None or str(path) == "-":
        # A job that fails at once prints no header.
        remaining = iter(rows)
        lines = _lines("csv", columns, chain(list(islice(remaining, 1)), remaining), verbatim)
        write_text(None, _harmless(lines, verbatim))
    elif (kind := _format_of(Path(path))) == "xlsx":
        from latalign.files.workbook import write_workbook

        with atomic_path(path) as scratch:
            write_workbook(scratch, columns, rows)
    elif kind == "parquet":
        from latalign.files.parquet import write_parquet

        with atomic_path(path) as scratch:
            write_parquet(scratch, columns, rows, types or {})
    else:
        write_text(path, _lines(kind, columns, rows, verbatim))


def strict_json(value: Any) -> str:
    """One line that every parser reads and no terminal acts on; null stands for NaN."""
    try:
        text = json.dumps(value, ensure_ascii=False, default=_json_value)
        if "NaN" in text or "Infinity" in text:
            text = json.dumps(json.loads(text, parse_constant=lambda _: None), ensure_ascii=False)
    except RecursionError:
        raise InputError("a cell holds lists or objects that are nested too deeply") from None
    return text if text.isprintable() else UNPRINTABLE.sub(lambda c: f"\\u{ord(c[0]):04x}", text)


def print_json(value: Any) -> None:
    write_text(None, [strict_json(value), "\n"])


def _format_of(path: Path) -> str:
    name = path.name.lower()
    kind = _FORMATS.get(Path(name.removesuffix(".gz")).suffix)
    if kind is None or (name.endswith(".gz") and kind in ("parquet", "xlsx")):
        raise InputError(
            f"cannot write {path}: end its name with .csv, .tsv, .jsonl or .json "
            "(each may add .gz), .parquet or .xlsx"
        )
    return kind


def _lines(kind: str, columns: Sequence[str], rows: Rows, verbatim: bool) -> Iterable[str]:
    if kind in ("csv", "tsv"):
        return _delimited(columns, rows, "," if kind == "csv" else "\t", verbatim)
    objects = (
        strict_json({c: cell for c, cell in zip(columns, row, strict=True) if cell is not ABSENT})
        for row in rows
    )
    if kind == "jsonl":
        return (f"{text}\n" for text in objects)
    items = (f"{',' if index else ''}\n{text}" for index, text in enumerate(objects))
    return chain(["["], items, ["\n]\n"])


def _delimited(columns: Sequence[str], rows: Rows, delimiter: str, verbatim: bool) -> Iterator[str]:
    # The csv module leaves a lone carriage return unquoted, which would split the row.
    def written(cell: Cell) -> str:
        text = cell if type(cell) is str else text_of(cell)
        if not (verbatim or text[:1].isalnum()) and _FORMULA.match(text):
            text = "'" + text
        if delimiter in text or '"' in text or "\n" in text or "\r" in text:
            return '"' + text.replace('"', '""') + '"'
        return text

    for row in chain([columns], rows):
        yield (delimiter.join(map(written, row)) or '""') + "\n"


def _harmless(lines: Iterable[str], verbatim: bool) -> Iterable[str]:
    """A pipe often ends in a terminal too, so only `verbatim` lets escape codes into one."""
    if sys.stdout.isatty():
        return (printable(line, keep="\n\t") for line in lines)
    return lines if verbatim else (_ESCAPE_CODE.sub(lambda c: printable(c[0]), x) for x in lines)


def _json_value(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else text_of(value)
