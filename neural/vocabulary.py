"""Which words have a trainable vector, and the frozen vectors of all the others."""

from collections.abc import Sequence

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.vectors import WordVectors
from latalign.neural.corpus import BLANK, EncodedTexts

_UNKNOWN_RANGE = 0.25
_GLOVE_ROOT_MEAN_SQUARE = 0.35
"""The published rates and dropouts assume elements of about this size."""


class Vocabulary:
    """`words` are the rows of the embedding table; `scale` multiplies the source's vectors."""

    def __init__(self, words: Sequence[str], source: WordVectors, scale: float) -> None:
        self.words = list(words)
        self.source = source
        self.scale = scale
        self._rows = {word: row for row, word in enumerate(words)}

    @classmethod
    def of(
        cls, corpus: EncodedTexts, source: WordVectors, max_words: int, earlier: "Vocabulary | None"
    ) -> "Vocabulary":
        """The corpus's commonest words, after those of an earlier model."""
        commonest = np.argsort(-corpus.word_counts(), kind="stable")[:max_words]
        words = [corpus.words[number] for number in commonest]
        if earlier is not None:
            return cls(list(dict.fromkeys(earlier.words + words)), source, earlier.scale)
        known = _look_up(source, words)
        known = known[known.any(axis=1)]
        size = float(np.sqrt(np.mean(np.square(known, dtype=np.float64)))) if len(known) else 1.0
        return cls(words, source, _GLOVE_ROOT_MEAN_SQUARE / size)

    def rows(self, words: Sequence[str]) -> Array:
        """Each word's row of the table, or -1."""
        return np.array([self._rows.get(word, -1) for word in words], dtype=np.int64)

    def frozen(self, words: Sequence[str]) -> Array:
        """The words' source vectors; zeros for those that the source lacks."""
        return _look_up(self.source, words) * np.float32(self.scale)

    def starting_table(self, random: np.random.Generator) -> Array:
        table = self.frozen(self.words)
        unknown = ~table.any(axis=1)
        table[unknown] = random.uniform(-_UNKNOWN_RANGE, _UNKNOWN_RANGE, table[unknown].shape)
        return table


def _look_up(source: WordVectors, words: Sequence[str]) -> Array:
    vectors = np.zeros((len(words), source.dim), dtype=np.float32)
    if real := [index for index, word in enumerate(words) if word != BLANK]:
        vectors[real] = source.lookup([words[index] for index in real])
    return vectors
