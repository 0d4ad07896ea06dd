"""Word overlap weighted by rarity: BM25, and the cosine of TF-IDF vectors."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Pairs
from latalign.models.protocol import State
from latalign.text.tokenizer import MAX_TOKENS, tokenize
from latalign.text.wordlists import STOP_WORDS

_TEXTS_AT_ONCE = 4096


@dataclass(frozen=True)
class WordCounts:
    """What the training set says about words. Each distinct text, on either side, counts once."""

    texts: int
    mean_length: float
    texts_with: dict[str, int]

    @classmethod
    def of(cls, pairs: Pairs) -> Self:
        texts = list(dict.fromkeys([*pairs.a, *pairs.b]))
        texts_with: Counter[str] = Counter()
        words = 0
        for terms in _terms(texts, pairs.pretokenized):
            texts_with.update(terms.keys())
            words += terms.total()
        return cls(len(texts), max(words, 1) / max(len(texts), 1), dict(texts_with))

    def idf(self, word: str) -> float:
        """Lucene's form, which is positive and also defined for a word never seen."""
        count = self.texts_with.get(word, 0)
        return math.log(1 + (self.texts - count + 0.5) / (count + 0.5))

    def state(self) -> State:
        words = "\n".join(self.texts_with).encode(errors="surrogatepass")
        arrays: dict[str, Array] = {
            "overlap.words": np.frombuffer(words, dtype=np.uint8),
            "overlap.counts": np.fromiter(self.texts_with.values(), dtype=np.int64),
        }
        return State({"texts": self.texts, "mean_length": self.mean_length}, arrays)

    @classmethod
    def restore(cls, state: State) -> Self:
        words = state.arrays["overlap.words"].tobytes().decode(errors="surrogatepass")
        counts = state.arrays["overlap.counts"].tolist()
        texts_with = dict(zip(words.split("\n") if counts else [], counts, strict=True))
        return cls(state.config["texts"], state.config["mean_length"], texts_with)


@dataclass(frozen=True)
class Bm25:
    """Okapi BM25, with the first text as the query and the second as the document."""

    corpus: WordCounts
    k1: float = 1.2
    b: float = 0.75

    @classmethod
    def fit(cls, pairs: Pairs, k1: float = 1.2, b: float = 0.75) -> Self:
        return cls(WordCounts.of(pairs), k1, b)

    def score(self, pairs: Pairs) -> Array:
        return np.fromiter((self._score(*terms) for terms in _pair_terms(pairs)), dtype=np.float64)

    def state(self) -> State:
        """The arrays' names start with "overlap.", so they can lie among another model's."""
        config, arrays = self.corpus.state()
        return State(config | {"k1": self.k1, "b": self.b}, arrays)

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(WordCounts.restore(state), state.config["k1"], state.config["b"])

    def _score(self, query: Counter[str], document: Counter[str]) -> float:
        damping = self.k1 * (1 - self.b + self.b * document.total() / self.corpus.mean_length)
        return math.fsum(
            self.corpus.idf(word) * document[word] * (self.k1 + 1) / (document[word] + damping)
            for word in query.keys() & document.keys()
        )


@dataclass(frozen=True)
class TfIdf:
    """The cosine of the two texts' counts times IDF."""

    corpus: WordCounts

    @classmethod
    def fit(cls, pairs: Pairs) -> Self:
        return cls(WordCounts.of(pairs))

    def score(self, pairs: Pairs) -> Array:
        return np.fromiter((self._score(*terms) for terms in _pair_terms(pairs)), dtype=np.float64)

    def state(self) -> State:
        return self.corpus.state()

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(WordCounts.restore(state))

    def _score(self, a: Counter[str], b: Counter[str]) -> float:
        shared = self._dot(a, b)
        return shared and shared / math.sqrt(self._dot(a, a) * self._dot(b, b))

    def _dot(self, a: Counter[str], b: Counter[str]) -> float:
        return math.fsum(a[w] * b[w] * self.corpus.idf(w) ** 2 for w in a.keys() & b.keys())


def _pair_terms(pairs: Pairs) -> Iterator[tuple[Counter[str], Counter[str]]]:
    return zip(
        _terms(pairs.a, pairs.pretokenized), _terms(pairs.b, pairs.pretokenized), strict=True
    )


def _terms(texts: Sequence[str], pretokenized: bool) -> Iterator[Counter[str]]:
    """The counts of each text's words, less stop words and punctuation."""
    counts = cache(lambda form: form not in STOP_WORDS and any(map(str.isalnum, form)))
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        for words in tokenize(texts[start : start + _TEXTS_AT_ONCE], pretokenized):
            yield Counter(word.form for word in words[:MAX_TOKENS] if counts(word.form))
