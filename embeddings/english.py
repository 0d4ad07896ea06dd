"""What the package itself knows of English words, with no download.

The table is derived from WordNet and PPDB by `recipes.english`; `english.NOTICE` has their
terms. Saved models depend on it, so it never changes: a better one gets a new name.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined

TABLE_FILE = Path(__file__).with_name("english.npz")

NOUN, VERB, MODIFIER, INFINITIVE, ORDINARY, REAL = (1 << bit for bit in range(6))
"""A form's likeliest part of speech; whether it can follow "to" as a verb; whether it is more than
a name; and whether it is too well known to be taken for a slip or an abbreviation."""

_SHORT = (1 << 32) - 1


class Relations(NamedTuple):
    """Lemmas are numbered from 1, the commonest first. Each lists those before it that it has to
    do with: `partners[first[k]:first[k + 1]]`, in order, and in `bits` how."""

    first: Array
    partners: Array
    bits: Array


NO_RELATIONS = Relations(np.zeros(0, np.int32), np.zeros(0, np.uint16), np.zeros(0, np.uint16))


class English(NamedTuple):
    keys: Array
    """The `short_keys` of all known forms, sorted. `lemmas` and `flags` are in their order."""
    lemmas: Array
    flags: Array
    british: Array
    """The sorted keys of spellings for which `american` has another."""
    american: Array
    relations: Relations
    partner_signs: Array
    """For each lemma, bit `k % 64` is set for itself and for each lemma k that it lists."""


def short_keys(keys: Array) -> Array:
    return keys.astype(np.uint32)


@inlined
def place_of(ordered: Array, wanted: int) -> int:
    """Where it is, or -1. The search has no branch that depends on what it finds."""
    low, count = 0, len(ordered)
    while count > 1:
        half = count >> 1
        low, count = low + half * (ordered[low + half] <= wanted), count - half
    return low if count and ordered[low] == wanted else -1


@inlined
def look_up(english: English, key: int) -> tuple[int, int]:
    """The lemma and flags of the form with this key, which are 0 for an unknown word."""
    place = place_of(english.keys, key & _SHORT)
    return (int(english.lemmas[place]), int(english.flags[place])) if place >= 0 else (0, 0)


@inlined
def american(english: English, key: int) -> int:
    """The short key of the form's American spelling."""
    place = place_of(english.british, key & _SHORT)
    return int(english.american[place]) if place >= 0 else key & _SHORT


@cache
def load_english() -> English:
    with np.load(TABLE_FILE) as saved:
        relations = Relations(*(saved[name] for name in Relations._fields))
        stored = [saved[name] for name in English._fields[:-2]]
    return English._make([*stored, relations, _partner_signs(relations)])


def _partner_signs(relations: Relations) -> Array:
    first = relations.first
    signs = np.left_shift(1, np.arange(len(first) - 1) & 63, dtype=np.int64)
    listing = np.flatnonzero(np.diff(first))
    signs[listing] |= np.bitwise_or.reduceat(signs.take(relations.partners), first[listing])
    return np.asarray(signs)
