"""JSON and JSON Lines as lines of "key: value", each of which knows the records that it is in."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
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
_SAID = {True: "yes", False: "no", None: "unknown"}
_STEP, _LONGEST_NAME, _MOST_NAMES = " / ", 100, 2


class _Object(list[tuple[str, Any]]):
    """The pairs of an object, among which a key may come twice."""


@dataclass
class _Record:
    """An object. One that stands under a key, and not in a list, is a part of its `outer` one."""

    number: int
    outer: "_Record | None"
    in_list: bool = False
    depth: int = 0
    """How many keys lead to the whole record."""
    names: list[Context] = field(default_factory=list)
    names_of_parts: list[Context] = field(default_factory=list)

    def context(self, is_named: bool = False) -> tuple[Context, ...]:
        """An event in a list is known by its team and player, unless a field is of one of those."""
        outer = self.outer.context(is_named or bool(self.names)) if self.outer else ()
        borrowed = [] if is_named or not self.in_list else self.names_of_parts[:_MOST_NAMES]
        return *outer, *self.names, *borrowed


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

    def write(
        value: Any, keys: tuple[str, ...], record: _Record, listed: bool, is_name: bool = False
    ) -> None:
        if value == [] and keys:
            write("none", keys, record, listed)
        elif isinstance(value, _Object):
            number = record.number if record.in_list and not listed else next(numbers)
            depth = len(keys) if listed else record.depth
            inner = _Record(number, record, record.in_list or depth > 0, depth)
            names = list(_naming(value, listed))[:_MOST_NAMES]
            for k, (key, held) in enumerate(value):
                write(held, (*keys, _in_words(key)), inner, False, k in names)
            record.names_of_parts += (replace(x, role="part") for x in inner.names if not listed)
        elif isinstance(value, list):
            for held in value:
                write(
                    held,
                    keys,
                    record if keys else _Record(next(numbers), None, len(value) > 1),
                    True,
                )
        else:
            key, said = f"{_STEP.join(keys)}: " * any(keys), _SAID.get(value, value)
            extracted.write("\n" * bool(lines))
            lines.append((line := extracted.write(key + said), len(key), record))
            if is_name:
                # The keys that lead to the record stand in each of its fields already.
                name = line.cut(sum(len(x + _STEP) for x in keys[: record.depth]) * any(keys))
                record.names.append(Context(name.text, name.places, "record"))

    write(values, (), _Record(next(numbers), None), True)
    outline = Outline(extracted.text())
    for line, length, record in lines:
        context = tuple(x for x in record.context() if x.places[-1:] != line.places[-1:])
        if not _LAID_OUT.search(line.text, length):
            outline.add(Block(line, "field" if length else "prose"), context, record.number)
            continue
        if length:
            context += (Context(line.text[: length - 2], line.places[: length - 2], "column"),)
        outline.read(read_markdown(line.text[length:], line.start + length), context, numbers)
    return outline.sentences


def _in_words(key: str) -> str:
    return _INSIDE_KEY.sub(lambda found: " " + found[0].strip("_").lower(), key)


def _naming(pairs: _Object, listed: bool) -> Iterator[int]:
    """The fields that say which record this is: any name or id, or else its first short text.

    An object that is not `listed` is known by its key, and needs a name only if it has one.
    """
    short = [
        k
        for k, (_, value) in enumerate(pairs)
        if isinstance(value, str)
        and 0 < len(value) <= _LONGEST_NAME
        and not _LAID_OUT.search(value)
    ]
    named = [k for k in short if _NAMING_KEY.search(_in_words(pairs[k][0]))]
    worded = [k for k in short if not isinstance(pairs[k][1], _Number)]
    in_words = sorted({*named} & {*worded})
    yield from dict.fromkeys([*(in_words or worded[:1]), *named]) if listed else in_words or named
