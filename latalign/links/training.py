"""Learns each pass in turn, by log loss, on what the passes before it found."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Dataset
from latalign.errors import InputError, warn
from latalign.features.reader import Reader
from latalign.links.conjunctions import NO_CONJUNCTIONS, Conjunctions
from latalign.links.gold import gold_cells
from latalign.links.network import Inputs, Network
from latalign.links.passes import (
    Batch,
    Column,
    Scorers,
    batch_rows,
    known_columns,
    run_passes,
    token_counts,
)
from latalign.links.phrases import choose_links
from latalign.links.prior import learn_prior
from latalign.links.settings import LinkSettings
from latalign.progress import Progress

MOST_TOKENS = 400_000
"""Training holds every candidate in memory, at about 4 kB a token."""

_STEP_SIZE = 256
_FEWEST_STEPS = 200
_WEIGHT_DECAY = 0.05
_CONJUNCTION_RATE = 0.2
_NEGLIGIBLE = 0.01
# So that a handful of pairs starts from a reasonable aligner.
_START = {
    "link": -2.5,
    "similarity": 4.0,
    "similar words before": 1.5,
    "similar words after": 1.5,
    "position gap": -2.5,
    "function word": -0.5,
    "rival links": -1.0,
}
# For calibrated probabilities the best threshold is half of the F1 that it reaches.
_USUAL_THRESHOLD = 0.45
_THRESHOLDS = sorted(np.arange(0.2, 0.86, 0.05).tolist(), key=lambda p: abs(p - _USUAL_THRESHOLD))


class _Examples(NamedTuple):
    inputs: Inputs
    conjunctions: Array
    gold: Array


def learn(
    settings: LinkSettings, reader: Reader, data: Dataset, start: Scorers | None, progress: Progress
) -> Scorers:
    """Scorers whose last pass gives log odds."""
    random = np.random.default_rng(settings.seed)
    data = _affordable(data.take(random.permutation(len(data))))
    progress("learning the prior", 0, settings.passes + 1)
    prior = learn_prior(reader, data, settings.seed) if start is None else start.prior
    known = known_columns(reader.read(data.pairs.take([])).corpus)
    columns = tuple(column for column in known if settings.uses(column.group))
    if start is None:
        networks = tuple(_untrained(columns, settings, random) for _ in range(settings.passes))
        start = Scorers(prior, columns, networks, NO_CONJUNCTIONS)
    shape = start.columns, len(start.networks), len(start.networks[0].output)
    if shape != (columns, settings.passes, settings.hidden):
        raise InputError("the starting model must have the same sim, without, passes and hidden")

    batches, golds = [], []
    for part in map(data.take, batch_rows(data.pairs)):
        reading = reader.read(part.pairs)
        batches.append(Batch(reading.corpus, prior, columns, settings.hidden > 0))
        golds.append(np.flatnonzero(gold_cells(part, reading, batches[-1].candidates.words.shapes)))

    learnt, conjunctions = [], NO_CONJUNCTIONS
    for number, network in enumerate(start.networks, 1):
        progress(f"learning pass {number}", number, settings.passes + 1)
        last = number == settings.passes
        # Weights of rare words fit the training pairs too well for a later pass to learn from.
        if last and settings.uses("conjunctions"):
            conjunctions = start.conjunctions
            for batch in batches:
                conjunctions = conjunctions.including(batch.conjunctions())
        examples = [_examples(*both, conjunctions) for both in zip(batches, golds, strict=True)]
        epochs = settings.epochs if last else math.ceil(settings.epochs / 2)
        network, conjunctions = _descend(network, conjunctions, examples, epochs, settings, random)
        learnt.append(network)
        for batch in () if last else batches:
            batch.advance(network.scores(examples.pop(0).inputs))
    kept = np.abs(conjunctions.weights) > _NEGLIGIBLE
    return Scorers(prior, columns, tuple(learnt), Conjunctions(*(a[kept] for a in conjunctions)))


def with_threshold(
    scorers: Scorers, settings: LinkSettings, reader: Reader, dev: Dataset | None
) -> Scorers:
    """Move the weight of `link`, so that a link is worth making when it scores above zero."""
    threshold = settings.threshold or _USUAL_THRESHOLD
    if settings.threshold is None and dev is not None and len(dev):
        threshold = _best_threshold(scorers, settings, reader, dev)
    *earlier, last = scorers.networks
    linear = last.linear.copy()
    linear[[column.name for column in scorers.columns].index("link")] -= _log_odds(threshold)
    return replace(scorers, networks=(*earlier, last._replace(linear=linear)))


def _best_threshold(
    scorers: Scorers, settings: LinkSettings, reader: Reader, dev: Dataset
) -> float:
    right, made = np.zeros((2, len(_THRESHOLDS)))
    for part in map(dev.take, batch_rows(dev.pairs)):
        reading = reader.read(part.pairs)
        batch, _, _, scores = run_passes(scorers, reading.corpus)
        candidates = batch.candidates
        gold = gold_cells(part, reading, candidates.words.shapes)[candidates.cells]
        for k, threshold in enumerate(_THRESHOLDS):
            links = choose_links(candidates, scores - _log_odds(threshold), settings.phrase)
            chosen = [candidate for link in links for candidate in link]
            right[k] += gold[chosen].sum()
            made[k] += len(chosen)
    sure = sum(len(links.sure) for links in dev.labels)
    return float(_THRESHOLDS[np.argmax(right / np.maximum(made + sure, 1))])


def _log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


def _affordable(data: Dataset) -> Dataset:
    count = int((np.cumsum(token_counts(data.pairs).sum(axis=1)) <= MOST_TOKENS).sum())
    if count < len(data):
        warn(
            f"gold links are learnt from at most {MOST_TOKENS:,} tokens: "
            f"using {count:,} of the {len(data):,} pairs, drawn at random"
        )
    return data.take(np.arange(count))


def _untrained(
    columns: Sequence[Column], settings: LinkSettings, random: np.random.Generator
) -> Network:
    hidden = settings.hidden
    two_ended = sum(column.two_ended for column in columns) if hidden else 0
    shapes = (len(columns), hidden), (two_ended, hidden), (hidden,)
    return Network(
        np.array([_START.get(column.name, 0.0) for column in columns], np.float32),
        *(random.normal(0, 0.08, shape).astype(np.float32) for shape in shapes),
    )


def _examples(batch: Batch, gold: Array, conjunctions: Conjunctions) -> _Examples:
    labels = np.isin(batch.candidates.cells, gold)
    found = np.zeros((len(labels), 0), np.int64)
    if len(conjunctions.codes):
        found = conjunctions.find(batch.conjunctions())
    return _Examples(batch.inputs(), found, labels)


def _descend(
    start: Network,
    conjunctions: Conjunctions,
    examples: list[_Examples],
    epochs: int,
    settings: LinkSettings,
    random: np.random.Generator,
) -> tuple[Network, Conjunctions]:
    """Adam, decaying towards `start`, and AdaGrad for the conjunctions."""
    network = Network(*(weights.copy() for weights in start))
    means, squares = ([np.zeros_like(weights) for weights in start] for _ in range(2))
    # The last entry stands for no conjunction.
    sparse = np.append(conjunctions.weights, np.float32(0))
    sparse_squares = np.ones_like(sparse)
    steps = epochs * sum(math.ceil(len(part.gold) / _STEP_SIZE) for part in examples)
    steps = max(steps, _FEWEST_STEPS) if steps else 0
    for step, (inputs, found, gold) in enumerate(islice(_draws(examples, random), steps), 1):
        gradients, errors = network.gradients(inputs, sparse[found].sum(axis=1), gold)
        rate = settings.learning_rate * min(1, 2 * (1 - step / steps)) * math.sqrt(1 - 0.99**step)
        for weights, origin, gradient, mean, square in zip(
            network, start, gradients, means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weights -= rate * (mean / (np.sqrt(square) + 1e-4) + _WEIGHT_DECAY * (weights - origin))
        slots, errors = found.ravel(), np.repeat(errors, found.shape[1])
        np.add.at(sparse_squares, slots, errors**2)
        np.subtract.at(sparse, slots, _CONJUNCTION_RATE * errors / np.sqrt(sparse_squares[slots]))
        sparse[-1] = 0
    return network, conjunctions._replace(weights=sparse[:-1])


def _draws(examples: list[_Examples], random: np.random.Generator) -> Iterator[_Examples]:
    """Epoch after epoch of small random batches."""
    while True:
        for k in random.permutation(len(examples)).tolist():
            inputs, found, gold = examples[k]
            order = random.permutation(len(gold))
            for first in range(0, len(order), _STEP_SIZE):
                rows = order[first : first + _STEP_SIZE]
                yield _Examples(inputs.take(rows), found[rows], gold[rows])
