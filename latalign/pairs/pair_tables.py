"""A table's pairs of texts, a row or a chunk at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from latalign.errors import InputError
from latalign.files.cells import ABSENT, Row, text_of
from latalign.files.table import Table, Tally
from latalign.pairs.dataset import Pairs, TextColumns
from latalign.pairs.field_columns import listed
from latalign.pairs.layout import Layout, describe_columns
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

    def read(self) -> Iterator[tuple[int, str, str, Row]]:
        """Each row's number, its two texts, and its cells."""
        empty, texts = Tally(), self.sides.texts
        for number, row in self.table.records():
            a, b = texts(row)
            if not (a and b) or a.isspace() or b.isspace():
                self._check_present(number, row)
                empty.add(f"{self.table.source} {number}")
            yield number, a, b, row
        empty.warn("with an empty text")

    def chunks(self, pretokenized: bool = False) -> Iterator[Chunk]:
        """Every row once, in order, in chunks of bounded size."""
        # Columns that are only carried along take memory too.
        sample, remaining = self.table.sample, self.read()
        row_length = sum(len(text_of(cell)) + 16 for row in sample for cell in row)
        most_rows = min(CHUNK_ROWS, 4 * CHUNK_CHARACTERS * len(sample) // (row_length + 1) + 1)
        while True:
            numbers, first, second, rows, characters = [], [], [], [], 0
            for number, a, b, row in remaining:
                numbers.append(number)
                first.append(a)
                second.append(b)
                rows.append(row)
                characters += len(a) + len(b)
                if len(rows) >= most_rows or characters >= CHUNK_CHARACTERS:
                    break
            if not rows:
                return
            yield Chunk(
                Pairs(first, second, pretokenized, self.table.source, np.array(numbers)), rows
            )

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
    if sides := text_columns(table, layout):
        return PairTable(table, sides)
    if len(table.columns) == 1:
        raise InputError(
            f"{table.name} has one column, and pairs need two; separate the texts with "
            "a comma or a tab, or name the separator with --delimiter"
        )
    raise InputError(
        f"{table.name}: cannot tell which two columns hold the texts; {describe_columns(table)}. "
        "Name them with --text-a COLUMN --text-b COLUMN"
    )
