"""Public files, downloaded into the data folder on first use and checked before they are kept."""

import hashlib
import sys
import time
from pathlib import Path

from latalign.errors import InputError, LatalignError, warn
from latalign.storage import atomic_path, check_writable, data_dir

_SECONDS_TO_CONNECT = 5
_SECONDS_OF_SILENCE = 30
_SECONDS_BETWEEN_REPORTS = 3
_PAUSES = (1, 2, 4)
_LONGEST_PAUSE = 30
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


def public_file(name: str, how_to_get: str | None = None) -> Path:
    """The file `name` under the data folder, fetched from where downloads.tsv says."""
    if listed := _listing().get(name):
        check, url = listed
        return fetch(name, url, check)
    if not (path := data_dir() / name).is_file():
        raise InputError(f"there is no file {path}; {how_to_get}")
    return path


def fetch(name: str, url: str, check: str) -> Path:
    """The file `name` under the data folder, downloaded if it is absent.

    `check` is like "sha256:…"; or where no hash is known "header:WORD", for a word of the first
    line. A download that fails it is discarded. A file that was put there by hand is the user's
    choice, so it is used, with a warning.
    """
    path = data_dir() / name
    if path.is_file():
        if not _passes(path, check):
            warn(f"{path} differs from the published file; delete it to download that one")
        return path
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
            if not _passes(scratch, check):
                raise LatalignError(
                    f"the download of {name} is not the published file ({check}) and was "
                    f"discarded; does this network ask for a login? {by_hand}"
                )
    except OSError as error:
        raise LatalignError(f"cannot download {name}: {_diagnose(error)[0]}. {by_hand}") from error
    return path


def _listing() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("downloads.tsv").read_text(encoding="utf-8").splitlines()
    return {name: rest for name, *rest in map(str.split, lines[1:])}


def _passes(path: Path, check: str) -> bool:
    method, _, expected = check.partition(":")
    with path.open("rb") as file:
        if method == "header":
            return expected.encode() in file.readline(1000)
        digest = hashlib.file_digest(file, lambda: hashlib.new(method, usedforsecurity=False))
    return digest.hexdigest() == expected.lower()


def _download(name: str, url: str, target: Path) -> None:
    print(f"downloading {name} from {url}", file=sys.stderr, flush=True)
    for pause in (*_PAUSES, None):
        try:
            return _transfer(name, url, target)
        except OSError as error:
            cause, least_pause = _diagnose(error)
            if pause is None or least_pause is None:
                raise
            pause = max(pause, least_pause)
            print(f"{name}: {cause}; trying again in {pause} s", file=sys.stderr, flush=True)
            time.sleep(pause)


def _transfer(name: str, url: str, target: Path) -> None:
    import requests

    timeout, reported = (_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE), time.monotonic()
    with requests.get(url, stream=True, timeout=timeout) as response, target.open("wb") as file:
        response.raise_for_status()
        size = response.headers.get("Content-Length", "")
        total = f" of {int(size) / 1e6:.1f}" if size.isdecimal() else ""
        for chunk in response.iter_content(1 << 16):
            file.write(chunk)
            if time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                print(f"{name}: {file.tell() / 1e6:.1f}{total} MB", file=sys.stderr, flush=True)


def _diagnose(error: OSError) -> tuple[str, int | None]:
    """The cause in a few words, and the seconds to wait at least if another try may succeed."""
    import requests
    from urllib3.exceptions import MaxRetryError

    if not isinstance(error, requests.RequestException):
        return error.strerror or str(error), None
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status, asked = error.response.status_code, error.response.headers.get("Retry-After", "")
        wait = min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else 0
        return f"the server answered {status}", wait if status in _PASSING_STATUSES else None
    if isinstance(error, requests.exceptions.SSLError) and "CERTIFICATE" in str(error):
        return "the server's certificate is not trusted (see REQUESTS_CA_BUNDLE)", None
    if error.args and isinstance(error.args[0], MaxRetryError):
        return "the server cannot be reached (is this machine offline?)", None
    return "the transfer was cut off", 0
