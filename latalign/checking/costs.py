"""Each word's cost, from the `deep` method's network, and the step that learns it.

exp(-cost) is the chance that a word is not at fault. So the chance that no word of a sentence or
a text is at fault is exp(-the sum of their costs), and learning maximises that likelihood.
"""

import math
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import inlined, kernel, subroutine
from latalign.features.rows import ROW
from latalign.learning import network as net

INNOCENT = -1
_STEPS_PER_UNIT = 32
# An untrained word costs little, as a text has many.
_RESTING = -4.0
_NEGLIGIBLE_SLOPE = 2e-4

EXAMPLE = np.dtype(
    [
        ("first", np.int64),
        ("end", np.int64),
        ("weight", np.float64),
        ("suspicion", np.float64),  # added to each word's log odds, where faults are made common
        ("marked", np.bool_),
    ]
)
"""A text's words, and whether people marked the faulty ones, if any."""


class Judged(NamedTuple):
    """Words to learn from."""

    inputs: Array
    blame: Array
    """INNOCENT, or a number from 0 that the word shares with others of which one is at fault."""
    examples: Array


class Scratch(NamedTuple):
    activity: net.Activity
    row: Array
    """One row, which weighs the network's outputs by the first scale alone."""
    raw: Array
    sums: Array
    slopes: Array


def quantized(values: Array) -> Array:
    """Inputs take a byte each, so that a million words to learn from fit in memory."""
    return np.asarray(np.rint(values * _STEPS_PER_UNIT).clip(-127, 127), np.int8)


def new_scratch(network: net.Network, words: int) -> Scratch:
    width, units = network.inputs.shape
    activity = net.Activity(
        np.zeros((words, width + 4), net.INPUT),
        np.zeros(words, np.int64),
        np.zeros((words, units), np.float32),
        np.ones(1, np.int64),
    )
    row = np.zeros(1, ROW)
    row["scales"][0, 0] = 1
    return Scratch(activity, row, np.empty(words), np.empty(words), np.zeros(2))


def word_costs(network: net.Network, inputs: Array) -> Array:
    raw = np.empty(len(inputs))
    _fill_raw(network, inputs, new_scratch(network, 1), raw)
    return np.asarray(np.logaddexp(0, raw))


@subroutine
def _run(network: net.Network, values: Array, scratch: Scratch, k: int, dropout: float) -> float:
    activity, count = scratch.activity, 0
    inputs = activity.inputs[k]
    for column in range(len(values)):
        inputs[count].id, inputs[count].value = column, values[column] / _STEPS_PER_UNIT
        count += values[column] != 0
    if dropout > 0:
        vector = count
        while vector > 0 and inputs[vector - 1].id >= len(values) - network.word_width:
            vector -= 1
        count = net.drop_inputs(inputs, vector, count, dropout, activity.random)
    activity.counts[k] = count
    net.activate(network.inputs, inputs, count, activity.hidden[k])
    return _output(network, 0, scratch.row[0], activity.hidden[k])


@inlined
def _output(network: net.Network, output: int, row: Record, hidden: Array) -> float:
    return _RESTING + net.network_score(network.outputs[output], row, hidden)


@kernel
def _fill_raw(network: net.Network, inputs: Array, scratch: Scratch, raw: Array) -> None:
    for k in range(len(inputs)):
        raw[k] = _run(network, inputs[k], scratch, 0, 0.0)


@inlined
def _sigmoid(value: float) -> float:
    return 1 / (1 + math.exp(-value))


@kernel
def add_gradient(
    network: net.Network,
    judged: Judged,
    examples: Array,
    scratch: Scratch,
    dropout: float,
    marks_weight: float,
    gradient: net.Network,
) -> None:
    """Sum the loss's gradient over some examples.

    A second output learns to say of every word whether it was marked, which only serves to teach
    the hidden layer more than one word to blame in a span would.
    """
    activity, row, slopes = scratch.activity, scratch.row[0], scratch.slopes
    for e in range(len(examples)):
        first, count = examples[e].first, examples[e].end - examples[e].first
        for k in range(count):
            scratch.sums[k] = 1e-9
        for k in range(count):
            raw = _run(network, judged.inputs[first + k], scratch, k, dropout)
            raw = scratch.raw[k] = raw + examples[e].suspicion
            if judged.blame[first + k] != INNOCENT:
                scratch.sums[judged.blame[first + k]] += (
                    raw if raw > 30 else math.log1p(math.exp(raw))
                )
        for k in range(count):
            blame, hidden = judged.blame[first + k], activity.hidden[k]
            slopes[0] = _sigmoid(scratch.raw[k])
            if blame != INNOCENT:
                slopes[0] /= -math.expm1(scratch.sums[blame])
            marked = _sigmoid(_output(network, 1, row, hidden) + examples[e].suspicion)
            marked -= blame != INNOCENT
            slopes[1] = marks_weight * examples[e].marked * marked
            if abs(slopes[0]) + abs(slopes[1]) > _NEGLIGIBLE_SLOPE:
                slopes[0] *= examples[e].weight
                slopes[1] *= examples[e].weight
                inputs = activity.inputs[k, : activity.counts[k]]
                net.backpropagate(network, row, inputs, hidden, slopes, gradient)
