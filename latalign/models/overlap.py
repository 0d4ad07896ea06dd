"""Overlap weighted by rarity: BM25, and the cosine of TF-IDF vectors of words or of letters."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from latalign.arrays import Array
from latalign.embeddings.pooled import count_words
from latalign.english.words import STOP_WORDS
from latalign.models.protocol import State
from latalign.pairs.dataset import Pairs
from latalign.text.tokenizer import MAX_TOKENS, scan

_TEXTS_AT_ONCE = 4096
_BUCKETS = 1 << 20


class TermCounts(NamedTuple):
    """What the training set says about terms. Each distinct text, on either side, counts once."""

    texts: int
    mean_length: float
    texts_with: dict[Any, int]
    of_runs: bool
    """Whether the terms are hashes of the runs of 3 and 4 characters in words, and not words."""

    @classmethod
    def of(cls, pairs: Pairs, of_runs: bool = False) -> Self:
        texts, texts_with, total = list(dict.fromkeys([*pairs.a, *pairs.b])), Counter[Any](), 0
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            counts, terms = _count_terms(texts[start : start + _TEXTS_AT_ONCE], of_runs)
            texts_with.update(dict(zip(terms, np.bincount(counts.indices).tolist(), strict=True)))
            total += int(counts.sum())
        return cls(len(texts), max(total, 1) / max(len(texts), 1), dict(texts_with), of_runs)

    def bm25(self, pairs: Pairs, symmetric: bool, k1: float = 1.2, b: float = 0.75) -> Array:
        """Okapi BM25 with the first text as the query, or if `symmetric` the mean of both ways."""

        def score(queries: Any, documents: Any, idf: Array) -> Any:
            damping = k1 * (1 - b + b * documents.sum(axis=1) / self.mean_length)
            found = documents.multiply(queries > 0)
            found.data *= (k1 + 1) / (found.data + np.repeat(damping, np.diff(found.indptr)))
            return found @ idf

        if symmetric:
            return self._each(pairs, lambda x, y, idf: (score(x, y, idf) + score(y, x, idf)) / 2)
        return self._each(pairs, score)

    def cosines(self, pairs: Pairs) -> Array:
        """Of the two texts' counts times IDF."""

        def cosine(a: Any, b: Any, idf: Array) -> Any:
            shared, own, other = (x.multiply(y) @ idf**2 for x, y in ((a, b), (a, a), (b, b)))
            return shared / np.sqrt(np.where(shared > 0, own * other, 1))

        return self._each(pairs, cosine)

    def state(self) -> State:
        """The names of the words' arrays start with "overlap.", to lie among another model's."""
        config = {"texts": self.texts, "mean_length": self.mean_length}
        counts = np.fromiter(self.texts_with.values(), np.int64)
        if self.of_runs:
            return State(config, {"runs": np.fromiter(self.texts_with, int), "run_counts": counts})
        words = np.frombuffer("\n".join(self.texts_with).encode(errors="surrogatepass"), np.uint8)
        return State(config, {"overlap.words": words, "overlap.counts": counts})

    @classmethod
    def restore(cls, state: State) -> Self:
        config, arrays = state
        if of_runs := "runs" in arrays:
            terms, counts = arrays["runs"].tolist(), arrays["run_counts"]
        else:
            terms = arrays["overlap.words"].tobytes().decode(errors="surrogatepass").split("\n")
            counts = arrays["overlap.counts"]
        texts_with = dict(zip(terms, counts.tolist(), strict=False))
        return cls(config["texts"], config.get("mean_length", 1.0), texts_with, of_runs)

    def _each(self, pairs: Pairs, score: Callable[[Any, Any, Array], Array]) -> Array:
        """`score` is given the counts of first texts and of second texts, and each term's IDF."""
        scores = np.empty(len(pairs))
        for start in range(0, len(pairs), _TEXTS_AT_ONCE):
            rows = slice(start, start + _TEXTS_AT_ONCE)
            counts, terms = _count_terms([*pairs.a[rows], *pairs.b[rows]], self.of_runs)
            seen = np.array([self.texts_with.get(term, 0) for term in terms])
            # Lucene's form, which is positive and also defined for a term never seen.
            idf, half = np.log1p((self.texts - seen + 0.5) / (seen + 0.5)), counts.shape[0] // 2
            scores[rows] = score(counts[:half], counts[half:], idf)
        return scores


def _count_terms(texts: Sequence[str], of_runs: bool) -> tuple[Any, list[Any]]:
    """A row of counts for each text, and the terms, sorted so that no sum depends on the batch."""
    if of_runs:
        counts = _count_runs(texts)
        present = np.bincount(counts.indices) > 0
        terms, numbers = np.flatnonzero(present), np.cumsum(present) - 1
    else:
        counts, words = count_words(texts)
        kept = [k for k, w in enumerate(words) if w not in STOP_WORDS and any(map(str.isalnum, w))]
        terms, numbers = np.unique(np.array(words, object)[kept], return_inverse=True)
        counts = counts[:, kept]
    cells = counts.data.astype(np.float64), numbers[counts.indices], counts.indptr
    merged = sparse.csr_array(cells, shape=(len(texts), len(terms)))
    merged.sum_duplicates()
    return merged, terms.tolist()


def _count_runs(texts: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    counter = HashingVectorizer(
        analyzer="char_wb", ngram_range=(3, 4), n_features=_BUCKETS, alternate_sign=False, norm=None
    )
    cut = (
        text[: scan([text], limit=MAX_TOKENS).spans["end"].max(initial=0)]
        if len(text) > MAX_TOKENS
        else text
        for text in texts
    )
    # Half of a surrogate pair cannot be hashed.
    return counter.transform(text.encode(errors="replace").decode() for text in cut)
