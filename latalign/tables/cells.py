"""The values of a table: text from text files, and any plain value from the typed formats."""

import json
import math
import re
import unicodedata
from typing import Any, TypeAlias

Cell: TypeAlias = Any
Row: TypeAlias = list[Cell]


class _Absent:
    def __repr__(self) -> str:
        return "ABSENT"


ABSENT = _Absent()
"""Stands where a row ended early or a record lacks the field, as opposed to an empty cell."""

_NUMBER = re.compile(r"'?([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?)\s?%?")


def text_of(cell: Cell) -> str:
    if type(cell) is str:
        return cell
    if cell is None or cell is ABSENT or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell)


def is_empty(cell: Cell) -> bool:
    return not text_of(cell).strip()


def number_of(cell: Cell) -> float | None:
    """The value of 4, "4.5", "4,5" or "80%" (which is 80); None for anything else."""
    text = unicodedata.normalize("NFKC", text_of(cell)).strip().replace("−", "-")
    found = _NUMBER.fullmatch(text)
    return float(found[1].replace(",", ".")) if found else None
