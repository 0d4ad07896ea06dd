"""JSON Lines, and JSON as a list of records or in the shapes that data frames are saved in."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from latalign.errors import InputError
from latalign.files.cells import ABSENT
from latalign.files.grid import table_from_grid
from latalign.files.input_file import InputFile
from latalign.files.table import Record, Table

Items = Callable[[], Iterable[tuple[int, Any]]]

_CHUNK = 1 << 14
_DEEPEST_STREAMED = 100
"""`ijson.items` has no such limit, and takes memory by the square of the depth."""
_DEPTH_CHANGES = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_MOST_HELD_WHOLE = 500_000_000
_OPENING = re.compile(r'\s*(\{\s*"[^"\n]*"\s*:|\[\s*(\{\s*"|\[\s*["\d]|".*\]\s*$))', re.MULTILINE)
_HALF_AN_EMOJI = re.compile(r"\\ud[89ab]..(?!\\ud[c-f])", re.IGNORECASE)
# Raw tabs and line breaks inside strings are common in files typed by hand.
_DECODER = json.JSONDecoder(strict=False)


def is_json(file: InputFile) -> bool:
    if file.suffix in (".json", ".jsonl", ".ndjson"):
        return True
    return _OPENING.match(_start(file)[:4096]) is not None


def read_json(file: InputFile, header: bool | None, expected: Collection[str]) -> Table:
    unit, items = _items(file)
    first = next(iter(items()), (0, None))[1]
    kind = list if isinstance(first, list) else dict

    def rows() -> Iterator[tuple[int, Any]]:
        for number, item in items():
            if isinstance(first, str) and isinstance(item, str):
                item = {"text": item}
            if not isinstance(item, kind):
                wanted = "list, as the first is" if kind is list else "object"
                raise InputError(f"{file.name}, {unit} {number}: this is not a JSON {wanted}")
            yield number, item

    if kind is list:
        return table_from_grid(file.name, unit, rows, header, expected)
    fields: dict[str, Any] = {}
    size = 0
    for _, item in rows():
        fields |= item
        size += 1
    if not fields:
        raise InputError(f"{file.name} is empty")
    columns = list(fields)

    def records() -> Iterator[Record]:
        for number, item in rows():
            yield number, [item.get(name, ABSENT) for name in columns]

    return Table(file.name, unit, columns, size, records)


def _start(file: InputFile) -> str:
    return "".join(line for _, line in islice(file.filled_lines(endless_with='"'), 3)).lstrip()


def _items(file: InputFile) -> tuple[str, Items]:
    start = _start(file)
    first_line, _, rest = start.partition("\n")
    named_lines = file.suffix in (".jsonl", ".ndjson") and not re.match(r"\[\s*[\[{]", start)
    if not start or named_lines or (rest and _is_complete(first_line)):
        return "line", lambda: _lines(file)
    if start.startswith("["):
        return "item", lambda: enumerate(_array(file), 1)
    records = _unwrap(_whole(file), file.name)
    return "item", lambda: enumerate(records, 1)


def _is_complete(text: str) -> bool:
    try:
        _DECODER.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def _lines(file: InputFile) -> Iterator[tuple[int, Any]]:
    for number, line in file.filled_lines():
        if text := line.strip().lstrip("\ufeff"):
            yield number, _decoded(file, text, number)


def _whole(file: InputFile) -> Any:
    parts, size = [], 0
    for part in file.blocks(endless_with='"'):
        parts.append(part)
        if (size := size + len(part)) > _MOST_HELD_WHOLE:
            raise InputError(
                f"{file.name} has over {_MOST_HELD_WHOLE:,} characters and is not one list in "
                "strict JSON, so it cannot be read a row at a time; save it as JSON Lines"
            )
    return _decoded(file, "".join(parts), 1)


def _array(file: InputFile) -> Iterator[Any]:
    """The items of one big list, which is held whole only if it is not strict JSON."""
    import ijson

    # ijson would turn half an emoji into "?", so it gets a NUL instead, at which it gives up.
    parts = (_HALF_AN_EMOJI.sub("\0", part) for part in file.blocks(endless_with='"'))
    chunks = (text[k : k + _CHUNK].encode() for text in parts for k in range(0, len(text), _CHUNK))
    item, depth, done = ijson.ObjectBuilder(), 0, 0
    with suppress(ijson.JSONError, UnicodeError):
        events = ijson.basic_parse(ijson.from_iter(chunks), use_float=True)
        for event, value in islice(events, 1, None):
            if (depth := depth + _DEPTH_CHANGES.get(event, 0)) > _DEEPEST_STREAMED:
                break
            if depth >= 0:
                item.event(event, value)
            if depth == 0:
                yield item.value
                item, done = ijson.ObjectBuilder(), done + 1
        else:
            return
    # Python's parser takes NaN and raw line breaks, and knows the line of a real fault.
    yield from _whole(file)[done:]


def _decoded(file: InputFile, text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        line, cause = line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", error)
        raise InputError(f"{file.name}, line {line}: this is not valid JSON ({cause})") from None


def _unwrap(document: Any, source: str) -> list[Any]:
    """The records in one object: under a key, by column, by row name, or the object itself."""
    if not isinstance(document, dict):
        return [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    lists = {key: v for key, v in document.items() if isinstance(v, list)}
    nested = [key for key, v in lists.items() if v and isinstance(v[0], dict | list)]
    if nested[1:]:
        raise InputError(f"{source} has rows under each of the keys {nested[:5]}; save one alone")
    if nested:
        return lists[nested[0]]
    if all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(v, dict) for v in values):
        if not all(key.isdigit() for key in values[0]):
            return values
        row_names = dict.fromkeys(key for column in values for key in column)
        return [{name: column.get(key) for name, column in document.items()} for key in row_names]
    return [document]
