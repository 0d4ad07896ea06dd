"""The small tables and charts of a report. The terminal prints the same tables."""

from collections.abc import Sequence
from typing import NamedTuple


class Cell(NamedTuple):
    """One that a page shows as more than its `text`."""

    text: str
    size: float = 0.0
    """From 0 to 1: the length of its bar, or the depth of a button's colour."""
    style: str = ""
    tag: str = ""
    """If it has one, it is a button that narrows the table of pairs to the rows with this tag."""
    note: str = ""
    """If it has one, that stands under it in place of a bar."""

    def __str__(self) -> str:
        return self.text


class Card(NamedTuple):
    title: str
    rows: Sequence[Sequence[str | Cell]] = ()
    """The header first."""
    note: str = ""
    style: str = ""
    chart: str = ""


def bar(value: float, peak: float, text: str, style: str = "") -> Cell:
    return Cell(text, abs(value) / peak if peak else 0.0, style or ("down" if value < 0 else "up"))
