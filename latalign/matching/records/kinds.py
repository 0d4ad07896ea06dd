"""What a column holds, and its values written one way, so that equal things are equal strings."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from anyascii import anyascii
from cleanco.termdata import terms_by_type
from dateutil import parser as dates
from nicknames import NickNamer

from latalign.english import records as english
from latalign.files.names import mentions
from latalign.pairs.sides import field_text

Kind: TypeAlias = Literal[
    "given name",
    "family name",
    "sex",
    "date",
    "identifier",
    "email",
    "phone",
    "code",
    "amount",
    "address",
    "house number",
    "organisation",
    "title",
    "text",
    "model number",
    "attribute",
    "model codes",
    "numbers",
    "words",
    "word",
]

_IDEOGRAPHS = "\u3400-\u9fff"
_TO_RESPELL = re.compile(f"[^\\x00-\\x7f{_IDEOGRAPHS}]+")
_WORD = re.compile(rf"[a-z0-9{_IDEOGRAPHS}]+(?:(?<=\d)\.\d+[a-z]*)*(?:[+#]+(?!\w)|-$)?")
"""With the marks of "C++" and "A-"."""
_JOINING_MARK = re.compile(r"['`]|(?<=\b[a-z])\.(?=[a-z]\b)")
_BETWEEN_INITIALS = re.compile(r"(?<=\b[a-z])[. ]+(?=[a-z]\b)")
_BETWEEN_ITEMS = re.compile(r"\w\s?[;|*]+\s?\w")
_HYPHEN = re.compile(r"(?<=\w)(?!(?<=\d)/\d)[-/](?=\w)")
_LONG_WORD = re.compile(r"\b[a-z]{3,}\b")
_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?|[+#]+")
_AMOUNT = re.compile(r"[-(]?([^\w\s]?|[A-Z]{3})\s?-?(\d(?:[\d,.' ]*\d)?)\s?([^\w\s)]?|[A-Z]{3})\)?")
_QUANTITY = re.compile(r"\d{1,4}[a-z]+|.*[.+#].*")
_EMAIL = re.compile(r"\S+@\S+\.\S+")
_PHONE = re.compile(r"(?=[+(0]|.*\d[ .-]\d{3}[ .-])[+(]*(?:\d[ ().-]*){9,15}")
_EXTENSION = re.compile(r"(?<=\d)\s*(x|ext|#).*", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})([-/. ]?)(\d\d)\2(\d\d)(?:[T ]\d\d:.*)?")
_DATE_IN_PARTS = re.compile(r"(?=.*\d)\w{1,9}[-/., ]+\w{1,9}[-/., ]+\d{1,4}(?:[T ]\d\d?:.*)?")
LONGEST_VALUE = 2000
_SHORTEST_CODE, _MOST_CHOICES = 5, 30
_DIGITS_OF_A_PHONE = 9
"""Those that are left of most numbers without the country's code and the zero that it replaces."""


class Aspect(NamedTuple):
    """One thing that is compared. A field has several if it is a full name, address or title."""

    field: int
    kind: Kind
    part: bool = False
    """Whether it is only a part of the field's value."""

    def key(self, value: str) -> str:
        """The value written one way; empty if it is missing."""
        plain = _plain(value[:LONGEST_VALUE])
        if "".join(_WORD.findall(plain)) in english.NO_VALUE:
            return ""
        if self.kind == "amount":
            return _amount(value)
        if self.part and self.kind in ("given name", "family name"):
            return _parts_of_name(plain)[self.kind == "family name"]
        return _KEYS.get(self.kind, _run_together)(plain)


def choose_aspects(names: Sequence[str], columns: Sequence[Sequence[str]]) -> list[Aspect]:
    """How to compare records, from the `names` of their `columns` and some of the values.

    They are people, or else known by one text: the name of an organisation, or a product's title.
    """
    filled = [[value[:LONGEST_VALUE] for value in own if value] for own in columns]
    aspects = [own for k, name in enumerate(names) for own in _aspects_of(k, name, filled[k])]
    usual = [own for own in aspects if len(filled[own.field]) > len(columns[own.field]) / 2]
    headed = [
        own.field
        for own in usual
        if own.kind in ("text", "word") and mentions(names[own.field], english.TITLE_HEADINGS)
    ]
    texts = [own.field for own in (*usual, *aspects) if own.kind == "text"]
    people = [names[own.field] for own in usual if own.kind == "given name"]
    are_contacts = headed and all(mentions(name, english.CONTACT_HEADINGS) for name in people)
    if (people and not are_contacts) or not (texts or headed):
        return aspects
    main = min([*headed, *texts], key=lambda field: field not in texts)
    firms = sum(_has_legal_form(_plain(value)) for value in filled[main])
    is_organisation = (
        firms > len(filled[main]) / 10
        or mentions(names[main], english.ORGANISATION_HEADINGS)
        or any(own.kind in ("address", "phone", "email") for own in aspects)
    )

    def of_a_thing(aspect: Aspect) -> Aspect:
        field, kind, _ = aspect
        if field == main:
            return Aspect(field, "organisation" if is_organisation else "title")
        if kind in ("given name", "family name"):
            return Aspect(field, "text")
        if not is_organisation and _is_attribute(names[field], kind, filled[field]):
            return Aspect(field, "attribute")
        return (
            Aspect(field, "model number")
            if kind == "identifier" and not is_organisation
            else aspect
        )

    parts: list[Kind] = ["model codes", "numbers", "words"]
    return [*dict.fromkeys(map(of_a_thing, aspects)), *(Aspect(main, kind, True) for kind in parts)]


