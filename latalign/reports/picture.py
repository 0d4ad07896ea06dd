"""An alignment as one SVG card: the prediction, the linked texts, and how the score adds up."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from latalign.explanation import breakdown
from latalign.explanation.breakdown import Reason
from latalign.reports.diagram import Diagram
from latalign.reports.markup import asset, escape, fit, svg_text, text_width, tone

if TYPE_CHECKING:
    from latalign.explanation.alignment import Alignment

_WIDTH = 840
_LEFT, _RIGHT = 24, _WIDTH - 24
_HEADER = 60
_ROW = 22
_ROWS = 5
_FONT = 13
_SUM_LEFT = 516
_BETWEEN_CARDS = 16


class _Card(NamedTuple):
    content: str
    height: int


def standalone_svg(alignments: Iterable[Alignment]) -> str:
    """A file's worth of SVG, with its styles: a card for each pair, one below another."""
    parts, top = [f"<style>{asset('picture.css')}</style>"], 0
    for content, height in map(_card, alignments):
        parts.append(f'<g transform="translate(0 {top})">{content}</g>')
        top += height + _BETWEEN_CARDS
    return _svg("\n".join(parts), max(1, top - _BETWEEN_CARDS), "Word alignment") + "\n"


def inline_svg(alignment: Alignment) -> str:
    """A card for a page that already has the styles."""
    return _svg(*_card(alignment), f"Word alignment, predicted {breakdown.verdict(alignment)}")


def _svg(content: str, height: int, label: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="latalign" width="{_WIDTH}" '
        f'height="{height}" viewBox="0 0 {_WIDTH} {height}" role="img" '
        f'aria-label="{escape(label)}">{content}</svg>'
    )


def _card(alignment: Alignment) -> _Card:
    found = breakdown.reasons(alignment)
    diagram = Diagram(alignment, found, _LEFT, _RIGHT, _HEADER + 6)
    legend = diagram.bottom + 12
    footer = legend + 16
    height = round(footer + 40 + _ROWS * _ROW + 4)
    parts = [
        f'<rect class="card" x=".5" y=".5" width="{_WIDTH - 1}" height="{height - 1}" rx="10"/>',
        f'<path class="rule" d="M1 {_HEADER}H{_WIDTH - 1}M1 {footer:.0f}H{_WIDTH - 1}"/>',
        _header(alignment),
        diagram.draw(),
        _legend(alignment, diagram.has_broken_links, legend),
        _strongest(found, diagram.decimals, footer + 26),
        _sum(alignment, found, diagram.decimals, footer + 26),
    ]
    return _Card("".join(parts), height)


def _header(alignment: Alignment) -> str:
    verdict = fit(breakdown.verdict(alignment), 12)
    after = _LEFT + 26 * text_width(verdict) + 12
    on_a_scale = alignment.scale is not None and alignment.probabilities is None
    context = fit(breakdown.context(alignment), (_RIGHT - after) / _FONT)
    parts = [svg_text(_LEFT, 39, verdict, "verdict"), svg_text(after, 38, context, "soft")]
    if on_a_scale and alignment.scale and alignment.scale[1] > alignment.scale[0]:
        low, high = alignment.scale
        share = (float(alignment.prediction) - low) / (high - low)
        parts.append(_bar(_SUM_LEFT, _RIGHT, 38, "track"))
        parts.append(_bar(_SUM_LEFT, _SUM_LEFT + share * (_RIGHT - _SUM_LEFT), 38, "total"))
    return "".join(parts)


def _legend(alignment: Alignment, has_broken_links: bool, y: float) -> str:
    up, down = "raises the score", "lowers it"
    if alignment.runner_up is not None:
        up = f"speaks for {fit(str(alignment.prediction), 10)}"
        down = f"for {fit(str(alignment.runner_up.prediction), 10)}"
    entries = [("key up", up), ("key down", down), ("key alone", "unaligned")]
    parts, x = [], float(_LEFT)
    for style, label in entries:
        parts.append(f'<rect class="{style}" x="{x:.0f}" y="{y - 9:.0f}" width="16" height="10" ')
        parts.append('rx="3"/>' + svg_text(x + 22, y, label, "soft small"))
        x += 42 + 11 * text_width(label)
    if has_broken_links:
        parts.append(svg_text(x, y, "equal numbers mark a link between lines", "soft small"))
    return "".join(parts)


def _strongest(found: list[Reason], decimals: int, top: float) -> str:
    parts = [svg_text(_LEFT, top, "Strongest reasons", "strong")]
    peak = breakdown.peak(found) or 1.0
    for number, reason in enumerate(breakdown.strongest(found)[:_ROWS], start=1):
        y = top + number * _ROW
        name = fit(reason.name, 20)
        detail = fit(reason.main_feature or reason.section, 25 - text_width(name))
        parts += [
            f'<text x="{_LEFT}" y="{y:.0f}">{escape(name)}\u200e'
            f'<tspan class="soft small" dx="8">{escape(detail)}</tspan></text>',
            svg_text(410, y, breakdown.signed(reason.effect, decimals), "end"),
            _bar(418, 418 + 62 * abs(reason.effect) / peak, y, tone(reason.effect)),
        ]
    return "".join(parts)


def _sum(alignment: Alignment, found: list[Reason], decimals: int, top: float) -> str:
    """A waterfall: each bar starts where the one above it ends."""
    steps = breakdown.subtotals(alignment, found)
    total = breakdown.total(alignment)
    levels = [0.0, *accumulate(step.effect for step in steps)]
    left = _SUM_LEFT + 168
    unit = (_RIGHT - left) / (max(levels) - min(levels) or 1.0)
    xs = [left + (level - min(levels)) * unit for level in levels]
    rows = [(s.name, s.effect, xs[n], xs[n + 1], tone(s.effect)) for n, s in enumerate(steps)]
    name = "lead in raw score" if alignment.runner_up else total.name
    rows.append((name, total.effect, xs[0], xs[-1], "total"))
    joints = "".join(f"M{x:.0f} {top + n * _ROW:.0f}v13" for n, x in enumerate(xs[1:], start=1))
    parts = [
        svg_text(_SUM_LEFT, top, "How it adds up", "strong"),
        f'<path class="rule" d="M{xs[0]:.0f} {top + 8:.0f}v{_ROWS * _ROW - 4}"/>',
        f'<path class="joint" d="{joints}"/>',
    ]
    for number, (label, value, start, end, style) in enumerate(rows, start=1):
        y, weight = top + number * _ROW, "strong" if style == "total" else ""
        parts += [
            svg_text(_SUM_LEFT, y, label, weight),
            svg_text(left - 8, y, breakdown.signed(value, decimals), f"end {weight}".strip()),
            _bar(start, end, y, style),
        ]
    return "".join(parts)


def _bar(start: float, end: float, baseline: float, style: str) -> str:
    return (
        f'<rect class="bar {style}" x="{min(start, end):.0f}" y="{baseline - 9:.0f}" '
        f'width="{max(1.0, abs(end - start)):.0f}" height="9" rx="2"/>'
    )
