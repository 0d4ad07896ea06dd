"""Devices, threads and seeds, set for one job and put back for the caller afterwards."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

import torch

from latalign.errors import InputError, LatalignError

_GENERATORS = threading.RLock()
"""torch's generators belong to the process, so seeded jobs in threads must take turns."""


def choose_device(name: str) -> torch.device:
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        name = next(filter(present.get, present))
    elif not present[name]:
        raise InputError(
            f"there is no {name} device that torch {torch.__version__} can use here; "
            "choose the device cpu or auto"
        )
    return torch.device(name)


@contextmanager
def running(device: torch.device, threads: int) -> Iterator[None]:
    """Set torch up for speed and repeatable results."""
    with ExitStack() as restore:
        restore.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(threads)
        # Weight decay drives unused weights towards denormal numbers, which many CPUs are slow at.
        restore.callback(torch.set_flush_denormal, _flushes_denormals())
        torch.set_flush_denormal(True)
        if device.type == "cuda" and not torch.are_deterministic_algorithms_enabled():
            restore.callback(torch.use_deterministic_algorithms, False)
            torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        except torch.cuda.OutOfMemoryError:
            raise LatalignError(
                f"the {device.type} device is out of memory; lower batch_size or use the cpu"
            ) from None


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed the CPU's and the device's generators; `torch.manual_seed` would touch every device."""
    seed %= 2**63
    with _GENERATORS, ExitStack() as restore:
        restore.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(seed)
        if device.type != "cpu":
            backend = getattr(torch, device.type)
            restore.callback(backend.set_rng_state, backend.get_rng_state())
            backend.manual_seed(seed)
        yield


def arithmetic(precision: str, device: torch.device) -> AbstractContextManager[object]:
    """Matrix products in the given precision; weights and losses stay in float32."""
    if precision == "float32":
        return nullcontext()
    if device.type == "mps" or (device.type == "cuda" and not torch.cuda.is_bf16_supported()):
        raise InputError(f"precision={precision} is not supported on this {device.type} device")
    return torch.autocast(device.type, dtype=torch.bfloat16)


def _flushes_denormals() -> bool:
    smallest_normal = torch.tensor(torch.finfo(torch.float32).tiny, dtype=torch.float32)
    return bool(smallest_normal / 4 == 0)
