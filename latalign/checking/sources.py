"""Sources: JSON as lines of "key: value", the limits, and reading each source only once."""

import json
import re
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking.evidence import DENIED, UNKNOWN, Index
from latalign.checking.passages import read_passage
from latalign.reading.reader import Reader
from latalign.text.sentences import split_sentences

_CHARACTERS_KEPT = 20_000_000
_SOURCES_KEPT = 5000

_JSON_START = re.compile(r"[\s\ufeff]*(?=[\[{])")
_SPACE = re.compile(r"\s*")
_INSIDE_KEY = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]{2})|_+")
_FIELD_VALUE = re.compile(r": +(?:(no|false)|unknown|null|none|n/a)\W?$", re.IGNORECASE)


class ReadSource(NamedTuple):
    """One or more sources, ready to be searched."""

    texts: tuple[str, ...]
    """What the offsets refer to: each source itself, or the lines made from its JSON."""
    places: list[tuple[int, int, int]]
    """For each sentence: which source it is in, and its start and end there."""
    sentences: list[str]
    index: Index


class Library:
    """Keeps the sources that were read last, so that many texts can cite them."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._kept: OrderedDict[tuple[str, ...], ReadSource] = OrderedDict()
        self._characters = 0
        self._lock = threading.Lock()

    def read(self, sources: tuple[str, ...]) -> ReadSource:
        with self._lock:
            if sources not in self._kept:
                self._kept[sources] = _read(self._reader, sources)
                self._characters += sum(map(len, sources))
            self._kept.move_to_end(sources)
            found = self._kept[sources]
            while self._characters > _CHARACTERS_KEPT or len(self._kept) > _SOURCES_KEPT:
                self._characters -= sum(map(len, self._kept.popitem(last=False)[0]))
            return found


def as_lines(source: str) -> str | None:
    """JSON or JSON Lines as "key: value" lines; None if the source is anything else."""
    if not (start := _JSON_START.match(source)):
        return None
    # Numbers stay as they were written.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
    lines: list[str] = []
    position = start.end()
    try:
        while position < len(source):
            value, position = decoder.raw_decode(source, position)
            lines += _lines(value, "")
            position = (_SPACE.match(source, position) or start).end()
    except (ValueError, RecursionError):
        return None
    return "\n".join(lines)


def _lines(value: Any, key: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _lines(inner, f"{key} / " * bool(key) + _INSIDE_KEY.sub(" ", name))
    elif isinstance(value, list):
        for inner in value:
            yield from _lines(inner, key)
    else:
        said = value if isinstance(value, str) else {True: "yes", False: "no"}.get(value, "unknown")
        yield f"{key}: {said}" if key else said


def _read(reader: Reader, sources: Sequence[str]) -> ReadSource:
    texts, places = [], []
    for number, source in enumerate(sources):
        lines = as_lines(source)
        texts.append(source if lines is None else lines)
        places += [(number, *span) for span in split_sentences(texts[-1], wrapped=lines is None)]
    passage = read_passage(reader, [texts[number][start:end] for number, start, end in places])
    rows, words = np.unique(passage.ids, return_inverse=True)
    facts = passage.facts
    index = Index(facts.words, facts.units, rows, words, passage.first, _states(passage.sentences))
    return ReadSource(tuple(texts), places, passage.sentences, index)


def _states(sentences: Sequence[str]) -> Array:
    """A field whose value is "no" or "unknown" names a thing without saying that it is so."""
    values = (_FIELD_VALUE.search(sentence[-12:]) for sentence in sentences)
    states = [(DENIED if value[1] else UNKNOWN) if value else 0 for value in values]
    return np.array(states, np.int8)
