"""Learning from gold links: each pass in turn, on what the passes before it found.

The earlier passes must give probabilities, so they minimise the log loss. The last one chooses the
links, and minimises a structured hinge loss on the alignments that it makes.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from latalign.alignment.candidate_scores import CandidateScorer, Inputs, sigmoid
from latalign.alignment.passes import Batch, in_parts
from latalign.alignment.phrases import covered
from latalign.alignment.weights import Weights
from latalign.arrays import Array
from latalign.errors import InputError, warn
from latalign.features.candidate_features import ABSENT, ANY_LINK
from latalign.features.candidates import Candidates
from latalign.learning.adam import Adam
from latalign.learning.examples import Labelled, gold_cells
from latalign.learning.model_state import ModelState
from latalign.learning.trainer import part_in_average, train
from latalign.pairs.dataset import Dataset
from latalign.progress import Progress
from latalign.text.tokenizer import MAX_TOKENS, count_tokens

MOST_TOKENS = 400_000
"""Training holds every candidate in memory, at about 4 kB a token."""

_PAIRS_PER_STEP = 3
_FEWEST_STEPS_PER_EPOCH = 50
_DECAY_PER_EPOCH = 6.0
_DECISIVE = 1e3
_NEGLIGIBLE_SLOPE = 1e-3
_NEGLIGIBLE_WEIGHT = 0.01
_THRESHOLDS = sorted(np.linspace(-1, 1.5, 21).tolist(), key=abs)


class Examples(NamedTuple):
    """The candidates of a few pairs."""

    inputs: Inputs
    slots: Array
    gold: Array
    places: Array
    bounds: list[int]
    """Where each pair's candidates start, and where the last one's end."""


Loss: TypeAlias = Callable[[Examples, Array], Array]
"""Gives its slope by each candidate's score."""


def log_loss(examples: Examples, scores: Array) -> Array:
    slopes = sigmoid(scores) - examples.gold
    return np.asarray(slopes * (abs(slopes) > _NEGLIGIBLE_SLOPE))


def structured_hinge(examples: Examples, scores: Array, longest: int) -> Array:
    """The best alignment within the gold links must beat any other by a point for each mistake."""
    slopes = np.empty_like(scores)
    for pair in map(slice, examples.bounds, examples.bounds[1:]):
        places, gold, own = examples.places[pair], examples.gold[pair], scores[pair]
        slopes[pair] = covered(places, own + np.where(gold, -1.0, 1.0), longest)
        slopes[pair] -= covered(places, np.where(gold, own + _DECISIVE, -1.0), longest)
    return slopes


class LinkLearner:
    """One pass's weights, by Adam with a decay towards `start`; the conjunctions by AdaGrad."""

    def __init__(
        self, start: Weights, examples: Sequence[Examples], loss: Loss, rates: tuple[float, float]
    ) -> None:
        self._examples, self._loss, (self._rate, self._conjunction_rate) = examples, loss, rates
        self._average, self._scorer = start, CandidateScorer.of(start)
        self._adam = Adam([self._scorer.linear, *self._scorer.network.layers], anchored=True)
        self._squares = np.ones_like(self._scorer.sparse)

    def batches(self, random: np.random.Generator) -> list[Examples]:
        """A few examples are met several times."""
        count = len(self._examples)
        rounds = range(math.ceil(_FEWEST_STEPS_PER_EPOCH / count))
        return [self._examples[k] for _ in rounds for k in random.permutation(count).tolist()]

    def step(self, batch: Examples) -> None:
        scorer, (of_linear, *of_network) = self._scorer, self._adam.gradients
        slopes = self._loss(batch, scorer.scores(batch.inputs, batch.slots))
        of_linear += slopes.astype(np.float32) @ batch.inputs.even
        scorer.add_gradient(batch.inputs, slopes, scorer.network.with_layers(of_network))
        self._adam.step(self._rate, min(_DECAY_PER_EPOCH / len(self._examples), 1 / self._rate))
        known = batch.slots >= 0
        slots, slopes = batch.slots[known], slopes[np.nonzero(known)[0]]
        np.add.at(self._squares, slots, slopes**2)
        steps = self._conjunction_rate * slopes / np.sqrt(self._squares[slots])
        np.subtract.at(scorer.sparse, slots, steps)

    def learned(self, epoch: int) -> Weights:
        scorer, dense = self._scorer, self._average.dense.copy()
        dense[scorer.features, 0, 0] = scorer.linear
        now = replace(
            self._average, dense=dense, sparse=scorer.sparse[:-1, None], network=scorer.network
        )
        self._average = self._average.towards(now, part_in_average(epoch))
        return self._average


