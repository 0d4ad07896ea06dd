"""Reads two texts for the categories that they resemble, which no single pair of words shows.

A kernel ridge regression from a text's vector to the categories gives each text a profile. In
training, the first text of a pair gets the profile that it would have had without its own label,
so that the aligner learns how far to trust a new text's.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy import linalg, sparse, special

from latalign.arrays import Array
from latalign.embeddings.pooled import cosines, count_words, pooled_units
from latalign.pairs.categories import Example
from latalign.pairs.dataset import Pairs
from latalign.pairs.fields import Fields
from latalign.reading.layouts import Cues
from latalign.reading.lens import Cue, Tokens, View

MOST_CATEGORIES = 1000
"""With more, too few landmarks fall to each to say anything that the nearest example does not."""

_MOST_LANDMARKS = 2000
_RIDGE = 0.2
_SHARPNESS = 10.0
_TEXTS_AT_ONCE = 2000


class CategoryLens:
    group = "categories"
    fields: Fields = ()
    left_out = ""
    features: Mapping[str, Cue] = {
        "both resemble one category": Cue(
            "How much each text is like the examples of the other's likely category.", 4.0
        ),
    }

    def __init__(self, landmarks: Array, weights: Array) -> None:
        self._landmarks, self._weights = landmarks, weights
        self._unlabelled: dict[str, Array] = {}

    @classmethod
    def learned(cls, examples: Sequence[Example]) -> Self:
        units = pooled_units(*count_words(examples))
        names, labels = np.unique([each.category for each in examples], return_inverse=True)
        wanted = sparse.eye_array(len(names), format="csr")[labels]
        spread = np.linspace(0, len(units) - 1, min(len(units), _MOST_LANDMARKS), dtype=int)
        landmarks = units[np.argsort(labels, kind="stable")[spread]]
        parts = [slice(k, k + _TEXTS_AT_ONCE) for k in range(0, len(units), _TEXTS_AT_ONCE)]
        # The second term keeps the matrix invertible where two landmarks have one vector.
        gram = _RIDGE * _kernel(landmarks, landmarks) + 1e-6 * np.eye(len(landmarks))
        sums = np.zeros((len(landmarks), len(names)))
        for part in parts:
            near = _kernel(units[part], landmarks)
            gram += near.T @ near
            sums += near.T @ wanted[part]
        root = linalg.cholesky(gram, lower=True)
        lens = cls(landmarks, linalg.cho_solve((root, True), sums).astype(np.float32))
        for part in parts:
            near = _kernel(units[part], landmarks)
            # Leaving one example out of a ridge regression has a closed form (Allen 1974).
            own = (linalg.solve_triangular(root, near.T, lower=True) ** 2).sum(axis=0)[:, None]
            profiles = (near @ lens._weights - own * wanted[part].toarray()) / (1 - own)
            lens._unlabelled.update(zip(examples[part], profiles.astype(np.float32), strict=True))
        return lens

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {"categories": True}, {"landmarks": self._landmarks, "categories": self._weights}

    @classmethod
    def restore(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(arrays["landmarks"], arrays["categories"])

    def fitted(self, pairs: Pairs) -> Pairs:
        return pairs

    def view(self, pairs: Pairs, tokens: Tokens) -> View:
        terms = np.zeros((len(pairs), len(self.features)), np.float32)
        for start in range(0, len(pairs), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            a, b = self._profiles(pairs.a[part]), self._profiles(pairs.b[part])
            for row, text in enumerate(pairs.a[part]):
                if isinstance(text, Example):
                    a[row] = self._unlabelled.get(text, a[row])
            likely_a, likely_b = (special.softmax(_SHARPNESS * side, axis=1) for side in (a, b))
            terms[part, 0] = (a * likely_b + b * likely_a).sum(axis=1) / 2
        count = len(tokens.ids)
        no_cues, no_fields = np.zeros((count, 0), "f4"), np.zeros((len(pairs), 0, 0), "f4")
        return View(np.ones(count, bool), Cues(np.zeros(count, "i4"), no_cues, 0, no_fields, terms))

    def _profiles(self, texts: Sequence[str]) -> Array:
        numbers: dict[str, int] = {}
        rows = [numbers.setdefault(text, len(numbers)) for text in texts]
        units = pooled_units(*count_words(list(numbers)))
        return np.asarray((_kernel(units, self._landmarks) @ self._weights)[rows])


def _kernel(units: Array, landmarks: Array) -> Array:
    return np.maximum(cosines(units, landmarks), 0) ** 2
