"""Finding a file's label column, reading its cells, and telling the kind of task from them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from latalign.english import tables as english
from latalign.errors import InputError
from latalign.files import names
from latalign.files.cells import Cell, number_of, text_of
from latalign.files.profile import Column, profile
from latalign.files.table import Table, Tally
from latalign.pairs.class_names import class_key, distinct_classes, known_order
from latalign.pairs.dataset import Kind, Label, Pairs
from latalign.pairs.layout import describe_columns, named_column

_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)", re.IGNORECASE)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_OUT_OF = re.compile(r"(.+?)\s*/\s*(\d+)")
_NOT_THE_LABEL = english.IDENTIFIER | english.PREDICTED | {"max", "maximum", "date"}
_LABEL_NAME = (english.SCORE | english.CLASS) - {"category"}


def label_column(
    table: Table,
    given: str | None,
    columns: Sequence[Column],
    kind: Kind | None,
    classes: Sequence[Label],
) -> Column:
    """The `given` one; or of `columns` the only one named as labels are, or that holds such."""
    if given is not None:
        return profile(table)[named_column(table, given)]
    columns = [column for column in columns if not column.mentions(_NOT_THE_LABEL)]
    verdicts = [c for c in columns if c.words and c.words <= english.VERDICT]
    named = [c for c in columns if c.mentions(_LABEL_NAME)]
    named += [column for column in verdicts if _suits(column, kind, classes)]
    links = [column for column in columns if column.is_links or column.mentions(english.LINKS)]
    if kind == "alignment" or (kind is None and not named and any(c.is_links for c in links)):
        found = sorted(links, key=lambda c: ("possible" in c.words, not c.is_links))[:1]
    else:
        found = named or [c for c in columns if not (c.is_identifier or c.mentions(english.JUDGES))]
        narrowings: list[Callable[[Column], object]] = [
            # An empty label column is still the label column: its rows await their labels.
            lambda c: _suits(c, kind, classes) or (_is_called_label(c) and not c.values),
            _is_called_label,
            lambda c: c.distinct > 1,
            lambda c: not (c.words <= english.VAGUE_CLASS or c.mentions(english.JUDGES)),
            lambda c: named and all(c.words <= other.words for other in found),
            lambda c: not c.name and (c.is_numeric or known_order(set(c.values))),
        ]
        for holds in narrowings:
            found = list(filter(holds, found)) or found
    if len(found) != 1:
        option = "--label COLUMN" + (", or a file of them with --links" * (kind == "alignment"))
        raise InputError(
            f"{table.name}: cannot tell which column holds the labels; "
            f"{describe_columns(table)}. Name it with {option}"
        )
    return found[0]


def read_labels(
    pairs: Pairs, cells: Sequence[Cell], table: Table, kind: Kind | None, classes: Sequence[Label]
) -> tuple[list[int], list[Label]]:
    """The rows that have a label, and those: numbers as numbers, names without stray spaces.

    A mark such as "-" or "n/a" means no label, unless it may well be a class.
    """
    texts = [str(c) if isinstance(c, float) else " ".join(text_of(c).split()) for c in cells]
    counts, given = Counter(filter(None, texts)), set(map(class_key, classes))
    unknown = [text for text in counts if class_key(text) not in given]
    for text in filter(_NOT_FINITE.fullmatch, unknown):
        raise InputError(
            f"{pairs.place(texts.index(text))}: the label is {text}, not a finite number; "
            "leave the cell empty if the row has no label"
        )
    marks = {t for t in unknown if t.casefold() in english.NO_VALUE | english.NOT_YET_LABELLED}
    numbers = _numbers(rest := [text for text in counts if text not in marks])
    # Among scores a name is a mistake, which an error will name.
    are_scores = (
        kind != "classification" and 2 * sum(map(counts.__getitem__, numbers)) > counts.total()
    )
    values: dict[str, Label]
    if numbers and (len(numbers) == len(rest) or are_scores):
        _check_commas(pairs, texts, list(numbers), table)
        values = {text: numbers.get(text, text) for text in rest}
    else:
        familiar = len(found := distinct_classes(rest)) > 1 and known_order(found.values())
        unlabelled = marks if given else {m for m in marks if familiar and m.casefold() != "none"}
        unlabelled |= {mark for mark in marks if mark.casefold() in english.NOT_YET_LABELLED}
        values = {text: text for text in counts if text not in unlabelled}
        values |= {t: c for t, c in zip(texts, cells, strict=True) if isinstance(c, bool)}
    if without := [row for row, text in enumerate(texts) if text not in values]:
        Tally(len(without), pairs.place(without[0])).warn("with no label left out as unlabelled")
    kept = [row for row, text in enumerate(texts) if text in values]
    return kept, [values[texts[row]] for row in kept]


def infer_kind(
    labels: Sequence[Label],
    column: Column,
    text_names: tuple[str, str],
    queries: Sequence[Hashable],
    has_query_ids: bool,
) -> Kind:
    classes = list(distinct_classes(labels).values())
    numeric = sum(number_of(label) is not None for label in labels) > len(labels) / 2
    keys = set(map(class_key, classes))
    binary = keys in ({"0", "1"}, {"-1", "1"}) or (
        len(classes) == 2 and not numeric and known_order(classes) is not None
    )
    graded = numeric and column.mentions(frozenset(("relevance", "rel")))
    first, second = text_names
    asked = names.mentions(first, english.QUERY) and names.are_directed(first, second)
    asked |= has_query_ids and names.role(first) not in ("reference", "model answer")
    if (binary or graded) and asked and _look_like_queries(labels, column, second, queries):
        return "ranking"
    if binary or not numeric:
        return "classification"
    few_codes = len(classes) <= 3 and all(isinstance(label, int) for label in classes)
    named_class = column.mentions(english.CLASS) and not column.mentions(english.SCORE)
    return "classification" if few_codes and named_class else "similarity"


def _look_like_queries(
    labels: Sequence[Label], column: Column, second: str, queries: Sequence[Hashable]
) -> bool:
    """Whether questions repeat with good and bad answers, and these are not students' answers."""
    grading = column.mentions(frozenset(("grade", "mark", "points")))
    if (
        grading
        or names.role(second) == "student's answer"
        or "wrong" in map(class_key, set(labels))
    ):
        return False
    seen = defaultdict(set)
    for query, label in zip(queries, labels, strict=True):
        seen[query].add(label)
    mixed = sum(len(seen[query]) > 1 for query in queries)
    return len(seen) > 1 and mixed >= len(labels) / 3


