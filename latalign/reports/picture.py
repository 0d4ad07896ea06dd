"""An alignment as one SVG card: the prediction, what differs, the links, and how it adds up."""

from collections.abc import Iterable
from itertools import accumulate

from latalign.explanation import breakdown
from latalign.explanation.alignment import Alignment
from latalign.explanation.breakdown import Account
from latalign.reports.diagram import Diagram
from latalign.reports.markup import asset, escape, fit, svg_text, text_width, tone

DIFFERENCES_DRAWN = 5

_WIDTH = 840
_LEFT, _RIGHT = 24, _WIDTH - 24
_HEADER = 60
_ROW = 22
_FONT = 13
_SUM_LEFT = 516
_BETWEEN_CARDS = 16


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


def _card(alignment: Alignment) -> tuple[str, int]:
    """Its content and its height."""
    account = Account(alignment)
    differences = _differences(alignment)
    top = _HEADER + (14 + _ROW * len(differences) if differences else 0)
    diagram = Diagram(alignment, account, _LEFT, _RIGHT, top + 6)
    legend = diagram.bottom + 12
    footer = legend + 16
    steps = account.by_field or account.by_section
    rows = len(steps) + 2
    height = round(footer + 40 + rows * _ROW + 4)
    rules = "".join(f"M1 {y:.0f}H{_WIDTH - 1}" for y in dict.fromkeys((_HEADER, top, footer)))
    parts = [
        f'<rect class="card" x=".5" y=".5" width="{_WIDTH - 1}" height="{height - 1}" rx="10"/>',
        f'<path class="rule" d="{rules}"/>',
        _header(alignment),
        *differences,
        diagram.draw(),
        _legend(alignment, diagram.has_broken_links, legend),
        _strongest(account, rows, footer + 26),
        _sum(account, steps, alignment.scale[0] if alignment.scale else 0.0, footer + 26),
    ]
    return "".join(parts), height


def _differences(alignment: Alignment) -> list[str]:
    """A line for each of the first few. A conflict stands out."""
    lines = []
    for number, found in enumerate(alignment.differences[:DIFFERENCES_DRAWN], start=1):
        y, words = _HEADER + number * _ROW + 1, str(found).removeprefix(f"{found.kind}: ")
        styles = ("down strong", "strong") if found.conflict else ("soft", "")
        field = fit(breakdown.field_of(alignment, found), 12)
        lines.append(
            svg_text(_LEFT + 110, y, f"{found.kind}:", styles[0])
            + svg_text(_LEFT + 184, y, f"\u200e{fit(words, 42 - text_width(field))}", styles[1])
            + (field and svg_text(_RIGHT, y, field, "soft small end"))
        )
    if more := len(alignment.differences) - len(lines):
        y = _HEADER + (len(lines) + 1) * _ROW + 1
        lines.append(svg_text(_LEFT + 110, y, f"and {more:,} more", "soft"))
    if lines:
        lines[0] = svg_text(_LEFT, _HEADER + _ROW + 1, "What differs", "strong") + lines[0]
    return lines


def _header(alignment: Alignment) -> str:
    verdict = fit(breakdown.verdict(alignment), 12)
    after = _LEFT + 26 * text_width(verdict) + 12
    context = fit(breakdown.context(alignment), (_RIGHT - after) / _FONT)
    parts = [svg_text(_LEFT, 39, verdict, "verdict"), svg_text(after, 38, context, "soft")]
    low, high = alignment.scale or (0.0, 0.0)
    if alignment.probabilities is None and high > low:
        share = (float(alignment.prediction) - low) / (high - low)
        parts.append(_bar(_SUM_LEFT, _RIGHT, 38, "track"))
        parts.append(_bar(_SUM_LEFT, _SUM_LEFT + share * (_RIGHT - _SUM_LEFT), 38, "total"))
    return "".join(parts)


def _legend(alignment: Alignment, has_broken_links: bool, y: float) -> str:
    up, down = "raises the score", "lowers it"
    if alignment.probabilities is not None:
        up, down = f"speaks for {fit(str(alignment.explained_class), 10)}", "against it"
    entries = [("key up", up), ("key down", down), ("key alone", "unaligned")]
    parts, x = [], float(_LEFT)
    for style, label in entries:
        parts.append(f'<rect class="{style}" x="{x:.0f}" y="{y - 9:.0f}" width="16" height="10" ')
        parts.append('rx="3"/>' + svg_text(x + 22, y, label, "soft small"))
        x += 42 + 11 * text_width(label)
    if has_broken_links:
        parts.append(svg_text(x, y, "equal numbers mark a link between lines", "soft small"))
    return "".join(parts)


def _strongest(account: Account, rows: int, top: float) -> str:
    parts = [svg_text(_LEFT, top, "Strongest reasons", "strong")]
    peak = breakdown.peak(account.reasons) or 1.0
    for number, reason in enumerate(breakdown.strongest(account.reasons)[:rows], start=1):
        y = top + number * _ROW
        name = fit(reason.name, 20)
        detail = "whole pair" if reason.section == "whole pair" else reason.field
        parts += [
            f'<text x="{_LEFT}" y="{y:.0f}">{escape(name)}\u200e<tspan class="soft small" dx="8">'
            f"{escape(fit(detail, 25 - text_width(name)))}</tspan></text>",
            svg_text(410, y, account.change(reason.points), "end"),
            _bar(418, 418 + 62 * abs(reason.points) / peak, y, tone(reason.points)),
        ]
    return "".join(parts)


def _sum(account: Account, steps: list[tuple[str, float]], floor: float, top: float) -> str:
    """A waterfall: each bar starts where the one above it ends."""
    levels = [floor, *accumulate((points for _, points in steps), initial=account.baseline)]
    left = _SUM_LEFT + 168
    unit = (_RIGHT - left) / (max(levels) - min(levels) or 1.0)
    xs = [left + (level - min(levels)) * unit for level in levels]
    rows = [("baseline", account.level(account.baseline), xs[0], xs[1], "soft")]
    for n, (name, points) in enumerate(steps, start=1):
        rows.append((fit(name, 8.5), account.change(points), xs[n], xs[n + 1], tone(points)))
    outcome = "probability" if account.unit else "prediction"
    rows.append((outcome, account.level(account.total), xs[0], xs[-1], "total"))
    heading = f"The {account.outcome}" if account.unit else "How it adds up"
    joints = "".join(f"M{x:.0f} {top + n * _ROW:.0f}v13" for n, x in enumerate(xs[1:], start=1))
    parts = [
        svg_text(_SUM_LEFT, top, fit(heading, 22), "strong"),
        f'<path class="rule" d="M{xs[0]:.0f} {top + 8:.0f}v{len(rows) * _ROW - 4}"/>',
        f'<path class="joint" d="{joints}"/>',
    ]
    for number, (label, value, start, end, style) in enumerate(rows, start=1):
        y, weight = top + number * _ROW, "strong" if style == "total" else ""
        parts += [
            svg_text(_SUM_LEFT, y, label, weight),
            svg_text(left - 8, y, value, f"end {weight}".strip()),
            _bar(start, end, y, style),
        ]
    return "".join(parts)


def _bar(start: float, end: float, baseline: float, style: str) -> str:
    return (
        f'<rect class="bar {style}" x="{min(start, end):.0f}" y="{baseline - 9:.0f}" '
        f'width="{max(1.0, abs(end - start)):.0f}" height="9" rx="2"/>'
    )
