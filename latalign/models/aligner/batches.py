"""Working through many pairs a batch at a time, on several threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from latalign.alignment.scoring import work_done
from latalign.pairs.dataset import Pairs

Result = TypeVar("Result")

_CHARACTERS_PER_TOKEN = 4
_CELLS_PER_BATCH = 4_500_000
_SMALLEST_FRACTION = 1 / 6


def batches(pairs: Pairs, threads: int = 1) -> Iterator[Pairs]:
    """Large batches share the reading of new words; small ones at the end keep all threads busy."""
    ends = work_done(pairs.characters.T // _CHARACTERS_PER_TOKEN)
    start = done = 0
    while start < len(pairs):
        wanted = min((ends[-1] - done) / (2 * threads - 1), _CELLS_PER_BATCH)
        wanted = max(wanted, _SMALLEST_FRACTION * _CELLS_PER_BATCH)
        stop = min(int(ends.searchsorted(int(done + wanted))) + 1, len(pairs))
        batch = replace(pairs, a=pairs.a[start:stop], b=pairs.b[start:stop], lines=None)
        # Its cached property, so that no text is measured twice.
        vars(batch)["characters"] = pairs.characters[:, start:stop]
        yield batch
        start, done = stop, ends[stop - 1]


def map_batches(work: Callable[[Pairs], Result], pairs: Pairs, threads: int) -> list[Result]:
    """`work(batch)` for each batch, in order."""
    parts = batches(pairs, threads)
    first = list(islice(parts, 2))
    if threads == 1 or len(first) < 2:
        return list(map(work, chain(first, parts)))
    # A pool that outlived the call would not survive a fork.
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, chain(first, parts)))
    finally:
        pool.shutdown(cancel_futures=True)
