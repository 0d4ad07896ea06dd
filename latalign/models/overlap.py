"""Overlap weighted by rarity: BM25, and the cosine of TF-IDF vectors of words or of letters."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from latalign.arrays import Array
from latalign.english.words import STOP_WORDS
from latalign.models.protocol import State
from latalign.pairs.dataset import Pairs
from latalign.text.tokenizer import MAX_TOKENS, scan, tokenize

_TEXTS_AT_ONCE = 4096
_BUCKETS = 1 << 20


class WordCounts(NamedTuple):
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

    def bm25(self, pairs: Pairs, symmetric: bool, k1: float = 1.2, b: float = 0.75) -> Array:
        """Okapi BM25 with the first text as the query, or if `symmetric` the mean of both ways."""

        def score(query: Counter[str], document: Counter[str]) -> float:
            damping = k1 * (1 - b + b * document.total() / self.mean_length)
            return math.fsum(
                self._idf(word) * document[word] * (k1 + 1) / (document[word] + damping)
                for word in query.keys() & document.keys()
            )

        terms = _pair_terms(pairs)
        return np.array(
            [(score(x, y) + score(y, x)) / 2 if symmetric else score(x, y) for x, y in terms]
        )

    def cosines(self, pairs: Pairs) -> Array:
        """Of the two texts' counts times IDF."""

        def dot(a: Counter[str], b: Counter[str]) -> float:
            return math.fsum(a[w] * b[w] * self._idf(w) ** 2 for w in a.keys() & b.keys())

        terms = _pair_terms(pairs)
        return np.array([dot(a, b) / math.sqrt(dot(a, a) * dot(b, b) or 1) for a, b in terms])

    def state(self) -> State:
        """The arrays' names start with "overlap.", so they can lie among another model's."""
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

    def _idf(self, word: str) -> float:
        """Lucene's form, which is positive and also defined for a word never seen."""
        count = self.texts_with.get(word, 0)
        return math.log(1 + (self.texts - count + 0.5) / (count + 0.5))


class RunCounts(NamedTuple):
    """As `WordCounts`, for the runs of 3 and 4 characters in each word, with its ends."""

    texts: int
    texts_with: Array
    """By the hash of a run."""

    @classmethod
    def of(cls, pairs: Pairs) -> Self:
        texts = list(dict.fromkeys([*pairs.a, *pairs.b]))
        counts = (np.bincount(runs.indices, minlength=_BUCKETS) for runs in _runs(texts))
        return cls(len(texts), sum(counts, np.zeros(_BUCKETS, np.int64)))

    def cosines(self, pairs: Pairs) -> Array:
        squared_idf = np.log1p((self.texts - self.texts_with + 0.5) / (self.texts_with + 0.5)) ** 2
        cosines = []
        for a, b in zip(_runs(pairs.a), _runs(pairs.b), strict=True):
            shared, own, other = (x.multiply(y) @ squared_idf for x, y in ((a, b), (a, a), (b, b)))
            cosines.append(shared / np.sqrt(np.where(shared > 0, own * other, 1)))
        return np.concatenate(cosines)

    def state(self) -> State:
        seen = np.flatnonzero(self.texts_with)
        arrays: dict[str, Array] = {"runs": seen, "run_counts": self.texts_with[seen]}
        return State({"texts": self.texts}, arrays)

    @classmethod
    def restore(cls, state: State) -> Self:
        texts_with = np.zeros(_BUCKETS, np.int64)
        texts_with[state.arrays["runs"]] = state.arrays["run_counts"]
        return cls(state.config["texts"], texts_with)


def _runs(texts: Sequence[str]) -> Iterator[Any]:
    """Sparse matrices of counts, a row a text."""
    from sklearn.feature_extraction.text import HashingVectorizer

    counter = HashingVectorizer(
        analyzer="char_wb", ngram_range=(3, 4), n_features=_BUCKETS, alternate_sign=False, norm=None
    )
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        some = list(texts[start : start + _TEXTS_AT_ONCE])
        for row in [row for row, text in enumerate(some) if len(text) > MAX_TOKENS]:
            some[row] = some[row][: scan([some[row]], limit=MAX_TOKENS).spans["end"].max(initial=0)]
        # Half of a surrogate pair cannot be hashed.
        yield counter.transform(text.encode(errors="replace").decode() for text in some)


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
