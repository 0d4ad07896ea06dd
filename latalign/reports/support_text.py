"""A checked text for the terminal, and what its page shares. Brackets mark unsupported words."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from latalign.explanation.breakdown import shorten
from latalign.explanation.support import Check, Evidence, Sentence, Verdict
from latalign.reports.columns import wrap
from latalign.reports.marking import bracketed, share

_LONGEST_QUOTE, _LONGEST_HEADING = 200, 60
_VERDICTS: tuple[Verdict, ...] = ("supported", "contradicted", "unsupported", "no claim")


def format_check(check: Check) -> str:
    """Every sentence with its verdict and evidence, and then the whole text's support."""
    if not check.sentences:
        return "The text is empty: there is nothing to check."
    places, lines = Places(check), []
    for sentence in check.sentences:
        lines += wrap(bracketed(sentence, sentence.unsupported))
        for note in _notes(sentence, places):
            lines += wrap(note, start=" " * 4, indent=" " * 6)
        lines.append("")
    return "\n".join([*lines, f"Support: {share(check.support)} ({tally(check)})"])


def tally(check: Check) -> str:
    counts, total = Counter(each.verdict for each in check.sentences), len(check.sentences)
    listed = (f"{count:,} {name}" for name in _VERDICTS if (count := counts[name]))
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
            parts.append(f'under "{shorten(evidence.heading, _LONGEST_HEADING)}"')
        return ", ".join(parts)


def context_of(evidence: Evidence) -> str:
    """What goes before a quoted item, cell or field."""
    parts = [shorten(part.rstrip(":"), _LONGEST_HEADING) for part in evidence.context[-2:]]
    return f"[{' / '.join(parts)}] " if parts else ""


def links_to(evidence: Evidence, sentence: Sentence) -> set[Evidence]:
    return {word.link for word in sentence.words if word.link and evidence.overlaps(word.link)}


def linked(check: Check, source: int) -> dict[Evidence, set[Evidence]]:
    """The evidence in one source, each with the words in it that any sentence links to."""
    found: dict[Evidence, set[Evidence]] = {}
    for sentence in check.sentences:
        for each in (each for each in sentence.evidence if each.source == source):
            found.setdefault(each, set()).update(links_to(each, sentence))
    return found


def _notes(sentence: Sentence, places: Places) -> Iterator[str]:
    if sentence.verdict == "no claim":
        yield sentence.verdict
        return
    yield f"{sentence.verdict} ({share(sentence.support)})"
    yield from (f"{found.kind}: {found.text}, but {found}" for found in sentence.conflicts)
    for each in sentence.evidence:
        yield f"{places.of(each)}: {context_of(each)}{shorten(each.text, _LONGEST_QUOTE)}"
    if not sentence.evidence:
        yield "no evidence found"
