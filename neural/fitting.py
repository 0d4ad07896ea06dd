"""From labelled pairs to a trained predictor."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch

from latalign.embeddings.vectors import WordVectors
from latalign.metrics.figures import selection_score
from latalign.neural.batches import Batcher
from latalign.neural.corpus import read_corpus
from latalign.neural.design import Architecture, Recipe
from latalign.neural.encoders import ENCODERS
from latalign.neural.network import SiameseNetwork
from latalign.neural.objectives import objective_for
from latalign.neural.predictor import Predictor
from latalign.neural.prescoring import Prescorer, Shortlist
from latalign.neural.training import SiameseLearner
from latalign.neural.vocabulary import Vocabulary
from latalign.pairs.dataset import Dataset, Target
from latalign.pairs.splits import query_numbers
from latalign.progress import Progress
from latalign.text.tokenizer import MAX_TOKENS

_FEWEST_PAIRS_TO_CALIBRATE = 30
_MOST_PAIRS_TO_CALIBRATE = 2000


def fit_predictor(
    method: str,
    shape: Architecture,
    recipe: Recipe,
    vectors: WordVectors,
    earlier: Predictor | None,
    train: Dataset,
    dev: Dataset | None,
    device: torch.device,
    random: np.random.Generator,
    progress: Progress,
) -> tuple[Predictor, list[float]]:
    """The predictor at its best epoch, and every epoch's dev score."""
    target, prescorer, bm25 = train.target, None, None
    if target.kind == "ranking":
        train = replace(train, queries=query_numbers(train))
    if recipe.bm25 or recipe.prune:
        progress("computing BM25", 0, None)
        prescorer = Prescorer.fit(train.pairs, target.symmetric)
        bm25 = prescorer.score(train.pairs)
        if recipe.prune:
            kept = Shortlist(bm25, query_numbers(train), recipe.prune).kept
            train, bm25 = train.take(kept), bm25[kept]

    corpus = read_corpus(train.pairs, recipe.max_tokens or MAX_TOKENS, progress)
    known = earlier.vocabulary if earlier else None
    vocabulary = Vocabulary.of(corpus, vectors, recipe.max_words, known)
    outputs = objective_for(target).outputs
    network = SiameseNetwork(
        ENCODERS[method], vocabulary.starting_table(random), shape, recipe, outputs
    )
    if earlier is not None:
        _inherit(network, target, earlier.network, earlier.target)
    predictor = Predictor(target, shape, recipe, vocabulary, prescorer, network.to(device))

    learner = SiameseLearner(network, train, Batcher(corpus, vocabulary, bm25), recipe, random)
    if dev is None or not len(dev):
        return predictor, learner.fit(None, progress)
    prepared = predictor.prepare(dev.pairs)
    return predictor, learner.fit(
        lambda: selection_score(dev, predictor.predict(prepared, recipe.precision)), progress
    )


def calibrate(
    predictor: Predictor, train: Dataset, dev: Dataset | None
) -> tuple[float, float] | None:
    """The line from outputs to similarities, which a correlation objective leaves open."""
    if predictor.target.kind != "similarity":
        return None
    enough = dev is not None and len(dev) >= _FEWEST_PAIRS_TO_CALIBRATE and np.ptp(dev.labels) > 0
    data = dev if dev is not None and enough else train
    data = data.take(np.arange(0, len(data), 1 + len(data) // _MOST_PAIRS_TO_CALIBRATE))
    outputs = predictor.predict(predictor.prepare(data.pairs))
    mean = partial(np.average, weights=data.weights)
    centre, level = mean(outputs), mean(data.labels)
    spread = max(mean((outputs - centre) ** 2) ** 0.5, 1e-6)
    fitted = mean((outputs - centre) * (data.labels - level)) / spread**2
    # The line always rises, so that it never reverses or erases the network's order.
    slope = float(max(fitted, 1e-3 * data.labels.std() / spread))
    return float(level - slope * centre), slope


def _inherit(
    network: SiameseNetwork, target: Target, earlier: SiameseNetwork, earlier_target: Target
) -> None:
    """Copy the earlier weights. The vocabulary must begin with the earlier one's words."""
    inherited = dict(earlier.named_parameters())
    outputs = _matching_outputs(target, earlier_target)
    for name, weights in network.named_parameters():
        if name not in inherited:
            continue
        values = inherited[name].detach()
        if name.startswith(("scorer.head", "scorer.bm25")):
            if outputs is None:
                continue
            values = values[outputs]
        weights.detach()[: len(values)].copy_(values)


def _matching_outputs(target: Target, earlier: Target) -> list[int] | slice | None:
    """Which earlier output means the same as each new one; None if the task is another."""
    if target.kind != earlier.kind:
        return None
    if target.kind != "classification":
        return slice(None) if target.kind == "ranking" or target.scale == earlier.scale else None
    for spelling in (str, lambda label: str(label).casefold()):
        names, earlier_names = (list(map(spelling, t.classes)) for t in (target, earlier))
        if sorted(names) == sorted(set(earlier_names)):
            return [earlier_names.index(name) for name in names]
    return None
