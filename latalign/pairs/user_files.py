"""Labelled pairs from the files that users bring."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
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
from latalign.pairs.class_names import list_classes
from latalign.pairs.dataset import Dataset, Kind, Label, Pairs, Target
from latalign.pairs.fields import RecordText
from latalign.pairs.label_columns import as_scores, infer_kind, label_column, read_labels
from latalign.pairs.labels import infer_target, labelled
from latalign.pairs.layout import Layout, find_column, named_column
from latalign.pairs.pair_tables import PairTable, pairs_in
from latalign.storage import PathLike

_MOST_TYPOS = 10
_TOTAL = re.compile(rf"\s*{english.TOTAL}\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Meaning:
    """What the user says that the labels mean. The rest is inferred."""

    kind: Kind | None = None
    symmetric: bool | None = None
    classes: tuple[str, ...] | None = None
    positive: str | None = None
    checked: bool | None = None
    """Whether the labels say if a source supports a text."""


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
    *,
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
    label = layout.label or (usual_label if usual_label in table.columns else None)
    if links is None and _holds_judgements(table, layout, meaning):
        positive = meaning.positive if isinstance(meaning, Meaning) else None
        return _read_judgements(table, layout, positive, label)
    file = pairs_in(table, layout)
    if links is not None:
        return _with_links_file(file, links, meaning)
    target = meaning if isinstance(meaning, Target) else None
    kind = meaning.kind or ("classification" if meaning.classes or meaning.positive else None)
    others = [column for column in profile(table) if column.index not in file.sides.used]
    query = _query_column(file, layout, others)
    others = [column for column in others if column.index != query]
    column = label_column(table, label, others, kind, target)
    name = table.columns[column.index]
    description = f"{file.describe()}, the labels {name!r}"

    if kind == "alignment" or (kind is None and column.is_links):
        pairs, (sure, possible) = _gather(file, [column.index, _possible_links(others, column)])
        data = labelled(pairs, list(map(_links, sure, possible)), target or _links_target(meaning))
        return LabelledFile(data, name, description)

    pairs, labels, ids = _labelled_rows(file, column, query, meaning.classes or ())
    queries: Sequence[Hashable] = pairs.a
    if query is not None:
        queries = [text_of(cell).strip() or (a,) for cell, a in zip(ids, pairs.a, strict=True)]
    kind = kind or ("ranking" if layout.query_id is not None else None)
    # An id that is named for a query says as much as a text that is.
    asked = query is not None and names.mentions(table.columns[query], ("query", "qid"))
    kind = kind or infer_kind(labels, column, file.names, queries, asked)
    if kind != "classification":
        labels = as_scores(labels)
    if isinstance(meaning, Target):
        return LabelledFile(labelled(pairs, labels, meaning, queries), name, description)
    data = labelled(pairs, labels, _target(file, pairs, labels, kind, meaning), queries)
    for texts, text_name in zip((pairs.a, pairs.b), file.names, strict=True):
        if not any(map(str.strip, texts)):
            raise InputError(f"{table.name}: the column {text_name!r} has no texts")
    return LabelledFile(_checked(data, table.name), name, description)


def describe_target(target: Target) -> str:
    """The kind of task and what goes with it, in a few words."""
    parts: list[str] = [target.kind]
    if target.scale is not None:
        parts[0] += " from {:g} to {:g}".format(*target.scale)
    if target.classes:
        parts[0] += f" into {list_classes(target.classes)}"
    if target.positive is not None:
        parts.append(f"the positive class is {target.classes[target.positive]!r}")
    if target.kind in ("similarity", "classification"):
        parts.append("symmetric" if target.symmetric else "not symmetric")
    return "; ".join(parts)


def _holds_judgements(table: Table, layout: Layout, meaning: Meaning | Target) -> bool:
    if isinstance(meaning, Target):
        return meaning.classes == judgements.SUPPORT.classes and meaning.kind == "classification"
    if meaning.kind not in (None, "classification") or meaning.checked is False:
        return False
    unsaid = meaning == Meaning(meaning.kind) and not (layout.text_a or layout.text_b)
    return layout.query_id is None and (meaning.checked or (unsaid and judgements.recognise(table)))


def _read_judgements(
    table: Table, layout: Layout, positive: str | None, label: str | None
) -> LabelledFile:
    file, spans = judgements.sources_and_texts(table, layout), find_column(table, judgements.SPANS)
    others = [c for c in profile(table) if c.index not in (*file.sides.used, spans)]
    column = label_column(table, label, others, "classification", None)
    name = table.columns[column.index]
    pairs, labels, marks = _labelled_rows(file, column, spans, ())
    data = judgements.judged(pairs, labels, name, positive, marks)
    description = "{}: the sources are {!r}, the texts {!r}, the labels {!r}".format(
        table.name, *file.names, name
    )
    marked = "" if spans is None else f", the marks {table.columns[spans]!r}"
    return LabelledFile(data, name, description + marked)


def _gather(file: PairTable, columns: Sequence[int | None]) -> tuple[Pairs, list[list[Cell]]]:
    """All the pairs, and the cells of some more columns."""
    a: list[str] = []
    b: list[str] = []
    lines = []
    cells: list[list[Cell]] = [[] for _ in columns]
    totals = Tally()
    for pairs, rows in file.chunks():
        if found := [i for i, row in enumerate(rows) if _is_total(pairs.a[i], pairs.b[i], row)]:
            for total in found:
                totals.add(pairs.place(total))
            kept = np.setdiff1d(np.arange(len(rows)), found)
            pairs, rows = pairs.take(kept), [rows[index] for index in kept]
        a += pairs.a
        b += pairs.b
        lines.append(np.asarray(pairs.lines))
        for gathered, index in zip(cells, columns, strict=True):
            gathered += [None if index is None else row[index] for row in rows]
    totals.warn("left out as a total")
    named = (file.columns, file.question) if file.table.has_header else (None, None)
    return Pairs(a, b, False, file.table.source, np.concatenate(lines), *named), cells


def _is_total(a: str, b: str, row: Row) -> bool:
    """Whether this is a spreadsheet's sum or average, whose number is no label."""
    if isinstance(a, RecordText):
        words = (text_of(cell) for cell in row if not is_empty(cell) and number_of(cell) is None)
        return bool(_TOTAL.fullmatch(next(words, ""))) and next(words, None) is None
    if (a and b) or ((a or b) and not _TOTAL.fullmatch(a or b)):
        return False
    return any(_TOTAL.fullmatch(text_of(cell)) for cell in row)


