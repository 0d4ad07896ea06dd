"""Reading a table of known partners, whose two columns name rows by id, by number or by text."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from latalign.errors import InputError
from latalign.files.cells import Cell, text_of
from latalign.files.names import CLASS, IDENTIFIER, mentions, words
from latalign.files.profile import profile
from latalign.files.table import Table, Tally
from latalign.matching.fields import Note
from latalign.matching.partners import Identity
from latalign.matching.text_columns import is_id
from latalign.matching.texts import Collection, Entry
from latalign.pairs.class_names import class_key

_ROW_NUMBERS = (("query_row", "candidate_row"), ("row_a", "row_b"))
_POINT_ZERO = re.compile(r"\A(\d+)\.0\Z")
_LABELS = [[word] for word in CLASS - {"category", "class"}]


class _Reference(NamedTuple):
    """What one column of the known partners turned out to name."""

    what: str
    rows: dict[str, set[Hashable]]
    found: int


def read_gold(
    table: Table, queries: Collection, candidates: Collection, identity: Identity, note: Note
) -> set[tuple[Hashable, Hashable]]:
    """Pairs of a query's number and a candidate's identity."""
    columns, label = _columns(table)
    records = [
        (n, row) for n, row in table.records() if label is None or _is_yes(table, n, row[label])
    ]
    if not records:
        raise InputError(f"{table.name} holds no known partners")

    def resolve(first: int, second: int) -> list[_Reference]:
        return [
            _reference(table.columns[k], [_key(row[k]) for _, row in records], collection, of)
            for k, collection, of in (
                (first, queries, lambda entry: entry.number),
                (second, candidates, identity),
            )
        ]

    sides = resolve(*columns)
    if _found(sides) < len(records) and _found(swapped := resolve(*columns[::-1])) > _found(sides):
        sides, columns = swapped, columns[::-1]
    for k, side, collection in zip(columns, sides, (queries, candidates), strict=True):
        if not side.found:
            raise InputError(
                f"{table.name}: {table.columns[k]!r} names no row of {collection.table.name} "
                f"(it starts with {_key(records[0][1][k])!r}); give ids, row numbers or texts"
            )
        note(f"{table.name}: {table.columns[k]!r} is {side.what} of {collection.table.name}")
    pairs, unknown = set[tuple[Hashable, Hashable]](), Tally()
    for number, row in records:
        a, b = (side.rows.get(_key(row[k]), ()) for k, side in zip(columns, sides, strict=True))
        could_be_header = not (table.has_header or a or b) and number == records[0][0]
        if not ((a and b) or could_be_header):
            unknown.add(f"{table.source} {number}")
        pairs.update((i, j) for i in a for j in b)
    unknown.warn("of known partners with no such row, left out of the figures")
    return pairs


def _columns(table: Table) -> tuple[list[int], int | None]:
    """The two that name rows, and any that says whether they match."""
    names = table.columns
    if len(names) < 2:
        raise InputError(f"{table.name} needs two columns: a row, and its known partner")
    ids = [k for k, name in enumerate(names) if mentions(name, IDENTIFIER)]
    chosen = ids if len(ids) == 2 else [0, 1]
    for usual in _ROW_NUMBERS:
        if set(usual) <= set(names):
            chosen = list(map(names.index, usual))
    labels = [k for k, name in enumerate(names) if k not in chosen and words(name)[-1:] in _LABELS]
    return chosen, labels[-1] if labels else None


def _is_yes(table: Table, number: int, cell: Cell) -> bool:
    """A pair that is not yet labelled is not known to match."""
    label = class_key(text_of(cell)) or "no"
    if label not in ("yes", "no", "1", "0"):
        raise InputError(f"{table.source} {number}: the label must be yes or no, not {cell!r}")
    return label in ("yes", "1")


def _reference(
    name: str, wanted: Sequence[str], collection: Collection, of: Identity
) -> _Reference:
    """The first of the likely columns, or the rows' numbers, that holds the most of `wanted`."""
    columns, own = profile(collection.table), set(words(name))
    named = [column for column in columns if column.words and column.words <= own]
    ids = [column for column in columns if is_id(column)]
    # Small whole numbers would pass for row numbers by chance, so those need a name or no rival.
    readers: dict[str, Callable[[Entry], Cell]] = {}
    for column in [] if "row" in own else [*named, *ids, *columns]:
        if column in named + ids or not column.is_numeric:
            what = f"the column {collection.table.columns[column.index]!r}"
            readers[what] = lambda entry, k=column.index: entry.cells[k]  # type: ignore[misc]
    if "row" in own or not ids:
        readers["the row number"] = collection.label
    found: dict[str, dict[str, set[Hashable]]] = {what: {} for what in readers}
    keys = set(wanted) - {""}
    for entry in collection:
        for what, read in readers.items():
            if (key := _key(read(entry))) in keys:
                found[what].setdefault(key, set()).add(of(entry))
    references = (_Reference(w, rows, sum(k in rows for k in wanted)) for w, rows in found.items())
    return max(references, key=lambda reference: reference.found)


def _found(sides: Sequence[_Reference]) -> int:
    return min(side.found for side in sides)


def _key(cell: Cell) -> str:
    """A column of ids that has a gap is saved by pandas as 12.0, 13.0…"""
    return _POINT_ZERO.sub(r"\1", text_of(cell).strip())
