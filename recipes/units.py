"""Writes the table of units from pint's definitions: `python -m recipes.units`.

Importing pint takes longer than a whole `latalign align`. It also knows too much for running text,
where "at" is no attotonne, so the units and prefixes to look for are named here.
"""

import csv
import re
from collections.abc import Iterator
from typing import Any

import pint

from latalign.english.measures import UNITS_FILE
from latalign.text.values.units import unit_name

_DEFINITIONS = (
    "ten_years = 10 * year",
    "acre = 4840 * yard ** 2",
    "equivalent = [equivalents] = Eq",
    "international_unit = [potency] = IU",
    "percentage_point = [points] = pp",
    "basis_point = percentage_point / 100 = bp",
    "parts_per_billion = 1e-9 = ppb",
    "decibel = [loudness] = dB",
    "times = [repeats]",
    "business_day = [workdays] = working_day = workday = work_day",
    "bits_per_second = bit / second = bps",
    "bytes_per_second = byte / second = Bps",
)
_SMALL, _LARGE, _BINARY = "pico nano micro milli", "kilo mega giga tera peta", "kibi mebi gibi tebi"
_ALL = f"{_SMALL} {_LARGE}"


def _degrees(*scales: str) -> str:
    return " ".join(f"{a}_{b}" for a in ("°", "º", "deg", "degree", "degrees") for b in scales)


def _whole(period: str) -> str:
    return " ".join(f"{how}_{period}" for how in ("calendar", "consecutive", "full", "whole"))


# By dimension: pint's name of each unit, its prefixes after ":", and more spellings after "=". A
# prefix with a star is so much the usual one that it is meant whatever the case, as in "8gb".
_UNITS = {
    "length": """meter: nano* micro* milli* centi* deci kilo* mega; micron; inch = " ″; foot = ' ′;
        yard = yds; mile; nautical_mile; kilometer = kms""",
    "area": "hectare; acre; meter**2 = sqm; foot**2 = sqft",
    "volume": """liter: pico nano micro* milli* centi* deci* hecto kilo mega; liter = ltr ltrs;
        cubic_centimeter; meter**3 = cbm; teaspoon = tsps teaspoonful; fluid_ounce = fl_oz; cup;
        tablespoon = tbsps tbs tablespoonful; pint; quart; gallon = US_gallon US_gallons US_gal;
        imperial_gallon = UK_gallons; imperial_pint; oil_barrel = barrel bbl; bushel""",
    "mass": """gram: pico nano* micro* milli* kilo* mega = gramme; gram = gm gms; microgram = mcg;
        kilogram = kgs kilo; metric_ton = metric_tonne; ton; long_ton; ounce; pound = lbs; stone;
        carat; dalton: kilo* mega""",
    "time": f"""second: pico nano* micro* milli*; second = secs; minute = mins;
        hour = hrs {_whole("hour")}; day = {_whole("day")}; week = wk wks {_whole("week")};
        fortnight; month = mo mos {_whole("month")}; year = yrs annum {_whole("year")};
        ten_years = decade; century""",
    "workdays": "business_day",
    "speed": "mile_per_hour; knot = kts knots; kilometer_per_hour = kmh kmph",
    "data": f"""byte: kilo* mega* giga* tera* peta* {_BINARY}; bit: {_LARGE} {_BINARY} = b;
        kilobit = Kb""",
    "data rate": """bits_per_second: kilo* mega* giga* tera; bytes_per_second: kilo mega giga tera;
        kilobytes_per_second = KBps""",
    "temperature": f"""degree_Celsius = centigrade {_degrees("C", "Celsius", "centigrade")} ℃;
        degree_Fahrenheit = {_degrees("F", "Fahrenheit")} ℉; kelvin""",
    "degrees": "degree = °",
    "percent": "percent = pct per_cent; permille; ppm = parts_per_million; parts_per_billion",
    "points": "percentage_point = percent_point %_point; basis_point",
    "energy": f"""joule: {_SMALL} kilo* mega giga* tera; watt_hour: milli kilo* mega giga* tera*;
        kilocalorie = cal cals calorie; Btu = btus; therm; electron_volt: {_ALL}""",
    "torque": "newton*meter = Nm N_m newton_metre newton_meter; foot_pound = ft_lbs lb_ft lbf_ft",
    "power": f"watt: {_SMALL} kilo* mega giga* tera; horsepower",
    "apparent power": "volt_ampere: milli kilo* mega",
    "voltage": f"volt: {_SMALL}* kilo* mega",
    "current": f"ampere: {_SMALL}* kilo mega = amps",
    "charge": "ampere_hour: milli* kilo mega = amp_hour",
    "frequency": "hertz: milli kilo* mega* giga* tera*; 1/minute = rpm",
    "pressure": """pascal: milli hecto* kilo* mega* giga*; bar: milli*; psi; millimeter_Hg = mm_Hg;
        inch_Hg; standard_atmosphere; torr""",
    "resistance": "ohm: micro milli kilo* mega giga = ohms",
    "capacitance": "farad: pico* nano* micro* milli",
    "inductance": "henry: nano micro milli",
    "conductance": "siemens: micro milli",
    "force": "newton: milli kilo* mega; force_pound",
    "substance": "mole: pico* nano* micro* milli* kilo",
    "concentration": f"molar: {_SMALL}",
    "equivalents": "equivalent: micro milli*",
    "potency": "international_unit: milli kilo mega",
    "enzyme activity": "enzyme_unit: milli kilo mega",
    "dose": "sievert: micro milli* mega",
    "absorbed dose": "gray: milli centi kilo",
    "radioactivity": f"becquerel: milli {_LARGE}; curie: micro milli",
    "light": "lumen",
    "illuminance": "lux",
    "loudness": "decibel",
    "times": "times = time",
}
# pint's spellings that are something else in running text.
_NOT_IN_TEXT = {"a", "B", "b", "C", "F", "H", "S", "µ", "μ", "cp", "ct", "kn", "pm", "PM", "Ms"}
_NOT_IN_TEXT |= {"gray", "grays", "henry", "henrys", "equivalent", "equivalents"}
_NOT_IN_TEXT |= {"molars", "newton", "curie", "dalton", "pascal", "siemens", "Da"}
_RARE = re.compile(r"international_[^u]|^av|liquid|julian|octet|_th$|_iso|^arc|^ten_|[er]_per_")


