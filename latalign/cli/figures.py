"""How `train` and `eval` show their figures."""

import sys
from collections.abc import Mapping
from typing import Any

from latalign.arrays import Array
from latalign.evaluation.crossval import CrossValidation, share_interval
from latalign.evaluation.thresholds import operating_point, threshold_table
from latalign.files.output import printable, write_text
from latalign.files.writing import strict_json
from latalign.metrics.figures import HEADLINE_METRICS, measure, summarize
from latalign.pairs.dataset import Dataset
from latalign.reports import columns
from latalign.reports.metrics import figure, print_metrics


def print_json(figures: Mapping[str, Any]) -> None:
    write_text(None, [strict_json(figures), "\n"])


def print_summary(name: str, data: Dataset, outputs: Array) -> None:
    """The headline figures alone, for a set that is not the main one."""
    figures = summarize(data, outputs)
    shown = (f"{key} {figure(figures[key])}" for key in HEADLINE_METRICS[data.target.kind])
    print(f"{name} ({len(data):,} pairs): {'  '.join(shown)}")


def print_cross_validation(cv: CrossValidation) -> None:
    print_metrics(f"cross-validated in {len(cv.held_out)} folds", cv.data, cv.outputs)
    ranges = (f"{name} {figure(a)} to {figure(b)}" for name, (a, b) in cv.intervals().items())
    print(f"  95% intervals: {', '.join(ranges)}")


def cross_validation_figures(cv: CrossValidation) -> dict[str, float]:
    figures = measure(cv.data, cv.outputs) | {"folds": len(cv.held_out)}
    for name, (low, high) in cv.intervals().items():
        figures |= {f"{name}_low": low, f"{name}_high": high}
    return figures


def print_thresholds(name: str, data: Dataset, probabilities: Array) -> None:
    """Precision and recall by threshold, where there are two classes."""
    if (positive := data.target.positive) is None:
        return
    rows = [
        [
            f"{point.threshold:.4f}" + " (saved)" * (point.threshold == data.target.threshold),
            *map(figure, (point.precision, point.recall)),
            f"{point.pairs:,}",
        ]
        for point in threshold_table(data, probabilities)
    ]
    print(
        printable(f"by threshold on the probability of {data.target.classes[positive]!r} ({name})")
    )
    header = ["threshold", "precision", "recall", "pairs"]
    for line in columns.table([header, *rows], "<>>>", width=sys.maxsize).split("\n"):
        print(f"  {line}")


def threshold_figures(data: Dataset, probabilities: Array) -> dict[str, Any]:
    if data.target.positive is None:
        return {}
    table = [point._asdict() for point in threshold_table(data, probabilities)]
    return {"threshold": data.target.threshold, "thresholds": table}


def describe_threshold(data: Dataset, probabilities: Array, threshold: float) -> str:
    point = operating_point(data, probabilities, threshold)
    low, high = share_interval(point.precision, point.pairs)
    return (
        f"the threshold {threshold:.4f} gives precision {point.precision:.3f} (95% interval "
        f"{low:.3f} to {high:.3f}) and recall {point.recall:.3f} on the pairs that chose it; "
        "expect a little less on new pairs"
    )
