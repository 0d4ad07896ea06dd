"""What is no part of what a document says: running lines, contents, and the marks of footnotes."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from latalign.documents.blocks import Block
from latalign.documents.excerpt import Excerpt
from latalign.documents.lines import PART
from latalign.english.layout import SQUARED

Pages = list[tuple[int, int]]
"""Offsets in a text, in order, each with the number of the page that follows."""

_RAISED = "[⁰¹²³⁴-⁹]{1,3}"
_NO_UNIT = "".join(rf"(?<!{unit})" for unit in sorted(SQUARED))
NOTE_MARKS = re.compile(
    rf"""
    (?=[⁰¹²³⁴-⁹\[↩]) (?:
      (?: (?<=[.,;:!?”"’]) | (?<=\))(?![²³]) | (?<=[^\W\d]{{4}}) {_NO_UNIT} )
      {_RAISED}(?:,{_RAISED})*(?!\w)                # but no exponent
    | (?<!\S){_RAISED}(?:\s+|(?=[A-Z][a-z]{{2}}))    # before the note itself
    | ^\[\d{{1,3}}\]\s(?=[A-Z]) | ↩\ufe0e? )
    """,
    re.VERBOSE,
)
_LINE = re.compile(r".*\n?")
_LEADER = re.compile(r"(?:\. ?){4}\s*(\d{1,4})\s*$")
_NO_TITLE = re.compile(rf"^\W*{PART}\w+|[\W\d]+")
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–— ]*", re.I
)
_NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")
_LONGEST = 200


def running(margins: Sequence[tuple[int, Hashable, str]]) -> set[int]:
    """Which of the pages' outermost lines recur, as they are or with a number that counts pages.

    Each of the `margins` is a page's number, a place on the page and the line that stands there.
    """
    alike: defaultdict[Hashable, list[int]] = defaultdict(list)
    found = set()
    for k, (page, place, written) in enumerate(margins):
        if len(line := " ".join(written.split())) > _LONGEST:
            continue
        alike[place, line].append(k)
        for number in _NUMBER.finditer(line):
            before, after = line[: number.start()], line[number.end() :]
            alike[place, before, int(number[0]) - page, after].append(k)
        if _PAGE_NUMBER.fullmatch(line) and (not line.isdecimal() or int(line) <= page):
            found.add(k)
    return found.union(*(ks for ks in alike.values() if len({margins[k][0] for k in ks}) > 1))


def without_contents(blocks: list[Block], last_page: int) -> list[Block]:
    """Without the lines in which dots lead from a title, that comes again later, to its page."""
    later: set[str] = set()
    for block in reversed(blocks):
        kept = []
        for line in (block.content.cut(*x.span()) for x in _LINE.finditer(block.content.text)):
            title, leader = _NO_TITLE.sub("", line.text).lower(), _LEADER.search(line.text)
            if not (leader and title in later and int(leader[1]) <= last_page):
                kept.append(line)
            if title and not leader:
                later.add(title)
        block.content = Excerpt.join(kept)
    return [block for block in blocks if block.content.text.strip()]


def without_note_marks(blocks: list[Block]) -> list[Block]:
    for block in blocks:
        if block.kind != "code" and (bare := block.content.without(NOTE_MARKS)).text.strip():
            block.content = bare
    return blocks


def without_running_lines(text: str) -> str:
    """A `text` whose pages end in form feeds, with spaces for its running lines."""
    pages = [page.splitlines(keepends=True) for page in text.split("\f")]
    if len(pages) == 1:
        return text
    outermost = []
    for number, lines in enumerate(pages):
        filled = [k for k, line in enumerate(lines) if line.strip()]
        outermost += [(number, edge, filled[edge]) for edge in (0, -1) if len(filled) > 1]
    for k in running([(n + 1, edge, pages[n][line]) for n, edge, line in outermost]):
        number, _, line = outermost[k]
        pages[number][line] = re.sub(r"\S", " ", pages[number][line])
    return "\f".join(map("".join, pages))
