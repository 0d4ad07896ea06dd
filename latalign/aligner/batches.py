"""Working through many pairs a batch at a time, on several threads."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from latalign.data.dataset import Pairs
from latalign.learning.scoring import work_done

Ready = TypeVar("Ready")
Result = TypeVar("Result")

_CHARACTERS_PER_TOKEN = 4
_CELLS_PER_BATCH = 3_000_000
_SMALLEST_SHARE = 1 / 8
_BATCHES_AHEAD = 8


def batches(pairs: Pairs) -> Iterator[Pairs]:
    """Large batches spare the threads many handovers; small ones at both ends keep all busy."""
    ends = work_done(pairs.characters.T // _CHARACTERS_PER_TOKEN)
    start = done = 0
    while start < len(pairs):
        wanted = min(done, (ends[-1] - done) / 4, _CELLS_PER_BATCH)
        wanted = max(wanted, _SMALLEST_SHARE * _CELLS_PER_BATCH)
        stop = min(int(ends.searchsorted(int(done + wanted))) + 1, len(pairs))
        yield replace(pairs, a=pairs.a[start:stop], b=pairs.b[start:stop], lines=None)
        start, done = stop, ends[stop - 1]


def map_batches(
    read: Callable[[Pairs], Ready], work: Callable[[Ready], Result], pairs: Pairs, threads: int
) -> list[Result]:
    """`work(read(batch))` for each batch, in order.

    Reading holds the interpreter while it meets new words, so only this thread reads. It runs ahead
    of the others, to leave them work for such times, and joins in when it is far enough ahead.
    """
    parts = batches(pairs)
    first = list(islice(parts, 2))
    parts = chain(first, parts)
    if threads == 1 or len(first) < 2:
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
    return [results[number] for number in range(len(results))]
