"""The effects of the features of a model of gold links, whose score is the sum over its links."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from latalign.explanation.alignment import Alignment, Link
from latalign.explanation.breakdown import example
from latalign.explanation.effects import Effect, EffectSums
from latalign.models.protocol import Weight


def measure_effects(
    weights: Sequence[Weight],
    meanings: Mapping[str, str],
    alignments: Iterable[Alignment],
    examples: bool,
) -> tuple[int, dict[str, list[Effect]]]:
    """How many pairs there were, and the tables."""
    keys = {weight.name: key for key, weight in enumerate(weights)}
    groups, group_of = np.unique([weight.group for weight in weights], return_inverse=True)
    by_key, by_group, count = EffectSums(len(weights), 1), EffectSums(len(groups), 1), 0
    for alignment in alignments:
        links = [link for link in alignment.links for _ in link.features]
        shares = [share for link in alignment.links for share in link.features.items()]
        found = np.array([keys[name] for name, _ in shares], np.int64)
        points = np.array([value for _, value in shares]).reshape(-1, 1)
        by_key.add(found, points, partial(_example, alignment, links) if examples else None)
        by_group.add(group_of[found], points)
        count += 1
    features = ((keys[name], name, weights[keys[name]].group, m) for name, m in meanings.items())
    words = ((key, weights[key].name, "", "") for key in by_key.fired() if weights[key].words)
    return count, {
        "feature": by_key.table(count, features),
        "group": by_group.table(count, ((k, str(groups[k]), "", "") for k in by_group.fired())),
        "field": [],
        "word": by_key.table(count, words),
    }


def _example(alignment: Alignment, links: list[Link], share: int) -> str:
    ends = links[share].offsets_a, links[share].offsets_b
    return example((alignment.text_a, alignment.text_b), ends)
