"""A table's pairs of texts, a chunk at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latalign.data.dataset import Pairs
from latalign.data.layout import Layout
from latalign.data.text_columns import text_columns
from latalign.errors import InputError
from latalign.storage import PathLike
from latalign.tables.cells import ABSENT, Cell, Row, text_of
from latalign.tables.table import Table, Tally

CHUNK_ROWS = 20_000
CHUNK_CHARACTERS = 4_000_000


class Chunk(NamedTuple):
    pairs: Pairs
    rows: list[Row]


class PairTable(NamedTuple):
    """A table, and the columns of each text."""

    table: Table
    a: list[int]
    b: list[int]

    @property
    def names(self) -> tuple[str, str]:
        first, second = (" + ".join(self.table.columns[i] for i in s) for s in (self.a, self.b))
        return first, second

    def describe(self) -> str:
        return "{}: the texts are {!r} and {!r}".format(self.table.name, *self.names)

    def chunks(self, pretokenized: bool = False) -> Iterator[Chunk]:
        """Every row once, in order, in chunks of bounded size."""
        source, records = self.table.source, self.table.records()
        # Columns that are only carried along take memory too.
        sample = self.table.sample
        row_length = sum(len(text_of(cell)) + 16 for row in sample for cell in row)
        most_rows = min(CHUNK_ROWS, 4 * CHUNK_CHARACTERS * len(sample) // (row_length + 1) + 1)
        empty = Tally()
        while True:
            numbers, rows, first, second, characters = [], [], [], [], 0
            for number, row in records:
                a, b = joined_text(row, self.a), joined_text(row, self.b)
                if not (a and b) or a.isspace() or b.isspace():
                    self._check_present(number, row)
                    empty.add(f"{source} {number}")
                numbers.append(number)
                rows.append(row)
                first.append(a)
                second.append(b)
                characters += len(a) + len(b)
                if len(rows) >= most_rows or characters >= CHUNK_CHARACTERS:
                    break
            if not rows:
                break
            yield Chunk(Pairs(first, second, pretokenized, source, np.array(numbers)), rows)
        empty.warn("with an empty text")

    def _check_present(self, number: int, row: Row) -> None:
        for side, name in zip((self.a, self.b), self.names, strict=True):
            if all(row[index] is ABSENT for index in side):
                cause = (
                    f", as the row has only {row.index(ABSENT)} of {len(row)} cells; remove a "
                    "line that is not a pair, and put double quotes round a cell with a line break"
                )
                raise InputError(
                    f"{self.table.source} {number}: the text {name!r} is missing"
                    + (cause if self.table.delimiter else "")
                )


def read_pairs(path: PathLike, layout: Layout) -> PairTable:
    return pairs_in(layout.read(path, pairs=True), layout)


def pairs_in(table: Table, layout: Layout) -> PairTable:
    return PairTable(table, *text_columns(table, layout))


def joined_text(row: Row, columns: Sequence[int]) -> str:
    """The text in one column, or in several with a space between them."""
    if len(columns) == 1:
        cell = row[columns[0]]
        return cell if type(cell) is str else _text(cell)
    return _joined(row[index] for index in columns)


def _joined(cells: Iterable[Cell]) -> str:
    return " ".join(filter(None, map(_text, cells)))


def _text(cell: Cell) -> str:
    """A list is a text that comes as its tokens."""
    return _joined(cell) if isinstance(cell, list) else text_of(cell)
