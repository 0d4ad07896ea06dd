"""The untrained baselines: one fixed score a pair, put on the scale of the labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.pooled import count_words
from latalign.embeddings.vectors import WordVectors, load_vectors
from latalign.errors import InputError
from latalign.learning.heads import softmax
from latalign.models.calibration import logistic_lines, rising_line
from latalign.models.overlap import TermCounts
from latalign.models.protocol import Model, State
from latalign.models.settings import Amount, Limit, Settings, configure
from latalign.pairs.dataset import Dataset, Pairs
from latalign.progress import Progress

_PAIRS_AT_ONCE = 1024


@dataclass(frozen=True)
class Bm25Settings(Settings):
    k1: Amount = 1.2
    """How slowly a repeated word stops adding to the score."""
    b: Annotated[float, Limit("between 0 and 1", lambda b: 0 <= b <= 1)] = 0.75
    """How far a long second text is discounted."""


@dataclass(frozen=True)
class CosineSettings(Settings):
    vectors: str | None = None
    """A file of word vectors; None means the built-in ones."""


class MeanVectors(NamedTuple):
    """A text is the mean of its words' vectors."""

    vectors: WordVectors

    def cosines(self, pairs: Pairs) -> Array:
        cosines = np.zeros(len(pairs))
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            rows = slice(start, start + _PAIRS_AT_ONCE)
            a, b = (self._sums(side[rows]) for side in (pairs.a, pairs.b))
            lengths = np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
            np.divide((a * b).sum(axis=1), lengths, out=cosines[rows], where=lengths > 0)
        return cosines

    def state(self) -> State:
        return State({"fingerprint": self.vectors.fingerprint}, {})

    def _sums(self, texts: Sequence[str]) -> Array:
        counts, words = count_words(texts)
        return np.asarray(counts @ self.vectors.lookup(words).astype(np.float64))


class Baseline(Model):
    """Labels only set a line from the fixed score to the output."""

    _known: TermCounts | MeanVectors
    _line: Array
    """Intercept and slope, as rows; for classes each has one value a class."""

    def _configured(self, given: Mapping[str, Any]) -> Settings:
        defaults = {"bm25": Bm25Settings(), "cosine": CosineSettings()}
        return configure(defaults.get(self.method, Settings()), given, self.method)

    def _fit(
        self, train: Dataset, dev: Dataset | None, init: Model | None, progress: Progress
    ) -> None:
        if init is not None:
            raise InputError(f"'{self.method}' learns no weights, so it cannot start from a model")
        self._check_lengths(train.pairs)
        if self.method == "cosine":
            self._known = MeanVectors(load_vectors(self.settings.vectors))
        else:
            self._known = TermCounts.of(train.pairs, of_runs=self.method == "char-tfidf")
        self.target, self._line = train.target, np.array([0.0, 1.0])
        if self.target.kind != "ranking":
            fit_line = rising_line if self.target.kind == "similarity" else logistic_lines
            self._line = fit_line(self._raw(train.pairs), train)

    def _score(self, pairs: Pairs) -> Array:
        self._check_lengths(pairs)
        intercept, slope = self._line
        outputs: Array = intercept + np.multiply.outer(self._raw(pairs), slope)
        if self.target.kind == "classification":
            return softmax(outputs)
        if self.target.kind == "similarity" and self.target.scale is not None:
            return _squeeze(outputs, *self.target.scale)
        return outputs

    def _state(self) -> State:
        config, arrays = self._known.state()
        return State({"scorer": config}, arrays | {"line": self._line})

    def _restore(self, state: State) -> None:
        config, self._line = state.config["scorer"], state.arrays["line"]
        if self.method == "cosine":
            self._known = MeanVectors(load_vectors(self.settings.vectors, config["fingerprint"]))
        else:
            self._known = TermCounts.restore(State(config, state.arrays))

    def _raw(self, pairs: Pairs) -> Array:
        if self.method == "bm25" and isinstance(self._known, TermCounts):
            return self._known.bm25(pairs, self.target.symmetric, self.settings.k1, self.settings.b)
        return self._known.cosines(pairs)


def _squeeze(values: Array, low: float, high: float) -> Array:
    """Bends the last 1% at each end to stay on the scale; clipping would make ties."""
    margin = (high - low) / 100
    if margin == 0:
        return np.full_like(values, low)
    inside = np.clip(values, low + margin, high - margin)
    beyond = values - inside
    return np.asarray(np.clip(inside + margin * beyond / (margin + np.abs(beyond)), low, high))
