"""How well scores agree with graded labels."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from latalign.arrays import Array
from latalign.metrics.statistics import pearson, spearman
from latalign.pairs.dataset import Dataset

_RANGES = 5


def overall(gold: Array, scores: Array) -> dict[str, float]:
    return {
        "pearson": pearson(gold, scores),
        "spearman": spearman(gold, scores),
        "mse": mean_squared_error(gold, scores),
    }


def summary(data: Dataset, scores: Array) -> dict[str, float]:
    """The figures pooled over all pairs and, where there are genres, the means over them."""
    figures = overall(data.labels, scores)
    if parts := genres(data):
        sizes = [len(rows) for _, rows in parts]
        for name, correlate in (("pearson", pearson), ("spearman", spearman)):
            values = [correlate(data.labels[rows], scores[rows]) for _, rows in parts]
            figures[f"{name}_genre_mean"] = float(np.mean(values))
            figures[f"{name}_genre_weighted_mean"] = float(np.average(values, weights=sizes))
    return figures


def details(data: Dataset, scores: Array) -> dict[str, float]:
    figures = {
        f"mse{name}": mean_squared_error(data.labels[rows], scores[rows])
        for name, rows in gold_ranges(data)
    }
    for genre, rows in genres(data):
        found = overall(data.labels[rows], scores[rows])
        figures |= {f"{name}[{genre}]": value for name, value in found.items()}
    return figures


def mean_squared_error(gold: Array, scores: Array) -> float:
    return float(np.mean((gold - scores) ** 2))


def genres(data: Dataset) -> list[tuple[str, Array]]:
    """The name and the rows of each; none unless there are at least two."""
    if data.genres is None or len(names := np.unique(data.genres)) < 2:
        return []
    return [(str(name), np.flatnonzero(data.genres == name)) for name in names]


def gold_ranges(data: Dataset) -> Iterator[tuple[str, Array]]:
    """The ranges that hold any label: whole steps on a short scale, else fifths of the scale."""
    gold = data.labels
    low, high = data.target.scale or (gold.min(), gold.max())
    low, high = float(min(low, gold.min())), float(max(high, gold.max()))
    whole_steps = low.is_integer() and high.is_integer() and 3 <= high - low <= 6
    count = int(high - low) if whole_steps else _RANGES
    # Rounding keeps a label of 0.6 out of the range that ends at 3 * 0.2.
    inner = [float(f"{low + (high - low) * step / count:.12g}") for step in range(1, count)]
    place = np.searchsorted(inner, gold, side="right")
    for index, (start, end) in enumerate(pairwise([low, *inner, high])):
        if len(rows := np.flatnonzero(place == index)):
            yield f"[{start:g},{end:g}{']' if index == count - 1 else ')'}", rows
