"""Whole texts as counts of their words, and as the sum of those words' built-in vectors."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from latalign.arrays import Array
from latalign.compiled.cosines import UNIT, unit_vectors
from latalign.embeddings.subwords import SubwordVectors
from latalign.text.forms import spellings_of
from latalign.text.tokenizer import MAX_TOKENS, scan, written_words


def count_words(texts: Sequence[str]) -> tuple[sparse.csr_array, list[str]]:
    """A row of word counts for each text, and the word of each column."""
    found = scan(texts, limit=MAX_TOKENS)
    _, examples, columns = np.unique(found.keys, return_index=True, return_inverse=True)
    words = spellings_of(written_words(texts, found, examples)).forms
    return ones(columns.astype(np.int32), np.diff(found.first), len(words)), words


def ones(columns: Array, row_lengths: Array | list[int], width: int) -> sparse.csr_array:
    bounds = np.r_[0, np.cumsum(row_lengths)].astype(np.int32)
    values = np.ones(len(columns), np.float32)
    return sparse.csr_array((values, columns, bounds), shape=(len(row_lengths), width))


def pooled_units(counts: sparse.csr_array, words: Sequence[str]) -> Array:
    """Each text's vector, as in `latalign.compiled.cosines`."""
    return unit_vectors(counts @ SubwordVectors().lookup(words))[0]


def cosines(units: Array, others: Array) -> Array:
    """Of each with each. Doubles hold these sums exactly, so no thread count changes them."""
    return np.asarray(units.astype(np.float64) @ others.astype(np.float64).T / UNIT**2)
