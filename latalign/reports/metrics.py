"""A model's figures on one set of pairs, as the terminal shows them."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence

from latalign.arrays import Array
from latalign.metrics import class_metrics, similarity_metrics
from latalign.metrics.figures import summarize
from latalign.pairs.dataset import Dataset
from latalign.reports import columns


def print_metrics(name: str, data: Dataset, outputs: Array) -> None:
    """A line with the main figures, then their breakdowns."""
    print(*_lines(name, data, outputs), sep="\n")


def figure(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:.4f}"


def _lines(name: str, data: Dataset, outputs: Array) -> Iterator[str]:
    figures = summarize(data, outputs)
    size = f"{len(data):,} pairs"
    if data.target.kind == "similarity":
        pooled = ", pooled over genres" if "pearson_genre_mean" in figures else ""
        yield f"{name} ({size}{pooled}): {_listed(figures, 'pearson', 'spearman', 'mse')}"
        yield from _by_gold_range(data, outputs)
        yield from _by_genre(data, outputs, figures)
    elif data.target.kind == "classification":
        yield f"{name} ({size}): {_listed(figures, *figures)}"
        yield from _by_class(data, outputs)
    elif data.target.kind == "ranking":
        counted = f"{figures['queries']:,} of {figures['all_queries']:,} queries with both labels"
        means = [key for key in figures if not key.endswith("queries")]
        yield f"{name} ({size}, the {counted}): {_listed(figures, *means)}"
        if figures["queries"] < figures["all_queries"]:
            over_all = {key: figures[f"{key}_all_queries"] for key in ("map", "mrr")}
            yield f"  over all queries, 0 where nothing is relevant: {_listed(over_all, *over_all)}"
    else:
        yield f"{name} ({size}, sure links): {_listed(figures, 'precision', 'recall', 'f1', 'aer')}"
        if any(gold.possible for gold in data.labels):
            yield f"  aer, forgiving possible links: {figure(figures['aer_with_possible'])}"


def _listed(figures: Mapping[str, float], *names: str) -> str:
    return "  ".join(f"{name} {figure(figures[name])}" for name in names)


def _by_gold_range(data: Dataset, scores: Array) -> Iterator[str]:
    table = []
    for name, rows in similarity_metrics.gold_ranges(data):
        error = similarity_metrics.mean_squared_error(data.labels[rows], scores[rows])
        table.append([name, f"{len(rows):,}", figure(error)])
    return _indented(["gold range", "pairs", "mse"], table)


def _by_genre(data: Dataset, scores: Array, figures: Mapping[str, float]) -> Iterator[str]:
    table = []
    for genre, rows in similarity_metrics.genres(data):
        found = similarity_metrics.overall(data.labels[rows], scores[rows])
        table.append([genre, f"{len(rows):,}", *map(figure, found.values())])
    if table:
        for label, key in (("mean over genres", "mean"), ("weighted by size", "weighted_mean")):
            means = (figure(figures[f"{name}_genre_{key}"]) for name in ("pearson", "spearman"))
            table.append([label, "", *means, ""])
        yield from _indented(["genre", "pairs", "pearson", "spearman", "mse"], table)


def _by_class(data: Dataset, probabilities: Array) -> Iterator[str]:
    counts = class_metrics.confusion(data, probabilities)
    per_class = class_metrics.per_class(counts)
    names = [str(name) for name in data.target.classes]
    rows = [
        [name, f"{row.sum():,}", *map(figure, values), *(f"{count:,}" for count in row)]
        for name, row, *values in zip(names, counts, *per_class, strict=True)
    ]
    if (positive := data.target.positive) is not None:
        rows[positive][0] += " (positive)"
    header = ["true class", "pairs", *per_class._fields, *(f"as {name}" for name in names)]
    yield from _indented(header, rows)
    whose = "the mean over the classes" if positive is None else "the positive class's"
    yield f"  the overall f1 is {whose}; ece is the calibration error"


def _indented(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    text = columns.table([header, *rows], "<" + ">" * (len(header) - 1), width=sys.maxsize)
    return (f"  {line}" for line in text.split("\n"))
