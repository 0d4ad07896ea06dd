"""Parses each word resource once, and knows it again by the fingerprint of its content.

The cache folder holds a memory-mappable copy of each resource, named by its fingerprint, and for
each state of a source file a small note of the fingerprint that it gave.
"""

import hashlib
import json
import mmap
import re
import sys
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError, warn
from latalign.storage import atomic_path, cache_dir
from latalign.text.tokenizer import TOKENIZER_VERSION

_FINGERPRINT_DIGITS = 32
_DTYPES = {"F32": np.float32, "I32": np.int32, "U32": np.uint32, "U8": np.uint8}
_BYTES_ALWAYS_CHECKED = 100_000_000
_SLOW_FILE_BYTES = 10_000_000


class Content(NamedTuple):
    """A parsed resource. Its warnings are repeated by each program that loads the same file."""

    fingerprint: str
    arrays: dict[str, Array]
    warnings: Sequence[str] = ()


def fingerprint_of(parts: Iterable[bytes | memoryview]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part).digest())
    return digest.hexdigest()[:_FINGERPRINT_DIGITS]


def check_fingerprint(name: str, found: str, wanted: str | None, option: str) -> None:
    """Refuse a resource other than the one that a saved model was trained with."""
    if wanted is not None and found != wanted:
        raise InputError(
            f"{name} is not what the model was trained with (its fingerprint is {found[:12]}, "
            f"the model's {wanted[:12]}). Point --{option} to the original, or train again"
        )


class ResourceCache:
    """The parsed files of one kind of resource, which the option `--{option}` names.

    Raise `layout` when the parser's arrays change, so that older copies are passed over.
    """

    def __init__(self, option: str, parse: Callable[[Path], Content], layout: int = 1) -> None:
        self._option, self._parse, self._layout = option, parse, layout
        self._by_stamp: dict[str, Content] = {}
        self._by_fingerprint: dict[str, Content] = {}
        self._lock = threading.Lock()

    def load(self, path: Path, fingerprint: str | None = None) -> Content:
        """The content of `path`. If it has gone, a copy with the wanted fingerprint will do."""
        try:
            stamp = stamp_of(path)
            with self._lock:
                content = self._by_stamp.get(stamp) or self._load_anew(path, stamp)
        except FileNotFoundError:
            if copy := self._copy_of(fingerprint):
                return copy
            need = "" if fingerprint is None else " or a copy of what the model was trained with"
            raise InputError(
                f"cannot find {path}{need}. Say where it is with --{self._option}"
            ) from None
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror or error}") from error
        check_fingerprint(str(path), content.fingerprint, fingerprint, self._option)
        return content

    def load_default(self, find: Callable[[], Path], fingerprint: str | None) -> Content:
        """The copy with this fingerprint, or else the file that `find` may have to download."""
        return self._copy_of(fingerprint) or self.load(find(), fingerprint)

    def _copy_of(self, fingerprint: str | None) -> Content | None:
        """The sound cached copy, if any. One that was saved without a checksum is trusted."""
        if fingerprint is None or not re.fullmatch("[0-9a-f]+", fingerprint):
            return None
        if fingerprint not in self._by_fingerprint:
            with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
                path = self._folder() / f"{fingerprint}.safetensors"
                arrays, checksum = _map_arrays(path)
                if checksum is None or _is_sound(path, arrays, checksum):
                    self._by_fingerprint[fingerprint] = Content(fingerprint, arrays)
        return self._by_fingerprint.get(fingerprint)

    def _load_anew(self, path: Path, stamp: str) -> Content:
        content = self._recall(stamp)
        if content is None:
            if sum(file.stat().st_size for file in _files_at(path)) > _SLOW_FILE_BYTES:
                print(f"reading {path}; later runs use a cached copy", file=sys.stderr, flush=True)
            content = self._parse(path)
            self._store(stamp, content)
            # The mapped copy frees the parser's memory.
            content = self._recall(stamp) or content
        for message in content.warnings:
            warn(message)
        self._by_stamp[stamp] = self._by_fingerprint[content.fingerprint] = content
        return content

    def _recall(self, stamp: str) -> Content | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            note = json.loads((self._folder() / f"{stamp}.json").read_bytes())
            if copy := self._copy_of(note["fingerprint"]):
                return copy._replace(warnings=note["warnings"])
        return None

    def _store(self, stamp: str, content: Content) -> None:
        from safetensors import SafetensorError
        from safetensors.numpy import save_file

        folder = self._folder()
        note = {"fingerprint": content.fingerprint, "warnings": list(content.warnings)}
        with suppress(OSError, InputError, SafetensorError):
            folder.mkdir(parents=True, exist_ok=True)
            with atomic_path(folder / f"{content.fingerprint}.safetensors") as scratch:
                save_file(content.arrays, scratch, {"checksum": checksum_of(content.arrays)})
            with atomic_path(folder / f"{stamp}.json") as scratch:
                scratch.write_text(json.dumps(note))

    def _folder(self) -> Path:
        return cache_dir() / "words" / f"{self._option}-{self._layout}-{TOKENIZER_VERSION}"


def stamp_of(path: Path) -> str:
    """A name that changes whenever the file, or a file in the folder, does."""
    parts = [bytes(path.resolve())]
    for file in _files_at(path):
        status = file.stat()
        parts.append(f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode())
        # A small file can be written twice within one tick of the file system's clock.
        if status.st_size < 1 << 16:
            parts.append(file.read_bytes())
    return fingerprint_of(parts)


def _files_at(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(file for file in path.iterdir() if file.is_file())
    if path.exists() and not path.is_file():
        raise InputError(f"cannot read {path}: it is a pipe or a device. Save it as a file first")
    return [path]


def checksum_of(arrays: dict[str, Array]) -> str:
    crc = 0
    for name, array in sorted(arrays.items()):
        crc = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), crc)
        crc = zlib.crc32(array.data, crc)
    return f"{crc:08x}"


def _is_sound(path: Path, arrays: dict[str, Array], checksum: str) -> bool:
    """A large copy is read through only if it has been written to since it last was."""
    if path.stat().st_size <= _BYTES_ALWAYS_CHECKED:
        return checksum_of(arrays) == checksum
    mark = path.with_suffix(f".{stamp_of(path)}.sound")
    sound = mark.exists() or checksum_of(arrays) == checksum
    if sound:
        with suppress(OSError):
            mark.touch()
    return sound


def _map_arrays(path: Path) -> tuple[dict[str, Array], str | None]:
    """A safetensors file's arrays and checksum. The library's reader would copy them to memory."""
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    body = 8 + int.from_bytes(mapped[:8], "little")
    arrays, header = {}, json.loads(mapped[8:body])
    checksum = header.pop("__metadata__")["checksum"] if "__metadata__" in header else None
    for name, entry in header.items():
        start, end = entry["data_offsets"]
        raw = memoryview(mapped)[body + start : body + end]
        arrays[name] = np.frombuffer(raw, _DTYPES[entry["dtype"]]).reshape(entry["shape"])
    return arrays, checksum
