"""Which columns of a table hold the text to match."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from latalign.english.records import IDENTITY_HEADINGS, ROW_NUMBER_HEADINGS
from latalign.english.tables import IDENTIFIER
from latalign.errors import InputError
from latalign.files.cells import text_of
from latalign.files.names import words
from latalign.files.profile import Column, profile
from latalign.files.table import Table
from latalign.pairs.layout import describe_columns, named_column, named_columns

Names: TypeAlias = str | Sequence[str] | None

_USUAL = (
    *((heading, body) for heading in ("subject", "title") for body in ("body", "text", "message")),
    *((heading, "description") for heading in ("subject", "title", "summary", "name")),
    ("title", "content"),
    *((name,) for name in ("question", "query", "text", "sentence", "message", "body", "content")),
)
"""The usual names, the surest first. A heading and its body make one text."""
_HEADINGS = ("subject", "title", "summary", "description")
_CODE = re.compile(r"(?=.*\d)[\w#/-]+")
_MARKS = re.compile(r"\W")
_LAST_NUMBER = re.compile(r"(\d{1,18})\D*$")
_ROWS_THAT_WOULD_REPEAT = 50


@dataclass(frozen=True)
class InputTable:
    """A table to match, and what the user says of it."""

    table: Table
    option: str
    """How the user would name its columns."""
    named: Names = None
    also_try: Names = None
    """The columns named for the other table, which serve here too if all are there."""
    labels: Sequence[Any] | None = None
    """What the rows are called, if not by their numbers."""
    category: int | None = None
    """The column that holds the answer, and so is never matched on."""

    @cached_property
    def chosen(self) -> list[int]:
        """The columns that the user named, if any."""
        if self.named:
            return _named(self.table, self.named)
        with suppress(InputError):
            return _named(self.table, self.also_try or ())
        return []

    @cached_property
    def columns(self) -> list[Column]:
        return [column for column in profile(self.table) if column.index != self.category]

    @cached_property
    def text(self) -> list[int]:
        """The chosen columns, or those with the usual names, or the wordiest."""
        return self.chosen or _likely_text(self)

    @cached_property
    def numbering(self) -> list[int]:
        """The columns of codes that only number the rows: no two rows have the same."""
        return [column.index for column in self.columns if _numbers_rows(column, self.table)]

    def listed(self, columns: Iterable[int], between: str = " + ") -> str:
        return between.join(repr(self.table.columns[index]) for index in columns)


def _likely_text(source: InputTable) -> list[int]:
    table = source.table
    if len(table.columns) == 1:
        return [0]
    textual = [
        column
        for column in source.columns
        if not (column.mentions(IDENTIFIER) or column.is_numeric or column.is_dates)
        and (column.values or not table.size)
    ]
    if not textual:
        raise InputError(
            f"{table.name}: cannot tell which column holds the text; "
            f"{describe_columns(table)}. Name it with {source.option}"
        )
    textual.sort(key=lambda column: (column.is_text, column.is_wordy, column.mean_length))
    # "product_name" counts as a name, and "question_text" as both a question and a text.
    by_word = {
        word: column.index
        for column in textual
        for word in words(column.name)
        if words(column.name)[-1] in (word, "text")
    }
    for usual in _USUAL:
        if all(word in by_word for word in usual):
            return list(dict.fromkeys(by_word[word] for word in usual))
    named_as_heading = [c for c in textual if c.is_wordy and c.name.casefold() in _HEADINGS]
    return [(named_as_heading or textual)[-1].index]


def _numbers_rows(column: Column, table: Table) -> bool:
    values = column.values
    if len(table.columns) == 1 or len(set(values)) < len(values):
        return False
    if column.mentions(IDENTITY_HEADINGS):
        return False
    is_named = column.mentions(ROW_NUMBER_HEADINGS)
    if not is_named and not (
        len(values) > len(column.cells) / 2
        and all(map(_CODE.fullmatch, values))
        and not column.is_dates
        and (table.size >= _ROWS_THAT_WOULD_REPEAT or counts_up(values))
    ):
        return False
    every = [text for row in table.rows() if (text := text_of(row[column.index]).strip())]
    return len(
        {_MARKS.sub("", text.casefold()) if not is_named else text for text in every}
    ) == len(every)


def counts_up(values: Sequence[str]) -> bool:
    """Whether these codes end in numbers that fill most of their range."""
    numbers = [int(found[1]) for value in values if (found := _LAST_NUMBER.search(value))]
    return len(numbers) > len(values) / 2 and max(numbers) - min(numbers) < 2 * len(numbers)


def _named(table: Table, names: str | Sequence[str]) -> list[int]:
    if isinstance(names, str):
        return named_columns(table, names)
    return [named_column(table, name) for name in names]


def is_id(column: Column) -> bool:
    return column.mentions(IDENTIFIER)
