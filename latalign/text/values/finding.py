"""Finds the values in a stretch of text. What holds a digit and is not understood is a code."""

import re
import unicodedata
from functools import cache

from latalign.english import measures as english
from latalign.english.words import STOP_WORDS
from latalign.text.values import dates, quantities
from latalign.text.values import value as v
from latalign.text.values.numbers import VULGAR
from latalign.text.values.units import load_units, unit_named
from latalign.text.values.value import NO_UNIT, Unit, Value, any_of, listed

# One character for one, so that offsets hold.
_PLAIN = str.maketrans(
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "‐‑‒–−﹣"), ord("-"))
    | dict.fromkeys(map(ord, "\t\n\r\xa0\u2007\u2009\u202f"), ord(" "))
    | dict(zip(map(ord, "µ’”￥￡\u2126\u212a"), map(ord, "μ'\"¥£ΩK"), strict=True))
)
_DIGIT = re.compile(rf"[\d{VULGAR}⁰¹²³⁴-⁹₀-₉]")
# A symbol that is no ordinary punctuation belongs to the number that it touches.
_SYMBOL = r"""[^\w\s()\[\]{}"'.,;:!?|=*#§/\\`<>&@…«»“‘„—•·®™©+-]"""
_RUN = re.compile(
    rf"""(?:(?<![\w)])-(?=[\d.]))? {_SYMBOL}*+ (?:(?<![\w.])\.(?=\d))? [^\W_]++
    (?: (?: [-_/] | [.:](?=\d) | (?<=\d)(?:[,'*+]|\*\*|[eE^][-+])(?=\d) | {_SYMBOL}++ ) [^\W_]++ )*+
    (?:\(\w{{1,4}}\))*+ {_SYMBOL}*+""",
    re.VERBOSE,
)
_STEP = re.compile(r"no[ -]one\b|[^\W_]+|\S", re.IGNORECASE)
_GOES_ON = re.compile(rf"[^\W_]|[_/*+^,'][\d]|[-_/][A-Za-z]{{1,2}}\b|[-_/][A-Z]|\(\w\)|{_SYMBOL}")
_TO_DIGITS = re.compile(r"-(\d+)(-\d)?")
_RANGE = re.compile(r" ?[-x×] ?| (?:to|and|or|through|till|until|by) ", re.IGNORECASE)
_VERSION = re.compile(rf"{any_of(english.VERSION_WORDS)}\.? ?(?=\d)", re.IGNORECASE)
_BOUND_SIGN = re.compile(
    rf"(?<![-=])({any_of(sign for sign in quantities.BOUNDS if not sign[0].isalpha())}) ?(?=\w)"
)
_LAST_WORD = re.compile(r"(?:([^\W\d]+)|([#§])) ?$")
_SEPARATOR = re.compile(r"(?<=[^\W\d])[-_/ ]|(?<=\w)[-_/ ](?=[^\W\d])")
_CODE, _YEAR = Unit(v.CODE), Unit(v.PLAIN, 1, 0, v.DATE, 10_000)
_LONGEST_COUNT, _SHORTEST_SERIAL, _LONGEST_OPENER = 6, 9, 32
_WORDS = {
    word: (float(number), Unit(dimension))
    for dimension, table in (
        (v.WEEKDAY, english.WEEKDAYS),
        (v.CODE, dict.fromkeys(english.DOUBTFUL_RATES, 0)),
        (v.DAYS_AHEAD, english.DAYS_AHEAD),
        (v.CLOCK, {word: 60 * hour for word, hour in english.HOURS.items()}),
        (v.PLAIN, {word: n for word, n in english.ROMAN.items() if len(word) > 1}),
    )
    for word, number in table.items()
}
_NUMBER_WORDS = {*english.SMALL_NUMBERS, *english.SCALES, *english.ORDINALS, *english.FRACTIONS}
ANCHORS = frozenset({*_NUMBER_WORDS, *_WORDS, *english.MONTHS, *english.MEASURE_WORDS})
"""Without a digit, a value has one of these words, or is one unit as in "a week"."""


def _opening_phrases() -> list[str]:
    bounds = [phrase for own in english.BOUNDS.values() for phrase in listed(own)]
    return [*bounds, *english.SIGNS, *english.VERSION_WORDS, *load_units().signs, "a", "an", "per"]


@cache
def _openers() -> dict[str, tuple[str, ...]]:
    """For each word that may start a value, the ways in which that value may begin."""
    openers: dict[str, tuple[str, ...]] = {}
    for phrase in (*ANCHORS, *_opening_phrases()):
        first = phrase.split()[0]
        openers[first] = (*openers.get(first, ()), phrase)
    return openers


@cache
def value_words() -> tuple[set[str], set[str], set[str]]:
    """The other words that may open a value, close one, or stand inside one."""
    units = load_units()
    opening = _opening_phrases()
    closing = [phrase for own in english.BOUNDS_AFTER.values() for phrase in listed(own)]
    closing += [*units.by_name, *units.in_any_case, *english.HALVES_OF_DAY, "o'clock", "utc", "gmt"]
    closing += [*english.SHORT_SCALES, *english.MONEY_SCALES, "z"]
    first, last = ([p.lower().strip("$¥£.").split() for p in own] for own in (opening, closing))
    inside = {word for words in first + last for word in words}
    inside |= {*english.LINKING_WORDS.split(), *english.POWERS}
    return {words[0] for words in first if words}, {words[-1] for words in last if words}, inside


