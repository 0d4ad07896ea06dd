"""Gold links, moved from the tokens as written onto the cells that are scored."""

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Dataset
from latalign.gold_links.grid import Shapes
from latalign.reading.reader import Reading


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
