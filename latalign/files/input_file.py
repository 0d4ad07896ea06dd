"""The one opener of users' files: standard input, compression, and bytes as text."""

import bz2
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
from typing import IO, Any

from latalign.errors import InputError, WriteError
from latalign.files.cells import MAX_CHARACTERS, too_long
from latalign.storage import PathLike, naming_failure

DAMAGED_ARCHIVE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
UNDECODED = re.compile("[\udc80-\udcff]")
"""A byte that the encoding cannot read, as Python's "surrogateescape" holds it."""
NAME_THE_ENCODING = ", or name its encoding: --encoding cp1252 for Windows in Western languages"

_BLOCK = 1 << 16
_NOT_PLAIN = (b"%PDF-", b"{\\rtf", OLD_OFFICE)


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


class InputFile:
    """A file that can be read many times. A pipe, or "-", is first copied to a scratch file.

    Its text is Unicode unless `encoding` names another. `remedy` ends the error if it is not.
    """

    def __init__(
        self,
        path: PathLike,
        encoding: str | None = None,
        remedy: str = NAME_THE_ENCODING,
    ) -> None:
        self._path, self._remedy = Path(path), remedy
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
        # One option serves all of a command's files, so it must not overrule a byte order mark.
        marked = json.detect_encoding(self.head)
        self._encoding = encoding if encoding and marked == "utf-8" else marked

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

    def blocks(self, endless_with: str = "\n", strict: bool = True) -> Iterator[str]:
        """The text in runs of whole lines, with their ends as written.

        An over-long line is refused, or comes in parts as long as each part holds `endless_with`.
        Bytes that are not text are refused if `strict`, and are otherwise left `UNDECODED`.
        """
        with self.binary() as raw:
            if self.head.startswith(ZIP):
                names = ", ".join(zipfile.ZipFile(raw).namelist()[:5])
                raise InputError(
                    f"{self.name} is not plain text but holds several files ({names}); "
                    "unzip the one to use, or save the document as text"
                )
            if self.head.startswith(_NOT_PLAIN):
                raise InputError(f"{self.name} is not plain text; save it as text")
            try:
                stream = io.TextIOWrapper(raw, self._encoding, "surrogateescape", newline="")
            except LookupError:
                raise InputError(f"there is no text encoding '{self._encoding}'") from None
            number = 1
            while block := stream.read(_BLOCK):
                begun = len(block) - 1 - max(block.rfind("\n"), block.rfind("\r"))
                rest = stream.readline(MAX_CHARACTERS + 2 - begun)
                end = rest.rstrip("\r\n")
                if begun + len(end) > MAX_CHARACTERS and endless_with not in end:
                    raise too_long(f"{self.name}, line {number + _line_breaks(block)}", "line")
                block = block.removeprefix("\ufeff") + rest if number == 1 else block + rest
                if strict and not block.isascii() and (byte := UNDECODED.search(block)):
                    number += _line_breaks(block[: byte.start()])
                    raise self._not_text(f"{self.name}, line {number}")
                yield block
                number += _line_breaks(block)

    def lines(self, endless_with: str = "\n", strict: bool = True) -> Iterator[str]:
        """Each line of the `blocks`."""
        blocks = self.blocks(endless_with, strict)
        return chain.from_iterable(io.StringIO(block, newline="") for block in blocks)

    def filled_lines(
        self, endless_with: str = "\n", strict: bool = True
    ) -> Iterator[tuple[int, str]]:
        """The `lines` that are not blank, each after its number and ending in a line feed."""
        for number, line in enumerate(self.lines(endless_with, strict), 1):
            if line.strip(" \t\r\n"):
                yield number, line.rstrip("\r\n") + "\n"

    def _not_text(self, place: str) -> InputError:
        return InputError(
            f"{place}: this is not {self._encoding.removesuffix('-sig').upper()} text. "
            f"Save the file as UTF-8 (in Excel, as 'CSV UTF-8'){self._remedy}"
        )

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
            raise self._not_text(self.name) from None
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror or error}") from None


def read_text(path: PathLike, encoding: str | None = None, limit: int = MAX_CHARACTERS) -> str:
    """The text at `path` ("-" is standard input), with its line ends as they were written.

    It is Unicode unless `encoding` names another. Reading stops once it is over `limit` characters.
    """
    file, text = InputFile(path, encoding), io.StringIO(newline="")
    for block in file.blocks():
        if "\0" in block:
            raise InputError(f"{file.name} is not plain text; save it as text")
        text.write(block)
        if text.tell() > limit:
            raise InputError(f"{file.name} has more than {limit:,} characters, which is the limit")
    return text.getvalue()


def word_lines(file: InputFile, endless_with: str = "\n") -> Iterator[tuple[int, str]]:
    """The `filled_lines` of a word resource, which must be text."""
    for number, line in file.filled_lines(endless_with):
        if "\0" in line:
            raise InputError(f"{file.name}, line {number}: this is not text. Save it as UTF-8")
        yield number, line


def _line_breaks(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)
