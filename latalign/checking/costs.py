"""Each word's cost, from the `deep` method's network, and the step that learns it.

exp(-cost) is the chance that a word is not at fault. So the chance that no word of a sentence or
a text is at fault is exp(-the sum of their costs), and learning maximises that likelihood.

A cost has two parts, each from an output of its own. One learns to say of every
word whether people marked it, which finds passages that are made up. The other learns from the
verdicts what that leaves unexplained, which is mostly single words that were changed.
"""

import math
from typing import NamedTuple

import numpy as np

from latalign.alignment import network as net
from latalign.arrays import Array
from latalign.compiled import inlined, kernel, subroutine

INNOCENT = -1
VERDICTS, MARKS = 0, 1
"""The two parts, as outputs of the network."""
STEPS_PER_UNIT = 32
# An untrained word costs little, as a text has many.
RESTING = -4.0
_NEGLIGIBLE_SLOPE = 2e-4
# People mark several words for one fault, and many slightly doubtful words do not make one.
_MARKS_SHARE, _MARKS_SHARPNESS = 0.25, 1.5

EXAMPLE = np.dtype(
    [
        ("first", np.int64),
        ("end", np.int64),
        ("weight", np.float64),
        ("severity", np.float64),  # how much more a missed fault counts than a false alarm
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
    raw: Array
    """(word, output): log odds."""
    sums: Array
    slopes: Array


def quantized(values: Array) -> Array:
    """Inputs take a byte each, so that a million words to learn from fit in memory."""
    return np.asarray(np.rint(values * STEPS_PER_UNIT).clip(-127, 127), np.int8)


def new_network(judged: Judged, units: int, spread: float = 0.1, seed: int = 0) -> net.Network:
    """An untrained one. An input that no word has gets no weight."""
    random = np.random.default_rng(seed)
    inputs = random.normal(0, spread, (judged.inputs.shape[1], units)).astype(np.float32)
    inputs[~judged.inputs.any(axis=0)] = 0
    return net.Network(inputs, random.normal(0, 0.1, (2, 1, units)).astype(np.float32))


def new_scratch(network: net.Network, words: int) -> Scratch:
    activity = net.new_activity(network, words)
    activity.random[0] = 1
    return Scratch(activity, np.empty((words, 2)), np.empty(words), np.zeros(2))


def word_costs(network: net.Network, inputs: Array) -> Array:
    costs = np.empty(len(inputs))
    _fill_costs(network, inputs, new_scratch(network, 1), costs)
    return costs


def costs_without(network: net.Network, inputs: Array, costs: Array, columns: slice) -> Array:
    """What the words' `costs` would be if these `columns` of their `inputs` were 0."""
    having, found = inputs[:, columns].any(axis=1), costs.copy()
    others = inputs[having]
    others[:, columns] = 0
    found[having] = word_costs(network, others)
    return found


@subroutine
def _cost(network: net.Network, values: Array, scratch: Scratch, k: int, dropout: float) -> float:
    activity, count = scratch.activity, 0
    inputs = activity.inputs[k]
    for column in range(len(values)):
        inputs[count].id, inputs[count].value = column, values[column] / STEPS_PER_UNIT
        count += values[column] != 0
    if dropout > 0:
        count = net.drop_inputs(inputs, 0, count, dropout, activity.random)
    activity.counts[k] = count
    net.activate(network.inputs, inputs, count, activity.hidden[k])
    raw, hidden = scratch.raw[k], activity.hidden[k]
    for output in range(2):
        raw[output] = RESTING + net.output_score(network.outputs[output], net.UNSCALED, hidden)
    return _softplus(raw[VERDICTS]) + _MARKS_SHARE * _softplus(_MARKS_SHARPNESS * raw[MARKS])


@kernel
def _fill_costs(network: net.Network, inputs: Array, scratch: Scratch, costs: Array) -> None:
    for k in range(len(inputs)):
        costs[k] = _cost(network, inputs[k], scratch, 0, 0.0)


@inlined
def _softplus(value: float) -> float:
    return value if value > 30 else math.log1p(math.exp(value))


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
    """Sum the loss's gradient over some examples."""
    activity, slopes = scratch.activity, scratch.slopes
    for example in examples:
        first, count = example.first, example.end - example.first
        for k in range(count):
            scratch.sums[k] = 1e-9
        for k in range(count):
            cost = _cost(network, judged.inputs[first + k], scratch, k, dropout)
            if judged.blame[first + k] != INNOCENT:
                scratch.sums[judged.blame[first + k]] += cost
        for k in range(count):
            blame, raw = judged.blame[first + k], scratch.raw[k]
            slope = 1.0 if blame == INNOCENT else -1 / math.expm1(scratch.sums[blame])
            slopes[VERDICTS] = slope * _sigmoid(raw[VERDICTS])
            slopes[MARKS] = (
                slope * _MARKS_SHARE * _MARKS_SHARPNESS * _sigmoid(_MARKS_SHARPNESS * raw[MARKS])
            )
            if example.marked:
                slopes[MARKS] += marks_weight * (_sigmoid(raw[MARKS]) - (blame != INNOCENT))
            if abs(slopes[VERDICTS]) + abs(slopes[MARKS]) > _NEGLIGIBLE_SLOPE:
                weight = example.weight * (1.0 if blame == INNOCENT else example.severity)
                slopes[VERDICTS] *= weight
                slopes[MARKS] *= weight
                inputs = activity.inputs[k, : activity.counts[k]]
                net.add_row_gradient(
                    network, net.UNSCALED, inputs, activity.hidden[k], slopes, gradient
                )
