"""Reads a number together with its bound, sign, currency and unit."""

import re
from functools import cache

from latalign.english import measures as english
from latalign.text.values import value as v
from latalign.text.values.numbers import read_number
from latalign.text.values.units import load_units, read_unit, unit_named
from latalign.text.values.value import NO_UNIT, Unit, Value, any_of, listed

_KINDS = "exact, more, at most, less, at least, either way, unequal, about, nearly"
BOUNDS, _BOUNDS_AFTER = (
    {phrase: listed(_KINDS).index(kind) for kind, own in table.items() for phrase in listed(own)}
    for table in (english.BOUNDS, english.BOUNDS_AFTER)
)
_BOUND_AFTER = re.compile(rf" ({any_of(_BOUNDS_AFTER)})(?! than)|\+(?!\w)", re.IGNORECASE)
_ONE = re.compile(r"(an?|per)(?= )|/", re.IGNORECASE)
_AGAIN_IN_DIGITS = re.compile(r" ?\((\d[\d,]*)\)")
_SCALE = re.compile(rf" ?({any_of(english.MONEY_SCALES)})(?!\w)", re.IGNORECASE)
_OF_A = re.compile(r"(?: of)? an?(?= )", re.IGNORECASE)
_AND_A_PART = re.compile(r" and (?=an? )", re.IGNORECASE)
_BETWEEN_PARTS = re.compile(r",? and | ?")
_PARTS = r"(?:(\d{1,4})%s ?)?"
_DURATION = re.compile(
    "P?" + _PARTS % "d" + "T?" + "".join(_PARTS % unit for unit in "hms") + r"(?<! )(?!\w)",
    re.IGNORECASE,
)
_SECONDS = (86_400, 3600, 60, 1)
_TOUCHING_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6}
_UNCOUNTED = frozenset(english.UNCOUNTED.split())


@cache
def _lead() -> re.Pattern[str]:
    """A hyphen is a sign only if it clings to what follows, and not to what went before."""
    return re.compile(
        rf"""(?=\d) | (?: (?<![-=])(?P<bound>{any_of(BOUNDS)})[ -]?? )? (?P<bracket>\()?
        (?P<sign> (?<![\w%)°"'])[-+] | {any_of(english.SIGNS)}\ )?
        (?: (?P<currency>{any_of(load_units().signs)})\ ? (?P<inner>[-(])? )? (?=[\w./])""",
        re.VERBOSE | re.IGNORECASE,
    )


def read_quantity(text: str, start: int, around: int) -> Value | None:
    if not (lead := _lead().match(text, start)):
        return None
    bound, bracket, sign, money, inner = lead.groups()
    currency = load_units().signs[money.lower()] if money else None
    if not (found := _read_measure(text, lead.end(), currency, bool(around & v.BEFORE_WORD))):
        return None
    minus = (sign or "+") != "+" or inner == "-"
    found.start, found.figure = start, -found.figure if minus else found.figure
    if bound:
        found.bound = BOUNDS[bound.lower()]
    elif after := _BOUND_AFTER.match(text, found.end):
        found.bound = _BOUNDS_AFTER[after[1].lower()] if after[1] else v.AT_LEAST
        found.end = after.end()
        if found.unit is NO_UNIT and (unit := read_unit(text, found.end, True)):
            found.unit, found.end = unit
    if bracket or inner == "(":
        return None if minus else _in_brackets(text, found, around)
    return found


def _in_brackets(text: str, found: Value, around: int) -> Value | None:
    """To an accountant they mean a loss. After a noun they may only be an aside."""
    inside, rest = text[found.start : found.end], text[found.end : found.end + 3]
    is_money = found.unit.dimension >= v.MONEY
    is_sum = found.unit is NO_UNIT and ("," in inside or "." in inside or 99 < found.figure < 1000)
    after_word = around & (v.AFTER_WORD | v.AFTER_STOP_WORD) == v.AFTER_WORD
    if rest[:1] != ")" or not (is_money or (is_sum and not rest[-1].isdecimal())):
        return None
    found.end += 1
    if after_word:
        found.unsure, found.is_aside = True, not around & v.AFTER_VERB
    else:
        found.figure = -found.figure
    return found


