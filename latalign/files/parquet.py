"""Reading and writing Parquet files, and reading folders of them."""

import datetime
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from latalign.errors import InputError
from latalign.files.cells import ABSENT, MAX_CHARACTERS, Cell, text_of, too_long
from latalign.files.input_file import InputFile
from latalign.files.table import Record, Table

_ROWS_READ_AT_ONCE = 2_000
_ROWS_A_GROUP = 20_000
_DEEPEST = 40
_UNCONVERTIBLE = (pa.ArrowException, OverflowError, TypeError, UnicodeError)


class _Exact(str):
    """The text of a date or time that Python cannot hold, with the value for writing it back."""

    scalar: Any


def read_parquet(file: InputFile) -> Table:
    return _table(file.name, [(file, {})])


def read_dataset(folder: Path) -> Table:
    """The files in name order. Subfolders named `key=value` add a column."""
    parts = []
    for path in sorted(folder.rglob("*")):
        steps = path.relative_to(folder).parts
        if path.is_file() and not any(step.startswith((".", "_")) for step in steps):
            part = InputFile(path)
            if part.head.startswith(b"PAR1") or part.suffix == ".parquet":
                keys = (step.split("=", 1) for step in steps[:-1] if "=" in step)
                parts.append((part, {key: _partition(value) for key, value in keys}))
    if not parts:
        raise InputError(f"{folder} is a folder with no Parquet files; name the files to read")
    return _table(str(folder), parts)


def write_parquet(
    path: Path, columns: Sequence[str], rows: Iterable[Sequence[Cell]], types: Mapping[str, Any]
) -> None:
    """A column's type is known only after its last row, so the groups wait in a scratch file."""
    remaining, groups = iter(rows), 0
    found: list[set[Any]] = [{types.get(name, pa.null())} for name in columns]
    with tempfile.TemporaryFile() as scratch:
        while group := list(islice(remaining, _ROWS_A_GROUP)):
            arrays = list(map(_array, zip(*group, strict=True), map(types.get, columns)))
            found = [kinds | {array.type} for kinds, array in zip(found, arrays, strict=True)]
            pickle.dump(arrays, scratch)
            groups += 1
        scratch.seek(0)
        schema = pa.schema(zip(columns, map(_common_type, found), strict=True))
        with pq.ParquetWriter(path, schema) as writer:
            for _ in range(groups):
                arrays = list(map(_cast, pickle.load(scratch), schema.types))
                writer.write(pa.record_batch(arrays, schema=schema))


def _table(name: str, parts: Sequence[tuple[InputFile, dict[str, Cell]]]) -> Table:
    found: dict[str, set[Any]] = {}
    size = 0
    for part, _ in parts:
        with _opened(part) as file:
            size += file.metadata.num_rows
            for field in file.schema_arrow:
                found.setdefault(field.name, set()).add(field.type)
    columns = list(dict.fromkeys([*found, *(key for _, keys in parts for key in keys)]))

    def records() -> Iterator[Record]:
        number = 0
        for part, keys in parts:
            with _opened(part) as file:
                for batch in file.iter_batches(_ROWS_READ_AT_ONCE, use_threads=False):
                    arrays = zip(batch.schema.names, batch.columns, strict=True)
                    read = {column: _cells(array) for column, array in arrays}
                    cells = [read.get(c) or [keys.get(c)] * len(batch) for c in columns]
                    large = batch.nbytes > MAX_CHARACTERS
                    for row in map(list, zip(*cells, strict=True)):
                        number += 1
                        if large and any(type(c) is str and len(c) > MAX_CHARACTERS for c in row):
                            raise too_long(f"{name}, row {number}", "cell")
                        yield number, row

    types = {column: _common_type(kinds) for column, kinds in found.items()}
    return Table(name, "row", columns, size, records, types=types)


@contextmanager
def _opened(part: InputFile) -> Iterator[Any]:
    with part.binary() as stream:
        try:
            yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        except InputError:
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            raise InputError(f"{part.name} cannot be read as Parquet: {error}") from None


def _cells(array: Any) -> list[Cell]:
    if (as_text := _retyped(array.type, pa.types.is_float32, pa.string())) != array.type:
        # By way of its shortest digits, a float32 of 0.1 becomes 0.1, not 0.10000000149.
        array = array.cast(as_text).cast(_retyped(array.type, pa.types.is_float32, pa.float64()))
    if "time64[ns]" not in str(array.type):
        with suppress(OverflowError, ValueError):
            return list(array.to_pylist())
    cells = []
    texts = array.cast(_retyped(array.type, pa.types.is_temporal, pa.string())).to_pylist()
    for scalar, text in zip(array, texts, strict=True):
        with suppress(OverflowError, ValueError):
            if pa.scalar(scalar.as_py(), array.type).equals(scalar):
                cells.append(scalar.as_py())
                continue
        cells.append(_Exact(text_of(text)))
        cells[-1].scalar = scalar
    return cells


def _retyped(kind: Any, is_old: Callable[[Any], bool], new: Any) -> Any:
    """`kind`, with `new` in place of every type that `is_old`, however deep."""
    if is_old(kind):
        return new
    fields = [kind.field(index) for index in range(kind.num_fields)]
    inner = [field.with_type(_retyped(field.type, is_old, new)) for field in fields]
    if inner == fields:
        return kind
    if pa.types.is_map(kind):
        return pa.map_(*inner[0].type)
    return pa.struct(inner) if pa.types.is_struct(kind) else pa.large_list(*inner)


def _partition(text: str) -> Cell:
    if text == "__HIVE_DEFAULT_PARTITION__":
        return None
    return int(text) if text.isdecimal() and str(int(text)) == text else unquote(text)


def _array(cells: Sequence[Cell], wanted: Any) -> Any:
    values = [None if cell is ABSENT else cell for cell in cells]
    # Of days and moments in one column, Arrow would keep only the days.
    mixed = {datetime.date, datetime.datetime} <= set(map(type, values))
    if wanted is None and (mixed or _too_deep(values)):
        return _strings(values)
    try:
        array = pa.array([v.scalar if type(v) is _Exact else v for v in values], type=wanted)
    except _UNCONVERTIBLE:
        return _strings(values)
    # Parquet has no way to store an object without fields.
    return _strings(values) if "struct<>" in str(array.type) else array


def _too_deep(values: Sequence[Cell]) -> bool:
    """Readers of Parquet refuse deep nesting, and Arrow can crash on it."""
    for _ in range(_DEEPEST + 1):
        nested = (v for v in values if isinstance(v, list | dict))
        values = [inner for v in nested for inner in (v.values() if isinstance(v, dict) else v)]
    return bool(values)


def _strings(values: Sequence[Cell]) -> Any:
    texts = [None if v is None else text_of(v).encode(errors="backslashreplace") for v in values]
    return pa.array(texts, type=pa.string())


def _common_type(types: Iterable[Any]) -> Any:
    schemas = [pa.schema([("column", kind)]) for kind in types]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()


def _cast(array: Any, wanted: Any) -> Any:
    if array.type == wanted:
        return array
    if wanted == pa.string():
        return _strings(array.to_pylist())
    return array.cast(wanted, safe=False)
