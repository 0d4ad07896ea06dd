"""Where everything stands in the picture of an alignment, which `pages/picture.html` draws."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, count, groupby, pairwise
from typing import NamedTuple

from latalign.explanation import breakdown
from latalign.explanation.alignment import Alignment
from latalign.explanation.breakdown import Account, Reason
from latalign.explanation.words import Words
from latalign.files.output import printable
from latalign.reports.bands import GAP, Band, cut_into_bands, spread

_HEADER, _ROW = 60, 22
_ROOM, _MIDDLE = 768, 432
_FONT, _VALUE_FONT = 15, 11
_CHIP_HEIGHT, _CHIP_PADDING, _VALUE_HEIGHT, _HALF_A_LINK = 26, 14, 22, 29
_WIDEST_CHIP, _TOKENS_IN_A_CHIP = 16, 5
_DIFFERENCES_DRAWN, _FEATURES_IN_A_TOOLTIP = 5, 3
_LETTER_WIDTHS = {
    **dict.fromkeys(" .,:;'’!|ijlI", 0.27),
    **dict.fromkeys('()[]-/"ftr', 0.34),
    **dict.fromkeys("ABCDEFGHKNOPQRSTUVXYZ&w", 0.72),
    **dict.fromkeys("mMW%@…", 0.92),
}


@dataclass
class Chip:
    """A word in its box. Neighbours in one link share one."""

    words: str
    width: float
    x: float = 0.0
    top: float = 0.0
    band: int = 0


class DrawnLink(NamedTuple):
    reason: Reason
    a: list[Chip]
    b: list[Chip]
    strength: float
    number: int | None
    """What both ends carry, if wrapping has put them in different bands."""


class Step(NamedTuple):
    """A bar of the sum, which starts where the one above it ends. Both run from 0 to 1."""

    name: str
    value: str
    start: float
    end: float
    style: str


class Picture:
    """From the top: the prediction, what differs, the links, and from `footer` how it adds up."""

    def __init__(self, alignment: Alignment) -> None:
        self.alignment, self.account = alignment, Account(alignment)
        self.differences = alignment.differences[:_DIFFERENCES_DRAWN]
        self.more = len(alignment.differences) - len(self.differences)
        listed = len(self.differences) + bool(self.more)
        self.top = _HEADER + (14 + _ROW * listed if listed else 0)
        self.rules: list[float] = []
        """Between the bands."""
        self.lines: list[tuple[str, float, bool]] = []
        """Of each line of words: whose it is, its top, and whether its text is empty."""

        found = [reason for reason in self.account.reasons if reason.a or reason.b]
        peak, (first, second) = breakdown.peak(found), breakdown.words_of(alignment)
        narrowest = _VALUE_FONT * text_width(self.account.change(peak))
        a, in_a = _chips(first, [reason.a for reason in found], narrowest)
        b, in_b = _chips(second, [reason.b for reason in found], narrowest)
        joined = [(i, j) for own, other in zip(in_a, in_b, strict=True) for i in own for j in other]
        bands = cut_into_bands([x.width for x in a], [x.width for x in b], joined, _ROOM)
        self.footer = self._place(bands or [Band(range(0), range(0))], a, b) + 28
        links, numbers = [], count(1)
        for reason, own, other in zip(found, in_a, in_b, strict=True):
            ours, theirs = [a[i] for i in own], [b[j] for j in other]
            is_broken = ours and theirs and len({chip.band for chip in ours + theirs}) > 1
            strength, number = abs(reason.points) / (peak or 1), is_broken and next(numbers)
            links.append(DrawnLink(reason, ours, theirs, strength, number or None))
        # The strongest links are drawn last, on top of the others.
        self.links = sorted(links, key=lambda link: link.strength)
        self.steps = _steps(self.account, alignment.scale[0] if alignment.scale else 0.0)
        self.height = round(self.footer + 44 + len(self.steps) * _ROW)

    def tooltip(self, reason: Reason) -> str:
        # A lead is in favour of the prediction, and points may be in favour of the other class.
        sign = 1 if self.alignment.explained_class in (None, self.alignment.prediction) else -1
        lines = [f"{reason.name} {self.account.change(reason.points)}"]
        lines += [f"in {reason.field}"] * bool(reason.field)
        for name, lead in reason.strongest_features()[:_FEATURES_IN_A_TOOLTIP]:
            lines.append(f"{'for' if sign * lead >= 0 else 'against'}: {name}")
        return "\n".join(lines)

    def _place(self, bands: list[Band], a: list[Chip], b: list[Chip]) -> float:
        """Give each chip its place, and return where the last band ends."""
        y, texts = self.top + 6.0, (self.alignment.text_a, self.alignment.text_b)
        for number, band in enumerate(bands):
            self.rules += [y] * bool(number)
            lines = [a[i] for i in band.a], [b[j] for j in band.b]
            span = 1.25 * max(sum(chip.width + GAP for chip in line) - GAP for line in lines)
            y += 4
            for side, line in enumerate(lines):
                if number and not line:
                    continue
                top = y + (_HALF_A_LINK if side else _VALUE_HEIGHT)
                self.lines.append(("AB"[side], top, not (a, b)[side]))
                centres = spread([chip.width for chip in line], min(_ROOM, span))
                direction = _direction(texts[side])
                for chip, centre in zip(line, centres, strict=True):
                    chip.x, chip.top, chip.band = _MIDDLE + direction * centre, top, number
                y += _VALUE_HEIGHT + _CHIP_HEIGHT + _HALF_A_LINK
            y += 4
        return y


def _chips(
    text: Words, ends: list[tuple[int, ...]], narrowest: float
) -> tuple[list[Chip], list[list[int]]]:
    """A text's chips, and which of them each of the links' `ends` has."""
    owners = {k: (own[0], n // _TOKENS_IN_A_CHIP) for own in ends for n, k in enumerate(own)}
    runs = [list(run) for _, run in groupby(range(len(text.spans)), lambda k: owners.get(k, k))]
    numbers = {k: number for number, run in enumerate(runs) for k in run}
    words = (fit(text.written(run), _WIDEST_CHIP) for run in runs)
    chips = [Chip(x, max(narrowest, _FONT * text_width(x) + _CHIP_PADDING)) for x in words]
    return chips, [list(dict.fromkeys(numbers[k] for k in own)) for own in ends]


def _steps(account: Account, floor: float) -> list[Step]:
    parts = account.by_field or account.by_section
    levels = [floor, *accumulate((points for _, points in parts), initial=account.baseline)]
    xs = [(level - min(levels)) / (max(levels) - min(levels) or 1.0) for level in levels]
    steps = [Step("baseline", account.level(account.baseline), xs[0], xs[1], "soft")]
    for (name, points), (start, end) in zip(parts, pairwise(xs[1:]), strict=True):
        steps.append(Step(name, account.change(points), start, end, "down" if points < 0 else "up"))
    outcome = "probability" if account.unit else "prediction"
    return [*steps, Step(outcome, account.level(account.total), xs[0], xs[-1], "total")]


def _direction(text: str) -> int:
    """-1 if it reads from right to left."""
    strong = (d for d in map(unicodedata.bidirectional, text) if d in ("L", "R", "AL"))
    return 1 if next(strong, "L") == "L" else -1


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """Roughly the width in ems of a sans-serif font; SVG cannot measure text for us."""
    return sum(map(_character_width, printable(text)))


def fit(text: str, ems: float) -> str:
    """The text, cut with an ellipsis if it is wider than `ems`."""
    if text_width(text) <= ems:
        return text
    used = accumulate(map(text_width, f"…{text}"))
    return text[: max(0, next(k for k, width in enumerate(used) if width > ems) - 1)] + "…"


def _character_width(character: str) -> float:
    if character.isascii() or character in _LETTER_WIDTHS:
        return _LETTER_WIDTHS.get(character, 0.56)
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if unicodedata.category(character) == "So" else 1.0
    return 0.76 if character.isupper() else 0.64
