"""Where a command's text goes: standard output, or a file that appears whole or not at all."""

import io
import sys
from collections.abc import Iterable

from latalign.storage import atomic_path


def write_text(path: str | None, pieces: Iterable[str]) -> None:
    """Files and pipes get UTF-8; a terminal gets escapes for what its encoding lacks."""
    if path is not None and path != "-":
        with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    sys.stdout.writelines(pieces)
    sys.stdout.flush()
