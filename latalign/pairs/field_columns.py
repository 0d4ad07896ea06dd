"""Twin columns, such as left_title and right_title, as the fields of two records."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from latalign.english import tables as english
from latalign.english.records import IDENTITY_HEADINGS
from latalign.errors import InputError, warn
from latalign.files import names
from latalign.files.profile import Column
from latalign.pairs.fields import Fields
from latalign.pairs.sides import field_text

# With another word these are fields: "phone number", "price index".
_IDS_ALONE = english.IDENTIFIER | {"row", "key", "pk"}
_JUDGEMENTS = english.SCORE | english.PREDICTED | english.JUDGES | english.JUDGEMENT


class Twin(NamedTuple):
    a: Column
    b: Column
    stem: frozenset[str]
    """The words that their names share."""

    @property
    def name(self) -> str:
        return field_name(self.a.name, self.b.name)

    @property
    def is_plain(self) -> bool:
        """Whether the names say no more than "these are the two texts"."""
        return self.stem <= english.PLAIN_TEXT and (
            bool(self.stem) or (self.a.is_text and self.b.is_text)
        )


def twins(columns: Sequence[Column]) -> list[Twin]:
    """The columns named like text_a and text_b, by the two words that pair off the most."""

    def marked(mark: str) -> dict[tuple[str, ...], Column]:
        found = {}
        for column in columns:
            if mark in column.words and not column.name.isdigit():
                backwards = names.words(column.name)[::-1]
                backwards[backwards.index(mark)] = ""
                found[tuple(backwards)] = column
        return found

    pairings = (
        [Twin(first[key], second[key], frozenset(key) - {""}) for key in first if key in second]
        for first, second in (map(marked, marks) for marks in english.SIDES)
    )
    return max(pairings, key=lambda found: (any(twin.is_plain for twin in found), len(found)))


def compared_twins(columns: Sequence[Column], trained: Fields | None) -> list[Twin]:
    """Those to compare, for a model that was `trained` on some fields or on none."""
    every = twins(columns)
    fields = [t for t in every if not is_id(t.name, trained) and _is_field(t, every)]
    known = [twin for twin in every if known_field(twin.name, trained or ())]
    plain = [twin for twin in every if twin.is_plain][:1]
    as_fields = trained is None or len(fields) == len(trained)
    chosen = known or ((fields or plain) if as_fields else (plain or fields))
    if idle := [column.name for twin in fields if twin not in chosen for column in twin[:2]]:
        warn(f"the model was not trained on {listed(idle)}, so these are not used")
    elif chosen[1:]:
        warn_of_ids(twin.name for twin in every if twin not in chosen)
    return chosen


def is_id(name: str, trained: Fields | None = None) -> bool:
    """Whether it only labels a record, unlike a national id or a field that a model has learned."""
    words = set(names.words(name))
    if not words or words & IDENTITY_HEADINGS or known_field(name, trained or ()):
        return False
    return words <= _IDS_ALONE or bool(words & english.ID)


def warn_of_ids(unused: Iterable[str]) -> None:
    """One that says of what it is the id may well be shared by the two records."""
    if ids := [name for name in unused if is_id(name) and set(names.words(name)) - _IDS_ALONE]:
        warn(f"ids are not compared, so {listed(ids)} is left out; to compare it, rename it")


def _is_field(twin: Twin, every: Sequence[Twin]) -> bool:
    """Not a label, a text's parse, or the other twins joined, as in a sample from `match`."""
    if (twin.stem and twin.stem <= _JUDGEMENTS) or "parse" in twin.stem:
        return False
    others = [other.a.cells for other in every if other is not twin]
    if not (twin.is_plain and others and twin.a.values):
        return True
    for text, *values in zip(twin.a.cells, *others, strict=True):
        for value in sorted([*values, *map(field_text, values)], key=len, reverse=True):
            text = text.replace(value, "", 1)
        if text.strip():
            return True
    return False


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
    known = [known_field(name, trained) for name in own]
    if len(set(known) - {None}) == len(own):
        return tuple(filter(None, known))
    if len(own) == 1:
        return ()
    by_place = (name in (None, field) for name, field in zip(known, trained, strict=True))
    if len(own) != len(trained) or not all(by_place):
        raise InputError(
            f"the model compares records with the fields {listed(trained)}, not {listed(own)}; "
            "name a column for each, in that order, with --text-a and --text-b"
        )
    return trained


def listed(fields: Sequence[str]) -> str:
    return ", ".join(map(repr, fields))
