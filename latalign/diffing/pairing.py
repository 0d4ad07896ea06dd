"""Which sentences of two versions are partners, allowing moves, splits and merges."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from latalign.alignment.assignment import NULL, best_matching
from latalign.arrays import Array
from latalign.diffing.likeness import Likeness
from latalign.diffing.wording import wording
from latalign.documents.document import Sentence

# How alike partners must be: far from where their neighbours went, and just between them.
_LEAST_FAR, _LEAST_NEAR = 0.4, 0.2
_ROUNDS, _REACH = 3, 3
_RIVAL_MARGIN = 0.25
_SOLVED_AT_ONCE = 400
_LEAST_GROWTH, _LEAST_GROWN, _MOST_PARTS = 0.1, 0.5, 12
_PLACING_ROLES = ("row", "column", "record")


class Group(NamedTuple):
    """Sentences of the old version and their partners. One side may be empty."""

    old: range
    new: range
    moved: bool = False


def pair_sentences(old: Sequence[Sentence], new: Sequence[Sentence]) -> list[Group]:
    """Groups that hold every sentence once, in the order of the new version."""
    # A cell or a field is known as much by its place as by what it holds.
    texts = [sentence.text for sentence in (*old, *new)]
    places = [_place(sentence) for sentence in (*old, *new)]
    keys = [(wording(text).lower(), place) for text, place in zip(texts, places, strict=True)]
    partners = np.full(len(old), NULL)
    _pair_identical(keys, partners, equally_many=True)
    # A place that each version has once, such as a row and a column, holds partners.
    uses = Counter(places)
    _pair_identical([x if x and uses[x] == 2 else k for k, x in enumerate(places)], partners, True)
    if np.sum(partners != NULL) == max(len(old), len(new)) or not (old and new):
        return _in_order(_runs(partners), len(old), len(new))
    likeness = Likeness(texts + places)
    _pair_alike(likeness, partners, np.array(list(map(bool, places))))
    _pair_identical(keys, partners, equally_many=False)
    runs = _runs(partners)
    _grow(likeness, runs, len(old), np.array([s.kind != "heading" for s in (*old, *new)]))
    return _in_order(runs, len(old), len(new))


def _place(sentence: Sentence) -> str:
    names = [c.text for c in sentence.context if c.role in _PLACING_ROLES]
    if sentence.kind == "field":
        names.append(sentence.text.partition(": ")[0])
    return " ".join(names)


def _pair_identical(keys: Sequence[Hashable], partners: Array, equally_many: bool) -> None:
    """Pair the first with the first, and so on. New sentences are counted on from the old."""
    count, taken = len(partners), set(partners.tolist())
    uses: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for k, key in enumerate(keys):
        if partners[k] == NULL if k < count else k not in taken:
            uses[key][k >= count].append(k)
    for olds, news in uses.values():
        if len(olds) == len(news) or not equally_many:
            partners[olds[: len(news)]] = news[: len(olds)]


def _pair_alike(likeness: Likeness, partners: Array, has_place: Array) -> None:
    """Solve an assignment, and again with a gain for staying among the neighbours' partners."""
    count, total = len(partners), len(has_place)
    free = np.r_[partners == NULL, np.ones(total - count, bool)]
    free[partners[partners != NULL]] = False
    olds = np.flatnonzero(free[:count])
    pairs, alike = np.zeros((0, 2), int), np.zeros(0)
    proposed = likeness.proposed(free, count)
    for number in range(_ROUNDS):
        expected = _expected(partners, total)
        news = (expected[olds, :, None] + np.arange(-_REACH, _REACH + 1)).clip(count, total - 1)
        near = np.c_[np.repeat(olds, 2 * (2 * _REACH + 1)), news.ravel()][free[news.ravel()]]
        codes = np.setdiff1d(np.r_[near, proposed] @ [total, 1], pairs @ [total, 1])
        fresh = np.c_[codes // total, codes % total]
        pairs, alike = np.r_[pairs, fresh], np.r_[alike, _alike(likeness, fresh, has_place)]
        nearness = (0.6 ** abs(expected[pairs[:, 0]] - pairs[:, 1:]).clip(0, 50)).mean(1)
        # At first the neighbours may be far off, and only settle ties.
        trust = 1 if number else 0.2
        partners[olds] = NULL
        _assign(pairs, alike - _LEAST_FAR + trust * nearness * (_LEAST_FAR - _LEAST_NEAR), partners)


def _expected(partners: Array, total: int) -> Array:
    """Where each sentence's partner would be, by the nearest pair before it and that after it."""
    count = len(partners)
    paired = np.r_[-1, np.flatnonzero(partners != NULL), count]
    shifts = np.r_[count - 1, partners[partners != NULL], total] - paired
    own = np.arange(count)
    before, after = np.searchsorted(paired, own) - 1, np.searchsorted(paired, own, "right")
    return np.asarray(own[:, None] + np.c_[shifts[before], shifts[after]])


def _alike(likeness: Likeness, pairs: Array, has_place: Array) -> Array:
    alike = likeness.between(pairs[:, :1] + [0, 1], pairs[:, 1:] + [0, 1])
    placed = has_place[pairs].all(1)
    places = pairs[placed] + len(has_place)
    same_place = likeness.between(places[:, :1] + [0, 1], places[:, 1:] + [0, 1])
    alike[placed] = 0.25 * alike[placed] + 0.75 * same_place**3
    return alike


def _assign(pairs: Array, gains: Array, partners: Array) -> None:
    """Sentences that vie for the same partners are solved together, a few hundred at a time."""
    best = np.zeros(pairs.max(initial=0) + 1)
    np.maximum.at(best, pairs[:, 1], gains)
    kept = (gains > 0) & (gains > best[pairs[:, 1]] - _RIVAL_MARGIN)
    graph = sparse.csr_array((gains[kept], tuple(pairs[kept].T)), (len(best), len(best)))
    rivals = connected_components(graph, directed=False)[1]
    olds = np.unique(pairs[kept, 0])
    olds, taken = olds[np.argsort(rivals[olds], kind="stable")], np.zeros(len(best), bool)
    for at in range(0, len(olds), _SOLVED_AT_ONCE):
        rows = graph[olds[at : at + _SOLVED_AT_ONCE]]
        news = np.unique(rows.indices[~taken[rows.indices]])
        chosen = np.r_[news, NULL][best_matching(rows[:, news].toarray())]
        partners[olds[at : at + _SOLVED_AT_ONCE]] = chosen
        taken[chosen[chosen != NULL]] = True


def _runs(partners: Array) -> Array:
    """(pair, side, start or stop)"""
    olds = np.flatnonzero(partners != NULL)
    return np.asarray(np.c_[olds, partners[olds]][:, :, None] + [0, 1])


def _grow(likeness: Likeness, runs: Array, count: int, is_prose: Array) -> None:
    """Let a pair take in a sentence left over beside it, as long as that makes it more alike."""
    free = np.r_[np.ones(len(is_prose), bool), False]
    free[runs[:, :, 0]] = False
    growing = np.arange(len(runs))
    for _ in range(_MOST_PARTS - 1):
        tried, side, end = np.array(list(product(growing, (0, 1), (0, 1))), int).reshape(-1, 3).T
        beside = runs[tried, side, end] + end - 1
        is_single = np.diff(runs[tried, 1 - side])[:, 0] == 1
        possible = free[beside] & ((beside >= count) == side) & is_single
        tried, side, end, beside = np.c_[tried, side, end, beside][possible].T
        grown = runs[tried]
        grown[np.arange(len(tried)), side, end] += 2 * end - 1
        before = likeness.between(runs[tried, 0], runs[tried, 1])
        after = likeness.between(grown[:, 0], grown[:, 1])
        # A heading is joined to other words only if a line break had parted them.
        least = np.where(is_prose[np.c_[runs[tried, :, 0], beside]].all(1), _LEAST_GROWN, 0.99)
        gains = (after - before) / (1.01 - before) * (after > least)
        changed = set()
        for k in np.argsort(-gains, kind="stable")[: np.sum(gains > _LEAST_GROWTH)]:
            if free[beside[k]] and tried[k] not in changed:
                runs[tried[k]], free[beside[k]] = grown[k], False
                changed.add(tried[k])
        growing = np.array(sorted(changed), int)


def _in_order(runs: Array, count: int, new_count: int) -> list[Group]:
    """With the sentences left over: each removed one after the partner of the one before it."""
    runs = runs - [[0], [count]]
    stayed = _longest_rising(runs[:, 1, 0].tolist())
    placed, done = [], 0
    after = (-1, 0)
    is_added = np.ones(new_count, bool)
    for k, (old, new) in enumerate([*runs.tolist(), [(count, count), (0, 0)]]):
        placed += [((*after, i), Group(range(i, i + 1), range(0))) for i in range(done, old[0])]
        if old[0] < old[1]:
            placed.append(((new[0], 0, 0), Group(range(*old), range(*new), k not in stayed)))
            is_added[slice(*new)] = False
        done, after = old[1], (new[0], 1) if k in stayed else after
    added = np.flatnonzero(is_added).tolist()
    placed += [((j, 0, 0), Group(range(0), range(j, j + 1))) for j in added]
    return [group for _, group in sorted(placed, key=lambda entry: entry[0])]


def _longest_rising(values: list[int]) -> set[int]:
    """The indices of a longest increasing subsequence."""
    ends: list[int] = []
    before = []
    for k, value in enumerate(values):
        length = bisect_left(ends, value, key=values.__getitem__)
        before.append(ends[length - 1] if length else NULL)
        ends[length : length + 1] = [k]
    found, k = set(), ends[-1] if ends else NULL
    while k != NULL:
        found.add(k)
        k = before[k]
    return found