def _read_measure(text: str, start: int, currency: Unit | None, before_word: bool) -> Value | None:
    if currency is None and (duration := _read_duration(text, start)):
        return duration
    if not (number := read_number(text, start)):
        return None if currency else _read_one_unit(text, start)
    if number.unit is not NO_UNIT:
        return None if currency else number
    if number.end == len(text):
        number.unit = currency or NO_UNIT
        return number
    if again := _AGAIN_IN_DIGITS.match(text, number.end):
        agrees = float(again[1].replace(",", "")) == number.figure
        # "Sixty (30)" is one number with two readings, where "12 (30)" may be two numbers.
        if agrees or text[start].isalpha():
            number.end, number.unsure = again.end(), not agrees
    _add_short_scale(text, number, currency)
    of_a = _OF_A.match(text, number.end) if 0 < number.figure < 1 else None
    unit, end = read_unit(text, of_a.end() if of_a else number.end, before_word) or (NO_UNIT, 0)
    if currency:
        # In "$5 CAD" and "$5 million dollars", the name says which dollars.
        named = unit.dimension >= v.MONEY == currency.dimension and unit.size == 1
        number.unit = unit if named else currency
        number.end = end if named or unit == currency else number.end
    elif end:
        if text[number.end : end] == "m":
            unit = unit._replace(other_dimension=v.PLAIN, other_size=1e6)
        number.unit, number.end = unit, end
        _add_smaller_parts(text, number, before_word)
    return number


def _add_short_scale(text: str, number: Value, currency: Unit | None) -> None:
    if found := _SCALE.match(text, number.end):
        named, _ = read_unit(text, found.end(), True) or (NO_UNIT, 0)
        of_money = currency or max(named.dimension, named.other_dimension) >= v.MONEY
        scale = english.MONEY_SCALES[found[1].lower()]
        if of_money or found[0] in _TOUCHING_SCALES:
            number.figure, number.step = number.figure * scale, number.step * scale
            number.end, number.scale = found.end(), scale


def _read_one_unit(text: str, start: int) -> Value | None:
    """As in "a week", "per kg" and "ml/h"."""
    if not (one := _ONE.match(text, start)) or not (found := read_unit(text, one.end(), True)):
        return None
    unit, end = found
    name = text[one.end() : end].strip()
    is_rate = one[0].lower() == "per" or (one[0] == "/" and start > 0)
    if name in english.DOUBTFUL_UNITS or not (is_rate or is_countable(name.lower())):
        return None
    number = Value(start, end, 1.0, unit)
    _add_smaller_parts(text, number, True)
    return number


def is_countable(name: str) -> bool:
    is_word = len(name) > 3 or name == "day"
    return is_word and not name.endswith("s") and name not in _UNCOUNTED


def _add_smaller_parts(text: str, number: Value, before_word: bool) -> None:
    """Hours and then minutes, or feet and then inches, are one quantity."""
    unit = size = number.unit
    if number.end == len(text):
        return
    half = _AND_A_PART.match(text, number.end)
    if half and (part := read_number(text, half.end())) and part.figure < 1:
        number.figure, number.step, number.end = number.figure + part.figure, 0.0, part.end
        return
    while number.figure % 1 == 0 or size is not unit:
        gap = _BETWEEN_PARTS.match(text, number.end)
        if not gap or not (part := read_number(text, gap.end())) or part.unit is not NO_UNIT:
            return
        smaller, end = read_unit(text, part.end, False) or (NO_UNIT, 0)
        ratio = size.size / smaller.size
        is_part = ratio > 1 and abs(ratio - round(ratio)) < 1e-6 and 0 < part.figure < ratio
        if smaller.dimension != unit.dimension or not is_part:
            return
        number.figure += part.figure * smaller.size / unit.size
        number.step, number.end, size = part.step * smaller.size / unit.size, end, smaller


def _read_duration(text: str, start: int) -> Value | None:
    """As "2h 15m" and "PT2H", where an m is no metre."""
    found = _DURATION.match(text, start)
    if not found or not found.lastindex:
        return None
    parts = [(int(n), size) for n, size in zip(found.groups(), _SECONDS, strict=True) if n]
    is_iso = found[0][0] == "P" and ("T" in found[0] or found.lastindex == 1)
    if not is_iso and (len(parts) < 2 or not found[0][0].isdecimal()):
        return None
    seconds = sum(n * size for n, size in parts)
    return Value(start, found.end(), seconds, unit_named("s") or NO_UNIT, parts[-1][1])


def share_with_range(low: Value, high: Value) -> None:
    """In "5-10 mg" and "$5-7 million", each end takes what only the other has."""
    if not all(end.unit is NO_UNIT or end.unit.dimension >= v.LENGTH for end in (low, high)):
        return
    if low.unit is not NO_UNIT and low.unit.dimension < v.MONEY:
        return
    if low.scale == 1 and low.figure * high.scale < high.figure:
        low.figure, low.step = low.figure * high.scale, low.step * high.scale
    if low.figure < high.figure:
        low.unit = high.unit if low.unit is NO_UNIT else low.unit
        high.unit = low.unit if high.unit is NO_UNIT else high.unit
