"""A model for the rows at hand, learned without labels from the matches that are beyond doubt.

Two rows that are each other's closest by spelling, and clearly so, are taken for a match, and their
runners-up for near misses. From those the aligner learns which fields, words and codes matter.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.matching.look_alikes import are_look_alikes
from latalign.matching.retriever import Neighbours, Retriever
from latalign.models.protocol import Model, explainer, fit_for_user
from latalign.models.registry import DEFAULT_METHOD, create
from latalign.pairs.dataset import Dataset, Pairs, Target
from latalign.progress import Progress

FEWEST_TRUSTED = 20
MATCH_OR_NOT = Target("classification", symmetric=True, classes=("no", "yes"), positive=1)

_MOST_ROWS_SEARCHED = 50_000
_MOST_TRUSTED = 2000
_NEAR_MISSES = 3
_LARGEST_CLUSTER = 8
_LEAST_LEAD = 0.05
_SHARE_BY_CHANCE = 0.05
_GENTLY = {"epochs": 3, "penalty": 1e-3, "share": 0.1}
"""The trusted pairs are easy to tell from the rest, so longer training only learns their rule."""
_ROWS_TO_COUNT_PARTNERS = 5000
_WEIGHT_OF_PRIOR = 2.0
"""Above 1, since easy examples make the model too sure of itself."""


class Learned(NamedTuple):
    model: Model | None
    """None if too few pairs could be trusted."""
    trusted: int


class _Around(NamedTuple):
    """The neighbours of some rows, and how many of each row's stand apart as its likely matches."""

    near: Neighbours
    matches: Array

    def gap(self, after: int = 0) -> tuple[Array, Array]:
        """The closeness of the last match, or of one so far `after` it, and its lead."""
        last = self.matches[:, None] - 1 + after + np.arange(2)
        own, next_one = np.take_along_axis(self.near.closeness, last, axis=1).T
        return own, own - next_one

    def misses(self) -> Array:
        places = self.matches[:, None] + np.arange(_NEAR_MISSES)
        return np.take_along_axis(self.near.indices, places, axis=1)


def learn(
    queries: list[str],
    candidates: list[str] | None,
    settings: Mapping[str, Any],
    progress: Progress,
) -> Learned:
    """From the distinct records of two collections, or of one. `settings` are the new model's."""
    model = create(DEFAULT_METHOD, MATCH_OR_NOT.kind, {**_GENTLY, **settings})
    pool = queries if candidates is None else candidates
    if min(len(queries), len(pool)) <= _NEAR_MISSES + 1:
        return Learned(None, 0)
    rows, forth, back = _search_both_ways(queries, candidates, model.settings.threads, progress)
    closest = forth.near.indices[:, 0]
    sure = _beyond_doubt(rows, forth, back)
    # Two versions of a product stand apart from the rest as clearly as a true pair does.
    sure = sure[[not are_look_alikes(queries[rows[k]], pool[closest[k]]) for k in sure]]
    if candidates is None:
        # A pair within one collection may have been found from both ends.
        ends = np.sort([rows[sure], closest[sure]], axis=0)
        sure = sure[np.sort(np.unique(ends, axis=1, return_index=True)[1])]
    if len(sure) < FEWEST_TRUSTED:
        return Learned(None, len(sure))

    def pairs(a: Array, b: Array) -> Pairs:
        return Pairs([queries[k] for k in a.ravel()], [pool[k] for k in b.ravel()])

    sure = _spread(sure, _MOST_TRUSTED)
    a = np.column_stack([*[rows[sure]] * (1 + _NEAR_MISSES), back.misses()[sure]])
    b = np.column_stack([closest[sure], forth.misses()[sure], *[closest[sure]] * _NEAR_MISSES])
    labels = np.tile(np.arange(a.shape[1]) == 0, len(a)).astype(np.int64)
    fit_for_user(model, Dataset(pairs(a, b), labels, MATCH_OR_NOT), None, None, progress)
    some = _spread(np.arange(len(rows)), _ROWS_TO_COUNT_PARTNERS)
    _allow_for_the_unmatched(model, pairs(rows[some], closest[some]), len(pool) / len(queries))
    return Learned(model, len(sure))


