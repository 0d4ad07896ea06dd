"""Twin columns, such as left_title and right_title, as the fields of two records."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import permutations
from typing import NamedTuple

from latalign.english import tables as english
from latalign.errors import InputError
from latalign.files import names
from latalign.files.profile import Column
from latalign.pairs.fields import Fields
from latalign.pairs.origin import Origin
from latalign.pairs.sides import field_text

_MOST_COLUMNS_PAIRED = 200
# With another word these are fields: "phone number", "price index".
_IDS_ALONE = english.IDENTIFIER | {"row", "key", "pk"}
_JUDGEMENTS = (english.SCORE | english.PREDICTED | english.JUDGES).union(
    ("label", "labels", "judgement", "judgment")
)


class Twin(NamedTuple):
    a: Column
    b: Column
    stem: frozenset[str]
    """The words that their names share."""

    @property
    def is_plain(self) -> bool:
        """Whether the names say no more than "these are the two texts"."""
        return self.stem <= english.PLAIN_TEXT and (
            bool(self.stem) or (self.a.is_text and self.b.is_text)
        )

    @property
    def marks(self) -> tuple[int, str, str]:
        """Where the names differ, and the words that they have there."""
        both = zip(names.words(self.a.name), names.words(self.b.name), strict=True)
        return next((place, a, b) for place, (a, b) in enumerate(both) if a != b)


def is_id(words: Collection[str]) -> bool:
    """Whether a name of these words is that of an id, which says nothing about a record."""
    return bool(words) and (not english.ID.isdisjoint(words) or _IDS_ALONE.issuperset(words))


def twins(columns: Sequence[Column]) -> list[Twin]:
    """Every two columns that are named like text_a and text_b."""
    return [
        Twin(first, second, frozenset(stem))
        for first, second in permutations(columns[:_MOST_COLUMNS_PAIRED], 2)
        if (stem := names.twin_stem(first.name, second.name)) is not None
    ]


def twin_columns(columns: Sequence[Column], trained: Origin | None) -> tuple[list[Twin], list[str]]:
    """The twins for a model that was `trained` so, and the names of those that it cannot use."""
    every = twins(columns)
    fields, plain = _field_twins(every), [twin for twin in every if twin.is_plain][:1]
    if trained and trained.fields:
        known = [t for t in fields if known_field(field_name(t.a.name, t.b.name), trained.fields)]
        chosen = known or (fields if len(fields) == len(trained.fields) else plain or fields)
    else:
        chosen = (plain or fields) if trained else (fields or plain)
    return chosen, [c.name for twin in fields if twin not in chosen for c in (twin.a, twin.b)]


def _field_twins(every: Sequence[Twin]) -> list[Twin]:
    """The twins that hold what is compared: no ids, labels or copies of the others."""
    by_marks = defaultdict(list)
    for twin in every:
        by_marks[twin.marks[1:]].append(twin)

    # Of address_1_a, address_2_a, address_1_b and address_2_b, it is a and b that tell the sides.
    def fitness(marks: tuple[str, str]) -> tuple[bool, int, bool]:
        found = by_marks[marks]
        return any(twin.is_plain for twin in found), len(_apart(found)), not marks[0].isdigit()

    found = _apart(by_marks[max(by_marks, key=fitness)]) if by_marks else []
    plain = [twin.stem for twin in found if twin.is_plain and twin.stem]
    found = [
        twin
        for twin in found
        if not (is_id(twin.stem) or (twin.stem and twin.stem <= _JUDGEMENTS))
        and not any(stem < twin.stem and "parse" in twin.stem for stem in plain)
    ]
    return [twin for twin in found if not (twin.is_plain and _only_repeats(twin, found))]


def _apart(found: list[Twin]) -> list[Twin]:
    """Twins that share no column. If there is a choice, the later word tells the sides."""
    taken: set[int] = set()
    kept = []
    for twin in sorted(found, key=lambda twin: -twin.marks[0]):
        if taken.isdisjoint((twin.a.index, twin.b.index)):
            taken.update((twin.a.index, twin.b.index))
            kept.append(twin)
    return sorted(kept, key=lambda twin: twin.a.index)


def _only_repeats(twin: Twin, found: Sequence[Twin]) -> bool:
    """Whether each of its cells is some of the others joined, as in a sample from `match`."""
    others = [other.a.cells for other in found if other is not twin]
    for text, *values in zip(twin.a.cells, *others, strict=True):
        for value in sorted([*values, *map(field_text, values)], key=len, reverse=True):
            text = text.replace(value, "", 1)
        if text.strip():
            return False
    return bool(others and twin.a.values)


def field_name(first: str, second: str) -> str:
    """The name that two columns share, as it is written there; or else the first's."""
    stem = names.twin_stem(first, second)
    if not stem:
        return first
    marks = zip(names.words(first), names.words(second), strict=True)
    mark = next(a for a, b in marks if a != b)
    for found in reversed(list(re.finditer(rf"[\W_]?{re.escape(mark)}", first, re.IGNORECASE))):
        rest = (first[: found.start()] + first[found.end() :]).strip(" _-.:#")
        if names.words(rest) == stem:
            return rest.removesuffix(")") if "(" not in rest else rest
    return " ".join(stem)


def known_field(name: str, fields: Fields) -> str | None:
    """The one of `fields` that is `name` but for case and spacing."""
    alike = (field for field in fields if names.words(field) == names.words(name))
    return name if name in fields else next(alike, None)


def field_names(first: Sequence[str], second: Sequence[str], trained: Fields | None) -> Fields:
    """The fields that two lists of columns hold, for a model that was `trained` on some.

    There are none if each list is rather to be joined into one text.
    """
    if len(first) != len(second) or trained == ():
        return ()
    own = tuple(map(field_name, first, second))
    if trained is None:
        return () if len(own) == 1 else own if len(set(own)) == len(own) else tuple(first)
    known = tuple(filter(None, (known_field(name, trained) for name in own)))
    if len(set(known)) == len(own):
        return known
    if len(own) == 1:
        return ()
    by_place = len(own) == len(trained) and all(
        known_field(name, trained) in (None, field)
        for name, field in zip(own, trained, strict=True)
    )
    if not by_place:
        raise InputError(
            f"the model compares records with the fields {listed(trained)}, not {listed(own)}; "
            "name a column for each, in that order, with --text-a and --text-b"
        )
    return trained


def listed(fields: Sequence[str]) -> str:
    return ", ".join(map(repr, fields))
