"""The kinds of value, and each written one way, so that equal things are equal strings."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from anyascii import anyascii
from cleanco.termdata import terms_by_type
from dateutil import parser as dates
from nicknames import NickNamer

from latalign.english import records as english
from latalign.pairs.sides import field_text

Kind: TypeAlias = Literal[
    "given name",
    "family name",
    "generation",
    "sex",
    "age",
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
    "version",
    "wording",
    "word",
]

_IDEOGRAPHS = "\u3400-\u9fff"
_TO_RESPELL = re.compile(f"[^\\x00-\\x7f{_IDEOGRAPHS}]+")
_WORD = re.compile(rf"[a-z0-9{_IDEOGRAPHS}]+(?:(?<=\d)\.\d+[a-z]*)*(?:[+#]+(?!\w)|-$)?")
"""With the marks of "C++" and "A-"."""
_JOINING_MARK = re.compile(r"['`]|(?<=\b[a-z])\.(?=[a-z]\b)")
_BETWEEN_INITIALS = re.compile(r"(?<=\b[a-z])[. ]+(?=[a-z]\b)")
_HYPHEN = re.compile(r"(?<=\w)(?!(?<=\d)/\d)[-/](?=\w)")
_LONG_WORD = re.compile(r"\b[a-z]{3,}\b")
_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"\d+(?:\.\d+)?|[+#]+")
_CURRENCY = r"([^\w\s.)]?|[A-Z]{3})"
AMOUNT = re.compile(rf"[-(]?{_CURRENCY}\s?-?(\.?\d(?:[\d,.' ]*\d)?)\s?{_CURRENCY}\)?")
_QUANTITY = re.compile(r"\d{1,4}[a-z]+|.*[.+#].*")
_EXTENSION = re.compile(r"(?<=\d)\s*(x|ext|#).*", re.IGNORECASE)
_HOUSE_NUMBER = re.compile(r"\b(?:\d{1,4}(?:[a-z]?|st|nd|rd|th)|^\d+|[a-z]\d{0,3}(?! \d[a-z]))\b")
_YEAR_FIRST = re.compile(r"(\d{4})([-/. ]?)(\d\d)\2(\d\d)(?:[T ]\d\d:.*)?")
_DATE_IN_PARTS = re.compile(r"(?=.*\d)\w{1,9}[-/., ]+\w{1,9}[-/., ]+\d{1,4}(?:[T ]\d\d?:.*)?")
LONGEST_VALUE = 2000
SHORTEST_CODE = 5
_DIGITS_OF_A_PHONE = 9
"""Those that are left of most numbers without the country's code and the zero that it replaces."""


class Aspect(NamedTuple):
    """One thing that is compared. A field has several if it is a full name, address or title."""

    field: int
    kind: Kind
    part: bool = False
    """Whether it is only a part of the field's value."""
    month_first: bool = False
    """How a date is read that could be in either order."""

    def key(self, value: str) -> str:
        """The value written one way; empty if it is missing."""
        plain = in_ascii(value[:LONGEST_VALUE])
        if "".join(_WORD.findall(plain)) in english.NO_VALUE:
            return ""
        if self.kind == "amount":
            return _amount(value)
        if self.kind == "date":
            return _date(plain, self.month_first)
        if self.part and self.kind in ("given name", "family name"):
            return _parts_of_name(plain)[self.kind == "family name"]
        return _KEYS.get(self.kind, _run_together)(plain)


@cache
def given_names() -> dict[str, frozenset[str]]:
    """For each known name, itself and the names that it is short for."""
    namer = NickNamer()
    names = {*namer.nickname_lookup, *namer.canonical_lookup}
    return {name: frozenset({name, *namer.canonicals_of(name)}) for name in names}


def in_ascii(value: str) -> str:
    """In lower-case ASCII, but for ideographs, of which many sound alike."""
    return _TO_RESPELL.sub(lambda found: anyascii(found[0]), value).lower()


def words_of(plain: str) -> list[str]:
    return _WORD.findall(_JOINING_MARK.sub("", plain))


def _run_together(plain: str) -> str:
    return "".join(words_of(plain))


def _name(plain: str) -> list[str]:
    """Without titles and "jr". The latter may also be all of a name."""
    words = [word for word in words_of(plain) if word not in english.TITLES]
    return [word for word in words if word not in english.GENERATIONS] or words


def _marks(plain: str, known: dict[str, str]) -> str:
    return " ".join(sorted({known[word] for word in words_of(plain) if word in known}))


