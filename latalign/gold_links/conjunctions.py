"""Weights for particular words: which are linked to which, and which join a phrase."""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.features.rows import TEMPLATES as SCORING_TEMPLATES
from latalign.features.rows import WORD_PAIR
from latalign.gold_links.candidates import Candidates

TEMPLATES = (
    SCORING_TEMPLATES[WORD_PAIR],
    "linked to a different word: {}",
    "joins the word before: {}",
    "joins the word after: {}",
)
_ABSENT = -1
_MULTIPLIERS = np.array([1, 2685821657736338717, -7046029254386353131])


def conjoin(candidates: Candidates, linked: Array) -> Array:
    """(candidate, slot, part): a template, or -1, and the keys of up to two words."""
    words, x = candidates.words, candidates.x
    keys = words.facts["key"][x]
    rival = words.partners(x[:, linked])[candidates.y]
    joins = [(rival != words.edge) & (rival == words.step(x, by)) for by in (-1, 1)]
    found = np.zeros((x.shape[1], 2 * len(TEMPLATES) - 1, 3), np.int64)
    found[:, 0, 1:] = np.sort(keys.T)
    for template, holds in enumerate([keys != keys[::-1], *joins], 1):
        slots = found[:, 2 * template - 1 : 2 * template + 1]
        slots[:, :, 0] = np.where(holds, template, _ABSENT).T
        slots[:, :, 1] = np.where(holds, keys, 0).T
    return found


class Conjunctions(NamedTuple):
    parts: Array
    """(conjunction, part), in the order of `codes`."""
    codes: Array
    weights: Array

    @classmethod
    def of(cls, parts: Array, weights: Array) -> "Conjunctions":
        """Of a conjunction that is listed twice, the first weight counts."""
        present = np.flatnonzero(parts[:, 0] != _ABSENT)
        codes, first = np.unique(parts[present] @ _MULTIPLIERS, return_index=True)
        return cls(parts[present[first]], codes, weights[present[first]])

    def including(self, found: Array) -> "Conjunctions":
        parts = found.reshape(-1, 3)
        weights = np.concatenate([self.weights, np.zeros(len(parts), np.float32)])
        return self.of(np.concatenate([self.parts, parts]), weights)

    def find(self, found: Array) -> Array:
        """The index of each, or -1."""
        codes = found @ _MULTIPLIERS
        index = np.searchsorted(self.codes, codes)
        known = (index < len(self.codes)) & (np.append(self.codes, 0)[index] == codes)
        return np.where(known, index, -1)

    def values(self, indices: Array) -> Array:
        return np.append(self.weights, 0.0)[indices]


NO_CONJUNCTIONS = Conjunctions.of(np.zeros((0, 3), np.int64), np.zeros(0, np.float32))
