"""Matplotlib's plots: files for `bench` and `weights`, and the charts of the report pages."""

import io
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from latalign.arrays import Array
from latalign.evaluation.bench.results import Result, Section
from latalign.explanation.breakdown import shorten
from latalign.explanation.effects import Effect
from latalign.pairs.dataset import Target
from latalign.reports.columns import one_line
from latalign.reports.effects import TITLES, unit_of
from latalign.storage import PathLike, atomic_path

_MARKERS = "osD^vPX"
_UP, _DOWN, _SOFT = "#0b69b7", "#b84f00", "#8a929c"
_COLOURS = {"raises": _UP, "lowers": _DOWN, "either way": _SOFT, "": _SOFT}
_BINS, _CELLS = 25, 120


def scatter(gold: Array, predicted: Array) -> Markup:
    """Predictions against gold labels. Points that nearly coincide are drawn once, darker."""
    points, axes = np.c_[gold, predicted], _chart("gold", "predicted")
    cells = (points * _CELLS / (np.ptp(points) or 1)).round()
    _, kept, counts = np.unique(cells, axis=0, return_index=True, return_counts=True)
    opacity = np.clip(12 / math.sqrt(len(gold)), 0.1, 0.7)
    shades = 1 - (1 - opacity) ** counts
    axes.scatter(gold[kept], predicted[kept], s=16, color=_UP, alpha=shades, linewidths=0)
    axes.plot(*[(points.min(), points.max())] * 2, "--", color=_SOFT)
    return _inline(axes)


def histogram(title: str, series: Mapping[str, Array], threshold: float | None = None) -> Markup:
    """One or two named sets of values. Two are shown as shares."""
    series = {name: values for name, values in series.items() if len(values)}
    if not series:
        return Markup("<p>There is nothing to show.</p>")
    is_one = len(series) == 1
    axes = _chart(title, "pairs" if is_one else "% of each kind")
    weights = [np.full(len(own), 1 if is_one else 100 / len(own)) for own in series.values()]
    marked = [threshold] if threshold is not None and math.isfinite(threshold) else []
    # Scores that differ only by rounding would give bars too thin to see.
    values, colours = [own.astype(float).round(6) for own in series.values()], [_UP, _DOWN]
    bins = np.histogram_bin_edges(np.concatenate([*values, marked]), _BINS).tolist()
    axes.hist(values, bins, weights=weights, color=colours[: len(series)], label=list(series))
    for value in marked:
        axes.axvline(value, linestyle="--", color=_SOFT, label="threshold")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, labelcolor=_SOFT)
    return _inline(axes)


def _chart(x: str, y: str) -> Axes:
    axes = Figure(figsize=(6, 3.7), layout="constrained").subplots()
    axes.set_xlabel(x, color=_SOFT)
    axes.set_ylabel(y, color=_SOFT)
    axes.tick_params(colors=_SOFT, length=0)
    axes.set_frame_on(False)
    axes.grid(alpha=0.25)
    return axes


def _inline(axes: Axes) -> Markup:
    """As SVG that takes the colours of its page, whether that is light or dark."""
    file, unsaid = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "latalign"}):
        axes.figure.canvas.print_figure(file, format="svg", facecolor="none", metadata=unsaid)
    svg = "<svg" + file.getvalue().partition("<svg")[2]
    for colour, name in ((_UP, "up"), (_DOWN, "down"), (_SOFT, "soft")):
        svg = svg.replace(colour, f"var(--{name})")
    return Markup(svg)


@contextmanager
def _panels(path: PathLike, titles: Sequence[str], heights: Sequence[float]) -> Iterator[Figure]:
    """A figure with these panels, one below another, which is then saved."""
    # Names are text, never formulas; a script that the font lacks is not worth a warning.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(8, sum(heights) + 0.4), layout="constrained")
        figure.subplots(len(titles), height_ratios=heights)
        for axes, title in zip(figure.axes, titles, strict=True):
            axes.set_title(one_line(title), loc="left", fontweight="bold")
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.25)
        yield figure
        with atomic_path(path) as scratch:
            figure.savefig(scratch, format=Path(path).suffix[1:].lower(), dpi=150)


