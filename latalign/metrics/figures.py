"""The figures for any model's outputs on any labelled pairs."""

import math

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.metrics import class_metrics, link_metrics, ranking_metrics, similarity_metrics
from latalign.metrics.statistics import pearson
from latalign.pairs.dataset import Dataset, Kind

MAIN_METRIC: dict[Kind, str] = {
    "similarity": "pearson",
    "classification": "accuracy",
    "ranking": "map",
    "alignment": "f1",
}
HEADLINE_METRICS: dict[Kind, tuple[str, ...]] = {
    "similarity": ("pearson", "spearman", "mse"),
    "classification": ("accuracy", "f1", "ece"),
    "ranking": ("map", "mrr"),
    "alignment": ("precision", "recall", "f1", "aer"),
}

_SUMMARIES = {
    "similarity": similarity_metrics.summary,
    "classification": class_metrics.summary,
    "ranking": ranking_metrics.summary,
    "alignment": link_metrics.summary,
}
_DETAILS = {"similarity": similarity_metrics.details, "classification": class_metrics.details}


def measure(data: Dataset, outputs: Array) -> dict[str, float]:
    """Every figure: those of `summarize`, then the breakdowns, named like `f1[CLASS]`."""
    figures = summarize(data, outputs)
    details = _DETAILS.get(data.target.kind)
    return figures if details is None else figures | details(data, outputs)


def summarize(data: Dataset, outputs: Array) -> dict[str, float]:
    """The figures about all the pairs. One that the labels leave undefined is NaN."""
    _check(data, outputs)
    return _SUMMARIES[data.target.kind](data, outputs)


def selection_score(data: Dataset, outputs: Array) -> float:
    """The main metric, for choosing among epochs or settings. Higher is better; never NaN."""
    kind = data.target.kind
    if not len(data) or (kind != "alignment" and not np.isfinite(outputs).all()):
        return -math.inf
    if kind == "similarity":
        value = pearson(data.labels, outputs)
    else:
        value = summarize(data, outputs)[MAIN_METRIC[kind]]
    return -math.inf if math.isnan(value) else value


def _check(data: Dataset, outputs: Array) -> None:
    kind = data.target.kind
    if not len(data):
        raise InputError("there are no labelled pairs to measure")
    shape = (len(data), len(data.target.classes)) if kind == "classification" else (len(data),)
    if outputs.shape != shape:
        raise InputError(
            f"these {kind} pairs need outputs of shape {shape}, not {outputs.shape}; "
            "was the model trained for another kind of task?"
        )
    if kind != "alignment" and not (finite := np.isfinite(outputs)).all():
        place = data.pairs.place(int(np.argwhere(~finite)[0, 0]))
        raise InputError(f"{place}: the prediction is not a finite number")
