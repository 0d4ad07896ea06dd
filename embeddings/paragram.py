"""Specialises vectors on paraphrases with the paragram objective (Wieting et al. 2015).

Two paraphrases should be closer, by a margin, than either is to the nearest other word of its
batch, and each word pays for moving from where it began. Only directions are learned: a vector
keeps its length, which the aligner reads as the word's importance.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.glossary import WordPair
from latalign.embeddings.vectors import BUILT_IN_KEY, FileVectors, WordVectors
from latalign.errors import InputError
from latalign.progress import Progress, silent
from latalign.text.forms import normalize

_MARGIN = 0.6
_PULL_BACK = 1.0
_RATE = 0.3
_BATCH_PAIRS = 100


class Specialised(NamedTuple):
    words: list[str]
    matrix: Array
    pairs_used: int


def specialise(
    vectors: WordVectors,
    synonyms: Iterable[WordPair],
    opposites: Iterable[WordPair] = (),
    *,
    epochs: int,
    seed: int,
    progress: Progress = silent,
) -> Specialised:
    """Every word of a file, or else the built-in vectors' words that moved and `BUILT_IN_KEY`."""
    labelled = {
        (first, second): is_synonym
        for is_synonym, pairs in ((True, synonyms), (False, opposites))
        for first, second in (sorted(map(normalize, pair)) for pair in pairs)
        if first != second
    }
    words = list(vectors.words()) if isinstance(vectors, FileVectors) else [BUILT_IN_KEY]
    if BUILT_IN_KEY in words:
        words = list(dict.fromkeys([*words, *(word for pair in labelled for word in pair)]))
    matrix = vectors.lookup(words)
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    rows = {word: row for row, word in enumerate(words) if lengths[row, 0] > 0}
    known = [pair for pair in labelled if pair[0] in rows and pair[1] in rows]
    if not known:
        raise InputError(f"no pair has both of its words in {vectors.name}")

    moving, pairs = np.unique([(rows[a], rows[b]) for a, b in known], return_inverse=True)
    are_synonyms = np.array([labelled[pair] for pair in known])
    start = matrix[moving] / lengths[moving]
    directions = _train(start, pairs.reshape(-1, 2), are_synonyms, epochs, seed, progress)
    matrix[moving] = directions * lengths[moving]
    return Specialised(words, matrix, len(known))


def _train(
    start: Array, pairs: Array, are_synonyms: Array, epochs: int, seed: int, progress: Progress
) -> Array:
    """AdaGrad on the unit sphere, with one step size for each word."""
    random = np.random.default_rng(seed)
    directions = start.copy()
    squares = np.full((len(start), 1), 1e-6, np.float32)
    for epoch in range(epochs):
        order = random.permutation(len(pairs))
        for first in range(0, len(pairs), _BATCH_PAIRS):
            batch = order[first : first + _BATCH_PAIRS]
            rows, local = np.unique(pairs[batch], return_inverse=True)
            current = directions[rows]
            slopes = _cosine_slopes(current @ current.T, local.reshape(-1, 2), are_synonyms[batch])
            gradient = slopes @ current + _PULL_BACK * (current - start[rows])
            gradient -= np.vecdot(gradient, current)[:, None] * current
            squares[rows, 0] += np.vecdot(gradient, gradient)
            current -= _RATE / np.sqrt(squares[rows]) * gradient
            directions[rows] = current / np.sqrt(np.vecdot(current, current))[:, None]
            progress("epoch", epoch + 1, epochs)
    return directions


def _cosine_slopes(cosines: Array, pairs: Array, are_synonyms: Array) -> Array:
    """The loss's derivative by the cosine of every two words of a batch."""
    slopes = np.zeros_like(cosines)
    a, b = pairs[~are_synonyms].T
    slopes[a, b] = 2 * (cosines[a, b] > 0)

    words, partners = np.concatenate([pairs[are_synonyms], pairs[are_synonyms, ::-1]]).T
    # A rival that is no closer than an unrelated word is left where it is.
    rivalry = np.maximum(cosines, 0)
    rivalry[words, partners] = 0
    np.fill_diagonal(rivalry, 0)
    rivals = rivalry.argmax(1)[words]
    short = cosines[words, partners] < _MARGIN + rivalry[words, rivals]
    np.add.at(slopes, (words, partners), -1.0 * short)
    np.add.at(slopes, (words, rivals), short & (rivalry[words, rivals] > 0))
    symmetric: Array = slopes + slopes.T
    return symmetric
