"""Sources: JSON as lines of "key: value", and reading each source only once."""

import json
import re
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from latalign.checking.evidence import FIELD, Index
from latalign.checking.passages import read_passage
from latalign.embeddings.english import load_english
from latalign.reading.reader import Reader
from latalign.text.sentences import split_sentences

_CHARACTERS_KEPT = 20_000_000
_SOURCES_KEPT = 5000

_JSON_START = re.compile(r"[\s\ufeff]*[\[{]")
_FILLED = re.compile(r"[^\s\ufeff]")
_INSIDE_KEY = re.compile(r"(?<=[a-z])[A-Z](?=[a-z]{2}|[a-z][A-Z])|_+")
# A field whose value is "no" or "unknown" names a thing without saying that it is so.
_FIELD = re.compile(
    r"[^:.]{1,100}: +(?:(no|false)|(unknown|null|none|n/a)|.{1,30}?)\W?", re.IGNORECASE
)


class ReadSource(NamedTuple):
    """One or more sources, ready to be searched."""

    texts: tuple[str, ...]
    """What the offsets refer to: each source itself, or the lines made from its JSON."""
    places: list[tuple[int, int, int]]
    """For each sentence: which source it is in, and its start and end there."""
    sentences: list[str]
    searched: Index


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
    try:
        return json_lines(source) if _JSON_START.match(source) else None
    except (ValueError, RecursionError):
        return None


def json_lines(source: str) -> str:
    # Numbers stay as they were written.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
    lines: list[str] = []
    position = 0
    while more := _FILLED.search(source, position):
        value, position = decoder.raw_decode(source, more.start())
        lines += _lines(value, "")
    return "\n".join(lines)


def _lines(value: Any, key: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            words = _INSIDE_KEY.sub(lambda found: " " + found[0].strip("_").lower(), name)
            yield from _lines(inner, f"{key} / " * bool(key) + words)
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
    sentences = [texts[number][start:end] for number, start, end in places]
    fields = list(map(_FIELD.fullmatch, sentences))
    states = np.array([FIELD + (x.lastindex or 0) if x else 0 for x in fields], np.int8)
    for k, field in enumerate(fields):
        if field and field[1]:
            # Without its colon, the "no" denies the key. The offsets stay as they are.
            sentences[k] = f"{field.string[: field.start(1)].replace(':', ' ')}no"
    passage = read_passage(reader, sentences)
    rows, words = np.unique(passage.ids, return_inverse=True)
    facts = passage.facts
    english = load_english().relations
    index = Index(facts.words, facts.units, rows, words, passage.first, states, english)
    return ReadSource(tuple(texts), places, passage.sentences, index)
