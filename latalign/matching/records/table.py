"""What was learned about each column, as a table that an analyst can read."""

from typing import NamedTuple

import numpy as np

from latalign.matching.records.levels import AGREES, DIFFERENT, SAME, SPREAD, VARIANT
from latalign.matching.records.model import FieldModel
from latalign.matching.records.reasons import BITS

_WORTH_NAMING = 1.0


class Learned(NamedTuple):
    """Weights are in bits."""

    column: str
    read_as: str
    agrees: float
    """The share of the matches that agree in it, of those that have both values."""
    same: float
    """What the same value adds, if it is of average rarity."""
    different: float
    counts_once_with: str
    """The stronger column that it most depends on, if any."""


def learned_columns(model: FieldModel) -> list[Learned]:
    weights, comparer = model.learned, model.comparer
    table = weights.ratios + weights.corrections
    agreeing = weights.m @ (SPREAD.sum(axis=0) / 2 < AGREES @ SPREAD)
    found = []
    for k, (field, kind, part, month_first) in enumerate(comparer.aspects):
        if kind == "wording" or (part and not comparer.frequencies[k].filled):
            continue
        same = table[k, VARIANT if kind == "words" else SAME]
        if kind not in ("amount", "words"):
            rarest = comparer.frequencies[k].rarity(np.zeros(1, np.int64), kind)[0]
            same = min(same, weights.exact[k] + rarest + weights.corrections[k, SAME])
        other = weights.overlaps[k].argmax()
        found.append(
            Learned(
                comparer.fields[field],
                kind + ", month first" * month_first,
                float(agreeing[k]),
                float(BITS * max(same, 0)),
                float(BITS * min(table[k, DIFFERENT], 0)),
                comparer.names[other] if weights.overlaps[k, other] > _WORTH_NAMING else "",
            )
        )
    return found
