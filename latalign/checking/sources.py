"""Sources made ready to be searched: each sentence behind its context, and each read only once."""

import json
import re
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking import limits
from latalign.checking.claims import LONGEST_BARE_ANSWER, Claim
from latalign.checking.evidence import FIELD
from latalign.checking.passages import Passage, read_passage
from latalign.checking.relevance import Postings
from latalign.documents.document import Document, Sentence
from latalign.documents.excerpt import Excerpt
from latalign.documents.reading import read_string
from latalign.english.measures import DOUBTFUL_UNITS
from latalign.english.stances import LABEL_WORDS
from latalign.reading.reader import Reader
from latalign.text.values.units import unit_named

Given = tuple[str | Document, ...]
"""A text's sources: each one's contents, or the document that was read from its file."""

_CHARACTERS_KEPT = 20_000_000
_SOURCES_KEPT = 5000
# A document of very many short cells gets less context for each, or it would grow tenfold.
_CONTEXT_OF_A_SENTENCE, _CONTEXT_OF_A_DOCUMENT = 250, 6_000_000
_JOINT, _LONGEST_LABEL, _LONGEST_SPEAKER = ": ", 60, 36

# A field whose value is "no" or "unknown" names a thing without saying that it is so.
_FIELD = re.compile(
    r"[^:.]{1,100}(: +)(?:(no|false|[✗✘❌])|(unknown|null|none|n/a)|.{1,30}?)\W?", re.IGNORECASE
)
_LABELLED = ("cell", "field")
_BARE_NUMBER = re.compile(r": +-?\d[\d.,]*$")
_UNIT_OF_LABEL = re.compile(r"(?:\(([^()]{1,12})\)|([^\s/:]+)(?: per \w+(?: \w+)?)?)$")


class Premise(NamedTuple):
    """A sentence of a source, and the context that it is read behind."""

    source: int
    sentence: Sentence
    context: tuple[Excerpt, ...]

    @property
    def own_start(self) -> int:
        """Where the sentence starts in the premise's text."""
        return sum(len(part.text) + len(_JOINT) for part in self.context)

    @property
    def stands_alone(self) -> bool:
        """Whether it is a whole sentence, which a heading such as "Not covered" does not deny."""
        is_prose = self.sentence.kind == "prose" and self.sentence.text.endswith(".")
        return is_prose and _JOINT not in self.sentence.text[:_LONGEST_LABEL]

    def text_and_state(self, with_unit: bool) -> tuple[str, int]:
        """The state is 0, or for a field or cell FIELD, DENIED or UNKNOWN."""
        parts = [part.text for part in (*self.context, self.sentence)]
        text = _JOINT.join(parts)
        own = _JOINT.join(parts[-2:]) if self.sentence.kind == "cell" else parts[-1]
        field = _FIELD.fullmatch(text, len(text) - len(own))
        if field and field[2]:
            # Without its colon, the "no" denies the key. The offsets stay as they are.
            text = f"{text[: field.start(1)]}{' ' * len(field[1])}no"
        elif with_unit and self.sentence.kind in _LABELLED and (bare := _BARE_NUMBER.search(text)):
            text += _unit_in(text[: bare.start()])
        return text, FIELD + (field.lastindex or 1) - 1 if field else 0

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the source of some words of the premise's text."""
        for part in (*self.context, self.sentence):
            if start < len(part.text):
                return part.locate(max(start, 0), min(max(end, 1), len(part.text)))
            passed = len(part.text) + len(_JOINT)
            start, end = start - passed, end - passed
        return self.sentence.start, self.sentence.end


def _unit_in(label: str) -> str:
    """The unit that "Weight (kg)" or "usd per month" gives to the number after it, if any."""
    for part in label.split(_JOINT)[:-3:-1]:
        found = _UNIT_OF_LABEL.search(part[-_LONGEST_LABEL:])
        name = (found[1] or found[2]) if found else ""
        if unit_named(name) and name not in DOUBTFUL_UNITS and name.lower() not in LABEL_WORDS:
            return f" {name}"
    return ""


class ReadSources(NamedTuple):
    """One or more sources, ready to be searched."""

    documents: tuple[Document, ...]
    premises: list[Premise]
    passage: Passage
    """The premises' texts."""
    states: Array
    blocks: Array
    """A number that the premises of one paragraph, row or record share."""
    postings: Postings
    verbatim: frozenset[tuple[str, ...]]

    def repeats(self, claim: Claim) -> bool:
        """Whether, with or without its framing, it is a sentence of the sources, not by chance."""
        is_short = claim.said.text.count(" ") < LONGEST_BARE_ANSWER
        is_bare = is_short and (claim.answer is not None or claim.groundless)
        texts = [claim.said.text] + [claim.text.strip(" .") + "."] * (claim.answer is None)
        return not is_bare and any(_verbatim(claim.said, x) in self.verbatim for x in texts)


