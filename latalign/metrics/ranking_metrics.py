"""How well scores rank each query's candidates.

Every figure is the exact expectation over all orders of tied candidates (McSherry and Najork
2008), so the order of the rows never matters and a constant scorer gets chance.
"""

import math

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.pairs.dataset import Dataset
from latalign.pairs.splits import query_numbers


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
    from scipy.special import gammaln

    # Each array has a value for each place in the rankings, which follow one another by query.
    order = np.lexsort((-scores, queries := query_numbers(data)))
    query, relevant, score = queries[order], data.labels[order] > 0, scores[order]
    place = np.arange(len(order))
    relevant_before: Array = np.cumsum(relevant) - relevant
    opens_query = np.r_[True, query[1:] != query[:-1]]
    opens_tie = opens_query | np.r_[True, score[1:] != score[:-1]]
    tie = np.cumsum(opens_tie) - 1
    query_start, tie_start = place[opens_query][query], place[opens_tie][tie]
    rank, tied_above = place - query_start + 1, place - tie_start
    tied, tied_relevant = np.bincount(tie)[tie], np.bincount(tie, relevant)[tie]
    relevant_above_tie = relevant_before[tie_start] - relevant_before[query_start]

    def total(values: Array) -> Array:
        return np.bincount(query, weights=values)

    def log_ways_to_fill_above(candidates: Array) -> Array:
        return np.asarray(gammaln(candidates + 1) - gammaln(candidates - tied_above + 1))

    # How likely a place is to be relevant, and how many are expected down to it if it is.
    chance = tied_relevant / tied
    found = relevant_above_tie + 1 + tied_above * (tied_relevant - 1) / np.maximum(tied - 1, 1)
    none_above = np.exp(log_ways_to_fill_above(tied - tied_relevant) - log_ways_to_fill_above(tied))
    chance_of_first = (relevant_above_tie == 0) * none_above * tied_relevant / (tied - tied_above)
    candidates, wanted = np.bincount(query), total(relevant)
    values = {
        "map": total(chance * found / rank) / np.maximum(wanted, 1),
        "mrr": total(chance_of_first / rank),
        "precision_at_1": total(chance * (rank == 1)),
    }
    if (candidates == 10).all() and (wanted == 1).all():
        # The mean over all nine distractors, so that it does not matter which is listed first.
        values["recall_1_of_2"] = total(chance * (10 - rank)) / 9
        values |= {f"recall_{k}_of_10": total(chance * (rank <= k)) for k in (1, 2, 5)}
    return values, (wanted > 0) & (wanted < candidates)
