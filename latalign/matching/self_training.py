"""A model for the rows at hand, learned without labels from the matches that are beyond doubt.

Two rows that are each other's closest by spelling, and clearly so, are taken for a match, and their
runners-up for near misses. From those the aligner learns which fields, words and codes matter.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Dataset, Pairs, Target
from latalign.matching.retriever import Neighbours, Retriever
from latalign.models.protocol import Model, fit_for_user
from latalign.models.registry import DEFAULT_METHOD, create
from latalign.progress import Progress

FEWEST_TRUSTED = 20
MATCH_OR_NOT = Target("classification", symmetric=True, classes=("no", "yes"), positive=1)

_MOST_ROWS_SEARCHED = 50_000
_MOST_TRUSTED = 2000
_NEAR_MISSES = 4
_LEAST_LEAD = 0.05
_SHARE_BY_CHANCE = 0.15


class Learned(NamedTuple):
    model: Model | None
    """None if too few pairs could be trusted."""
    trusted: int


def learn(
    queries: list[str],
    candidates: list[str] | None,
    settings: Mapping[str, Any],
    progress: Progress,
) -> Learned:
    """From the distinct records of two collections, or of one. `settings` are the new model's."""
    model = create(DEFAULT_METHOD, MATCH_OR_NOT.kind, settings)
    pool = queries if candidates is None else candidates
    if min(len(queries), len(pool)) <= _NEAR_MISSES + 1:
        return Learned(None, 0)
    rows, forth, back = _search_both_ways(queries, candidates, model.settings.threads, progress)
    sure = _beyond_doubt(rows, forth, back)
    if candidates is None:
        # A pair within one collection may have been found from both ends.
        ends = np.sort([rows[sure], forth.indices[sure, 0]], axis=0)
        sure = sure[np.sort(np.unique(ends, axis=1, return_index=True)[1])]
    if len(sure) < FEWEST_TRUSTED:
        return Learned(None, len(sure))
    sure = _spread(sure, _MOST_TRUSTED)
    near = forth.indices[sure]
    a = [queries[row] for row in np.repeat(rows[sure], near.shape[1])]
    labels = np.tile(np.arange(near.shape[1]) == 0, len(sure)).astype(np.int64)
    data = Dataset(Pairs(a, [pool[index] for index in near.ravel()]), labels, MATCH_OR_NOT)
    fit_for_user(model, data, None, None, progress)
    return Learned(model, len(sure))


def _search_both_ways(
    queries: list[str], candidates: list[str] | None, threads: int, progress: Progress
) -> tuple[Array, Neighbours, Neighbours]:
    """Some queries, their neighbours, and the neighbours of each one's closest."""
    rows, count = _spread(np.arange(len(queries)), _MOST_ROWS_SEARCHED), 1 + _NEAR_MISSES
    among_queries = Retriever(queries, len(rows), progress=progress)
    if candidates is None:
        forth = among_queries.nearest_others(rows, count, threads)
        return rows, forth, among_queries.nearest_others(forth.indices[:, 0], count, threads)
    among_candidates = Retriever(candidates, len(rows), progress=progress)
    forth = among_candidates.nearest([queries[row] for row in rows], count, threads)
    closest = [candidates[index] for index in forth.indices[:, 0]]
    return rows, forth, among_queries.nearest(closest, count, threads)


def _beyond_doubt(rows: Array, forth: Neighbours, back: Neighbours) -> Array:
    """Which of `rows` are their closest's closest, by a lead that chance would seldom give.

    A row without a partner has a closest row too. Its lead is like that which any row's second
    has over its third, so those leads show how many of each size to expect by chance.
    """
    mutual = back.indices[:, 0] == rows
    leads, by_chance = (
        np.minimum(*(near.closeness[:, k] - near.closeness[:, k + 1] for near in (forth, back)))
        for k in (0, 1)
    )
    order = np.flatnonzero(mutual & (leads >= _LEAST_LEAD))
    order = order[np.argsort(-leads[order], kind="stable")]
    expected = len(rows) - np.searchsorted(np.sort(by_chance), leads[order])
    fit = np.flatnonzero(expected <= _SHARE_BY_CHANCE * np.arange(1, len(order) + 1))
    return np.sort(order[: fit.max(initial=-1) + 1])


def _spread(items: Array, most: int) -> Array:
    return items[np.linspace(0, len(items) - 1, min(most, len(items)), dtype=np.int64)]
