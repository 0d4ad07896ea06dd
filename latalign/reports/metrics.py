"""A model's figures on one set of pairs: the terminal's lines, and tables that a page shows too."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from latalign.arrays import Array
from latalign.metrics import class_metrics, similarity_metrics
from latalign.metrics.figures import summarize
from latalign.pairs.dataset import Dataset
from latalign.reports import columns
from latalign.reports.cards import Card, Cell, bar


def print_metrics(name: str, data: Dataset, outputs: Array) -> None:
    """A line with the main figures, then their breakdowns."""
    print(*_lines(name, data, outputs), sep="\n")


def figure(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:.4f}"


def listed(figures: Mapping[str, float], *names: str) -> str:
    return "  ".join(f"{name} {figure(figures[name])}" for name in names)


def indented(rows: Sequence[Sequence[object]]) -> str:
    """A header and rows of figures, to stand under a line."""
    text = columns.table(rows, "<" + ">" * (len(rows[0]) - 1), width=sys.maxsize)
    return "\n".join(f"  {line}" for line in text.split("\n"))


def _lines(name: str, data: Dataset, outputs: Array) -> Iterator[str]:
    figures = summarize(data, outputs)
    size = f"{len(data):,} pairs"
    if data.target.kind == "similarity":
        pooled = ", pooled over genres" if "pearson_genre_mean" in figures else ""
        yield f"{name} ({size}{pooled}): {listed(figures, 'pearson', 'spearman', 'mse')}"
        yield from (indented(card.rows) for card in similarity_cards(data, outputs))
    elif data.target.kind == "classification":
        yield f"{name} ({size}): {listed(figures, *figures)}"
        matrix, by_class = (card.rows for card in class_cards(data, outputs))
        yield indented([[*own, *counts[1:]] for own, counts in zip(by_class, matrix, strict=True)])
        has_positive = data.target.positive is not None
        whose = "the positive class's" if has_positive else "the mean over the classes"
        yield f"  the overall f1 is {whose}; ece is the calibration error"
    elif data.target.kind == "ranking":
        counted = f"{figures['queries']:,} of {figures['all_queries']:,} queries with both labels"
        means = [key for key in figures if not key.endswith("queries")]
        yield f"{name} ({size}, the {counted}): {listed(figures, *means)}"
        if figures["queries"] < figures["all_queries"]:
            over_all = {key: figures[f"{key}_all_queries"] for key in ("map", "mrr")}
            yield f"  over all queries, 0 where nothing is relevant: {listed(over_all, *over_all)}"
    else:
        yield f"{name} ({size}, sure links): {listed(figures, 'precision', 'recall', 'f1', 'aer')}"
        if any(gold.possible for gold in data.labels):
            yield f"  aer, forgiving possible links: {figure(figures['aer_with_possible'])}"


def similarity_cards(data: Dataset, scores: Array) -> Iterator[Card]:
    """By gold range, and by genre if there are any."""
    errors = {name: (scores - data.labels)[k] for name, k in similarity_metrics.gold_ranges(data)}
    worst = max(np.mean(own**2) for own in errors.values())
    rows: list[list[str | Cell]] = [["gold range", "pairs", "mse", "mean error"]]
    for name, own in errors.items():
        mse = float(np.mean(own**2))
        size, button = bar(mse, worst, figure(mse), "down"), Cell(name, tag=f"gold in {name}")
        rows.append([button, f"{len(own):,}", size, f"{own.mean():+.4f}"])
    note = "A positive error is a prediction that is too high. Click a range to list its pairs."
    yield Card("Error by gold range", rows, note)

    if genres := similarity_metrics.genres(data):
        rows, figures = [["genre", "pairs", "pearson", "spearman", "mse"]], summarize(data, scores)
        for name, own in genres:
            found = similarity_metrics.overall(data.labels[own], scores[own])
            rows.append([name, f"{len(own):,}", *map(figure, found.values())])
        for label, key in (("mean over genres", "mean"), ("weighted by size", "weighted_mean")):
            means = (figure(figures[f"{name}_genre_{key}"]) for name in ("pearson", "spearman"))
            rows.append([label, "", *means, ""])
        yield Card("By genre", rows)


def class_cards(data: Dataset, probabilities: Array) -> list[Card]:
    """The confusion matrix and the figures by class, each with a row for each true class."""
    counts, names = class_metrics.confusion(data, probabilities), data.target.classes
    figures = class_metrics.per_class(counts)
    matrix: list[list[str | Cell]] = [["true class", *(f"as {name}" for name in names)]]
    by_class: list[list[str | Cell]] = [["true class", "pairs", *figures._fields]]
    for true, own in enumerate(counts):
        name = f"{names[true]}" + " (positive)" * (true == data.target.positive)
        matrix.append([name])
        for found, count in enumerate(own):
            depth, style = math.sqrt(count / max(1, own.sum())), "up" if true == found else "down"
            tag = f"{names[true]} predicted as {names[found]}"
            matrix[-1].append(Cell(f"{count:,}", 0.55 * depth, style, tag))
        bars = (bar(values[true], 1, figure(values[true])) for values in figures)
        by_class.append([name, f"{own.sum():,}", *bars])
    return [
        Card("Confusion matrix", matrix, "Click a cell to list its pairs.", "matrix even"),
        Card("By gold class", by_class, style="even"),
    ]
