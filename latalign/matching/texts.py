"""A collection of rows to match, and the distinct texts in it that can be matched."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.data.pair_tables import joined_text
from latalign.errors import InputError, warn
from latalign.models.settings import Settings
from latalign.tables.table import Table
from latalign.text.tokenizer import MAX_TOKENS, count_tokens

TEXTS_IN_A_CHUNK = 5000


class Collection:
    """A table whose `text_columns` together hold one text a row."""

    def __init__(
        self, table: Table, text_columns: Sequence[int], labels: Sequence[Any] | None = None
    ) -> None:
        records = list(table.records())
        self.source, self.columns, self.rows = table.name, table.columns, [r for _, r in records]
        self.texts = [joined_text(row, text_columns) for row in self.rows]
        self.types = [table.types.get(name) for name in table.columns]
        self._unit, self._places = table.unit, labels or [number for number, _ in records]
        # A bare list of texts has no ids but the numbers of its lines, blank ones counted.
        is_list = len(table.columns) == 1 and not table.has_header
        self.labels = labels or (self._places if is_list else range(1, len(records) + 1))
        """What each row is called in results."""

    def __len__(self) -> int:
        return len(self.texts)

    def place(self, row: int) -> str:
        return f"{self.source}, {self._unit} {self._places[row]}"


class Distinct(NamedTuple):
    """Each text once, in order of appearance, so that copies cost nothing and crowd nothing out."""

    texts: list[str]
    rows: list[list[int]]
    lengths: Array
    """In tokens."""


def distinct_texts(collection: Collection, settings: Settings, skip_long: bool) -> Distinct:
    """Leaves out empty texts, and over-long ones if asked to, with a warning."""
    rows_of: dict[str, list[int]] = {}
    for row, text in enumerate(collection.texts):
        rows_of.setdefault(text, []).append(row)
    texts, rows = list(rows_of), list(rows_of.values())
    lengths = np.zeros(len(texts), np.int64)
    for start in range(0, len(texts), TEXTS_IN_A_CHUNK):
        chunk = slice(start, start + TEXTS_IN_A_CHUNK)
        lengths[chunk] = count_tokens(texts[chunk])
    # The ILP solver has a lower limit of its own.
    limit = getattr(settings, "token_limit", MAX_TOKENS)
    if settings.truncate and not skip_long:
        lengths = np.minimum(lengths, limit)
    empty, too_long = np.flatnonzero(lengths == 0), np.flatnonzero(lengths > limit)
    if len(too_long) and not skip_long:
        raise InputError(
            f"{collection.place(rows[too_long[0]][0])}: the text has {lengths[too_long[0]]:,} "
            f"tokens and the limit is {limit}; cut it with --truncate (truncate=True) or "
            "pass over it with --skip-long (skip_long=True)"
        )
    for left_out, cause in ((empty, "no text"), (too_long, f"more than {limit} tokens")):
        if count := sum(len(rows[index]) for index in left_out):
            first = collection.place(rows[left_out[0]][0])
            others = f" (and {count - 1:,} more like it)" if count > 1 else ""
            warn(f"{first} has {cause} and matches nothing{others}")
    kept = np.flatnonzero((lengths > 0) & (lengths <= limit))
    return Distinct([texts[k] for k in kept], [rows[k] for k in kept], lengths[kept])