def _parts_of_name(plain: str) -> tuple[str, str]:
    """The given names, with any "mrs", and the family name, of "Dr J. Fox" or "Fox, Jo"."""
    before, _, after = (words_of(_HYPHEN.sub("", part)) for part in plain.partition(","))
    sex = [english.SEX_OF_TITLE[w] for w in before + after if w in english.SEX_OF_TITLE]
    has_title = not english.TITLES.isdisjoint(before)
    before, after = (
        [w for w in words if w not in english.TITLES and w not in english.GENERATIONS]
        for words in (before, after)
    )
    given, family = (after, before) if after else (before[:-1], before[-1:])
    if len(before) == 1 and not (has_title or "," in plain) and before[0] in given_names():
        given, family = before, []
    return " ".join(given and given + sex[:1]), "".join(family[-1:])


@cache
def _legal_forms() -> frozenset[str]:
    forms = (words_of(form) for forms in terms_by_type.values() for form in forms)
    return frozenset(words[0] for words in forms if len(words) == 1) | {"pty"}


def has_legal_form(plain: str) -> bool:
    return not _legal_forms().isdisjoint(words_of(_BETWEEN_INITIALS.sub("", plain))[1:][-1:])


def _title(plain: str) -> str:
    return " ".join(word for word in words_of(_HYPHEN.sub("", plain)) if word not in ("the", "and"))


def _without_legal_form(plain: str) -> str:
    words = _title(_BETWEEN_INITIALS.sub("", plain)).split()
    while len(words) > 1 and words[-1] in _legal_forms():
        words.pop()
    return " ".join(words)


def _address(plain: str) -> str:
    return " ".join(english.ADDRESS_ABBREVIATIONS.get(word, word) for word in words_of(plain))


def _house_number(plain: str) -> str:
    """With the number or letter of the flat, and any point of the compass."""
    return " ".join(sorted(n.lstrip("0") for n in _HOUSE_NUMBER.findall(_address(plain))))


def _date(plain: str, month_first: bool) -> str:
    """As 19700305."""
    if found := _YEAR_FIRST.fullmatch(plain.upper()):
        return found[1] + found[3] + found[4]
    if _DATE_IN_PARTS.fullmatch(plain):
        try:
            first_is_day = not (month_first or plain[:4].isdigit())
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
    if not (found := AMOUNT.fullmatch(value)):
        return ""
    number = field_text("0" * found[2].startswith(".") + found[2])
    if not _NUMBER.fullmatch(number):
        number = re.sub(r"\D", ",", number)
    elif not float(number):
        # Zero is the usual way to have no price.
        return ""
    sign = "-" * ("-" in value or "(" in value)
    return f"{sign}{number} {found[1].strip('-(') or found[3]}".strip()


def _phone(plain: str) -> str:
    return "".join(_DIGITS.findall(_EXTENSION.sub("", plain)))[-_DIGITS_OF_A_PHONE:].lstrip("0")


def is_code(word: str) -> bool:
    return len(word) >= SHORTEST_CODE and not (word.isalpha() or _QUANTITY.fullmatch(word))


def _numbers(plain: str) -> str:
    words = (word for word in _title(plain).split() if not is_code(word))
    found = (field_text(n).lstrip("0") or "0" for word in words for n in _NUMBER.findall(word))
    return " ".join(sorted(found))


def _long_words(plain: str) -> str:
    return " ".join(_LONG_WORD.findall(_without_legal_form(plain)))


_KEYS: dict[Kind, Callable[[str], str]] = {
    "given name": lambda plain: " ".join(_name(plain)),
    "family name": lambda plain: "".join(_name(plain)),
    "generation": lambda plain: _marks(plain, english.GENERATIONS),
    "age": lambda plain: "".join(_DIGITS.findall(plain)[:1])[:4],
    "sex": lambda plain: english.SEXES.get(plain, ""),
    "email": str.strip,
    "phone": _phone,
    # A spreadsheet drops the zeros in front.
    "identifier": lambda plain: _run_together(plain).lstrip("0"),
    "model number": lambda plain: _run_together(plain).lstrip("0"),
    "code": lambda plain: _run_together(plain).lstrip("0"),
    "address": _address,
    "house number": _house_number,
    "organisation": _without_legal_form,
    "title": _title,
    "text": _without_legal_form,
    "model codes": lambda plain: " ".join(sorted(set(filter(is_code, _title(plain).split())))),
    "numbers": _numbers,
    "version": lambda plain: _marks(plain, english.EDITIONS | english.COLOURS),
    "words": _long_words,
    "wording": _long_words,
}
