"""GloVe (Pennington et al. 2014): vectors whose products fit the log counts of co-occurrence."""

import numpy as np
from scipy import sparse

from latalign.arrays import Array
from latalign.compiled import inlined, kernel
from latalign.embeddings.corpus import TrainingText
from latalign.progress import Progress, silent

# The paper's 0.05 and 100 are for billions of words. With millions, rare words would hardly move.
_RATE = 0.2
_FULL_WEIGHT_COUNT = 10.0
_WEIGHT_POWER = 0.75
_TOKENS_AT_ONCE = 1_000_000
_CELLS_AT_ONCE = 500_000


def train_glove(
    corpus: TrainingText,
    *,
    dim: int,
    window: int,
    epochs: int,
    seed: int,
    progress: Progress = silent,
) -> Array:
    """For each of the corpus's words, the sum of its word and context vectors."""
    table = count_cooccurrences(corpus, window, progress)
    words, contexts = table.row.astype(np.int32), table.col.astype(np.int32)
    random = np.random.default_rng(seed)
    # For words and for contexts: a row is a vector and then its bias.
    values = (random.random((2, len(corpus.words), dim + 1), np.float32) - 0.5) / dim
    squares = np.ones_like(values)
    for epoch in range(epochs):
        order = random.permutation(table.nnz)
        # Python gets its turn between chunks, to report progress and to notice Ctrl-C.
        for first in range(0, table.nnz, _CELLS_AT_ONCE):
            cells = order[first : first + _CELLS_AT_ONCE]
            _descend(words[cells], contexts[cells], table.data[cells], values, squares)
            progress("epoch", epoch + 1, epochs)
    return np.asarray(values[:, :, :dim].sum(axis=0))


def count_cooccurrences(
    corpus: TrainingText, window: int, progress: Progress = silent
) -> sparse.coo_array:
    """Two words of one text that are d apart count 1/d, in both directions."""
    shape = (len(corpus.words), len(corpus.words))
    counts = sparse.csr_array(shape, dtype=np.float64)
    for first in range(0, len(corpus.ids), _TOKENS_AT_ONCE):
        places = np.arange(first, min(first + _TOKENS_AT_ONCE, len(corpus.ids)))
        room = corpus.starts[np.searchsorted(corpus.starts, places, "right")] - places
        chunk = sparse.csr_array(shape, dtype=np.float64)
        for distance in range(1, min(window + 1, room.max())):
            left = places[room > distance]
            pairs = (corpus.ids[left], corpus.ids[left + distance])
            chunk += sparse.csr_array((np.full(len(left), 1 / distance), pairs), shape)
        counts += chunk
        progress("counting neighbours", int(places[-1]) + 1, len(corpus.ids))
    return (counts + counts.T).astype(np.float32).tocoo()


@kernel
def _descend(words: Array, contexts: Array, counts: Array, values: Array, squares: Array) -> None:
    """AdaGrad on these cells. `squares` sums the squared gradients."""
    bias = values.shape[2] - 1
    for cell in range(len(counts)):
        i, j, count = words[cell], contexts[cell], counts[cell]
        word, context = values[0, i], values[1, j]
        word_squares, context_squares = squares[0, i], squares[1, j]
        error = word[bias] + context[bias] - np.log(count)
        for k in range(bias):
            error += word[k] * context[k]
        slope = np.float32(min(count / _FULL_WEIGHT_COUNT, 1.0) ** _WEIGHT_POWER * error)
        for k in range(bias):
            word_gradient, context_gradient = slope * context[k], slope * word[k]
            _step(word, word_squares, k, word_gradient)
            _step(context, context_squares, k, context_gradient)
        _step(word, word_squares, bias, slope)
        _step(context, context_squares, bias, slope)


@inlined
def _step(values: Array, squares: Array, k: int, gradient: np.float32) -> None:
    squares[k] += gradient * gradient
    values[k] -= np.float32(_RATE) * gradient / np.sqrt(squares[k])
