"""Learns each pass in turn, on what the passes before it found.

The earlier passes must give probabilities, so they minimise the log loss. The last one chooses the
links, and minimises a structured hinge loss on the alignments that it makes.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from latalign.errors import InputError, warn
from latalign.gold_links.conjunctions import NO_CONJUNCTIONS, Conjunctions
from latalign.gold_links.descent import (
    Loss,
    descend,
    examples_of,
    log_loss,
    shuffled,
    structured_hinge,
)
from latalign.gold_links.grid import gold_cells
from latalign.gold_links.network import LinkNetwork
from latalign.gold_links.passes import (
    Batch,
    Column,
    Scorers,
    batch_rows,
    known_columns,
    run_passes,
    token_counts,
)
from latalign.gold_links.phrases import covered
from latalign.gold_links.prior import learn_prior
from latalign.gold_links.settings import LinkSettings
from latalign.pairs.dataset import Dataset
from latalign.progress import Progress
from latalign.reading.reader import Reader

MOST_TOKENS = 400_000
"""Training holds every candidate in memory, at about 4 kB a token."""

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
_THRESHOLDS = sorted(np.linspace(-1, 1.5, 21).tolist(), key=abs)


def learn(
    settings: LinkSettings, reader: Reader, data: Dataset, start: Scorers | None, progress: Progress
) -> Scorers:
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
        inputs = [batch.inputs() for batch in batches]
        parts = zip(batches, inputs, golds, strict=True)
        examples = [few for part in parts for few in examples_of(*part, conjunctions)]
        loss: Loss = partial(structured_hinge, longest=settings.phrase) if last else log_loss
        epochs = settings.epochs if last else math.ceil(settings.epochs / 2)
        order = shuffled(len(examples), epochs, random)
        network, conjunctions = descend(
            network, conjunctions, examples, loss, order, settings.learning_rate
        )
        learnt.append(network)
        del examples
        for batch in () if last else batches:
            batch.advance(network.scores(inputs.pop(0)))
    kept = np.abs(conjunctions.weights) > _NEGLIGIBLE
    return Scorers(prior, columns, tuple(learnt), Conjunctions(*(a[kept] for a in conjunctions)))


def with_threshold(scorers: Scorers, reader: Reader, dev: Dataset, longest: int) -> Scorers:
    """Move the weight of `link` to where dev's F1 is highest: dev may be stricter than train."""
    right, made = np.zeros((2, len(_THRESHOLDS)))
    for part in map(dev.take, batch_rows(dev.pairs)):
        reading = reader.read(part.pairs)
        batch, _, _, scores = run_passes(scorers, reading.corpus)
        candidates = batch.candidates
        gold = gold_cells(part, reading, candidates.words.shapes)[candidates.cells]
        places, bounds = candidates.places(), candidates.bounds()
        for pair in map(slice, bounds, bounds[1:]):
            chosen = np.array(
                [covered(places[pair], scores[pair] - t, longest) for t in _THRESHOLDS]
            )
            right += (chosen & gold[pair]).sum(axis=1)
            made += chosen.sum(axis=1)
    sure = sum(len(links.sure) for links in dev.labels)
    threshold = _THRESHOLDS[np.argmax(right / np.maximum(made + sure, 1))]
    *earlier, last = scorers.networks
    linear = last.linear.copy()
    linear[[column.name for column in scorers.columns].index("link")] -= threshold
    return replace(scorers, networks=(*earlier, last._replace(linear=linear)))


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
) -> LinkNetwork:
    hidden = settings.hidden
    two_ended = sum(column.two_ended for column in columns) if hidden else 0
    shapes = (len(columns), hidden), (two_ended, hidden), (hidden,)
    return LinkNetwork(
        np.array([_START.get(column.name, 0.0) for column in columns], np.float32),
        *(random.normal(0, 0.08, shape).astype(np.float32) for shape in shapes),
    )
