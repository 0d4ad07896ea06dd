"""From labelled pairs to a trained predictor."""

from dataclasses import replace

import numpy as np
import torch

from latalign.data.dataset import Dataset
from latalign.data.splits import query_numbers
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
from latalign.neural.training import SiameseTrainer
from latalign.neural.transfer import inherit
from latalign.neural.vocabulary import Vocabulary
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
        inherit(network, target, earlier.network, earlier.target)
    predictor = Predictor(target, shape, recipe, vocabulary, prescorer, network.to(device))

    trainer = SiameseTrainer(network, train, Batcher(corpus, vocabulary, bm25), recipe, random)
    if dev is None or not len(dev):
        return predictor, trainer.run(None, progress)
    prepared = predictor.prepare(dev.pairs)
    return predictor, trainer.run(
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
    spread = max(outputs.std(), 1e-6)
    fitted = np.mean((outputs - outputs.mean()) * (data.labels - data.labels.mean())) / spread**2
    # The line always rises, so that it never reverses or erases the network's order.
    slope = float(max(fitted, 1e-3 * data.labels.std() / spread))
    return float(data.labels.mean() - slope * outputs.mean()), slope
