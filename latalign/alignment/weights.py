"""All that an aligner learns, as plain arrays."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from latalign.alignment.inference import Linear, conjunction_key
from latalign.alignment.network import Network, without_units
from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.rows import SCALE_COUNT
from latalign.hashing import key_table, string_keys
from latalign.reading.word_facts import SHAPES

# AdaGrad's sums start here, so that a feature's first small error does not cause a full step.
DENSE_SQUARES = 1e-3
SPARSE_SQUARES = 1e-2


@dataclass(frozen=True)
class Weights:
    dense: Array
    """(feature, output, scale)"""
    trainable: Array
    """For each feature, whether the model has it."""
    conjunctions: Array
    """(conjunction, 3): a template and the keys of two words."""
    sparse: Array
    """(conjunction, output)"""
    network: Network
    dense_squares: Array
    sparse_squares: Array
    """AdaGrad's sums of squared slopes, which let training go on where it stopped."""

    @classmethod
    def zeros(cls, outputs: int, cues: int = 0) -> "Weights":
        dense = np.zeros((FEATURE_COUNT + cues, outputs, SCALE_COUNT))
        sparse = np.zeros((0, outputs), np.float32)
        return cls(
            dense=dense,
            trainable=np.zeros(len(dense), bool),
            conjunctions=np.zeros((0, 3), np.int64),
            sparse=sparse,
            network=without_units(outputs),
            dense_squares=np.full_like(dense, DENSE_SQUARES),
            sparse_squares=sparse.copy(),
        )

    def linear(self, room: int = 0) -> Linear:
        """The linear weights for compiled code, with room for that many more conjunctions."""
        table = key_table(conjunction_keys(self.conjunctions), room)
        return Linear(self.dense.copy(), table, extended(self.sparse, room))

    def including(self, conjunctions: Array) -> "Weights":
        """With a weight of 0 for each of these that it lacks."""
        both = np.concatenate([self.conjunctions, conjunctions])
        longer = replace(
            self,
            conjunctions=both,
            sparse=extended(self.sparse, len(conjunctions)),
            sparse_squares=extended(self.sparse_squares, len(conjunctions), SPARSE_SQUARES),
        )
        return longer.keeping(np.unique(conjunction_keys(both), return_index=True)[1])

    def keeping(self, kept: Array) -> "Weights":
        """With only these of its conjunctions."""
        return replace(
            self,
            conjunctions=self.conjunctions[kept],
            sparse=self.sparse[kept],
            sparse_squares=self.sparse_squares[kept],
        )

    def towards(self, later: "Weights", part: float) -> "Weights":
        """A step of a running average. `later` has these conjunctions first, and maybe more."""

        def blend(old: Array, new: Array) -> Array:
            return np.asarray(new * part + extended(old, len(new) - len(old)) * (1 - part))

        return replace(
            later,
            dense=blend(self.dense, later.dense),
            sparse=blend(self.sparse, later.sparse),
            network=self.network.towards(later.network, part),
        )


def extended(array: Array, rows: int, fill: float = 0) -> Array:
    """A copy with more rows."""
    return np.concatenate([array, np.full((rows, *array.shape[1:]), fill, array.dtype)])


def word_keys(vocabulary: Iterable[str]) -> Array:
    """What a saved conjunction's numbers index: no word, the shapes, then the vocabulary."""
    return np.concatenate([[0], string_keys([*SHAPES, *vocabulary])])


def numbered(conjunctions: Array, keys: Array) -> Array:
    """As they are saved: with each word's place among the `word_keys`."""
    order, found = np.argsort(keys), conjunctions.copy()
    found[:, 1:] = order[np.searchsorted(keys[order], conjunctions[:, 1:])]
    return found.astype(np.uint16 if len(keys) < 2**16 else np.int32)


def conjunction_keys(conjunctions: Array) -> Array:
    keys = np.empty(len(conjunctions), np.int64)
    _fill_keys(conjunctions, keys)
    return keys


@kernel
def _fill_keys(conjunctions: Array, keys: Array) -> None:
    for k in range(len(keys)):
        keys[k] = conjunction_key(conjunctions, k)
