"""From tags to blocks. Every format is told as HTML's tags, so that all get the same reading."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from latalign.documents.document import Extracted, Kind, Link
from latalign.documents.excerpt import Excerpt
from latalign.english.words import word_set

BLOCK_TAGS = word_set(
    "address article aside blockquote body caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html legend li main nav ol option "
    "p pre section summary table tbody td tfoot th thead tr ul"
)
UNSEEN_TAGS = word_set("del s strike script style template title noscript svg")
LOWEST_HEADING = 7
"""The level of a line that only looks like a heading."""
RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")

_EMPTY_TAGS = word_set("br hr img input link meta wbr col source")
_UNSEEN_STYLE = re.compile(r"line-through|display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_SPACES = re.compile(r"[ \t\r\n]+")
_WIDEST_CELL = 50


class Cell(NamedTuple):
    table: int
    row: int
    columns: range
    rows: int
    is_header: bool


@dataclass(slots=True)
class Block:
    """A paragraph, heading, list item or part of a cell. Its line breaks may be mere wrapping."""

    content: Excerpt
    kind: Kind
    depth: int = 0
    """A heading's level, or how many lists it is in."""
    marker: str = ""
    bold: bool = False
    cell: Cell | None = None
    links: tuple[Link, ...] = ()


@dataclass
class _Table:
    number: int
    row: int = -1
    column: int = 0
    cell: Cell | None = None
    taken_until: dict[int, int] = field(default_factory=dict)
    """For each column, the first row that no cell from above reaches into."""

    def open_cell(self, is_header: bool, attributes: Mapping[str, str | None]) -> None:
        spans = (attributes.get(name) or "" for name in ("colspan", "rowspan"))
        width, height = (max(int(span[:4]), 1) if span.isdecimal() else 1 for span in spans)
        while self.taken_until.get(self.column, -1) > self.row:
            self.column += 1
        columns = range(self.column, self.column + min(width, _WIDEST_CELL))
        self.taken_until |= dict.fromkeys(columns, self.row + height)
        self.cell = Cell(self.number, self.row, columns, height, is_header)


class Blocks:
    """Takes tags and text in order, as a target of lxml's parser does. Tags need not balance."""

    def __init__(self, extracted: Extracted | None = None) -> None:
        """Text that has no place yet is written to `extracted`."""
        self._extracted = extracted
        self._blocks: list[Block] = []
        self._pieces: list[Excerpt] = []
        self._stack: list[tuple[str, bool]] = []
        self._open: Counter[str] = Counter()
        self._unseen = 0
        self._tables: list[_Table] = []
        self._marker = ""
        self._bold = True
        self._links: list[Link] = []
        self.address = ""
        """Where the next words lead, if they are a link."""

    def start(self, tag: str, attributes: Mapping[str, str | None] | None = None) -> None:
        attributes = attributes or {}
        if tag in BLOCK_TAGS:
            self._flush()
        if tag in _EMPTY_TAGS:
            if tag == "br" and self._extracted:
                self.write("\n")
            return
        if tag == "table":
            self._tables.append(_Table(len(self._blocks)))
        elif tag == "tr" and self._tables:
            self._tables[-1].row += 1
            self._tables[-1].column = 0
        elif tag in ("td", "th") and self._tables:
            self._tables[-1].open_cell(tag == "th" or self._open["thead"] > 0, attributes)
        elif tag == "a":
            self.address = attributes.get("href") or ""
        elif tag == "li" or attributes.get("marker"):
            self._marker = attributes.get("marker") or "•"
        unseen = tag in UNSEEN_TAGS or "hidden" in attributes
        unseen = unseen or bool(_UNSEEN_STYLE.search(attributes.get("style") or ""))
        self._stack.append((tag, unseen))
        self._open[tag] += 1
        self._unseen += unseen

    def end(self, tag: str) -> None:
        if tag in BLOCK_TAGS:
            self._flush()
        while self._open[tag]:
            closed, unseen = self._stack.pop()
            self._open[closed] -= 1
            self._unseen -= unseen
            if closed == "li":
                self._marker = ""
            elif closed == "a":
                self.address = ""
            elif closed == "table":
                self._tables.pop()
            if closed == tag:
                break

    @contextmanager
    def inside(self, *tags: str) -> Iterator[None]:
        for tag in tags:
            self.start(tag)
        yield
        for tag in reversed(tags):
            self.end(tag)

    def data(self, text: str) -> None:
        """Text of HTML, where a line break is a space."""
        self.write(text if self._open["pre"] else _SPACES.sub(" ", text))

    def write(self, text: str) -> None:
        assert self._extracted
        if not self._unseen and (self._pieces or text.strip()):
            self.add(self._extracted.write(text))

    def add(self, piece: Excerpt) -> None:
        if self._unseen:
            return
        if self._open["sup"] and not piece.text.strip("0123456789+-−"):
            # Or 10² would be read as 102.
            piece = Excerpt(piece.text.translate(RAISED), piece.places)
        self._pieces.append(piece)
        if self.address and piece.text.strip():
            self._links.append(Link(piece.start, piece.end, self.address))
            self.address = ""
        if self._bold and not (self._open["b"] or self._open["strong"]):
            self._bold = not piece.text.strip(" \n:")

    def close(self) -> list[Block]:
        self._flush()
        return self._blocks

    def _flush(self) -> None:
        content = Excerpt.join(self._pieces)
        if content.text.strip():
            in_cell = self._tables and self._open["td"] + self._open["th"]
            cell = self._tables[-1].cell if in_cell else None
            links, self._links = tuple(self._links), []
            block = Block(content, *self._kind(cell), self._marker, self._bold, cell, links)
            self._blocks.append(block)
            self._marker = ""
            if self._extracted:
                self._extracted.write("\n\n")
        self._pieces, self._bold = [], True

    def _kind(self, cell: Cell | None) -> tuple[Kind, int]:
        if level := next((k for k in range(1, LOWEST_HEADING) if self._open[f"h{k}"]), 0):
            return "heading", level
        if self._open["pre"]:
            return "code", 0
        if self._open["li"] or self._open["dd"]:
            return "item", max(self._open["ul"] + self._open["ol"] + self._open["dl"], 1)
        return "cell" if cell else "prose", 0
