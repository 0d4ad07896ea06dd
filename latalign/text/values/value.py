"""One value, as it was read."""

import math
from typing import NamedTuple

import numpy as np

from latalign.arrays import Record
from latalign.compiled import inlined, subroutine
from latalign.english import measures as english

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

VALUE = np.dtype(
    [
        ("figure", np.float64),  # as written. A date is YYYYMMDD, with zeros for what it lacks
        ("scale", np.float64),  # the "million" that is already in `figure`
        # These three end up in the base unit of their dimension.
        ("value", np.float64),
        ("other", np.float64),  # a second reading, in `other_dimension`
        ("step", np.float64),  # what its last written digit is worth, or 0 if it is exact
        ("written", np.int64),  # a key that values share if they are written alike
        *((name, np.float64) for name in ("size", "offset", "other_size")),
        *((name, np.int32) for name in ("start", "end")),
        *((name, np.uint8) for name in ("dimension", "other_dimension", "bound")),
        ("unsure", np.bool_),  # it has two readings, so it equals only what is written alike
        ("is_aside", np.bool_),  # it is unsure only for its brackets, which may mean a loss
        ("is_label", np.bool_),  # it names a thing rather than counts it
    ],
    align=True,
)


def listed(phrases: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in phrases.split(",") if phrase]


_KINDS = listed("exact, more, at most, less, at least, either way, unequal, about, nearly")
BOUNDS, BOUNDS_AFTER = (
    {phrase: _KINDS.index(kind) for kind, own in table.items() for phrase in listed(own)}
    for table in (english.BOUNDS, english.BOUNDS_AFTER)
)


@subroutine
def begin(value: Record, start: int, end: int, figure: float, dimension: int) -> None:
    value.start, value.end, value.figure, value.other = start, end, figure, math.nan
    value.step, value.scale, value.bound, value.written = 0.0, 1.0, EXACT, 0
    value.unsure = value.is_aside = value.is_label = False
    set_unit(value, dimension, 1.0)


@subroutine
def set_unit(value: Record, dimension: int, size: float) -> None:
    value.dimension, value.size = dimension, size
    value.offset, value.other_dimension, value.other_size = 0.0, 0, 0.0


@subroutine
def take_unit(value: Record, named: Record) -> None:
    value.dimension, value.size, value.offset = named.dimension, named.size, named.offset
    value.other_dimension, value.other_size = named.other_dimension, named.other_size


@inlined
def is_bare(value: Record) -> bool:
    """Whether it is a number and no more: no year, and no Roman numeral."""
    return bool((value.dimension == PLAIN) & (value.other_size == 0))
