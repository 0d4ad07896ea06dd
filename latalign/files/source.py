"""The one opener of users' files: standard input, compression and text encodings."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import shutil
import sys
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, Literal

from latalign.errors import InputError, WriteError, warn
from latalign.files.cells import MAX_CHARACTERS, too_long
from latalign.storage import PathLike, naming_failure

DAMAGED_ARCHIVE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
ZIP = b"PK\x03\x04"
BLANK = " \t\r\n"
STRAY = re.compile("[\udc00-\udcff]+")
"""Bytes that the encoding cannot read, each held as U+DC00 plus its value."""

_BLOCK = 1 << 16
_STRAY_LINE = re.compile("(?m)^.*[\udc80-\udcff].*")
# Western text has its accents here and there; other scripts fill whole words with high bytes.
_NOT_WESTERN = re.compile("[\udc81\udc8d\udc8f\udc90\udc9d]|[\udca1-\udcff]{4}")


def _hold_strays(error: Any) -> tuple[str, int]:
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error("latalign.strays", _hold_strays)


def _unzipped(file: IO[bytes]) -> IO[bytes]:
    """The only file of a zip. One of several files, as a workbook is, stays packed."""
    archive = zipfile.ZipFile(file)
    names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
    file.seek(0)
    try:
        return archive.open(names[0]) if len(names) == 1 else file
    except RuntimeError as error:
        raise OSError(error) from None


_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    ZIP: _unzipped,
}


class Source:
    """A file that can be read many times. A pipe, or "-", is first copied to a scratch file.

    `strays` says which bytes that are not UTF-8 are read as Windows-1252: only those that look
    "western" (others are refused), "all" of them, or "none" (see `STRAY`).
    """

    def __init__(
        self,
        path: PathLike,
        encoding: str | None = None,
        strays: Literal["western", "all", "none"] = "western",
    ) -> None:
        self._path, self._strays, self._warned = Path(path), strays, False
        self.name = "standard input" if str(path) == "-" else str(path)
        self.suffix = Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", self._path.name.lower())).suffix
        with self._explaining_failures():
            if str(path) == "-":
                self._copy(sys.stdin.buffer)
            elif not self._path.is_file():
                with self._path.open("rb") as pipe:
                    self._copy(pipe)
        with self.binary() as stream:
            self.head = stream.read(4096)
        self.encoding = encoding or _wide_encoding(self.head)
        """None for UTF-8 that the user has not vouched for."""

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The content, unpacked if its first bytes say so."""
        with self._explaining_failures(), self._path.open("rb") as raw:
            found = (f for magic, f in _UNPACKERS.items() if re.match(magic, raw.peek(10)))
            with next(found, lambda stream: stream)(raw) as stream:
                yield stream

    def plain_path(self) -> Path:
        """An unpacked file under a name that does not say otherwise, for another library."""
        with self.binary() as stream:
            if type(stream) is not io.BufferedReader or self._path.suffix.lower() != self.suffix:
                self._copy(stream)
        return self._path

    def blocks(self, endless_with: str = "\n") -> Iterator[tuple[int, str]]:
        """Runs of whole lines with their ends as written, each after its first line's number.

        An over-long line is refused, or comes in parts as long as each part holds `endless_with`.
        """
        with self.binary() as raw:
            if self.head.startswith(ZIP):
                names = ", ".join(zipfile.ZipFile(raw).namelist()[:5])
                raise InputError(f"{self.name} holds several files ({names}). Unzip the one to use")
            try:
                stream = io.TextIOWrapper(raw, self.encoding or "utf-8", "latalign.strays", "")
            except LookupError:
                raise InputError(f"there is no text encoding '{self.encoding}'") from None
            number = 1
            while block := stream.read(_BLOCK):
                begun = len(block) - 1 - max(block.rfind("\n"), block.rfind("\r"))
                rest = stream.readline(MAX_CHARACTERS + 2 - begun)
                if (
                    begun + len(line := rest.rstrip("\r\n")) > MAX_CHARACTERS
                    and endless_with not in line
                ):
                    raise too_long(f"{self.name}, line {number + _line_breaks(block)}", "line")
                block += rest
                block = block.removeprefix("\ufeff") if number == 1 else block
                try:
                    block.encode()  # The quickest search for strays.
                except UnicodeEncodeError:
                    block = self._mended(block, number)
                yield number, block
                number += _line_breaks(block)

    def lines(self) -> Iterator[str]:
        """Every line, ending in a line feed however it was written."""
        return chain.from_iterable(io.StringIO(block, None) for _, block in self.blocks())

    def filled_lines(
        self, blank: str = BLANK, endless_with: str = "\n"
    ) -> Iterator[tuple[int, str]]:
        """The lines that hold more than `blank` characters, after their numbers."""
        for first, block in self.blocks(endless_with):
            if block.strip(blank):
                lines = enumerate(io.StringIO(block, None), first)
                yield from (line for line in lines if line[1].lstrip(blank))

    def _mended(self, block: str, number: int) -> str:
        def place(found: re.Match[str]) -> str:
            return f"line {number + _line_breaks(block[: found.start()])}"

        if not (stray := STRAY.search(block)):
            return block
        if self.encoding and self._strays != "western":
            raise InputError(f"{self.name}, {place(stray)}: this is not text. Save it as UTF-8")
        if self.encoding:
            raise InputError(
                f"{self.name}, {place(stray)}: this is not {self.encoding} text; "
                "name the right encoding with --encoding"
            )
        if self._strays != "western":
            return _STRAY_LINE.sub(_as_western, block) if self._strays == "all" else block
        if foreign := _NOT_WESTERN.search(block):
            raise InputError(
                f"{self.name}, {place(foreign)}: the text is neither UTF-8 nor Windows-1252; "
                "save the file as UTF-8, or name its encoding, as in --encoding cp1251"
            )
        if not self._warned:
            self._warned = True
            around = STRAY.sub(_as_western, block[max(stray.start() - 12, 0) : stray.end() + 12])
            warn(
                f"{self.name} is not UTF-8, so it is read as Windows-1252 "
                f"({place(stray)}: {around.strip()!r}); if that looks wrong, pass --encoding"
            )
        return STRAY.sub(_as_western, block)

    def _copy(self, stream: IO[bytes]) -> None:
        with (
            naming_failure(f"a copy of {self.name} in {tempfile.gettempdir()}"),
            tempfile.NamedTemporaryFile(prefix="latalign-", delete=False) as copy,
        ):
            self._path = Path(copy.name)
            weakref.finalize(self, self._path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except WriteError:
            raise
        except FileNotFoundError:
            raise InputError(f"cannot read {self.name}: there is no such file") from None
        except DAMAGED_ARCHIVE:
            raise InputError(f"{self.name}: the compressed file is cut short or damaged") from None
        except UnicodeError:
            raise InputError(f"{self.name} is not {self.encoding} text; see --encoding") from None
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror or error}") from None


def word_lines(path: PathLike, endless_with: str = "\n") -> Iterator[tuple[int, str]]:
    """The filled lines of a list of words, of which published ones have some stray bytes."""
    for number, line in Source(path, strays="all").filled_lines(endless_with=endless_with):
        if "\0" in line:
            raise InputError(f"{path}, line {number}: this is not text. Save it as UTF-8")
        yield number, line


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, by its mark or by the zeros in every other byte."""
    if (marked := json.detect_encoding(head)) in ("utf-16", "utf-32"):
        return marked
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) < max(even, odd) / 8:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _as_western(found: re.Match[str]) -> str:
    return found[0].encode(errors="surrogateescape").decode("cp1252", "replace")


def _line_breaks(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)
