"""Every word of a batch of pairs against every word of its other text, and the candidate links."""

from typing import NamedTuple

import numpy as np

from latalign.alignment.assignment import best_matching
from latalign.alignment.network import NO_NETWORK
from latalign.alignment.workspace import Workspace, new_workspace
from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.compiled.lanes import WIDTH
from latalign.features.candidates import Candidates, Shapes, Words
from latalign.features.comparison import prepare_pair, sum_up_evidence
from latalign.features.prior import Prior, prior_gain
from latalign.reading import layouts as r
from latalign.reading.layouts import Corpus

_BEST_PER_WORD = 2
_REACH = 2
_ALL_RELATIONS = r.Options(False, False, -1, False, False)


class Grid(NamedTuple):
    shapes: Shapes
    tokens: Array
    cells: Array
    gains: Array
    """The prior's, for each cell."""


def compare(corpus: Corpus, prior: Prior) -> Grid:
    sizes = np.diff(corpus.first)[corpus.sides]
    first_token, first_cell = (np.r_[0, np.cumsum(v)] for v in (sizes.sum(1), sizes.prod(1)))
    tokens, cells = first_token[-1], first_cell[-1]
    grid = Grid(
        Shapes(sizes, first_token, first_cell),
        np.zeros(tokens + WIDTH, r.TOKEN),
        np.empty(cells + WIDTH, r.CELL),
        np.empty(cells),
    )
    _fill(corpus, prior, _ALL_RELATIONS, grid, new_workspace(corpus, NO_NETWORK))
    return grid._replace(tokens=grid.tokens[:tokens], cells=grid.cells[:cells])


@kernel
def _fill(corpus: Corpus, prior: Prior, options: r.Options, grid: Grid, work: Workspace) -> None:
    sizes, first_token, first_cell = grid.shapes
    for k in range(len(sizes)):
        n, m = sizes[k, 0], sizes[k, 1]
        tokens, cells = grid.tokens[first_token[k] :], grid.cells[first_cell[k] :]
        custom = corpus.custom[corpus.custom_first[k] : corpus.custom_first[k + 1]]
        a, b = work.texts[0], work.texts[1]
        pair = r.Pair(n, m, tokens, cells, work.bordered, work.noted, a, b, custom, options)
        prepare_pair(pair, corpus, k, work.join, work.means)
        if len(corpus.opposites):
            # Opposites stand in each other's place, so they are linked as synonyms are.
            for c in range(n * m):
                if cells[c].relations & r.OPPOSITE:
                    cells[c].relations = r.IDENTICAL
        sum_up_evidence(pair, corpus.context.size > 0)
        for i in range(n):
            for j in range(m):
                grid.gains[first_cell[k] + i * m + j] = prior_gain(prior, pair, i, j)


def matched(shapes: Shapes, gains: Array) -> Array:
    """Which cells are in their pair's best one-to-one matching."""
    linked = np.zeros(len(gains), np.bool_)
    for matrix, chosen in zip(shapes.matrices(gains), shapes.matrices(linked), strict=True):
        columns = best_matching(matrix)
        chosen[columns >= 0, columns[columns >= 0]] = True
    return linked


def find_candidates(grid: Grid, linked: Array) -> Candidates:
    """Each word's best cells, and those at or near the cells that the prior has `linked`.

    That is a few for each word, however long the texts are.
    """
    words, shapes = Words(grid.shapes, grid.tokens), grid.shapes
    chosen = np.zeros(len(grid.cells) + 2, np.bool_)
    for values in (grid.gains, grid.cells["similarity"] + grid.gains / 100):
        for matrix, marks in zip(shapes.matrices(values), shapes.matrices(chosen), strict=True):
            _mark_best(matrix, marks)
            _mark_best(matrix.T, marks.T)
    x, y = words.ends(linked)
    for by_x in range(-_REACH, _REACH + 1):
        for by_y in range(-_REACH, _REACH + 1):
            if by_x * by_y >= -1:
                chosen[words.cell(words.step(x, by_x), words.step(y, by_y))] = True
    cells = np.flatnonzero(chosen[:-2])
    return Candidates(words, cells, words.ends(cells))


def _mark_best(matrix: Array, marks: Array) -> None:
    best = np.argsort(-matrix, axis=1, kind="stable")[:, :_BEST_PER_WORD]
    marks[np.arange(len(matrix))[:, np.newaxis], best] = True
