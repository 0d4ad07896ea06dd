"""From one list of records, or two, to a model: which pairs to learn from, and what may cross."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.english.records import DECISIVE_HEADINGS
from latalign.errors import InputError
from latalign.files.names import mentions
from latalign.learning.trainer import train
from latalign.matching.records.choosing import choose_aspects, names_companies
from latalign.matching.records.columns import WORDY, Frequencies, Records, by_field
from latalign.matching.records.comparer import Comparer
from latalign.matching.records.estimation import Estimator
from latalign.matching.records.index import RecordIndex
from latalign.matching.records.kinds import Aspect
from latalign.matching.records.weights import Weights
from latalign.pairs.dataset import Pairs
from latalign.pairs.fields import Fields
from latalign.progress import Progress

MOST_FIELDS = 100

_RECORDS_EXAMINED = 2000
_MOST_ROWS, _NEIGHBOURS, _RANDOM_PAIRS = 8000, 20, 30_000
_ROUNDS, _PAIRS_RETURNED = 10, 300
_COPIES, _ODDS_OF_A_COPY = 300, 1.0
_MAY_CROSS = ("given name", "family name", "word", "phone", "email", *WORDY)
_SHARE_THAT_CROSS = 0.0005


class Learned(NamedTuple):
    comparer: Comparer
    weights: Weights
    trusted: int
    """How many of the pairs that it learned from it takes for the same thing."""
    examples: Pairs
    """A few of the rows with their nearest."""


def learn(fields: Fields, lists: Sequence[Sequence[str]], progress: Progress) -> Learned:
    """From the records of one list, to find its duplicates, or of two, to find partners."""
    if len(fields) > MOST_FIELDS:
        raise InputError(
            f"the records have {len(fields):,} fields and the limit is {MOST_FIELDS}; "
            "choose some with --text (text=)"
        )
    progress("reading records", 0, 2)
    some = [text for own in lists for text in own[:: 1 + len(own) // _RECORDS_EXAMINED]]
    columns = by_field(some, len(fields))
    aspects = choose_aspects(fields, columns, len(lists))
    records = [Records(aspects, by_field(own, len(fields))) for own in lists]
    of_firms = any(aspect.kind == "organisation" for aspect in aspects)
    sides = zip(*(own.aspects for own in records), strict=True)
    frequencies = [Frequencies.counted(own, of_firms) for own in sides]
    progress("reading records", 1, 2)
    i, j, stands_for = _pairs(records[0], records[-1])
    near = stands_for == 1
    crossings = _crossings(aspects, records[0], i[near], records[-1], j[near])
    comparer = Comparer(fields, aspects, frequencies, crossings)
    read = [comparer.side(own) for own in records]
    links = comparer.link(read[0], i, read[-1], j)
    decisive = [
        kind in ("date", "identifier") and mentions(fields[field], DECISIVE_HEADINGS)
        for field, kind, *_ in aspects
    ]
    # The branches of a chain are places, and each has one address.
    may_move = "given name" in comparer.kinds or any(
        kind == "organisation" and names_companies(fields[field], columns[field])
        for field, kind, *_ in aspects
    )
    estimator = Estimator(comparer.kinds, links, stands_for, decisive, may_move)
    weights = train(estimator, epochs=_ROUNDS, seed=0, progress=progress).learned
    # With one or two columns and few duplicates, EM takes even copies for chance.
    rows = np.arange(0, len(records[0]), 1 + len(records[0]) // _COPIES)
    copies = weights.weigh(comparer.kinds, comparer.link(read[0], rows, read[0], rows)).links
    filled = np.count_nonzero(copies, axis=0)
    weakest = copies.sum(axis=0)[filled >= np.median(filled)].min()
    lack = max(_ODDS_OF_A_COPY - weights.prior - weakest, 0)
    weights = weights._replace(exact=weights.exact + lack / len(fields))
    sure = np.column_stack([i, j])[weights.weigh(comparer.kinds, links).odds > 0]
    # Within one list a pair may have been found from both ends.
    trusted = len(np.unique(np.sort(sure) if len(lists) == 1 else sure, axis=0))
    shown = np.unique(i[near], return_index=True)[1][:_PAIRS_RETURNED]
    met = Pairs([lists[0][k] for k in i[shown]], [lists[-1][k] for k in j[shown]])
    return Learned(comparer, weights, trusted, met)


def _pairs(a: Records, b: Records) -> tuple[Array, Array, Array]:
    """Some rows with their nearest, and with others at random, each of which stands for many."""
    random, alone = np.random.default_rng(0), a is b
    rows = np.sort(random.permutation(len(a))[:_MOST_ROWS])
    groups = np.arange(len(a), dtype=np.int32) if alone else None
    i, j = RecordIndex(b, len(a)).nearest(a, rows, _NEIGHBOURS, groups).pairs(rows)
    drawn = random.choice(count := len(rows) * len(b), min(count, _RANDOM_PAIRS), replace=False)
    x, y = rows[drawn // len(b)], drawn % len(b)
    far = ~np.isin(x * len(b) + y, i * len(b) + j) & ((x != y) | (not alone))
    each = (count - len(rows) * alone - len(i)) / max(far.sum(), 1)
    stands_for = np.concatenate([np.ones(len(i)), np.full(far.sum(), each)])
    return np.concatenate([i, x[far]]), np.concatenate([j, y[far]]), stands_for


def _crossings(
    aspects: Sequence[Aspect], a: Records, i: Array, b: Records, j: Array
) -> list[tuple[int, int]]:
    """The aspects whose values are often found in each other's place. Names always may be."""
    ours, theirs = (
        [own.hashes[own.of_row[rows]] for own in side.aspects] for side, rows in ((a, i), (b, j))
    )
    found = []
    for p, q in combinations([k for k, own in enumerate(aspects) if own.kind in _MAY_CROSS], 2):
        crossed = sum(((ours[s] == theirs[t]) & (ours[s] != 0)).sum() for s, t in ((p, q), (q, p)))
        are_names = {aspects[p].kind, aspects[q].kind} == {"given name", "family name"}
        if are_names or crossed > 2 * _SHARE_THAT_CROSS * len(i):
            found.append((p, q))
    return found
