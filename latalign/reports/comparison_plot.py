"""A panel for each task: its methods side by side, or their learning curves."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from latalign.evaluation.bench.results import Result, Section
from latalign.reports.columns import one_line

_MARKERS = "osD^vPX"


def plot(sections: Sequence[Section], path: Path, file_format: str) -> None:
    curves = [len({result.limit for result in section.results}) > 1 for section in sections]
    heights = [
        3.8 if is_curve else 1.3 + 0.3 * len(section.results)
        for section, is_curve in zip(sections, curves, strict=True)
    ]
    # Names are text, never formulas; a script that the font lacks is not worth a warning.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(8, sum(heights)), layout="constrained")
        panels = figure.subplots(len(sections), squeeze=False, height_ratios=heights)[:, 0]
        for axes, section, is_curve in zip(panels, sections, curves, strict=True):
            (_learning_curves if is_curve else _side_by_side)(axes, section)
            axes.set_title(one_line(section.problem.name), loc="left", fontweight="bold")
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.25)
        figure.savefig(path, format=file_format, dpi=150)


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