def _query_column(file: PairTable, layout: Layout, columns: Sequence[Column]) -> int | None:
    if layout.query_id is not None:
        return named_column(file.table, layout.query_id)
    for column in columns:
        words = names.words(column.name)
        if words == ["qid"] or (words[1:] == ["id"] and words[0] in english.QUERY):
            return column.index
    return None


def _labelled_rows(
    file: PairTable, column: Column, other: int | None, classes: Sequence[Label]
) -> tuple[Pairs, list[Label], list[Cell]]:
    """The pairs that have a label, their labels, and their cells in one `other` column."""
    pairs, (cells, others) = _gather(file, [column.index, other])
    found = read_labels(pairs, cells, file.table, classes)
    kept = [row for row, label in enumerate(found) if label is not None]
    if not kept:
        name = file.table.columns[column.index]
        raise InputError(f"{file.table.name} has no labels in the column {name!r}")
    if left_out := len(found) - len(kept):
        Tally(left_out, pairs.place(found.index(None))).warn("with no label left out as unlabelled")
    return pairs.take(kept), [x for x in found if x is not None], [others[row] for row in kept]


def _target(
    file: PairTable, pairs: Pairs, labels: Sequence[Label], kind: Kind, meaning: Meaning
) -> Target:
    if kind != "classification" and (meaning.classes or meaning.positive):
        raise InputError(f"--classes and --positive are for classification, not {kind}")
    with blaming(file.table.name):
        return infer_target(
            pairs,
            labels,
            kind,
            directed=file.sides.are_directed(file.table.columns),
            symmetric=meaning.symmetric,
            classes=meaning.classes,
            positive=meaning.positive,
        )


def _checked(data: Dataset, name: str) -> Dataset:
    """Refuse labels that teach nothing, point out likely typos, and fix the scale."""
    target = data.target
    if target.kind == "classification":
        counts = Counter(data.labels.tolist())
        lone = [index for index, count in counts.items() if count == 1]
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


def _links(sure: Cell, possible: Cell) -> str:
    return f"{_pharaoh(sure)} {_pharaoh(possible).replace('-', '?')}"


def _pharaoh(cell: Cell) -> str:
    """JSON and Parquet may hold links as a list of [i, j]."""
    if not isinstance(cell, list):
        return text_of(cell)
    return " ".join("-".join(map(str, x)) if isinstance(x, list) else str(x) for x in cell)


def _links_target(meaning: Meaning | Target) -> Target:
    if meaning.kind not in (None, "alignment"):
        raise InputError(f"--links holds word alignments, but the task is {meaning.kind}")
    return meaning if isinstance(meaning, Target) else Target("alignment", bool(meaning.symmetric))


def _with_links_file(file: PairTable, path: PathLike, meaning: Meaning | Target) -> LabelledFile:
    source = InputFile(path)
    lines = list(source.lines())
    pairs, _ = _gather(file, [])
    if len(lines) < len(pairs) or any(line.strip() for line in lines[len(pairs) :]):
        raise InputError(
            f"{source.name} has {len(lines):,} lines of links, "
            f"but {file.table.name} has {len(pairs):,} pairs"
        )
    in_links = replace(pairs, source=f"{source.name}, line", lines=np.arange(1, len(pairs) + 1))
    data = labelled(in_links, lines[: len(pairs)], _links_target(meaning))
    data = replace(data, pairs=replace(pairs, pretokenized=True))
    return LabelledFile(data, None, f"{file.describe()}, the links are in {source.name}")