def _suits(column: Column, kind: Kind | None, classes: Sequence[Label]) -> bool:
    if known := set(map(class_key, classes)):
        return sum(class_key(value) in known for value in column.values) > len(column.values) / 2
    if kind == "similarity":
        return column.is_numeric
    if kind == "classification":
        return column.is_categorical and column.distinct <= 12
    return column.is_numeric or column.is_categorical


def _is_called_label(column: Column) -> bool:
    return "label" in column.words and column.words <= {"gold", "label"}


def _numbers(texts: Sequence[str]) -> dict[str, float | int]:
    """The texts that are numbers. 4/5 is 4 if all marks are out of 5, and otherwise 0.8."""
    fractions = {text: found for text in texts if (found := _OUT_OF.fullmatch(text))}
    shares = len({found[2] for found in fractions.values()}) > 1
    if shares and len(fractions) < len(texts):
        fractions = {}
    numbers: dict[str, float | int] = {}
    for text in texts:
        number = number_of(fractions[text][1] if text in fractions else text)
        if number is not None and shares and fractions:
            number /= int(fractions[text][2]) or math.nan
        if number is not None and math.isfinite(number):
            numbers[text] = int(number) if number.is_integer() else number
    return numbers


def _check_commas(pairs: Pairs, texts: list[str], numbers: Sequence[str], table: Table) -> None:
    """Refuse 1,250 where nothing else in the file says what its comma means."""
    with_commas = [text for text in numbers if "," in text]
    if with_commas and table.delimiter != ";" and all(map(_THOUSANDS.fullmatch, with_commas)):
        text = with_commas[0]
        raise InputError(
            f"{pairs.place(texts.index(text))}: the label {text} could be "
            f"{text.replace(',', '.')} or {text.replace(',', '')}; write it as one of those"
        )
