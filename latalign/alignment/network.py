"""The one network: a hidden layer, applied to each row on its own.

A row's inputs are a sparse list. For `deep` they are its features, the whole pair's, and its words'
vectors. Each output has weights for each of the row's `scales`; without any, pass `UNSCALED`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record, aligned
from latalign.compiled import inlined, subroutine
from latalign.compiled.cosines import UNIT
from latalign.compiled.products import TERM, single_dot, sum_rows
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.rows import SCALE_COUNT
from latalign.hashing import mix

VECTOR_BLOCKS = ("|u-v|", "u+v", "u-v", "unaligned", "unaligned in b", "|U-V|", "U+V", "U-V")
"""u and v are the vectors of a link's words, U and V those of the two texts."""
_LINK, _UNALIGNED, _TEXTS = 0, 3, 5
_VECTOR_LENGTH = 3.0

UNSCALED = (1.0,)


class Network(NamedTuple):
    """With no hidden units, there is no network."""

    inputs: Array
    """(input, hidden unit): the features first, then `VECTOR_BLOCKS` for each kind of vector."""
    outputs: Array
    """(output, scale, hidden unit)"""
    word_width: int = 0
    """How many leading dimensions of the static vectors are inputs."""
    context_width: int = 0

    @property
    def layers(self) -> tuple[Array, Array]:
        return self.inputs, self.outputs

    def with_layers(self, layers: Sequence[Array]) -> "Network":
        return self._replace(inputs=layers[0], outputs=layers[1])

    def copy(self) -> "Network":
        """Its rows start on cache lines, which halves the time of loading them."""
        layers = [aligned(layer.shape, layer.dtype) for layer in self.layers]
        for new, old in zip(layers, self.layers, strict=True):
            new[...] = old
        return self.with_layers(layers)

    def towards(self, later: "Network", part: float) -> "Network":
        """A step of a running average."""
        layers = zip(self.layers, later.layers, strict=True)
        return self.with_layers([new * part + old * (1 - part) for old, new in layers])


def without_units(outputs: int) -> Network:
    return Network(np.zeros((0, 0), np.float32), np.zeros((outputs, SCALE_COUNT, 0), np.float32))


NO_NETWORK = without_units(1)


class Activity(NamedTuple):
    """What the network did for each row of one pair."""

    inputs: Array
    counts: Array
    hidden: Array
    random: Array
    """One number, the state of the generator for dropout."""


def input_count(word_width: int, context_width: int) -> int:
    return FEATURE_COUNT + len(VECTOR_BLOCKS) * (word_width + context_width)


def new_activity(network: Network, rows: int) -> Activity:
    width, units = network.inputs.shape
    # `add_input` writes one place ahead.
    most = width + 1 if units else 0
    return Activity(
        np.zeros((rows, most), TERM),
        np.zeros(rows, np.int64),
        aligned((rows, units), np.float32),
        np.zeros(1, np.int64),
    )


@inlined
def add_input(inputs: Array, count: int, index: int, value: float) -> int:
    inputs[count].id, inputs[count].value = index, value
    return count + (value != 0)


@inlined
def add_features(inputs: Array, count: int, row: Record) -> int:
    for k in range(row.count):
        count = add_input(inputs, count, row.ids[k], row.values[k])
    return count


@subroutine
def add_vectors(
    inputs: Array, count: int, row: Record, u: Array, v: Array, first: int, tied: bool
) -> int:
    """Append the row's blocks, which start at input `first`. An unaligned word's vector is `u`."""
    width, scale = len(u), _VECTOR_LENGTH / UNIT
    if (row.a < 0) != (row.b < 0):
        first += (_UNALIGNED + (row.a < 0 and not tied)) * width
        return _add_block(inputs, count, first, u, v, scale, 0.0, False)
    first += (_TEXTS if row.a < 0 else _LINK) * width
    count = _add_block(inputs, count, first + width, u, v, scale / 2, scale / 2, False)
    unlike = 0
    for d in range(width):
        unlike |= u[d] ^ v[d]
    if unlike:
        count = _add_block(inputs, count, first, u, v, scale, -scale, True)
    if unlike and not tied:
        count = _add_block(inputs, count, first + 2 * width, u, v, scale, -scale, False)
    return count


@inlined
def _add_block(
    inputs: Array, count: int, first: int, u: Array, v: Array, p: float, q: float, absolute: bool
) -> int:
    """p u + q v, or its size."""
    for d in range(len(u)):
        value = np.float32(p) * np.float32(u[d]) + np.float32(q) * np.float32(v[d])
        inputs[count + d].id, inputs[count + d].value = first + d, abs(value) if absolute else value
    return count + len(u)


@subroutine
def drop_inputs(inputs: Array, start: int, end: int, rate: float, random: Array) -> int:
    count = start
    for k in range(start, end):
        random[0] = mix(random[0], k)
        kept = (random[0] & 0xFFFF) >= rate * 0x10000
        count = add_input(inputs, count, inputs[k].id, kept * inputs[k].value / (1 - rate))
    return count


@subroutine
def activate(weights: Array, inputs: Array, count: int, hidden: Array) -> None:
    """hidden = relu(inputs · weights)"""
    sum_rows(weights, inputs[:count], hidden)
    for h in range(len(hidden)):
        hidden[h] = hidden[h] if hidden[h] > 0 else 0.0


@inlined
def _unit_weight(outputs: Array, scales: Sequence[float], h: int) -> float:
    weight = 0.0
    for scale in range(len(scales)):
        weight += outputs[scale, h] * scales[scale]
    return weight


@inlined
def output_score(outputs: Array, scales: Sequence[float], hidden: Array) -> float:
    score = 0.0
    for scale in range(len(scales)):
        score += scales[scale] * single_dot(outputs[scale], hidden)
    return score


@subroutine
def add_row_gradient(
    network: Network,
    scales: Sequence[float],
    inputs: Array,
    hidden: Array,
    slopes: Array,
    gradient: Network,
) -> None:
    """Add one row's gradient, given the loss's slope for each output. `hidden` is used up."""
    for h in range(len(hidden)):
        back = 0.0
        if hidden[h] > 0:
            for output in range(len(slopes)):
                back += slopes[output] * _unit_weight(network.outputs[output], scales, h)
                for scale in range(len(scales)):
                    change = slopes[output] * scales[scale] * hidden[h]
                    gradient.outputs[output, scale, h] += change
        hidden[h] = back
    for k in range(len(inputs)):
        changes, value = gradient.inputs[inputs[k].id], inputs[k].value
        for h in range(len(hidden)):
            changes[h] += value * hidden[h]