def train_passes(
    start: ModelState,
    data: Dataset,
    dev: Dataset | None,
    read: Callable[[Dataset], Labelled],
    progress: Progress,
) -> ModelState:
    """`dev` only chooses the threshold, so without it no pairs are split off."""
    if not any(gold.sure for gold in data.labels):
        raise InputError("there are no sure links to train on")
    plan, epochs, learned = start.plan, start.plan.settings.epochs, []
    random = np.random.default_rng(plan.settings.seed)
    seen = read(_affordable(data.take(random.permutation(len(data)))))
    rates = plan.optimiser.rate, plan.optimiser.conjunction_rate
    batches, golds = [], []
    for part, corpus in in_parts(seen.corpus):
        batches.append(Batch(corpus, plan.steering.prior, CandidateScorer.of(start.weights)))
        golds.append(np.flatnonzero(gold_cells(seen, part, batches[-1].candidates.words.shapes)))

    def train_pass(weights: Weights, inputs: list[Inputs], loss: Loss, epochs: int) -> Weights:
        scorer = CandidateScorer.of(weights)
        examples = [
            few
            for batch, own, gold in zip(batches, inputs, golds, strict=True)
            for few in _examples(batch.candidates, own, scorer.slots(batch.conjunctions()), gold)
        ]
        learner = LinkLearner(weights, examples, loss, rates)
        return train(learner, epochs=epochs, seed=random, progress=progress).learned

    for weights in start.earlier_passes:
        inputs = [batch.inputs() for batch in batches]
        learned.append(train_pass(weights, inputs, log_loss, math.ceil(epochs / 2)))
        scorer = CandidateScorer.of(learned[-1])
        for batch in batches:
            batch.advance(scorer.scores(inputs.pop(0)))
    # Weights of rare words fit the training pairs too well for a later pass to learn from.
    last = start.weights
    for batch in batches if plan.options.conjunctions else ():
        found = batch.conjunctions().reshape(-1, 3)
        last = last.including(found[found[:, 0] != ABSENT])
    hinge = partial(structured_hinge, longest=plan.settings.phrase)
    last = train_pass(last, [batch.inputs() for batch in batches], hinge, epochs)
    last = last.keeping(abs(last.sparse[:, 0]) > _NEGLIGIBLE_WEIGHT)
    model = start._replace(epochs=epochs, weights=last, earlier_passes=tuple(learned))
    return model if dev is None or not len(dev) else _with_threshold(model, read(dev))


def _affordable(data: Dataset) -> Dataset:
    a, b = (count_tokens(side, data.pairs.pretokenized) for side in (data.pairs.a, data.pairs.b))
    count = int((np.minimum([a, b], MAX_TOKENS).sum(axis=0).cumsum() <= MOST_TOKENS).sum())
    if count < len(data):
        warn(
            f"gold links are learned from at most {MOST_TOKENS:,} tokens: "
            f"using {count:,} of the {len(data):,} pairs, drawn at random"
        )
    return data.take(np.arange(count))


def _with_threshold(model: ModelState, dev: Labelled) -> ModelState:
    """Move the weight of `link` to where dev's F1 is highest: dev may be stricter than train."""
    passes, longest = model.passes(), model.plan.settings.phrase
    right, made = np.zeros((2, len(_THRESHOLDS)))
    for part, corpus in in_parts(dev.corpus):
        scored = passes.run(corpus)
        candidates, scores = scored.batch.candidates, scored.scores
        gold = gold_cells(dev, part, candidates.words.shapes)[candidates.cells]
        places, bounds = candidates.places(), candidates.bounds()
        for pair in map(slice, bounds, bounds[1:]):
            chosen = np.array(
                [covered(places[pair], scores[pair] - t, longest) for t in _THRESHOLDS]
            )
            right += (chosen & gold[pair]).sum(axis=1)
            made += chosen.sum(axis=1)
    sure = sum(len(links.sure) for links in dev.data.labels)
    dense = model.weights.dense.copy()
    dense[ANY_LINK, 0, 0] -= _THRESHOLDS[np.argmax(right / np.maximum(made + sure, 1))]
    return model._replace(weights=replace(model.weights, dense=dense))


def _examples(
    candidates: Candidates, inputs: Inputs, slots: Array, gold_cells: Array
) -> Iterator[Examples]:
    gold, places = np.isin(candidates.cells, gold_cells), candidates.places()
    bounds = candidates.bounds()
    for first, last in pairwise([*range(0, len(bounds) - 1, _PAIRS_PER_STEP), len(bounds) - 1]):
        rows = slice(bounds[first], bounds[last])
        own = [bound - rows.start for bound in bounds[first : last + 1]]
        yield Examples(inputs.take(rows), slots[rows], gold[rows], places[rows], own)
