"""Working through many pairs a batch at a time, on several threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import numpy as np

from latalign.data.dataset import Pairs
from latalign.learning.scoring import portions

Result = TypeVar("Result")

_CHARACTERS_PER_TOKEN = 4
_CELLS_PER_BATCH = 2_000_000


def batches(pairs: Pairs) -> Iterator[Pairs]:
    sizes = [np.fromiter(map(len, side), np.int64, len(pairs)) for side in (pairs.a, pairs.b)]
    for part in portions(np.column_stack(sizes) // _CHARACTERS_PER_TOKEN, _CELLS_PER_BATCH):
        yield replace(pairs, a=pairs.a[part], b=pairs.b[part], lines=None)


def map_batches(work: Callable[[Pairs], Result], pairs: Pairs, threads: int) -> list[Result]:
    parts = list(batches(pairs))
    if threads == 1 or len(parts) < 2:
        return list(map(work, parts))
    # A pool that outlived the call would not survive a fork.
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, parts))
    finally:
        pool.shutdown(cancel_futures=True)
