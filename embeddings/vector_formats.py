"""Reads GloVe, word2vec and fastText files, and writes word2vec's two formats."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice, takewhile
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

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
_NOT_UTF_8 = (
    "is not UTF-8, and was skipped. If this is a text file in another encoding, "
    "convert it first, for example with: iconv -f latin1 -t utf-8"
)

_Rows: TypeAlias = Iterator[tuple[str, str, Array]]
"""Each row's place, key and vector."""


class VectorFile(NamedTuple):
    """A file's keys as they are spelled there, and their float32 vectors."""

    keys: list[str]
    matrix: Array
    warnings: list[str]


def read_vector_file(path: Path) -> VectorFile:
    source, keys, values, seen = InputFile(path, remedy=""), [], bytearray(), 0
    doubts: dict[str, list[str]] = defaultdict(list)
    # A value too large for 32 bits becomes infinite, and is then refused with its place.
    with source.binary() as file, np.errstate(over="ignore"):
        announced, rows = _opened(source, file)
        for place, key, vector in rows:
            seen += 1
            if not np.isfinite(vector).all():
                raise InputError(f"{place}: the vector of {key[:40]!r} holds NaN or infinity")
            if _last_number(key):
                doubts["ends in a number; or is the row too long?"].append(
                    f"{place}: the key {key[:40]!r}"
                )
            if UNDECODED.search(key):
                doubts[_NOT_UTF_8].append(
                    f"{place}: the key {key[:40].encode(errors='surrogateescape')!r}"
                )
            elif key:
                keys.append(key)
                values += vector.tobytes()
    warnings = [
        f"{first}{f' (like {len(more):,} more)' if more else ''} {problem}"
        for problem, (first, *more) in doubts.items()
    ]
    if not keys:
        raise InputError(warnings[0] if warnings else f"{path} holds no vectors")
    if seen < announced:
        warnings.append(
            f"{path} holds {seen:,} vectors where its header says {announced:,}; "
            "it may have been cut short"
        )
    return VectorFile(keys, np.frombuffer(values, np.float32).reshape(len(keys), -1), warnings)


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


def _opened(source: InputFile, file: IO[bytes]) -> tuple[int, _Rows]:
    """How many rows the header announces, if there is one, and the rows."""
    if source.head.startswith(_FASTTEXT_MAGIC):
        return 0, _fasttext_rows(source)
    if source.head.startswith((b"\x80", b"\x93NUMPY")):
        raise InputError(
            f"{source.name} is a pickle or a NumPy array. {_FORMATS}: "
            "from gensim, export them with save_word2vec_format"
        )
    if _is_word2vec_binary(file.read(_BYTES_EXAMINED)):
        file.seek(0)
        announced, width = map(int, file.readline().split())
        return announced, _binary_rows(source.name, file, width)
    lines = (row for row in source.filled_lines(strict=False) if not row[1].isspace())
    first, announced, width = list(islice(lines, _ROWS_THAT_SET_THE_WIDTH)), 0, 0
    if first and (header := _HEADER.fullmatch(first[0][1])):
        (announced, width), first = map(int, header.groups()), first[1:]
    widths = Counter(_count_values(line) for _, line in first)
    width = width if width and widths[width] else max(widths, key=widths.__getitem__, default=0)
    return announced, (
        _text_row(f"{source.name}, line {n}", line, width) for n, line in chain(first, lines)
    )


def _text_row(place: str, line: str, width: int) -> tuple[str, str, Array]:
    """Split from the right, since a key may hold spaces."""
    if not width:
        raise InputError(f"{place}: expected a word, then numbers between spaces. {_FORMATS}")
    fields, expected = line.rsplit(None, width), f"expected a word and {width} numbers"
    if len(fields) == width and line[0].isspace() and _is_number(fields[0]):
        fields.insert(0, "")  # Some published files have a white-space character as a key.
    surplus = _last_number(key := fields[0].strip())
    if len(fields) <= width or (surplus and not _NUMBER_IN_A_NAME.fullmatch(surplus)):
        raise InputError(f"{place}: {expected}, but found {_count_values(line)}")
    try:
        return place, key, np.array(fields[1:], np.float32)
    except ValueError:
        bad = next((field for field in fields[1:] if not _is_number(field)), "")
        raise InputError(f"{place}: {expected}, but {bad[:40]!r} is not a number") from None


def _last_number(key: str) -> str:
    """The last of a key's several words, if that is a number."""
    last = "".join(_FIELD.findall(key)[1:][-1:])
    return last if last and _is_number(last) and not last.isalpha() else ""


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


def _binary_rows(name: str, file: IO[bytes], width: int) -> _Rows:
    """Read to the end of the file, whatever count its header gives."""
    if width == 0:
        raise InputError(f"{name}, line 1: the header gives the vectors no dimensions")
    for number in count(1):
        key = bytearray()
        while (byte := file.read(1)) not in (b" ", b"") and len(key) < _LONGEST_BINARY_KEY:
            key += byte
        if not byte and not key.strip():
            return
        values = file.read(4 * width)
        if byte != b" " or len(values) < 4 * width:
            raise InputError(f"{name}, vector {number}: the file is damaged or cut short")
        vector = np.frombuffer(values, "<f4").astype(np.float32)
        yield f"{name}, vector {number}", key.strip().decode(errors="surrogateescape"), vector


def _fasttext_rows(source: InputFile) -> _Rows:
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
        yield f"{path}, vector {number + 1}", key, vector.astype(np.float32)
