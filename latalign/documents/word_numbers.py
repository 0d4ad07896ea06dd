"""The numbers that Word gives to clauses and list items, which its text does not hold."""

import re
from collections import defaultdict
from typing import Any

from latalign.documents.word_xml import W, value

_ROMAN = {"c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_PLACEHOLDER = re.compile(r"%([1-9])")


class Numbering:
    """Counts paragraphs by the `parts` of a document that define its lists."""

    def __init__(self, parts: list[Any]) -> None:
        kinds = (kind for part in parts for kind in part.iterfind(f"{W}abstractNum"))
        self._levels = {kind.get(f"{W}abstractNumId"): kind.findall(f"{W}lvl") for kind in kinds}
        self._lists = {x.get(f"{W}numId"): x for part in parts for x in part.iterfind(f"{W}num")}
        self._counts: defaultdict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[str] = set()

    def next_marker(self, name: str, level: int) -> str:
        """Of the next paragraph in the list with this `name`, or "" if that has no numbers."""
        kind = value(self._lists[name], "abstractNumId") if name in self._lists else None
        levels, counts = self._levels.get(kind, []), self._counts[kind]
        if level >= len(levels) or value(levels[level], "numFmt") in ("bullet", "none"):
            return ""
        # Lists of one kind count on from one another, unless one is told to start again.
        overrides = [] if name in self._begun else self._lists[name].findall(f"{W}lvlOverride")
        for override in overrides:
            if (start := value(override, "startOverride")) is not None:
                counts[_number(override.get(f"{W}ilvl"))] = _number(start) - 1
        self._begun.add(name)
        starts = [_number(value(each, "start")) for each in levels]
        counts[level] = counts.get(level, starts[level] - 1) + 1
        for deeper in range(level + 1, len(levels)):
            counts.pop(deeper, None)

        def written(placeholder: re.Match[str]) -> str:
            k = min(int(placeholder[1]) - 1, level)
            # Under Article II, legal numbering has Section 2.1.
            is_legal = k < level and value(levels[level], "isLgl") is not None
            style = "" if is_legal else value(levels[k], "numFmt") or ""
            return _in_style(counts.get(k, starts[k]), style)

        return _PLACEHOLDER.sub(written, (value(levels[level], "lvlText") or "")[:100])


def _number(text: str | None) -> int:
    return int(text[:4]) if text and text.isdecimal() else 0


def _in_style(number: int, style: str) -> str:
    if style.endswith("Letter"):
        written = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman"):
        written = ""
        for letters, worth in _ROMAN.items():
            written, number = written + letters * (number // worth), number % worth
    else:
        written = str(number).zfill(2 * (style == "decimalZero"))
    return written.upper() if style.startswith("upper") else written