def rows() -> Iterator[tuple[Any, ...]]:
    """Each spelling, its dimension, its size, its offset, and whether its case is free."""
    registry: Any = pint.UnitRegistry(on_redefinition="ignore")
    for definition in _DEFINITIONS:
        registry.define(definition)
    for dimension, listed in _UNITS.items():
        for unit, prefixes, more in _entries(listed):
            for prefix in ("", *prefixes):
                usual, prefix = not prefix or prefix.endswith("*"), prefix.rstrip("*")
                zero, one = (registry.Quantity(k, prefix + unit).to_base_units().m for k in (0, 1))
                scale = {"percent": 100, "degrees": 1 / one}.get(dimension, 1)
                size = f"{(one - zero) * scale:.13g}", f"{zero:.15g}"
                for name, is_symbol in _spellings(registry, prefix, unit, more):
                    if name not in _NOT_IN_TEXT:
                        yield unit_name(name), dimension, *size, int(usual or not is_symbol)


def _entries(listed: str) -> Iterator[tuple[str, list[str], list[str]]]:
    for entry in listed.split(";"):
        known, _, more = entry.partition("=")
        unit, _, prefixes = known.partition(":")
        yield unit.strip(), prefixes.split(), more.split()


def _spellings(
    registry: Any, prefix: str, unit: str, more: list[str]
) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it is a symbol."""
    names = list(more)
    if unit.isidentifier():
        known = registry._units[registry.get_name(unit)]
        names += [known.name, known.symbol, *known.aliases]
    short = registry._prefixes[prefix]
    symbols = sorted({short.symbol, *short.aliases} - {"mu", "mc"}) if prefix else [""]
    for name in (name.replace("_", " ") for name in names if not _RARE.search(name)):
        if _is_word(name) or name in ("bit", "bar", "ohm", "amp"):
            endings = ("",) if name.endswith(("s", "z", "ch", "et", "ot", "ry")) else ("", "s")
            yield from ((prefix + name + end, False) for end in endings)
        if not _is_word(name):
            yield from ((symbol + name, True) for symbol in symbols)


def _is_word(name: str) -> bool:
    return name.islower() and (len(name) > 3 or name in ("day", "ton", "cup"))


if __name__ == "__main__":
    with UNITS_FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", quotechar=None, lineterminator="\n")
        writer.writerows(sorted({row[0]: row for row in rows()}.values(), key=lambda r: r[1::-1]))