def _search_both_ways(
    queries: list[str], candidates: list[str] | None, threads: int, progress: Progress
) -> tuple[Array, _Around, _Around]:
    """Some queries, their neighbours, and the neighbours of each one's closest."""
    rows = _spread(np.arange(len(queries)), _MOST_ROWS_SEARCHED)
    among_queries = Retriever(queries, len(rows), progress=progress)
    if candidates is None:
        forth = among_queries.nearest_others(rows, _LARGEST_CLUSTER + _NEAR_MISSES, threads)
        back = among_queries.nearest_others(forth.indices[:, 0], forth.indices.shape[1], threads)
        return rows, _up_to_widest_gap(forth), _up_to_widest_gap(back)
    count, one_each = 1 + _NEAR_MISSES, np.ones(len(rows), np.int64)
    among_candidates = Retriever(candidates, len(rows), progress=progress)
    forth = among_candidates.nearest([queries[row] for row in rows], count, threads)
    back = among_queries.nearest([candidates[k] for k in forth.indices[:, 0]], count, threads)
    return rows, _Around(forth, one_each), _Around(back, one_each)


def _up_to_widest_gap(near: Neighbours) -> _Around:
    """Within one collection a thing may have been entered many times."""
    gaps = -np.diff(near.closeness[:, : 1 - _NEAR_MISSES], axis=1)
    return _Around(near, 1 + gaps.argmax(axis=1))


def _beyond_doubt(rows: Array, forth: _Around, back: _Around) -> Array:
    """Which of `rows` are their closest's closest, more clearly than chance would often have it.

    Clearness is closeness plus lead. A row without a partner has a closest row too, which is about
    as clear as any row's runner-up; so the runners-up show how much to expect by chance.
    """
    clearness, by_chance = (
        np.minimum(np.add(*forth.gap(after)), np.add(*back.gap(after))) for after in (0, 1)
    )
    lead = np.minimum(forth.gap()[1], back.gap()[1])
    order = np.flatnonzero((back.near.indices[:, 0] == rows) & (lead >= _LEAST_LEAD))
    order = order[np.argsort(-clearness[order], kind="stable")]
    expected = len(rows) - np.searchsorted(np.sort(by_chance), clearness[order])
    fit = np.flatnonzero(expected <= _SHARE_BY_CHANCE * np.arange(1, len(order) + 1))
    return np.sort(order[: fit.max(initial=-1) + 1])


def _allow_for_the_unmatched(model: Model, closest: Pairs, candidates_per_query: float) -> None:
    """Every row that taught the model had a partner. Move its odds by the share that seem to."""

    def log_odds() -> Array:
        no, yes = np.clip(model.score(closest), 1e-12, 1).T
        return np.asarray(np.log(yes / no))

    before = log_odds()
    found = len({text for text, odds in zip(closest.b, before, strict=True) if odds > 0})
    share = np.clip(found / len(closest) / min(candidates_per_query, 1), 0.05, 0.9)
    wanted = _WEIGHT_OF_PRIOR * np.log(share / (1 - share))
    aligner, middling = explainer(model), np.abs(before).argmin()
    bias = next(weight.values[-1] for weight in aligner.weights() if weight.name == "bias")
    # The model's calibration scales its weights, by as much as a trial step shows.
    aligner.set_weight("bias", bias + 1, MATCH_OR_NOT.positive)
    step = float(wanted / (log_odds() - before)[middling])
    aligner.set_weight("bias", bias + step, MATCH_OR_NOT.positive)


def _spread(items: Array, most: int) -> Array:
    return items[np.linspace(0, len(items) - 1, min(most, len(items)), dtype=np.int64)]
