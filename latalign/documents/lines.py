"""What line breaks and list markers mean, in text that was laid out by hand or for print."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from latalign.documents.blocks import Block
from latalign.documents.excerpt import Excerpt
from latalign.english.layout import BEFORE_HYPHENS, LINKING_WORDS
from latalign.english.revisions import PARTS_OF_DOCUMENTS
from latalign.english.words import STOP_WORDS

_LINE = re.compile(r"\S(?:[^\n\r\f\v\x85\u2028\u2029]*\S)?")
PART = rf"(?:(?i:{'|'.join(sorted(PARTS_OF_DOCUMENTS))}|§)\s)"
_CLAUSE = rf"{PART}?\d{{1,3}}(?:\.\d{{1,3}})*"
_MARKER = re.compile(
    rf"""
    (?: (?P<bullet>[•◦▪‣●○■·\uf0a7\uf0b7]\s*|[-*–]\s+)
      | \(?(?:(?P<digit>\d{{1,3}})|(?P<roman>[ivx]{{2,4}}|[IVX]{{2,4}})|(?P<letter>[a-z]))[.)]\s+
      | (?P<clause>{_CLAUSE})[.:]?\s+(?:[-–—]\s+)?(?=[A-Z"“(])
      | (?P<part>{PART}[IVX]{{1,5}})[.:]?\s+(?:[-–—]\s+)?(?=[A-Z])
      | (?P<capital>\(?[A-Z]\)\s+|[A-Z]\.\s+)
    )(?=\S)""",
    re.VERBOSE,
)
_NUMBERED = re.compile(rf"^[\s>#*_-]{{0,20}}({_CLAUSE}|[A-Z](?=\.\s))", re.MULTILINE)
_IN_ROMAN = re.compile(rf"^[\s>#*_-]{{0,20}}{PART}([IVX]{{1,5}})\b", re.MULTILINE)
_FIELD = re.compile(r"[^\s:][^:.]{0,40}:\s")
_BETWEEN_ITEMS = re.compile(r"(?:[.:;!?]|[,;] (?:and|or))$")
ENDED = re.compile(r"[.!?…。][\"'”’»)\]]*$")
_ANY_END = re.compile(r"[.!?][\"'”’)]*(?:\s|$)|;(?: and| or)?$|^(?:[a-z].*|.{25,}):$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_BROKEN_WORD = re.compile(r"(?<![^\W_])([^\W_]{1,40})[-‐\xad]$")
_NARROWEST_WRAP, _USUAL_WRAPS = 25, range(55, 131)
_FULL = 0.65
"""The least share of the widest line that a full one has, since letters differ in width."""


class Lines:
    """Reads the lines of blocks. How the whole `text` spells and numbers settles doubts."""

    def __init__(self, text: str) -> None:
        self._text = text

    def unwrap(self, blocks: list[Block]) -> Iterator[Block]:
        """The blocks on one line each. A break that is more than wrapping starts another."""
        for block in self._rejoined(blocks):
            lines = [block.content.cut(*line.span()) for line in _LINE.finditer(block.content.text)]
            runs = [lines[:1]]
            for line, wraps in zip(lines[1:], self._wrapping(lines, block), strict=True):
                if wraps:
                    runs[-1][-1:] = self._joined(runs[-1][-1], line)
                else:
                    runs.append([line])
            for k, parts in enumerate(runs):
                marker = "" if k else block.marker
                yield self._marked(replace(block, content=Excerpt.join(parts), marker=marker))

    def _wrapping(self, lines: list[Excerpt], block: Block) -> Iterator[bool]:
        """For each line break, whether it is only there to keep the lines short."""
        texts = [line.text for line in lines]
        widest = max(map(len, texts))
        last_end = max((k for k, text in enumerate(texts) if _ANY_END.search(text)), default=-1)
        for k, (above, line) in enumerate(pairwise(texts), 1):
            is_full = len(above) + 1 + len(line.split()[0]) > _FULL * widest
            if marker := self._marker(line):
                # Unless a sentence just goes on: "under clause" and then "(b) of Schedule 2".
                mid_sentence = is_full and k <= last_end and not _BETWEEN_ITEMS.search(above)
                if marker["bullet"] or self._marker(above) or not mid_sentence:
                    yield False
                    continue
            yield block.kind in ("heading", "cell") or _wraps(above, line, is_full, k <= last_end)

    def _rejoined(self, blocks: list[Block]) -> Iterator[Block]:
        """With the sentences whole that an empty line or a page's end has cut."""
        runs: list[list[Block]] = []
        for block in blocks:
            if runs and self._goes_on(runs[-1][-1], block):
                runs[-1].append(block)
            else:
                runs.append([block])
        for first, *rest in runs:
            parts = [first.content]
            for block in rest:
                parts += Excerpt("\n", parts[-1].places[-1:]), block.content
            yield replace(first, content=Excerpt.join(parts)) if rest else first

    def _goes_on(self, above: Block, block: Block) -> bool:
        if block.kind != "prose" or above.kind not in ("prose", "item"):
            return False
        end, start = above.content.text.rstrip(), block.content.text.lstrip()
        if len(end) < _NARROWEST_WRAP or self._marker(start) or _FIELD.match(start):
            return False
        is_open = end[-1].isalnum() or end[-1] in ",-"
        return (is_open and start[0].islower()) or end.split()[-1] in LINKING_WORDS

    def _joined(self, above: Excerpt, line: Excerpt) -> list[Excerpt]:
        broken = _BROKEN_WORD.search(above.text[-42:])
        rest = _WORD.match(line.text)
        if not broken or (rest and rest[0] in ("and", "or", "to")):
            return [above, Excerpt(" ", above.places[-1:]), line]
        start, end = broken[1].lower(), rest[0].lower() if rest else ""
        in_chain = above.text[: -len(broken[0])].endswith(("-", "/"))
        if (
            in_chain
            or not (start.isalpha() and end)
            or line.text[0].isupper() != broken[1].isupper()
        ):
            return [above, line]
        compound = f"{start}-{end}" in self._words or (
            start + end not in self._words and start in BEFORE_HYPHENS
        )
        return [above if compound else above.cut(0, -1), line]

    def _marked(self, block: Block) -> Block:
        """With a marker that was typed as text taken off it. The kind of marker gives its depth."""
        while block.kind not in ("code", "cell") and (
            marker := self._marker(block.content.text, block.bold or block.kind == "heading")
        ):
            content, written = block.content.cut(marker.end()), marker[0].strip()
            if block.kind == "heading":
                return replace(block, content=content, marker=written)
            depth = {"digit": 1, "letter": 5, "capital": 5, "roman": 6, "bullet": 7}.get(
                marker.lastgroup or "", min(written.rstrip(".").count(".") + 1, 4)
            )
            depth = block.depth + (0 if block.marker else depth)
            block = replace(block, content=content, kind="item", depth=depth, marker=written)
        return block

    def _marker(self, line: str, is_title: bool = False) -> re.Match[str] | None:
        marker = _MARKER.match(line)
        if not marker:
            return None
        # "2.5 GB" and "J. Smith" are no markers: those come in a series.
        if marker["clause"]:
            # Nor is the figure of "2 Tablets", even so, unless a clause 2.1 lies under it.
            is_title |= f"{marker['clause']}.1" in self._numbers
            opens = line[marker.end() :].partition(" ")[0].lower() in STOP_WORDS
            if marker["clause"].isdecimal() and not (is_title or opens or line.isupper()):
                return None
            *outer, last = map(int, re.findall(r"\d+", marker["clause"]))
            beside = [[*outer, last - 1], [*outer, last + 1]]
            if last == 1 and outer:
                beside += [[*outer[:-1], outer[-1] + step, 1] for step in (-1, 1)] + [outer]
            return marker if any(".".join(map(str, n)) in self._numbers for n in beside) else None
        if marker["part"]:
            return marker if self._has_roman_parts else None
        if marker["capital"] and "." in marker[0]:
            beside_it = {chr(ord(line[0]) + step) for step in (-1, 1)}
            return marker if beside_it & self._numbers else None
        return marker

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._text.lower()))

    @cached_property
    def _has_roman_parts(self) -> bool:
        return len(set(_IN_ROMAN.findall(self._text))) > 1

    @cached_property
    def _numbers(self) -> set[str]:
        return {re.sub(r"^\D+\s|(?<=\.)0(?=\d)", "", x) for x in _NUMBERED.findall(self._text)}


def _wraps(above: str, line: str, is_full: bool, will_end: bool) -> bool:
    """Whether a line break is only there to keep the lines short.

    `is_full`: the next word would hardly fit above. `will_end`: a full stop follows.
    """
    if line[0] == "|" or above[-1] == "|" or (_FIELD.match(above) and _FIELD.match(line)):
        return False
    if above[-1] == ":" or ENDED.search(above):
        return is_full and will_end and len(above) in _USUAL_WRAPS
    if above[-1] in ",-" or above.rpartition(" ")[2] in LINKING_WORDS:
        return will_end or len(above) >= _NARROWEST_WRAP
    if line[0].islower() or (above.isupper() and line.isupper()):
        return will_end or (is_full and len(above) >= _NARROWEST_WRAP)
    return is_full and will_end and len(above) >= _NARROWEST_WRAP
