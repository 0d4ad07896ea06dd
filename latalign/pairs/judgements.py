"""People's judgements of whether a source supports a text, and the spans that they marked."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from latalign.arrays import Array
from latalign.english.tables import SUPPORTED, UNSUPPORTED
from latalign.errors import InputError, blaming
from latalign.files import names
from latalign.files.cells import Cell, is_empty, text_of
from latalign.files.table import Table
from latalign.pairs.class_names import class_key
from latalign.pairs.dataset import Dataset, Label, Pairs, Target
from latalign.pairs.layout import Layout, describe_columns, find_column, named_columns
from latalign.pairs.pair_tables import PairTable
from latalign.pairs.sides import Sides

SUPPORT = Target("classification", classes=("unsupported", "supported"), ordered=True, positive=1)
COLUMNS = (("source",), ("text",))
SPANS = "spans"
SEPARATOR = " | "
"""Between the phrases in one cell."""

Marks: TypeAlias = tuple[tuple[int, int], ...] | None
"""The offsets of what is unsupported in a text. None if that is not known."""

_NAMED = dict.fromkeys(SUPPORTED, 1) | dict.fromkeys(UNSUPPORTED, 0)
_NAMED |= {f"not_{name}": 0 for name in SUPPORTED}
_ANSWERS = {"1": 1, "yes": 1, "pass": 1, "0": 0, "no": 0, "fail": 0}
_PASSAGE = re.compile(r"\w{3}[.!?]\s+\S|\n.|^\s*\{")
_OFFSETS = re.compile(r"\s*\d+[-:]\d+(?:[\s,;|]+\d+[-:]\d+)*\s*")


def marks_array(marks: Sequence[Marks]) -> Array:
    return np.fromiter(marks, object, len(marks))


def recognise(table: Table) -> bool:
    """Whether a table plainly holds texts, their sources and judgements, not pairs of sentences."""
    source, text, label = (find_column(table, name) for name in ("source", "text", "label"))
    if source is None or text is None or label is None:
        return False
    labels = {text_of(row[label]) for row in table.sample if not is_empty(row[label])}
    if len(_meanings(set(labels), "label", None)) < len(labels):
        return False
    passages = sum(bool(_PASSAGE.search(text_of(row[source]))) for row in table.sample)
    named = "unsupported" in map(class_key, labels)
    return named or find_column(table, SPANS) is not None or passages > len(table.sample) / 2


def sources_and_texts(table: Table, layout: Layout) -> PairTable:
    """Their order matters too much to guess: the columns are named, or are the model's own."""
    sides = []
    usual = (layout.trained and layout.trained.columns) or COLUMNS
    for given, own, plain in zip((layout.text_a, layout.text_b), usual, COLUMNS, strict=True):
        found = ([find_column(table, name) for name in each] for each in (own, plain))
        whole = [[k for k in each if k is not None] for each in found if None not in each]
        if not (given or whole):
            raise InputError(
                f"{table.name} has no column {plain[0]!r}: {describe_columns(table)}. "
                "Name the source's with --text-a COLUMN and the text's with --text-b COLUMN"
            )
        sides.append(named_columns(table, given) if given else whole[0])
    asked = named_columns(table, layout.question)[0] if layout.question else None
    question = find_column(table, "question") if asked is None else asked
    return PairTable(table, Sides(sides[0], sides[1], question=question))


def judged(
    pairs: Pairs,
    labels: Sequence[Label],
    column: str,
    positive: Label | None,
    spans: Sequence[Cell],
) -> Dataset:
    """`column` is the name of the labels, and `positive` the one that means supported, if given."""
    meanings = _meanings(set(labels), column, positive)
    for row, label in enumerate(labels):
        if label not in meanings:
            raise InputError(
                f"{pairs.place(row)}: cannot tell whether the label {label!r} means supported; "
                "use supported and unsupported, or 1 and 0"
            )
    supported = np.array([meanings[label] for label in labels], np.int64)
    marks: list[Marks] = []
    for row, (text, cell) in enumerate(zip(pairs.b, spans, strict=True)):
        with blaming(pairs.place(row)):
            found = tuple(_spans(cell, text))
        if found and supported[row]:
            raise InputError(
                f"{pairs.place(row)}: the label {labels[row]!r} means supported, "
                "but spans are marked as unsupported"
            )
        marks.append(found or None)
    return Dataset(pairs, supported, SUPPORT, marks=marks_array(marks))


def _meanings(labels: set[Label], column: str, positive: Label | None) -> dict[Label, int]:
    """1 or 0 for each label that is understood."""
    keys = {label: re.sub("[ -]", "_", class_key(label)) for label in labels}
    if positive is not None:
        if class_key(positive) not in map(class_key, labels):
            raise InputError(f"no row has the label {positive!r}, which --positive names")
        return {label: int(class_key(label) == class_key(positive)) for label in labels}
    # In a column named "hallucinated", yes means unsupported.
    turned = any(_NAMED.get(word) == 0 for word in names.words(column))
    meanings: dict[Label, int] = {}
    for label, key in keys.items():
        if key in _NAMED:
            meanings[label] = _NAMED[key]
        elif key in _ANSWERS:
            meanings[label] = _ANSWERS[key] ^ turned
    return meanings


def _spans(cell: Cell, text: str) -> Iterator[tuple[int, int]]:
    """From a JSON list, offsets such as "10-14 20-25", or phrases of the text between bars."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError):
            cell = json.loads(cell)
    items: Sequence[Any]
    if isinstance(cell, list):
        items = [cell] if cell and all(isinstance(item, int) for item in cell) else cell
    elif is_empty(cell):
        items = []
    elif _OFFSETS.fullmatch(written := text_of(cell)) and written.strip() not in text:
        items = [list(map(int, pair)) for pair in re.findall(r"(\d+)[-:](\d+)", written)]
    else:
        items = [phrase.strip() for phrase in written.split(SEPARATOR.strip()) if phrase.strip()]
    for item in items:
        yield from _places(item, text) if isinstance(item, str) else [_offsets(item, text)]


def _places(phrase: str, text: str) -> list[tuple[int, int]]:
    """Wherever the phrase stands, as whole words if it does so anywhere."""
    for pattern in (rf"(?<!\w){re.escape(phrase)}(?!\w)", re.escape(phrase)):
        if phrase and (found := [each.span() for each in re.finditer(pattern, text)]):
            return found
    raise InputError(f"the span {phrase!r} is not in the text")


def _offsets(item: Any, text: str) -> tuple[int, int]:
    ends = [item.get("start"), item.get("end")] if isinstance(item, dict) else item
    if not (isinstance(ends, list | tuple) and [type(end) for end in ends] == [int, int]):
        raise InputError(f"a span is a phrase of the text, or its start and end; not {item!r}")
    start, end = ends
    if not 0 <= start < end <= len(text):
        raise InputError(f"the span {start}-{end} is not within the text's {len(text)} characters")
    return start, end
