"""Made-up values, each written in two ways and beside a look-alike that is another value."""

import datetime
import string
from random import Random
from typing import NamedTuple

from latalign.english.words import NUMBER_WORDS


class Value(NamedTuple):
    written: str
    same: str
    changed: str


_SPOKEN = {int(value): word for word, value in NUMBER_WORDS.items() if word != "dozen"}
# A unit, its name, a smaller unit, and how many of those it has.
_UNITS = (
    ("kg", "kilograms", "g", 1000),
    ("g", "grams", "mg", 1000),
    ("l", "litres", "ml", 1000),
    ("km", "kilometres", "m", 1000),
    ("m", "metres", "cm", 100),
    ("ft", "feet", "inches", 12),
    ("h", "hours", "minutes", 60),
    ("wks", "weeks", "days", 7),
    ("GB", "gigabytes", "MB", 1000),
    ("kW", "kilowatts", "W", 1000),
)
_CURRENCIES = (("$", "dollars"), ("€", "euros"), ("£", "pounds"), ("¥", "yen"))
_DATE_FORMATS = ("%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "%d %b %Y")


def count(random: Random) -> Value:
    number, other = random.sample(range(2, 21), 2)
    if random.random() < 0.5:
        return Value(str(number), _SPOKEN[number], str(other))
    return Value(
        f"{number},000", f"{number} thousand", f"{random.choice((other, number * 10))},000"
    )


def measure(random: Random) -> Value:
    (unit, name, smaller, factor), number = random.choice(_UNITS), random.randint(2, 60)
    same = random.choice((f"{number} {name}", f"{number * factor} {smaller}", f"{number}{unit}"))
    changed = random.choice((f"{number} {smaller}", f"{number + random.randint(1, 9)} {unit}"))
    return Value(f"{number} {unit}", same, changed)


def money(random: Random) -> Value:
    (sign, name), (other, _) = random.sample(_CURRENCIES, 2)
    number = random.randint(2, 900)
    changed = random.choice((f"{other}{number}", f"{sign}{number * 10}", f"{sign}{number + 5}"))
    return Value(f"{sign}{number}", f"{number} {name}", changed)


def date(random: Random) -> Value:
    day = datetime.date(1990, 1, 1) + datetime.timedelta(random.randrange(15_000))
    later = day + datetime.timedelta(random.choice((1, 9, 30, 61, 365)))
    first, second = random.sample(_DATE_FORMATS, 2)
    return Value(day.strftime(first), day.strftime(second), later.strftime(first))


def clock(random: Random) -> Value:
    hour, minutes = random.randint(1, 10), random.choice(("00", "15", "30", "40"))
    changed = random.choice((f"{hour}:{minutes} am", f"{hour + 1}:{minutes} pm"))
    return Value(f"{hour}:{minutes} pm", f"{hour + 12}:{minutes}", changed)


def code(random: Random) -> Value:
    letters = "".join(random.sample(string.ascii_uppercase, random.randint(1, 3)))
    number = random.randrange(10, 10 ** random.randint(2, 5))
    same = random.choice((f"{letters}{number}", f"{letters}{number}".lower()))
    return Value(f"{letters}-{number}", same, f"{letters}-{number + random.choice((1, 9, 100))}")


def serial(random: Random) -> Value:
    """A long code, of which one part may differ."""
    parts = [str(random.randrange(100, 10_000)), random.choice(("BLK", "XL", "0418", "77", "R2"))]
    parts += [str(random.randrange(10, 1000))] * random.randint(0, 1)
    changed = [str(int(parts[0]) + 1), *parts[1:]]
    return Value("-".join(parts), " ".join(parts).lower(), "-".join(changed))


def letter(random: Random) -> Value:
    first, second = random.sample("BCDEFGKNS", 2)
    return Value(first, first.lower(), second)


def vaguer(random: Random) -> tuple[str, str]:
    """A value, and the same given less exactly."""
    day = datetime.date(1990, 1, 1) + datetime.timedelta(random.randrange(15_000))
    miles = random.randint(5, 200)
    dates = day.strftime("%d %B %Y"), day.strftime(random.choice(("%d %B", "%B %Y")))
    return random.choice((dates, (f"{miles} miles", f"{miles * 1.609:.0f} km")))


def ambiguous(random: Random) -> tuple[str, str]:
    """A date that can be read in two ways, and one of them."""
    month, day_of_month = random.sample(range(1, 13), 2)
    day = datetime.date(random.randint(1990, 2030), month, day_of_month)
    return day.strftime(random.choice(("%d/%m/%Y", "%m/%d/%Y"))), day.strftime("%d %B %Y")


VALUES = (count, measure, measure, money, date, clock, code, serial, letter)
