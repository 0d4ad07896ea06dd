"""From blocks to sentences, each with its headings, its lead-ins, and its row and column."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from operator import itemgetter

from latalign.documents.blocks import LOWEST_HEADING, Block, Cell
from latalign.documents.document import Context, Link, Role, Sentence
from latalign.documents.excerpt import Excerpt
from latalign.documents.lines import ENDED, Lines
from latalign.documents.pages import Pages, without_contents, without_note_marks
from latalign.english.layout import POINTING_ON
from latalign.text.sentences import CITATIONS, LONGEST_SENTENCE, split_paragraph

_NEEDLESS = re.compile(r"(?<= ) +|^ +| +$|[\xad\u200b\ufeff]")
_SPACE = re.compile(r"[^\S ]")
_WORDY = re.compile(r"[^\W_]")
_LONGEST_HEADING, _MOST_CONTEXT = 10, 10


class Outline:
    """Gathers the sentences of a `text`, which may have `pages`."""

    def __init__(self, text: str, pages: Pages | None = None) -> None:
        self.sentences: list[Sentence] = []
        self._lines, self._pages = Lines(text), pages or []
        self._links: list[Link] = []

    def read(
        self,
        written: list[Block],
        outer: tuple[Context, ...] = (),
        numbers: Iterator[int] | None = None,
    ) -> list[Sentence]:
        """Add the blocks as `written`, within some `outer` context, giving them `numbers`."""
        numbers = numbers or count()
        self._links += (link for block in written for link in block.links)
        if self._pages:
            written = without_contents(written, max(page for _, page in self._pages))
        blocks = _with_unmarked_structure(list(self._lines.unwrap(without_note_marks(written))))
        tables = _Tables(blocks)
        headings: dict[int, Context] = {}
        lead_ins: dict[int, Context] = {}
        row, number = None, 0
        for block in blocks:
            if block.cell is None or block.cell[:2] != row:
                number = next(numbers)
            row = block.cell[:2] if block.cell else None
            if block.kind == "heading":
                headings = {level: h for level, h in headings.items() if level < block.depth}
            depth = block.depth if block.kind == "item" else 1 if block.cell else 0
            lead_ins = {level: lead for level, lead in lead_ins.items() if level < depth}
            context = (*outer, *headings.values(), *lead_ins.values(), *tables.context(block))
            is_header = block.cell and tables.is_header(block.cell)
            added = self.add(
                replace(block, kind="heading") if is_header else block, context, number
            )
            if added and block.kind == "heading":
                headings[block.depth] = _as_context(block.content, "heading")
            elif added and block.kind != "cell" and _leads_in(added[-1].text, block):
                lead_ins[depth] = _as_context(added[-1], "lead-in")
        return self.sentences

    def add(self, block: Block, context: tuple[Context, ...], number: int) -> list[Sentence]:
        """Add the sentences of one `block`, and return them."""
        content, added = _tidy(block.content), []
        spans = split_paragraph(content.text)
        if block.cell and content.text and not spans:
            # A tick or a dash is all that a cell may need to say.
            spans = [(0, min(len(content.text), LONGEST_SENTENCE))]
        for k, span in enumerate(spans):
            said = content.cut(*span)
            # A link may start in what is left out before a sentence, such as a space.
            reach = (
                (content.places[spans[k - 1][1] - 1] + 1 if k else block.content.start),
                said.end,
            )
            first, last = (bisect_left(self._links, (edge,)) for edge in reach)
            links = tuple(self._links[first:last])
            if block.kind != "code" and "[" in said.text:
                said = bare if _WORDY.search((bare := said.without(CITATIONS)).text) else said
            passed = bisect_right(self._pages, said.start, key=itemgetter(0))
            page = self._pages[passed - 1][1] if passed else None
            marker = "" if k else block.marker
            nearest = context[-_MOST_CONTEXT:]
            added.append(
                Sentence(said.text, said.places, block.kind, number, page, nearest, marker, links)
            )
        self.sentences += added
        return added


class _Tables:
    """The headers of the tables' columns, and the first cells of their rows."""

    def __init__(self, blocks: list[Block]) -> None:
        rows: defaultdict[tuple[int, int], list[tuple[Cell, Block]]] = defaultdict(list)
        for block in blocks:
            if block.cell and block.kind != "heading":
                rows[block.cell[:2]].append((block.cell, block))
        self._header_rows: set[tuple[int, int]] = set()
        self._columns: defaultdict[tuple[int, int], list[Context]] = defaultdict(list)
        self._rows: dict[tuple[int, int], tuple[Cell, Context]] = {}
        for (table, row), cells in rows.items():
            marked = [cell.is_header or block.bold for cell, block in cells]
            if row == 0:
                # Two unmarked columns are as likely to be keys and their values.
                heads = all(marked) or (cells[-1][0].columns[0] > 1 and not marked[0])
            else:
                heads = all(c.is_header for c, _ in cells) and (table, row - 1) in self._header_rows
            if heads and (table, row + 1) in rows:
                self._header_rows.add((table, row))
                for cell, block in cells:
                    for column in cell.columns:
                        self._columns[table, column].append(_as_context(block.content, "column"))
            elif (first := cells[0][0]).columns[0] == 0:
                label = first, _as_context(cells[0][1].content, "row")
                self._rows |= {(table, row + k): label for k in range(min(first.rows, len(rows)))}
            elif (table, row - 1) in self._rows:
                # An empty first cell is as one merged with that above.
                self._rows.setdefault((table, row), self._rows[table, row - 1])

    def is_header(self, cell: Cell) -> bool:
        return cell[:2] in self._header_rows

    def context(self, block: Block) -> list[Context]:
        if not (cell := block.cell) or self.is_header(cell):
            return []
        first, label = self._rows.get(cell[:2], (cell, None))
        columns = self._columns[cell.table, cell.columns[0]][-_MOST_CONTEXT:]
        return [label, *columns] if label and first != cell else columns


