"""What the cues of a lens add to a pair's score."""

import numpy as np

from latalign.arrays import Array
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.cues import END
from latalign.reading.layouts import Cues
from latalign.reading.lens import Lens


class LensReasons:
    def __init__(self, lens: Lens, dense: Array) -> None:
        self._weights = dense[FEATURE_COUNT:, :, 0]
        names = list(lens.features)
        keys = {name: key for key, name in enumerate(names, FEATURE_COUNT)}
        # A field's own weight and that of any field count as one feature, the field's own.
        self._own_keys = np.array(
            [
                [
                    keys.get(name.replace("any field:", f"field {field}:", 1), keys[name])
                    for name in names
                ]
                for field in lens.fields
            ]
            + [list(keys.values())],
            np.int64,
        )
        self.keys: list[int] = np.unique(self._own_keys[: len(lens.fields) or 1]).tolist()

    def parts(self, cues: Array) -> tuple[Array, Array, Array]:
        """Each cue's row, its feature's key, and what it adds to each output."""
        cues = cues[: np.argmax(cues["row"] == END)]
        features = cues["feature"] - FEATURE_COUNT
        values = self._weights[features] * cues["value"][:, None]
        return cues["row"], self._own_keys[cues["field"], features], values

    def field_terms(self, cues: Cues) -> Array:
        """(pair, field, output): what the whole-pair terms of each field add, for a batch."""
        _, fields, terms = cues.field_terms.shape
        # The block of all fields comes first, and each block ends with the terms.
        blocks = np.stack(np.split(self._weights[cues.terms.shape[1] :], 1 + fields))[:, -terms:]
        return np.asarray(np.einsum("pft,fto->pfo", cues.field_terms, blocks[0] + blocks[1:]))
