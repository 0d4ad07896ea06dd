"""Word vectors: the built-in ones, or those of a user's file."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.cache import Content, ResourceCache, check_fingerprint, fingerprint_of
from latalign.embeddings.packed import WordIndex, pack_words
from latalign.storage import PathLike
from latalign.text.forms import normalize

BUILT_IN_KEY = "<built-in>"
"""A file with this key adjusts the built-in vectors, which serve for every word that it lacks."""


class WordVectors(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...

    @property
    def dim(self) -> int: ...

    @property
    def lengths_matter(self) -> bool:
        """Whether a vector's length is its word's importance, as in the built-in vectors."""

    def lookup(self, words: Sequence[str]) -> Array:
        """The float32 (n, dim) vectors of normalised forms; an unknown word's is zero."""


class FileVectors:
    """The vectors of a file, by the normalised forms of its keys."""

    def __init__(self, name: str, content: Content) -> None:
        self.name = name
        self.fingerprint = content.fingerprint
        self._forms = WordIndex(content.arrays, "forms")
        self._rows = content.arrays["rows"]
        self._matrix = content.arrays["matrix"]
        self.dim: int = self._matrix.shape[1]
        self._fallback = _built_in() if self._forms.find(BUILT_IN_KEY) >= 0 else None
        if self._fallback and self._fallback.dim != self.dim:
            self._fallback = None
        self.lengths_matter = self._fallback is not None

    def lookup(self, words: Sequence[str]) -> Array:
        numbers = np.fromiter(map(self._forms.find, words), np.int64, len(words))
        vectors: Array = self._matrix[self._rows[numbers]]
        absent = np.flatnonzero(numbers < 0).tolist()
        vectors[absent] = self._fallback.lookup([words[k] for k in absent]) if self._fallback else 0
        return vectors

    def words(self) -> Sequence[str]:
        """Every known form, in the file's order."""
        return self._forms.spell(range(len(self._forms)))


def load_vectors(path: PathLike | None = None, fingerprint: str | None = None) -> WordVectors:
    """The vectors in a file, or the built-in ones. Given a fingerprint, others are refused."""
    if path is not None:
        return FileVectors(str(path), _CACHE.load(Path(path).expanduser(), fingerprint))
    vectors = _built_in()
    check_fingerprint("the built-in table of vectors", vectors.fingerprint, fingerprint, "vectors")
    return vectors


@cache
def _built_in() -> WordVectors:
    from latalign.embeddings.subwords import SubwordVectors

    return SubwordVectors()


def _parse(path: Path) -> Content:
    from latalign.embeddings.vector_formats import read_vector_file

    keys, matrix, warnings = read_vector_file(path)
    rows = _rows_by_form(keys)
    arrays = pack_words("forms", list(rows))
    arrays |= {"rows": np.fromiter(rows.values(), np.int32), "matrix": matrix}
    fingerprint = fingerprint_of(["\n".join(keys).encode(), matrix.data])
    return Content(fingerprint, arrays, warnings)


def _rows_by_form(keys: list[str]) -> dict[str, int]:
    """A key that is the form itself wins, then one in lower case, then the first in the file."""
    rows: dict[str, int] = {}
    for row, key in enumerate(keys):
        form = normalize(key)
        rival = keys[rows.setdefault(form, row)]
        if (key == form, key.islower()) > (rival == form, rival.islower()):
            rows[form] = row
    return rows


_CACHE = ResourceCache("vectors", _parse)
