"""The odds of pairs where a row has one partner at most, so that its candidates are rivals."""

import numpy as np
from scipy.special import expit

from latalign.arrays import Array

_ROUNDS = 12
_MOST_WITH_A_PARTNER = 0.95
_MOST_LOST = 3.0
"""Two rivals that are both beyond doubt are copies of each other, and either will do."""


def among_rivals(odds: Array, i: Array, j: Array, sizes: tuple[int, int]) -> Array:
    """The log `odds` of the pairs of rows `i` and `j` of lists of these `sizes`, given the others.

    By belief propagation (Williams and Lau 2014). A pair loses by its rivals, and gains where most
    rows have a partner, since it is then unlikely that these two have none.
    """
    alone, found = np.exp(np.minimum(odds, 25)), odds
    in_column = np.ones(len(odds))
    for _ in range(_ROUNDS):
        shares = np.minimum(expit(found).sum() / np.add(sizes, 5), _MOST_WITH_A_PARTNER)
        boost = 1 / (1 - shares).prod()
        claim = boost * alone / in_column
        in_row = 1 + np.maximum(np.bincount(i, claim)[i] - claim, 0)
        claim = boost * alone / in_row
        in_column = 1 + np.maximum(np.bincount(j, claim)[j] - claim, 0)
        found = odds + np.log(boost / in_row / in_column)
    return np.asarray(np.where(odds > _MOST_LOST, np.maximum(found, odds - _MOST_LOST), found))
