"""Labelled pairs from the files that users bring."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from latalign.english import tables as english
from latalign.errors import InputError, blaming, warn
from latalign.files import names
from latalign.files.cells import Cell, Row, is_empty, number_of, text_of
from latalign.files.input_file import InputFile
from latalign.files.profile import Column, profile
from latalign.files.table import Table, Tally
from latalign.pairs import judgements
from latalign.pairs.dataset import Dataset, Kind, Pairs, Target
from latalign.pairs.label_columns import infer_kind, label_column, read_labels
from latalign.pairs.labels import Meaning, labelled, pharaoh, target_of
from latalign.pairs.layout import Layout, find_column, named_column
from latalign.pairs.pair_tables import PairTable, pairs_in
from latalign.storage import PathLike

_MOST_TYPOS = 10
_TOTAL = re.compile(rf"\s*{english.TOTAL}\s*", re.IGNORECASE)


class LabelledFile(NamedTuple):
    data: Dataset
    label: str | None
    """The name of the label column, if it has one."""
    description: str
    """Which columns were used."""


def read_labelled(
    path: PathLike,
    layout: Layout,
    meaning: Meaning | Target,
    links: PathLike | None = None,
    usual_label: str | None = None,
) -> LabelledFile:
    """Read a file to learn from, or given a `Target`, one to measure against.

    `links` is a Pharaoh file with a line for each row, in place of a label column.
    `usual_label` is the label column if the file has it and the layout names none.
    """
    table = layout.read(path, pairs=True)
    if not table.size:
        raise InputError(f"{table.name} has a header but no rows")
    if links is not None:
        return _with_links_file(pairs_in(table, layout), links, meaning)
    judged = _holds_judgements(table, layout, meaning)
    file = (judgements.sources_and_texts if judged else pairs_in)(table, layout)
    are_classes = judged or meaning.classes or meaning.positive
    kind: Kind | None = meaning.kind or ("classification" if are_classes else None)
    others = [column for column in profile(table) if column.index not in file.sides.used]
    beside = (
        find_column(table, judgements.SPANS) if judged else _query_column(table, layout, others)
    )
    others = [column for column in others if column.index != beside]
    label = layout.label or (usual_label if usual_label in table.columns else None)
    classes = () if judged else meaning.classes or ()
    column = label_column(table, label, others, kind, classes)
    name = table.columns[column.index]
    description = f"{file.describe()}, the labels {name!r}"

    if kind == "alignment" or (kind is None and column.is_links):
        pairs, sure, possible = _gather(file, column.index, _possible_links(others, column))
        gold = [f"{pharaoh(x)} {pharaoh(y, '?')}" for x, y in zip(sure, possible, strict=True)]
        return LabelledFile(labelled(pairs, gold, _links_target(meaning)), name, description)
    pairs, cells, extras = _gather(file, column.index, beside)
    kept, labels = read_labels(pairs, cells, table, kind, classes)
    if not kept:
        raise InputError(f"{table.name} has no labels in the column {name!r}")
    pairs, extras = pairs.take(kept), [extras[row] for row in kept]
    if judged:
        positive = None if isinstance(meaning, Target) else meaning.positive
        data = judgements.judged(pairs, labels, name, positive, extras)
        marked = "" if beside is None else f", the marks {table.columns[beside]!r}"
        return LabelledFile(data, name, description + marked)

    ids = zip(extras, pairs.a, strict=True)
    queries: list[Hashable] = [text_of(cell).strip() or (text,) for cell, text in ids]
    if isinstance(meaning, Target):
        return LabelledFile(labelled(pairs, labels, meaning, queries), name, description)
    # An id that is named for a query says as much as a text that is.
    asked = beside is not None and names.mentions(table.columns[beside], ("query", "qid"))
    kind = kind or ("ranking" if layout.query_id else None)
    kind = kind or infer_kind(labels, column, file.names, queries, asked)
    with blaming(table.name):
        target = target_of(pairs, labels, replace(meaning, kind=kind))
    return LabelledFile(_checked(labelled(pairs, labels, target, queries), file), name, description)


def _holds_judgements(table: Table, layout: Layout, meaning: Meaning | Target) -> bool:
    if isinstance(meaning, Target):
        return meaning.classes == judgements.SUPPORT.classes and meaning.kind == "classification"
    if meaning.kind not in (None, "classification") or meaning.checked is False:
        return False
    unsaid = meaning == Meaning(meaning.kind) and not (layout.text_a or layout.text_b)
    return layout.query_id is None and (meaning.checked or (unsaid and judgements.recognise(table)))


def _gather(
    file: PairTable, first: int | None = None, second: int | None = None
) -> tuple[Pairs, list[Cell], list[Cell]]:
    """All the pairs but for totals, and the cells of two more columns."""
    table, totals = file.table, Tally()
    found: list[tuple[Cell, ...]] = []
    for number, a, b, row in file.read():
        if _is_total_of_records(row) if file.sides.fields else _is_total(a, b, row):
            totals.add(f"{table.source} {number}")
        else:
            found.append((number, a, b, *(k if k is None else row[k] for k in (first, second))))
    totals.warn("left out as a total")
    lines, firsts, seconds, cells, more = ([row[k] for row in found] for k in range(5))
    named = (file.columns, file.question) if table.has_header else (None, None)
    return Pairs(firsts, seconds, False, table.source, np.array(lines), *named), cells, more


def _is_total(a: str, b: str, row: Row) -> bool:
    """Whether this is a spreadsheet's sum or average, whose number is no label."""
    if (a and b) or ((a or b) and not _TOTAL.fullmatch(a or b)):
        return False
    return any(_TOTAL.fullmatch(text_of(cell)) for cell in row)


