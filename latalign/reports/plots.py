"""The plots of `bench` and of `weights`, as .png, .svg or .pdf."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from latalign.evaluation.bench.results import Result, Section
from latalign.explanation.breakdown import shorten
from latalign.explanation.effects import Effect
from latalign.pairs.dataset import Target
from latalign.reports.columns import one_line
from latalign.reports.effects import TITLES, unit_of
from latalign.storage import PathLike, atomic_path

_MARKERS = "osD^vPX"
_COLOURS = {"raises": "#0b69b7", "lowers": "#b84f00", "either way": "#8a929c", "": "#8a929c"}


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
