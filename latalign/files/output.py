"""Writing text: harmless on a terminal, and to a file whole or not at all."""

import gzip
import io
import re
import sys
from collections.abc import Iterable

from latalign.storage import PathLike, atomic_path, naming_failure

# Control codes, line separators, direction overrides, and surrogates that no encoding can print.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, keep: str = "") -> str:
    """The text with each control character not in `keep` spelled out, such as `\\x1b`."""
    return UNPRINTABLE.sub(lambda m: m[0] if m[0] in keep else ascii(m[0])[1:-1], text)


def write_text(path: PathLike | None, pieces: Iterable[str]) -> None:
    """Files and pipes get UTF-8; a terminal gets escapes for what its encoding lacks."""
    if path is not None and str(path) != "-":
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            # Without a name or a time in it, the same text gives the same compressed bytes.
            is_packed = str(path).lower().endswith(".gz")
            raw = gzip.GzipFile("", "wb", 6, file, mtime=0) if is_packed else file
            with io.TextIOWrapper(raw, "utf-8", "backslashreplace", newline="") as text:
                text.writelines(pieces)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    with naming_failure("standard output"):
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
