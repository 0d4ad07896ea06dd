"""JSON Lines, and JSON as a list of records or in the shapes that data frames are saved in."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count
from typing import Any

from latalign.errors import InputError
from latalign.tables.cells import ABSENT
from latalign.tables.grid import table_from_grid
from latalign.tables.source import Source
from latalign.tables.table import Record, Table

Items = Callable[[], Iterable[tuple[int, Any]]]

_BLOCK = 1 << 20
_OPENING = re.compile(r'\s*(\{\s*"[^"\n]*"\s*:|\[\s*(\{\s*"|\[\s*["\d]|".*\]\s*$))', re.MULTILINE)
_SPACE = re.compile(r"\s*")
# Raw tabs and line breaks inside strings are common in files typed by hand.
_DECODER = json.JSONDecoder(strict=False)


def is_json(source: Source) -> bool:
    if source.suffix in (".json", ".jsonl", ".ndjson"):
        return True
    with source.text() as stream:
        return _OPENING.match(stream.read(4096)) is not None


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


def _items(source: Source) -> tuple[str, Items]:
    with source.text() as stream:
        start = stream.read(_BLOCK).lstrip()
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
    with source.text() as stream:
        for number, line in enumerate(stream, 1):
            if text := line.strip().lstrip("\ufeff"):
                try:
                    yield number, _DECODER.decode(text)
                except (ValueError, RecursionError) as error:
                    raise _invalid(source, number, error) from None


def _whole(source: Source) -> Any:
    with source.text() as stream:
        try:
            return _DECODER.decode(stream.read())
        except (ValueError, RecursionError) as error:
            raise _invalid(source, getattr(error, "lineno", 1), error) from None


def _array(source: Source) -> Iterator[Any]:
    """The items of one big list, without holding it all."""
    with source.text() as stream:
        text = stream.read(_BLOCK)
        position, lines_before = text.index("[") + 1, 0
        for index in count():
            while True:
                try:
                    item, end = _next_item(text, position, index == 0)
                    break
                except (ValueError, RecursionError) as error:
                    if not (more := stream.read(max(_BLOCK, len(text) - position))):
                        line = lines_before + getattr(error, "lineno", 1)
                        raise _invalid(source, line, error) from None
                    lines_before += text.count("\n", 0, position)
                    text, position = text[position:] + more, 0
            if item is not ABSENT:
                yield item
            if text[end] == "]":
                if (text[end + 1 :] + stream.read(_BLOCK)).strip():
                    line = lines_before + text.count("\n", 0, end) + 1
                    raise InputError(f"{source.name}, line {line}: more follows the JSON list")
                return
            position = end + 1


def _next_item(text: str, position: int, may_be_empty: bool) -> tuple[Any, int]:
    """A list's next item, and the position of the comma or bracket after it."""
    position = _skip_space(text, position)
    if may_be_empty and text.startswith("]", position):
        return ABSENT, position
    item, end = _DECODER.raw_decode(text, position)
    end = _skip_space(text, end)
    if not text.startswith((",", "]"), end):
        raise json.JSONDecodeError("Expecting ',' or ']'", text, end)
    return item, end


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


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


def _invalid(source: Source, line: int, error: Exception) -> InputError:
    cause = getattr(error, "msg", error)
    return InputError(f"{source.name}, line {line}: this is not valid JSON ({cause})")
