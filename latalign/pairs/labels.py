"""From labels as users give them to a `Dataset`, the same from Python and from files."""

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError, warn
from latalign.files.cells import Cell, text_of
from latalign.files.names import are_directed
from latalign.pairs.class_names import (
    class_target,
    distinct_classes,
    find_class,
    known_order,
    list_classes,
    merging_note,
    sound_symmetric,
)
from latalign.pairs.dataset import Dataset, GoldLinks, Kind, Label, Pairs, Target

_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?(e[-+]?\d+)?|True|False")
_LARGEST_LABEL = 1e50
"""A correlation multiplies four of them."""
_LINK = re.compile(r"([0-9]{1,9})([-?p])([0-9]{1,9})")


@dataclass(frozen=True)
class Meaning:
    """What the user says that the labels mean. The rest is inferred."""

    kind: Kind | None = None
    symmetric: bool | None = None
    classes: tuple[Label, ...] | None = None
    positive: Label | None = None
    checked: bool | None = None
    """Whether the labels say if a source supports a text."""


def target_of(pairs: Pairs, labels: Sequence[Label], meaning: Meaning) -> Target:
    """What to learn from these labels. Texts with different roles may not swap, by default."""
    _warn_of_numbers(pairs)
    if meaning.kind == "classification":
        target = class_target(pairs, labels, meaning.classes, meaning.positive)
        symmetric = sound_symmetric(target.classes)
    elif meaning.classes or meaning.positive:
        raise InputError(f"--classes and --positive are for classification, not {meaning.kind}")
    else:
        target = Target(meaning.kind or "similarity")
        symmetric = target.kind == "similarity"
    if meaning.symmetric not in (None, True, False):
        raise InputError(f"symmetric must be True, False or None, not {meaning.symmetric!r}")
    a, b = (
        " + ".join(side[:1] if pairs.fields else side) for side in pairs.text_columns or ((), ())
    )
    symmetric = symmetric and not (pairs.are_graded or are_directed(a, b))
    return replace(
        target, symmetric=symmetric if meaning.symmetric is None else bool(meaning.symmetric)
    )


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


def pharaoh(links: Cell, mark: str = "-") -> str:
    """Links as text, such as "0-0 1-2", also where they come as pairs of indices."""
    if not isinstance(links, Iterable) or isinstance(links, str):
        return text_of(links).replace("-", mark)
    return " ".join(
        mark.join(map(str, x)) if isinstance(x, list | tuple) else str(x) for x in links
    )


def labelled(
    pairs: Pairs,
    labels: Sequence[Label],
    target: Target,
    groups: Sequence[Hashable] | None = None,
) -> Dataset:
    """The pairs with their labels encoded for `target`. `groups` are a ranking's query ids."""
    if target.kind == "classification":
        return Dataset(pairs, _class_indices(pairs, labels, target.classes), target)
    if target.kind == "alignment":
        return Dataset(replace(pairs, pretokenized=True), _gold_links(pairs, labels), target)
    if target.kind == "similarity":
        return Dataset(pairs, _numbers(pairs, labels), target)
    numbers: dict[Hashable, int] = {}
    queries = [numbers.setdefault(q, len(numbers)) for q in (pairs.a if groups is None else groups)]
    return Dataset(pairs, _relevance(pairs, labels), target, np.array(queries, dtype=np.int64))


def _warn_of_numbers(pairs: Pairs) -> None:
    """A column of numbers in place of a text is usually the labels, or an id."""
    for index, (side, texts) in enumerate((("first", pairs.a), ("second", pairs.b))):
        if len(texts) and all(map(_NUMBER.fullmatch, texts)):
            named = f" ({', '.join(pairs.text_columns[index])})" if pairs.text_columns else ""
            warn(f"every {side} text{named} is a number; is that column the labels, or an id?")


def _numbers(pairs: Pairs, labels: Sequence[Label]) -> Array:
    numbers = np.empty(len(labels))
    for index, label in enumerate(labels):
        try:
            number = numbers[index] = float(label)
        except (ValueError, OverflowError):
            raise InputError(
                f"{pairs.place(index)}: the label {label!r} is not a number; "
                "leave it out if the pair has no label"
            ) from None
        if not math.isfinite(number):
            raise InputError(f"{pairs.place(index)}: the label is {label}, not a finite number")
        if abs(number) > _LARGEST_LABEL:
            raise InputError(
                f"{pairs.place(index)}: the label {number:g} is too large to compute with; "
                f"rescale the labels to lie within ±{_LARGEST_LABEL:g}"
            )
    return numbers


def _relevance(pairs: Pairs, labels: Sequence[Label]) -> Array:
    """Numbers as they are; names such as irrelevant and relevant by their order."""
    names = distinct_classes(labels)
    order = known_order(names.values()) if len(names) > 1 else None
    if order and any(isinstance(name, str) and name.strip()[:1].isalpha() for name in order):
        return _class_indices(pairs, labels, order).astype(np.float64)
    return _numbers(pairs, labels)


def _class_indices(pairs: Pairs, labels: Sequence[Label], classes: Sequence[Label]) -> Array:
    by_label: dict[Label, int] = {}
    spellings: list[list[Label]] = [[] for _ in classes]
    for label in dict.fromkeys(labels):
        if (index := find_class(label, classes)) is None:
            raise InputError(
                f"{pairs.place(labels.index(label))}: the label {label!r} is not one of the "
                f"classes {list_classes(classes)}"
            )
        by_label[label] = index
        spellings[index].append(label)
    if merged := [several for several in spellings if len(several) > 1]:
        warn(merging_note(merged))
    return np.array([by_label[label] for label in labels], dtype=np.int64)


def _gold_links(pairs: Pairs, labels: Sequence[Label]) -> Array:
    gold = np.empty(len(labels), dtype=object)
    for row, label in enumerate(labels):
        n, m = len(pairs.a[row].split()), len(pairs.b[row].split())
        sure: set[tuple[int, int]] = set()
        possible: set[tuple[int, int]] = set()
        for part in pharaoh(label).split():
            link = _LINK.fullmatch(part)
            if link is None:
                raise InputError(f"{pairs.place(row)}: {part!r} is not a link such as 0-1")
            i, j = int(link[1]), int(link[3])
            if i >= n or j >= m:
                raise InputError(
                    f"{pairs.place(row)}: the link {part} is outside texts of {n} and {m} words; "
                    "links count the words between spaces, from 0"
                )
            (sure if link[2] == "-" else possible).add((i, j))
        gold[row] = GoldLinks(frozenset(sure), frozenset(possible - sure))
    return gold
