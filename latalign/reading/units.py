"""Units of measure and currencies. Saved models depend on this table, so it never changes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

# Dimensions. An area and a volume follow the length, as its second and third powers.
PLAIN, CODE, DATE, CLOCK, DAYS_AHEAD, WEEKDAY, LENGTH, AREA, VOLUME, MASS, TIME = range(1, 12)
SPEED, DATA, DATA_RATE, TEMPERATURE, DEGREES, PERCENT, ENERGY, POWER, VOLTAGE = range(12, 21)
CURRENT, CHARGE, FREQUENCY, PRESSURE, RESISTANCE, FORCE, SUBSTANCE, TORQUE = range(21, 29)
ACTIVITY, LOUDNESS, APPARENT_POWER, TIMES, MONEY = range(29, 34)
"""Each currency is a dimension of its own, from `MONEY` on."""

METRIC, CUSTOMARY, CALENDAR = range(3)


class Unit(NamedTuple):
    dimension: int
    factor: float
    system: int = METRIC
    offset: float = 0.0
    other_dimension: int = 0
    other_factor: float = 0.0
    """What else the name may mean: pounds are weight or money."""


UNIT = np.dtype([(name, type_) for name, type_ in Unit.__annotations__.items()])

_PREFIXES = {
    "n": ("nano", 1e-9),
    "μ": ("micro", 1e-6),
    "u": ("micro", 1e-6),
    "m": ("milli", 1e-3),
    "c": ("centi", 1e-2),
    "d": ("deci", 1e-1),
    "h": ("hecto", 1e2),
    "k": ("kilo", 1e3),
    "M": ("mega", 1e6),
    "G": ("giga", 1e9),
    "T": ("tera", 1e12),
    "P": ("peta", 1e15),
}
# A symbol, its names, the prefixes that it takes, and its size.
_PREFIXED = (
    ("m", "metre meter", "nμumck", Unit(LENGTH, 1)),
    ("g", "gram gramme", "nμumk", Unit(MASS, 1e-3)),
    ("l", "litre liter", "μumcd", Unit(VOLUME, 1e-3)),
    ("s", "second", "nμm", Unit(TIME, 1)),
    ("B", "byte", "kMGTP", Unit(DATA, 8)),
    ("bit", "bit", "kMG", Unit(DATA, 1)),
    ("bps", "", "kMG", Unit(DATA_RATE, 1)),
    ("W", "watt", "kMGm", Unit(POWER, 1)),
    ("VA", "", "kM", Unit(APPARENT_POWER, 1)),
    ("Wh", "", "kMGT", Unit(ENERGY, 3600)),
    ("J", "joule", "kMG", Unit(ENERGY, 1)),
    ("V", "volt", "mk", Unit(VOLTAGE, 1)),
    ("A", "amp ampere", "m", Unit(CURRENT, 1)),
    ("Ah", "", "m", Unit(CHARGE, 1)),
    ("Hz", "hertz", "kMG", Unit(FREQUENCY, 1)),
    ("Pa", "pascal", "hkM", Unit(PRESSURE, 1)),
    ("bar", "", "m", Unit(PRESSURE, 1e5)),
    ("Ω", "ohm", "kM", Unit(RESISTANCE, 1)),
    ("N", "newton", "k", Unit(FORCE, 1)),
    ("mol", "mole", "nμum", Unit(SUBSTANCE, 1)),
)
_CURRENCIES = (
    "$ usd dollar* buck*",
    "€ eur euro*",
    "£ gbp quid",
    "¥ jpy yen",
    "₹ inr rs rupee*",
    "cny rmb yuan",
    "chf franc*",
    "₽ rouble* ruble*",
    "mxn peso*",
    *("₩", "₿", "cad", "aud", "nzd", "hkd", "sgd", "sek", "nok", "dkk", "pln", "czk", "brl", "zar"),
)
_DOLLARS, _EUROS, _STERLING = range(MONEY, MONEY + 3)
_DAY, _INCH, _POUND, _FLUID_OUNCE = 86_400, 0.0254, 0.45359237, 29.5735295625e-6
# A star stands for a name and its plural.
_NAMED = {
    "m": Unit(LENGTH, 1, other_dimension=PLAIN, other_factor=1e6),
    "micron*": Unit(LENGTH, 1e-6),
    'in inch inches "': Unit(LENGTH, _INCH, CUSTOMARY),
    "ft foot feet '": Unit(LENGTH, 12 * _INCH, CUSTOMARY),
    "yd* yard*": Unit(LENGTH, 36 * _INCH, CUSTOMARY),
    "mi mile*": Unit(LENGTH, 63_360 * _INCH, CUSTOMARY),
    "nmi": Unit(LENGTH, 1852, CUSTOMARY),
    "kms": Unit(LENGTH, 1e3),
    "m2 sqm": Unit(AREA, 1),
    "cm2": Unit(AREA, 1e-4),
    "km2": Unit(AREA, 1e6),
    "ha hectare*": Unit(AREA, 1e4),
    "ft2 sqft": Unit(AREA, (12 * _INCH) ** 2, CUSTOMARY),
    "acre*": Unit(AREA, 43_560 * (12 * _INCH) ** 2, CUSTOMARY),
    "m3 cbm": Unit(VOLUME, 1),
    "cc cm3": Unit(VOLUME, 1e-6),
    "ltr*": Unit(VOLUME, 1e-3),
    "tsp* teaspoon* teaspoonful*": Unit(VOLUME, _FLUID_OUNCE / 6, CUSTOMARY),
    "tbsp* tbs tablespoon* tablespoonful*": Unit(VOLUME, _FLUID_OUNCE / 2, CUSTOMARY),
    "floz": Unit(VOLUME, _FLUID_OUNCE, CUSTOMARY),
    "cup*": Unit(VOLUME, 8 * _FLUID_OUNCE, CUSTOMARY),
    "pint*": Unit(VOLUME, 16 * _FLUID_OUNCE, CUSTOMARY, 0, VOLUME, 568.26125e-6),
    "qt quart*": Unit(VOLUME, 32 * _FLUID_OUNCE, CUSTOMARY),
    "gal gallon*": Unit(VOLUME, 128 * _FLUID_OUNCE, CUSTOMARY, 0, VOLUME, 4.54609e-3),
    "bbl barrel*": Unit(VOLUME, 42 * 128 * _FLUID_OUNCE, CUSTOMARY),
    "bu bushel*": Unit(VOLUME, 35.239e-3, CUSTOMARY),
    "mcg": Unit(MASS, 1e-9),
    "gm* gr": Unit(MASS, 1e-3),
    "kgs kilo*": Unit(MASS, 1),
    "t tonne*": Unit(MASS, 1e3),
    "ton*": Unit(MASS, 2000 * _POUND, CUSTOMARY, 0, MASS, 1e3),
    "oz ounce*": Unit(MASS, _POUND / 16, CUSTOMARY, 0, VOLUME, _FLUID_OUNCE),
    "lb*": Unit(MASS, _POUND, CUSTOMARY),
    "pound*": Unit(MASS, _POUND, CUSTOMARY, 0, _STERLING, 1),
    "stone": Unit(MASS, 14 * _POUND, CUSTOMARY),
    "sec*": Unit(TIME, 1),
    "msec": Unit(TIME, 1e-3),
    "min* minute*": Unit(TIME, 60),
    "h hr* hour*": Unit(TIME, 3600),
    "day*": Unit(TIME, _DAY),
    "wk* week*": Unit(TIME, 7 * _DAY),
    "fortnight*": Unit(TIME, 14 * _DAY),
    "mo month*": Unit(TIME, 365.25 / 12 * _DAY, CALENDAR),
    "yr* year*": Unit(TIME, 365.25 * _DAY, CALENDAR),
    "decade*": Unit(TIME, 3652.5 * _DAY, CALENDAR),
    "mph": Unit(SPEED, 63_360 * _INCH / 3600, CUSTOMARY),
    "kt* knot*": Unit(SPEED, 1852 / 3600, CUSTOMARY),
    "kph kmh kmph": Unit(SPEED, 1 / 3.6),
    "Kb": Unit(DATA, 1e3, other_dimension=DATA, other_factor=8e3),
    "Mb": Unit(DATA, 1e6, other_dimension=DATA, other_factor=8e6),
    "Gb": Unit(DATA, 1e9, other_dimension=DATA, other_factor=8e9),
    "kib": Unit(DATA, 8 * 2**10, CUSTOMARY),
    "mib": Unit(DATA, 8 * 2**20, CUSTOMARY),
    "gib": Unit(DATA, 8 * 2**30, CUSTOMARY),
    "celsius centigrade": Unit(TEMPERATURE, 1),
    "fahrenheit": Unit(TEMPERATURE, 5 / 9, CUSTOMARY, -32),
    "kelvin": Unit(TEMPERATURE, 1, CALENDAR, -273.15),
    "° deg degree*": Unit(DEGREES, 1),
    "% percent pct": Unit(PERCENT, 1, other_dimension=PLAIN, other_factor=0.01),
    "bp": Unit(PERCENT, 0.01),
    "bps": Unit(DATA_RATE, 1, other_dimension=PERCENT, other_factor=0.01),
    "ppm": Unit(PERCENT, 1e-4),
    "ppb": Unit(PERCENT, 1e-7),
    "btu*": Unit(ENERGY, 1055.056, CUSTOMARY),
    "therm*": Unit(ENERGY, 1055.056e5, CUSTOMARY),
    "kcal cal calorie* kilocalorie*": Unit(ENERGY, 4184, CUSTOMARY),
    "hp horsepower": Unit(POWER, 745.7, CUSTOMARY),
    "rpm": Unit(FREQUENCY, 1 / 60),
    "psi": Unit(PRESSURE, 6894.757, CUSTOMARY),
    "mmhg": Unit(PRESSURE, 133.322, CUSTOMARY),
    "inhg": Unit(PRESSURE, 3386.39, CUSTOMARY),
    "atm atmosphere*": Unit(PRESSURE, 101_325, CUSTOMARY),
    "Nm newtonmetre": Unit(TORQUE, 1),
    "ftlb": Unit(TORQUE, 1.355818, CUSTOMARY),
    "iu": Unit(ACTIVITY, 1),
    "db decibel*": Unit(LOUDNESS, 1),
    "time*": Unit(TIMES, 1),
    "¢ cent*": Unit(_DOLLARS, 0.01, other_dimension=_EUROS, other_factor=0.01),
    "pence": Unit(_STERLING, 0.01),
} | {names: Unit(MONEY + k, 1) for k, names in enumerate(_CURRENCIES)}
# These letters far more often end a code, as in "7B".
_NOT_ALONE = ("B", "A", "N", "J")


def named_units() -> Iterator[tuple[str, Unit]]:
    """Each name, and its unit. Of a name in lower case, the first counts in every other case."""
    for names, unit in _NAMED.items():
        for name in names.split():
            yield from ((name.replace("*", ending), unit) for ending in ("", "s"))
    for symbol, names, prefixes, base in _PREFIXED:
        for prefix in ("", *prefixes):
            spoken, size = _PREFIXES.get(prefix, ("", 1))
            unit = base._replace(factor=base.factor * size)
            if prefix + symbol not in _NOT_ALONE:
                yield from (((prefix + symbol).casefold(), unit), (prefix + symbol, unit))
            for name in names.split():
                yield from ((spoken + name + ending, unit) for ending in ("", "s"))
