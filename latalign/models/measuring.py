"""Running a model on labelled pairs, for the metrics."""

import numpy as np

from latalign.arrays import Array
from latalign.metrics.figures import measure
from latalign.models.protocol import Model, explainer
from latalign.pairs.dataset import Dataset


def evaluate(model: Model, data: Dataset) -> dict[str, float]:
    return measure(data, outputs_of(model, data))


def outputs_of(model: Model, data: Dataset) -> Array:
    """What `measure` takes: the scores, or for gold links a set of (i, j) for each pair."""
    if data.target.kind != "alignment":
        return model.score(data.pairs)
    links = (set(found.index_pairs()) for found in explainer(model).explain(data.pairs))
    return np.fromiter(links, dtype=object, count=len(data))
