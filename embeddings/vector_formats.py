"""Reads GloVe, word2vec and fastText files, and writes word2vec's two formats."""

import gzip
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice, takewhile
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.needs_gensim import require_gensim
from latalign.errors import InputError
from latalign.files.input_file import UNDECODED, InputFile
from latalign.storage import PathLike, atomic_path

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_HEADER = re.compile(r"\s*([0-9]{1,18})[ \t]+([0-9]{1,5})\s*")
_TEXT_ROW_END = re.compile(rb"(?:[ \t]+[-+.\deE]+){2}\s*\Z")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMBER_IN_A_NAME = re.compile(r"[1-9]\d*(\.\d)?|0\d+")
# Other white space, such as the no-break space in "1 000", is part of a key.
_FIELD = re.compile(r"[^ \t\n]+")
_ROWS_THAT_SET_THE_WIDTH = 100
_BYTES_EXAMINED = 1 << 16
_LONGEST_BINARY_KEY = 10_000
_FORMATS = "Vectors are read from GloVe, word2vec (text or binary) and fastText files"


class VectorFile(NamedTuple):
    """A file's keys as they are spelled there, and their float32 vectors."""

    keys: list[str]
    matrix: Array
    warnings: list[str]


def read_vector_file(path: Path) -> VectorFile:
    rows, source = _Rows(path), InputFile(path, remedy="")
    # A value too large for 32 bits becomes infinite, and is then refused with its place.
    with source.binary() as file, np.errstate(over="ignore"):
        if source.head.startswith(_FASTTEXT_MAGIC):
            _read_fasttext(source, rows)
        elif source.head.startswith((b"\x80", b"\x93NUMPY")):
            raise InputError(
                f"{path} is a pickle or a NumPy array. {_FORMATS}: "
                "from gensim, export them with save_word2vec_format"
            )
        elif _is_word2vec_binary(file.read(_BYTES_EXAMINED)):
            file.seek(0)
            _read_binary(file, rows)
        else:
            _read_text(source.filled_lines(strict=False), rows)
    return rows.finish()


def write_vector_file(path: PathLike, words: Sequence[str], matrix: Array) -> None:
    """Write word2vec text, or binary for a `.bin` name; compressed if the name ends in `.gz`."""
    name = str(path).lower()
    opener = gzip.open if name.endswith(".gz") else open
    binary = name.removesuffix(".gz").endswith(".bin")
    values = " %.6g" * matrix.shape[1]
    with atomic_path(path) as scratch, opener(scratch, "wb") as file:
        file.write(f"{len(words)} {matrix.shape[1]}\n".encode())
        for word, vector in zip(words, matrix.astype("<f4", copy=False), strict=True):
            # Other programs end a key at its first space.
            key = "_".join(word.split()).encode(errors="replace") or b"_"
            row = b" " + vector.tobytes() if binary else (values % tuple(vector.tolist())).encode()
            file.write(key + row + b"\n")


