"""The facts of English's commonest words, worked out once and then mapped from the cache."""

from functools import cache
from pathlib import Path

import numpy as np
import Stemmer

from latalign.arrays import Array, as_bytes
from latalign.compiled.sources import source_digest
from latalign.embeddings.cache import Content, ResourceCache, fingerprint_of
from latalign.embeddings.subwords import SubwordVectors
from latalign.embeddings.vectors import load_vectors
from latalign.english.measures import UNITS_FILE
from latalign.english.words import COMMON_WORDS_FILE
from latalign.hashing import find_all, key_table, string_keys
from latalign.reading import layouts as r
from latalign.reading.pieces import PIECE
from latalign.reading.resources import Resources
from latalign.reading.vocabulary import Vocabulary
from latalign.reading.word_facts import WordFacts, describe_words


class CommonWords:
    def __init__(self, arrays: dict[str, Array]) -> None:
        self._arrays = arrays
        self._table = key_table(arrays["keys"].view(np.int64).ravel().copy())

    def describe(self, keys: Array, vocabulary: Vocabulary) -> tuple[Array, WordFacts]:
        """Which of the words with these keys are common, and the facts of those."""
        rows = find_all(self._table, keys)
        found = rows >= 0
        taken = {name: array.take(rows[found], axis=0) for name, array in self._arrays.items()}
        words, pieces = taken["words"].view(r.TOKEN).ravel(), taken["pieces"].view(PIECE).ravel()
        words["rarity"] = vocabulary.rarity(words["key"])
        return found, WordFacts(
            words, taken["units"].view(np.int16), np.zeros(0, r.CONCEPT), pieces
        )


def serves(resources: Resources) -> bool:
    """The facts are those of close reading with the built-in vectors, and no other lexicon."""
    plain = resources.ppdb is None and resources.wordnet is None
    usual = plain and resources.close_reading and resources.lengths_matter
    return usual and isinstance(resources.vectors, SubwordVectors)


@cache
def load_common_words() -> CommonWords:
    resources = Resources(load_vectors(), lengths_matter=True, close_reading=True)
    sources = source_digest(describe_words), resources.fingerprints(), Stemmer.version()
    version = fingerprint_of([repr(sources).encode(), UNITS_FILE.read_bytes()])

    def describe(path: Path) -> Content:
        written = path.read_text(encoding="utf-8").split()
        words, units, _, pieces = describe_words(written, resources, Vocabulary())
        arrays = {"keys": string_keys(written), "words": words, "units": units, "pieces": pieces}
        rows = {name: as_bytes(array) for name, array in arrays.items()}
        return Content(fingerprint_of([path.read_bytes()]), rows)

    return CommonWords(ResourceCache(f"common-{version}", describe).load(COMMON_WORDS_FILE).arrays)
