"""The tables that matching gives: of matches, of groups, and of pairs to label."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from latalign.matching.groups import Member
from latalign.matching.partners import Match
from latalign.matching.texts import Collection, Entry

EXPLANATION = ["reasons", "differences"]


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
    collection: Collection, members: Iterable[tuple[Member, Sequence[str]]], explanation: list[str]
) -> ResultTable:
    added = ["group", "group_size", "representative", "score"]
    names = _renamed(collection.table.columns, ["row", *added, "reasons", *explanation])
    rows = (
        [*_cells(collection, row), group, size, row is representative, score, *why]
        for (row, group, size, representative, score), why in members
    )
    return ResultTable(["row", *names, *added, *explanation], rows, _types(names, collection))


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
        for index, name in enumerate(_renamed(names[side], ["row", "text"])):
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