def _verbatim(sentence: Sentence, text: str) -> tuple[str, ...]:
    """An item or a cell says the same only under the same heading, row and column."""
    context = () if sentence.kind == "prose" else sentence.context
    return *(part.text for part in context), text[:1].upper() + text[1:]


class Library:
    """Keeps the sources that were read last, so that many texts can cite them."""

    def __init__(self, reader: Reader, with_context: bool) -> None:
        self._reader, self._with_context = reader, with_context
        self._kept: OrderedDict[tuple[tuple[str, ...], ...], ReadSources] = OrderedDict()
        self._characters = 0
        self._lock = threading.Lock()

    def read(self, sources: Given) -> ReadSources:
        key = tuple(
            (each,) if isinstance(each, str) else (each.text, each.format, each.name or "")
            for each in sources
        )
        with self._lock:
            if key not in self._kept:
                self._kept[key] = _read(self._reader, _documents(sources), self._with_context)
                self._characters += _size(self._kept[key])
            self._kept.move_to_end(key)
            found = self._kept[key]
            while self._characters > _CHARACTERS_KEPT or len(self._kept) > _SOURCES_KEPT:
                self._characters -= _size(self._kept.popitem(last=False)[1])
            return found


def passages_in(cell: str) -> tuple[str, ...]:
    """The sources in a cell of a table: itself, or each string of a JSON list of nothing else."""
    try:
        listed = json.loads(cell) if cell.lstrip().startswith("[") else None
    except (ValueError, RecursionError):
        listed = None
    return tuple(listed) if listed and all(isinstance(x, str) for x in listed) else (cell,)


def _read(reader: Reader, documents: Sequence[Document], with_context: bool) -> ReadSources:
    premises = [each for k, document in enumerate(documents) for each in _premises(k, document)]
    if not with_context:
        premises = [each._replace(context=()) for each in premises]
    texts, states = (
        zip(*(each.text_and_state(with_context) for each in premises), strict=True)
        if premises
        else ((), ())
    )
    passage = read_passage(reader, texts)
    sources = np.array([each.source for each in premises], np.int64)
    blocks = sources << 32 | np.array([each.sentence.block for each in premises], np.int64)
    verbatim = frozenset(_verbatim(x.sentence, x.sentence.text) for x in premises if with_context)
    searched = np.array(states, np.int8), blocks, Postings(passage, sources), verbatim
    return ReadSources(tuple(documents), premises, passage, *searched)


def _documents(sources: Given) -> list[Document]:
    limits.check_total([each if isinstance(each, str) else each.text for each in sources])
    documents = [
        read_string(each, limits.SOURCE, name=f"source {k}" if len(sources) > 1 else "the source")
        if isinstance(each, str)
        else each
        for k, each in enumerate(sources, 1)
    ]
    limits.check_total([each.text for each in documents])
    return documents


def _size(read: ReadSources) -> int:
    return max(sum(len(x.text) for x in read.documents), sum(map(len, read.passage.sentences)))


def _premises(number: int, document: Document) -> Iterator[Premise]:
    most = min(_CONTEXT_OF_A_SENTENCE, _CONTEXT_OF_A_DOCUMENT // (len(document.sentences) + 1))
    label: tuple[Excerpt, ...] = ()
    for before, sentence in zip((None, *document.sentences), document.sentences, strict=False):
        # In a list of questions and answers, "Not on Sundays." means nothing alone.
        asked = (before,) if before and before.kind != "heading" and before.text[-1] == "?" else ()
        # A speaker's name or a field's key holds for the sentences that follow in its paragraph.
        joint = sentence.text.find(_JOINT)
        goes_on = before and before.block == sentence.block and sentence.kind != "cell"
        label = label if goes_on and joint < 0 else ()
        context: list[Excerpt] = []
        room = most
        for part in reversed((*sentence.context, *asked, *label)):
            if len(part.text) > room and context:
                break
            context.insert(0, part if len(part.text) <= room else part.cut(len(part.text) - room))
            room -= len(part.text)
        yield Premise(number, sentence, tuple(context))
        label = (sentence.cut(0, joint),) if 0 < joint <= _LONGEST_SPEAKER else label
