"""The small charts of the report pages, as inline SVG that takes the page's colours."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.reports.markup import escape, svg_text

_WIDTH, _HEIGHT = 540, 330
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, _WIDTH - 14, 20, _HEIGHT - 42
_BINS = 25
_PIXELS_IN_A_CELL = 3


class _Axis(NamedTuple):
    title: str
    low: float
    high: float
    start: float
    end: float

    def at(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)


def round_numbers(low: float, high: float, most: int = 6) -> list[float]:
    """Evenly spaced round numbers in a range, cutting it into at most `most` steps."""
    if high <= low:
        return [low]
    rough = (high - low) / most
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [float(f"{count * step:.12g}") for count in steps]


def scatter(gold: Array, predicted: Array) -> str:
    """Predictions against gold labels. Points that coincide are drawn once, darker."""
    low, high = _extent(np.concatenate([gold, predicted]))
    low, high = low - (high - low) / 40, high + (high - low) / 40
    x, y = _Axis("gold", low, high, _LEFT, _RIGHT), _Axis("predicted", low, high, _BOTTOM, _TOP)
    pixels = np.array([(x.at(g), y.at(p)) for g, p in zip(gold, predicted, strict=True)])
    cells, counts = np.unique((pixels / _PIXELS_IN_A_CELL).round(), axis=0, return_counts=True)
    opacity = float(np.clip(12 / math.sqrt(len(gold)), 0.1, 0.7))
    marks = [f'<path class="guide" d="M{_LEFT} {_BOTTOM}L{_RIGHT} {_TOP}"/><g class="up">']
    for (left, top), count in zip(cells * _PIXELS_IN_A_CELL, counts, strict=True):
        shade = 1 - (1 - opacity) ** count
        marks.append(f'<circle cx="{left:.0f}" cy="{top:.0f}" r="2.6" opacity="{shade:.2f}"/>')
    return _chart(x, y, [*marks, "</g>"])


def histogram(title: str, series: Sequence[tuple[str, Array]], mark: float | None = None) -> str:
    """One or two named sets of values, and a line at `mark`. Two sets are shown as shares."""
    series = [(name, values) for name, values in series if len(values)]
    if not series:
        return "<p>There is nothing to show.</p>"
    marked = [mark] if mark is not None and math.isfinite(mark) else []
    low, high = _extent(np.concatenate([*(values for _, values in series), marked]))
    edges = np.linspace(low, high, _BINS + 1)
    heights = [np.histogram(values, edges)[0] for _, values in series]
    if len(series) > 1:
        heights = [100 * counts / counts.sum() for counts in heights]
    tallest = max(4.0, 1.1 * max(counts.max() for counts in heights))
    x = _Axis(title, low, high, _LEFT, _RIGHT)
    y = _Axis("% of each kind" if len(series) > 1 else "pairs", 0, tallest, _BOTTOM, _TOP)
    width = ((_RIGHT - _LEFT) / _BINS - 2) / len(series)
    marks = []
    for number, ((name, _), counts) in enumerate(zip(series, heights, strict=True)):
        marks.append(f'<g class="{("up", "down")[number]}">')
        for edge, count in zip(edges[:-1], counts, strict=True):
            marks.append(
                f'<rect x="{x.at(edge) + 1 + number * width:.1f}" y="{y.at(count):.1f}" '
                f'width="{width:.1f}" height="{_BOTTOM - y.at(count):.1f}"/>'
            )
        if len(series) > 1:
            marks.append(svg_text(_LEFT + 110 * number, _TOP - 6, f"■ {name}", "key"))
        marks.append("</g>")
    for value in marked:
        marks.append(f'<path class="guide" d="M{x.at(value):.0f} {_BOTTOM}V{_TOP}"/>')
        marks.append(svg_text(min(x.at(value), _RIGHT - 14), _TOP - 6, "threshold", "mid"))
    return _chart(x, y, marks)


def _extent(values: Array) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    if math.isclose(low, high, rel_tol=1e-6, abs_tol=1e-9):
        margin = max(0.5, abs(low) / 10)
        return low - margin, high + margin
    return low, high


def _chart(x: _Axis, y: _Axis, marks: list[str]) -> str:
    frame = []
    for tick in round_numbers(x.low, x.high):
        frame.append(f'<path class="grid" d="M{x.at(tick):.0f} {_TOP}V{_BOTTOM}"/>')
        frame.append(svg_text(x.at(tick), _BOTTOM + 16, f"{tick:g}", "mid"))
    for tick in round_numbers(y.low, y.high):
        frame.append(f'<path class="grid" d="M{_LEFT} {y.at(tick):.0f}H{_RIGHT}"/>')
        frame.append(svg_text(_LEFT - 6, y.at(tick) + 4, f"{tick:g}", "end"))
    frame.append(svg_text((_LEFT + _RIGHT) / 2, _HEIGHT - 6, x.title, "mid"))
    upright = svg_text(-(_TOP + _BOTTOM) / 2, 12, y.title, "mid")
    return (
        f'<svg class="chart" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        f'aria-label="{escape(f"{y.title} against {x.title}")}">'
        f'{"".join(frame)}<g transform="rotate(-90)">{upright}</g>{"".join(marks)}</svg>'
    )
