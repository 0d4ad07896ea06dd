import signal
import threading

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from latalign.alignment import ilp
from latalign.alignment.assignment import best_matching
from latalign.alignment.ilp import MAX_ILP_TOKENS, solve_ilp
from latalign.errors import InputError, LatalignError

both_solvers = pytest.mark.parametrize("solve", [best_matching, solve_ilp])


def problems(count, longest):
    """Matrices with real gains, with many ties, and with forbidden links."""
    random = np.random.default_rng(longest)
    for number in range(count):
        shape = random.integers(0, longest + 1, 2)
        gains = random.normal(size=shape) if number % 2 else random.integers(-2, 4, shape) / 4
        gains[random.random(shape) < random.choice([0, 0.2, 0.7])] = -np.inf
        yield gains


def links_of(columns):
    links = [(i, j) for i, j in enumerate(columns) if j != -1]
    assert len({j for _, j in links}) == len(links)
    assert all(j >= 0 for _, j in links)
    return links


def value(gains, links, contiguity=0.0):
    return sum(gains[i, j] + contiguity * ((i + 1, j + 1) in links) for i, j in links)


def crosses(links):
    return links != sorted(links, key=lambda link: link[1])


def every_alignment(n, m):
    alignments = [[]]
    for i in range(n):
        alignments += [
            [*links, (i, j)]
            for links in alignments
            for j in set(range(m)) - {column for _, column in links}
        ]
    return alignments


@both_solvers
def test_the_optimum_of_exhaustive_search(solve):
    for gains in problems(300, 4):
        columns = solve(gains)
        assert len(columns) == len(gains)
        best = max(value(gains, links) for links in every_alignment(*gains.shape))
        assert value(gains, links_of(columns)) == pytest.approx(best, abs=1e-9)


@both_solvers
def test_the_optimum_of_scipy_with_no_link_that_gains_nothing(solve):
    for gains in problems(200, 30):
        clipped = np.maximum(gains, 0)
        best = clipped[linear_sum_assignment(clipped, maximize=True)].sum()
        links = links_of(solve(gains))
        assert value(gains, links) == pytest.approx(best, abs=1e-8)
        assert all(gains[link] > 0 for link in links)


@pytest.mark.parametrize("no_crossing", [False, True])
@pytest.mark.parametrize("contiguity", [0, 0.25, 1.5])
def test_the_constrained_optimum_of_exhaustive_search(no_crossing, contiguity):
    for gains in problems(150, 5):
        allowed = [a for a in every_alignment(*gains.shape) if not (no_crossing and crosses(a))]
        links = links_of(solve_ilp(gains, no_crossing=no_crossing, contiguity=contiguity))
        assert links in allowed
        assert contiguity or all(gains[link] > 0 for link in links)
        best = max(value(gains, other, contiguity) for other in allowed)
        assert value(gains, links, contiguity) == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("size", [30, MAX_ILP_TOKENS])
def test_dense_problems_without_crossing_agree_with_dynamic_programming(size):
    gains = np.random.default_rng(0).random((size, size))
    best = np.zeros((size + 1, size + 1))
    for i, j in np.ndindex(gains.shape):
        best[i + 1, j + 1] = max(best[i, j] + gains[i, j], best[i, j + 1], best[i + 1, j])
    links = links_of(solve_ilp(gains, no_crossing=True))
    assert not crosses(links)
    assert value(gains, links) == pytest.approx(best[-1, -1], abs=1e-8)


def test_a_bonus_can_pay_for_a_losing_link():
    gains = np.where(np.eye(3), np.diag([1, -0.3, 1]), -np.inf)
    assert solve_ilp(gains, contiguity=0.1).tolist() == [0, -1, 2]
    assert solve_ilp(gains, contiguity=0.2).tolist() == [0, 1, 2]


@both_solvers
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_the_scale_of_the_gains_does_not_matter(solve, scale):
    gains = np.array([[1, 1 + 1e-8, 0], [1, 1, 0], [0, 0, 1e-13]])
    assert solve(gains * scale).tolist() == [1, 0, 2]


@pytest.mark.parametrize("options", [{}, {"no_crossing": True}, {"contiguity": 1}])
def test_ties_are_always_broken_alike(options):
    gains = np.random.default_rng(0).integers(0, 2, (9, 9))
    assert len({tuple(solve_ilp(gains, **options)) for _ in range(4)}) == 1


@pytest.mark.parametrize(
    ("gains", "contiguity", "message"),
    [
        (np.ones((1, MAX_ILP_TOKENS + 1)), 0, f"limit is {MAX_ILP_TOKENS}"),
        ([[np.nan]], 0, "NaN"),
        ([[np.inf]], 0, "infinite"),
        ([[1]], -1, "contiguity"),
        ([[1]], np.nan, "contiguity"),
    ],
)
def test_bad_problems_are_refused(gains, contiguity, message):
    with pytest.raises(InputError, match=message):
        solve_ilp(gains, contiguity=contiguity)


def test_an_unproved_answer_is_an_error(monkeypatch):
    monkeypatch.setattr(ilp, "_WORK_LIMIT", 0.001)
    with pytest.raises(LatalignError, match="could not prove"):
        solve_ilp(np.random.default_rng(0).random((20, 20)), contiguity=1)


def test_ctrl_c_stops_the_search(monkeypatch):
    from ortools.linear_solver.pywraplp import Solver

    solve, main, outcomes = Solver.Solve, threading.get_ident(), []

    def interrupted(solver):
        if threading.get_ident() == main:
            return Solver.NOT_SOLVED  # The relaxation is passed over.
        threading.Timer(0.1, signal.pthread_kill, (main, signal.SIGINT)).start()
        outcomes.append(solve(solver))

    monkeypatch.setattr(Solver, "Solve", interrupted)
    monkeypatch.setattr(ilp, "_WORK_LIMIT", 1e6)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            solve_ilp(np.random.default_rng(0).random((80, 80)), contiguity=0.3)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert outcomes in ([Solver.FEASIBLE], [Solver.NOT_SOLVED])
