"""Finds which words of a pair are related, by a hash join on the concepts that they share."""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.compiled import inlined, subroutine
from latalign.hashing import mix
from latalign.reading.layouts import HYPERNYM, HYPONYM, MOST_OFFERS, Pair

_BUCKETS = 2048
_OFFER = np.dtype([("key", np.int64), ("token", np.int32), ("next", np.int32)])


class Join(NamedTuple):
    """Scratch space: a chain of offers for each bucket."""

    heads: Array
    offers: Array


def new_join(tokens: int) -> Join:
    return Join(np.full(_BUCKETS, -1, np.int32), np.empty(tokens * MOST_OFFERS, _OFFER))


@inlined
def _bucket(key: int) -> int:
    return mix(key, 0) & (_BUCKETS - 1)


@subroutine
def relate_words(pair: Pair, concepts: Array, join: Join) -> None:
    count = 0
    for k in range(pair.n + pair.m):
        for c in range(pair.tokens[k].offers, pair.tokens[k].wants):
            offer, bucket = join.offers[count], _bucket(concepts[c].key)
            offer.key, offer.token, offer.next = concepts[c].key, k, join.heads[bucket]
            join.heads[bucket] = count
            count += 1
    for k in range(pair.n + pair.m):
        for c in range(pair.tokens[k].wants, pair.tokens[k].end):
            found = join.heads[_bucket(concepts[c].key)]
            while found >= 0:
                if join.offers[found].key == concepts[c].key:
                    _relate(pair, k, join.offers[found].token, concepts[c].relation)
                found = join.offers[found].next
    for c in range(count):
        join.heads[_bucket(join.offers[c].key)] = -1


@inlined
def _relate(pair: Pair, wanting: int, offering: int, relation: int) -> None:
    if wanting < pair.n <= offering:
        pair.cells[wanting * pair.m + offering - pair.n].relations |= relation
    elif offering < pair.n <= wanting:
        seen_from_a = HYPONYM if relation == HYPERNYM else relation
        pair.cells[offering * pair.m + wanting - pair.n].relations |= seen_from_a
