"""Which columns of a table hold the text to match."""

from collections.abc import Sequence
from typing import Any

from latalign.errors import InputError
from latalign.tables.cells import text_of
from latalign.tables.names import IDENTIFIER, mentions, words

_USUAL = (
    *((heading, body) for heading in ("subject", "title") for body in ("body", "text", "message")),
    *((heading, "description") for heading in ("subject", "title", "summary", "name")),
    ("title", "content"),
    *((name,) for name in ("text", "question", "query", "sentence", "message", "body", "content")),
)
"""The last words of the usual names, the surest first. A heading and its body make one text."""
_ROWS_EXAMINED = 1000


def find_text_columns(
    source: str,
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    named: Sequence[str],
    also_try: Sequence[str],
    option: str,
) -> list[int]:
    """The `named` columns; or `also_try`, if all are there; or the usual names; or the wordiest."""
    for names in (named, also_try):
        found = [_index(name, columns) for name in names]
        if names and None not in found:
            return [index for index in found if index is not None]
        if named:
            missing = named[found.index(None)]
            raise InputError(f"{source} has no column '{missing}'; it has {', '.join(columns)}")
    if len(columns) == 1:
        return [0]
    sample = rows[:: 1 + len(rows) // _ROWS_EXAMINED]
    letters = {
        index: sum(sum(map(str.isalpha, text_of(row[index]))) for row in sample)
        for index, name in enumerate(columns)
        if not mentions(name, IDENTIFIER)
    }
    textual = sorted((k for k in letters if letters[k] or not rows), key=letters.__getitem__)
    if not textual:
        raise InputError(f"{source} has no column of text; name one with {option}")
    by_last_word = {word: index for index in textual for word in words(columns[index])[-1:]}
    for usual in _USUAL:
        if all(word in by_last_word for word in usual):
            return [by_last_word[word] for word in usual]
    return textual[-1:]


def _index(name: str, columns: Sequence[str]) -> int | None:
    """A column by its name in any case, or by its number from 1."""
    if name in columns:
        return columns.index(name)
    folded = [column.strip().casefold() for column in columns]
    if name.strip().casefold() in folded:
        return folded.index(name.strip().casefold())
    return int(name) - 1 if name.isdecimal() and 1 <= int(name) <= len(columns) else None
