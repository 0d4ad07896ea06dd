"""Lists and word indexes packed into flat arrays, which are usable as soon as they are mapped."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from zlib import crc32

import numpy as np

from latalign.arrays import Array


class PackedLists:
    """Numbered lists of integers."""

    def __init__(self, arrays: Mapping[str, Array], name: str) -> None:
        # A memoryview hands out Python integers several times faster than an array does.
        self._starts = arrays[f"{name}.starts"].data
        self._items = arrays[f"{name}.items"].data

    def __getitem__(self, number: int) -> list[int]:
        return self._items[self._starts[number] : self._starts[number + 1]].tolist()


class WordIndex:
    """Numbered words, with a hash table from a word to its number."""

    def __init__(self, arrays: Mapping[str, Array], name: str) -> None:
        self._starts = arrays[f"{name}.starts"].data
        self._text = arrays[f"{name}.text"].data
        self._buckets = PackedLists(arrays, f"{name}.buckets")
        self._size = len(self._starts) - 1

    def __len__(self) -> int:
        return self._size

    def spell(self, numbers: Iterable[int]) -> tuple[str, ...]:
        text, starts = self._text, self._starts
        return tuple([str(text[starts[n] : starts[n + 1]], "utf-8") for n in numbers])

    def find(self, word: str) -> int:
        """The word's number, or -1."""
        key = word.encode(errors="surrogatepass")
        for number in self._buckets[crc32(key) % (self._size + 1)]:
            if self._text[self._starts[number] : self._starts[number + 1]] == key:
                return number
        return -1


def pack_lists(name: str, lists: Sequence[Sequence[int]]) -> dict[str, Array]:
    return {
        f"{name}.starts": _starts([len(items) for items in lists]),
        f"{name}.items": np.fromiter(chain.from_iterable(lists), np.int32),
    }


def pack_words(name: str, words: Sequence[str]) -> dict[str, Array]:
    keys = [word.encode() for word in words]
    buckets = np.fromiter(map(crc32, keys), np.int64) % (len(keys) + 1)
    return {
        f"{name}.starts": _starts([len(key) for key in keys]),
        f"{name}.text": np.frombuffer(b"".join(keys), np.uint8),
        f"{name}.buckets.starts": _starts(np.bincount(buckets, minlength=len(keys) + 1)),
        f"{name}.buckets.items": np.argsort(buckets, kind="stable").astype(np.int32),
    }


def _starts(lengths: Sequence[int] | Array) -> Array:
    starts = np.zeros(len(lengths) + 1, np.uint32)
    starts[1:] = np.cumsum(lengths)
    return starts
