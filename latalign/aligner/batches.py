"""Working through many pairs a batch at a time, on several threads."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import numpy as np

from latalign.data.dataset import Pairs
from latalign.learning.scoring import portions

Ready = TypeVar("Ready")
Result = TypeVar("Result")

_CHARACTERS_PER_TOKEN = 4
_CELLS_PER_BATCH = 1_000_000
_BATCHES_AHEAD = 16


def batches(pairs: Pairs) -> Iterator[Pairs]:
    sizes = [np.fromiter(map(len, side), np.int64, len(pairs)) for side in (pairs.a, pairs.b)]
    for part in portions(np.column_stack(sizes) // _CHARACTERS_PER_TOKEN, _CELLS_PER_BATCH):
        yield replace(pairs, a=pairs.a[part], b=pairs.b[part], lines=None)


def map_batches(
    read: Callable[[Pairs], Ready], work: Callable[[Ready], Result], pairs: Pairs, threads: int
) -> list[Result]:
    """`work(read(batch))` for each batch, in order.

    Reading holds the interpreter while it meets new words, so only this thread reads. It runs ahead
    of the others, to leave them work for such times, and joins in when it is far enough ahead.
    """
    parts = list(batches(pairs))
    if threads == 1 or len(parts) < 2:
        return [work(read(part)) for part in parts]
    results: dict[int, Result] = {}
    queue: deque[tuple[int, Ready, Future[None]]] = deque()

    def finish(number: int, ready: Ready) -> None:
        results[number] = work(ready)

    def catch_up(waiting: int) -> None:
        while len(queue) > waiting:
            if not queue[0][2].done() and queue[-1][2].cancel():
                finish(*queue.pop()[:2])
            else:
                queue.popleft()[2].result()

    # A pool that outlived the call would not survive a fork.
    pool = ThreadPoolExecutor(threads - 1)
    try:
        for number, ready in enumerate(map(read, parts)):
            queue.append((number, ready, pool.submit(finish, number, ready)))
            catch_up(_BATCHES_AHEAD + threads)
        catch_up(0)
    finally:
        pool.shutdown(cancel_futures=True)
    return [results[number] for number in range(len(parts))]
