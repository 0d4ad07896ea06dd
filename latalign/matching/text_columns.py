"""Which columns of a table hold the text to match."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from latalign.errors import InputError
from latalign.files.names import IDENTIFIER, words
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


@dataclass(frozen=True)
class Source:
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

    def listed(self, columns: Iterable[int], between: str = " + ") -> str:
        return between.join(repr(self.table.columns[index]) for index in columns)


def _likely_text(source: Source) -> list[int]:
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


def _named(table: Table, names: str | Sequence[str]) -> list[int]:
    if isinstance(names, str):
        return named_columns(table, names)
    return [named_column(table, name) for name in names]


def is_id(column: Column) -> bool:
    return column.mentions(IDENTIFIER)
