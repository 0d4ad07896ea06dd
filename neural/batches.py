"""Which pairs go through the network together, and the arrays that it receives."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.neural.corpus import EncodedTexts, ranges
from latalign.neural.vocabulary import Vocabulary

MAX_BATCH_TOKENS = 16_384
"""Batches of long texts are made smaller, which bounds the memory for activations."""

_CANDIDATES_COMPARED_TOGETHER = 16


class Batch(NamedTuple):
    """Some pairs. A text that recurs with the same flags is held, and encoded, once."""

    table_rows: Array
    """The batch's trainable words, as rows of the embedding table."""
    frozen: Array
    """The vectors of its other words."""
    tokens: Array
    """For each token, an index into the trainable words followed by the frozen ones."""
    flags: Array
    lengths: Array
    pairs: Array
    """(n, 2): the numbers of each pair's two texts."""
    bm25: Array | None


class Batcher:
    """Makes batches of one corpus's pairs."""

    def __init__(self, corpus: EncodedTexts, vocabulary: Vocabulary, bm25: Array | None) -> None:
        self._corpus = corpus
        self._vocabulary = vocabulary
        self._bm25 = bm25
        self._table_rows = vocabulary.rows(corpus.words)
        self.sizes = corpus.lengths(corpus.pairs).sum(axis=1)
        """The tokens in each pair."""

    def batch(self, indices: Array, swap: Array | bool = False) -> Batch:
        """The pairs at `indices`, with their texts exchanged where `swap` is true."""
        pairs = self._corpus.pairs[indices]
        pairs = np.where(np.reshape(swap, (-1, 1)), pairs[:, ::-1], pairs)
        words, flags, lengths = self._corpus.tokens(pairs)
        starts = np.cumsum(lengths) - lengths
        distinct, numbers = _distinct_texts(np.column_stack([words, flags]), starts, lengths)
        kept = ranges(starts[distinct], lengths[distinct])

        words, tokens = np.unique(words[kept], return_inverse=True)
        rows = self._table_rows[words]
        trainable_first = np.argsort(rows < 0, kind="stable")
        return Batch(
            table_rows=rows[rows >= 0],
            frozen=self._vocabulary.frozen([self._corpus.words[word] for word in words[rows < 0]]),
            tokens=np.argsort(trainable_first)[tokens],
            flags=flags[kept],
            lengths=lengths[distinct],
            pairs=numbers.reshape(-1, 2),
            bm25=None if self._bm25 is None else self._bm25[indices],
        )


def scoring_batches(sizes: Array, batch_size: int) -> list[Array]:
    """Every pair once, in batches of similar length."""
    return _cut(np.argsort(sizes, kind="stable"), sizes, batch_size)


def shuffled_batches(
    sizes: Array, batch_size: int, sorted_together: int, random: np.random.Generator
) -> list[Array]:
    """Every pair once, in random batches; so many at a time are bucketed by length."""
    order = random.permutation(len(sizes))
    batches = []
    for pool in _evenly(order, batch_size * sorted_together):
        batches += _cut(pool[np.argsort(sizes[pool], kind="stable")], sizes, batch_size)
    return [batches[index] for index in random.permutation(len(batches))]


def query_batches(
    sizes: Array, queries: Array, relevant: Array, batch_size: int, random: np.random.Generator
) -> list[Array]:
    """Random batches in which each candidate meets one of its query with the other label."""
    groups = list(_contrasts(queries, relevant, batch_size, random))
    groups = [groups[index] for index in random.permutation(len(groups))]
    batches: list[Array] = []
    for group in groups:
        joined = np.concatenate([batches[-1], group]) if batches else None
        if joined is not None and len(joined) <= batch_size and _fits(joined, sizes):
            batches[-1] = joined
        else:
            batches.append(group)
    return batches


def by_query(queries: Array) -> list[Array]:
    """The indices of each query's candidates."""
    order = np.argsort(queries, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(queries[order])) + 1)


def _contrasts(
    queries: Array, relevant: Array, batch_size: int, random: np.random.Generator
) -> Iterator[Array]:
    """Deal each query into small groups with both labels, repeating the rarer one if need be."""
    for members in by_query(queries):
        members = random.permutation(members)
        good, bad = members[relevant[members]], members[~relevant[members]]
        if len(good) and len(bad):
            count = -(-len(members) // min(batch_size, _CANDIDATES_COMPARED_TOGETHER))
            good, bad = (np.resize(side, max(len(side), count)) for side in (good, bad))
            yield from (np.concatenate([good[i::count], bad[i::count]]) for i in range(count))


def _cut(indices: Array, sizes: Array, batch_size: int) -> list[Array]:
    return [part for batch in _evenly(indices, batch_size) for part in _halved_to_fit(batch, sizes)]


def _evenly(indices: Array, most: int) -> list[Array]:
    return np.array_split(indices, -(-len(indices) // most)) if len(indices) else []


def _halved_to_fit(batch: Array, sizes: Array) -> list[Array]:
    if len(batch) == 1 or _fits(batch, sizes):
        return [batch]
    return [part for half in np.array_split(batch, 2) for part in _halved_to_fit(half, sizes)]


def _fits(batch: Array, sizes: Array) -> bool:
    return bool(sizes[batch].sum() <= MAX_BATCH_TOKENS)


def _distinct_texts(tokens: Array, starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Where each distinct text first occurs, and which of those each text equals."""
    seen: dict[bytes, int] = {}
    spans = enumerate(zip(starts.tolist(), (starts + lengths).tolist(), strict=True))
    firsts = [seen.setdefault(tokens[start:end].tobytes(), i) for i, (start, end) in spans]
    return np.unique(firsts, return_inverse=True)
