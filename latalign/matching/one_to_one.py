"""The assignment with the best total score, as a flow through the shortlists alone."""

from collections.abc import Iterable, Iterator

import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

from latalign.matching.partners import Shortlist
from latalign.matching.texts import Distinct, Match

_COST_STEPS = 1e9


def assign(
    shortlists: Iterable[Shortlist], pool: Distinct, threshold: float, lowest: float
) -> list[Match]:
    """Each row's one partner, if any, by query row. Scores count from `lowest`.

    A text's copies are one node, which supplies or takes as many units as it has rows.
    """
    lists = []
    for rows, indices, scores in shortlists:
        if (good := scores >= threshold).any():
            lists.append(Shortlist(rows, indices[good], scores[good]))
    if not lists:
        return []
    free = [iter(rows) for rows in pool.rows]
    flows = iter(_best_flows(lists, pool, lowest))
    matches = []
    for rows, indices, scores in lists:
        waiting = iter(rows)
        for rank, (index, score) in enumerate(zip(indices, scores.tolist(), strict=True), start=1):
            for _ in range(next(flows)):
                matches.append(Match(next(waiting), next(free[index]), rank, score))
    return sorted(matches, key=lambda match: match.query.number)


def _best_flows(lists: list[Shortlist], pool: Distinct, lowest: float) -> Iterator[int]:
    """For each pair of the lists, how many times it is matched."""
    supply, room = (np.array(list(map(len, r))) for r in ((own.rows for own in lists), pool.rows))
    queries, candidates = np.arange(len(supply)), len(supply) + np.arange(len(room))
    sink = len(supply) + len(room)
    tails = np.repeat(queries, [len(own.indices) for own in lists])
    heads = candidates[np.concatenate([own.indices for own in lists])]
    gains = np.concatenate([own.scores for own in lists]) - lowest
    # One step more, so that a pair at the very bottom still beats no pair.
    costs = -1 - np.rint(gains / (gains.max() or 1) * _COST_STEPS).astype(np.int64)

    network = SimpleMinCostFlow()
    pairs = network.add_arcs_with_capacity_and_unit_cost(tails, heads, supply[tails], costs)
    # A query that flows straight to the sink stays unmatched.
    for nodes, capacities in ((queries, supply), (candidates, room)):
        network.add_arcs_with_capacity_and_unit_cost(
            nodes, np.full_like(nodes, sink), capacities, np.zeros_like(nodes)
        )
    network.set_nodes_supplies(np.append(queries, sink), np.append(supply, -supply.sum()))
    status = network.solve()
    assert status == network.OPTIMAL, status
    return map(int, network.flows(pairs))
