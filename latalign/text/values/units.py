"""Units and currencies by name. A symbol's case counts: mW is not MW."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from latalign.english import measures as english
from latalign.text.values import value as v
from latalign.text.values.value import Unit

_NAMED_DIMENSIONS = "length,area,volume,mass,time,speed,data,data rate,temperature,degrees"
_PART = r"[^\W\d_²³]++|[^\w\s.,;:!?()\[\]/|*+=<>-]"
_PARTS = re.compile(_PART)
_NAME = re.compile(rf"[ -]?({_PART})(?:[ ·.-]{{0,2}}({_PART})(?:[ -]?({_PART}))?)?")
_POWER_BEFORE = re.compile(rf"[ -]?({v.any_of(english.POWERS)})\.?", re.IGNORECASE)
_POWER_AFTER = re.compile(r"(?:\^?([23])|([²³]))(?!\w)")
_PER = re.compile(r" ?/| per(?= )| an(?= )")
_RATES = {v.LENGTH: v.SPEED, v.DATA: v.DATA_RATE}
_HOUR = 3600
_CURRENCY_SIGNS = range(0x20A1, 0x20C0)


class Units(NamedTuple):
    by_name: dict[str, Unit]
    in_any_case: dict[str, Unit]
    signs: dict[str, Unit]
    """What may stand before an amount of money, in lower case."""


def unit_name(written: str) -> str:
    """Its words and signs, with one space between them."""
    return " ".join(_PARTS.findall(written.replace("µ", "μ")))


@cache
def load_units() -> Units:
    dimensions = {name: k for k, name in enumerate(_NAMED_DIMENSIONS.split(","), v.LENGTH)}
    units = Units({}, {}, {})
    for line in english.UNITS_FILE.read_text(encoding="utf-8").splitlines():
        name, dimension, size, offset, any_case = line.split("\t")
        number = dimensions.setdefault(dimension, v.LENGTH + len(dimensions))
        unit = units.by_name[name] = Unit(number, float(size), float(offset))
        if any_case == "1":
            units.in_any_case[name.lower()] = unit
    for name, unit, is_sign in _currencies():
        units.in_any_case[unit_name(name).lower()] = unit
        if is_sign:
            units.signs[name.lower()] = unit
    for name, unit in _with_second_meanings(units.in_any_case):
        units.in_any_case[name] = units.by_name[name] = unit
    return units


def _currencies() -> Iterator[tuple[str, Unit, bool]]:
    money = {code: Unit(k) for k, code in enumerate(english.CURRENCIES, v.MONEY)}
    for code, (signs, names) in english.CURRENCIES.items():
        yield from ((sign, money[code], True) for sign in (code, *signs.split()))
        yield from ((n + end, money[code], False) for n in v.listed(names) for end in ("", "s"))
    # Any other sign is a currency of its own. So is "¥", which is yen or yuan.
    named = "".join(signs for signs, _ in english.CURRENCIES.values())
    others = ["¥", *(sign for sign in map(chr, _CURRENCY_SIGNS) if sign not in named)]
    yield from ((sign, Unit(k), True) for k, sign in enumerate(others, v.MONEY + len(money)))
    for name, code in english.COINS.items():
        other = money["EUR"].dimension * (code == "USD")
        yield name, Unit(money[code].dimension, 0.01, 0.0, other, 0.01), False


def _with_second_meanings(units: dict[str, Unit]) -> list[tuple[str, Unit]]:
    others = {name: units[other] for name, other in english.SECOND_MEANINGS.items()}
    others |= dict.fromkeys(("%", "percent", "per cent"), Unit(v.PLAIN, 0.01))
    return [
        (name, units[name]._replace(other_dimension=other.dimension, other_size=other.size))
        for name, other in others.items()
    ]


def unit_named(name: str) -> Unit | None:
    units = load_units()
    # An M or a P before a symbol is a prefix, though of a unit that the table may lack.
    if len(name) == 2 and name[0] in "MP" and name[1] in units.by_name:
        return units.by_name.get(name)
    return units.by_name.get(name) or units.in_any_case.get(name.lower())


def read_unit(text: str, start: int, before_word: bool) -> tuple[Unit, int] | None:
    """The unit after a number that ends at `start`, with any power or rate, and where it ends."""
    before = _POWER_BEFORE.match(text, start)
    if not (found := _read_name(text, before.end() if before else start, before_word)):
        return None
    unit, end = found
    if unit.dimension == v.LENGTH and (after := before or _POWER_AFTER.match(text, end)):
        power = english.POWERS[before[1].lower()] if before else 2 + (after[0][-1] in "3³")
        return Unit(v.LENGTH + power - 1, unit.size**power), max(end, after.end())
    if unit.dimension in _RATES and (per := _PER.match(text, end)):
        time, after_time = _read_name(text, per.end(), False) or (v.NO_UNIT, 0)
        if time.dimension == v.TIME and time.size <= _HOUR:
            return Unit(_RATES[unit.dimension], unit.size / time.size), after_time
    return None if before else found


def _read_name(text: str, start: int, before_word: bool) -> tuple[Unit, int] | None:
    if not (found := _NAME.match(text, start)):
        return None
    parts = found.groups()
    for count in range(found.lastindex or 0, 0, -1):
        if unit := unit_named(name := " ".join(parts[:count])):
            end = found.end(count)
            spaced, rest = found.start(1) > start, text[end : end + 2]
            if name in "\"'" and (spaced or rest[:1].isalpha()):
                return None
            # Only a unit that touches its number may be a letter in the wrong case, as in "12v".
            stray = len(name) == 1 and name.isalpha() and name not in load_units().by_name
            if spaced and (stray or (rest[:1].isdecimal() and not _POWER_AFTER.match(text, end))):
                return None
            goes_on = rest[1:].isalnum() and rest[0] in " -" if rest else before_word
            if name in english.DOUBTFUL_UNITS and spaced and goes_on:
                return None
            # A label says 500ML, and nobody bottles megalitres.
            if name == "ML" and text[max(start - 2, 0) : found.start(1)].isdecimal() and start > 1:
                return load_units().by_name["ml"], end
            return unit, end
    return None
