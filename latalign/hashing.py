"""64-bit keys of strings, and a hash table of them that compiled code can read and extend."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined, kernel
from latalign.compiled.prefetch import prefetch

# Saved models depend on these: keys seed the vectors of numbers and order a symmetric pair.
_MULTIPLIER = -7046029254386353131
SEED = 2685821657736338717

_LOOK_AHEAD = 16
_SLOT = np.dtype([("key", np.int64), ("index", np.int64)])


class Strings(NamedTuple):
    """Many strings as one run of code points; string k is chars[bounds[k]:bounds[k + 1]]."""

    chars: Array
    bounds: Array


def pack(strings: Sequence[str] | Strings, lengths: Array | None = None) -> Strings:
    if isinstance(strings, Strings):
        return strings
    if lengths is None:
        lengths = np.fromiter(map(len, strings), np.int64, len(strings))
    bounds = np.zeros(len(strings) + 1, np.int64)
    lengths.cumsum(out=bounds[1:])
    encoded = "".join(strings).encode("utf-32-le", "surrogatepass")
    return Strings(np.frombuffer(encoded, np.uint32), bounds)


@inlined
def mix(key: int, value: int) -> int:
    mixed = (key ^ value) * _MULTIPLIER
    return mixed ^ ((mixed >> 32) & 0xFFFFFFFF)


@inlined
def span_key(chars: Array, start: int, end: int) -> int:
    key = SEED
    for position in range(start, end):
        key = mix(key, chars[position])
    return key


@kernel
def _fill_keys(strings: Strings, keys: Array) -> None:
    for k in range(len(keys)):
        keys[k] = span_key(strings.chars, strings.bounds[k], strings.bounds[k + 1])


def string_keys(strings: Sequence[str] | Strings) -> Array:
    packed = pack(strings)
    keys = np.empty(len(packed.bounds) - 1, np.int64)
    _fill_keys(packed, keys)
    return keys


class KeyTable(NamedTuple):
    """Numbers distinct keys 0, 1, 2... in order of arrival. Never more than half full."""

    slots: Array
    used: Array


@inlined
def _slot(table: KeyTable, key: int) -> int:
    mask = len(table.slots) - 1
    slot = key & mask
    while table.slots[slot].index >= 0 and table.slots[slot].key != key:
        slot = (slot + 1) & mask
    return slot


@inlined
def find(table: KeyTable, key: int) -> int:
    """The key's number, or -1."""
    index: int = table.slots[_slot(table, key)].index
    return index


@inlined
def prefetch_key(table: KeyTable, key: int) -> None:
    """Say that the key will soon be looked for."""
    prefetch(table.slots, key & (len(table.slots) - 1))


@inlined
def intern(table: KeyTable, key: int) -> int:
    """The key's number, adding it if it is new. The caller has made room."""
    slot = table.slots[_slot(table, key)]
    if slot.index < 0:
        slot.key = key
        slot.index = table.used[0]
        table.used[0] += 1
    index: int = slot.index
    return index


@kernel
def _number_keys(table: KeyTable, keys: Array, add: bool, numbers: Array) -> None:
    for k in range(len(keys)):
        if k + _LOOK_AHEAD < len(keys):
            prefetch_key(table, keys[k + _LOOK_AHEAD])
        numbers[k] = intern(table, keys[k]) if add else find(table, keys[k])


def find_all(table: KeyTable, keys: Array) -> Array:
    numbers = np.empty(len(keys), np.int32)
    _number_keys(table, keys, False, numbers)
    return numbers


def empty_table(room: int) -> KeyTable:
    slots = np.full(2 << (2 * room + 1).bit_length(), -1, np.int64).view(_SLOT)
    return KeyTable(slots, np.zeros(1, np.int64))


def key_table(keys: Array, room: int = 0) -> KeyTable:
    """A table of distinct `keys`, with room for that many more."""
    table = empty_table(len(keys) + room)
    add_all(table, keys)
    return table


def add_all(table: KeyTable, keys: Array) -> Array:
    """The keys' numbers."""
    if len(keys) > spare_room(table):
        raise OverflowError("the key table is full")
    numbers = np.empty(len(keys), np.int32)
    _number_keys(table, np.ascontiguousarray(keys), True, numbers)
    return numbers


def spare_room(table: KeyTable) -> int:
    return len(table.slots) // 2 - int(table.used[0])


class WordNumbers:
    """A number for each of some words and 0 for any other, to be looked up by many keys at once."""

    def __init__(self, numbers: Mapping[str, int]) -> None:
        self._table = key_table(string_keys(list(numbers)))
        self._numbers = np.array([*numbers.values(), 0])

    def __getitem__(self, keys: Array) -> Array:
        return self._numbers[find_all(self._table, np.ascontiguousarray(keys))]
