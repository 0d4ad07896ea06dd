"""Adam, and a learner that fits the network alone to any loss."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from latalign.alignment.network import Network
from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.learning.trainer import part_in_average


class Adam:
    """Moves some `layers` in place. A loss adds to `gradients`, and `step` uses them up.

    The weights decay towards 0, or if `anchored` towards where they started.
    """

    def __init__(self, layers: Sequence[Array], anchored: bool = False) -> None:
        self._layers, self._steps = layers, 0
        self._anchors = [layer.copy() for layer in layers if anchored]
        self.gradients = [np.zeros_like(layer) for layer in layers]
        self._moments = [np.zeros((2, layer.size), np.float32) for layer in layers]

    def step(self, rate: float, weight_decay: float = 0.0) -> None:
        self._steps += 1
        corrected = rate * (math.sqrt(1 - 0.999**self._steps) / (1 - 0.9**self._steps))
        for layer, slopes, moments in zip(self._layers, self.gradients, self._moments, strict=True):
            adam_step(layer.ravel(), slopes.ravel(), moments, corrected, rate * weight_decay)
        for layer, anchor in zip(self._layers, self._anchors, strict=False):
            layer += rate * weight_decay * anchor


class NetworkLearner:
    """Fits a copy of `start` to the `examples`, `batch_size` at a step, and averages the epochs.

    The loss is `add_gradient(network, batch, gradient)`, which adds its slopes to `gradient`.
    """

    def __init__(
        self,
        start: Network,
        examples: Array,
        add_gradient: Callable[[Network, Array, Network], None],
        *,
        batch_size: int,
        rate: float,
    ) -> None:
        self._examples, self._add_gradient = examples, add_gradient
        self._batch_size, self._rate = batch_size, rate
        self._network, self._average = start.copy(), start
        self._adam = Adam(self._network.layers)
        self._gradient = start.with_layers(self._adam.gradients)

    def batches(self, random: np.random.Generator) -> list[Array]:
        examples, size = random.permutation(self._examples), self._batch_size
        return [examples[first : first + size] for first in range(0, len(examples), size)]

    def step(self, batch: Array) -> None:
        self._add_gradient(self._network, batch, self._gradient)
        self._adam.step(self._rate)

    def learned(self, epoch: int) -> Network:
        self._average = self._average.towards(self._network, part_in_average(epoch))
        return self._average


@kernel
def adam_step(weights: Array, gradient: Array, moments: Array, rate: float, decay: float) -> None:
    """AdamW on flat arrays; `rate` includes the bias correction. The gradient is cleared."""
    first, second = moments[0], moments[1]
    step, keep = np.float32(rate), np.float32(1 - decay)
    for k in range(len(weights)):
        # The small constants keep idle moments clear of the slow subnormal numbers.
        first[k] += np.float32(0.1) * (gradient[k] - first[k]) + np.float32(1e-25)
        second[k] += np.float32(0.001) * (gradient[k] * gradient[k] - second[k]) + np.float32(1e-15)
        weights[k] = keep * weights[k] - step * first[k] / np.sqrt(second[k])
        gradient[k] = 0.0
