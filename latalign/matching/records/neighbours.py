"""Proposes the records that share the most of a record's rare values and runs of letters."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.matching.records.columns import RUN_BUCKETS, WORDY, Records

_VALUE_BUCKETS = 1 << 22
_WEIGHT_OF_A_RUN = 0.15
_POSTINGS_FOR_A_QUERY = 2500
_POSTINGS_FOR_A_SMALL_JOB = 100_000_000
_ROWS_AT_ONCE = 50_000
_SPELLED, _MOST_ROWS_SPELLED = (*WORDY, "given name", "family name", "word", "email"), 10_000
"""A short list can afford to look for misspelt words too."""


class Index:
    """An inverted file. A query reads the lists of its rarest terms, as far as is affordable."""

    def __init__(self, pool: Records, queries: int, exact: bool = False) -> None:
        self._size = size = len(pool)
        starts = range(0, size, _ROWS_AT_ONCE)
        self._spelled = _SPELLED if size <= _MOST_ROWS_SPELLED else WORDY
        parts = [
            _terms(pool, self._spelled, np.arange(k, min(k + _ROWS_AT_ONCE, size))) for k in starts
        ]
        postings = sparse.vstack(parts, format="csr").tocsc()
        self._first, self._rows = (
            postings.indptr.astype(np.int64),
            postings.indices.astype(np.int32),
        )
        self._weights = np.log((size + 1) / np.maximum(np.diff(self._first), 1), dtype=np.float32)
        self._weights[:RUN_BUCKETS] *= _WEIGHT_OF_A_RUN
        self._norms = np.sqrt(np.concatenate([part @ self._weights for part in parts]) + 1e-3)
        affordable = max(_POSTINGS_FOR_A_QUERY, _POSTINGS_FOR_A_SMALL_JOB // max(queries, 1))
        self._budget = len(self._rows) if exact else affordable

    def nearest(
        self, queries: Records, rows: Array, count: int, groups: Array | None = None
    ) -> tuple[Array, Array]:
        """Pairs of one of the `rows` and one of its `count` nearest in the pool.

        Where the queries are the pool, a row passes over those in its own of the `groups`.
        """
        terms = _terms(queries, self._spelled, rows)
        owners = np.repeat(np.arange(len(rows)), np.diff(terms.indptr))
        sizes = self._first[terms.indices + 1] - self._first[terms.indices]
        wanted = terms.indices[np.argsort(owners << 32 | sizes, kind="stable")].astype(np.int32)
        found = np.full((len(rows), count), -1, np.int32)
        if groups is None:
            groups, own = np.zeros(self._size, np.int32), np.ones(len(rows), np.int32)
        else:
            groups = np.asarray(groups, np.int32)
            own = groups[rows]
        _search(
            (terms.indptr.astype(np.int64), wanted, own),
            (self._first, self._rows, self._weights, self._norms, groups),
            self._budget,
            (np.zeros(self._size, np.float32), np.empty(self._size + 1, np.int32), np.empty(count)),
            found,
        )
        query, place = np.nonzero(found >= 0)
        return rows[query], found[query, place]


def _terms(records: Records, spelled: Sequence[str], rows: Array) -> sparse.csr_array:
    """A value is the same term in any field, so that swapped names find each other."""
    owners, terms = [], []
    for values in records.aspects:
        keys = values.of_row[rows]
        owners.append(filled := np.flatnonzero(keys))
        terms.append(RUN_BUCKETS + values.hashes[keys[filled]] % _VALUE_BUCKETS)
        if values.kind in spelled:
            runs = values.runs[keys].tocoo()
            owners.append(runs.row)
            terms.append(runs.col)
    places = np.concatenate(owners, dtype=np.int32), np.concatenate(terms, dtype=np.int32)
    shape = len(rows), RUN_BUCKETS + _VALUE_BUCKETS
    return sparse.coo_array((np.ones(len(places[0]), bool), places), shape=shape).tocsr()


@kernel
def _search(
    queries: tuple[Array, Array, Array],
    pool: tuple[Array, Array, Array, Array, Array],
    budget: int,
    scratch: tuple[Array, Array, Array],
    found: Array,
) -> None:
    first_term, terms, own_group = queries
    first, rows, weights, norms, groups = pool
    sums, touched, best = scratch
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
        for place in range(len(best)):
            best[place] = 0
        for row in touched[:size]:
            closeness, sums[row] = sums[row] / norms[row], 0
            place = len(best) - 1
            if closeness > best[place] and groups[row] != own_group[query]:
                while place and closeness > best[place - 1]:
                    best[place], found[query, place] = best[place - 1], found[query, place - 1]
                    place -= 1
                best[place], found[query, place] = closeness, row
