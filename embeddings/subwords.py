"""The built-in word vectors: sums of the subword table that ships in the `wordllama` package."""

import hashlib
import importlib.util
import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from latalign.arrays import Array
from latalign.compiled import inlined, kernel, subroutine
from latalign.compiled.prefetch import prefetch
from latalign.embeddings.pieces import LONGEST_WORD, Merges, Pieces, read_merges, split_words
from latalign.errors import LatalignError
from latalign.hashing import Strings, mix, pack, string_keys

_TABLE_FILE = "weights/l2_supercat_256.safetensors"
_TOKENIZER_FILE = "tokenizers/l2_supercat_tokenizer_config.json"

_DIGIT = re.compile(r"\d")
_UNKNOWN_CHARACTER_LENGTH = 10.0
_LONGEST_VECTOR = 24.0


class _Table(NamedTuple):
    vectors: Array
    merges: Merges
    fingerprint: str


class SubwordVectors:
    """No word is unknown, but a sum of pieces needs three corrections.

    A word takes the casing with the fewest pieces, as the table knows "Paris" but only "par" and
    "is". A character without a piece gets a vector drawn from its code point, as its bytes would
    make all emoji alike. A word with digits, or too long to split whole, is blended with a vector
    drawn from its spelling, as 19 and 91 have the same pieces.
    """

    name = "the built-in vectors"
    lengths_matter = True

    def __init__(self) -> None:
        self._table = _read_table()
        self.fingerprint = self._table.fingerprint
        self.dim: int = self._table.vectors.shape[1]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()

    def lookup(self, words: Sequence[str]) -> Array:
        packed = pack(words)
        lengths = np.diff(packed.bounds)
        pieces, chosen = self._split_in_best_case(words, packed)
        long = lengths > LONGEST_WORD
        odd = np.flatnonzero(long | ~np.fromiter(map(str.isalpha, words), bool, len(words)))
        codes = [k for k in odd.tolist() if long[k] or _DIGIT.search(words[k])]
        spellings = np.zeros(len(words), np.int64)
        spellings[codes] = string_keys([words[k] for k in codes])
        vectors = np.zeros((len(words), self.dim), np.float32)
        _sum_pieces(self._table.vectors, pieces, chosen, spellings, vectors)
        return vectors

    def _split_in_best_case(self, words: Sequence[str], packed: Strings) -> tuple[Pieces, Array]:
        """The pieces of the words and of their other casings, and which of them each word takes."""
        pieces, lengths = split_words(self._table.merges, packed), np.diff(packed.bounds)
        chosen = np.arange(len(words))
        for recase in (str.capitalize, str.upper):
            counts = np.diff(pieces.first)[chosen]
            # Capitals throughout are for acronyms, which are short.
            longest = LONGEST_WORD if recase is str.capitalize else 5
            split = np.flatnonzero((counts > 1) & (lengths <= longest))
            recased = list(map(recase, map(words.__getitem__, split.tolist())))
            other = split_words(self._table.merges, recased)
            better = np.flatnonzero(np.diff(other.first) < counts[split])
            chosen[split[better]] = len(pieces.first) - 1 + better
            first = np.concatenate([pieces.first, other.first[1:] + len(pieces.ids)])
            pieces = Pieces(np.concatenate([pieces.ids, other.ids]), first)
        return pieces, chosen


@cache
def _read_table() -> _Table:
    # Importing the package is slow and its loader goes online, so only its files are used.
    spec = importlib.util.find_spec("wordllama")
    folder = Path(spec.origin).parent if spec and spec.origin else Path("wordllama")
    try:
        (halves,) = safetensors.numpy.load_file(folder / _TABLE_FILE).values()
        tokenizer = json.loads((folder / _TOKENIZER_FILE).read_bytes())["model"]
    except OSError as error:
        raise LatalignError(f"the built-in vectors need the wordllama package: {error}") from None
    merges = read_merges(tokenizer["vocab"], tokenizer["merges"])
    digest = hashlib.sha256(halves.data)
    digest.update(merges.results.data)
    vectors = halves.astype(np.float32)
    # The mark of a word's start, when it stands alone, says nothing about the word.
    vectors[merges.word_start] = 0
    return _Table(vectors, merges, digest.hexdigest())


@subroutine
def _add_drawn_vector(vector: Array, seed: int, length: float) -> None:
    step = length / np.sqrt(len(vector))
    for k in range(len(vector)):
        if k % 32 == 0:
            seed = mix(mix(seed, k), 1)
        vector[k] += step * (2 * (seed >> (k % 32) & 1) - 1)


@inlined
def _length(vector: Array) -> float:
    # Four sums, so that each addition need not wait for the last.
    a = b = c = d = 0.0
    for k in range(0, len(vector), 4):
        a, b = a + vector[k] * vector[k], b + vector[k + 1] * vector[k + 1]
        c, d = c + vector[k + 2] * vector[k + 2], d + vector[k + 3] * vector[k + 3]
    return float(np.sqrt(a + b + c + d))


@kernel
def _sum_pieces(table: Array, pieces: Pieces, chosen: Array, spellings: Array, out: Array) -> None:
    for word in range(len(out)):
        vector, ahead = out[word], chosen[word + (word + 1 < len(out))]
        for piece in pieces.ids[pieces.first[ahead] : pieces.first[ahead + 1]]:
            prefetch(table, piece * (piece > 0))
        for piece in pieces.ids[pieces.first[chosen[word]] : pieces.first[chosen[word] + 1]]:
            if piece < 0:
                _add_drawn_vector(vector, int(piece), _UNKNOWN_CHARACTER_LENGTH)
            else:
                for k in range(len(vector)):
                    vector[k] += table[piece, k]
        if spellings[word] != 0:
            _add_drawn_vector(vector, spellings[word], _length(vector))
        length = _length(vector)
        if length > _LONGEST_VECTOR:
            for k in range(len(vector)):
                vector[k] *= np.float32(_LONGEST_VECTOR / length)
