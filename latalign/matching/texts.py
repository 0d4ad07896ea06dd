"""A collection of rows to match, and the distinct texts in it that can be matched."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from latalign.arrays import Array
from latalign.english.tables import TOTAL
from latalign.errors import InputError, warn
from latalign.files.cells import Row
from latalign.files.table import Table, Tally
from latalign.models.lengths import LengthWatch
from latalign.models.protocol import Model
from latalign.pairs.fields import Fields, RecordText, fields_of
from latalign.pairs.sides import field_text, joined_text
from latalign.text.forms import MAX_TOKEN_CHARACTERS
from latalign.text.tokenizer import MAX_TOKENS, count_tokens, long_token

Item = TypeVar("Item")

_TEXTS_COUNTED_AT_ONCE = 5000
_ONLY_AMOUNTS = re.compile(rf"(?i:{TOTAL} )?" r"(?:[^\w\s]{0,2}(?:\d{1,6}|\d+[.,]\d+)(?: |$)){1,8}")
"""A price or a total says nothing of what a row is."""


class Entry(NamedTuple):
    """One row of a collection."""

    number: int
    """From 0."""
    place: int
    """The table's own number for it, such as its line."""
    cells: Row
    text: str


Identity: TypeAlias = Callable[[Entry], Hashable]
"""What a candidate stands for: its own number, or its category."""


class Match(NamedTuple):
    query: Entry
    candidate: Entry
    rank: int
    """From 1, among the query's partners."""
    score: float


class Member(NamedTuple):
    row: Entry
    group: int
    """From 1, the largest group first."""
    size: int
    representative: Entry
    score: float | None
    """Against the representative; None for the representative itself."""


@dataclass(frozen=True)
class Collection:
    """A table whose `text_columns` together hold one text a row, or with `fields` one record."""

    table: Table
    text_columns: Sequence[Sequence[int]]
    """The columns of each field, none if it is missing. A plain text is one such list."""
    fields: Fields = ()
    labels: Sequence[Any] | None = None
    """What the rows are called, if not by their numbers."""

    def __len__(self) -> int:
        return self.table.size

    def __iter__(self) -> Iterator[Entry]:
        """The rows, read anew."""
        for number, (place, row) in enumerate(self.table.records()):
            cells = list(map(field_text, row)) if self.fields else row
            values = [joined_text(cells, columns) for columns in self.text_columns]
            text = RecordText(self.fields, values) if self.fields else values[0]
            yield Entry(number, place, row, text)

    @cached_property
    def _is_list(self) -> bool:
        return len(self.table.columns) == 1 and not self.table.has_header

    def label(self, entry: Entry) -> Any:
        """What a row is called in results."""
        if self.labels is not None:
            return self.labels[entry.number]
        # A bare list of texts has no ids but the numbers of its lines, blank ones counted.
        return entry.place if self._is_list else entry.number + 1

    def place(self, entry: Entry) -> str:
        return f"{self.table.source} {entry.place if self.labels is None else self.label(entry)}"


class Distinct(NamedTuple):
    """Each text once, in order of appearance, so that copies cost nothing and crowd nothing out."""

    texts: list[str]
    rows: list[list[Entry]]
    lengths: Array
    """In tokens."""
    left_out: list[Entry]

    def part(self, start: int, stop: int) -> "Distinct":
        return Distinct(self.texts[start:stop], self.rows[start:stop], self.lengths[start:stop], [])


class Screen:
    """Leaves out empty texts, and over-long ones if asked to, or else refuses those."""

    def __init__(self, model: Model, skip_long: bool) -> None:
        settings, self._watch = model.settings, LengthWatch(model)
        # The ILP solver has a lower limit of its own.
        self._limit = getattr(settings, "token_limit", MAX_TOKENS)
        self._cut = settings.truncate and not skip_long
        self._skip_long = skip_long

    def whole(self, collection: Collection, apart: Container[int] = ()) -> Distinct:
        """All the texts of a collection. The rows with the numbers `apart` are never copies."""
        distinct = self.distinct(collection, apart)
        for message in self._account_for(collection, distinct.left_out):
            warn(message)
        return distinct

    def survey(self, collection: Collection) -> tuple[int, float]:
        """As `whole`, but keeps only how many texts there are, and their mean length."""
        count = tokens = 0

        def left_out() -> Iterator[Entry]:
            nonlocal count, tokens
            for part in map(self.distinct, batched(collection, _TEXTS_COUNTED_AT_ONCE)):
                count, tokens = count + len(part.texts), tokens + int(part.lengths.sum())
                yield from part.left_out

        for message in self._account_for(collection, left_out()):
            warn(message)
        return count, tokens / max(count, 1)

    def distinct(self, entries: Iterable[Entry], apart: Container[int] = ()) -> Distinct:
        rows_of: dict[str | int, list[Entry]] = {}
        for entry in entries:
            key = entry.number if entry.number in apart else entry.text
            rows_of.setdefault(key, []).append(entry)
        texts, rows = [own[0].text for own in rows_of.values()], list(rows_of.values())
        counts = map(count_tokens, batched(texts, _TEXTS_COUNTED_AT_ONCE))
        lengths = np.concatenate([np.zeros(0, np.int64), *counts])
        if self._cut:
            lengths = np.minimum(lengths, self._limit)
        usable = (lengths > 0) & (lengths <= self._limit)
        if len(fields_of(texts)) > 1:
            usable &= [not _ONLY_AMOUNTS.fullmatch(text) for text in texts]
        if not self._cut:
            usable &= np.fromiter(map(long_token, texts), np.int64, len(texts)) == 0
        kept = np.flatnonzero(usable).tolist()
        self._watch.see([texts[k] for k in kept], lambda k: f"row {rows[kept[k]][0].number + 1}")
        left_out = sorted(entry for k in np.flatnonzero(~usable) for entry in rows[k])
        return Distinct([texts[k] for k in kept], [rows[k] for k in kept], lengths[kept], left_out)

    def _account_for(self, collection: Collection, left_out: Iterable[Entry]) -> list[str]:
        tallies: dict[str, Tally] = defaultdict(Tally)
        for entry in left_out:
            found = count_tokens([entry.text])[0] if entry.text else 0
            lack = "nothing but amounts" if found else "no text"
            limit, unit = self._limit, "tokens"
            if 0 < found <= limit:
                found, limit = long_token(entry.text), MAX_TOKEN_CHARACTERS
                unit = "characters in one token"
            if found and not self._skip_long:
                raise InputError(
                    f"{collection.place(entry)}: the text has {found:,} {unit} and the limit is "
                    f"{limit}; cut it with --truncate (truncate=True) or "
                    "pass over it with --skip-long (skip_long=True)"
                )
            tallies[f"more than {limit} {unit}" if found else lack].add(collection.place(entry))
        return [
            f"{tally.first} has {cause} and matches nothing"
            + f" (and {tally.count - 1:,} more like it)" * (tally.count > 1)
            for cause, tally in tallies.items()
        ]


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
