"""A Siamese network as a model: it encodes each text as a vector, and scores the two vectors."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch

from latalign.arrays import Array
from latalign.embeddings.vectors import WordVectors, load_vectors
from latalign.errors import InputError
from latalign.metrics.figures import selection_score
from latalign.models.calibration import rising_line
from latalign.models.protocol import Model, State
from latalign.models.settings import configure
from latalign.neural.batches import Batcher, scoring_batches
from latalign.neural.corpus import read_corpus
from latalign.neural.design import Design, SiameseSettings, design_of
from latalign.neural.encoders import ENCODERS
from latalign.neural.network import SiameseNetwork
from latalign.neural.objectives import objective_for
from latalign.neural.prescoring import Prescorer, Shortlist
from latalign.neural.runtime import arithmetic, choose_device, running, seeded
from latalign.neural.training import SiameseLearner
from latalign.neural.transfer import check_vectors, inherit
from latalign.neural.vocabulary import Vocabulary
from latalign.pairs.dataset import Dataset, Pairs
from latalign.pairs.splits import hold_out, query_numbers
from latalign.progress import Progress
from latalign.text.tokenizer import MAX_TOKENS

_SCORING_BATCH = 128
_FEWEST_PAIRS_TO_CALIBRATE = 30
_MOST_PAIRS_TO_CALIBRATE = 2000
_WEIGHTS = "network."


class Siamese(Model):
    design: Design
    vocabulary: Vocabulary
    network: SiameseNetwork
    history: list[float]
    """The dev score after each epoch."""
    _prescorer: Prescorer | None
    _line: list[float] | None
    """Intercept and slope from the network's output to the similarity scale."""

    def _configured(self, given: Mapping[str, Any]) -> SiameseSettings:
        settings = configure(SiameseSettings(), given, self.method)
        choose_device(settings.device)
        return settings

    def _fit(
        self, train: Dataset, dev: Dataset | None, init: Model | None, progress: Progress
    ) -> None:
        if init is not None and not (isinstance(init, Siamese) and init.method == self.method):
            raise InputError(
                f"a '{self.method}' model cannot start from a '{init.method}' model; "
                f"choose the method {init.method}, or another model to start from"
            )
        vectors, settings = self._vectors(init), self.settings
        published, earlier = ENCODERS[self.method].published, init.design if init else None
        self.design = design_of(
            self.method, published, settings, train.target.kind, vectors.dim, earlier
        )
        if 0 < self.design.max_pairs < len(train):
            train = train.take(np.arange(self.design.max_pairs))
        self._check_lengths(train.pairs, *([] if dev is None else [dev.pairs]))
        if dev is None:
            train, dev = hold_out(train, settings.seed)
        self.target, device = train.target, choose_device(settings.device)
        with running(device, settings.threads), seeded(settings.seed, device):
            learner = self._learner(train, vectors, init, progress)
            self.history = learner.fit(self._judge(dev) if dev else None, progress)
            self._line = self._calibration(train, dev) if self.target.kind == "similarity" else None

    def _score(self, pairs: Pairs) -> Array:
        self._check_lengths(pairs)
        with running(self.network.embeddings.device, self.settings.threads):
            outputs = self._predict(*self._prepare(pairs))
        if self._line is None or self.target.scale is None:
            return outputs
        intercept, slope = self._line
        return np.asarray(np.clip(intercept + slope * outputs, *self.target.scale))

    def _state(self) -> State:
        vocabulary = self.vocabulary
        prescorer, arrays = self._prescorer.state() if self._prescorer else (None, {})
        config = {
            "design": asdict(self.design),
            "vectors": {"fingerprint": vocabulary.source.fingerprint, "scale": vocabulary.scale},
            "prescorer": prescorer,
            "line": self._line,
        }
        arrays["words"] = np.frombuffer(json.dumps(vocabulary.words).encode(), dtype=np.uint8)
        arrays["history"] = np.array(self.history, dtype=np.float64)
        for name, weights in self.network.named_parameters():
            arrays[_WEIGHTS + name] = weights.detach().cpu().numpy()
        return State(config, arrays)

    def _restore(self, state: State) -> None:
        config, arrays = state
        source = load_vectors(self.settings.vectors, config["vectors"]["fingerprint"])
        words = json.loads(arrays["words"].tobytes())
        self.vocabulary = Vocabulary(words, source, config["vectors"]["scale"])
        self.design, self._line = Design(**config["design"]), config["line"]
        self.history, saved = arrays["history"].tolist(), config["prescorer"]
        self._prescorer = saved and Prescorer.restore(State(saved, arrays), self.target.symmetric)
        # New layers draw random weights, which must not use up the caller's random numbers.
        with seeded(0, torch.device("cpu")):
            self.network = self._new_network(arrays[_WEIGHTS + "embeddings"])
        for name, weights in self.network.named_parameters():
            weights.detach().copy_(torch.tensor(arrays[_WEIGHTS + name]))

    def _check_lengths(self, *sets: Pairs) -> None:
        if not 0 < self.design.max_tokens <= MAX_TOKENS:
            super()._check_lengths(*sets)

    def _vectors(self, start: "Siamese | None") -> WordVectors:
        """Those that the settings name, or else those of the model to `start` from."""
        path = self.settings.vectors
        if start is not None and path is None:
            self.settings = replace(self.settings, vectors=start.settings.vectors)
            return start.vocabulary.source
        vectors = load_vectors(path)
        if start is not None:
            check_vectors(vectors, start.vocabulary.source, path)
        return vectors

    def _new_network(self, table: Array) -> SiameseNetwork:
        outputs = objective_for(self.target).outputs
        network = SiameseNetwork(ENCODERS[self.method], table, self.design, outputs)
        return network.to(choose_device(self.settings.device))

    def _learner(
        self, train: Dataset, vectors: WordVectors, start: "Siamese | None", progress: Progress
    ) -> SiameseLearner:
        """Make the vocabulary and the untrained network too."""
        design, self._prescorer, bm25 = self.design, None, None
        if self.target.kind == "ranking":
            train = replace(train, queries=query_numbers(train))
        if design.bm25 or design.prune:
            progress("computing BM25", 0, None)
            self._prescorer = Prescorer.fit(train.pairs, self.target.symmetric)
            bm25 = self._prescorer.score(train.pairs)
            if design.prune:
                kept = Shortlist(bm25, query_numbers(train), design.prune).kept
                train, bm25 = train.take(kept), bm25[kept]
        corpus = read_corpus(train.pairs, design.max_tokens or MAX_TOKENS, progress)
        known, random = (
            start.vocabulary if start else None,
            np.random.default_rng(self.settings.seed),
        )
        self.vocabulary = Vocabulary.of(corpus, vectors, design.max_words, known)
        self.network = self._new_network(self.vocabulary.starting_table(random))
        if start is not None:
            inherit(self.network, self.target, start.network, start.target)
        batcher = Batcher(corpus, self.vocabulary, bm25)
        return SiameseLearner(self.network, train, batcher, design, random)

    def _judge(self, dev: Dataset) -> Callable[[], float]:
        prepared = self._prepare(dev.pairs)
        return lambda: selection_score(dev, self._predict(*prepared, self.design.precision))

    def _calibration(self, train: Dataset, dev: Dataset | None) -> list[float]:
        """The line from outputs to similarities, which a correlation objective leaves open."""
        data = train
        if dev is not None and len(dev) >= _FEWEST_PAIRS_TO_CALIBRATE and np.ptp(dev.labels) > 0:
            data = dev
        data = data.take(np.arange(0, len(data), 1 + len(data) // _MOST_PAIRS_TO_CALIBRATE))
        return list(rising_line(self._predict(*self._prepare(data.pairs)), data).tolist())

    def _prepare(self, pairs: Pairs) -> tuple[Batcher, Shortlist | None]:
        """Tokenise and prune the pairs, so that every epoch can score them cheaply."""
        bm25, shortlist = self._prescorer.score(pairs) if self._prescorer else None, None
        if bm25 is not None and self.design.prune:
            numbers: dict[str, int] = {}
            queries = np.array([numbers.setdefault(text, len(numbers)) for text in pairs.a])
            shortlist = Shortlist(bm25, queries, self.design.prune)
            pairs, bm25 = pairs.take(shortlist.kept), bm25[shortlist.kept]
        if self.target.symmetric:
            # So that not even rounding can tell (a, b) from (b, a).
            a, b = (list(map(choose, pairs.a, pairs.b)) for choose in (min, max))
            pairs = replace(pairs, a=a, b=b)
        corpus = read_corpus(pairs, self.design.max_tokens or MAX_TOKENS)
        return Batcher(corpus, self.vocabulary, bm25), shortlist

    def _predict(
        self, batcher: Batcher, shortlist: Shortlist | None, precision: str = "float32"
    ) -> Array:
        """Class probabilities, ranking scores, or similarities as a fraction of the scale."""
        objective, network = objective_for(self.target), self.network.eval()

        def predict(swap: bool) -> Array:
            scores = np.empty((len(batcher.sizes), objective.outputs))
            with torch.no_grad(), arithmetic(precision, network.embeddings.device):
                for indices in scoring_batches(batcher.sizes, _SCORING_BATCH):
                    scores[indices] = network(batcher.batch(indices, swap)).cpu().numpy()
            return objective.predict(torch.from_numpy(scores)).numpy()

        outputs = predict(swap=False)
        if self.target.symmetric and network.directional:
            outputs = (outputs + predict(swap=True)) / 2
        return outputs if shortlist is None else shortlist.complete(outputs)
