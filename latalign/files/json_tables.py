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
from latalign.files.source import Source
from latalign.files.table import Record, Table

Items = Callable[[], Iterable[tuple[int, Any]]]

_CHUNK = 1 << 14
_DEEPEST_STREAMED = 100
"""`ijson.items` has no such limit, and takes memory by the square of the depth."""
_MOST_HELD_WHOLE = 500_000_000
_OPENING = re.compile(r'\s*(\{\s*"[^"\n]*"\s*:|\[\s*(\{\s*"|\[\s*["\d]|".*\]\s*$))', re.MULTILINE)
_HALF_AN_EMOJI = re.compile(r"\\ud[89ab]..(?!\\ud[c-f])", re.IGNORECASE)
# Raw tabs and line breaks inside strings are common in files typed by hand.
_DECODER = json.JSONDecoder(strict=False)


def is_json(source: Source) -> bool:
    if source.suffix in (".json", ".jsonl", ".ndjson"):
        return True
    return _OPENING.match(_start(source)[:4096]) is not None


def read_json(source: Source, header: bool | None, expected: Collection[str]) -> Table:
    unit, items = _items(source)
    first = next(iter(items()), (0, None))[1]
    if isinstance(first, list):
        return table_from_grid(
            source.name, unit, lambda: _lists(source.name, unit, items), header, expected
        )

    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, item in items():
            if isinstance(first, str) and isinstance(item, str):
                item = {"text": item}
            if not isinstance(item, dict):
                raise InputError(f"{source.name}, {unit} {number}: this is not a JSON object")
            yield number, item

    fields: dict[str, Any] = {}
    size = 0
    for _, item in objects():
        fields |= item
        size += 1
    if not fields:
        raise InputError(f"{source.name} is empty")
    columns = list(fields)

    def records() -> Iterator[Record]:
        for number, item in objects():
            yield number, [item.get(name, ABSENT) for name in columns]

    return Table(source.name, unit, columns, size, records)


def _lists(name: str, unit: str, items: Items) -> Iterator[Record]:
    for number, item in items():
        if not isinstance(item, list):
            raise InputError(f"{name}, {unit} {number}: this is not a JSON list, as the first is")
        yield number, item


def _start(source: Source) -> str:
    filled = (block for _, block in source.blocks(endless_with='"') if not block.isspace())
    return "".join(islice(filled, 2)).lstrip()


def _items(source: Source) -> tuple[str, Items]:
    start = _start(source)
    first_line, _, rest = start.replace("\r", "\n").partition("\n")
    named_lines = source.suffix in (".jsonl", ".ndjson") and not re.match(r"\[\s*[\[{]", start)
    if not start or named_lines or (rest.strip() and _is_complete(first_line)):
        return "line", lambda: _lines(source)
    if start.startswith("["):
        return "item", lambda: enumerate(_array(source), 1)
    records = _unwrap(_whole(source))
    return "item", lambda: enumerate(records, 1)


def _is_complete(text: str) -> bool:
    try:
        _DECODER.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def _lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in source.filled_lines():
        if text := line.strip().lstrip("\ufeff"):
            yield number, _decoded(source, text, number)


def _whole(source: Source) -> Any:
    blocks, size = [], 0
    for _, block in source.blocks(endless_with='"'):
        blocks.append(block)
        if (size := size + len(block)) > _MOST_HELD_WHOLE:
            raise InputError(
                f"{source.name} has over {_MOST_HELD_WHOLE:,} characters and is not one list in "
                "strict JSON, so it cannot be read a row at a time; save it as JSON Lines"
            )
    return _decoded(source, "".join(blocks), 1)


def _array(source: Source) -> Iterator[Any]:
    """The items of one big list, which is held whole only if it is not strict JSON."""
    import ijson

    built, done = ijson.ObjectBuilder(), 0
    # ijson would turn half an emoji into "?", so it gets a NUL instead, at which it gives up.
    blocks = (_HALF_AN_EMOJI.sub("\0", text) for _, text in source.blocks(endless_with='"'))
    chunks = (text[k : k + _CHUNK].encode() for text in blocks for k in range(0, len(text), _CHUNK))
    with suppress(ijson.JSONError, UnicodeError):
        for event, value in ijson.basic_parse(ijson.from_iter(chunks), use_float=True):
            built.event(event, value)
            if (depth := len(built.containers)) > _DEEPEST_STREAMED:
                break
            if depth == 1 and built.value:
                done += 1
                yield built.value.pop()
        else:
            return
    # Python's parser takes NaN and raw line breaks, and knows the line of a real fault.
    yield from _whole(source)[done:]


def _decoded(source: Source, text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        line, cause = line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", error)
        raise InputError(f"{source.name}, line {line}: this is not valid JSON ({cause})") from None


def _unwrap(document: Any) -> list[Any]:
    """The records in one object: under a key, by column, by row name, or the object itself."""
    if not isinstance(document, dict):
        return [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    nested = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict | list)]
    if len(nested) == 1:
        return nested[0]
    if not nested and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(v, dict) for v in values):
        if not all(key.isdigit() for key in values[0]):
            return values
        row_names = dict.fromkeys(key for column in values for key in column)
        return [{name: column.get(key) for name, column in document.items()} for key in row_names]
    return [document]
