"""The untrained baselines: one fixed score a pair, put on the scale of the labels."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.vectors import WordVectors, load_vectors
from latalign.errors import InputError
from latalign.learning.heads import softmax
from latalign.models.overlap import Bm25, CharTfIdf, TfIdf
from latalign.models.protocol import Model, State, finite
from latalign.models.settings import Settings, configure
from latalign.pairs.dataset import Dataset, Pairs, Target
from latalign.pairs.origin import Origin
from latalign.progress import Progress, silent
from latalign.text.tokenizer import MAX_TOKENS, TOKENIZER_VERSION, check_lengths, tokenize

_PAIRS_AT_ONCE = 1024
_NEWTON_STEPS = 50
_RIDGE = 0.1


@dataclass(frozen=True)
class Bm25Settings(Settings):
    k1: float = 1.2
    """How slowly a repeated word stops adding to the score."""
    b: float = 0.75
    """How far a long second text is discounted."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("k1", self.k1 >= 0, "0 or more")
        self.require("b", 0 <= self.b <= 1, "between 0 and 1")


@dataclass(frozen=True)
class CosineSettings(Settings):
    vectors: str | None = None
    """A file of word vectors; None means the built-in ones."""


_DEFAULTS: dict[str, Settings] = {
    "tfidf": Settings(),
    "char-tfidf": Settings(),
    "bm25": Bm25Settings(),
    "cosine": CosineSettings(),
}
_OVERLAPS: dict[str, type[TfIdf | CharTfIdf]] = {"tfidf": TfIdf, "char-tfidf": CharTfIdf}


@dataclass(frozen=True)
class MeanCosine:
    """The cosine of the two texts' mean word vectors."""

    vectors: WordVectors

    def score(self, pairs: Pairs) -> Array:
        cosines = np.zeros(len(pairs))
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            rows = slice(start, start + _PAIRS_AT_ONCE)
            a, b = (self._sums(side[rows], pairs.pretokenized) for side in (pairs.a, pairs.b))
            lengths = np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
            np.divide((a * b).sum(axis=1), lengths, out=cosines[rows], where=lengths > 0)
        return cosines

    def state(self) -> State:
        return State({"fingerprint": self.vectors.fingerprint}, {})

    def _sums(self, texts: Sequence[str], pretokenized: bool) -> Array:
        numbers: dict[str, int] = {}
        numbered = [
            [numbers.setdefault(word.form, len(numbers)) for word in words[:MAX_TOKENS]]
            for words in tokenize(texts, pretokenized)
        ]
        table = self.vectors.lookup(list(numbers))
        return np.array([table[words].sum(axis=0, dtype=np.float64) for words in numbered])


