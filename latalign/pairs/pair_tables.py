"""A table's pairs of texts, a chunk at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from latalign.errors import InputError
from latalign.files.cells import ABSENT, Row, text_of
from latalign.files.table import Table, Tally
from latalign.pairs.dataset import Pairs, TextColumns
from latalign.pairs.field_columns import listed
from latalign.pairs.layout import Layout
from latalign.pairs.sides import Sides
from latalign.pairs.text_columns import text_columns
from latalign.storage import PathLike

CHUNK_ROWS = 20_000
CHUNK_CHARACTERS = 4_000_000


class Chunk(NamedTuple):
    pairs: Pairs
    rows: list[Row]


class PairTable(NamedTuple):
    """A table, and the columns of each text."""

    table: Table
    sides: Sides

    @property
    def columns(self) -> TextColumns:
        a, b = ([self.table.columns[i] for i in side] for side in (self.sides.a, self.sides.b))
        return a, b

    @property
    def names(self) -> tuple[str, str]:
        a, b = self.columns
        return (" or " if self.sides.graded else " + ").join(a), " + ".join(b)

    @property
    def question(self) -> str | None:
        return None if self.sides.question is None else self.table.columns[self.sides.question]

    def describe(self) -> str:
        if self.sides.fields:
            a, b = map(listed, self.columns)
            return f"{self.table.name}: the records have the fields {a} and {b}"
        asked = "" if self.question is None else f", the question {self.question!r}"
        return "{}: the texts are {!r} and {!r}".format(self.table.name, *self.names) + asked

    def chunks(self, pretokenized: bool = False) -> Iterator[Chunk]:
        """Every row once, in order, in chunks of bounded size."""
        source, records = self.table.source, self.table.records()
        # Columns that are only carried along take memory too.
        sample = self.table.sample
        row_length = sum(len(text_of(cell)) + 16 for row in sample for cell in row)
        most_rows = min(CHUNK_ROWS, 4 * CHUNK_CHARACTERS * len(sample) // (row_length + 1) + 1)
        empty, texts = Tally(), self.sides.texts
        while True:
            numbers, rows, first, second, characters = [], [], [], [], 0
            for number, row in records:
                a, b = texts(row)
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
        for side, name in zip((self.sides.a, self.sides.b), self.names, strict=True):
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
    return PairTable(table, text_columns(table, layout))
