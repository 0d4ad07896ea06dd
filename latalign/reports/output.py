"""Where a command's text goes: standard output, or a file that appears whole or not at all."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from latalign.storage import atomic_path


@contextmanager
def text_output(path: str | None) -> Iterator[Callable[[str], object]]:
    """Files and pipes get UTF-8; a terminal gets escapes for what its encoding lacks."""
    if path is not None and path != "-":
        with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            yield file.write
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    yield sys.stdout.write
    sys.stdout.flush()
