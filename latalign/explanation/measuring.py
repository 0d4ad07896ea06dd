"""Measures the effects of an aligner's features, from the reasons that also explain one pair."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.explanation.breakdown import NO_FIELD, example
from latalign.explanation.effects import Effect, EffectSums
from latalign.explanation.explainer import VECTOR_INPUTS, Explainer, layout_of, make_link
from latalign.explanation.points import exchange
from latalign.explanation.splitting import Reasons
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.rows import Feature
from latalign.features.whole_pair import BIAS, WHOLE_PAIR
from latalign.pairs.dataset import Pairs
from latalign.reading.reader import Reading

NETWORK_VECTORS = Feature(
    VECTOR_INPUTS, "network", "What the network of deep reads from the words' own vectors.", 0.0
)
NETWORK_CONSTANT = Feature(
    "network's constant", "network", "What the active units of deep's network add in any case.", 0.0
)


class Explained(NamedTuple):
    """The pair `number` of `pairs`."""

    pairs: Pairs
    reading: Reading
    number: int
    reasons: Reasons


def features_of(explainer: Explainer) -> dict[int, Feature]:
    """By key, without the conjunctions. The linear bias is the baseline, and so has no effect."""
    weights, catalogue = explainer.weights, explainer.names.catalogue
    keys = [
        key for key in np.flatnonzero(weights.trainable[:FEATURE_COUNT]).tolist() if key != BIAS
    ]
    keys += explainer.lens.keys if explainer.lens else []
    features = {key: catalogue[key]._replace(name=explainer.name_of(key)) for key in keys}
    if weights.network.inputs.size and not explainer.in_passes:
        features |= {explainer.splitter.vectors_key: NETWORK_VECTORS, BIAS: NETWORK_CONSTANT}
    return features


def measure_effects(
    explainer: Explainer, explained: Iterable[Explained], examples: bool = False
) -> tuple[int, dict[str, list[Effect]]]:
    """How many pairs there were, and the tables."""
    head, splitter, features = explainer.head, explainer.splitter, features_of(explainer)
    keys = splitter.first_conjunction + len(explainer.weights.sparse)
    groups = ["conjunctions", *sorted({feature.group for feature in features.values()})]
    fields = explainer.lens.fields if explainer.lens else ()
    group_of, field_of = np.zeros(keys, np.int64), np.full(keys, len(fields))
    for key, feature in features.items():
        group_of[key] = groups.index(feature.group)
        if (
            key >= FEATURE_COUNT
            and explainer.lens
            and (own := explainer.lens.field_of(feature.name))
        ):
            field_of[key] = fields.index(own)
    by_key, by_group, by_field = (
        EffectSums(count, len(head.target.classes) or 1)
        for count in (keys, len(groups), len(fields) + 1)
    )

    count = 0
    for pair in explained:
        parts = pair.reasons.parts
        rates = exchange(head, pair.reasons.raw[np.newaxis], splitter.bias).rates[0]
        kept = parts.of_network | (parts.keys != BIAS)
        found, rows, points = parts.keys[kept], parts.rows[kept], parts.values[kept] @ rates.T
        describe = partial(_example, pair, found, rows, features) if examples else None
        by_key.add(found, points, describe)
        by_group.add(group_of[found], points)
        if fields:
            # A link across two fields counts half for each.
            ends = np.where(rows == 0, field_of[found], _fields_of_ends(pair)[:, rows])
            by_field.add(ends.ravel(), np.tile(points / 2, (2, 1)))
        count += 1

    words = [key for key in by_key.fired() if key >= splitter.first_conjunction]
    field_names = [*fields, NO_FIELD]
    return count, {
        "feature": by_key.table(count, ((key, *f[:3]) for key, f in features.items())),
        "group": by_group.table(count, ((k, groups[k], "", "") for k in by_group.fired())),
        "field": by_field.table(count, ((k, field_names[k], "", "") for k in by_field.fired())),
        "word": by_key.table(count, ((key, explainer.name_of(key), "", "") for key in words)),
    }


def _fields_of_ends(pair: Explained) -> Array:
    """(end, row). Both ends of an unaligned word are that word; the whole pair's mean nothing."""
    cues = pair.reading.corpus.cues
    assert cues is not None
    ends = np.array([(own[0], own[-1]) for own in pair.reasons.ends[1:]], np.int64).reshape(-1, 2)
    return np.pad(cues.fields[pair.reasons.tokens["position"][ends.T]], ((0, 0), (1, 0)))


def _example(
    pair: Explained, keys: Array, rows: Array, features: dict[int, Feature], part: int
) -> str:
    if keys[part] not in features:
        return ""
    pairs, reading, index, reasons = pair
    ends = reasons.ends[0 if WHOLE_PAIR.first <= keys[part] < FEATURE_COUNT else rows[part]]
    link = make_link(layout_of(pairs, reading, index), ends, 0.0, {}, 0.0)
    return example((pairs.a[index], pairs.b[index]), (link.offsets_a, link.offsets_b))
