"""Runs the compiled scorer over a corpus, with the built-in solver or any other."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from latalign.alignment.inference import CompiledModel, score_pairs
from latalign.alignment.workspace import NO_LEDGER, Ledger, Workspace, new_workspace
from latalign.arrays import Array
from latalign.reading.layouts import Corpus

Solver: TypeAlias = Callable[[Array], Array]
"""From an n by m matrix of gains to each row's column, or -1."""

# A compiled call cannot be interrupted, so each gets a few hundredths of a second of work.
_CELLS_TO_LEARN, _CELLS_TO_SCORE = 1_000_000, 3_000_000
_CELLS_PER_TOKEN = 20


def lengths_of(corpus: Corpus, indices: Array) -> Array:
    """(pair, side): how many tokens the texts have."""
    texts = corpus.sides[indices]
    return np.asarray(corpus.first[texts + 1] - corpus.first[texts])


def work_done(lengths: Array) -> Array:
    """Given the (n, m) of a run of pairs: the work up to each one's end, in cells."""
    n, m = lengths.T
    return np.cumsum(n * m + _CELLS_PER_TOKEN * (n + m + 1))


def portions(lengths: Array, cells: int = _CELLS_TO_LEARN) -> Iterator[slice]:
    """Cut a run of pairs, given their (n, m), into runs of about equal work."""
    done = work_done(lengths) // cells
    cuts = np.flatnonzero(np.diff(done)) + 1
    return (slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(done)]) if len(done))


def impose(
    scorer: CompiledModel, corpus: Corpus, index: int, work: Workspace, solver: Solver
) -> None:
    """Fix the links in `work` to those that `solver` chooses for this pair."""
    work.imposed[0] = False
    score_one(scorer, corpus, index, work)
    n, m = lengths_of(corpus, np.array(index))
    work.columns[:n] = solver(work.gains[: n * m].reshape(n, m))
    work.imposed[0] = True


def score_one(
    scorer: CompiledModel, corpus: Corpus, index: int, work: Workspace, ledger: Ledger = NO_LEDGER
) -> None:
    score_pairs(scorer, corpus, np.array([index]), work, np.empty((1, len(work.raw))), ledger)


def raw_scores(
    scorer: CompiledModel, corpus: Corpus, solver: Solver | None = None, ledger: Ledger = NO_LEDGER
) -> Array:
    """(pair, output). A `ledger`, if given, is filled too."""
    indices = np.arange(len(corpus.sides))
    work = new_workspace(corpus, scorer.network)
    raw = np.empty((len(indices), len(work.raw)))
    if solver is None:
        for part in portions(lengths_of(corpus, indices), _CELLS_TO_SCORE):
            score_pairs(scorer, corpus, indices[part], work, raw[part], ledger)
        return raw
    for index in indices.tolist():
        impose(scorer, corpus, index, work, solver)
        part = slice(index, index + 1)
        score_pairs(scorer, corpus, indices[part], work, raw[part], ledger)
    return raw
