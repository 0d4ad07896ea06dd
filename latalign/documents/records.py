"""JSON and JSON Lines as lines of "key: value", each of which knows the records that it is in."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from latalign.documents.blocks import Block
from latalign.documents.document import Context, Extracted, Sentence
from latalign.documents.excerpt import Excerpt
from latalign.documents.markdown import read_markdown
from latalign.documents.outline import Outline

_FILLED = re.compile(r"[^\s\ufeff]")
_INSIDE_KEY = re.compile(r"(?<=[a-z])[A-Z](?=[a-z]{2}|[a-z][A-Z])|_+")
_NAMING_KEY = re.compile(r"(?:^|\W)(?:name|title|label|id|sku|code)$", re.IGNORECASE)
_LAID_OUT = re.compile(r"\n|~~|<!--|\*\*|</")
_LONGEST_NAME, _MOST_NAMES = 100, 2


class _Object(list[tuple[str, Any]]):
    """The pairs of an object, among which a key may come twice."""


@dataclass
class _Record:
    number: int
    outer: "_Record | None"
    names: list[Context] = field(default_factory=list)

    def context(self) -> tuple[Context, ...]:
        return (*(self.outer.context() if self.outer else ()), *self.names)


def parse_json(source: str) -> list[Any]:
    """The values in `source`, with numbers as they were written. Raises a `ValueError`."""
    decoder = json.JSONDecoder(
        parse_float=_Number, parse_int=_Number, parse_constant=_Number, strict=False,
        object_pairs_hook=_Object,
    )  # fmt: skip
    values, position = [], 0
    while more := _FILLED.search(source, position):
        value, position = decoder.raw_decode(source, more.start())
        values.append(value)
    return values


class _Number(str):
    pass


def read_records(values: list[Any], extracted: Extracted) -> list[Sentence]:
    numbers = count()
    lines: list[tuple[Excerpt, int, _Record]] = []

    def write(value: Any, keys: tuple[str, ...], record: _Record, is_name: bool = False) -> None:
        if value == [] and keys:
            write("none", keys, record)
        elif isinstance(value, _Object):
            inner, names = _Record(next(numbers), record), list(_naming(value))[:_MOST_NAMES]
            for k, (key, held) in enumerate(value):
                write(held, (*keys, _in_words(key)), inner, k in names)
        elif isinstance(value, list):
            for held in value:
                write(held, keys, record if keys else _Record(next(numbers), None))
        else:
            said = (
                value
                if isinstance(value, str)
                else {True: "yes", False: "no"}.get(value, "unknown")
            )
            key = f"{' / '.join(keys)}: " if any(keys) else ""
            extracted.write("\n" * bool(lines))
            lines.append((line := extracted.write(key + said), len(key), record))
            if is_name:
                record.names.append(Context(line.text, line.places, "record"))

    write(values, (), _Record(next(numbers), None))
    outline = Outline(extracted.text())
    for line, length, record in lines:
        context = tuple(name for name in record.context() if name.places != line.places)
        if not _LAID_OUT.search(line.text, length):
            outline.add(Block(line, "field" if length else "prose"), context, record.number)
            continue
        if length:
            context += (Context(line.text[: length - 2], line.places[: length - 2], "column"),)
        outline.read(read_markdown(line.text[length:], line.start + length), context, numbers)
    return outline.sentences


def _in_words(key: str) -> str:
    return _INSIDE_KEY.sub(lambda found: " " + found[0].strip("_").lower(), key)


def _naming(pairs: _Object) -> Iterator[int]:
    """The fields that say which record this is: any name or id, or else its first short text."""
    short = [
        k
        for k, (_, value) in enumerate(pairs)
        if isinstance(value, str)
        and 0 < len(value) <= _LONGEST_NAME
        and not _LAID_OUT.search(value)
    ]
    named = [k for k in short if _NAMING_KEY.search(_in_words(pairs[k][0]))]
    worded = [k for k in short if not isinstance(pairs[k][1], _Number)]
    in_words = [k for k in named if k in worded]
    yield from dict.fromkeys([*(in_words or worded[:1]), *named])
