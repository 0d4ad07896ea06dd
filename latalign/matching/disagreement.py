"""Which pairs of records disagree in a field, for the groups of a model that cannot tell."""

from collections.abc import Sequence

import numpy as np

from latalign.arrays import Array
from latalign.matching.records import levels
from latalign.matching.records.columns import WORDY
from latalign.matching.records.learning import comparer_for
from latalign.pairs.fields import fields_of

_ALIKE = levels.DIFFERENT + 3 * levels.STEPS // 4


class Disagreement:
    """A model that `knows_fields` has weighed them, and is overruled only about model codes."""

    def __init__(self, records: Sequence[str], knows_fields: bool) -> None:
        self._comparer, (read,) = comparer_for(fields_of(records), [records])
        self._side, every = self._comparer.side(read), np.arange(levels.LEVELS)
        agrees = np.isin(every, (levels.MISSING, levels.SAME, levels.VARIANT))
        self._allowed = np.array(
            [
                every != levels.DIFFERENT
                if kind == "model codes"
                else agrees | knows_fields | ((kind in WORDY) & (every >= _ALIKE))
                for kind in self._comparer.kinds
            ]
        )

    def __call__(self, pairs: Array) -> Array:
        found = self._comparer.link(self._side, pairs[:, 0], self._side, pairs[:, 1]).levels
        return np.asarray(~np.take_along_axis(self._allowed, found, axis=1).all(axis=0))
