"""Opening a table in any format, told by its content rather than its name where possible."""

import re
from collections.abc import Collection
from pathlib import Path

from latalign.errors import InputError
from latalign.files.delimited import read_delimited
from latalign.files.json_tables import is_json, read_json
from latalign.files.source import ZIP, Source
from latalign.files.table import Table, TableOptions
from latalign.storage import PathLike

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(
    path: PathLike,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    expected: Collection[str] = (),
    pairs: bool = False,
) -> Table:
    """Check a file ("-" is standard input) and find its columns. The rows are read on demand.

    `expected` holds column names that the user gave, which help to find the header. `pairs` says
    that two columns are needed, so that the file cannot be plain lines with commas in them.
    """
    options = TableOptions(sheet, header, encoding, delimiter)
    if str(path) != "-" and Path(path).is_dir():
        from latalign.files.parquet import read_dataset

        return read_dataset(Path(path))
    source = Source(path, encoding)
    if source.head.startswith(_OLD_EXCEL):
        raise InputError(
            f"{source.name} is an old xls workbook or has a password; save it as xlsx or CSV"
        )
    if source.head.startswith(ZIP):
        from latalign.files.workbook import read_workbook

        return read_workbook(source, options, expected)
    if source.head.startswith(b"PAR1") and (source.suffix == ".parquet" or b"\0" in source.head):
        from latalign.files.parquet import read_parquet

        return read_parquet(source)
    controls = len(re.findall(rb"[\x00-\x06\x0e-\x19]", source.head))
    binary = controls > max(4, len(source.head) / 50) or source.head.startswith(b"%PDF-")
    if binary and not source.encoding:
        raise InputError(f"{source.name} is not CSV, TSV, JSON, Parquet, xlsx or plain text")
    if is_json(source):
        return read_json(source, header, expected)
    return read_delimited(source, options, expected, pairs)
