"""PDF, which has only characters in places: paragraphs, headings and tables are told by layout."""

import ctypes
import re
import threading
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from latalign.documents.blocks import Blocks
from latalign.documents.document import Extracted, Limit, Unreadable
from latalign.documents.pages import running
from latalign.errors import warn

# Distances are in heights of a line.
_COLUMN_GAP, _PARAGRAPH_GAP = 1.1, 0.25
_LARGER = 1.12
_MARKER = re.compile(r"[^\w\s]|\(?\w{1,3}[.)]|\d+(?:\.\d+)+\.?|o")
_ENDED = re.compile(r"[.!?:;][\"'”’)]*$")
# Ligatures, and PDFium's marks for a hyphen at a line's end.
_SPELLED = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\ufffe": "-"}
)
_PDFIUM = threading.Lock()
"""The library must not be in two threads at once."""


@dataclass
class _Box:
    """A line, or lines under one another. Places count from the bottom of the page."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    size: float
    bold: bool
    page: int


def read_pdf(
    data: bytes, name: str, limit: Limit, extracted: Extracted, blocks: Blocks
) -> list[int]:
    """Tell `blocks` what the PDF holds, and return the offsets at which its pages start."""
    pages = _read_pages(data, name, limit)
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    larger = sorted((size for size in sizes if size > body * _LARGER), reverse=True)
    pages = _without_running_lines(pages, body)
    rows = [row for page in pages for row in _rows(_paragraphs(page))]
    starts: list[int] = []

    def write(box: _Box) -> None:
        starts.extend([extracted.length] * (box.page - len(starts)))
        blocks.start("b" if box.bold else "span")
        blocks.write(box.text)
        blocks.end("b" if box.bold else "span")

    above = None
    for wide, group in groupby(rows, lambda row: len(row) > 1):
        stretch = list(group)
        if wide and len(stretch) > 1:
            above = None
            blocks.end("p")
            blocks.start("table")
            columns = max(stretch, key=len)
            for row in stretch:
                blocks.start("tr")
                for box in _in_columns(row, columns):
                    blocks.start("td")
                    if box:
                        write(box)
                    blocks.end("td")
                blocks.end("tr")
            blocks.end("table")
            continue
        for box in (box for row in stretch for box in row):
            tag = f"h{min(larger.index(box.size) + 1, 6)}" if box.size in larger else "p"
            if above and tag == "p" and _flows_on(above, box):
                blocks.write("\n")
            else:
                blocks.end("p")
                blocks.start(tag)
            write(box)
            if tag != "p":
                blocks.end(tag)
            above = box
    return starts


def _read_pages(data: bytes, name: str, limit: Limit) -> list[list[_Box]]:
    import pypdfium2 as pdfium

    pages, scanned = [], []
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(data) as document:
                # Taking the text alone is quick, and may be enough to refuse the file.
                measured = Extracted(limit)
                for page in document:
                    measured.write(page.get_textpage().get_text_range())
                    page.close()
                measured.text()
                for number, page in enumerate(document, 1):
                    pages.append(_lines(page, number))
                    if not pages[-1] and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                        scanned.append(number)
                    page.close()
        except pdfium.PdfiumError as error:
            locked = "password" in str(error).lower()
            raise Unreadable("needs a password" if locked else "is a damaged PDF") from None
    if not any(pages):
        raise Unreadable("has no text. If it is a scan, run text recognition (OCR) on it first")
    if scanned:
        numbers = ", ".join(map(str, scanned[:10])) + ", …" * (len(scanned) > 10)
        warn(f"{name} has pages that are pictures without text, and are not read: {numbers}")
    return pages


def _lines(page: Any, number: int) -> list[_Box]:
    """The runs of characters that stand side by side, in the order in which they were drawn."""
    from pypdfium2 import raw

    characters, box = page.get_textpage(), raw.FS_RECTF()
    handle, pointer = characters.raw, ctypes.byref(box)
    letters, indices, edges, spaced = [], [], [], ""
    for k in range(characters.count_chars()):
        letter = chr(min(raw.FPDFText_GetUnicode(handle, k), 0x10FFFF))
        if letter.isspace():
            spaced = " "
            continue
        raw.FPDFText_GetLooseCharBox(handle, k, pointer)
        letters.append(spaced + letter)
        indices.append(k)
        edges.append((box.left, box.bottom, box.right, box.top))
        spaced = ""
    if not letters:
        return []
    left, bottom, right, top = np.array(edges).T
    middle, height = (bottom + top) / 2, top - bottom
    centre = (left + right) / 2
    for start, level, end in _strokes(page):
        for k in np.flatnonzero(
            (abs(level - middle) < height / 5) & (start < centre) & (centre < end)
        ):
            letters[k] = letters[k][:-1]
    taller = np.maximum(height[1:], height[:-1])
    apart = (abs(np.diff(middle)) > taller * 0.6) | (left[1:] - right[:-1] > taller * _COLUMN_GAP)
    cuts = [0, *(np.flatnonzero(apart) + 1), len(letters)]
    lines: list[_Box] = []
    font, matrix = ctypes.create_string_buffer(100), raw.FS_MATRIX()

    def is_bold(k: int) -> bool:
        raw.FPDFText_GetFontInfo(handle, indices[k], font, len(font), None)
        return b"bold" in font.value.lower()

    for i, j in pairwise(cuts):
        text = "".join(letters[i:j]).strip().translate(_SPELLED)
        # Characters beyond the first 65,536 come in halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        k = (i + j) // 2
        raw.FPDFText_GetMatrix(handle, indices[k], matrix)
        size = raw.FPDFText_GetFontSize(handle, indices[k]) * np.hypot(matrix.c, matrix.d)
        bold = is_bold(i) and is_bold(k) and is_bold(j - 1)
        line = _Box(text, left[i], bottom[k], right[j - 1], top[k], round(size, 1), bold, number)
        if lines and _MARKER.fullmatch(lines[-1].text) and _beside(lines[-1], line):
            marker = lines.pop()
            line.text, line.left = f"{marker.text} {text}", marker.left
        if text:
            lines.append(line)
    return lines


def _strokes(page: Any) -> list[tuple[float, float, float]]:
    """The thin level lines, which strike out what they cross: left end, height and right end."""
    from pypdfium2 import raw

    bounds = [path.get_bounds() for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)]
    strokes = [(a, (low + high) / 2, b) for a, low, b, high in bounds if high - low < 3 < b - a]
    corners = raw.FS_QUADPOINTSF()
    for k in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, k)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, part, corners)
                strokes.append((corners.x1, (corners.y1 + corners.y3) / 2, corners.x2))
        raw.FPDFPage_CloseAnnot(note)
    return strokes


def _without_running_lines(pages: list[list[_Box]], body: float) -> list[list[_Box]]:
    """Of each page, the two lines at either end may be running ones, if a gap sets them off."""
    outermost = []
    for page in pages:
        for lines in (sorted(page, key=lambda line: sign * line.top) for sign in (1, -1)):
            for k, (outer, inner) in enumerate(pairwise(lines[:7]), 1):
                if abs(outer.top - lines[0].top) > 2 * body:
                    break
                if abs(outer.top - inner.top) > 1.7 * body:
                    outermost += [line for line in lines[:k] if line.size <= body * _LARGER]
                    break
    found = running([(line.page, round(line.top / 4), line.text) for line in outermost])
    dropped = {id(outermost[k]) for k in found}
    return [[line for line in page if id(line) not in dropped] for page in pages]


def _paragraphs(lines: list[_Box]) -> list[_Box]:
    steps = Counter(round(a.top - b.top) for a, b in pairwise(lines) if _under(a, b))
    usual = min((step for step, n in steps.items() if 3 * n >= max(steps.values())), default=0)
    boxes: list[_Box] = []
    for above, line in zip([None, *lines], lines, strict=False):
        if not (above and _under(above, line)) or above.bottom - line.bottom > max(
            usual + line.size * _PARAGRAPH_GAP, line.size * 1.3
        ):
            boxes.append(_Box(**vars(line)))
            continue
        box = boxes[-1]
        box.text += "\n" + line.text
        box.left, box.right = min(box.left, line.left), max(box.right, line.right)
        box.bottom = line.bottom
    return boxes


def _under(above: _Box, line: _Box) -> bool:
    alike = abs(above.size - line.size) < line.size / 8 and above.bold == line.bold
    close = line.size / 2 < above.top - line.top < line.size * 2.6
    return alike and close and line.left < above.right and above.left < line.right


def _beside(box: _Box, other: _Box) -> bool:
    return box.right <= other.left and other.bottom < box.top and box.bottom < other.top


def _rows(boxes: list[_Box]) -> list[list[_Box]]:
    rows: list[list[_Box]] = []
    for box in boxes:
        if rows and _beside(rows[-1][-1], box):
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _in_columns(row: list[_Box], columns: list[_Box]) -> list[_Box | None]:
    """The row, with None for its empty cells."""
    cells: list[_Box | None] = []
    for k, box in enumerate(row):
        while len(columns) - len(cells) > len(row) - k and columns[len(cells)].right < box.left:
            cells.append(None)
        cells.append(box)
    return cells


def _flows_on(above: _Box, box: _Box) -> bool:
    """Whether a paragraph goes on at the top of the next column or page."""
    turned = box.page > above.page or (box.top > above.bottom and box.left > above.right)
    alike = above.size == box.size and above.bold == box.bold
    return turned and alike and not _ENDED.search(above.text)