class Baseline:
    """Labels only set a line from the fixed score to the output."""

    target: Target
    origin = Origin()
    _scorer: Bm25 | TfIdf | CharTfIdf | MeanCosine
    _line: Array
    """Intercept and slope, as rows; for classes each has one value a class."""

    def __init__(self, method: str, settings: Mapping[str, Any]) -> None:
        self.method = method
        self.settings: Any = configure(_DEFAULTS[method], settings, method)

    def fit(
        self,
        train: Dataset,
        dev: Dataset | None = None,
        *,
        init: Model | None = None,
        progress: Progress = silent,
    ) -> None:
        if init is not None:
            raise InputError(f"'{self.method}' learns no weights, so it cannot start from a model")
        self._check_lengths(train.pairs)
        self.target = train.target
        if self.method == "bm25":
            self._scorer = Bm25.fit(train.pairs, self.settings.k1, self.settings.b)
        elif self.method in _OVERLAPS:
            self._scorer = _OVERLAPS[self.method].fit(train.pairs)
        else:
            self._scorer = MeanCosine(load_vectors(self.settings.vectors))

        if self.target.kind == "similarity":
            scale = self.target.scale or (float(train.labels.min()), float(train.labels.max()))
            self.target = replace(self.target, scale=scale)
            self._line = _rising_line(self._raw(train.pairs), train.labels, train.relative_weights)
        elif self.target.kind == "classification":
            expected = np.eye(len(self.target.classes))[train.labels.astype(np.int64)]
            self._line = _logistic_lines(self._raw(train.pairs), expected, train.relative_weights)
        else:
            self._line = np.array([0.0, 1.0])

    def score(self, pairs: Pairs) -> Array:
        self._check_lengths(pairs)
        intercept, slope = self._line
        outputs = finite(intercept + np.multiply.outer(self._raw(pairs), slope), pairs)
        if self.target.kind == "classification":
            return softmax(outputs)
        if self.target.kind == "similarity" and self.target.scale is not None:
            return _squeeze(outputs, *self.target.scale)
        return outputs

    def state(self) -> State:
        scorer, arrays = self._scorer.state()
        settings = asdict(self.settings) | {"n_jobs": None}
        if (path := settings.get("vectors")) is not None:
            settings["vectors"] = str(Path(path).expanduser().absolute())
        config = {"settings": settings, "scorer": scorer, "tokenizer": TOKENIZER_VERSION}
        return State(config, arrays | {"line": self._line})

    @classmethod
    def restore(cls, method: str, target: Target, state: State, options: Mapping[str, Any]) -> Self:
        saved = state.config["settings"]
        model = cls(method, saved | {name: options[name] for name in options.keys() & saved.keys()})
        model.target, model._line = target, state.arrays["line"]
        scorer = State(state.config["scorer"], state.arrays)
        if method == "cosine":
            vectors = load_vectors(model.settings.vectors, scorer.config["fingerprint"])
            model._scorer = MeanCosine(vectors)
        else:
            model._scorer = (Bm25 if method == "bm25" else _OVERLAPS[method]).restore(scorer)
        return model

    def _check_lengths(self, pairs: Pairs) -> None:
        if not self.settings.truncate:
            check_lengths(pairs)

    def _raw(self, pairs: Pairs) -> Array:
        scores = self._scorer.score(pairs)
        if self.target.symmetric and self.method == "bm25":
            swapped = self._scorer.score(replace(pairs, a=pairs.b, b=pairs.a))
            return np.asarray((scores + swapped) / 2)
        return scores


def _rising_line(scores: Array, labels: Array, counts: Array) -> Array:
    """Least squares, except that the line always rises, so that the scores keep their order."""
    score_mean, label_mean = np.mean(counts * scores), np.mean(counts * labels)
    spread = np.sqrt(np.mean(counts * (scores - score_mean) ** 2)) or 1.0
    slope = np.mean(counts * (scores - score_mean) * (labels - label_mean)) / spread**2
    slope = max(slope, 1e-3 * labels.std() / spread)
    return np.array([label_mean - slope * score_mean, slope])


def _squeeze(values: Array, low: float, high: float) -> Array:
    """Bends the last 1% at each end to stay on the scale; clipping would make ties."""
    margin = (high - low) / 100
    if margin == 0:
        return np.full_like(values, low)
    inside = np.clip(values, low + margin, high - margin)
    beyond = values - inside
    return np.asarray(np.clip(inside + margin * beyond / (margin + np.abs(beyond)), low, high))


def _logistic_lines(scores: Array, expected: Array, counts: Array) -> Array:
    """Multinomial logistic regression on the one score, by Newton's method."""
    centre, spread = scores.mean(), scores.std() or 1.0
    inputs = np.stack([np.ones(len(scores)), (scores - centre) / spread], axis=1)
    classes, counted = expected.shape[1], inputs * counts[:, None]
    weights = np.zeros((2, classes))
    for _ in range(_NEWTON_STEPS):
        found = softmax(inputs @ weights)
        gradient = counted.T @ (found - expected) + _RIDGE * weights
        weighted = (inputs[:, :, None] * found[:, None, :]).reshape(len(scores), -1)
        same_class = np.einsum("ni,nj,nc,cd->icjd", counted, inputs, found, np.eye(classes))
        hessian = same_class.reshape(weights.size, -1) - (weighted.T * counts) @ weighted
        step = np.linalg.solve(hessian + _RIDGE * np.eye(weights.size), gradient.ravel())
        # Short steps keep the method from overshooting where the classes barely overlap.
        weights -= step.reshape(weights.shape) / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    return np.stack([weights[0] - weights[1] * centre / spread, weights[1] / spread])
