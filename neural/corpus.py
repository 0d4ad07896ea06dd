"""Pairs of texts as flat arrays of word numbers, and the token flags computed from them."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from latalign.arrays import Array
from latalign.english.words import STOP_WORDS
from latalign.pairs.dataset import Pairs
from latalign.progress import Progress, silent
from latalign.text.tokenizer import tokenize

FLAGS = ("unigram overlap", "bigram overlap", "capitalised", "number")
BLANK = ""
"""The one word of a text that has none, so that every text can be encoded."""

_TEXTS_AT_ONCE = 2048
_NUMBER_PLACEHOLDERS = ("<num>", "num")
"""What TrecQA has in place of every number, whole and as the tokeniser splits it."""


@dataclass(frozen=True)
class EncodedTexts:
    """Each distinct text is stored once, at four bytes a token."""

    words: list[str]
    is_content: Array
    is_number: Array
    codes: Array
    """For each token, twice its index in `words`, plus one if it is capitalised."""
    offsets: Array
    """Where each text starts in `codes`, and where the last one ends."""
    pairs: Array
    """(n, 2): the numbers of each pair's two texts."""

    def lengths(self, texts: Array) -> Array:
        return np.asarray(self.offsets[texts + 1] - self.offsets[texts])

    def word_counts(self) -> Array:
        counts = np.zeros(len(self.words), dtype=np.int64)
        # In pieces, because bincount widens its input to eight bytes a token.
        for piece in np.array_split(self.codes, 1 + len(self.codes) // 2**22):
            counts += np.bincount(piece >> 1, minlength=len(counts))
        return counts

    def tokens(self, pairs: Array) -> tuple[Array, Array, Array]:
        """The word numbers, flags and text lengths of some pairs, first and second text in turn."""
        texts = pairs.ravel()
        lengths = self.lengths(texts)
        codes = self.codes[ranges(self.offsets[texts], lengths)].astype(np.int64)
        words, owners = codes >> 1, np.repeat(np.arange(len(texts)), lengths)

        unigram = _in_other_text(words, owners) & self.is_content[words]
        starts = np.flatnonzero(owners[:-1] == owners[1:])
        bigrams = words[starts] * len(self.words) + words[starts + 1]
        shared = starts[_in_other_text(bigrams, owners[starts])]
        bigram = np.zeros(len(words), dtype=bool)
        bigram[shared] = bigram[shared + 1] = True
        flags = np.stack([unigram, bigram, codes & 1 == 1, self.is_number[words]], axis=1)
        return words, flags, lengths


def read_corpus(pairs: Pairs, max_tokens: int, progress: Progress = silent) -> EncodedTexts:
    """Tokenise the pairs, keeping the first `max_tokens` of each text."""
    numbers: dict[str, int] = {}
    in_turn = chain.from_iterable(zip(pairs.a, pairs.b, strict=True))
    numbered = np.fromiter((numbers.setdefault(text, len(numbers)) for text in in_turn), np.int64)
    texts = list(numbers)
    del numbers

    words = {BLANK: 0}
    codes, offsets = array("i"), array("q", [0])
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        progress("reading texts", start, len(texts))
        chunk = texts[start : start + _TEXTS_AT_ONCE]
        for text, tokens in zip(chunk, tokenize(chunk, pairs.pretokenized), strict=True):
            coded = [
                2 * words.setdefault(token.form, len(words)) + text[token.start].isupper()
                for token in tokens[:max_tokens]
            ]
            codes.extend(coded or [2 * words[BLANK]])
            offsets.append(len(codes))
    return EncodedTexts(
        words=list(words),
        is_content=np.array([_is_content(word) for word in words]),
        is_number=np.array([_is_number(word) for word in words]),
        codes=np.frombuffer(codes, dtype=np.intc),
        offsets=np.frombuffer(offsets, dtype=np.int64),
        pairs=numbered.reshape(-1, 2),
    )


def ranges(starts: Array, lengths: Array | Sequence[int]) -> Array:
    """The ranges of the given starts and lengths, one after another."""
    ends = np.cumsum(lengths)
    return np.asarray(np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1]))


def _in_other_text(items: Array, owners: Array) -> Array:
    """Whether each item also occurs in the partner of its text; texts 2i and 2i+1 are a pair."""
    texts = (owners.max(initial=0) | 1) + 1
    return np.isin(items * texts + (owners ^ 1), items * texts + owners)


def _is_content(word: str) -> bool:
    return word not in STOP_WORDS and any(map(str.isalnum, word))


def _is_number(word: str) -> bool:
    digits = any(map(str.isdigit, word)) and not any(map(str.isalpha, word))
    return digits or word in _NUMBER_PLACEHOLDERS
