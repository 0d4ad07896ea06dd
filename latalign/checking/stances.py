"""What the tables of stances and of wordings say of each token."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking.wordings import MOST_MEANINGS, Wordings, phrase_keys, phrases_in
from latalign.compiled import kernel
from latalign.english.stances import RIVAL_STANCES, STANCES
from latalign.hashing import KeyTable, key_table
from latalign.reading.reader import Reader
from latalign.text.scanner import Scan

BIT = {name: 1 << place for place, name in enumerate(STANCES)}

STANCE = np.dtype(
    [
        ("own", np.int32),
        ("opposed", np.int32),  # those that its own rule out
        ("stem", np.int64),
        ("figure", np.float64),  # as written, without its unit; NaN unless it is a number
        ("meanings", np.int32, MOST_MEANINGS),  # in the table of wordings
    ]
)

_LONGEST_PHRASE = 3


class _Listed(NamedTuple):
    phrases: KeyTable
    bits: Array
    opposed: Array


class Stances(NamedTuple):
    written: Array
    """A `STANCE` for each token as written."""
    joined: Array
    """And for each that was aligned, which may be several in one."""
    places: Array
    """For each as written, the one that it is part of."""


def read_stances(
    reader: Reader, wordings: Wordings, texts: Sequence[str], written: Scan, covers: Array
) -> Stances:
    ids, facts = reader.identify(texts, written)
    found = Stances(np.zeros(len(ids), STANCE), np.empty(len(covers), STANCE), np.empty_like(ids))
    forms, stems = facts.words["key"][ids], facts.words["stem"][ids]
    found.written["stem"], found.written["figure"] = stems, facts.words["value"][ids]
    stances = phrases_in(_listed().phrases, forms, written.first, _LONGEST_PHRASE)
    worded = phrases_in(wordings.phrases, stems, written.first, _LONGEST_PHRASE)
    _look_up(_listed(), stances, wordings.meanings, worded, found.written)
    _join(covers, found)
    return found


@kernel
def _join(covers: Array, stances: Stances) -> None:
    """Of several tokens in one, the stance is that of the figure, and the word that of the unit."""
    for k in range(len(covers)):
        figure = first = covers[k, 0]
        for token in range(covers[k, 1], first - 1, -1):
            stances.places[token] = k
            figure = figure if math.isnan(stances.written[token].figure) else token
        stances.joined[k] = stances.written[figure]
        found, last = stances.joined[k], stances.written[covers[k, 1]]
        # The "over" of "over 5 kg".
        found.own, found.stem = found.own | stances.written[first].own, last.stem
        for place in range(MOST_MEANINGS):
            found.meanings[place] = last.meanings[place]


@kernel
def _look_up(listed: _Listed, stances: Array, meanings: Array, worded: Array, found: Array) -> None:
    """A phrase's stance and meanings replace those of its words."""
    for k in range(len(found)):
        for n in range(_LONGEST_PHRASE):
            stance, wording = stances[k, n], worded[k, n]
            for x in found[k : k + n + 1]:
                if stance >= 0 and (n > 0 or x.own == 0):
                    x.own, x.opposed = listed.bits[stance], listed.opposed[stance]
                if wording >= 0 and (n > 0 or x.meanings[0] == 0):
                    for place in range(MOST_MEANINGS):
                        x.meanings[place] = meanings[wording, place]


@cache
def _listed() -> _Listed:
    by_key: dict[int, int] = {}
    for name, phrases in STANCES.items():
        for key in phrase_keys([phrase.split() for phrase in phrases]):
            by_key[key] = by_key.get(key, 0) | BIT[name]
    bits = np.array(list(by_key.values()))
    opposed = np.zeros_like(bits)
    for group in (sum(map(BIT.__getitem__, names)) for names in RIVAL_STANCES):
        opposed |= np.where(bits & group, group & ~bits, 0)
    return _Listed(key_table(np.array(list(by_key), np.int64)), bits, opposed)
