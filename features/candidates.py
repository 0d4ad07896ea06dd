"""The links worth scoring in a batch of pairs, and how to look around them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.reading import layouts as r

_PAST_THE_END = 1 << 40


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


class Words:
    """The tokens of a batch, then one more that stands for whatever lies beyond a text's ends."""

    def __init__(self, shapes: Shapes, tokens: Array) -> None:
        self.shapes, self.edge = shapes, len(tokens)
        self.facts = np.concatenate([tokens, np.zeros(1, r.TOKEN)])
        self.content = self.facts["flags"] & r.FUNCTION == 0
        lengths = np.append(shapes.sizes.ravel(), 1)
        self.text = np.repeat(np.arange(len(lengths)), lengths)
        self.length = lengths[self.text]
        self.index = np.arange(len(self.text)) - (np.cumsum(lengths) - lengths)[self.text]
        pair, in_b = np.divmod(self.text[:-1], 2)
        row_start = shapes.first_cell[pair] + self.index[:-1] * shapes.sizes[pair, 1]
        self._offset = np.append(np.where(in_b, self.index[:-1], row_start), _PAST_THE_END)

    def step(self, tokens: Array, by: Array | int) -> Array:
        index = self.index[tokens] + by
        return np.where((index >= 0) & (index < self.length[tokens]), tokens + by, self.edge)

    def nearest(self, wanted: Array, by: int) -> Array:
        """For each token, the closest wanted one in its text: before it (-1) or after it (1)."""
        every = np.arange(len(self.text))
        if by < 0:
            found = np.maximum.accumulate(np.where(wanted, every, -1))
        else:
            found = np.minimum.accumulate(np.where(wanted, every, self.edge)[::-1])[::-1]
        found[self.edge] = self.edge
        found = found[self.step(every, by)]
        return np.where(self.text[found] == self.text, found, self.edge)

    def cell(self, x: Array, y: Array) -> Array:
        """Of two tokens in either order. Past the last cell: one edge token, then two."""
        offset = self._offset[x] + self._offset[y]
        outside = self.shapes.first_cell[-1] - 1 + offset // _PAST_THE_END
        return np.asarray(np.where(offset < _PAST_THE_END, offset, outside))

    def ends(self, cells: Array) -> Array:
        """(side, cell): the tokens of these cells."""
        sizes, first_token, first_cell = self.shapes
        pair = np.searchsorted(first_cell, cells, side="right") - 1
        i, j = np.divmod(cells - first_cell[pair], sizes[pair, 1])
        return np.stack([first_token[pair] + i, first_token[pair] + sizes[pair, 0] + j])

    def partners(self, ends: Array) -> Array:
        """Each token's other end in these one-to-one links, or the edge."""
        partner = np.full(len(self.text), self.edge)
        partner[ends] = ends[::-1]
        return partner


@dataclass(frozen=True)
class Candidates:
    words: Words
    cells: Array
    """In ascending order, so each pair's are together."""
    x: Array
    """(side, candidate): its token in a, and its token in b."""

    @property
    def y(self) -> Array:
        """The other end of each token in `x`, so that one formula serves both sides."""
        return self.x[::-1]

    def places(self) -> Array:
        """(candidate, side): its words' indices in their texts."""
        return np.asarray(self.words.index[self.x.T])

    def bounds(self) -> list[int]:
        """Where each pair's candidates start, and where the last one's end."""
        return list(np.searchsorted(self.cells, self.words.shapes.first_cell).tolist())

    def take(self, kept: Array) -> "Candidates":
        return replace(self, cells=self.cells[kept], x=self.x[:, kept])

    def including(self, cells: Array) -> "Candidates":
        cells = np.union1d(self.cells, cells) if len(cells) else self.cells
        return Candidates(self.words, cells, self.words.ends(cells))

    def spread(self, values: Array, both_edges: float = 0.0) -> Array:
        """An entry for each result of `Words.cell`: the candidate's value, or 0."""
        dense = np.zeros(self.words.shapes.first_cell[-1] + 2, values.dtype)
        dense[self.cells], dense[-1] = values, both_edges
        return dense
