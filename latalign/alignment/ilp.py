"""The alignment as an integer linear program on OR-Tools, with what an assignment cannot express.

Links that may not cross form a path through the grid of word pairs. That program is a network
flow, whose optimum is always integral. Otherwise the linear relaxation is solved first, and only
a fractional optimum, which takes a contiguity bonus, calls for a search.
"""

from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError, LatalignError

MAX_ILP_TOKENS = 100

_WORK_LIMIT = 5.0
"""In OR-Tools' deterministic seconds, so that a busy machine gives the same answer."""

_LARGEST_WEIGHT = 2.0**36
# The simplex method's tolerances suit smaller numbers than these integers.
_RELAXATION_UNIT = 2.0**-20


class _Links(NamedTuple):
    """The links that an optimum may use, with their gains and the bonus scaled to integers."""

    rows: Array
    columns: Array
    weights: Array
    bonus: int
    contiguous: Array
    """(k, 2): the numbers of two links (i, j) and (i + 1, j + 1)."""


def solve_ilp(gains: Array, *, no_crossing: bool = False, contiguity: float = 0.0) -> Array:
    """For each row its column or -1, with the largest sum of gains and bonuses.

    A gain of -inf forbids a link. Each two links (i, j) and (i + 1, j + 1) earn `contiguity`.
    Gains count as equal when they differ by less than about 1e-11 of the largest.
    """
    gains = np.asarray(gains, np.float64)
    if max(gains.shape) > MAX_ILP_TOKENS:
        raise InputError(
            f"a text has {max(gains.shape):,} tokens and the ILP solver's limit is "
            f"{MAX_ILP_TOKENS}; shorten it, or use --solver assignment"
        )
    if not 0 <= contiguity < np.inf:
        raise InputError(f"contiguity must be a number of 0 or more, not {contiguity}")
    if not (gains < np.inf).all():
        raise InputError("a link's gain is NaN or infinite")
    columns = np.full(len(gains), -1, np.int32)
    useful = _useful_links(gains, contiguity)
    if useful.any():
        links = _list_links(gains, useful, contiguity)
        chosen = _best_path(links) if no_crossing else _best_set(links)
        columns[links.rows[chosen]] = links.columns[chosen]
    return columns


def _useful_links(gains: Array, contiguity: float) -> Array:
    """The links that could pay, were all their useful neighbours taken too."""
    useful: Array = gains + 2 * contiguity > 0
    while True:
        neighbours = np.zeros(gains.shape)
        neighbours[1:, 1:] += useful[:-1, :-1]
        neighbours[:-1, :-1] += useful[1:, 1:]
        still_useful = gains + neighbours * contiguity > 0
        if np.array_equal(still_useful, useful):
            return useful
        useful = still_useful


def _list_links(gains: Array, useful: Array, contiguity: float) -> _Links:
    rows, columns = np.nonzero(useful)
    values = np.append(gains[useful], contiguity)
    # Rounding up keeps a tiny gain positive.
    *weights, bonus = np.ceil(values / np.abs(values).max() * _LARGEST_WEIGHT).astype(int).tolist()
    numbers = np.cumsum(useful).reshape(useful.shape) - 1
    both = useful[:-1, :-1] & useful[1:, 1:] & (bonus > 0)
    contiguous = np.column_stack([numbers[:-1, :-1][both], numbers[1:, 1:][both]])
    return _Links(rows, columns, np.array(weights), bonus, contiguous)


def _best_path(links: _Links) -> Array:
    """Which links one unit of flow takes between opposite corners of the grid.

    It moves down or right for nothing, or diagonally by way of a link's own node. From there it
    may go straight on to the next link's node, and so earn the bonus.
    """
    from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

    i, j = (np.unique(words, return_inverse=True)[1] for words in (links.rows, links.columns))
    corners = np.arange((i.max() + 2) * (j.max() + 2)).reshape(i.max() + 2, -1)
    own = corners.size + np.arange(len(i))
    first, second = links.contiguous.T
    network = SimpleMinCostFlow()

    def add_arcs(tails: Array, heads: Array, gain: Array | int) -> Array:
        ones = np.ones(tails.size, np.int64)
        arcs: Array = network.add_arcs_with_capacity_and_unit_cost(
            tails.ravel(), heads.ravel(), ones, -gain * ones
        )
        return arcs

    add_arcs(corners[:-1], corners[1:], 0)
    add_arcs(corners[:, :-1], corners[:, 1:], 0)
    entering = add_arcs(corners[i, j], own, links.weights)
    going_on = add_arcs(own[first], own[second], links.weights[second] + links.bonus)
    add_arcs(own, corners[i + 1, j + 1], 0)
    network.set_node_supply(0, 1)
    network.set_node_supply(corners.size - 1, -1)
    if (status := network.solve()) != network.OPTIMAL:
        raise LatalignError(f"the ILP solver found no optimal alignment ({status.name})")
    chosen: Array = network.flows(entering) > 0
    chosen[second] |= network.flows(going_on) > 0
    return chosen


def _best_set(links: _Links) -> Array:
    """Which links to take, at most one in each row and column."""
    solver, variables = _program(links, "GLOP", _RELAXATION_UNIT)
    solver.SetSolverSpecificParametersAsString(f"max_deterministic_time: {_WORK_LIMIT}")
    if solver.Solve() == solver.OPTIMAL:
        values = np.array([variable.solution_value() for variable in variables])
        if np.abs(values - values.round()).max() < 1e-6:
            return values > 0.5

    solver, variables = _program(links, "SAT", 1.0)
    solver.SetSolverSpecificParametersAsString(
        f"max_deterministic_time: {_WORK_LIMIT} num_workers: 1 catch_sigint_signal: false "
        "linearization_level: 2 cp_model_presolve: false"
    )
    if _solve_interruptibly(solver) != solver.OPTIMAL:
        raise LatalignError(
            "the ILP solver could not prove an alignment optimal within its time limit; "
            "lower contiguity, set no_crossing, or use --solver assignment"
        )
    return np.array([variable.solution_value() for variable in variables]) > 0.5


def _program(links: _Links, backend: str, unit: float) -> tuple[Any, list[Any]]:
    """The solver and each link's variable. GLOP ignores that the variables are integers."""
    from ortools.linear_solver import pywraplp

    solver: Any = pywraplp.Solver.CreateSolver(backend)
    objective = solver.Objective()
    objective.SetMaximization()
    variables = [solver.BoolVar("") for _ in links.weights]
    for variable, weight in zip(variables, links.weights.tolist(), strict=True):
        objective.SetCoefficient(variable, weight * unit)
    for words in (links.rows.tolist(), links.columns.tolist()):
        at_most_one = {word: solver.Constraint(0, 1) for word in dict.fromkeys(words)}
        for variable, word in zip(variables, words, strict=True):
            at_most_one[word].SetCoefficient(variable, 1)
    for neighbours in links.contiguous.tolist():
        both = solver.BoolVar("")
        objective.SetCoefficient(both, links.bonus * unit)
        for link in neighbours:
            only_with_link = solver.Constraint(0, solver.infinity())
            only_with_link.SetCoefficient(variables[link], 1)
            only_with_link.SetCoefficient(both, -1)
    return solver, variables


def _solve_interruptibly(solver: Any) -> int:
    """Search in another thread, so that this one is free to receive Ctrl-C."""
    with ThreadPoolExecutor(1) as pool:
        search = pool.submit(solver.Solve)
        try:
            return int(search.result())
        finally:
            while not search.done():
                solver.InterruptSolve()
                wait([search], timeout=0.05)
