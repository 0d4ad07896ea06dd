"""Opening a table in any format, told by its content rather than its name where possible."""

from collections.abc import Collection
from pathlib import Path

from latalign.errors import InputError
from latalign.files.delimited import read_delimited
from latalign.files.input_file import NAME_THE_ENCODING, OLD_OFFICE, ZIP, InputFile
from latalign.files.json_tables import is_json, read_json
from latalign.files.table import Table
from latalign.storage import PathLike


def read_table(
    path: PathLike | InputFile,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    expected: Collection[str] = (),
    pairs: bool = False,
    remedy: str = NAME_THE_ENCODING,
) -> Table:
    """Check a file ("-" is standard input) and find its columns. The rows are read on demand.

    `expected` holds column names that the user gave, which help to find the header. `pairs` says
    that two columns are needed, so that the file cannot be plain lines with commas in them.
    """
    if not isinstance(path, InputFile) and str(path) != "-" and Path(path).is_dir():
        from latalign.files.parquet import read_dataset

        return read_dataset(Path(path))
    file = path if isinstance(path, InputFile) else InputFile(path, encoding, remedy)
    if file.head.startswith(OLD_OFFICE):
        raise InputError(
            f"{file.name} is an old xls workbook or has a password; save it as xlsx or CSV"
        )
    if file.head.startswith(ZIP):
        from latalign.files.workbook import read_workbook

        return read_workbook(file, sheet, header, expected)
    if _is_parquet(file):
        from latalign.files.parquet import read_parquet

        return read_parquet(file)
    if bytes(8) in file.head:
        raise InputError(f"{file.name} is not CSV, TSV, JSON, Parquet, xlsx or plain text")
    if is_json(file):
        return read_json(file, header, expected)
    return read_delimited(file, delimiter, header, expected, pairs)


def is_delimited(file: InputFile) -> bool:
    return not (file.head.startswith((OLD_OFFICE, ZIP)) or _is_parquet(file) or is_json(file))


def _is_parquet(file: InputFile) -> bool:
    return file.head.startswith(b"PAR1") and (file.suffix == ".parquet" or b"\0" in file.head)
