"""Compiles a kernel into the cache in a second process, since Numba compiles on one core."""

import atexit
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from latalign.compiled.events import compile_listeners, listening, tell, wait_listeners

_POLLING_SECONDS = 0.05
_processes: dict[Callable[..., Any], subprocess.Popen[bytes]] = {}


@contextmanager
def compiling_aside(kernel: Any, module: str, *arguments: str) -> Iterator[None]:
    """If the block has to compile, this is a first run: start `module`, which calls `kernel`.

    Should that fail, the kernel is compiled here when it is called, like any other.
    """

    def start() -> None:
        # In a frozen program, the executable is the program itself.
        if kernel.signatures or kernel.py_func in _processes or hasattr(sys, "frozen"):
            return
        with suppress(OSError):
            process = _processes[kernel.py_func] = subprocess.Popen(
                [sys.executable, "-P", "-m", module, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            )
            atexit.register(process.kill)

    with listening(compile_listeners, start):
        yield


def wait_for(function: Callable[..., Any]) -> None:
    while function in _processes and _processes[function].poll() is None:
        tell(wait_listeners)
        time.sleep(_POLLING_SECONDS)
