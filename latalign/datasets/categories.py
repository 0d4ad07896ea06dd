"""Pairs made from texts with categories."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.pooled import cosines, count_words, pooled_units
from latalign.pairs.categories import Example
from latalign.pairs.dataset import Dataset, Pairs, Splits, Target

_RIVALS_IN_TRAINING, _RIVALS_IN_TESTS = 16, 64
_MOST_QUERIES = 4000
_COSINES_AT_ONCE = 2**23


def hard_pairs(examples: Sequence[Example], target: Target) -> Dataset:
    """Examples, each with the others nearest to it, labelled 1 where they share a category."""
    sizes = Counter(example.category for example in examples)
    # The only example of its category can be a rival, but it has no partner to find.
    own = np.flatnonzero([sizes[example.category] > 1 for example in examples])
    own = own[np.linspace(0, len(own) - 1, min(len(own), _MOST_QUERIES), dtype=int)]
    count = min(_RIVALS_IN_TRAINING, len(examples) - 1)
    queries = [examples[k] for k in own.tolist()]
    return _paired(queries, queries, examples, _nearest(queries, examples, count, own), target)


def category_splits(
    examples: Sequence[Example], dev: Sequence[Example], test: Sequence[Example], target: Target
) -> Splits:
    """The dev and test queries are plain texts, so that no model can see their categories."""
    count = min(_RIVALS_IN_TESTS, len(examples))
    unseen = (
        _paired(
            list(map(str, queries)), queries, examples, _nearest(queries, examples, count), target
        )
        for queries in (dev, test)
    )
    return Splits(hard_pairs(examples, target), *unseen)


def _nearest(
    queries: Sequence[Example], examples: Sequence[Example], count: int, own: Array | None = None
) -> Array:
    """Each query's nearest, with at least one of its own category and one of another."""
    units, asked = (pooled_units(*count_words(texts)) for texts in (examples, queries))
    names = np.unique([text.category for text in (*examples, *queries)], return_inverse=True)[1]
    step, found = _COSINES_AT_ONCE // len(examples) + 1, []
    for start in range(0, len(queries), step):
        rows = np.arange(start, min(start + step, len(queries)))
        closeness = cosines(asked[rows], units)
        if own is not None:
            closeness[rows - start, own[rows]] = -np.inf
        same = names[len(examples) + rows, None] == names[: len(examples)]
        for wanted in (same, ~same):
            closeness[rows - start, np.where(wanted, closeness, -np.inf).argmax(axis=1)] += 2
        found.append(np.sort(np.argpartition(-closeness, count - 1, axis=1)[:, :count]))
    return np.concatenate(found)


def _paired(
    texts: Sequence[str],
    queries: Sequence[Example],
    examples: Sequence[Example],
    near: Array,
    target: Target,
) -> Dataset:
    rows: Array = np.repeat(np.arange(len(near)), near.shape[1])
    b = [examples[k] for k in near.ravel().tolist()]
    same = [queries[row].category == other.category for row, other in zip(rows, b, strict=True)]
    pairs = Pairs([texts[row] for row in rows], b)
    if target.kind == "ranking":
        return Dataset(pairs, np.array(same, np.float64), target, queries=rows)
    return Dataset(pairs, np.array(same, np.int64), target)