def find_values(text: str, around: int = 0) -> list[Value]:
    """In order. `around` says what stands before and after the text, in the bits of `value`."""
    if not text.isascii() or not text.isprintable():
        text = text.translate(_PLAIN)
    found: list[Value] = []
    place, timed, openers = 0, bool(dates.SIGN.search(text.lower())), _openers()
    while step := _STEP.search(text, place):
        (start, place), word = step.span(), step[0].lower()
        if text[place : place + 1] in " " and (word.isalpha() or word in ",.;:)"):
            ahead = text[start : start + _LONGEST_OPENER].lower()
            if not ahead.startswith(openers.get(word, ())):
                continue
        own = _around(text, start, around) if start else around
        if value := _read(text, start, word, own, timed):
            place = value.end
            if found and _RANGE.fullmatch(text, found[-1].end, start) and not value.bound:
                dates.share_with_range(found[-1], value)
                quantities.share_with_range(found[-1], value)
            value.written = value.written or _as_written(text[value.start : place])
            found.append(value)
    return found


def _around(text: str, start: int, outside: int) -> int:
    around = outside & v.BEFORE_WORD
    if not (last := _LAST_WORD.search(text, max(start - 16, 0), start)):
        return around
    if last[2]:
        return around | v.AFTER_LABEL | v.AFTER_CAPITAL * (last[2] == "§")
    kind = v.AFTER_STOP_WORD if last[1].lower() in STOP_WORDS else 0
    return around | v.AFTER_WORD | (kind or v.AFTER_CAPITAL * last[1][0].isupper())


def _read(text: str, start: int, word: str, around: int, timed: bool) -> Value | None:
    """Dates and times are slow to rule out, so `timed` says whether the text may hold any."""
    if word in _WORDS or word in english.MEASURE_WORDS:
        return _read_word(text, start, word, around)
    if not word.isdecimal() and (version := _VERSION.match(text, start)):
        return _read_code(text, start, version.end())
    # A timestamp's date runs on into its time.
    date = timed and dates.read_date(text, start, around)
    if date and (text[date.end : date.end + 1] == "T" or _ends_here(text, date)):
        return date
    if timed and (clock := dates.read_clock(text, start, around)) and _ends_here(text, clock):
        return clock
    if (quantity := quantities.read_quantity(text, start, around)) and _ends_here(text, quantity):
        return _named_or_counted(text, quantity, around)
    # A sign such as "<" bounds whatever follows it.
    sign = _BOUND_SIGN.match(text, start)
    if sign and (rest := _read(text, sign.end(), "", 0, timed)):
        rest.start, rest.bound = start, quantities.BOUNDS[sign[1]]
        return rest
    return _read_code(text, start, start)


def _ends_here(text: str, value: Value) -> bool:
    """Not if it is only the start of a code, such as 6204-ZZ, 3-1 or 020-7946-0123."""
    end, written = value.end, text[value.start : value.end]
    if end == len(text) or text[end] == " " or not _DIGIT.search(written.rsplit(" ", 1)[-1]):
        return True
    if value.unit is not NO_UNIT:
        # Its rate, or the other end of its range, may follow.
        return text[end] in "-/" or not _GOES_ON.match(text, end)
    if upper := _TO_DIGITS.match(text, end):
        return not upper[2] and (float(upper[1]) >= value.figure // 1 or "," in text[upper.end() :])
    rate = text[end] == "/" and quantities.read_quantity(text, end, 0)
    return bool(rate) or not _GOES_ON.match(text, end)


def _read_word(text: str, start: int, word: str, around: int) -> Value | None:
    end = start + len(word)
    if word in english.MEASURE_WORDS:
        count, name = english.MEASURE_WORDS[word]
        # "Once it is done" counts nothing.
        if word == "once" and end == len(text) and around & v.BEFORE_WORD:
            return None
        return Value(start, end, count, unit_named(name) or NO_UNIT)
    in_place = around & v.AFTER_WORD or end < len(text) or start
    if word in english.DOUBTFUL_DAYS and not (text[start].isupper() and in_place):
        return None
    return Value(start, end, *_WORDS[word], is_label=word in english.ROMAN)


def _named_or_counted(text: str, number: Value, around: int) -> Value:
    """Versions, serial numbers and padded ones are spelled, not counted: 3.10 is not 3.1."""
    written = text[number.start : number.end]
    if written[-2:] == "0s" and len(written) == len("1990s"):
        return Value(number.start, number.end, unit=_CODE)
    if number.unit is not NO_UNIT or not written[0].isdecimal():
        return number
    whole, point, part = written.partition(".")
    if written.isdecimal():
        if written[0] == "0" and len(written) > 2:
            number.unit = _CODE
        elif len(written) == 4 and 1500 <= number.figure < 2100:
            number.unit = _YEAR
        else:
            number.is_label = bool(around & v.AFTER_LABEL) or len(written) > _LONGEST_COUNT
    elif point and (whole + part).isdecimal() and number.figure % 1:
        if around & v.AFTER_CAPITAL and not _RANGE.match(text, number.end):
            number.unit = _CODE
        elif part[-1] == "0" and around & v.AFTER_WORD:
            number.unsure = 1 <= number.figure < 100 or not around & v.AFTER_STOP_WORD
    elif written[-2:-1] == ",":
        number.unsure = True
    return number


def _read_code(text: str, start: int, run_start: int) -> Value | None:
    run = _RUN.match(text, run_start)
    if not run or not _DIGIT.search(run[0]):
        return None
    return Value(start, run.end(), unit=_CODE, written=_as_written(run[0]))


def _as_written(written: str) -> str:
    """Case never tells two codes apart, nor does a hyphen, but for one between few digits."""
    if written.isdecimal():
        return written
    written = unicodedata.normalize("NFC", written).casefold()
    written = written if written.isalnum() else _SEPARATOR.sub("", written)
    digits = written.replace("-", "")
    is_serial = len(digits) >= _SHORTEST_SERIAL and written[0] != "-"
    return digits if is_serial else written
