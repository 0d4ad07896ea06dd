"""Dividing labelled pairs so that the parts look alike and do not leak into one another."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError, warn
from latalign.pairs.dataset import Dataset, Pairs, Splits
from latalign.pairs.references import question_of

LARGEST_REFIT = 20_000
"""Up to this many pairs, an aligner that split off its own dev set then learns again from all."""

_DEV_SHARE, _LARGEST_DEV = 0.15, 5000
_FEWEST_DEV_PAIRS = 8
_FEWEST_DEV_QUERIES = 2
_SCORE_STRATA = 5


def hold_out(data: Dataset, seed: int) -> tuple[Dataset, Dataset | None]:
    """Split off a stratified dev set, by query for ranking; None if too few can be spared."""
    share = min(_DEV_SHARE, _LARGEST_DEV / max(len(data), 1))
    if len(data) * share < _FEWEST_DEV_PAIRS:
        return data, None
    units = _Units(data)
    groups = units.groups(largest=len(units) * share / 2)
    held = units.deal(groups, (1 - share, share), seed) == 1
    # Training must see every class, however rare.
    lost = ~np.isin(units.strata, units.strata[~held])
    held &= ~np.isin(groups, groups[lost])
    rows = held[units.of_row]
    too_few_queries = data.target.kind == "ranking" and (
        units.strata[held].sum() < _FEWEST_DEV_QUERIES
    )
    if too_few_queries or rows.sum() < _FEWEST_DEV_PAIRS / 2:
        return data, None
    return data.take(np.flatnonzero(~rows)), data.take(np.flatnonzero(rows))


def folds(data: Dataset, k: int, seed: int) -> list[Array]:
    """The held-out rows of `k` stratified folds, which part shared texts only if they must."""
    units = _Units(data)
    if not 2 <= k <= len(units):
        what = "queries" if data.target.kind == "ranking" else "pairs"
        raise InputError(
            f"cannot make {k} folds of {len(units)} {what}: "
            f"there must be at least 2 folds, and no more folds than {what}"
        )
    groups = units.groups(largest=1.5 * len(units) / k)
    if groups.max() + 1 < k:
        groups = units.groups(largest=len(units) / k)
    fold = units.deal(groups, [1 / k] * k, seed)[units.of_row]
    return [np.flatnonzero(fold == index) for index in range(k)]


def sample(data: Dataset, n: int, seed: int) -> Dataset:
    """`n` pairs at random: classes in proportion, and for ranking query after query.

    For one seed, a smaller sample is part of every larger one.
    """
    if n < 1:
        raise InputError(f"a sample needs at least 1 pair, not {n}")
    if n >= len(data):
        return data
    random = np.random.default_rng(seed)
    order = random.permutation(len(data))
    if data.target.kind == "classification":
        order = order[np.argsort(_place_in_class(data.labels[order]), kind="stable")]
    elif data.target.kind == "ranking":
        queries, relevant = query_numbers(data), data.labels > 0
        # Only a query with both labels teaches a ranker anything, so these are drawn first.
        informative = _has_both_labels(queries, relevant)[queries[order]]
        turn = random.permutation(queries.max() + 1)[queries[order]]
        within = _place_in_class(2 * queries[order] + relevant[order])
        order = order[np.lexsort((within, turn, ~informative))]
    return data.take(np.sort(order[:n]))


def warn_of_overlap(splits: Splits) -> None:
    """Count the pairs that are training pairs too, up to case, spacing and, if symmetric, order."""
    symmetric = splits.train.target.symmetric
    for name, data in (("dev", splits.dev), ("test", splits.test)):
        if data is not None:
            wanted = Counter(pair_keys(data.pairs, symmetric))
            if count := sum(wanted.pop(k, 0) for k in pair_keys(splits.train.pairs, symmetric)):
                warn(
                    f"overlap: {count:,} of the {len(data):,} {name} pairs are also training "
                    f"pairs, which can flatter the {name} figures"
                )


def query_numbers(data: Dataset) -> Array:
    """Each row's query, numbered from 0. Without ids, rows with one first text are a query."""
    if data.queries is None:
        return _numbered(data.pairs.a)
    return np.unique(data.queries, return_inverse=True)[1]


