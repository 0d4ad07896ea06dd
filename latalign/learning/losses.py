"""The losses, as their slopes with respect to the raw outputs.

To add one: number it here and give its slope in `fill_slopes`. Then, in `heads.py`, choose it in
`head_for`, and say in `Head` how its labels are encoded and its outputs read.
"""

import math

from latalign.arrays import Array
from latalign.compiled import subroutine
from latalign.features.rows import larger

SQUARED, SIGMOID_SQUARED, ONE_AGAINST_REST, SOFTMAX, PAIRWISE, HINGE = range(6)
"""Models save these numbers. `HINGE` is on gold links, so it stands in `link_learner.py`."""

STRETCH = 0.05
"""The sigmoid runs this far past each end of the scale, so that the ends can be reached."""


@subroutine
def fill_slopes(objective: int, label: float, values: Array) -> None:
    """Replace the raw outputs by the slopes. For `PAIRWISE` they are a lead over the rival."""
    if objective == SQUARED:
        values[0] = 2 * (values[0] - label)
    elif objective == SIGMOID_SQUARED:
        level = 1 / (1 + math.exp(-values[0]))
        error = (1 + 2 * STRETCH) * level - STRETCH - label
        values[0] = error * 4 * level * (1 - level)
    elif objective == PAIRWISE:
        values[0] = -1 / (1 + math.exp(values[0]))
    else:
        if objective == SOFTMAX:
            _softmax(values)
        values[int(label)] -= 1


@subroutine
def _softmax(values: Array) -> None:
    top, total = values[0], 0.0
    for k in range(len(values)):
        top = larger(top, values[k])
    for k in range(len(values)):
        values[k] = math.exp(values[k] - top)
        total += values[k]
    for k in range(len(values)):
        values[k] /= total
