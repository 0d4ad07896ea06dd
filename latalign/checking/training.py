"""Learning the words' costs from judged texts."""

from collections.abc import Iterable

import numpy as np

from latalign.alignment.network import Network
from latalign.arrays import Array
from latalign.checking.costs import EXAMPLE, INNOCENT, Judged, add_gradient, new_scratch, word_costs
from latalign.checking.inputs import Examined, span_offsets
from latalign.checking.settings import CheckSettings
from latalign.learning.adam import NetworkLearner
from latalign.pairs.dataset import Dataset


def judged_words(batches: Iterable[tuple[list[int], Examined]], data: Dataset) -> Judged:
    """`batches` has some rows of `data` at a time, and what was found for them."""
    judged = joined(judged_batch(data.take(rows), found) for rows, found in batches)
    # That a word is not marked says something only where others are.
    judged.examples["marked"] &= data.marks is not None and any(data.marks)
    return judged


def judged_batch(data: Dataset, examined: Examined) -> Judged:
    """Blame lies with a sentence's marked words, or without marks with any word of the text."""
    text, positive = examined.text, data.target.positive
    supported = data.labels > 0 if positive is None else data.labels == positive
    bounds, owners = text.first[examined.first], text.owners
    starts, ends = span_offsets(examined)
    examples = np.zeros(len(data), EXAMPLE)
    examples["first"], examples["end"], examples["marked"] = bounds[:-1], bounds[1:], supported
    examples["weight"] = 1.0 if data.weights is None else data.weights
    examples["severity"] = 1
    blame = np.full(len(owners), INNOCENT, np.int32)
    # Nothing is left to learn about an empty text or an empty source.
    usable = np.array([len(read.premises) > 0 for read in examined.sources], bool)
    for row in np.flatnonzero(~supported).tolist():
        own = slice(bounds[row], bounds[row + 1])
        marked = np.zeros(own.stop - own.start, bool)
        for start, end in (marks := (data.marks is not None and data.marks[row]) or ()):
            marked |= (starts[own] < end) & (ends[own] > start)
        if marked.any():
            blame[own][marked] = np.unique(owners[own][marked], return_inverse=True)[1]
            examples["marked"][row] = True
        else:
            blame[own] = 0
            # Or about one whose marked words were all taken to claim nothing.
            usable[row] &= not marks
    return Judged(examined.inputs, blame, examples[usable & (bounds[:-1] < bounds[1:])])


def joined(parts: Iterable[Judged]) -> Judged:
    inputs, blame, examples = zip(*parts, strict=True)
    moved = [each.copy() for each in examples]
    for each, before in zip(moved, np.cumsum([0, *map(len, blame)]), strict=False):
        each["first"] += before
        each["end"] += before
    return Judged(*map(np.concatenate, (inputs, blame, moved)))


def learner_for(start: Network, judged: Judged, settings: CheckSettings) -> NetworkLearner:
    lengths = judged.examples["end"] - judged.examples["first"]
    scratch = new_scratch(start, int(lengths.max(initial=1)))
    dropout, marks_weight = settings.dropout, settings.marks_weight

    def add(network: Network, batch: Array, gradient: Network) -> None:
        add_gradient(network, judged, batch, scratch, dropout, marks_weight, gradient)

    size, rate = settings.batch_size, settings.network_rate
    return NetworkLearner(start, judged.examples, add, batch_size=size, rate=rate)


def loss(network: Network, judged: Judged) -> float:
    """The mean log loss of the texts' supports."""
    first, end = judged.examples["first"], judged.examples["end"]
    totals = np.cumsum(np.r_[0, word_costs(network, judged.inputs)])
    blamed = np.cumsum(np.r_[0, judged.blame != INNOCENT])
    costs = totals[end] - totals[first]
    return float(
        np.where(blamed[end] > blamed[first], -np.log1p(1e-9 - np.exp(-costs)), costs).mean()
    )
