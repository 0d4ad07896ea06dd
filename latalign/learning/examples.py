"""Labelled pairs as the learners need them: the examples of an epoch, or the gold links' cells."""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.features.candidates import Shapes
from latalign.learning.heads import Head
from latalign.pairs.dataset import Dataset
from latalign.pairs.splits import query_numbers
from latalign.reading.layouts import Corpus
from latalign.reading.reader import Reading

EXAMPLE = np.dtype(
    [("pair", np.int64), ("rival", np.int64), ("label", np.float64), ("weight", np.float64)]
)
"""For ranking, `pair` should score above `rival`. `weight` multiplies the example's loss."""

# Each query counts about equally in the metrics, so a long candidate list must not dominate.
_MOST_PER_QUERY = 24


class Labelled(NamedTuple):
    data: Dataset
    reading: Reading

    @property
    def corpus(self) -> Corpus:
        return self.reading.corpus


def draw_examples(data: Dataset, head: Head, random: np.random.Generator) -> Array:
    weights = np.ones(len(data)) if data.weights is None else data.weights
    if data.target.kind == "ranking":
        contests = _contests(data, random)
        contests["weight"] = np.sqrt(weights[contests["pair"]] * weights[contests["rival"]])
        return random.permutation(contests)
    examples = np.zeros(len(data), EXAMPLE)
    examples["pair"] = random.permutation(len(data))
    examples["label"] = head.encode(data.labels)[examples["pair"]]
    examples["weight"] = weights[examples["pair"]]
    return examples


def _contests(data: Dataset, random: np.random.Generator) -> Array:
    """Candidates, each against a less relevant one of its query."""
    queries = query_numbers(data)
    levels = np.unique(data.labels, return_inverse=True)[1]
    if not _can_win(queries, levels).any():
        # Sets with one candidate a query, such as Ubuntu's, can only be compared across queries.
        queries = np.zeros_like(queries)
    order = np.lexsort((levels, queries))
    ranks = (queries * (levels.max() + 1) + levels)[order]
    query_start = np.searchsorted(queries[order], queries[order])
    beaten = np.searchsorted(ranks, ranks) - query_start
    winners = np.flatnonzero(beaten)
    if not len(winners):
        raise InputError("ranking needs both relevant and irrelevant candidates")

    query = queries[order[winners]]
    winner_count = np.bincount(query)[query]
    wanted = np.maximum(np.minimum(np.bincount(queries)[query], _MOST_PER_QUERY), winner_count)
    winners = np.repeat(winners, (wanted / winner_count + random.random(len(winners))).astype(int))
    examples = np.zeros(len(winners), EXAMPLE)
    examples["pair"] = order[winners]
    examples["rival"] = order[query_start[winners] + random.integers(beaten[winners])]
    return examples


def _can_win(queries: Array, levels: Array) -> Array:
    lowest = np.full(queries.max() + 1, levels.max())
    np.minimum.at(lowest, queries, levels)
    return np.asarray(levels > lowest[queries])


def gold_cells(seen: Labelled, part: slice, shapes: Shapes) -> Array:
    """Whether each cell of these pairs is a sure link. Links past a text's cut are dropped."""
    data, reading = seen
    gold = np.zeros(shapes.first_cell[-1], np.bool_)
    for k, matrix in enumerate(shapes.matrices(gold), part.start):
        ends = np.array(list(data.labels[k].sure), np.int64).reshape(-1, 2)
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
