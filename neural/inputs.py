"""What the network receives: for each token a word's vector, trainable or not, and four flags."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.vectors import WordVectors
from latalign.english.words import STOP_WORDS
from latalign.pairs.dataset import Pairs
from latalign.progress import Progress, silent
from latalign.text.tokenizer import tokenize

FLAGS = ("unigram overlap", "bigram overlap", "capitalised", "number")

_BLANK = ""
"""The one word of a text that has none, so that every text can be encoded."""
_TEXTS_AT_ONCE = 2048
_NUMBER_PLACEHOLDERS = ("<num>", "num")
"""What TrecQA has in place of every number, whole and as the tokeniser splits it."""
_UNKNOWN_RANGE = 0.25
_GLOVE_ROOT_MEAN_SQUARE = 0.35
"""The published rates and dropouts assume elements of about this size."""


class Vocabulary:
    """`words` are the rows of the embedding table; `scale` multiplies the source's vectors."""

    def __init__(
        self, words: Sequence[str], source: WordVectors, scale: float | None = None
    ) -> None:
        self.rows = {word: row for row, word in enumerate(dict.fromkeys(words))}
        self.words, self.source, self.scale = list(self.rows), source, scale or 1.0
        if scale is None and (vectors := self.frozen(self.words)).any():
            squares = np.square(vectors[vectors.any(axis=1)], dtype=np.float64)
            self.scale = _GLOVE_ROOT_MEAN_SQUARE / float(np.sqrt(squares.mean()))

    def frozen(self, words: Sequence[str]) -> Array:
        """The words' source vectors; zeros for those that the source lacks."""
        vectors = np.zeros((len(words), self.source.dim), np.float32)
        if real := [index for index, word in enumerate(words) if word != _BLANK]:
            vectors[real] = self.source.lookup([words[index] for index in real])
        return vectors * np.float32(self.scale)

    def starting_table(self, random: np.random.Generator) -> Array:
        table = self.frozen(self.words)
        unknown = ~table.any(axis=1)
        table[unknown] = random.uniform(-_UNKNOWN_RANGE, _UNKNOWN_RANGE, table[unknown].shape)
        return table


class Batch(NamedTuple):
    """Some pairs: their distinct first texts, and then all their second texts."""

    table_rows: Array
    """The batch's trainable words, as rows of the embedding table."""
    frozen: Array
    """The vectors of its other words."""
    tokens: Array
    """For each token, an index into the trainable words followed by the frozen ones."""
    flags: Array
    lengths: Array
    firsts: Array
    """For each pair, the number of its first text. A query serves many of its candidates."""
    bm25: Array | None


class Corpus:
    """Pairs, cut at `max_tokens`. Each distinct text is stored once, at four bytes a token."""

    def __init__(
        self, pairs: Pairs, max_tokens: int, bm25: Array | None, progress: Progress = silent
    ) -> None:
        texts = list(dict.fromkeys(chain(*zip(pairs.a, pairs.b, strict=True))))
        numbers, self._codes = {_BLANK: 0}, {}
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            progress("reading texts", start, len(texts))
            chunk = texts[start : start + _TEXTS_AT_ONCE]
            for text, tokens in zip(chunk, tokenize(chunk, pairs.pretokenized), strict=True):
                # Twice the word's number, plus one if it is capitalised.
                codes = [
                    2 * numbers.setdefault(token.form, len(numbers)) + text[token.start].isupper()
                    for token in tokens[:max_tokens]
                ]
                self._codes[text] = np.array(codes or [0], np.int32)
        self._pairs, self._bm25, self._words = pairs, bm25, np.array(list(numbers), object)
        self._is_content, self._is_number = np.array([_sort_of(word) for word in numbers]).T
        sides = zip(pairs.a, pairs.b, strict=True)
        self.sizes = np.array([len(self._codes[a]) + len(self._codes[b]) for a, b in sides])
        """The tokens in each pair."""

    def commonest(self, most: int) -> list[str]:
        counts = np.zeros(len(self._words), np.int64)
        for codes in self._codes.values():
            np.add.at(counts, codes >> 1, 1)
        return list(self._words[np.argsort(-counts, kind="stable")[:most]])

    def batch(self, indices: Array, vocabulary: Vocabulary, swap: Array | bool = False) -> Batch:
        """The pairs at `indices`, with their texts exchanged where `swap` is true."""
        swaps = np.broadcast_to(swap, len(indices)).tolist()
        sides = self._pairs.a, self._pairs.b
        texts = [
            self._codes[sides[side ^ swapped][k]]
            for side in (0, 1)
            for k, swapped in zip(indices.tolist(), swaps, strict=True)
        ]
        codes, lengths = np.concatenate(texts, dtype=np.int64), np.array(list(map(len, texts)))
        flags = self._flags(codes, lengths)
        kept, firsts = _without_repeats(np.column_stack([codes, flags]), lengths)
        held = np.repeat(kept, lengths)
        distinct, tokens = np.unique(codes[held] >> 1, return_inverse=True)
        words = self._words[distinct]
        rows = np.array([vocabulary.rows.get(word, -1) for word in words])
        return Batch(
            table_rows=rows[rows >= 0],
            frozen=vocabulary.frozen(words[rows < 0].tolist()),
            tokens=np.argsort(np.argsort(rows < 0, kind="stable"))[tokens],
            flags=flags[held],
            lengths=lengths[kept],
            firsts=firsts,
            bm25=None if self._bm25 is None else self._bm25[indices],
        )

    def _flags(self, codes: Array, lengths: Array) -> Array:
        words, count = codes >> 1, len(lengths)
        owners = np.repeat(np.arange(count), lengths)

        def in_other_text(items: Array, texts: Array) -> Array:
            return np.isin(items * count + (texts + count // 2) % count, items * count + texts)

        starts = np.flatnonzero(owners[:-1] == owners[1:])
        bigrams = words[starts] * len(self._words) + words[starts + 1]
        shared, bigram = starts[in_other_text(bigrams, owners[starts])], np.zeros(len(words), bool)
        bigram[shared] = bigram[shared + 1] = True
        unigram = in_other_text(words, owners) & self._is_content[words]
        return np.stack([unigram, bigram, codes & 1 == 1, self._is_number[words]], axis=1)


def _without_repeats(tokens: Array, lengths: Array) -> tuple[Array, Array]:
    """Which texts are no repeat of a first text, and for each first text, which kept one it is."""
    count, seen = len(lengths) // 2, dict[bytes, int]()
    texts = np.split(tokens, np.cumsum(lengths[:count]))[:count]
    earliest = [seen.setdefault(text.tobytes(), k) for k, text in enumerate(texts)]
    distinct, firsts = np.unique(earliest, return_inverse=True)
    return np.r_[np.isin(np.arange(count), distinct), np.ones(count, bool)], firsts


def _sort_of(word: str) -> tuple[bool, bool]:
    """Whether it has content, and whether it is a number."""
    digits = any(map(str.isdigit, word)) and not any(map(str.isalpha, word))
    has_content = word not in STOP_WORDS and any(map(str.isalnum, word))
    return has_content, digits or word in _NUMBER_PLACEHOLDERS