class _Rows:
    """Gathers and checks the rows of any format."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.announced = 0
        self._seen = 0
        self._keys: list[str] = []
        self._values = bytearray()
        self._first_doubts: dict[str, str] = {}
        self._doubts: Counter[str] = Counter()

    def add(self, place: str, key: str, vector: Array) -> None:
        self._seen += 1
        if not np.isfinite(vector).all():
            raise self.error(place, f"the vector of {key[:40]!r} holds NaN or infinity")
        if UNDECODED.search(key):
            self.doubt(
                f"{place}: the key {key[:40].encode(errors='surrogateescape')!r}",
                "is not UTF-8, and was skipped. If this is a text file in another encoding, "
                "convert it first, for example with: iconv -f latin1 -t utf-8",
            )
        elif key:
            self._keys.append(key)
            self._values += vector.tobytes()

    def doubt(self, subject: str, problem: str) -> None:
        """Note a problem for one warning, however often it recurs."""
        self._first_doubts.setdefault(problem, subject)
        self._doubts[problem] += 1

    def error(self, place: str, problem: str) -> InputError:
        return InputError(f"{self.path}, {place}: {problem}")

    def finish(self) -> VectorFile:
        warnings = []
        for problem, times in self._doubts.items():
            others = f" (like {times - 1:,} more)" if times > 1 else ""
            warnings.append(f"{self.path}, {self._first_doubts[problem]}{others} {problem}")
        if not self._keys:
            raise InputError(warnings[0] if warnings else f"{self.path} holds no vectors")
        if self._seen < self.announced:
            warnings.append(
                f"{self.path} holds {self._seen:,} vectors where its header says "
                f"{self.announced:,}; it may have been cut short"
            )
        matrix = np.frombuffer(self._values, np.float32).reshape(len(self._keys), -1)
        return VectorFile(self._keys, matrix, warnings)


def _read_text(numbered: Iterator[tuple[int, str]], rows: _Rows) -> None:
    lines = (row for row in numbered if not row[1].isspace())
    first = list(islice(lines, _ROWS_THAT_SET_THE_WIDTH))
    stated_width = 0
    if first and (header := _HEADER.fullmatch(first[0][1])):
        rows.announced, stated_width = map(int, header.groups())
        del first[0]
    if not first:
        return
    widths = Counter(_count_values(line) for _, line in first)
    width = stated_width if stated_width and widths[stated_width] else widths.most_common(1)[0][0]
    if width == 0:
        raise rows.error(
            f"line {first[0][0]}", f"expected a word, then numbers between spaces. {_FORMATS}"
        )
    for number, line in chain(first, lines):
        place = f"line {number}"
        rows.add(place, *_split_row(place, line, width, rows))


def _split_row(place: str, line: str, width: int, rows: _Rows) -> tuple[str, Array]:
    """Split from the right, since a key may hold spaces."""
    fields = line.rsplit(None, width)
    if len(fields) == width and line[0].isspace() and _is_number(fields[0]):
        fields.insert(0, "")  # Some published files have a white-space character as a key.
    key = fields[0].strip()
    ending = _FIELD.findall(key)[1:][-1:]
    surplus = bool(ending) and _is_number(ending[0]) and not ending[0].isalpha()
    if len(fields) <= width or (surplus and not _NUMBER_IN_A_NAME.fullmatch(ending[0])):
        found = _count_values(line)
        raise rows.error(place, f"expected a word and {width} numbers, but found {found}")
    if surplus:
        rows.doubt(f"{place}: the key {key[:40]!r}", "ends in a number; or is the row too long?")
    try:
        return key, np.array(fields[1:], np.float32)
    except ValueError:
        bad = next((field for field in fields[1:] if not _is_number(field)), "")
        raise rows.error(
            place, f"expected a word and {width} numbers, but {bad[:40]!r} is not a number"
        ) from None


def _count_values(line: str) -> int:
    fields = _FIELD.findall(line)[1:] or line.split()[1:]
    return len(list(takewhile(_is_number, reversed(fields))))


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _is_word2vec_binary(head: bytes) -> bool:
    header, _, body = head.partition(b"\n")
    if not _HEADER.fullmatch(header.decode("latin-1")):
        return False
    if _TEXT_ROW_END.search(body.lstrip().partition(b"\n")[0][-200:]):
        return False
    return bool(
        _CONTROL_BYTE.search(body) or UNDECODED.search(body.decode(errors="surrogateescape"))
    )


def _read_binary(file: IO[bytes], rows: _Rows) -> None:
    """Read to the end of the file, whatever count its header gives."""
    rows.announced, width = map(int, file.readline().split())
    if width == 0:
        raise rows.error("line 1", "the header gives the vectors no dimensions")
    for number in count(1):
        key = bytearray()
        while (byte := file.read(1)) not in (b" ", b"") and len(key) < _LONGEST_BINARY_KEY:
            key += byte
        if not byte and not key.strip():
            return
        values = file.read(4 * width)
        if byte != b" " or len(values) < 4 * width:
            raise rows.error(f"vector {number}", "the file is damaged or cut short")
        vector = np.frombuffer(values, "<f4").astype(np.float32)
        rows.add(f"vector {number}", key.strip().decode(errors="surrogateescape"), vector)


def _read_fasttext(source: InputFile, rows: _Rows) -> None:
    path = source.name
    require_gensim(f"the fastText model {path}", "the model's .vec file")
    from gensim.models.fasttext import load_facebook_vectors

    plain = source.plain_path()
    try:
        vectors = load_facebook_vectors(str(plain.absolute()))
    except MemoryError:
        raise InputError(f"{path} is damaged, or too large for memory. Use its .vec file") from None
    except Exception as error:  # gensim meets a damaged file with assorted errors.
        raise InputError(
            f"cannot read the fastText model {path} ({error}). Use its .vec file"
        ) from error
    for number, (key, vector) in enumerate(zip(vectors.index_to_key, vectors.vectors, strict=True)):
        rows.add(f"vector {number + 1}", key, vector.astype(np.float32))
