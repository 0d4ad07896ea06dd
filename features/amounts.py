"""Fields whose value is one number, price, measure or date, and how close two of those are."""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.features.fields import OF_AMOUNTS, in_order
from latalign.reading import layouts as r
from latalign.reading.lens import Tokens
from latalign.text.values import value as v

_DAYS_A_YEAR = 365.25
_DAYS_FAR_APART = 10 * _DAYS_A_YEAR


class Amounts(NamedTuple):
    both: Array
    """(pair, field): whether the two values are amounts that can be compared."""
    tokens: Array
    """(amount, side): their tokens, for each such field in turn."""


def find_amounts(tokens: Tokens, slots: tuple[Array, ...], shape: tuple[int, ...]) -> Amounts:
    """`slots` gives each token's pair, side and field, of which there are `shape`."""
    notes = _notes(tokens)
    is_mark = tokens.words["flags"][tokens.ids] & r.PUNCTUATION != 0
    content = np.flatnonzero(~is_mark | (notes["dimension"] > 0))
    slot = np.ravel_multi_index(slots, shape)[content]
    alone = np.bincount(slot)[slot] == 1
    places = np.full(shape, -1)
    places.ravel()[slot[alone]] = content[alone]
    places = places.transpose(0, 2, 1)

    own = np.append(notes, np.zeros(1, r.NOTE))[places]
    low, high = own["dimension"].min(axis=2), own["dimension"].max(axis=2)
    years = (high == v.DATE) & (own["flags"] & r.DATED).all(axis=2)
    # A bare number may be a price or a year, but which unit of length or mass it has is a guess.
    comparable = (low == high) | ((low == v.PLAIN) & ((high >= v.MONEY) | years))
    both = comparable & (low > 0) & ~np.isin(high, (v.CODE, v.WEEKDAY))
    return Amounts(both, places[both])


def amount_cues(tokens: Tokens, amounts: Amounts, one_digit_differs: Array) -> Array:
    """(amount, cue), halved since each of the two amounts carries them."""
    notes = _notes(tokens)[amounts.tokens]
    dated = (notes["dimension"] == v.DATE).any(axis=1)
    values = np.where(dated[:, None], _days(notes), notes["value"])
    gap, size = np.ptp(values, axis=1), np.abs(values).max(axis=1)
    # Only reading can tell that 3/4/1990 may be March 4th, or that 1 kg is exactly 1000 g.
    gap[_shared(notes["identity"]) | (dated & _shared(notes["kin"]))] = 0
    zero = (values == 0) & ~dated[:, None]
    known = ~zero.any(axis=1)
    size = np.where(dated, _DAYS_FAR_APART, np.maximum(size, np.finfo(float).tiny))
    ratio = known * np.maximum(1 - gap / size, 0)
    cues = {
        "two amounts": known,
        "equal amounts": known & (gap == 0),
        "ratio": ratio,
        "within a quarter": ratio**4,
        "within a few percent": ratio**32,
        "a few units apart": known / (1 + gap),
        "a few dozen units apart": known / (1 + gap / 30),
        "one digit differs": known & one_digit_differs,
        "one amount is zero": zero[:, 0] != zero[:, 1],
    }
    return in_order(OF_AMOUNTS, cues) / 2


def _notes(tokens: Tokens) -> Array:
    """A model that does not read closely knows only bare numbers."""
    if len(tokens.notes):
        return tokens.notes
    notes = np.zeros(len(tokens.ids), r.NOTE)
    notes["value"] = tokens.words["value"][tokens.ids]
    notes["dimension"] = v.PLAIN * ~np.isnan(notes["value"])
    return notes


def _shared(numbers: Array) -> Array:
    return np.asarray((numbers[:, 0] == numbers[:, 1]) & (numbers[:, 0] > 0))


def _days(notes: Array) -> Array:
    """Of dates and bare years, about how many days each is from the year 0."""
    date = notes["value"] * np.where(notes["dimension"] == v.DATE, 1, 10_000)
    year, month, day = date // 10_000, date // 100 % 100, date % 100
    return np.asarray((year + np.maximum(month - 1, 0) / 12) * _DAYS_A_YEAR + day)
