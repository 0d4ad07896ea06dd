"""The tables that matching gives: of matches, of groups, and of pairs to label."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from latalign.files.cells import Cell, is_empty, text_of
from latalign.matching.texts import Collection, Entry, Match, Member

EXPLANATION = ["reasons", "differences"]
BETWEEN_MEMBERS = "; "

_OF_A_MEMBER = ["group", "group_size", "representative", "score"]
_OF_A_GROUP = ["group", "group_size", "members", "other_values"]
_PREVIOUS = "previous_group"


class ResultTable(NamedTuple):
    columns: list[str]
    rows: Iterable[list[Any]]
    """Worked out as they are taken, and only once."""
    types: dict[str, Any]
    """Of the columns that were copied from an input that has types."""


def match_table(
    queries: Collection,
    candidates: Collection,
    matches: Iterable[tuple[Match, Sequence[str]]],
    explanation: list[str],
) -> ResultTable:
    """Each match comes with its cells for the `explanation` columns."""
    columns: list[str] = []
    types: dict[str, Any] = {}
    for side, collection in (("query", queries), ("candidate", candidates)):
        names = [f"{side}_{name}" for name in _renamed(collection.table.columns, ["row"])]
        columns += [f"{side}_row", *names]
        types |= _types(names, collection)
    rows = (
        [*_cells(queries, query), *_cells(candidates, candidate), rank, score, *why]
        for (query, candidate, rank, score), why in matches
    )
    return ResultTable([*columns, "rank", "score", *explanation], rows, types)


def group_table(
    collection: Collection,
    members: Iterable[tuple[Member, Sequence[str]]],
    explanation: list[str],
    previous: Mapping[int, int] | None,
) -> ResultTable:
    """`previous` has the earlier group of a row's number."""
    names, before = group_names(collection.table.columns), [_PREVIOUS] * (previous is not None)
    rows = (
        [
            *(*_cells(collection, row), group, size, row is representative, score, *why),
            *(() if previous is None else [previous.get(row.number)]),
        ]
        for (row, group, size, representative, score), why in members
    )
    columns = ["row", *names, *_OF_A_MEMBER, *explanation, *before]
    return ResultTable(columns, rows, _types(names, collection))


def merged_table(
    collection: Collection, members: Iterable[Member], id_column: int | None
) -> ResultTable:
    """A cell is the group's commonest value, or of those the representative's or else the first.

    An initial or other start gives way to an equally common full value.
    Every other value is listed, but for the ids, which are the `members`.
    """
    names = _renamed(collection.table.columns, ["row", *_OF_A_GROUP])

    def merged(group: int, rows: list[Entry]) -> list[Any]:
        cells, others = [], []
        for k, name in enumerate(names):
            written: dict[str, Cell] = {}
            counts = Counter[str]()
            for cell in (row.cells[k] for row in rows if not is_empty(row.cells[k])):
                written.setdefault(text := text_of(cell).strip(), cell)
                counts[text] += 1
            ranked = sorted(counts, key=lambda text: (-counts[text], _is_short_for(text, counts)))
            cells.append(written[ranked[0]] if ranked else rows[0].cells[k])
            others += [f"{name}: {text}" for text in ranked[1:] if k != id_column]
        ids = (collection.label(row) if id_column is None else row.cells[id_column] for row in rows)
        listed = (BETWEEN_MEMBERS.join(own) for own in (map(text_of, ids), others))
        return [collection.label(rows[0]), *cells, group, len(rows), *listed]

    groups = groupby(members, lambda member: member.group)
    rows = (merged(group, [member.row for member in own]) for group, own in groups)
    return ResultTable(["row", *names, *_OF_A_GROUP], rows, _types(names, collection))


def _is_short_for(text: str, others: Iterable[str]) -> bool:
    start = text.rstrip(".").casefold()
    return start.isalpha() and any(
        len(other) > len(text) and other.casefold().startswith(start) for other in others
    )


def group_names(columns: Sequence[str]) -> list[str]:
    """What a table's own columns are called in its groups."""
    return _renamed(columns, ["row", *_OF_A_MEMBER, *EXPLANATION, _PREVIOUS])


def sample_names(columns: Sequence[str]) -> list[str]:
    """What a table's own columns are called in a sample, before their "_a" or "_b"."""
    return _renamed(columns, ["row", "text"])


def sample_table(
    queries: Collection,
    candidates: Collection,
    matches: Iterable[Match],
    paired: Iterable[tuple[int, int]],
) -> ResultTable:
    """Twin columns side by side, which `train` reads as fields; `paired` ones share a name.

    The model's score is left out, since it would sway whoever labels.
    """
    sides = (queries, candidates)
    names = [list(collection.table.columns) for collection in sides]
    for ours, theirs in paired:
        if queries.table.has_header and names[0][ours] not in (*names[1], "text"):
            names[1][theirs] = names[0][ours]
    copied = {}
    for side, (collection, suffix) in enumerate(zip(sides, "ab", strict=True)):
        whole_text = [index for own in collection.text_columns for index in own]
        for index, name in enumerate(sample_names(names[side])):
            # A column that is the whole text is there already, unless its name is worth keeping.
            if [index] != whole_text or (collection.table.has_header and name != "input_text"):
                copied[f"{name}_{suffix}"] = side, index
    stems = list(dict.fromkeys(name[:-2] for name in copied))
    copied = {n: copied[n] for stem in stems for n in (f"{stem}_a", f"{stem}_b") if n in copied}
    rows = (
        [
            *(queries.label(a), candidates.label(b), str(a.text), str(b.text)),
            *((a, b)[side].cells[index] for side, index in copied.values()),
            None,
        ]
        for a, b, *_ in matches
    )
    kinds = {n: sides[s].table.types.get(sides[s].table.columns[k]) for n, (s, k) in copied.items()}
    types = {name: kind for name, kind in kinds.items() if kind is not None}
    return ResultTable(["row_a", "row_b", "text_a", "text_b", *copied, "label"], rows, types)


def _cells(collection: Collection, entry: Entry) -> list[Any]:
    return [collection.label(entry), *entry.cells]


def _types(names: Sequence[str], collection: Collection) -> dict[str, Any]:
    table = collection.table
    own = zip(names, table.columns, strict=True)
    return {name: table.types[column] for name, column in own if column in table.types}


def _renamed(columns: Sequence[str], taken: Sequence[str]) -> list[str]:
    """The user's columns, with "input_" before any name that the results use."""
    names = list(columns)
    for index, name in enumerate(columns):
        if name in taken:
            while name in taken or name in names:
                name = f"input_{name}"
            names[index] = name
    return names
