"""Finds the rows that share the most of a row's rare terms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from latalign.arrays import Array
from latalign.compiled import kernel


class Neighbours(NamedTuple):
    """A row for each query, the closest candidate first, and -1 where there are no more."""

    indices: Array
    closeness: Array

    def pairs(self, queries: Array) -> tuple[Array, Array]:
        """Each of these numbers of the queries with each of its candidates."""
        query, place = np.nonzero(self.indices >= 0)
        return queries[query], self.indices[query, place]


class InvertedFile:
    """Of the rows of some `parts` of a matrix. A term weighs by its rarity times its `worth`."""

    def __init__(self, parts: Sequence[sparse.csr_array], worth: Array | float = 1) -> None:
        parts = [part.astype(bool, copy=False) for part in parts]
        postings = sparse.vstack(parts, format="csr").tocsc()
        self._first, self._rows = (
            postings.indptr.astype(np.int64),
            postings.indices.astype(np.int32),
        )
        rarity = np.log((postings.shape[0] + 1) / np.maximum(np.diff(self._first), 1))
        self._weights = (worth * rarity).astype(np.float32)
        self._norms = np.sqrt(np.concatenate([part @ self._weights for part in parts]) + 1e-3)

    def nearest(
        self,
        terms: sparse.csr_array,
        count: int,
        budget: int,
        groups: tuple[Array, Array] | None = None,
    ) -> Neighbours:
        """Each query reads the lists of its rarest `terms`, up to a `budget` of their entries.

        `groups` has a number for each query and for each row. A query passes over its own.
        """
        shape, size = (terms.shape[0], count), len(self._norms)
        owners = np.repeat(np.arange(shape[0]), np.diff(terms.indptr))
        sizes = self._first[terms.indices + 1] - self._first[terms.indices]
        wanted = terms.indices[np.argsort(owners << 32 | sizes, kind="stable")].astype(np.int32)
        own, others = groups or (np.ones(shape[0], np.int32), np.zeros(size, np.int32))
        found = Neighbours(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))
        _search(
            (terms.indptr.astype(np.int64), wanted, own),
            (self._first, self._rows, self._weights, self._norms, others),
            budget,
            (np.zeros(size, np.float32), np.empty(size + 1, np.int32)),
            *found,
        )
        return found


@kernel
def _search(
    queries: tuple[Array, Array, Array],
    pool: tuple[Array, Array, Array, Array, Array],
    budget: int,
    scratch: tuple[Array, Array],
    found: Array,
    found_closeness: Array,
) -> None:
    first_term, terms, own_group = queries
    first, rows, weights, norms, groups = pool
    sums, touched = scratch
    for query in range(len(found)):
        size = spent = 0
        for term in terms[first_term[query] : first_term[query + 1]]:
            stop = first[term + 1]
            if stop - first[term] > budget - spent:
                # Where every term is common, a part of one list is better than nothing.
                if size > 1:
                    break
                stop = first[term] + budget - spent
            spent += stop - first[term]
            for row in rows[first[term] : stop]:
                touched[size] = row
                size += sums[row] == 0
                sums[row] += weights[term]
        best = found_closeness[query]
        for row in touched[:size]:
            closeness, sums[row] = sums[row] / norms[row], 0
            place = len(best) - 1
            if closeness > best[place] and groups[row] != own_group[query]:
                while place and closeness > best[place - 1]:
                    best[place], found[query, place] = best[place - 1], found[query, place - 1]
                    place -= 1
                best[place], found[query, place] = closeness, row
