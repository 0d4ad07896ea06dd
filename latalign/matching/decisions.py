"""A reviewer's yes and no for some pairs of rows, read from a labelled sample or a list of ids."""

from collections.abc import Sequence
from typing import NamedTuple

from latalign.errors import InputError
from latalign.files.table import Table, Tally
from latalign.matching.earlier_rows import columns_in, find_rows, plain
from latalign.matching.fields import Note
from latalign.matching.gold_pairs import label_of, naming_columns, read_pairs
from latalign.matching.results import sample_names
from latalign.matching.text_columns import InputTable
from latalign.matching.texts import Collection, Distinct, Item


class Decision(NamedTuple):
    query: int
    candidate: int
    same: bool
    place: str
    """Where the file says so."""


def read_decisions(
    table: Table, sources: Sequence[InputTable], collections: Sequence[Collection], note: Note
) -> list[Decision]:
    """Of the rows' numbers. Pairs that have no label yet are passed over."""
    (first, second), label = naming_columns(table)
    if label is None:
        raise InputError(f"{table.name} needs a column `label` that says yes or no for each pair")
    labels = {n: label_of(table, n, row[label]) for n, row in table.records()}
    records = [(n, row) for n, row in table.records() if labels[n] is not None]
    twins = [_twins(table, source, side) for source, side in zip(_both(sources), "ab", strict=True)]
    if not records:
        return []
    if all(twins):
        # A sample has the rows themselves, which are found even if others have moved them.
        rows, sides = [row for _, row in records], []
        both = zip(_both(sources), _both(collections), twins, (first, second), strict=True)
        for source, collection, columns, k in both:
            names = collection.labels or range(1, len(collection) + 1)
            sides.append(
                [
                    [n for n in found if plain(names[n]) == plain(row[k])] or found[:1]
                    for found, row in zip(find_rows(source, columns, rows), rows, strict=True)
                ]
            )
        pairs = list(zip(*sides, strict=True))
    else:
        pairs = read_pairs(table, records, *_both(collections), lambda row: row.number, note)
    found: dict[tuple[int, int], Decision] = {}
    unknown, alone = Tally(), len(sources) == 1
    for (number, _), (ours, theirs) in zip(records, pairs, strict=True):
        place, same = f"{table.source} {number}", bool(labels[number])
        if not (ours and theirs):
            unknown.add(place)
        for i, j in ((i, j) for i in ours for j in theirs if i != j or not alone):
            i, j = sorted((i, j)) if alone else (i, j)
            if (other := found.setdefault((i, j), Decision(i, j, same, place))).same != same:
                raise InputError(f"{place}: this pair has the other label at {other.place}")
    unknown.warn("of decided pairs with no such row, left out")
    return list(found.values())


def between_texts(decisions: Sequence[Decision], a: Distinct, b: Distinct) -> list[Decision]:
    """With the indices of the distinct texts in place of the rows' numbers."""
    ours, theirs = (
        {rows[0].number: k for k, rows in enumerate(side.rows if decisions else ())}
        for side in (a, b)
    )
    found = []
    for decision in decisions:
        i, j = ours.get(decision.query), theirs.get(decision.candidate)
        if i is not None and j is not None:
            found.append(decision._replace(query=i, candidate=j))
        elif decision.same:
            raise InputError(
                f"{decision.place}: a row of this pair has no text that can be matched"
            )
    return found


def _both(items: Sequence[Item]) -> tuple[Item, Item]:
    return items[0], items[-1]


def _twins(table: Table, source: InputTable, side: str) -> dict[int, int]:
    found = columns_in(table, (f"{name}_{side}" for name in sample_names(source.table.columns)))
    names = source.table.columns
    # A sample has a row's whole text once.
    whole = [k for k, name in enumerate(names) if name == "text" or len(names) == 1]
    return dict(zip(whole, columns_in(table, [f"text_{side}"]).values(), strict=False)) | found
