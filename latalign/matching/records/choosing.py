"""What each column holds, and what the rows are: people, organisations or products."""

import re
from collections.abc import Callable, Iterable, Sequence

from latalign.english import records as english
from latalign.english.tables import IDENTIFIER
from latalign.files.names import mentions
from latalign.matching.records.kinds import (
    AMOUNT,
    LONGEST_VALUE,
    SHORTEST_CODE,
    Aspect,
    Kind,
    given_names,
    has_legal_form,
    in_ascii,
    words_of,
)

_BETWEEN_ITEMS = re.compile(r"\w\s?[;|*]+\s?\w")
_EMAIL = re.compile(r"\S+@\S+\.\S+")
_PHONE = re.compile(r"(?=[+(0]|.*\d[ .-]\d{3}[ .-])[+(]*(?:\d[ ().-]*){9,15}")
_TWO_NUMBERS = re.compile(r"(\d\d?)[-/. ](\d\d?)[-/. ]")
_DIGIT = re.compile(r"\d")
_GIVEN_NAME, _DATE = Aspect(0, "given name", part=True), Aspect(0, "date")
_MOST_CHOICES = 30
"""A column with more values is no list to choose from, as sizes and colours are."""
_PARTS_OF_A_TITLE: tuple[Kind, ...] = ("model codes", "numbers", "words", "version")


def choose_aspects(
    names: Sequence[str], columns: Sequence[Sequence[str]], lists: int
) -> list[Aspect]:
    """How to compare records, from the `names` of their `columns` and some of the values.

    They are people, or else known by one text: the name of an organisation, or a product's title.
    """
    filled = [[value[:LONGEST_VALUE] for value in own if value] for own in columns]
    were_born = any(mentions(name, english.PERSONAL_HEADINGS) for name in names)
    aspects = [
        own for k, name in enumerate(names) for own in _aspects_of(k, name, filled[k], were_born)
    ]
    usual = [own for own in aspects if len(filled[own.field]) > len(columns[own.field]) / 2]
    headed = [
        own.field
        for own in usual
        if own.kind in ("text", "word") and mentions(names[own.field], english.TITLE_HEADINGS)
    ]
    people = [names[own.field] for own in usual if own.kind == "given name"]
    if people and not (headed and all(mentions(n, english.CONTACT_HEADINGS) for n in people)):
        return _of_people(aspects, names)
    texts = [
        own.field
        for own in (*usual, *aspects)
        if own.kind == "text" and not mentions(names[own.field], english.PLACE_HEADINGS)
    ]
    if not set(headed) & set(texts) and (found := _unknown_names(usual, filled)):
        aspects = [own._replace(kind=found.get(own.field, own.kind)) for own in aspects]
        return _of_people(aspects, names)
    if not (texts or headed):
        places = [own.field for own in aspects if own.kind == "address"]
        return aspects + [Aspect(field, "wording", part=True) for field in places[:1]]
    main = min([*headed, *texts], key=lambda field: field not in texts)
    aspects = _of_things(aspects, main, names, filled)
    coded = (
        sum(map(bool, map(own.key, filled[own.field])))
        for own in aspects
        if own.kind in ("model number", "model codes")
    )
    # Within one list without codes, only their words tell products apart, or bare names.
    if lists == 1 and max(coded) < len(columns[main]) / 3:
        is_bare = len(names) == 1 or Aspect(main, "title") in aspects
        aspects += [Aspect(main, "wording", part=True)] * is_bare
    return aspects


def _unknown_names(aspects: Sequence[Aspect], values: Sequence[Sequence[str]]) -> dict[int, Kind]:
    """In any language, a list that starts with two columns of many single words is of people."""
    first = [own for own in aspects if own.kind in ("word", "family name", "text")][:2]
    many = [own for own in first if len(set(values[own.field])) > _MOST_CHOICES]
    if sum(own.kind != "text" for own in many) < 2:
        return {}
    given, family = sorted(many, key=lambda own: own.kind != "word")
    return {given.field: "given name", family.field: "family name"}


def _of_people(aspects: Sequence[Aspect], names: Sequence[str]) -> list[Aspect]:
    """Only one full name is the person's. Another, such as their doctor's, is a text."""
    given = [own for own in aspects if own.kind == "given name"]
    first = min(
        given, key=lambda own: (own.part, mentions(names[own.field], english.CONTACT_HEADINGS))
    )
    others = {own.field for own in given if own.part and own != first}
    kept = dict.fromkeys(
        Aspect(own.field, "text") if own.field in others else own for own in aspects
    )
    named = dict.fromkeys(own.field for own in kept if own.kind in ("given name", "family name"))
    return [*kept, *(Aspect(field, "generation", part=True) for field in named)]


def names_companies(heading: str, values: Sequence[str]) -> bool:
    forms = [has_legal_form(in_ascii(value[:LONGEST_VALUE])) for value in values if value]
    return sum(forms) > len(forms) / 10 or mentions(heading, english.ORGANISATION_HEADINGS)


