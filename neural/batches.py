"""Which pairs go through the network together."""

from collections.abc import Iterator

import numpy as np

from latalign.arrays import Array

MAX_BATCH_TOKENS = 16_384
"""Batches of long texts are made smaller, which bounds the memory for activations."""

_CANDIDATES_COMPARED_TOGETHER = 16


def by_length(indices: Array, sizes: Array, batch_size: int) -> list[Array]:
    """These pairs in batches of similar length."""
    batches = _evenly(indices[np.argsort(sizes[indices], kind="stable")], batch_size)
    return [part for batch in batches for part in _halved_to_fit(batch, sizes)]


def shuffled_batches(
    sizes: Array, batch_size: int, sorted_together: int, random: np.random.Generator
) -> list[Array]:
    """Every pair once, in random batches; so many at a time are bucketed by length."""
    pools = _evenly(random.permutation(len(sizes)), batch_size * sorted_together)
    batches = [batch for pool in pools for batch in by_length(pool, sizes, batch_size)]
    return [batches[index] for index in random.permutation(len(batches))]


def query_batches(
    sizes: Array, queries: Array, relevant: Array, batch_size: int, random: np.random.Generator
) -> list[Array]:
    """Random batches in which each candidate meets one of its query with the other label."""
    groups = list(_contrasts(queries, relevant, batch_size, random))
    groups = [groups[index] for index in random.permutation(len(groups))]
    batches: list[Array] = []
    for group in groups:
        joined = np.concatenate([batches[-1], group]) if batches else None
        if joined is not None and len(joined) <= batch_size and _fits(joined, sizes):
            batches[-1] = joined
        else:
            batches.append(group)
    return batches


def by_query(queries: Array) -> list[Array]:
    """The indices of each query's candidates."""
    order = np.argsort(queries, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(queries[order])) + 1)


def _contrasts(
    queries: Array, relevant: Array, batch_size: int, random: np.random.Generator
) -> Iterator[Array]:
    """Deal each query into small groups with both labels, repeating the rarer one if need be."""
    for members in by_query(queries):
        members = random.permutation(members)
        good, bad = members[relevant[members]], members[~relevant[members]]
        if len(good) and len(bad):
            count = -(-len(members) // min(batch_size, _CANDIDATES_COMPARED_TOGETHER))
            good, bad = (np.resize(side, max(len(side), count)) for side in (good, bad))
            yield from (np.concatenate([good[i::count], bad[i::count]]) for i in range(count))


def _evenly(indices: Array, most: int) -> list[Array]:
    return np.array_split(indices, -(-len(indices) // most)) if len(indices) else []


def _halved_to_fit(batch: Array, sizes: Array) -> list[Array]:
    if len(batch) == 1 or _fits(batch, sizes):
        return [batch]
    return [part for half in np.array_split(batch, 2) for part in _halved_to_fit(half, sizes)]


def _fits(batch: Array, sizes: Array) -> bool:
    return bool(sizes[batch].sum() <= MAX_BATCH_TOKENS)
