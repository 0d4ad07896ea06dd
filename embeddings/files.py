"""Opens the files of word resources however they are compressed and encoded."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from latalign.errors import InputError

DAMAGED_ARCHIVE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)

_SAMPLE_BYTES = 1 << 16
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, decompressed if its first bytes say so."""
    with ExitStack() as stack:
        try:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            yield stack.enter_context(_decompressed(file, path))
        except DAMAGED_ARCHIVE as error:
            raise InputError(f"{path} is damaged or cut short: {error}") from error
        except UnicodeError as error:
            raise InputError(f"{path} is damaged, or is not text: {error}") from error
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror or error}") from error


def sample(file: IO[bytes]) -> bytes:
    """The beginning of a file, which is left at its start."""
    head = file.read(_SAMPLE_BYTES)
    file.seek(0)
    return head


def as_text(file: IO[bytes]) -> IO[str]:
    """The file as text. Bytes that are not UTF-8 become lone surrogates: see `is_decoded`."""
    head = sample(file)
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return io.TextIOWrapper(file, encoding)
    return io.TextIOWrapper(file, "utf-8-sig", "surrogateescape")


def is_decoded(text: str) -> bool:
    return text.isascii() or not any("\udc80" <= character <= "\udcff" for character in text)


def text_lines(path: Path) -> Generator[str, None, None]:
    """The lines of a text file, with their line feeds. What is not UTF-8 is Windows-1252."""
    with open_bytes(path) as file, as_text(file) as text:
        for number, line in enumerate(text, 1):
            if "\0" in line:
                raise InputError(f"{path}, line {number}: this is not text. Save it as UTF-8")
            if is_decoded(line):
                yield line
            else:
                yield line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")


def _decompressed(file: IO[bytes], path: Path) -> IO[bytes]:
    head = sample(file)
    if head.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.open(file))
    if head.startswith(b"BZh") and head[4:10] == b"1AY&SY":
        return bz2.open(file)
    if head.startswith(b"\xfd7zXZ"):
        return lzma.open(file)
    if head.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(file)
        names = [name for name in archive.namelist() if not name.endswith("/")]
        names = [name for name in names if not name.startswith("__MACOSX/")]
        if len(names) != 1:
            listed = ", ".join(names[:5])
            raise InputError(f"{path} holds {len(names)} files ({listed}). Unzip the one to use")
        try:
            return archive.open(names[0])
        except RuntimeError as error:
            raise InputError(f"cannot unzip {path}: {error}") from error
    return file
