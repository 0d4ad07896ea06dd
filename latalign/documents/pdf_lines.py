"""What PDFium finds on a page, as lines of text in their places."""

import ctypes
import re
import threading
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from latalign.documents.blocks import RAISED
from latalign.documents.document import Extracted, Limit, Unreadable
from latalign.documents.lines import PART
from latalign.errors import warn

_COLUMN_GAP = 0.75
"""In heights of a line."""
_THICKEST_STROKE, _LARGEST_BULLET = 3, 7
"""In points."""
_MARKER = re.compile(rf"[^\w\s]|\(?\w{{1,3}}[.)]|\d+(?:\.\d+)+\.?|o|{PART}[\dIVX.]+")
# Ligatures, and PDFium's marks for a hyphen at a line's end.
_SPELLED = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\ufffe": "-"}
)
_PDFIUM = threading.Lock()
"""The library must not be in two threads at once."""

Bounds = tuple[float, float, float, float]
"""Left, bottom, right and top, from the bottom of the page."""


@dataclass(frozen=True)
class Box:
    """A line, or lines under one another."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    size: float
    bold: bool
    page: int

    def is_left_of(self, other: "Box") -> bool:
        return self.right <= other.left and other.bottom < self.top and self.bottom < other.top

    def is_just_above(self, line: "Box") -> bool:
        alike = abs(self.size - line.size) < line.size / 8 and self.bold == line.bold
        close = line.size / 2 < self.top - line.top < line.size * 2.6
        return alike and close and line.left < self.right and self.left < line.right

    def followed_by(self, gap: str, other: "Box") -> "Box":
        left, right = min(self.left, other.left), max(self.right, other.right)
        return replace(
            other, text=self.text + gap + other.text, left=left, right=right, top=self.top
        )


def read_lines(data: bytes, name: str, limit: Limit) -> list[list[Box]]:
    """Each page's lines, in the order in which they were drawn. A wide gap ends a line."""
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
                    pages.append(_without_false_gaps(_lines(page, number)))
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


def _lines(page: Any, number: int) -> list[Box]:
    from pypdfium2 import raw

    characters = page.get_textpage()
    letters, indices, edges = _letters(characters)
    if not letters:
        return []
    left, bottom, right, top = np.array(edges).T
    centre, middle, height = (left + right) / 2, (bottom + top) / 2, top - bottom
    apart = np.r_[True, abs(np.diff(middle)) > np.maximum(height[1:], height[:-1]) * 0.6]
    apart[1:] |= left[1:] - right[:-1] > height[1:] * _COLUMN_GAP
    for start, low, end, high in _drawings(page):
        level = abs((low + high) / 2 - middle) < height / 5
        if high - low < _THICKEST_STROKE and end - start > 1.5 * (high - low):
            for k in np.flatnonzero(level & (start < centre) & (centre < end)).tolist():
                letters[k] = " " * letters[k].startswith(" ")
        elif end - start < _LARGEST_BULLET:
            after = level & apart & (end < left) & (left < end + 2 * height)
            for k in np.flatnonzero(after)[:1].tolist():
                letters[k] = "• " + letters[k]
    font, matrix = ctypes.create_string_buffer(100), raw.FS_MATRIX()

    def is_bold(k: int) -> bool:
        raw.FPDFText_GetFontInfo(characters, indices[k], font, len(font), None)
        return b"bold" in font.value.lower()

    lines = []
    for i, j in pairwise([*np.flatnonzero(apart), len(letters)]):
        k = int(i + np.argmax(height[i:j]))
        is_raised = (height[i:j] < 0.85 * height[k]) & (middle[i:j] > middle[k] + height[k] / 10)
        for k in (i + np.flatnonzero(is_raised)).tolist():
            letters[k] = letters[k].translate(RAISED)
        text = "".join(letters[i:j]).strip().translate(_SPELLED)
        # Characters beyond the first 65,536 come in halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        k = int(i + j) // 2
        raw.FPDFText_GetMatrix(characters, indices[k], matrix)
        size = raw.FPDFText_GetFontSize(characters, indices[k]) * np.hypot(matrix.c, matrix.d)
        bold = is_bold(i) and is_bold(k) and is_bold(j - 1)
        if text:
            lines.append(
                Box(text, left[i], bottom[k], right[j - 1], top[k], round(size, 1), bold, number)
            )
    return lines


def _letters(characters: Any) -> tuple[list[str], list[int], list[Bounds]]:
    """Each visible character, after a space if one precedes it; its index; and its bounds."""
    from pypdfium2 import raw

    box = raw.FS_RECTF()
    handle, pointer = characters.raw, ctypes.byref(box)
    letters, indices, edges, space = [], [], [], ""
    for k in range(characters.count_chars()):
        letter = chr(min(raw.FPDFText_GetUnicode(handle, k), 0x10FFFF))
        if not letter.isspace():
            raw.FPDFText_GetLooseCharBox(handle, k, pointer)
            letters.append(space + letter)
            indices.append(k)
            edges.append((box.left, box.bottom, box.right, box.top))
        space = " " * letter.isspace()
    return letters, indices, edges


def _drawings(page: Any) -> list[Bounds]:
    """Those low enough to be a bullet, or a stroke through text."""
    from pypdfium2 import raw

    found = [path.get_bounds() for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)]
    corners = raw.FS_QUADPOINTSF()
    for k in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, k)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, part, corners)
                level = (corners.y1 + corners.y3) / 2
                found.append((corners.x1, level, corners.x2, level))
        raw.FPDFPage_CloseAnnot(note)
    return [bounds for bounds in found if bounds[3] - bounds[1] < _LARGEST_BULLET]


def _without_false_gaps(pieces: list[Box]) -> list[Box]:
    """A gap parts no columns after a list marker, nor where the line above or below spans it."""
    lines: list[Box] = []
    for k, piece in enumerate(pieces):
        if lines and (last := lines[-1]).is_left_of(piece):
            spanned = piece.left - last.right < 8 * piece.size and any(
                other.left < last.right
                and piece.left < other.right
                and abs(other.top - piece.top) < 1.9 * piece.size
                for other in (*lines[-2:-1], *pieces[k + 1 : k + 8])
            )
            is_title = piece.bold and not any(map(piece.is_left_of, pieces[k + 1 : k + 2]))
            if spanned or (is_title and last.text.isdecimal()) or _MARKER.fullmatch(last.text):
                piece = lines.pop().followed_by(" ", piece)
        lines.append(piece)
    return lines