def _with_unmarked_structure(blocks: list[Block]) -> list[Block]:
    """With the headings and lists that only look like them."""
    has_headings = any(block.kind == "heading" for block in blocks)
    listing = False
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        text = block.content.text
        is_fragment = not ENDED.search(text) and text[-1] not in ":;,"
        is_numbered = block.kind == "item" and block.marker[:1].isdigit()
        if following and not block.cell and (block.kind == "prose" or is_numbered):
            after = following.content.text
            opens = following.kind != "prose" or ENDED.search(after) or after.endswith(":")
            in_list = is_numbered and (following.kind, following.depth) == ("item", block.depth)
            is_title = is_fragment and text[0].isupper() and ": " not in text
            stands_out = block.bold or (text.isupper() and len(text) > 3)
            if (
                is_title
                and not in_list
                and len(text.split()) <= _LONGEST_HEADING
                and (stands_out or (opens and not has_headings and not listing))
            ):
                block.kind, block.depth = "heading", LOWEST_HEADING + (not stands_out)
        if listing and block.kind == "prose" and text[-1] != ":":
            block.kind, block.depth = "item", 1
            listing = is_fragment or text[-1] in ";,"
        else:
            listing = block.kind == "prose" and text[-1] == ":"
    return blocks


def _leads_in(sentence: str, block: Block) -> bool:
    points_on = not POINTING_ON.isdisjoint(re.findall(r"\w+", sentence.lower()))
    return points_on or block.bold or not ENDED.search(sentence)


def _tidy(content: Excerpt) -> Excerpt:
    return Excerpt(_SPACE.sub(" ", content.text), content.places).without(_NEEDLESS)


def _as_context(content: Excerpt, role: Role) -> Context:
    said = _tidy(content.cut(0, LONGEST_SENTENCE))
    return Context(said.text or content.text[:1], said.places or content.places[:1], role)