def plot_effects(tables: Mapping[str, Sequence[Effect]], target: Target, path: PathLike) -> None:
    """A panel for each of the `tables`, with a bar for each effect, coloured by its direction."""
    styles: dict[str, dict[str, Any]] = {name: {"facecolor": c} for name, c in _COLOURS.items()}
    for k, name in enumerate(target.classes):
        styles[f"for {name}"] = {"facecolor": f"C{k}"}
        styles[f"against {name}"] = {"facecolor": "white", "edgecolor": f"C{k}", "hatch": "////"}
    heights = [0.9 + 0.25 * len(effects) for effects in tables.values()]
    with _panels(path, [TITLES[by] for by in tables], heights) as figure:
        for axes, effects in zip(figure.axes, tables.values(), strict=True):
            for row, effect in enumerate(effects):
                size = effect.size * (100 if target.classes else 1)
                axes.barh(row, size, **styles[effect.direction(target)])
            axes.set_yticks(range(len(effects)), [shorten(one_line(e.name), 50) for e in effects])
            axes.set_ylim(len(effects) - 0.4, -0.6)
        figure.supxlabel(one_line(f"mean effect, in {unit_of(target)}"), fontsize="medium")
        directions = sorted({e.direction(target) for t in tables.values() for e in t} - {""})
        keys = [Patch(label=shorten(one_line(d), 26), **styles[d]) for d in directions]
        figure.legend(handles=keys, loc="outside upper center", ncols=3, frameon=False)


def plot_comparison(sections: Sequence[Section], path: PathLike) -> None:
    """A panel for each task: its methods side by side, or their learning curves."""
    curves = [len({result.limit for result in section.results}) > 1 for section in sections]
    heights = [
        3.6 if c else 1 + 0.3 * len(s.results) for s, c in zip(sections, curves, strict=True)
    ]
    with _panels(path, [section.problem.name for section in sections], heights) as figure:
        for axes, section, is_curve in zip(figure.axes, sections, curves, strict=True):
            (_learning_curves if is_curve else _side_by_side)(axes, section)


def _side_by_side(axes: Axes, section: Section) -> None:
    results, metric = section.results, section.metric
    rows = range(len(results))
    means, intervals = _points(results, metric)
    axes.errorbar(means, rows, xerr=intervals, fmt="o", capsize=3, label="measured")
    published = [result.published.get(metric, math.nan) for result in results]
    if not all(map(math.isnan, published)):
        axes.plot(published, rows, "x", color="0.35", label="published")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.set_yticks(rows, [one_line(result.method) for result in results])
    axes.set_ylim(len(results) - 0.5, -0.5)
    axes.set_xlabel(_label(section))


def _learning_curves(axes: Axes, section: Section) -> None:
    methods = list(dict.fromkeys(result.method for result in section.results))
    lines = []
    for index, method in enumerate(methods):
        results = [result for result in section.results if result.method == method]
        sizes = [result.limit or section.problem.training_pairs for result in results]
        means, intervals = _points(results, section.metric)
        marker = _MARKERS[index % len(_MARKERS)]
        lines.append(axes.errorbar(sizes, means, yerr=intervals, marker=marker, capsize=3))
    ticks = sorted({result.limit or section.problem.training_pairs for result in section.results})
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.set_xlabel("training pairs")
    axes.set_ylabel(_label(section))
    axes.legend(
        lines, map(one_line, methods), loc="upper left", bbox_to_anchor=(1, 1), frameon=False
    )


def _points(results: Sequence[Result], metric: str) -> tuple[list[float], list[float]]:
    return [r.test[metric] for r in results], [r.test_interval[metric] for r in results]


def _label(section: Section) -> str:
    part = "cross-validated" if section.problem.cross_validated else "test"
    return f"{part} {one_line(section.metric)}, 95% interval over seeds"
