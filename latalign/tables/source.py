"""The bytes and characters of a file: standard input, compression and text encodings."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from latalign.errors import InputError, warn
from latalign.storage import PathLike

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_BLOCK = 1 << 20
_UNDECODED = re.compile("[\udc80-\udcff]")
# Western text has its accents here and there; other scripts fill whole words with high bytes.
_NOT_WESTERN = re.compile("[\udc81\udc8d\udc8f\udc90\udc9d]|[\udca1-\udcff]{4}")
_AS_WINDOWS_1252 = "latalign.windows-1252"


def _decode_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252"), error.end


codecs.register_error(_AS_WINDOWS_1252, _decode_as_windows_1252)


class Source:
    """A file that can be read many times. A pipe, or "-", is first copied to a scratch file."""

    def __init__(self, path: PathLike, encoding: str | None = None) -> None:
        self._path = Path(path)
        self._given_encoding = encoding
        self.name = "standard input" if str(path) == "-" else str(path)
        plain_name = re.sub(r"\.(gz|bz2|xz)$", "", self._path.name.lower())
        self.suffix = Path(plain_name).suffix
        with self._explaining_failures():
            if str(path) == "-":
                self._copy(sys.stdin.buffer)
            elif not self._path.is_file():
                with self._path.open("rb") as pipe:
                    self._copy(pipe)
        with self.binary() as stream:
            self.head = stream.read(4096)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with self._explaining_failures(), self._path.open("rb") as raw:
            start = raw.read(8)
            raw.seek(0)
            openers = (f for magic, f in _DECOMPRESSORS.items() if start.startswith(magic))
            with next(openers, lambda stream: stream)(raw) as stream:
                yield stream

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The characters, with line ends as they were written."""
        with self._decoded(*self._decoding) as stream:
            yield stream

    @contextmanager
    def _decoded(self, encoding: str, errors: str) -> Iterator[IO[str]]:
        with self.binary() as raw, io.TextIOWrapper(raw, encoding, errors, newline="") as stream:
            yield stream

    @cached_property
    def _decoding(self) -> tuple[str, str]:
        encoding = self._given_encoding or self._unicode_encoding()
        try:
            encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
            with self._decoded(encoding, "strict") as stream:
                while stream.read(_BLOCK):
                    pass
        except LookupError:
            raise InputError(f"there is no text encoding '{encoding}'") from None
        except UnicodeError:
            if self._given_encoding or encoding != "utf-8-sig":
                raise self._undecodable(encoding) from None
            self._check_windows_1252()
            return encoding, _AS_WINDOWS_1252
        return encoding, "strict"

    def _unicode_encoding(self) -> str:
        for mark, encoding in _BYTE_ORDER_MARKS.items():
            if self.head.startswith(mark):
                return encoding
        even, odd = self.head[::2].count(0), self.head[1::2].count(0)
        if max(even, odd) > len(self.head) / 8 and min(even, odd) < max(even, odd) / 8:
            return "utf-16-le" if odd > even else "utf-16-be"
        controls = len(re.findall(rb"[\x00-\x06\x0e-\x19]", self.head))
        if controls > max(4, len(self.head) / 50) or self.head.startswith(b"%PDF-"):
            raise InputError(f"{self.name} is not CSV, TSV, JSON, Parquet, xlsx or plain text")
        return "utf-8"

    def _undecodable(self, encoding: str) -> InputError:
        number = 1
        try:
            with self._decoded(encoding, "replace") as stream:
                number = next((n for n, line in enumerate(stream, 1) if "\ufffd" in line), 1)
        except UnicodeError:
            pass
        return InputError(
            f"{self.name}, line {number}: this is not {encoding.removesuffix('-sig')} text; "
            "name the right encoding with --encoding"
        )

    def _check_windows_1252(self) -> None:
        """Say that bytes outside UTF-8 are read as Windows-1252, unless they cannot be that."""
        example = ""
        with self._decoded("utf-8-sig", "surrogateescape") as stream:
            for number, line in enumerate(stream, 1):
                if not (found := _UNDECODED.search(line)):
                    continue
                if _NOT_WESTERN.search(line):
                    raise InputError(
                        f"{self.name}, line {number}: the text is neither UTF-8 nor Windows-1252; "
                        "save the file as UTF-8, or name its encoding, as in --encoding cp1251"
                    )
                if not example:
                    around = line[max(found.start() - 12, 0) : found.end() + 12].strip()
                    raw = around.encode(errors="surrogateescape")
                    example = f"line {number}: {raw.decode(errors=_AS_WINDOWS_1252)!r}"
        warn(
            f"{self.name} is not UTF-8, so it is read as Windows-1252 ({example}); "
            "if that looks wrong, pass --encoding"
        )

    def _copy(self, stream: IO[bytes]) -> None:
        with tempfile.NamedTemporaryFile(prefix="latalign-", delete=False) as copy:
            self._path = Path(copy.name)
            weakref.finalize(self, self._path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise InputError(f"cannot read {self.name}: there is no such file") from None
        except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile):
            raise InputError(f"{self.name}: the compressed file is cut short or damaged") from None
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror or error}") from None
