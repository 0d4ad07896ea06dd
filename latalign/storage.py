"""Where files live, and writing them so that a failure leaves nothing half done."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from platformdirs import user_cache_path

from latalign.errors import InputError, WriteError

PathLike: TypeAlias = str | os.PathLike[str]


def cache_dir() -> Path:
    """The folder for anything derived. It may be missing or read-only."""
    return Path(os.environ.get("LATALIGN_CACHE") or user_cache_path("latalign"))


def data_dir() -> Path:
    """The folder for public data sets. It may be missing or read-only."""
    return Path(os.environ.get("LATALIGN_DATA") or cache_dir() / "data")


def check_writable(path: PathLike) -> None:
    """Refuse an output path before the work that would fill it."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {target}: it is a folder")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {target}: there is no folder {target.parent}")
    if not os.access(target if _is_stream(target) else target.parent, os.W_OK):
        raise InputError(f"cannot write {target}: permission denied")


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds."""
    check_writable(path)
    if _is_stream(Path(path)):
        with naming_failure(path):
            yield Path(path)
        return
    target = Path(path).resolve()
    # The name keeps its ending, by which some writers choose a format.
    scratch = target.with_name(f".{uuid.uuid4().hex[:12]}-{target.name[-100:]}")
    try:
        with naming_failure(path):
            yield scratch
            with suppress(FileNotFoundError):
                shutil.copymode(target, scratch)
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def naming_failure(name: PathLike) -> Iterator[None]:
    """Say what was being written when there was no more room: the system's error does not."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise WriteError(error.errno, os.strerror(error.errno), str(name)) from None


def _is_stream(path: Path) -> bool:
    """A device or pipe must be written to, never replaced."""
    return path.exists() and not path.is_file()
