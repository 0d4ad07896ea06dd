"""Proposes the records that share the most of a record's rare values and runs of letters."""

import numpy as np
from scipy import sparse

from latalign.arrays import Array
from latalign.matching.inverted_file import InvertedFile, Neighbours
from latalign.matching.records.columns import RUN_BUCKETS, WORDY, Records

_VALUE_BUCKETS = 1 << 22
_WORTH_OF_A_RUN = 0.15
_POSTINGS_FOR_A_QUERY = 2500
_POSTINGS_FOR_A_SMALL_JOB = 100_000_000
_ROWS_AT_ONCE = 50_000
_SPELLED, _MOST_ROWS_SPELLED = (*WORDY, "given name", "family name", "word", "email"), 10_000
"""A short list can afford to look for misspelt words too."""


class RecordIndex:
    """`queries` is how many will be asked in all, which decides how much each may cost."""

    def __init__(self, pool: Records, queries: int, exact: bool = False) -> None:
        self._spelled = _SPELLED if len(pool) <= _MOST_ROWS_SPELLED else WORDY
        parts = np.split(np.arange(len(pool)), range(_ROWS_AT_ONCE, len(pool), _ROWS_AT_ONCE))
        worth = np.repeat([_WORTH_OF_A_RUN, 1], [RUN_BUCKETS, _VALUE_BUCKETS])
        self._file = InvertedFile([self._terms(pool, rows) for rows in parts], worth)
        affordable = max(_POSTINGS_FOR_A_QUERY, _POSTINGS_FOR_A_SMALL_JOB // max(queries, 1))
        self._budget = np.iinfo(np.int64).max if exact else affordable

    def nearest(
        self, queries: Records, rows: Array, count: int, groups: Array | None = None
    ) -> Neighbours:
        """Where the `queries` are the pool, a row passes over those in its own of the `groups`."""
        both = None if groups is None else (groups[rows], groups)
        return self._file.nearest(self._terms(queries, rows), count, self._budget, both)

    def _terms(self, records: Records, rows: Array) -> sparse.csr_array:
        """A value is the same term in any field, so that swapped names find each other."""
        owners, terms = [], []
        for values in records.aspects:
            keys = values.of_row[rows]
            owners.append(filled := np.flatnonzero(keys))
            terms.append(RUN_BUCKETS + values.hashes[keys[filled]] % _VALUE_BUCKETS)
            if values.kind in self._spelled:
                runs = values.runs[keys].tocoo()
                owners.append(runs.row)
                terms.append(runs.col)
        places = np.concatenate(owners, dtype=np.int32), np.concatenate(terms, dtype=np.int32)
        shape = len(rows), RUN_BUCKETS + _VALUE_BUCKETS
        return sparse.coo_array((np.ones(len(places[0]), bool), places), shape=shape).tocsr()
