"""The words met so far, as arrays that only grow, so that other threads can keep reading them."""

import math
import mmap
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from latalign.arrays import Array, as_bytes
from latalign.compiled.cosines import padded
from latalign.hashing import add_all, empty_table, find_all, key_table, spare_room
from latalign.reading import common_words
from latalign.reading import layouts as r
from latalign.reading.pieces import PIECE
from latalign.reading.resources import Resources
from latalign.reading.terms import STAND_INS
from latalign.reading.vocabulary import Vocabulary
from latalign.reading.word_facts import WordFacts, describe_words
from latalign.text.scanner import Scan
from latalign.text.tokenizer import scan as scan_texts
from latalign.text.tokenizer import written_words

CAPACITY = 1 << 17
"""Words beyond this are still taken, but the lexicon is then due to be replaced."""

_WORDS_AT_ONCE = 4096
# So few are described sooner than the file of common words is opened and checked.
_FEW_WORDS = 1000
_IN_SMALL_PAGES = 1 << 20


class Lexicon:
    def __init__(self, resources: Resources, vocabulary: Vocabulary) -> None:
        self._resources, self._vocabulary = resources, vocabulary
        width = 0 if resources.vectors is None else padded(resources.vectors.dim)
        self._facts = WordFacts(
            _reserved((2 * CAPACITY,), r.TOKEN),
            _reserved((2 * CAPACITY, width), np.dtype(np.int16)),
            np.empty(0, r.CONCEPT),
            _reserved((2 * CAPACITY * resources.close_reading,), PIECE),
        )
        self._keys = np.zeros(0, np.int64)
        self._table = key_table(self._keys, CAPACITY // 2 - 1)
        self._concept_count = 0
        self._lock = threading.Lock()
        self._process = os.getpid()
        self.stand_ins = np.zeros(0, np.int32)
        """The rows of the words that close reading puts in the place of phrases."""
        if resources.close_reading:
            self.stand_ins = self.identify(STAND_INS, scan_texts(STAND_INS, pretokenized=True))[0]

    @property
    def usable(self) -> bool:
        """False when full, or in a forked child, where the lock may be held for ever."""
        return len(self._keys) < CAPACITY and self._process == os.getpid()

    def identify(self, texts: Sequence[str], scan: Scan) -> tuple[Array, WordFacts]:
        """Each token's row, and arrays that hold at least those rows."""
        ids = self._find(scan.keys)
        unknown = (ids < 0).nonzero()[0]
        if len(unknown):
            keys = scan.keys[unknown]
            new = unknown[_one_of_each(keys)]
            if len(self._keys) + len(new) > _FEW_WORDS and common_words.serves(self._resources):
                common = common_words.load_common_words()
                rows = find_all(common.table, scan.keys[new])
                self._add(scan.keys[new], common.facts, rows)
                new = new[rows < 0]
            for start in range(0, len(new), _WORDS_AT_ONCE):
                tokens = new[start : start + _WORDS_AT_ONCE]
                written = written_words(texts, scan, tokens)
                facts = describe_words(written, self._resources, self._vocabulary)
                self._add(scan.keys[tokens], facts, np.arange(len(tokens)))
            ids[unknown] = self._find(keys)
        return ids, self._facts

    def _find(self, keys: Array) -> Array:
        with self._lock:
            return find_all(self._table, keys)

    def _add(self, keys: Array, facts: WordFacts, rows: Array) -> None:
        """`rows` has each key's row of `facts`, or -1."""
        with self._lock:
            # Another thread may have met some of them too.
            new = (rows >= 0) & (find_all(self._table, keys) < 0)
            keys, rows, count, known = keys[new], rows[new], len(self._keys), self._facts
            closely, concepts = self._resources.close_reading, np.arange(len(facts.concepts))
            known = WordFacts(
                _written_at(known.words, count, facts.words, rows),
                _written_at(known.units, count, facts.units, rows),
                _written_at(known.concepts, self._concept_count, facts.concepts, concepts),
                _written_at(
                    known.pieces, count * closely, facts.pieces, rows[: len(rows) * closely]
                ),
            )
            words = known.words[count : count + len(rows)]
            words["word"] = np.arange(count, count + len(rows))
            words["rarity"] = self._vocabulary.rarity(words["key"])
            for bound in ("offers", "wants", "end") if len(concepts) else ():
                words[bound] += self._concept_count
            self._facts, self._concept_count = known, self._concept_count + len(concepts)
            self._keys = np.concatenate([self._keys, keys])
            if spare_room(self._table) < len(keys):
                self._table = key_table(self._keys)
            else:
                add_all(self._table, keys)


def _one_of_each(keys: Array) -> Array:
    """A place for each distinct key."""
    numbers = add_all(empty_table(len(keys)), keys)
    places = np.empty(numbers.max() + 1, np.int64)
    places[numbers] = np.arange(len(keys))
    return places


def _reserved(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """An array whose memory is claimed only as rows are written, at first in small pages.

    Huge ones spare a large job many faults, but a virtual machine may take milliseconds for each.
    """
    memory = mmap.mmap(-1, math.prod(shape) * dtype.itemsize + 1, access=mmap.ACCESS_COPY)
    with suppress(AttributeError, OSError, ValueError):
        memory.madvise(mmap.MADV_HUGEPAGE, _IN_SMALL_PAGES)
    return np.ndarray(shape, dtype, memory)


def _written_at(array: Array, start: int, source: Array, rows: Array) -> Array:
    """`array` with these rows of `source` from `start` on, or a longer copy if need be."""
    if start + len(rows) > len(array):
        longer = _reserved((2 * (start + len(rows)), *array.shape[1:]), array.dtype)
        longer[:start] = array[:start]
        array = longer
    # In its usual mode, `take` would fill a copy first.
    as_bytes(source).take(rows, 0, as_bytes(array)[start : start + len(rows)], mode="clip")
    return array
