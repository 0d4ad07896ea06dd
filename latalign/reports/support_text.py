"""A checked text for the terminal. Brackets mark the unsupported words; colour only repeats it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from latalign.reports import columns
from latalign.reports.columns import WIDTH

if TYPE_CHECKING:
    from latalign.explanation.support import Check, Evidence, Sentence

_OPEN, _CLOSE = "[[", "]]"
_LONGEST_QUOTE, _LONGEST_HEADING = 200, 60
_INDENT = " " * 4
_VERDICTS = ("supported", "contradicted", "unsupported", "no claim")


def format_check(check: Check, coloured: bool = False) -> str:
    """Every sentence with its verdict and evidence, and then the whole text's support."""
    if not check.sentences:
        return "The text is empty: there is nothing to check."
    places, lines = Places(check), []
    for sentence in check.sentences:
        lines += [*_sentence(sentence, places), ""]
    lines.append(f"Support: {share(check.support)} ({tally(check)})")
    text = "\n".join(lines)
    marked = re.compile(r"\[\[.*?\]\]", re.DOTALL)
    return marked.sub("\x1b[1;31m\\g<0>\x1b[0m", text) if coloured else text


def share(support: float) -> str:
    """Rounded down, so that no sentence that falls short of 0.5 is shown with 0.50."""
    return f"{int(support * 100) / 100:.2f}"


def tally(check: Check) -> str:
    counts, total = Counter(each.verdict for each in check.sentences), len(check.sentences)
    listed = (f"{count:,} {name}" for name in _VERDICTS if (count := counts[name]))  # type: ignore[index]
    return f"{total:,} sentence{'s' * (total != 1)}: {', '.join(listed)}"


class Places:
    """Says where evidence is, by file, page, line and heading."""

    def __init__(self, check: Check) -> None:
        self._sources = check.sources
        self._breaks = [
            [found.end() for found in re.finditer(r"\r\n?|\n", source.text)]
            for source in check.sources
        ]

    def name(self, source: int) -> str:
        numbered = f"source {source + 1}" if len(self._sources) > 1 else "source"
        return self._sources[source].file or numbered

    def of(self, evidence: Evidence) -> str:
        parts = [self.name(evidence.source)]
        if evidence.page is not None:
            parts.append(f"page {evidence.page}")
        if self._sources[evidence.source].format == "markdown":
            parts.append(f"line {bisect_right(self._breaks[evidence.source], evidence.start) + 1}")
        if evidence.heading is not None:
            parts.append(f'under "{_shortened(evidence.heading, _LONGEST_HEADING)}"')
        return ", ".join(parts)


def context_of(evidence: Evidence) -> str:
    """What goes before a quoted item, cell or field."""
    parts = [_shortened(part.rstrip(":"), _LONGEST_HEADING) for part in evidence.context[-2:]]
    return f"[{' / '.join(parts)}] " if parts else ""


def _shortened(text: str, most: int) -> str:
    return text[:most] + "..." * (len(text) > most)


def _sentence(sentence: Sentence, places: Places) -> Iterator[str]:
    pieces, done = [], 0
    for span in sentence.unsupported:
        pieces += [sentence.text[done : span.start - sentence.start], _OPEN, span.text, _CLOSE]
        done = span.end - sentence.start
    yield from columns.wrap("".join(pieces) + sentence.text[done:], WIDTH)
    if sentence.verdict == "no claim":
        yield _INDENT + sentence.verdict
        return
    notes = [f"{sentence.verdict} ({share(sentence.support)})"]
    notes += [f"{found.kind}: {found.text}, but {found}" for found in sentence.conflicts]
    for evidence in sentence.evidence:
        quote = context_of(evidence) + _shortened(evidence.text, _LONGEST_QUOTE)
        notes.append(f"{places.of(evidence)}: {quote}")
    for each in notes if sentence.evidence else [*notes, "no evidence found"]:
        first, *rest = columns.wrap(each, WIDTH - len(_INDENT) - 2)
        yield _INDENT + first
        yield from (f"{_INDENT}  {line}" for line in rest)
