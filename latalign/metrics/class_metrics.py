"""How well class probabilities agree with the true classes."""

from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.metrics.similarity_metrics import genres
from latalign.metrics.statistics import area_under_curve
from latalign.pairs.dataset import Dataset

_CALIBRATION_BINS = 10


class PerClass(NamedTuple):
    """One value a class; a ratio with nothing to count is 0."""

    precision: Array
    recall: Array
    f1: Array


def summary(data: Dataset, probabilities: Array) -> dict[str, float]:
    """`f1` is the positive class's where there is one, else the mean over the classes seen."""
    counts = confusion(data, probabilities)
    classes = per_class(counts)
    seen = counts.sum(axis=0) + counts.sum(axis=1) > 0
    figures = {"accuracy": float(counts.trace() / counts.sum())}
    if (positive := data.target.positive) is None:
        figures["f1"] = float(classes.f1[seen].mean())
    else:
        figures["f1"] = float(classes.f1[positive])
        figures["precision"] = float(classes.precision[positive])
        figures["recall"] = float(classes.recall[positive])
        if data.marks is not None:
            # Texts are checked to find the worst first, so their order is what matters.
            wanted, scores = data.labels == positive, probabilities[:, positive]
            figures["auc"] = area_under_curve(wanted, scores)
            for name, rows in genres(data):
                figures[f"auc[{name}]"] = area_under_curve(wanted[rows], scores[rows])
    return figures | {"ece": calibration_error(data.labels, probabilities)}


def details(data: Dataset, probabilities: Array) -> dict[str, float]:
    counts = confusion(data, probabilities)
    names = data.target.classes
    figures = {
        f"{figure}[{name}]": float(value)
        for figure, values in per_class(counts)._asdict().items()
        for name, value in zip(names, values, strict=True)
    }
    for (true, predicted), count in np.ndenumerate(counts):
        figures[f"confusion[{names[true]} as {names[predicted]}]"] = int(count)
    return figures


def confusion(data: Dataset, probabilities: Array) -> Array:
    """Counts of pairs, a row for each true class and a column for each predicted one."""
    size = len(data.target.classes)
    cells = data.labels.astype(np.int64) * size + data.target.decide(probabilities)
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def per_class(counts: Array) -> PerClass:
    hits, predicted, true = counts.diagonal(), counts.sum(axis=0), counts.sum(axis=1)
    return PerClass(
        precision=hits / np.maximum(predicted, 1),
        recall=hits / np.maximum(true, 1),
        f1=2 * hits / np.maximum(predicted + true, 1),
    )


def calibration_error(labels: Array, probabilities: Array) -> float:
    """The mean gap between the likeliest class's probability and how often it is right."""
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    bins = np.clip((confidence * _CALIBRATION_BINS).astype(np.int64), 0, _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=confidence - right)).sum() / len(labels))
