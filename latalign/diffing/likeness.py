"""How alike sentences are in subject, whatever they say of it: by their stems and their vectors."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from latalign.arrays import Array
from latalign.diffing.phrases import members
from latalign.diffing.words import stems as stems_of
from latalign.embeddings.pooled import count_words, ones
from latalign.embeddings.subwords import SubwordVectors

_STEMS_SHARE = 0.4
_PAIRS_AT_ONCE = 10_000
_MOST_PROPOSED = 6
# Among the few sentences of a short document, every word would seem rare.
_IMAGINED_SENTENCES = 20


class Likeness:
    """Of `texts`, each of which is known by its index."""

    def __init__(self, texts: Sequence[str]) -> None:
        counts, words = count_words(texts)
        wordy = np.array([any(map(str.isalnum, word)) for word in words], bool)
        names, stems = np.unique(stems_of(words), return_inverse=True)
        kept = wordy[counts.indices]
        self._owners = np.repeat(np.arange(len(texts)), np.diff(counts.indptr))[kept]
        self._stems = stems[counts.indices[kept]]
        bags = ones(self._stems, np.bincount(self._owners, minlength=len(texts)), len(names)).copy()
        bags.sum_duplicates()
        vectors = SubwordVectors().lookup(words) * wordy[:, None]
        # The length of a word's vector says how much it means.
        weights = np.zeros(len(names))
        np.maximum.at(weights, stems, np.sqrt(np.linalg.norm(vectors, axis=1)))
        spread = np.bincount(bags.indices, minlength=len(names))
        weights *= np.log((len(texts) + _IMAGINED_SENTENCES) / (spread + 1))
        self._bags = (bags @ sparse.diags_array(weights)).tocsr().astype(np.float32)
        self._vectors = np.asarray(counts @ vectors, np.float32)

    def between(self, ours: Array, theirs: Array) -> Array:
        """From 0 to 1, for each pair of runs. A run is a first index, and one after its last."""
        found = [np.zeros(0)]
        for at in range(0, len(ours), _PAIRS_AT_ONCE):
            a, b = (self._sums(runs[at : at + _PAIRS_AT_ONCE]) for runs in (ours, theirs))
            stems, vectors = (
                _cosines(a @ self._bags, b @ self._bags),
                _cosines(a @ self._vectors, b @ self._vectors),
            )
            found.append(_STEMS_SHARE * stems + (1 - _STEMS_SHARE) * vectors.clip(0))
        return np.concatenate(found)

    def proposed(self, wanted: Array, count: int) -> Array:
        """Pairs of `wanted` texts that share rare words: one of the first `count`, and another.

        Each use of a word or two proposes only its nearest uses in the other version, so that the
        time is linear even where the same words come again and again.
        """
        total = len(wanted)
        kept = np.isin(self._owners, np.flatnonzero(wanted))
        owners, stems = self._owners[kept], self._stems[kept]
        twos = (stems[:-1] + 1 << 32 | stems[1:])[owners[:-1] == owners[1:]]
        terms, owners = np.r_[stems, twos], np.r_[owners, owners[1:][owners[:-1] == owners[1:]]]
        is_new = owners >= count
        order = np.lexsort(
            (np.where(is_new, (owners - count) / (total - count), owners / count), terms)
        )
        owners, is_new = owners[order], is_new[order]
        _, terms, uses = np.unique(terms[order], return_inverse=True, return_counts=True)
        olds, news = np.flatnonzero(~is_new), np.flatnonzero(is_new)
        if not len(news):
            return np.zeros((0, 2), int)
        near = news[(np.searchsorted(news, olds)[:, None] + [-2, -1, 0, 1]).clip(0, len(news) - 1)]
        rows, columns = np.nonzero(terms[near] == terms[olds, None])
        olds, news = olds[rows], near[rows, columns]
        votes = sparse.coo_array(
            (1 / uses[terms[olds]], (owners[olds], owners[news])), (total, total)
        )
        votes = votes.tocsr().tocoo()
        order = np.lexsort((-votes.data, votes.row))
        ranks = np.arange(len(order)) - np.searchsorted(votes.row, votes.row)
        return np.asarray(np.c_[votes.row, votes.col][order][ranks < _MOST_PROPOSED], int)

    def _sums(self, runs: Array) -> sparse.csr_array:
        return ones(members(*runs.T).astype(np.int32), np.diff(runs)[:, 0], len(self._vectors))


def _cosines(a: Array, b: Array) -> Array:
    return np.asarray((a * b).sum(1) / (np.sqrt((a * a).sum(1) * (b * b).sum(1)) + 1e-9))
