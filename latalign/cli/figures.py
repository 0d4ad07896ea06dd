"""How `train` and `eval` show their figures."""

from collections.abc import Mapping, Sequence
from typing import Any

from latalign.arrays import Array
from latalign.evaluation.crossval import intervals
from latalign.evaluation.thresholds import USUAL_THRESHOLDS, OperatingPoint, operating_point
from latalign.files.output import printable
from latalign.files.writing import print_json
from latalign.metrics.figures import HEADLINE_METRICS, measure, summarize
from latalign.pairs.dataset import Dataset, Target
from latalign.reports.metrics import figure, indented, listed, print_metrics


def print_figures(
    scored: Mapping[str, tuple[Dataset, Array]],
    target: Target,
    for_thresholds: str,
    as_json: bool,
    held_out: Sequence[Array] = (),
    about_dev: str = "",
    **more: object,
) -> None:
    """Those of "dev", "cv" and "test", and for one of these precision and recall by threshold.

    `held_out` are the folds of "cv", `about_dev` is said in the text, and `more` in the JSON.
    """
    ranges = intervals(*scored["cv"], held_out) if held_out else {}
    points = []
    if for_thresholds in scored and scored[for_thresholds][0].target.positive is not None:
        thresholds = sorted({*USUAL_THRESHOLDS, target.threshold or 0.5})
        points = [operating_point(*scored[for_thresholds], each) for each in thresholds]
    if as_json:
        figures: dict[str, Any] = {"dev": None, "test": None}
        figures |= {name: measure(*part) for name, part in scored.items()}
        for name, (low, high) in ranges.items():
            figures["cv"] |= {"folds": len(held_out), f"{name}_low": low, f"{name}_high": high}
        if points:
            figures |= {"threshold": target.threshold, "thresholds": [p._asdict() for p in points]}
        print_json(figures | more)
        return
    if "dev" in scored:
        (_print_summary if len(scored) > 1 else print_metrics)("dev", *scored["dev"])
        print(about_dev, end="")
    if ranges:
        print_metrics(f"cross-validated in {len(held_out)} folds", *scored["cv"])
        shown = (f"{name} {figure(a)} to {figure(b)}" for name, (a, b) in ranges.items())
        print(f"  95% intervals: {', '.join(shown)}")
    if "test" in scored:
        print_metrics("test", *scored["test"])
    if points:
        _print_thresholds(for_thresholds.replace("cv", "cross-validated"), target, points)


def _print_summary(name: str, data: Dataset, outputs: Array) -> None:
    """The headline figures alone, for a set that is not the main one."""
    shown = listed(summarize(data, outputs), *HEADLINE_METRICS[data.target.kind])
    print(f"{name} ({len(data):,} pairs): {shown}")


def _print_thresholds(name: str, target: Target, points: list[OperatingPoint]) -> None:
    rows = [list(OperatingPoint._fields)]
    for threshold, precision, recall, pairs in points:
        saved = " (saved)" * (threshold == target.threshold)
        rows.append([f"{threshold:.4f}{saved}", figure(precision), figure(recall), f"{pairs:,}"])
    positive = target.classes[target.positive or 0]
    print(printable(f"by threshold on the probability of {positive!r} ({name})"))
    print(indented(rows))