def _is_total_of_records(row: Row) -> bool:
    """Fields may hold sums of their own, so its one word must say so."""
    words = (text_of(cell) for cell in row if not is_empty(cell) and number_of(cell) is None)
    return bool(_TOTAL.fullmatch(next(words, ""))) and next(words, None) is None


def _query_column(table: Table, layout: Layout, columns: Sequence[Column]) -> int | None:
    if layout.query_id is not None:
        return named_column(table, layout.query_id)
    for column in columns:
        words = names.words(column.name)
        if words == ["qid"] or (words[1:] == ["id"] and words[0] in english.QUERY):
            return column.index
    return None


def _checked(data: Dataset, file: PairTable) -> Dataset:
    """Refuse pairs that teach nothing, point out likely typos, and fix the scale."""
    target, name = data.target, file.table.name
    for texts, column in zip((data.pairs.a, data.pairs.b), file.names, strict=True):
        if not any(map(str.strip, texts)):
            raise InputError(f"{name}: the column {column!r} has no texts")
    if target.kind == "classification":
        lone = [index for index, count in Counter(data.labels.tolist()).items() if count == 1]
        for index in lone[:3] if len(data) >= 20 else ():
            place = data.pairs.place(int(np.argmax(data.labels == index)))
            warn(f"{place}: this is the only row of the class {target.classes[index]!r}")
        return data
    low, high = float(data.labels.min()), float(data.labels.max())
    if low == high:
        raise InputError(f"{name}: every label is {low:g}, so there is nothing to learn")
    if target.kind != "similarity":
        return data
    ordered = np.argsort(data.labels)
    suspects = min(1 + len(data) // 50, _MOST_TYPOS)
    for row, rest in ((ordered[-1], ordered[:-suspects]), (ordered[0], ordered[suspects:])):
        if len(rest) >= 8 and 0 < 2.5 * np.ptp(data.labels[rest]) < high - low:
            place = data.pairs.place(row)
            warn(f"{place}: the label {data.labels[row]:g} is far from the others; is it a typo?")
    return replace(data, target=replace(target, scale=(low, high)))


def _possible_links(columns: Sequence[Column], sure: Column) -> int | None:
    """A second column of links: one named possible, or without a header, the next one."""
    for column in columns:
        follows = not column.name and column.index == sure.index + 1 and column.is_links
        if column.index != sure.index and (follows or "possible" in column.words):
            return column.index
    return None


def _links_target(meaning: Meaning | Target) -> Target:
    if meaning.kind not in (None, "alignment"):
        raise InputError(f"--links holds word alignments, but the task is {meaning.kind}")
    return Target("alignment", bool(meaning.symmetric))


def _with_links_file(file: PairTable, path: PathLike, meaning: Meaning | Target) -> LabelledFile:
    source, (pairs, *_) = InputFile(path), _gather(file)
    lines = list(source.lines())
    if len(lines) < len(pairs) or any(line.strip() for line in lines[len(pairs) :]):
        raise InputError(
            f"{source.name} has {len(lines):,} lines of links, "
            f"but {file.table.name} has {len(pairs):,} pairs"
        )
    in_links = replace(pairs, source=f"{source.name}, line", lines=np.arange(1, len(pairs) + 1))
    data = labelled(in_links, lines[: len(pairs)], _links_target(meaning))
    data = replace(data, pairs=replace(pairs, pretokenized=True))
    return LabelledFile(data, None, f"{file.describe()}, the links are in {source.name}")
