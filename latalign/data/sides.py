"""The columns that make a pair, and how a row's cells become its two texts."""

import datetime
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from latalign.data.fields import Fields, RecordText
from latalign.data.references import Reference
from latalign.tables import names
from latalign.tables.cells import Cell, Row, text_of

# Three decimals are left alone: they may be thousands, as in the German 1.500.
_PADDED_DECIMAL = re.compile(r"-?\d+\.\d?0")


class Sides(NamedTuple):
    """Each side's columns are joined into a text, unless they are fields or references."""

    a: list[int]
    b: list[int]
    fields: Fields = ()
    graded: bool = False
    """Whether each column of `a` is a reference, and `b` the answer to grade."""
    question: int | None = None

    @property
    def used(self) -> list[int]:
        return [*self.a, *self.b, *([] if self.question is None else [self.question])]

    def texts(self, row: Row) -> tuple[str, str]:
        if self.fields:
            a, b = ([field_text(row[index]) for index in side] for side in (self.a, self.b))
            return RecordText(self.fields, a), RecordText(self.fields, b)
        if self.graded:
            question = "" if self.question is None else _text(row[self.question])
            return reference([row[index] for index in self.a], question), joined_text(row, self.b)
        return joined_text(row, self.a), joined_text(row, self.b)

    def are_directed(self, columns: Sequence[str]) -> bool:
        """Whether the two texts have different roles, going by the names of the `columns`."""
        count = 1 if self.fields else None
        a, b = (" + ".join(columns[index] for index in side[:count]) for side in (self.a, self.b))
        return self.graded or names.are_directed(a, b)


def reference(cells: Iterable[Cell], question: str) -> Reference:
    """Each of the `cells` is a right answer, or a list of them."""
    lists = (cell if isinstance(cell, list | tuple) else [cell] for cell in cells)
    return Reference([_text(answer) for answers in lists for answer in answers], question)


def field_text(cell: Cell) -> str:
    """A field's value, written alike whether a file holds it as text or a data frame as a type."""
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    text = _text(cell).strip()
    if _PADDED_DECIMAL.fullmatch(text):
        return text.rstrip("0").removesuffix(".")
    return text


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
