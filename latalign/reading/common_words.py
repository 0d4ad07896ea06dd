"""The facts of English's commonest words, worked out once and then mapped from the cache."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import Stemmer

from latalign.arrays import as_bytes
from latalign.compiled.sources import source_digest
from latalign.embeddings.cache import Content, ResourceCache, fingerprint_of
from latalign.embeddings.subwords import SubwordVectors
from latalign.embeddings.vectors import load_vectors
from latalign.english.measures import UNITS_FILE
from latalign.english.words import COMMON_WORDS_FILE
from latalign.hashing import KeyTable, key_table, string_keys
from latalign.reading import layouts as r
from latalign.reading.pieces import PIECE
from latalign.reading.resources import Resources
from latalign.reading.vocabulary import Vocabulary
from latalign.reading.word_facts import WordFacts, describe_words


class CommonWords(NamedTuple):
    table: KeyTable
    facts: WordFacts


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

    arrays = ResourceCache(f"common-{version}", describe).load(COMMON_WORDS_FILE).arrays
    keys, words, pieces = (
        arrays[name].view(kind).ravel()
        for name, kind in (("keys", np.int64), ("words", r.TOKEN), ("pieces", PIECE))
    )
    facts = WordFacts(words, arrays["units"].view(np.int16), np.zeros(0, r.CONCEPT), pieces)
    return CommonWords(key_table(keys.copy()), facts)
