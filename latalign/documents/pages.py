"""Running headers, footers and page numbers, which are no part of what a document says."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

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
