"""The latent step: align an example with the current weights, predict, and update them."""

import math
from typing import NamedTuple

from latalign.alignment.inference import CompiledModel, Linear, conjunction_key, score_pair
from latalign.alignment.network import Network, add_row_gradient
from latalign.alignment.workspace import Workspace
from latalign.arrays import Array
from latalign.compiled import inlined, kernel, subroutine
from latalign.features.cues import sum_cues
from latalign.features.rows import SCALE_COUNT
from latalign.hashing import intern
from latalign.learning.losses import PAIRWISE, fill_slopes
from latalign.reading.layouts import Corpus


class Optimiser(NamedTuple):
    objective: int
    adaptive: bool
    """AdaGrad, with the penalty paid by the weights in use; or else plain SGD."""
    rate: float
    conjunction_rate: float
    penalty: float
    dropout: float


class OptimiserState(NamedTuple):
    """What the learner keeps between steps."""

    trainable: Array
    """For each feature, whether it is in use."""
    dense_squares: Array
    sparse_squares: Array
    conjunctions: Array
    """(conjunction, 3): what each entry of the table is."""
    shrink: Array
    """Plain SGD decays all weights at once: each is this one number times what is stored."""
    features: Array
    """(feature, scale): the current example's feature vector."""
    slopes: Array
    gradient: Network


@inlined
def _step(optimiser: Optimiser, rate: float, weight: float, slope: float, squares: float) -> float:
    if optimiser.adaptive:
        return weight - rate * slope / math.sqrt(squares)
    return weight - rate * slope


@subroutine
def _learn_rows(
    linear: Linear, optimiser: Optimiser, state: OptimiserState, rows: Array, sign: float
) -> None:
    """Step on the rows' conjunctions, and add their other features to the example's."""
    for r in range(len(rows)):
        row = rows[r]
        for k in range(row.count):
            for scale in range(SCALE_COUNT):
                state.features[row.ids[k], scale] += sign * row.values[k] * row.scales[scale]
        for k in range(row.conjunction_count):
            slot = intern(linear.table, conjunction_key(row.conjunctions, k))
            for part in range(3):
                state.conjunctions[slot, part] = row.conjunctions[k, part]
            for output in range(len(state.slopes)):
                weight = linear.sparse[slot, output]
                slope = sign * state.slopes[output] * row.conjunction_scale
                slope += optimiser.adaptive * optimiser.penalty * weight
                state.sparse_squares[slot, output] += slope * slope
                squares = state.sparse_squares[slot, output]
                linear.sparse[slot, output] = _step(
                    optimiser, optimiser.conjunction_rate, weight, slope, squares
                )


@subroutine
def _learn_features(dense: Array, optimiser: Optimiser, state: OptimiserState) -> None:
    for feature in range(len(dense)):
        if state.features[feature, 0] == 0:
            continue
        for scale in range(SCALE_COUNT):
            value = state.features[feature, scale] * state.trainable[feature]
            state.features[feature, scale] = 0.0
            for output in range(len(state.slopes)):
                slope = state.slopes[output] * value
                state.dense_squares[feature, output, scale] += slope * slope
                squares = state.dense_squares[feature, output, scale]
                weight = dense[feature, output, scale]
                dense[feature, output, scale] = _step(
                    optimiser, optimiser.rate, weight, slope, squares
                )


@kernel
def latent_steps(
    scorer: CompiledModel,
    corpus: Corpus,
    examples: Array,
    works: tuple[Workspace, Workspace],
    optimiser: Optimiser,
    state: OptimiserState,
) -> None:
    """Align, predict and update, an example at a time.

    The network's gradient is only summed here; Adam applies it.
    """
    sides = 2 if optimiser.objective == PAIRWISE else 1
    for e in range(len(examples)):
        example = examples[e]
        # Align.
        for side in range(sides):
            index = example.rival if side else example.pair
            score_pair(scorer, corpus, index, works[side], optimiser.dropout)
        # Predict.
        for output in range(len(state.slopes)):
            rival = works[1].raw[output] if sides == 2 else 0.0
            state.slopes[output] = state.shrink[0] * (works[0].raw[output] - rival)
        fill_slopes(optimiser.objective, example.label, state.slopes)
        # Update.
        for output in range(len(state.slopes)):
            state.slopes[output] *= example.weight
        if not optimiser.adaptive:
            state.shrink[0] *= 1 - optimiser.rate * optimiser.penalty
            state.slopes[0] /= state.shrink[0]
        for side in range(sides):
            work = works[side]
            _learn_rows(
                scorer.linear, optimiser, state, work.rows[: work.row_count[0]], 1 - 2.0 * side
            )
            sum_cues(corpus.cues, work.cues, 1 - 2.0 * side, state.features)
        _learn_features(scorer.linear.dense, optimiser, state)
        for side in range(sides if scorer.network.inputs.size else 0):
            work, activity = works[side], works[side].activity
            for r in range(work.row_count[0]):
                inputs, hidden = activity.inputs[r, : activity.counts[r]], activity.hidden[r]
                scales = work.rows[r].scales
                add_row_gradient(
                    scorer.network, scales, inputs, hidden, state.slopes, state.gradient
                )
            state.slopes[0] = -state.slopes[0]
