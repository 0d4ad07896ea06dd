"""A Siamese network as a model: it encodes each text as a vector, and scores the two vectors."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch

from latalign.arrays import Array
from latalign.embeddings.vectors import WordVectors, load_vectors
from latalign.errors import InputError, warn
from latalign.metrics.figures import selection_score
from latalign.models.calibration import rising_line
from latalign.models.protocol import Model, State
from latalign.models.settings import configure
from latalign.neural.batches import by_length
from latalign.neural.design import Design, SiameseSettings, design_of
from latalign.neural.encoders import ENCODERS
from latalign.neural.inputs import Corpus, Vocabulary
from latalign.neural.network import SiameseNetwork
from latalign.neural.objectives import output_count, predicted
from latalign.neural.prescoring import Prescorer, shortfalls, with_pruned
from latalign.neural.runtime import arithmetic, choose_device, running, seeded
from latalign.neural.training import SiameseLearner
from latalign.pairs.dataset import Dataset, Pairs, Target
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
            outputs = self._predictor(pairs)()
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
        earlier = vectors if start is None else start.vocabulary.source
        if vectors.dim != earlier.dim:
            raise InputError(
                f"the vectors in {path} have {vectors.dim} dimensions, "
                f"but those of the model to start from have {earlier.dim}"
            )
        if vectors.fingerprint != earlier.fingerprint:
            warn(
                f"the model to start from was trained with other vectors than {path}; "
                "new words will make sense only if both come from one set"
            )
        return vectors

    def _new_network(self, table: Array) -> SiameseNetwork:
        outputs = output_count(self.target)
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
                kept = np.flatnonzero(shortfalls(bm25, query_numbers(train), design.prune) == 0)
                train, bm25 = train.take(kept), bm25[kept]
        corpus = Corpus(train.pairs, design.max_tokens or MAX_TOKENS, bm25, progress)
        known, scale = (start.vocabulary.words, start.vocabulary.scale) if start else ([], None)
        self.vocabulary = Vocabulary(known + corpus.commonest(design.max_words), vectors, scale)
        random = np.random.default_rng(self.settings.seed)
        self.network = self._new_network(self.vocabulary.starting_table(random))
        if start is not None:
            self.network.inherit(start.network, _matching_outputs(self.target, start.target))
        return SiameseLearner(self.network, train, corpus, self.vocabulary, random)

    def _judge(self, dev: Dataset) -> Callable[[], float]:
        predict = self._predictor(dev.pairs, self.design.precision)
        return lambda: selection_score(dev, predict())

    def _calibration(self, train: Dataset, dev: Dataset | None) -> list[float]:
        """The line from outputs to similarities, which a correlation objective leaves open."""
        data = train
        if dev is not None and len(dev) >= _FEWEST_PAIRS_TO_CALIBRATE and np.ptp(dev.labels) > 0:
            data = dev
        data = data.take(np.arange(0, len(data), 1 + len(data) // _MOST_PAIRS_TO_CALIBRATE))
        return list(rising_line(self._predictor(data.pairs)(), data).tolist())

    def _predictor(self, pairs: Pairs, precision: str = "float32") -> Callable[[], Array]:
        """Reads and prunes the pairs once, for what the network has `predicted` at any epoch."""
        bm25, queries = self._prescorer.score(pairs) if self._prescorer else None, None
        if bm25 is not None and self.design.prune:
            queries = np.unique(np.array(pairs.a, object), return_inverse=True)[1]
            below = shortfalls(bm25, queries, self.design.prune)
            pairs, bm25 = pairs.take(np.flatnonzero(below == 0)), bm25[below == 0]
        if self.target.symmetric:
            # So that not even rounding can tell (a, b) from (b, a).
            a, b = (list(map(choose, pairs.a, pairs.b)) for choose in (min, max))
            pairs = replace(pairs, a=a, b=b)
        corpus, network = Corpus(pairs, self.design.max_tokens or MAX_TOKENS, bm25), self.network
        swaps = (False, True) if self.target.symmetric and network.directional else (False,)

        def one_way(swap: bool) -> Array:
            scores = np.empty((len(pairs), output_count(self.target)))
            with torch.no_grad(), arithmetic(precision, network.embeddings.device):
                for indices in by_length(np.arange(len(pairs)), corpus.sizes, _SCORING_BATCH):
                    batch = corpus.batch(indices, self.vocabulary, swap)
                    scores[indices] = network.eval()(batch).cpu().numpy()
            return predicted(self.target, torch.from_numpy(scores)).numpy()

        def predict() -> Array:
            outputs: Array = np.mean(list(map(one_way, swaps)), axis=0)
            return outputs if queries is None else with_pruned(outputs, queries, below)

        return predict


def _matching_outputs(target: Target, earlier: Target) -> list[int] | None:
    """Which earlier output means the same as each new one; None if the task is another."""
    if target.kind != earlier.kind or (
        target.kind == "similarity" and target.scale != earlier.scale
    ):
        return None
    if not target.classes:
        return list(range(output_count(target)))
    for spelling in (str, lambda label: str(label).casefold()):
        names, earlier_names = (list(map(spelling, t.classes)) for t in (target, earlier))
        if sorted(names) == sorted(set(earlier_names)):
            return [earlier_names.index(name) for name in names]
    return None
