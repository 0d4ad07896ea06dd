"""The values of a table: text from text files, and any plain value from the typed formats."""

import json
import math
import re
import unicodedata
from typing import Any, TypeAlias

from latalign.errors import InputError

Cell: TypeAlias = Any
Row: TypeAlias = list[Cell]


class _Absent:
    def __repr__(self) -> str:
        return "ABSENT"


ABSENT = _Absent()
"""Stands where a row ended early or a record lacks the field, as opposed to an empty cell."""

MAX_CHARACTERS = 20_000_000
"""In a line or a cell: room for 200,000 words even if JSON spells each letter as an escape."""
LONGEST_NAME = 1000
"""Of a column, a class or a number. Unicode normalisation can take quadratic time beyond it."""

_NUMBER = re.compile(r"'?([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?)\s?%?")


def text_of(cell: Cell) -> str:
    if type(cell) is str:
        return cell
    if cell is None or cell is ABSENT or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, list | tuple | dict):
        try:
            return json.dumps(cell, ensure_ascii=False, default=str)
        except RecursionError:
            raise InputError("a cell holds lists or objects that are nested too deeply") from None
    return str(cell)


def is_empty(cell: Cell) -> bool:
    return not text_of(cell).strip()


def number_of(cell: Cell) -> float | None:
    """The value of 4, "4.5", "4,5" or "80%" (which is 80); None for anything else."""
    if len(text := text_of(cell).strip()) > LONGEST_NAME:
        return None
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    found = _NUMBER.fullmatch(text)
    return float(found[1].replace(",", ".")) if found else None


def too_long(place: str, what: str) -> InputError:
    return InputError(
        f"{place}: the {what} has more than {MAX_CHARACTERS:,} characters, which is the limit"
    )
