"""How well scores rank each query's candidates.

Every figure is the exact expectation over all orders of tied candidates (McSherry and Najork
2008), so the order of the rows never matters and a constant scorer gets chance.
"""

import math
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.pairs.dataset import Dataset
from latalign.pairs.splits import query_numbers


class _Ranking(NamedTuple):
    """One value for each place in the rankings, which follow one another query by query."""

    query: Array
    rank: Array
    """From 1."""
    tie_size: Array
    tie_relevant: Array
    tied_above: Array
    """The places above this one within its tie."""
    relevant_above: Array
    """The relevant candidates above the whole tie."""


def summary(data: Dataset, scores: Array) -> dict[str, float]:
    """Means over the queries with both labels, and under `*_all_queries` over every query."""
    values, counted = _by_query(data, scores)
    figures = {
        name: float(value[counted].mean()) if counted.any() else math.nan
        for name, value in values.items()
    }
    figures["queries"] = int(counted.sum())
    figures |= {f"{name}_all_queries": float(values[name].mean()) for name in ("map", "mrr")}
    return figures | {"all_queries": len(counted)}


def by_query(data: Dataset, scores: Array) -> dict[str, Array]:
    """Each figure for each query that it counts."""
    values, counted = _by_query(data, scores)
    over_all = {f"{name}_all_queries": values[name] for name in ("map", "mrr")}
    return {name: value[counted] for name, value in values.items()} | over_all


def mean_average_precision(data: Dataset, scores: Array) -> float:
    """Over the queries with both labels, each counting by the mean weight of its pairs."""
    values, counted = _by_query(data, scores)
    if not counted.any():
        raise InputError("no query has both a relevant and an irrelevant candidate")
    queries = query_numbers(data)
    weights = np.bincount(queries, data.relative_weights) / np.bincount(queries)
    return float(np.average(values["map"][counted], weights=weights[counted]))


def _by_query(data: Dataset, scores: Array) -> tuple[dict[str, Array], Array]:
    """Each figure for every query, and which queries have both labels."""
    queries, relevant = query_numbers(data), data.labels > 0
    ranking = _rank(queries, relevant, scores)
    candidates, wanted = np.bincount(queries), np.bincount(queries, weights=relevant)

    def total(values: Array) -> Array:
        return np.bincount(ranking.query, weights=values)

    chance = ranking.tie_relevant / ranking.tie_size
    values = {
        "map": total(chance * _precision_if_relevant(ranking)) / np.maximum(wanted, 1),
        "mrr": total(_chance_of_first_relevant(ranking) / ranking.rank),
        "precision_at_1": total(chance * (ranking.rank == 1)),
    }
    if (candidates == 10).all() and (wanted == 1).all():
        # The mean over all nine distractors, so that it does not matter which is listed first.
        values["recall_1_of_2"] = total(chance * (10 - ranking.rank)) / 9
        values |= {f"recall_{k}_of_10": total(chance * (ranking.rank <= k)) for k in (1, 2, 5)}
    return values, (wanted > 0) & (wanted < candidates)


def _rank(queries: Array, relevant: Array, scores: Array) -> _Ranking:
    order = np.lexsort((-scores, queries))
    query, relevant, score = queries[order], relevant[order], scores[order]
    place = np.arange(len(order))
    opens_query = np.r_[True, query[1:] != query[:-1]]
    opens_tie = opens_query | np.r_[True, score[1:] != score[:-1]]
    tie = np.cumsum(opens_tie) - 1
    query_start, tie_start = place[opens_query][query], place[opens_tie][tie]
    relevant_before = np.cumsum(relevant) - relevant
    return _Ranking(
        query=query,
        rank=place - query_start + 1,
        tie_size=np.bincount(tie)[tie],
        tie_relevant=np.bincount(tie, weights=relevant).astype(np.int64)[tie],
        tied_above=place - tie_start,
        relevant_above=relevant_before[tie_start] - relevant_before[query_start],
    )


def _precision_if_relevant(ranking: _Ranking) -> Array:
    others_relevant = (ranking.tie_relevant - 1) / np.maximum(ranking.tie_size - 1, 1)
    found = ranking.relevant_above + 1 + ranking.tied_above * others_relevant
    return np.asarray(found / ranking.rank)


def _chance_of_first_relevant(ranking: _Ranking) -> Array:
    size, above = ranking.tie_size, ranking.tied_above
    irrelevant = size - ranking.tie_relevant
    log_factorial = np.r_[0.0, np.cumsum(np.log(np.arange(1, size.max() + 1)))]

    def log_ways_to_fill_above(candidates: Array) -> Array:
        rest = np.maximum(candidates - above, 0)
        return np.asarray(log_factorial[candidates] - log_factorial[rest])

    none_above = np.exp(log_ways_to_fill_above(irrelevant) - log_ways_to_fill_above(size))
    possible = (ranking.relevant_above == 0) & (above <= irrelevant)
    return np.where(possible, none_above * ranking.tie_relevant / (size - above), 0.0)
