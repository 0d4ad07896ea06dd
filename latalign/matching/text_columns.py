"""Which columns of a table hold the text to match."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

from latalign.data.layout import describe_columns, named_column, named_columns
from latalign.errors import InputError
from latalign.tables.names import IDENTIFIER, words
from latalign.tables.profile import profile
from latalign.tables.table import Table

Names: TypeAlias = str | Sequence[str] | None

_USUAL = (
    *((heading, body) for heading in ("subject", "title") for body in ("body", "text", "message")),
    *((heading, "description") for heading in ("subject", "title", "summary", "name")),
    ("title", "content"),
    *((name,) for name in ("question", "query", "text", "sentence", "message", "body", "content")),
)
"""The usual names, the surest first. A heading and its body make one text."""
_HEADINGS = ("subject", "title", "summary", "description")


def find_text_columns(table: Table, named: Names, also_try: Names, option: str) -> list[int]:
    """The `named` columns; or `also_try`, if all are there; or the usual names; or the wordiest."""
    if named:
        return _named(table, named)
    if also_try:
        with suppress(InputError):
            return _named(table, also_try)
    if len(table.columns) == 1:
        return [0]
    textual = [
        column
        for column in profile(table)
        if not (column.mentions(IDENTIFIER) or column.is_numeric or column.is_dates)
        and (column.values or not table.size)
    ]
    if not textual:
        raise InputError(
            f"{table.name}: cannot tell which column holds the text; "
            f"{describe_columns(table)}. Name it with {option}"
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
