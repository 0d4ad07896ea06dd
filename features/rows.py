"""A row holds the features of one link, one unaligned word, or the whole pair.

A row's score is the sum of weight times value times scale, with a weight for each feature and
each of the four scales, plus its conjunctions' weights times the conjunction scale.
"""

import math
from typing import NamedTuple, TypeVar

import numpy as np

from latalign.arrays import Record
from latalign.compiled import inlined
from latalign.compiled.lanes import (
    WIDTH,
    Lanes,
    as_bits,
    as_lanes,
    count_bits,
    fields,
    load,
    store_fields,
)
from latalign.reading.layouts import Pair

Number = TypeVar("Number", int, float)

SCALES = ("by importance", "by rarity", "per word", "per root word")
SCALE_COUNT = len(SCALES)

FAMILY_SIZE = 128
MOST_FEATURES = FAMILY_SIZE + 1
"""A row has each feature of one family at most once, and `emit` writes one place ahead."""
MOST_CONJUNCTIONS = 4

ROW = np.dtype(
    [
        ("scales", np.float64, (SCALE_COUNT,)),
        ("conjunction_scale", np.float64),
        ("a", np.int32),  # token indices in the pair, or -1
        ("b", np.int32),
        # Unsigned, so that the compiler knows that writing a feature cannot change them.
        ("count", np.uint16),
        ("conjunction_count", np.uint16),
        ("ids", np.uint16, (MOST_FEATURES,)),
        ("values", np.float32, (MOST_FEATURES,)),
        ("conjunctions", np.int64, (MOST_CONJUNCTIONS, 3)),  # template, first key, second key
        ("slots", np.int32, (MOST_CONJUNCTIONS,)),  # where their weights are, or -1
    ],
    align=True,
)

TEMPLATES = (
    "pair: {} ~ {}",
    "unaligned word: {}",
    "unaligned word in a: {}",
    "unaligned word in b: {}",
    "answer: {} → {}",
    "linked to a different word: {}",
    "joins the word before: {}",
    "joins the word after: {}",
)
"""How each kind of conjunction is named."""
WORD_PAIR, LONE_WORD, LONE_WORD_A, LONE_WORD_B, ANSWER, UNLIKE, JOINS_BEFORE, JOINS_AFTER = range(8)


class Feature(NamedTuple):
    name: str
    group: str
    meaning: str
    """One sentence for someone who has not read the code."""
    start: float
    """Its weight before training."""


class Family:
    """Numbers the features of one kind of row. Models save names, so the numbers may change."""

    def __init__(self, block: int) -> None:
        self.first = block * FAMILY_SIZE
        self.features: list[Feature] = []

    def add(self, name: str, group: str, meaning: str, start: float = 0.0) -> int:
        if len(self.features) == FAMILY_SIZE:
            raise OverflowError("raise FAMILY_SIZE")
        self.features.append(Feature(name, group, meaning, start))
        return self.first + len(self.features) - 1

    def add_bins(self, name: str, group: str, quantity: str) -> int:
        """Features that `emit_bins` shares a value between. `quantity` opens their meanings."""
        points = [f"near {k / (_BINS - 1):.1f}" for k in range(_BINS)]
        return min(self.add(f"{name} {near}", group, f"{quantity} is {near}.") for near in points)


_BINS = 6
# Past this many words the root scale shrinks as the others do, so that length alone does not
# drive long texts to the ends of the range.
_LONGEST_ROOT = 64
# For each byte, the places of its set bits come first.
_SET_BITS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype(np.uint8)


@inlined
def begin(row: Record, a: int, b: int) -> None:
    row.a, row.b = a, b
    row.count = row.conjunction_count = 0


@inlined
def set_scales(row: Record, pair: Pair, importance: float, rarity: float, words: int) -> None:
    """`rarity` is a share of its own text, so a short query counts as much as a long answer."""
    total = pair.n + pair.m
    root = 1 / math.sqrt(total) if total < _LONGEST_ROOT else math.sqrt(_LONGEST_ROOT) / total
    row.scales[0] = importance / (pair.a.importance + pair.b.importance)
    row.scales[1] = rarity / 2
    row.scales[2] = words / total
    row.scales[3] = root / 2
    row.conjunction_scale = root


@inlined
def emit(row: Record, feature: int, value: float) -> None:
    row.ids[row.count] = feature
    row.values[row.count] = value
    row.count += value != 0


@inlined
def emit_bins(row: Record, first: int, value: float) -> None:
    """Share a value from 0 to 1 between the two nearest bins, for a piecewise linear response."""
    position = clip(value, 0.0, 0.99999) * (_BINS - 1)
    lower = int(position)
    emit(row, first + lower, lower + 1 - position)
    emit(row, first + lower + 1, position - lower)


@inlined
def conjoin(row: Record, template: int, first: int, second: int) -> None:
    row.conjunctions[row.conjunction_count, 0] = template
    row.conjunctions[row.conjunction_count, 1] = first
    row.conjunctions[row.conjunction_count, 2] = second
    row.conjunction_count += 1


@inlined
def columns_from(pair: Pair, first: int) -> tuple[Record, Lanes]:
    """A block of b's tokens as lanes, and which of the lanes are not past b's end."""
    lanes = load(_SET_BITS[(1 << WIDTH) - 1], 0, as_lanes(0, np.int32, WIDTH))
    return fields(pair.tokens, pair.n + first), pair.m - first > lanes


@inlined
def note_cells(pair: Pair, count: int, i: int, first: int, wanted: Lanes) -> int:
    """List the `wanted` cells of a block of row i after the `count` that are noted, and recount."""
    bits, row = as_bits(wanted), as_lanes(i, np.int32, WIDTH)
    store_fields(pair.noted, count, (row, load(_SET_BITS[bits], 0, row) + first))
    return count + int(count_bits(bits))


@inlined
def clip(value: Number, low: Number, high: Number) -> Number:
    return low if value < low else high if value > high else value


@inlined
def larger(first: float, second: float) -> float:
    """As `max`, which is slow to compile."""
    return first if first > second else second


@inlined
def has(bits: int, wanted: int) -> bool:
    return bits & wanted != 0
