"""Every word of a batch of pairs compared with every word of its other text, as flat arrays."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from latalign.alignment.assignment import best_matching
from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.features.comparison import prepare_pair, sum_up_evidence
from latalign.features.prior import Prior, prior_gain
from latalign.features.relations import Join, new_join
from latalign.pairs.dataset import Dataset
from latalign.reading import layouts as r
from latalign.reading.layouts import Corpus
from latalign.reading.reader import Reading

_ALL_RELATIONS = r.Options(False, False, -1, False, False)


class Shapes(NamedTuple):
    """Where each pair lies in the flat arrays. Its tokens are a's n and then b's m."""

    sizes: Array
    """(pair, side)"""
    first_token: Array
    first_cell: Array

    def matrices(self, cells: Array) -> Iterator[Array]:
        """Each pair's n by m view of an array with an entry a cell."""
        for (n, m), first in zip(self.sizes.tolist(), self.first_cell.tolist(), strict=False):
            yield cells[first : first + n * m].reshape(n, m, *cells.shape[1:])

    def match(self, gains: Array) -> Array:
        """Which cells are in their pair's best one-to-one matching."""
        linked = np.zeros(len(gains), np.bool_)
        for matrix, chosen in zip(self.matrices(gains), self.matrices(linked), strict=True):
            columns = best_matching(matrix)
            chosen[columns >= 0, columns[columns >= 0]] = True
        return linked


class Grid(NamedTuple):
    shapes: Shapes
    tokens: Array
    cells: Array
    gains: Array
    """The prior's, for each cell."""


class _Scratch(NamedTuple):
    texts: Array
    bordered: Array
    noted: Array
    join: Join
    sums: Array
    means: Array


def compare(corpus: Corpus, prior: Prior) -> Grid:
    sizes = np.diff(corpus.first)[corpus.sides]
    first_token, first_cell = (np.r_[0, np.cumsum(v)] for v in (sizes.sum(1), sizes.prod(1)))
    grid = Grid(
        Shapes(sizes, first_token, first_cell),
        np.zeros(first_token[-1], r.TOKEN),
        np.empty(first_cell[-1], r.CELL),
        np.empty(first_cell[-1]),
    )
    width, join = corpus.units.shape[1], new_join(int(sizes.sum(1).max(initial=0)))
    vectors = np.empty(width, np.int32), np.empty((2, width), np.int16)
    room = (sizes + 2).prod(1).max(initial=0)
    grids = np.empty(room, np.float32), np.empty(room, r.PLACE)
    work = _Scratch(np.zeros(2, r.TEXT), *grids, join, *vectors)
    _fill(corpus, prior, _ALL_RELATIONS, grid, work)
    return grid


@kernel
def _fill(corpus: Corpus, prior: Prior, options: r.Options, grid: Grid, work: _Scratch) -> None:
    sizes, first_token, first_cell = grid.shapes
    for k in range(len(sizes)):
        n, m = sizes[k, 0], sizes[k, 1]
        tokens, cells = grid.tokens[first_token[k] :], grid.cells[first_cell[k] :]
        custom = corpus.custom[corpus.custom_first[k] : corpus.custom_first[k + 1]]
        a, b = work.texts[0], work.texts[1]
        pair = r.Pair(n, m, tokens, cells, work.bordered, work.noted, a, b, custom, options)
        prepare_pair(pair, corpus, k, work.join, work.sums, work.means)
        if len(corpus.opposites):
            # Opposites stand in each other's place, so they are linked as synonyms are.
            for c in range(n * m):
                if cells[c].relations & r.OPPOSITE:
                    cells[c].relations = r.IDENTICAL
        sum_up_evidence(pair, corpus.context.size > 0)
        for i in range(n):
            for j in range(m):
                grid.gains[first_cell[k] + i * m + j] = prior_gain(prior, pair, i, j)


def gold_cells(data: Dataset, reading: Reading, shapes: Shapes) -> Array:
    """Whether each cell is a sure link. Links past the end of a text that was cut are dropped."""
    gold = np.zeros(shapes.first_cell[-1], np.bool_)
    for k, (matrix, links) in enumerate(zip(shapes.matrices(gold), data.labels, strict=True)):
        ends = np.array(list(links.sure), np.int64).reshape(-1, 2)
        rows, columns = (_scored(reading, k + side * len(data), ends[:, side]) for side in (0, 1))
        view = matrix if reading.corpus.sides[k, 0] == k else matrix.T
        kept = (rows < view.shape[0]) & (columns < view.shape[1])
        view[rows[kept], columns[kept]] = True
    return gold


def _scored(reading: Reading, text: int, written: Array) -> Array:
    """A glossary may have joined several written tokens into one."""
    if reading.covers is None:
        return written
    lasts = reading.covers[slice(*reading.corpus.first[text : text + 2]), 1]
    return np.asarray(np.searchsorted(lasts, written + reading.scan.first[text]))