class _Units:
    """What a split may not divide: a query for ranking, otherwise a pair."""

    def __init__(self, data: Dataset) -> None:
        if data.target.kind == "ranking":
            self.of_row = query_numbers(data)
            self.strata = _has_both_labels(self.of_row, data.labels > 0).astype(np.int64)
            first_rows = np.unique(self.of_row, return_index=True)[1]
            self._a = self._b = _numbered(_key(data.pairs.a[row]) for row in first_rows)
        else:
            self.of_row = np.arange(len(data))
            self.strata = _strata(data)
            texts = _numbered(map(_key, [*data.pairs.a, *data.pairs.b]))
            self._a, self._b = texts[: len(data)], texts[len(data) :]
            if data.pairs.are_graded:
                # Answers such as "no idea" recur, but it is the question that must stay unseen.
                self._a = self._b = _numbered(_key(question_of(a) or a) for a in data.pairs.a)

    def __len__(self) -> int:
        return len(self.strata)

    def groups(self, largest: float) -> Array:
        """Numbers the units that share texts, falling back on weaker ties in too large a group."""
        a, b = self._a, self._b
        uses = np.bincount(np.r_[a, b])
        by_commoner_text = np.where(uses[a] >= uses[b], a, b)
        by_both_texts = np.minimum(a, b) * len(uses) + np.maximum(a, b)
        groups = _components(a, b, len(uses))
        for finer in (by_commoner_text, by_both_texts, np.arange(len(a))):
            too_large = np.bincount(groups)[groups] > largest
            groups = np.unique(np.where(too_large, -1 - finer, groups), return_inverse=True)[1]
        return groups

    def deal(self, groups: Array, shares: Sequence[float], seed: int) -> Array:
        """Each unit's part. Groups go, largest first, to the part that most lacks their strata."""
        totals = np.bincount(self.strata).tolist()
        contents: list[list[int]] = [[] for _ in range(groups.max() + 1)]
        for group, stratum in zip(groups.tolist(), self.strata.tolist(), strict=True):
            contents[group].append(stratum)
        filled = [[0] * len(totals) for _ in shares]
        sizes = [0] * len(shares)

        def fullness(part: int, strata: list[int]) -> tuple[float, int]:
            taken = sum((filled[part][stratum] + 0.5) / totals[stratum] for stratum in strata)
            return taken / shares[part], sizes[part]

        order = np.random.default_rng(seed).permutation(len(contents)).tolist()
        part_of = np.empty(len(contents), dtype=np.int64)
        for group in sorted(order, key=lambda group: -len(contents[group])):
            strata = contents[group]
            part_of[group] = part = min(range(len(shares)), key=lambda p: fullness(p, strata))
            sizes[part] += len(strata)
            for stratum in strata:
                filled[part][stratum] += 1
        return np.asarray(part_of[groups])


def _strata(data: Dataset) -> Array:
    if data.target.kind == "classification":
        return data.labels.astype(np.int64)
    if data.target.kind == "similarity":
        edges = np.quantile(data.labels, np.linspace(0, 1, _SCORE_STRATA + 1)[1:-1])
        # Counting from both sides gives a much repeated score a stratum of its own.
        below, above = (np.searchsorted(edges, data.labels, side) for side in ("left", "right"))
        return np.asarray(below + above)
    return np.zeros(len(data), dtype=np.int64)


def _components(a: Array, b: Array, texts: int) -> Array:
    """For each pair of text numbers, the connected part of the graph that it lies in."""
    parent = list(range(texts))

    def root(text: int) -> int:
        while parent[text] != text:
            parent[text] = parent[parent[text]]
            text = parent[text]
        return text

    for first, second in zip(a.tolist(), b.tolist(), strict=True):
        parent[root(second)] = root(first)
    return np.array([root(text) for text in a.tolist()], dtype=np.int64)


def _place_in_class(classes: Array) -> Array:
    """For each row, the share of its class that comes before it."""
    _, number, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    position = np.argsort(np.argsort(number, kind="stable"))
    return np.asarray((position - (np.cumsum(sizes) - sizes)[number]) / sizes[number])


def _has_both_labels(queries: Array, relevant: Array) -> Array:
    found = np.bincount(queries, weights=relevant)
    return np.asarray((found > 0) & (found < np.bincount(queries)))


def _numbered(values: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(v, len(numbers)) for v in values), dtype=np.int64)


def _key(text: str) -> str:
    return " ".join(text.casefold().split())


def pair_keys(pairs: Pairs, symmetric: bool) -> Iterable[tuple[str, str]]:
    for a, b in zip(map(_key, pairs.a), map(_key, pairs.b), strict=True):
        yield (b, a) if symmetric and b < a else (a, b)
