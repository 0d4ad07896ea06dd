"""Starting from another aligner's weights."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from latalign.alignment.weights import SPARSE_SQUARES, Weights
from latalign.errors import InputError
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.rows import LONE_WORD, LONE_WORD_A, LONE_WORD_B, WORD_PAIR, Feature
from latalign.features.unaligned import SIDES
from latalign.features.whole_pair import BIAS
from latalign.learning.model_state import ModelState


def warm_started(
    start: ModelState,
    features: Mapping[int, Feature],
    earlier: ModelState,
    theirs: Mapping[int, str],
) -> ModelState:
    """Take over whatever the two models have in common, given the features of each.

    With the same outputs, all are carried over. Otherwise the output that steers the earlier
    model's alignment, its "these texts match", becomes the one that steers this model's.
    """
    if start.head.target.kind == "alignment":
        return _with_passes_of(earlier, start)
    new, old, symmetric = start.weights, earlier.weights, start.head.target.symmetric
    turned = earlier.head.target.symmetric != symmetric
    heads = earlier.head, start.head
    same_classes = len({frozenset(head.target.classes) for head in heads}) == 1
    if same_classes and len({head.objective for head in heads}) == 1:
        classes = heads[1].target.classes if heads[1].outputs > 1 else ()
        sources = [heads[0].target.classes.index(name) for name in classes] or [0]
        targets = list(range(len(sources)))
    else:
        sources, targets = [earlier.plan.steering.output], [start.plan.steering.output]

    # A feature starts at the mean of its namesakes: two, where this model ties their directions.
    ours, others = np.full(len(new.dense), "", object), np.full(len(old.dense), None, object)
    for k in np.flatnonzero(new.trainable).tolist():
        ours[k] = _undirected(features[k].name) if turned else features[k].name
    others[list(theirs)] = [_undirected(name) if turned else name for name in theirs.values()]
    namesakes = ours[:, None] == others
    shared = np.flatnonzero(namesakes.any(axis=1)).tolist()
    means = namesakes / np.maximum(namesakes.sum(axis=1, keepdims=True), 1)
    dense = new.dense.copy()
    dense[np.ix_(shared, targets)] = np.tensordot(means[shared], old.dense[:, sources], 1)
    if len(targets) < start.head.outputs:
        dense[BIAS] = 0
    old = _turned(old, symmetric) if turned else old
    kept = len(old.conjunctions) if start.plan.options.conjunctions else 0
    sparse = np.zeros((kept, start.head.outputs), np.float32)
    sparse[:, targets] = old.sparse[:kept, sources]
    network = new.network
    if network.inputs.size and network.inputs.shape == old.network.inputs.shape:
        inputs, outputs = old.network.inputs.copy(), network.outputs.copy()
        inputs[:FEATURE_COUNT] = means[:FEATURE_COUNT, :FEATURE_COUNT] @ inputs[:FEATURE_COUNT]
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


def _undirected(name: str) -> str:
    side, _, rest = name.partition(": ")
    return f"{SIDES[0]}: {rest}" if side in SIDES else name


def _turned(weights: Weights, symmetric: bool) -> Weights:
    """With its conjunctions averaged over the two directions, or else written out for both."""
    forward, backward = weights.conjunctions.copy(), weights.conjunctions.copy()
    lone = np.isin(forward[:, 0], [LONE_WORD, LONE_WORD_A, LONE_WORD_B])
    paired = forward[:, 0] == WORD_PAIR
    if symmetric:
        forward[lone, 0], forward[paired, 1:] = LONE_WORD, np.sort(forward[paired, 1:], axis=1)
    else:
        forward[lone, 0], backward[lone, 0] = LONE_WORD_A, LONE_WORD_B
        backward[paired, 1:] = backward[paired, :0:-1]
    conjunctions = forward if symmetric else np.vstack([forward, backward])
    distinct, slots, counts = np.unique(
        conjunctions, axis=0, return_inverse=True, return_counts=True
    )
    sparse = np.zeros((len(distinct), weights.sparse.shape[1]), np.float32)
    np.add.at(sparse, slots, np.resize(weights.sparse, (len(slots), sparse.shape[1])))
    return replace(weights, conjunctions=distinct, sparse=sparse / counts[:, None].astype("f4"))
