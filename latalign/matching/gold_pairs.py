"""Reading a table of known partners, whose two columns name rows by id, by number or by text."""

import re
from collections.abc import Callable, Hashable, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from latalign.english.tables import CLASS, IDENTIFIER
from latalign.errors import InputError
from latalign.files.cells import Cell, text_of
from latalign.files.names import mentions, words
from latalign.files.profile import profile
from latalign.files.table import Record, Table, Tally
from latalign.matching.fields import Note
from latalign.matching.text_columns import is_id
from latalign.matching.texts import Collection, Entry, Identity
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
    label = naming_columns(table)[1]
    records = [
        (n, row) for n, row in table.records() if label is None or label_of(table, n, row[label])
    ]
    if not records:
        raise InputError(f"{table.name} holds no known partners")
    found = read_pairs(table, records, queries, candidates, identity, note)
    unknown = Tally()
    for (number, _), (a, b) in zip(records, found, strict=True):
        could_be_header = not (table.has_header or a or b) and number == records[0][0]
        if not ((a and b) or could_be_header):
            unknown.add(f"{table.source} {number}")
    unknown.warn("of known partners with no such row, left out of the figures")
    return {(i, j) for a, b in found for i in a for j in b}


def read_pairs(
    table: Table,
    records: Sequence[Record],
    queries: Collection,
    candidates: Collection,
    identity: Identity,
    note: Note,
) -> list[tuple[list[Any], list[Any]]]:
    """For each of these `records` of the table, the queries and the candidates that it names."""
    columns = naming_columns(table)[0]

    def resolve(first: int, second: int) -> list[_Reference]:
        return [
            _reference(table.columns[k], [_key(row[k]) for _, row in records], collection, of)
            for k, collection, of in (
                (first, queries, lambda entry: entry.number),
                (second, candidates, identity),
            )
        ]

    def fit(order: list[int], sides: list[_Reference]) -> tuple[int, int]:
        """Where both ways round find as many rows, as numbers from 1 do, the names decide."""
        named = map(_is_named_after, (table.columns[k] for k in order), (queries, candidates))
        return min(side.found for side in sides), sum(named)

    orders = columns, columns[::-1]
    columns, sides = max(((order, resolve(*order)) for order in orders), key=lambda o: fit(*o))
    for k, side, collection in zip(columns, sides, (queries, candidates), strict=True):
        if not side.found:
            raise InputError(
                f"{table.name}: {table.columns[k]!r} names no row of {collection.table.name} "
                f"(it starts with {_key(records[0][1][k])!r}); give ids, row numbers or texts"
            )
        note(f"{table.name}: {table.columns[k]!r} is {side.what} of {collection.table.name}")
    a, b = (
        [list(side.rows.get(_key(row[k]), ())) for _, row in records]
        for k, side in zip(columns, sides, strict=True)
    )
    return list(zip(a, b, strict=True))


def naming_columns(table: Table) -> tuple[list[int], int | None]:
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


def label_of(table: Table, number: int, cell: Cell) -> bool | None:
    """None for a pair that is not yet labelled."""
    label = class_key(text_of(cell))
    if label and label not in ("yes", "no", "1", "0"):
        raise InputError(f"{table.source} {number}: the label must be yes or no, not {cell!r}")
    return label in ("yes", "1") if label else None


def _is_named_after(name: str, collection: Collection) -> bool:
    """As "shop_id" is after shops.csv, or after a table with a column of that name."""
    own = {word.removesuffix("s") for word in words(name)} - IDENTIFIER
    file = {word.removesuffix("s") for word in words(PurePath(collection.table.name).stem)}
    return bool(own & file) or words(name) in map(words, collection.table.columns)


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


def _key(cell: Cell) -> str:
    """A column of ids that has a gap is saved by pandas as 12.0, 13.0…"""
    return _POINT_ZERO.sub(r"\1", text_of(cell).strip())
