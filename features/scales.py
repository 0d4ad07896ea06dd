"""How much of its pair a row stands for."""

import math

from latalign.arrays import Record
from latalign.compiled import inlined
from latalign.reading.records import Pair

# Past this many words the root scale shrinks as the others do, so that length alone does not
# drive long texts to the ends of the range.
_LONGEST_ROOT = 64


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
    if pair.options.paper:
        row.scales[0] = row.conjunction_scale = 1 / total
        row.scales[1] = row.scales[2] = row.scales[3] = 0.0