def _is_attribute(name: str, kind: Kind, values: Sequence[str]) -> bool:
    """Whether the versions of a product differ in this column, as in size or colour."""
    is_choice = kind in ("word", "sex") and len(set(values)) <= _MOST_CHOICES
    is_named = mentions(name, english.VERSION_HEADINGS)
    return is_named or (is_choice and not mentions(name, english.LISTING_HEADINGS))


def _aspects_of(field: int, name: str, values: Sequence[str]) -> list[Aspect]:
    def share(test: Callable[[str], object], among: Iterable[str] = values) -> float:
        found = [bool(test(value)) for value in among]
        return sum(found) / max(len(found), 1)

    def whole(kind: Kind) -> list[Aspect]:
        return [Aspect(field, kind)]

    plain = [_plain(value) for value in values]
    distinct = list(dict.fromkeys(plain))
    length = sum(len(_words(value)) for value in plain) / max(len(plain), 1)
    if share(_EMAIL.fullmatch) > 0.5:
        return whole("email")
    if share(_is_date, plain[:: 1 + len(plain) // 200]) > 0.7:
        return whole("date")
    if share(_BETWEEN_ITEMS.search) > 0.2:
        return whole("text")
    if share(_is_mostly_digits, plain) > 0.6 and share(_is_address, plain) < 0.3:
        return whole(_kind_of_digits(name, values, share))
    if share(english.SEXES.__contains__, plain) > 0.8:
        return whole("sex")
    if share(_is_address, plain) > 0.4 and len(distinct) >= min(len(plain) / 10, _MOST_CHOICES):
        return [Aspect(field, "address"), Aspect(field, "house number", part=True)]
    is_given = mentions(name, english.GIVEN_NAME_HEADINGS)
    is_name = is_given != mentions(name, english.FAMILY_NAME_HEADINGS)
    if is_name and length < 1.7 and share(_DIGITS.search) < 0.5:
        return whole("given name" if is_given else "family name")
    known = share(lambda v: _parts_of_name(v)[0].partition(" ")[0] in given_names(), plain)
    if length < 1.7:
        if known > 0.3 and len(distinct) > min(len(plain) / 2, 50):
            return whole("given name")
        if share(_DIGITS.search, plain) > 0.6:
            return whole(_kind_of_digits(name, values, share))
        return whole("word")
    if length < 3.5 and known > 0.3 and share(_has_legal_form, plain) < 0.1:
        return [Aspect(field, "given name", part=True), Aspect(field, "family name", part=True)]
    return whole("text")


def _kind_of_digits(name: str, values: Sequence[str], share: Callable[..., float]) -> Kind:
    if mentions(name, english.PHONE_HEADINGS) or share(_PHONE.fullmatch) > 0.5:
        return "phone"
    is_number = share(_AMOUNT.fullmatch) > 0.8
    has_decimals = share(lambda value: not value.isdigit() and "-" not in value) > 0.3
    if is_number and (has_decimals or mentions(name, english.AMOUNT_HEADINGS)):
        return "amount"
    spaced = share(re.compile(r"[a-z]\w{1,3} \d\w\w", re.IGNORECASE).fullmatch)
    if mentions(name, english.POSTCODE_HEADINGS) or spaced > 0.3:
        return "code"
    return "identifier" if share(lambda value: len(value) > _SHORTEST_CODE) > 0.6 else "code"


@cache
def given_names() -> dict[str, frozenset[str]]:
    """For each known name, itself and the names that it is short for."""
    namer = NickNamer()
    names = {*namer.nickname_lookup, *namer.canonical_lookup}
    return {name: frozenset({name, *namer.canonicals_of(name)}) for name in names}


def _plain(value: str) -> str:
    """In lower-case ASCII, but for ideographs, of which many sound alike."""
    return _TO_RESPELL.sub(lambda found: anyascii(found[0]), value).lower()


def _words(plain: str) -> list[str]:
    return _WORD.findall(_JOINING_MARK.sub("", plain))


def _run_together(plain: str) -> str:
    return "".join(_words(plain))


def _parts_of_name(plain: str) -> tuple[str, str]:
    """The given names, with any "jr", and the family name, of "Dr J. Fox" or "Fox, Jo"."""
    before, _, after = (_words(_HYPHEN.sub("", part)) for part in plain.partition(","))
    generation = [english.GENERATIONS[w] for w in before + after if w in english.GENERATIONS]
    has_title = not english.TITLES.isdisjoint(before)
    before, after = (
        [w for w in words if w not in english.TITLES and w not in english.GENERATIONS]
        for words in (before, after)
    )
    given, family = (after, before) if after else (before[:-1], before[-1:])
    if len(before) == 1 and not (has_title or "," in plain) and before[0] in given_names():
        given, family = before, []
    return " ".join(given + generation), "".join(family[-1:])


@cache
def _legal_forms() -> frozenset[str]:
    forms = (_words(form) for forms in terms_by_type.values() for form in forms)
    return frozenset(words[0] for words in forms if len(words) == 1) | {"pty"}


def _has_legal_form(plain: str) -> bool:
    return not _legal_forms().isdisjoint(_words(_BETWEEN_INITIALS.sub("", plain))[1:][-1:])


def _title(plain: str) -> str:
    return " ".join(word for word in _words(_HYPHEN.sub("", plain)) if word not in ("the", "and"))


def _without_legal_form(plain: str) -> str:
    words = _title(_BETWEEN_INITIALS.sub("", plain)).split()
    while len(words) > 1 and words[-1] in _legal_forms():
        words.pop()
    return " ".join(words)


def _is_mostly_digits(plain: str) -> bool:
    return 3 * sum(map(str.isdigit, plain)) >= len(_run_together(plain)) > 0


def _is_address(plain: str) -> bool:
    words = _words(plain)
    is_street = any(w in english.STREETS or w in english.STREETS.values() for w in words[1:])
    numbered = len(words) > 2 and words[0].isdigit() and words[-1].isalpha()
    return (is_street or numbered) and len(words) < 12


def _address(plain: str) -> str:
    return " ".join(english.ADDRESS_ABBREVIATIONS.get(word, word) for word in _words(plain))


def _is_date(plain: str) -> bool:
    key = _date(plain)
    return len(key) == 8 and "1000" < key < "2100" and key[4:6] <= "12" and key[6:] <= "31"


def _date(plain: str) -> str:
    """As 19700305. Where both orders are possible the day is first; the other is a variant."""
    if found := _YEAR_FIRST.fullmatch(plain.upper()):
        return found[1] + found[3] + found[4]
    if _DATE_IN_PARTS.fullmatch(plain):
        try:
            first_is_day = not plain[:4].isdigit()
            day = dates.parse(
                plain, default=datetime(1, 1, 1), dayfirst=first_is_day, ignoretz=True
            )
        except (ValueError, OverflowError):
            return _run_together(plain)
        # The library would choose the century by today's date.
        year = day.year if str(day.year) in plain else 1930 + (day.year - 30) % 100
        return f"{year:04}{day.month:02}{day.day:02}"
    return _run_together(plain)


def _amount(value: str) -> str:
    """As "-1234.5 €". The comma of "0,125" may mean two things, and so it stays."""
    if not (found := _AMOUNT.fullmatch(value)):
        return ""
    number = field_text(found[2])
    if not _NUMBER.fullmatch(number):
        number = re.sub(r"\D", ",", number)
    elif not float(number):
        # Zero is the usual way to have no price.
        return ""
    sign = "-" * ("-" in value or "(" in value)
    return f"{sign}{number} {found[1].strip('-(') or found[3]}".strip()


def _phone(plain: str) -> str:
    return "".join(_DIGITS.findall(_EXTENSION.sub("", plain)))[-_DIGITS_OF_A_PHONE:].lstrip("0")


def _is_code(word: str) -> bool:
    return len(word) >= _SHORTEST_CODE and not (word.isalpha() or _QUANTITY.fullmatch(word))


def _numbers(plain: str) -> str:
    words = (word for word in _title(plain).split() if not _is_code(word))
    return " ".join(
        sorted({field_text(n).lstrip("0") or "0" for word in words for n in _NUMBER.findall(word)})
    )


_KEYS: dict[Kind, Callable[[str], str]] = {
    "given name": lambda plain: " ".join(w for w in _words(plain) if w not in english.TITLES),
    "sex": lambda plain: english.SEXES.get(plain, ""),
    "date": _date,
    "email": str.strip,
    "phone": _phone,
    # A spreadsheet drops the zeros in front.
    "identifier": lambda plain: _run_together(plain).lstrip("0"),
    "model number": lambda plain: _run_together(plain).lstrip("0"),
    "code": lambda plain: _run_together(plain).lstrip("0"),
    "address": _address,
    "house number": lambda plain: " ".join([w for w in _words(plain) if w.isdigit()][:1]),
    "organisation": _without_legal_form,
    "title": _title,
    "text": _without_legal_form,
    "model codes": lambda plain: " ".join(sorted(set(filter(_is_code, _title(plain).split())))),
    "numbers": _numbers,
    "words": lambda plain: " ".join(_LONG_WORD.findall(_without_legal_form(plain))),
}
