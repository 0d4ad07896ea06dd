"""Public files, downloaded into the data folder on first use and checked against their hashes."""

import hashlib
import sys
import time
from pathlib import Path

from latalign.errors import InputError, LatalignError, warn
from latalign.storage import atomic_path, check_writable, data_dir

_SECONDS_TO_CONNECT = 5
_SECONDS_OF_SILENCE = 30
_SECONDS_BETWEEN_REPORTS = 3


def fetch(name: str, url: str | None, checksum: str | None) -> Path:
    """The file `name` under the data folder, downloaded if it is absent.

    `checksum` is like "sha256:…". A download that fails it is discarded. A file that was put there
    by hand is the user's choice, so it is used, with a warning.
    """
    path = data_dir() / name
    if path.is_file():
        if not _matches(path, checksum):
            warn(f"{path} differs from the published file; delete it to download that one")
        return path
    if url is None:
        raise InputError(f"{name} cannot be downloaded automatically. Put the file at {path}")

    by_hand = f"Get the file from {url} and put it at {path}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        check_writable(path)
    except (OSError, InputError):
        raise LatalignError(
            f"cannot download {name}: {path.parent} is not a writable folder. "
            f"{by_hand}, or set LATALIGN_DATA to another folder"
        ) from None
    try:
        with atomic_path(path) as scratch:
            _download(name, url, scratch)
            if not _matches(scratch, checksum):
                raise LatalignError(
                    f"the download of {name} does not match its hash ({checksum}) "
                    f"and was discarded. {by_hand}"
                )
    except OSError as error:
        raise LatalignError(f"cannot download {name}: {_cause(error)}. {by_hand}") from error
    return path


def _matches(path: Path, checksum: str | None) -> bool:
    if checksum is None:
        return True
    algorithm, _, expected = checksum.partition(":")
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return digest.hexdigest() == expected.lower()


def _download(name: str, url: str, target: Path) -> None:
    import pooch

    print(f"downloading {name} from {url}", file=sys.stderr, flush=True)
    downloader = pooch.HTTPDownloader(
        progressbar=_Meter(name),
        chunk_size=1 << 16,
        timeout=(_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE),
    )
    downloader(url, str(target), None)


def _cause(error: OSError) -> str:
    """A few words in place of the HTTP library's nested exceptions."""
    response = getattr(error, "response", None)
    if response is not None:
        return f"the server answered {response.status_code}"
    return error.strerror or "the connection failed (is this machine offline?)"


class _Meter:
    """The progress bar that pooch drives: a line on stderr every few seconds."""

    def __init__(self, name: str) -> None:
        self.total = 0
        self._name = name
        self.reset()

    def reset(self) -> None:
        self._done = 0
        self._reported = time.monotonic()

    def update(self, size: int) -> None:
        self._done += size
        if time.monotonic() - self._reported >= _SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            total = f" of {self.total / 1e6:.1f}" if self.total else ""
            print(f"{self._name}: {self._done / 1e6:.1f}{total} MB", file=sys.stderr, flush=True)

    def close(self) -> None:
        """There is no bar to take down."""
