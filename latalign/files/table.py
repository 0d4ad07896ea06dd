"""A table that is read from its file anew, a row at a time, whenever its rows are wanted."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

from latalign.errors import warn
from latalign.files.cells import Row

Record: TypeAlias = tuple[int, Row]
"""A row, after the number by which the user finds it in the file."""

SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class Table:
    name: str
    unit: str
    """What the numbers of the records count: "line", "row" or "item"."""
    columns: list[str]
    """Distinct names; without a header they are column1, column2, …"""
    size: int
    """The number of rows."""
    records: Callable[[], Iterator[Record]]
    """Each row has one cell a column."""
    has_header: bool = True
    delimiter: str | None = None
    types: Mapping[str, Any] = field(default_factory=dict)
    """The Arrow type of each column of a Parquet file, or the dtype of each of a data frame."""

    @property
    def source(self) -> str:
        """A place in the table, ready for a record's number to follow."""
        return f"{self.name}, {self.unit}"

    @cached_property
    def sample(self) -> list[Row]:
        return list(islice(self.rows(), SAMPLE_ROWS))

    def rows(self) -> Iterator[Row]:
        return (row for _, row in self.records())


@dataclass
class Tally:
    """Counts rows that share a problem, for one warning in place of many."""

    count: int = 0
    first: str = ""

    def add(self, place: str) -> None:
        self.first = self.first or place
        self.count += 1

    def warn(self, problem: str) -> None:
        if self.count == 1:
            warn(f"1 row {problem} ({self.first})")
        elif self.count:
            warn(f"{self.count:,} rows {problem} (the first: {self.first})")


def distinct_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with _2, _3, … after any that is taken or came before."""
    used = set(taken)
    distinct = []
    for name in names:
        candidate, number = name, 1
        while candidate in used:
            number += 1
            candidate = f"{name}_{number}"
        used.add(candidate)
        distinct.append(candidate)
    return distinct
