"""Reaching a Dask cluster, and handing its workers what they need."""

import importlib.util
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from itertools import chain, pairwise
from typing import Any, TypeVar

from latalign import __version__
from latalign.errors import InputError, LatalignError, missing_extra, warn

SECONDS_TO_CONNECT = 10.0

Kept = TypeVar("Kept")
Result = TypeVar("Result")

# What is kept of every task on its way waits in this machine's memory.
_FEWEST_TASKS_AWAY = 4
_MOST_TASKS_AWAY = 32


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the scheduler at `address`. Leaving the block cancels its unfinished work."""
    if importlib.util.find_spec("distributed") is None:
        raise missing_extra("--scheduler", "dask")
    from distributed import Client

    if not address.strip():
        raise InputError("the scheduler's address is empty; it looks like tcp://HOST:8786")
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except ValueError as error:
        raise InputError(
            f"'{address}' is not a scheduler's address such as tcp://HOST:8786 ({error})"
        ) from None
    except (OSError, RuntimeError, TypeError) as error:
        raise LatalignError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        _check_workers(client, address)
        yield client
    finally:
        client.close()


def send_once(client: Any, value: object) -> Any:
    """A future of `value`, which each worker receives once.

    Unlike scattered data, it outlives the worker that holds it: the scheduler can make it again.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(pickle.loads, pickle.dumps(value), pure=False)


class Workers:
    """Does tasks on the cluster of `client`, or without one in this process."""

    def __init__(self, client: Any = None, ahead: bool = False) -> None:
        self._client, self._ahead = client, ahead
        self._shared: dict[int, tuple[object, Any]] = {}

    def working_ahead(self) -> "Workers":
        """These, but in this process the next task is done while the caller uses the last."""
        return Workers(self._client, ahead=True)

    def map(
        self,
        function: Callable[..., Result],
        shared: tuple[object, ...],
        tasks: Iterable[tuple[Kept, object]],
    ) -> Iterator[tuple[Kept, Result]]:
        """For each (kept, sent) of `tasks`, in order: kept, and `function(*shared, sent)`.

        A worker gets each shared object once. A task whose worker dies is done again by another.
        """
        if self._client is None and self._ahead:
            with ThreadPoolExecutor(1) as pool:
                begun = ((kept, pool.submit(function, *shared, sent)) for kept, sent in tasks)
                for (kept, future), _ in pairwise(chain[Any](begun, [None])):
                    yield kept, future.result()
            return
        if self._client is None:
            yield from ((kept, function(*shared, sent)) for kept, sent in tasks)
            return
        for value in shared:
            if id(value) not in self._shared:
                self._shared[id(value)] = value, send_once(self._client, value)
        futures = [self._shared[id(value)][1] for value in shared]
        away: deque[tuple[Kept, Any]] = deque()
        for kept, sent in tasks:
            away.append((kept, self._client.submit(function, *futures, sent, pure=False)))
            room = max(2 * sum(self._client.nthreads().values()), _FEWEST_TASKS_AWAY)
            if len(away) >= min(room, _MOST_TASKS_AWAY):
                yield _finished(*away.popleft())
        while away:
            yield _finished(*away.popleft())


@contextmanager
def workers_at(address: str | None) -> Iterator[Workers]:
    """Those of the scheduler at `address`, or without one this process."""
    with nullcontext() if address is None else connect(address) as client:
        yield Workers(client)


def _finished(kept: Kept, future: Any) -> tuple[Kept, Any]:
    try:
        return kept, future.result()
    except LatalignError:
        raise
    except Exception as error:
        raise LatalignError(f"the cluster failed: {type(error).__name__}: {error}") from None


def _check_workers(client: Any, address: str) -> None:
    # Sent by value, as a worker may not have this module.
    def installed_version() -> str | None:
        try:
            import latalign
        except ImportError:
            return None
        return latalign.__version__

    versions = client.run(installed_version, on_error="ignore")
    if not versions:
        warn(f"the scheduler at {address} has no workers yet; waiting for one")
    for worker, version in versions.items():
        if version != __version__:
            found = "no latalign" if version is None else f"latalign {version}"
            raise LatalignError(f"the worker {worker} has {found}; install {__version__} there")
