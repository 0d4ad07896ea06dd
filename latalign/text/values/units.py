"""Units and currencies by name. A symbol's case counts: mW is not MW."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from latalign.english import measures as english
from latalign.text.values import value as v
from latalign.text.values.value import Unit

_NAMED_DIMENSIONS = "length,area,volume,mass,time,speed,data,data rate,temperature,degrees"
UNIT_PART = r"[^\W\d_²³]++|[^\w\s.,;:!?()\[\]/|*+=<>-]"
_CURRENCY_SIGNS = range(0x20A1, 0x20C0)


class Units(NamedTuple):
    by_name: dict[str, Unit]
    in_any_case: dict[str, Unit]


def unit_name(written: str) -> str:
    """Its words and signs, with one space between them."""
    return " ".join(re.findall(UNIT_PART, written.replace("µ", "μ")))


@cache
def load_units() -> Units:
    dimensions = {name: k for k, name in enumerate(_NAMED_DIMENSIONS.split(","), v.LENGTH)}
    units = Units({}, {})
    for line in english.UNITS_FILE.read_text(encoding="utf-8").splitlines():
        name, dimension, size, offset, any_case = line.split("\t")
        number = dimensions.setdefault(dimension, v.LENGTH + len(dimensions))
        unit = units.by_name[name] = Unit(number, float(size), float(offset))
        if any_case == "1":
            units.in_any_case[name.lower()] = unit
    units.in_any_case.update({unit_name(name).lower(): unit for name, unit, _ in _currencies()})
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


SIGNS = {name.lower(): unit for name, unit, is_sign in _currencies() if is_sign}
"""What may stand before an amount of money, in lower case."""


def _with_second_meanings(units: dict[str, Unit]) -> list[tuple[str, Unit]]:
    others = {name: units[other] for name, other in english.SECOND_MEANINGS.items()}
    others |= dict.fromkeys(("%", "percent", "per cent"), Unit(v.PLAIN, 0.01))
    return [
        (name, units[name]._replace(other_dimension=other.dimension, other_size=other.size))
        for name, other in others.items()
    ]


@cache
def strict_names() -> set[str]:
    """An M or a P before a symbol is a prefix, though of a unit that the table may lack."""
    return {prefix + name for prefix in "MP" for name in load_units().by_name if len(name) == 1}


def unit_named(name: str) -> Unit | None:
    units = load_units()
    in_any_case = None if name in strict_names() else units.in_any_case.get(name.lower())
    return units.by_name.get(name) or in_any_case


def is_countable(name: str) -> bool:
    """Whether it is one of that unit after "a", as "week" is."""
    is_word = len(name) > 3 or name == "day"
    return is_word and not name.endswith("s") and name not in english.UNCOUNTED.split()
