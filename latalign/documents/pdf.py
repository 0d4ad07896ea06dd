"""A PDF has only characters in places, so paragraphs, headings and tables are told by layout."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from latalign.documents.blocks import Blocks
from latalign.documents.document import Extracted
from latalign.documents.pages import NOTE_MARKS, Pages, running
from latalign.documents.pdf_lines import Box

_LARGER = 1.12
"""How many times the body's size a heading is, at least."""
_ENDED = re.compile(r"[.!?:;][\"'”’)]*$")


def read_pages(pages: list[list[Box]], extracted: Extracted, blocks: Blocks) -> Pages:
    """Tell `blocks` what the lines of the `pages` hold. Footnotes come last, as in Word."""
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    larger = sorted((size for size in sizes if size > body * _LARGER), reverse=True)
    rows = [row for page in _without_running_lines(pages, body) for row in _rows(_paragraphs(page))]
    rows.sort(key=lambda row: bool(NOTE_MARKS.match(row[0].text)))
    starts: Pages = []

    def write(box: Box, tag: str) -> None:
        starts.append((extracted.length, box.page))
        with blocks.inside(tag, "b" if box.bold else "span"):
            blocks.write(box.text)

    for is_wide, group in groupby(rows, lambda row: len(row) > 1):
        stretch = list(group)
        if is_wide and len(stretch) > 1:
            columns = max(stretch, key=len)
            with blocks.inside("table"):
                for row in _without_repeated_headers(stretch):
                    with blocks.inside("tr"):
                        for box in _in_columns(row, columns):
                            write(box, "td")
            continue
        boxes = [box for row in stretch for box in row]
        for k, box in enumerate(boxes):
            if k and _flows_on(boxes[k - 1], box):
                blocks.write("\n")
            else:
                blocks.end("p")
            write(box, f"h{min(larger.index(box.size) + 1, 6)}" if box.size in larger else "span")
    return starts


def _without_running_lines(pages: list[list[Box]], body: float) -> list[list[Box]]:
    """The lines at a page's ends may be running ones, if a gap or small type sets them off."""
    outermost = []
    for page in pages:
        for lines in (sorted(page, key=lambda line: sign * line.top) for sign in (1, -1)):
            for k, (outer, inner) in enumerate(pairwise(lines[:7]), 1):
                if abs(outer.top - lines[0].top) > 2 * body:
                    break
                if abs(outer.top - inner.top) > 1.7 * body or outer.size * _LARGER < inner.size:
                    outermost += [line for line in lines[:k] if line.size <= body * _LARGER]
                    break
    found = running([(line.page, round(line.top / 4), line.text) for line in outermost])
    dropped = {outermost[k] for k in found}
    return [[line for line in page if line not in dropped] for page in pages]


def _paragraphs(lines: list[Box]) -> list[Box]:
    steps = Counter(round(a.top - b.top) for a, b in pairwise(lines) if a.is_just_above(b))
    usual = min((step for step, n in steps.items() if 3 * n >= max(steps.values())), default=0)
    boxes = lines[:1]
    for above, line in pairwise(lines):
        is_near = above.bottom - line.bottom <= max(usual + line.size / 4, line.size * 1.3)
        goes_on = is_near and above.is_just_above(line)
        boxes.append(boxes.pop().followed_by("\n", line) if goes_on else line)
    return boxes


def _rows(boxes: list[Box]) -> list[list[Box]]:
    rows: list[list[Box]] = []
    for box in boxes:
        if rows and rows[-1][-1].is_left_of(box):
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _without_repeated_headers(rows: list[list[Box]]) -> Iterator[list[Box]]:
    yield rows[0]
    for above, row in pairwise(rows):
        if row[0].page == above[0].page or [x.text for x in row] != [x.text for x in rows[0]]:
            yield row


def _in_columns(row: list[Box], columns: list[Box]) -> Iterator[Box]:
    """The row with its empty cells."""
    missing, column = len(columns) - len(row), 0
    for box in row:
        while missing and columns[column].right < box.left:
            yield replace(box, text="")
            missing, column = missing - 1, column + 1
        yield box
        column += 1


def _flows_on(above: Box, box: Box) -> bool:
    """Whether a paragraph goes on at the top of the next column or page."""
    turned = box.page > above.page or (box.top > above.bottom and box.left > above.right)
    alike = above.size == box.size and above.bold == box.bold
    is_title = above.text.isupper() and not box.text[:20].isupper()
    return turned and alike and not is_title and not _ENDED.search(above.text)
