"""The columns that make a pair, and how a row's cells become its two texts."""

import datetime
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from latalign.english.tables import MISSING_FIELD
from latalign.files.cells import Cell, Row, text_of
from latalign.pairs.fields import Fields, RecordText
from latalign.pairs.references import Reference

_LONGEST_NUMBER = 30
_NARROW = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_EXPONENT = re.compile(r"-?\d(\.\d+[eE][-+]?|[eE][-+])[01]?\d")
_GROUPED = re.compile(
    r"(?P<whole>-?[1-9]\d{0,2}(?P<mark>[.,'’ \xa0\u2009\u202f])\d{3}(?:(?P=mark)\d{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<part>\d+))?"
)
# Three decimals are left alone: they may be thousands, as in 1,500 and the German 1.500.
_DECIMAL = re.compile(r"(-?\d+)[.,](\d\d?|\d{4,})")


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


def reference(cells: Iterable[Cell], question: str) -> Reference:
    """Each of the `cells` is a right answer, or a list of them."""
    lists = (cell if isinstance(cell, list | tuple) else [cell] for cell in cells)
    return Reference([_text(answer) for answers in lists for answer in answers], question)


def field_text(cell: Cell) -> str:
    """A field's value, written alike however a spreadsheet or a data frame holds it."""
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    text = _text(cell).strip()
    if text in MISSING_FIELD:
        return ""
    return _plain_number(text) if len(text) <= _LONGEST_NUMBER and text[-1:].isdigit() else text


def _plain_number(written: str) -> str:
    """1234.5 for 1.234,50 or 1.2345E+03. What may be a code or a phone number stays as it is."""
    text = written.translate(_NARROW)
    if _EXPONENT.fullmatch(text):
        return f"{Decimal(text).normalize():f}"
    grouped = _GROUPED.fullmatch(text)
    if grouped and (grouped["part"] or grouped["mark"] not in "., "):
        whole, part = grouped["whole"].replace(grouped["mark"], ""), grouped["part"] or ""
    elif decimal := _DECIMAL.fullmatch(text):
        whole, part = decimal.groups()
    else:
        return text
    return f"{whole}.{part}".rstrip("0").removesuffix(".")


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
