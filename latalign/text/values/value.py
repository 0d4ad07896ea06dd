"""One value, as it was read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

# Dimensions. Those that only the table of units names lie between these and `MONEY`, from which on
# each currency has one of its own. An area and a volume follow the length, as its powers.
PLAIN, CODE, DATE, CLOCK, ZONED_CLOCK, DAYS_AHEAD, WEEKDAY, RANK, UNKNOWN_MEASURE = range(1, 10)
LENGTH, AREA, VOLUME, MASS, TIME, SPEED, DATA, DATA_RATE, TEMPERATURE, DEGREES = range(10, 20)
MONEY = 128

# Bounds. Each of the first four stands beside its negation.
EXACT, MORE, AT_MOST, LESS, AT_LEAST, EITHER_WAY, UNEQUAL, ABOUT, NEARLY = range(9)

# What stands around a stretch of text: the word before it, and whether a word follows.
AFTER_WORD, AFTER_STOP_WORD, AFTER_VERB, AFTER_CAPITAL, AFTER_LABEL, BEFORE_WORD = (
    1 << bit for bit in range(6)
)


class Unit(NamedTuple):
    dimension: int
    size: float = 1.0
    offset: float = 0.0
    other_dimension: int = 0
    other_size: float = 0.0
    """What else the name may mean: pounds are weight or money."""


NO_UNIT = Unit(PLAIN)


@dataclass(slots=True)
class Value:
    start: int
    end: int
    figure: float = 0.0
    """The number as written, before its unit. A date is YYYYMMDD, with zeros for what it lacks."""
    unit: Unit = NO_UNIT
    step: float = 0.0
    """What its last written digit is worth, or 0 if it is exact."""
    scale: float = 1.0
    """The "million" that is already in `figure`."""
    other: float | None = None
    """A second reading of a date or a time, in the unit's other dimension."""
    bound: int = EXACT
    unsure: bool = False
    """Whether it has two readings, so that it equals only what is written alike."""
    is_aside: bool = False
    """Whether it is unsure only for its brackets, which may mean a loss."""
    is_label: bool = False
    """Whether it names a thing rather than counts it."""
    written: str = ""
    """What two values that are written alike share."""


def any_of(words: Iterable[str]) -> str:
    """A pattern for these words or phrases. The longest wins, and none stops inside a word."""
    longest_first = sorted(words, key=lambda word: (-len(word), word))
    ended = (re.escape(w) + r"(?![^\W\d])" * w[-1].isalpha() for w in longest_first)
    # Ruling out the first letter spares trying each word in turn.
    initials = re.escape("".join(sorted({word[0] for word in longest_first})))
    return f"(?:(?=[{initials}])(?:{'|'.join(ended)}))"


def listed(phrases: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in phrases.split(",") if phrase]