def _of_things(
    aspects: Sequence[Aspect], main: int, names: Sequence[str], values: Sequence[Sequence[str]]
) -> list[Aspect]:
    are_firms = names_companies(names[main], values[main]) or any(
        own.kind in ("address", "phone", "email") for own in aspects
    )

    def of_a_thing(aspect: Aspect) -> Aspect:
        field, kind, *_ = aspect
        if field == main:
            return Aspect(field, "organisation" if are_firms else "title")
        if kind in ("given name", "family name"):
            return Aspect(field, "text")
        if not are_firms and _is_attribute(names[field], kind, values[field]):
            return Aspect(field, "attribute")
        return Aspect(field, "model number") if kind == "identifier" and not are_firms else aspect

    parts = (Aspect(main, kind, part=True) for kind in _PARTS_OF_A_TITLE)
    return [*dict.fromkeys(map(of_a_thing, aspects)), *parts]


def _is_attribute(name: str, kind: Kind, values: Sequence[str]) -> bool:
    """Whether the versions of a product differ in this column, as in size or colour."""
    is_choice = kind in ("word", "sex") and len(set(values)) <= _MOST_CHOICES
    is_named = mentions(name, english.VERSION_HEADINGS)
    return is_named or (is_choice and not mentions(name, english.LISTING_HEADINGS))


def _aspects_of(field: int, name: str, values: Sequence[str], were_born: bool) -> list[Aspect]:
    def share(test: Callable[[str], object], among: Iterable[str] = values) -> float:
        found = [bool(test(value)) for value in among]
        return sum(found) / max(len(found), 1)

    def whole(kind: Kind) -> list[Aspect]:
        return [Aspect(field, kind)]

    plain = [in_ascii(value) for value in values]
    distinct = list(dict.fromkeys(plain))
    length = sum(len(words_of(value)) for value in plain) / max(len(plain), 1)
    if share(_EMAIL.fullmatch) > 0.5:
        return whole("email")
    if share(_is_date, plain[:: 1 + len(plain) // 200]) > 0.7:
        starts = [found.groups() for value in plain if (found := _TWO_NUMBERS.match(value))]
        lead = sum((int(second) > 12) - (int(first) > 12) for first, second in starts)
        return [Aspect(field, "date", month_first=lead > 0)]
    if mentions(name, english.AGE_HEADINGS) and share(str.isdigit) > 0.8:
        return whole("age")
    if share(lambda value: value.strip(".") in english.GENERATIONS, plain) > 0.6:
        return whole("generation")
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
    if is_name and length < 1.7 and share(_DIGIT.search) < 0.5:
        return whole("given name" if is_given else "family name")
    known = share(_starts_like_a_name, plain)
    if length < 1.7:
        if known > 0.3 and len(distinct) > min(len(plain) / 2, 50):
            return whole("given name")
        if share(_DIGIT.search, plain) > 0.6:
            return whole(_kind_of_digits(name, values, share))
        return whole("word")
    is_person = mentions(name, english.PERSON_HEADINGS) or (were_born and name.casefold() == "name")
    if length < 3.5 and (known > 0.3 or is_person) and share(has_legal_form, plain) < 0.1:
        return [Aspect(field, "given name", part=True), Aspect(field, "family name", part=True)]
    return whole("text")


def _kind_of_digits(name: str, values: Sequence[str], share: Callable[..., float]) -> Kind:
    is_id = mentions(name, english.IDENTITY_HEADINGS | IDENTIFIER)
    if mentions(name, english.PHONE_HEADINGS) or (share(_PHONE.fullmatch) > 0.5 and not is_id):
        return "phone"
    is_number = share(AMOUNT.fullmatch) > 0.8
    has_decimals = share(lambda value: not value.isdigit() and "-" not in value) > 0.3
    if is_number and (has_decimals or mentions(name, english.AMOUNT_HEADINGS)):
        return "amount"
    spaced = share(re.compile(r"[a-z]\w{1,3} \d\w\w", re.IGNORECASE).fullmatch)
    if mentions(name, english.POSTCODE_HEADINGS) or spaced > 0.3:
        return "code"
    is_varied = len(set(values)) > min(len(values) / 20, _MOST_CHOICES)
    is_long = share(lambda value: len(value) > SHORTEST_CODE) > 0.6
    return "identifier" if is_long and (is_varied or is_id) else "code"


def _starts_like_a_name(plain: str) -> bool:
    has_title = not english.SEX_OF_TITLE.keys().isdisjoint(words_of(plain)[:1])
    return has_title or _GIVEN_NAME.key(plain).partition(" ")[0] in given_names()


def _is_mostly_digits(plain: str) -> bool:
    return 3 * sum(map(str.isdigit, plain)) >= sum(map(len, words_of(plain))) > 0


def _is_address(plain: str) -> bool:
    words = words_of(plain)
    is_street = any(w in english.STREETS or w in english.STREETS.values() for w in words[1:])
    numbered = len(words) > 2 and words[0].isdigit() and words[-1].isalpha()
    return (is_street or numbered) and len(words) < 12


def _is_date(plain: str) -> bool:
    key = _DATE.key(plain)
    return len(key) == 8 and "1000" < key < "2100" and key[4:6] <= "12" and key[6:] <= "31"
