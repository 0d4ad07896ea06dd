"""What the user says about a file: how it is written, and which columns hold what."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from latalign.errors import InputError
from latalign.files.reading import read_table
from latalign.files.table import Table
from latalign.pairs.origin import Origin
from latalign.storage import PathLike


@dataclass(frozen=True)
class Layout:
    """A column is given by name or by number from 1; a text may be a comma list of columns."""

    sheet: str | None = None
    header: bool | None = None
    encoding: str | None = None
    delimiter: str | None = None
    text_a: str | None = None
    text_b: str | None = None
    label: str | None = None
    query_id: str | None = None
    question: str | None = None
    trained: Origin | None = None
    """What a model learned from. Its columns are used if the file has them and none is named."""

    def expecting(self, origin: Origin) -> "Layout":
        return replace(self, trained=origin)

    def read(self, path: PathLike, *also_named: str | None, pairs: bool = False) -> Table:
        """`also_named` are the values of any other options that name columns."""
        own = self.text_a, self.text_b, self.label, self.query_id, self.question
        given = filter(None, (*own, *also_named))
        usual = [name for side in (self.trained or Origin()).columns or () for name in side]
        return read_table(
            path,
            sheet=self.sheet,
            header=self.header,
            encoding=self.encoding,
            delimiter=self.delimiter,
            expected=[*usual, *(name for names in given for name in (names, *names.split(",")))],
            pairs=pairs,
        )


def named_column(table: Table, name: str) -> int:
    index = find_column(table, name)
    if index is None:
        advice = "" if table.has_header else "; if the first row names them, pass --header"
        raise InputError(f"{table.name} has no column {name!r}: {describe_columns(table)}{advice}")
    return index


def named_columns(table: Table, names: str) -> list[int]:
    """The columns of a comma list, unless one column has that whole name."""
    whole = find_column(table, names)
    return [named_column(table, n) for n in names.split(",")] if whole is None else [whole]


def describe_columns(table: Table) -> str:
    shown = ", ".join(repr(name[:40]) for name in table.columns[:20])
    return f"its columns are {shown}" + (", …" if len(table.columns) > 20 else "")


def find_column(table: Table, name: str) -> int | None:
    index = index_of_name(table.columns, name)
    if index is None and name.strip().isdecimal() and 1 <= int(name) <= len(table.columns):
        return int(name) - 1
    return index


def index_of_name(columns: Sequence[str], name: str) -> int | None:
    """The column of exactly this name, or else of one that differs in case or spacing."""
    if name in columns:
        return columns.index(name)
    folded = [_folded(column) for column in columns]
    return folded.index(_folded(name)) if _folded(name) in folded else None


def _folded(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())
