"""Learning the words' costs from judged texts."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from latalign.alignment.network import Network
from latalign.arrays import Array
from latalign.checking.costs import EXAMPLE, INNOCENT, Judged, add_gradient, new_scratch, word_costs
from latalign.checking.inputs import Examined, Examiner
from latalign.checking.settings import CheckSettings
from latalign.learning.latent_step import adam_step
from latalign.pairs.dataset import Dataset

# Each epoch enters the running average of the weights with this share, or more at the start.
_AVERAGING = 0.3


def judged_words(examiner: Examiner, data: Dataset) -> Judged:
    batches = examiner.in_batches(data.pairs)
    judged = joined(_judged(data.take(rows), found) for rows, found in batches)
    # That a word is not marked says something only where others are.
    judged.examples["marked"] &= data.marks is not None and any(data.marks)
    return judged


def _judged(data: Dataset, examined: Examined) -> Judged:
    """Blame lies with a sentence's marked words, or without marks with any word of the text."""
    text, positive = examined.text, data.target.positive
    supported = data.labels > 0 if positive is None else data.labels == positive
    bounds, owners = text.first[examined.first], text.owners
    starts, ends = (text.spans[end] + examined.places[owners, 0] for end in ("start", "end"))
    examples = np.zeros(len(data), EXAMPLE)
    examples["first"], examples["end"], examples["marked"] = bounds[:-1], bounds[1:], supported
    examples["weight"] = 1.0 if data.weights is None else data.weights
    blame = np.full(len(owners), INNOCENT, np.int32)
    for row in np.flatnonzero(~supported).tolist():
        own = slice(bounds[row], bounds[row + 1])
        marked = np.zeros(own.stop - own.start, bool)
        for start, end in (data.marks is not None and data.marks[row]) or ():
            marked |= (starts[own] < end) & (ends[own] > start)
        if marked.any():
            blame[own][marked] = np.unique(owners[own][marked], return_inverse=True)[1]
            examples["marked"][row] = True
        else:
            blame[own] = 0
    # Nothing is left to learn about an empty text or an empty source.
    usable = np.array([len(source.sentences) > 0 for source in examined.sources], bool)
    return Judged(examined.inputs, blame, examples[usable & (bounds[:-1] < bounds[1:])])


def joined(parts: Iterable[Judged]) -> Judged:
    inputs, blame, examples = zip(*parts, strict=True)
    moved = [each.copy() for each in examples]
    for each, before in zip(moved, np.cumsum([0, *map(len, blame)]), strict=False):
        each["first"] += before
        each["end"] += before
    return Judged(*map(np.concatenate, (inputs, blame, moved)))


def train_epochs(start: Network, judged: Judged, settings: CheckSettings) -> Iterator[Network]:
    """The averaged network after each epoch."""
    random = np.random.default_rng(settings.seed)
    network = _with_layers(start, [layer.copy() for layer in start[:2]])
    gradient = _with_layers(start, [np.zeros_like(layer) for layer in start[:2]])
    moments = [np.zeros((2, layer.size), np.float32) for layer in start[:2]]
    lengths = judged.examples["end"] - judged.examples["first"]
    scratch, average, steps = new_scratch(start, int(lengths.max(initial=1))), start, 0
    dropout, marks_weight = settings.dropout, settings.marks_weight
    for epoch in range(1, settings.epochs + 1):
        examples = random.permutation(judged.examples)
        for first in range(0, len(examples), settings.batch_size):
            batch = examples[first : first + settings.batch_size]
            add_gradient(network, judged, batch, scratch, dropout, marks_weight, gradient)
            steps += 1
            rate = settings.network_rate * math.sqrt(1 - 0.999**steps) / (1 - 0.9**steps)
            for layer, slopes, own in zip(network[:2], gradient[:2], moments, strict=True):
                adam_step(layer.ravel(), slopes.ravel(), own, rate, 0.0)
        share = max(_AVERAGING, 2 / (epoch + 1))
        layers = zip(average[:2], network[:2], strict=True)
        average = _with_layers(start, [(1 - share) * old + share * new for old, new in layers])
        yield average


def loss(network: Network, judged: Judged) -> float:
    """The mean log loss of the texts' supports."""
    first, end = judged.examples["first"], judged.examples["end"]
    totals = np.cumsum(np.r_[0, word_costs(network, judged.inputs)])
    blamed = np.cumsum(np.r_[0, judged.blame != INNOCENT])
    costs = totals[end] - totals[first]
    return float(
        np.where(blamed[end] > blamed[first], -np.log1p(1e-9 - np.exp(-costs)), costs).mean()
    )


def _with_layers(network: Network, layers: Sequence[Array]) -> Network:
    return network._replace(inputs=layers[0], outputs=layers[1])
