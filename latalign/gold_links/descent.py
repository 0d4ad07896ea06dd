"""Fits one pass's weights, a few pairs at a step."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from latalign.arrays import Array
from latalign.gold_links.conjunctions import Conjunctions
from latalign.gold_links.network import Inputs, LinkNetwork, sigmoid
from latalign.gold_links.passes import Batch
from latalign.gold_links.phrases import covered

_PAIRS_PER_STEP = 3
_FEWEST_STEPS = 200
_DECAY_PER_EPOCH = 6.0
_CONJUNCTION_RATE = 0.08
_DECISIVE = 1e3


class Examples(NamedTuple):
    """The candidates of a few pairs."""

    inputs: Inputs
    conjunctions: Array
    gold: Array
    places: Array
    bounds: list[int]
    """Where each pair's candidates start, and where the last one's end."""


Loss: TypeAlias = Callable[[Examples, Array], Array]
"""Gives its derivative by each candidate's score."""


def log_loss(examples: Examples, scores: Array) -> Array:
    return np.asarray(sigmoid(scores) - examples.gold)


def structured_hinge(examples: Examples, scores: Array, longest: int) -> Array:
    """The best alignment within the gold links must beat any other by a point for each mistake."""
    errors = np.empty_like(scores)
    for pair in map(slice, examples.bounds, examples.bounds[1:]):
        places, gold, own = examples.places[pair], examples.gold[pair], scores[pair]
        errors[pair] = covered(places, own + np.where(gold, -1.0, 1.0), longest)
        errors[pair] -= covered(places, np.where(gold, own + _DECISIVE, -1.0), longest)
    return errors


def examples_of(
    batch: Batch, inputs: Inputs, gold_cells: Array, conjunctions: Conjunctions
) -> Iterator[Examples]:
    candidates = batch.candidates
    gold, places = np.isin(candidates.cells, gold_cells), candidates.places()
    found = np.zeros((len(gold), 0), np.int64)
    if len(conjunctions.codes):
        found = conjunctions.find(batch.conjunctions())
    bounds = candidates.bounds()
    for first, last in pairwise([*range(0, len(bounds) - 1, _PAIRS_PER_STEP), len(bounds) - 1]):
        rows = slice(bounds[first], bounds[last])
        own = [bound - rows.start for bound in bounds[first : last + 1]]
        yield Examples(inputs.take(rows), found[rows], gold[rows], places[rows], own)


def descend(
    start: LinkNetwork,
    conjunctions: Conjunctions,
    examples: Sequence[Examples],
    loss: Loss,
    order: Sequence[int],
    learning_rate: float,
) -> tuple[LinkNetwork, Conjunctions]:
    """Adam, decaying towards `start`, and AdaGrad for the conjunctions."""
    network = LinkNetwork(*(weights.copy() for weights in start))
    means, squares = ([np.zeros_like(weights) for weights in start] for _ in range(2))
    # The last entry stands for no conjunction.
    sparse = np.append(conjunctions.weights, np.float32(0))
    sparse_squares = np.ones_like(sparse)
    decay = min(_DECAY_PER_EPOCH / len(examples), 1 / learning_rate)
    for step, k in enumerate(order, 1):
        inputs, found, *_ = examples[k]
        scores, views = network.forward(inputs)
        errors = loss(examples[k], scores + sparse[found].sum(axis=1))
        rate = learning_rate * min(1, 2 * (1 - step / len(order))) * math.sqrt(1 - 0.99**step)
        for weights, origin, gradient, mean, square in zip(
            network, start, network.backward(inputs, views, errors), means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weights -= rate * (mean / (np.sqrt(square) + 1e-4) + decay * (weights - origin))
        slots, errors = found.ravel(), np.repeat(errors, found.shape[1])
        np.add.at(sparse_squares, slots, errors**2)
        np.subtract.at(sparse, slots, _CONJUNCTION_RATE * errors / np.sqrt(sparse_squares[slots]))
        sparse[-1] = 0
    return network, conjunctions._replace(weights=sparse[:-1])


def shuffled(count: int, epochs: int, random: np.random.Generator) -> list[int]:
    """The order of the steps. Few examples get more epochs."""
    epochs = max(epochs, math.ceil(_FEWEST_STEPS / count))
    return [k for _ in range(epochs) for k in random.permutation(count).tolist()]
