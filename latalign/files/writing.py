"""Writing a table row by row, in the format of the file's extension, or not at all."""

import gzip
import json
import math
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
_LINES_WRITTEN_AT_ONCE = 1000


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
        _print(_delimited(columns, rows, ",", verbatim), verbatim)
        return
    kind = _format_of(Path(path))
    with atomic_path(path) as scratch:
        if kind == "xlsx":
            from latalign.files.workbook import write_workbook

            write_workbook(scratch, columns, rows)
        elif kind == "parquet":
            from latalign.files.parquet import write_parquet

            write_parquet(scratch, columns, rows, types or {})
        else:
            compress = Path(path).suffix.lower() == ".gz"
            _save(scratch, _lines(kind, columns, rows, verbatim), compress)


def strict_json(value: Any) -> str:
    """One line that every parser reads and no terminal acts on; null stands for NaN."""
    try:
        try:
            text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_json_value)
        except ValueError:
            text = json.dumps(_finite(value), ensure_ascii=False, default=_json_value)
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


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    remaining = iter(lines)
    while block := "".join(islice(remaining, _LINES_WRITTEN_AT_ONCE)):
        yield block


def _save(path: Path, lines: Iterable[str], compress: bool) -> None:
    with path.open("wb") as file:
        # Without a name or a time in it, the same rows give the same compressed bytes.
        stream = gzip.GzipFile("", "wb", 6, file, mtime=0) if compress else file
        with stream:
            for block in _blocks(lines):
                stream.write(block.encode(errors="backslashreplace"))


def _print(lines: Iterable[str], verbatim: bool) -> None:
    """A pipe often ends in a terminal too, so only `verbatim` lets escape codes into one."""
    blocks = _blocks(lines)
    if sys.stdout.isatty():
        blocks = (printable(block, keep="\n\t") for block in blocks)
    elif not verbatim:
        blocks = (_ESCAPE_CODE.sub(lambda code: printable(code[0]), block) for block in blocks)
    write_text(None, blocks)


def _json_value(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else text_of(value)


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
