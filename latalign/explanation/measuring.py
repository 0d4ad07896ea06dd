"""Measures the effects of an aligner's features, from the parts that also explain one pair."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from latalign.arrays import Array
from latalign.explanation.breakdown import NO_FIELD, shorten
from latalign.explanation.effects import Effect, EffectSums
from latalign.explanation.explainer import VECTOR_INPUTS, Explainer
from latalign.explanation.points import exchange
from latalign.explanation.splitting import Explained
from latalign.explanation.table import Table
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.rows import Feature
from latalign.features.whole_pair import BIAS, WHOLE_PAIR

NETWORK_VECTORS = Feature(
    VECTOR_INPUTS, "network", "What the network of deep reads from the words' own vectors.", 0.0
)
NETWORK_CONSTANT = Feature(
    "network's constant", "network", "What the active units of deep's network add in any case.", 0.0
)
_LONGEST_EXAMPLE = 50
_NO_EXAMPLE = -1
"""The row of a conjunction, whose name is its example."""


def features_of(explainer: Explainer) -> dict[int, Feature]:
    """By key, without the conjunctions. The linear bias is the baseline, and so has no effect."""
    weights, catalogue = explainer.weights, explainer.names.catalogue
    keys = [
        key for key in np.flatnonzero(weights.trainable[:FEATURE_COUNT]).tolist() if key != BIAS
    ]
    keys += explainer.lens.keys if explainer.lens else []
    features = {key: catalogue[key]._replace(name=explainer.name_of(key)) for key in keys}
    if weights.network.inputs.size and explainer.head.target.kind != "alignment":
        features |= {explainer.splitter.vectors_key: NETWORK_VECTORS, BIAS: NETWORK_CONSTANT}
    return features


def measure_effects(
    explainer: Explainer, explained: Iterable[Explained], examples: bool = False
) -> tuple[int, dict[str, list[Effect]]]:
    """How many pairs there were, and the tables."""
    head, splitter, features = explainer.head, explainer.splitter, features_of(explainer)
    keys = splitter.first_conjunction + len(explainer.weights.sparse)
    groups = ["conjunctions", *sorted({feature.group for feature in features.values()})]
    fields: list[str | None] = [*explainer.fields, None]
    group_of, field_of = np.zeros(keys, np.int64), np.full(keys, len(fields) - 1)
    for key, feature in features.items():
        group_of[key] = groups.index(feature.group)
        field_of[key] = fields.index(explainer.field_of(feature.name))
    by_key, by_group, by_field = (
        EffectSums(count, len(head.target.classes) or 1)
        for count in (keys, len(groups), len(fields))
    )

    count = 0
    for table, parts in explained:
        rates = exchange(head, table.raw[np.newaxis], splitter.bias).rates[0]
        kept = parts.of_network | (parts.keys != BIAS)
        found, rows, points = parts.keys[kept], parts.rows[kept], parts.values[kept] @ rates.T
        shown = np.where((found >= WHOLE_PAIR.first) & (found < FEATURE_COUNT), 0, rows)
        shown[found >= splitter.first_conjunction] = _NO_EXAMPLE
        by_key.add(found, points, partial(_example, table, shown) if examples else None)
        by_group.add(group_of[found], points)
        if explainer.fields:
            # A link across two fields counts half for each.
            of_links = [[*map(fields.index, table.fields(link))] for link in table.links]
            ends = np.where(rows == 0, field_of[found], np.array([[0, 0], *of_links])[rows].T)
            by_field.add(ends.ravel(), np.tile(points / 2, (2, 1)))
        count += 1

    words = [key for key in by_key.fired() if key >= splitter.first_conjunction]
    field_names = [*explainer.fields, NO_FIELD]
    return count, {
        "feature": by_key.table(count, ((key, *f[:3]) for key, f in features.items())),
        "group": by_group.table(count, ((k, groups[k], "", "") for k in by_group.fired())),
        "field": by_field.table(count, ((k, field_names[k], "", "") for k in by_field.fired())),
        "word": by_key.table(count, ((key, explainer.name_of(key), "", "") for key in words)),
    }


def _example(table: Table, rows: Array, part: int) -> str:
    """A link in whole words; or for the whole pair, the starts of the two texts."""
    if rows[part] == _NO_EXAMPLE:
        return ""
    if not rows[part]:
        return " / ".join(shorten(" ".join(t.text.split()), _LONGEST_EXAMPLE) for t in table.texts)
    sides = zip(table.texts, table.links[rows[part] - 1], strict=True)
    return " ~ ".join(shorten(t.written(t.whole(own)), _LONGEST_EXAMPLE) for t, own in sides if own)
