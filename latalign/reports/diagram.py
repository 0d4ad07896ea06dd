"""The heart of the picture: the two texts, word by word, with the links between them."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

from latalign.explanation import breakdown
from latalign.explanation.alignment import Alignment
from latalign.explanation.breakdown import Account, Reason
from latalign.explanation.words import Words
from latalign.reports.bands import GAP, Band, cut_into_bands, spread
from latalign.reports.markup import escape, fit, svg_text, text_width, tone

_FONT = 15
_VALUE_FONT = 11
_WIDEST_WORD = 16
_CHIP_HEIGHT = 26
_CHIP_PADDING = 14
_VALUE_HEIGHT = 22
_LINK_HEIGHT = 58
_LABEL_WIDTH = 24
_STUB = 12
_FEATURES_IN_A_TOOLTIP = 3
_TOKENS_IN_A_CHIP = 5


class _Text:
    """One text's words as chips, and where each has been put. Neighbours in one link share one."""

    def __init__(
        self, label: str, text: Words, links: list[tuple[int, ...]], narrowest: float
    ) -> None:
        self.label = label
        owners = {k: (own[0], n // _TOKENS_IN_A_CHIP) for own in links for n, k in enumerate(own)}
        runs = [list(run) for _, run in groupby(range(len(text.spans)), lambda k: owners.get(k, k))]
        self._chips = {k: chip for chip, run in enumerate(runs) for k in run}
        self.words = [fit(text.written(run), _WIDEST_WORD) for run in runs]
        self.widths = [max(narrowest, _FONT * text_width(w) + _CHIP_PADDING) for w in self.words]
        self.direction = -1 if _reads_right_to_left(text.text) else 1
        self.x: list[float] = []
        self.top: list[float] = []
        self.band: list[int] = []

    def chips_of(self, tokens: Sequence[int]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self._chips[token] for token in tokens))

    def natural_span(self, line: range) -> float:
        return sum(self.widths[index] + GAP for index in line) - GAP

    def place(self, line: range, band: int, middle: float, span: float, top: float) -> None:
        centres = spread(self.widths[line.start : line.stop], span)
        self.x += [middle + self.direction * centre for centre in centres]
        self.top += [top] * len(line)
        self.band += [band] * len(line)

    def chip(self, index: int, strength: float) -> str:
        x, top, width = self.x[index], self.top[index], self.widths[index]
        return (
            f'<rect x="{x - width / 2:.0f}" y="{top:.0f}" width="{width:.0f}" '
            f'height="{_CHIP_HEIGHT}" rx="6" fill-opacity="{0.04 + 0.3 * strength:.2f}"/>'
            + svg_text(x, top + 18, self.words[index], "word")
        )


class Diagram:
    """Lays the texts out between `left` and `right`, from `top` down to `bottom`."""

    def __init__(
        self, alignment: Alignment, account: Account, left: float, right: float, top: float
    ) -> None:
        found = [reason for reason in account.reasons if reason.a or reason.b]
        self._account, self._peak = account, breakdown.peak(found)
        # A lead is in favour of the prediction, and points may be in favour of the other class.
        self._sign = 1 if alignment.explained_class in (None, alignment.prediction) else -1
        narrowest = _VALUE_FONT * text_width(account.change(self._peak))
        first, second = breakdown.words_of(alignment)
        a = self._a = _Text("A", first, [r.a for r in found], narrowest)
        b = self._b = _Text("B", second, [r.b for r in found], narrowest)
        # From here on, indices are those of chips.
        self._reasons = [r._replace(a=a.chips_of(r.a), b=b.chips_of(r.b)) for r in found]
        self._left, self._right = left, right
        self._room = right - left - _LABEL_WIDTH
        self._middle = right - self._room / 2
        self._frame: list[str] = []
        self.bottom = top
        links = [(i, j) for reason in self._reasons for i in reason.a for j in reason.b]
        bands = cut_into_bands(a.widths, b.widths, links, self._room)
        for number, band in enumerate(bands or [Band(range(0), range(0))]):
            self._place(number, band)
        self.has_broken_links = any(map(self._is_broken, self._reasons))

    def draw(self) -> str:
        broken = filter(self._is_broken, self._reasons)
        numbers = {reason.a: number for number, reason in enumerate(broken, start=1)}
        # The strongest links are drawn last, on top of the others.
        ordered = reversed(breakdown.strongest(self._reasons))
        return "".join([*self._frame, *(self._reason(r, numbers.get(r.a)) for r in ordered)])

    def _place(self, number: int, band: Band) -> None:
        if number:
            self._frame.append(
                f'<path class="rule" d="M{self._left} {self.bottom:.0f}H{self._right}"/>'
            )
        span = max(self._a.natural_span(band.a), self._b.natural_span(band.b))
        span = min(self._room, 1.25 * span)
        y = self.bottom + 4
        for text, line, above, below in (
            (self._a, band.a, _VALUE_HEIGHT, _LINK_HEIGHT / 2),
            (self._b, band.b, _LINK_HEIGHT / 2, _VALUE_HEIGHT),
        ):
            if number and not line:
                continue
            text.place(line, number, self._middle, span, y + above)
            self._frame.append(svg_text(self._left, y + above + 18, text.label, "soft strong"))
            if not text.words:
                self._frame.append(svg_text(self._middle, y + above + 18, "(empty)", "soft mid"))
            y += above + _CHIP_HEIGHT + below
        self.bottom = y + 4

    def _is_broken(self, reason: Reason) -> bool:
        """Whether wrapping has put the ends of a link in different bands."""
        bands = {self._a.band[i] for i in reason.a} | {self._b.band[j] for j in reason.b}
        return reason.section == "links" and len(bands) > 1

    def _reason(self, reason: Reason, number: int | None) -> str:
        a, b = self._a, self._b
        strength = abs(reason.points) / self._peak if self._peak else 0.0
        value = self._account.change(reason.points)
        features = reason.strongest_features()[:_FEATURES_IN_A_TOOLTIP]
        tooltip = [f"{reason.name} {value}", *[f"in {reason.field}"] * bool(reason.field)]
        for name, lead in features:
            tooltip.append(f"{'for' if self._sign * lead >= 0 else 'against'}: {name}")
        parts = ["<title>", escape("\n".join(tooltip)), "</title>"]
        if reason.section == "links":
            parts.append(self._link(reason, strength, number))
        parts += [a.chip(i, strength) for i in reason.a] + [b.chip(j, strength) for j in reason.b]
        if reason.a:
            x, y = a.x[reason.a[0]], a.top[reason.a[0]] - 6
        else:
            x, y = b.x[reason.b[0]], b.top[reason.b[0]] + _CHIP_HEIGHT + 14
        parts.append(svg_text(x, y, value, "value"))
        kind = "link" if reason.section == "links" else "alone"
        return f'<g class="{kind} {tone(reason.points)}">{"".join(parts)}</g>'

    def _link(self, reason: Reason, strength: float, number: int | None) -> str:
        starts = [(self._a.x[i], self._a.top[i] + _CHIP_HEIGHT) for i in reason.a]
        ends = [(self._b.x[j], self._b.top[j]) for j in reason.b]
        if number is None:
            curves = "".join(
                f"M{x0:.0f} {y0:.0f}c0 {_LINK_HEIGHT // 2} {x1 - x0:.0f} {_LINK_HEIGHT // 2} "
                f"{x1 - x0:.0f} {_LINK_HEIGHT}"
                for x0, y0 in starts
                for x1, _ in ends
            )
            return f'<path d="{curves}" stroke-width="{1.2 + 6 * strength:.1f}"/>'
        marks = [(x, y + _STUB) for x, y in starts] + [(x, y - _STUB) for x, y in ends]
        return "".join(
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="10"/>{svg_text(x, y + 3.5, number, "mark")}'
            for x, y in marks
        )


def _reads_right_to_left(text: str) -> bool:
    directions = map(unicodedata.bidirectional, text)
    return next((d for d in directions if d in ("L", "R", "AL")), "L") != "L"
