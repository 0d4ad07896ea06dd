"""Reaching a Dask cluster, and handing its workers what they need."""

import importlib.util
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from latalign import __version__
from latalign.errors import InputError, LatalignError, missing_extra, warn

SECONDS_TO_CONNECT = 10.0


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


def share(client: Any, value: object) -> Any:
    """A future of `value`, which each worker receives once.

    Unlike scattered data, it outlives the worker that holds it: the scheduler can make it again.
    """
    return client.submit(pickle.loads, pickle.dumps(value), pure=False)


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
