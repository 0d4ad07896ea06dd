"""Starting from another aligner's weights."""

from dataclasses import replace

import numpy as np

from latalign.alignment.weights import SPARSE_SQUARES, Weights
from latalign.arrays import Array
from latalign.errors import InputError
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.rows import FAMILY_SIZE, LONE_WORD, LONE_WORD_A, LONE_WORD_B, WORD_PAIR
from latalign.features.unaligned import UNALIGNED
from latalign.features.whole_pair import BIAS
from latalign.learning.model_state import ModelState
from latalign.reading.lens import Lens


def warm_started(
    start: ModelState, earlier: ModelState, lens: Lens | None, earlier_lens: Lens | None
) -> ModelState:
    """Take over whatever the two models have in common.

    With the same outputs, all are carried over. Otherwise the output that steers the earlier
    model's alignment, its "these texts match", becomes the one that steers this model's.
    """
    new, old, cues = start.weights, earlier.weights, _shared_cues(lens, earlier_lens)
    if start.head.target.kind == "alignment":
        return _with_passes_of(earlier, start)
    if earlier.head.target.symmetric != start.head.target.symmetric:
        old = _untied(old) if earlier.head.target.symmetric else _tied(old)
    heads = earlier.head, start.head
    same_classes = len({frozenset(head.target.classes) for head in heads}) == 1
    if same_classes and len({head.objective for head in heads}) == 1:
        classes = heads[1].target.classes if heads[1].outputs > 1 else ()
        sources = [heads[0].target.classes.index(name) for name in classes] or [0]
        targets = list(range(len(sources)))
    else:
        sources, targets = [earlier.plan.steering.output], [start.plan.steering.output]

    shared = np.flatnonzero(new.trainable[:FEATURE_COUNT] & old.trainable[:FEATURE_COUNT]).tolist()
    dense = new.dense.copy()
    dense[np.ix_([*shared, *cues], targets)] = old.dense[np.ix_([*shared, *cues.values()], sources)]
    if len(targets) < start.head.outputs:
        dense[BIAS] = 0
    kept = len(old.conjunctions) if start.plan.options.conjunctions else 0
    sparse = np.zeros((kept, start.head.outputs), np.float32)
    sparse[:, targets] = old.sparse[:kept, sources]
    network = new.network
    if network.inputs.size and network.inputs.shape == old.network.inputs.shape:
        inputs, outputs = old.network.inputs.copy(), network.outputs.copy()
        inputs[:FEATURE_COUNT][~new.trainable[:FEATURE_COUNT]] = 0
        outputs[targets] = old.network.outputs[sources]
        network = network._replace(inputs=inputs, outputs=outputs)
    weights = replace(
        new,
        dense=dense,
        conjunctions=old.conjunctions[:kept],
        sparse=sparse,
        sparse_squares=np.full_like(sparse, SPARSE_SQUARES),
        network=network,
    )
    return start._replace(weights=weights)


def _shared_cues(lens: Lens | None, earlier: Lens | None) -> dict[int, int]:
    """From the numbers of a lens's features to those of their namesakes in an `earlier` one."""
    if lens is None or earlier is None:
        return {}
    old = {name: index for index, name in enumerate(earlier.features, FEATURE_COUNT)}
    return {k: old[name] for k, name in enumerate(lens.features, FEATURE_COUNT) if name in old}


def _with_passes_of(earlier: ModelState, start: ModelState) -> ModelState:
    """Each pass depends on those before it, so it is all of them or none."""
    old, new = (
        (len(model.earlier_passes), model.weights.network.outputs.shape, *model.weights.trainable)
        for model in (earlier, start)
    )
    if old != new:
        raise InputError("the starting model must have the same sim, without, passes and hidden")
    weights = earlier.weights.keeping(
        np.full(len(earlier.weights.sparse), start.plan.options.conjunctions)
    )
    plan = start.plan._replace(steering=earlier.plan.steering)
    return start._replace(plan=plan, weights=weights, earlier_passes=earlier.earlier_passes)


def _side(number: int) -> slice:
    return slice(
        UNALIGNED.first + number * FAMILY_SIZE, UNALIGNED.first + (number + 1) * FAMILY_SIZE
    )


def _with_sides(weights: Weights, sources: list[int], targets: list[int]) -> Weights:
    """The unaligned-word weights of `targets` set to the mean of those of `sources`."""
    dense, trainable = weights.dense.copy(), weights.trainable.copy()
    inputs = weights.network.inputs.copy()
    for array in (dense, trainable, inputs) if inputs.size else (dense, trainable):
        mean = np.mean([array[_side(source)] for source in sources], axis=0)
        for target in targets:
            array[_side(target)] = mean
    network = weights.network._replace(inputs=inputs)
    return replace(weights, dense=dense, trainable=trainable, network=network)


def _untied(weights: Weights) -> Weights:
    """A symmetric model's weights, written out for both directions."""
    forward, backward = weights.conjunctions.copy(), weights.conjunctions.copy()
    lone, paired = forward[:, 0] == LONE_WORD, forward[:, 0] == WORD_PAIR
    forward[lone, 0], backward[lone, 0] = LONE_WORD_A, LONE_WORD_B
    backward[paired, 1:] = backward[paired, :0:-1]
    return _with_conjunctions(_with_sides(weights, [0], [1, 2]), np.vstack([forward, backward]))


def _tied(weights: Weights) -> Weights:
    """A directional model's weights, averaged over the two directions."""
    conjunctions = weights.conjunctions.copy()
    paired = conjunctions[:, 0] == WORD_PAIR
    conjunctions[np.isin(conjunctions[:, 0], [LONE_WORD_A, LONE_WORD_B]), 0] = LONE_WORD
    conjunctions[paired, 1:] = np.sort(conjunctions[paired, 1:], axis=1)
    return _with_conjunctions(_with_sides(weights, [1, 2], [0]), conjunctions)


def _with_conjunctions(weights: Weights, conjunctions: Array) -> Weights:
    """`conjunctions` renames the present ones, once or more; those that coincide are averaged."""
    distinct, slots, counts = np.unique(
        conjunctions, axis=0, return_inverse=True, return_counts=True
    )
    sparse = np.zeros((len(distinct), weights.sparse.shape[1]), np.float32)
    np.add.at(sparse, slots, np.resize(weights.sparse, (len(slots), sparse.shape[1])))
    return replace(weights, conjunctions=distinct, sparse=sparse / counts[:, None].astype("f4"))
