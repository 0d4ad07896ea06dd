"""Lines from a score of no particular scale to the labels. Each is (intercept, slope)."""

import numpy as np

from latalign.arrays import Array
from latalign.pairs.dataset import Dataset

_RIDGE = 0.1


def rising_line(scores: Array, data: Dataset) -> Array:
    """Least squares, except that the line always rises, so that the scores keep their order."""
    counts, labels = data.relative_weights, data.labels
    score_mean, label_mean = np.mean(counts * scores), np.mean(counts * labels)
    spread = max(np.sqrt(np.mean(counts * (scores - score_mean) ** 2)), 1e-6)
    slope = np.mean(counts * (scores - score_mean) * (labels - label_mean)) / spread**2
    slope = max(slope, 1e-3 * labels.std() / spread)
    return np.array([label_mean - slope * score_mean, slope])


def logistic_lines(scores: Array, data: Dataset) -> Array:
    """Multinomial logistic regression on the one score: a line for each class."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    centre, spread = scores.mean(), scores.std() or 1.0
    inputs = np.stack([np.ones(len(scores)), (scores - centre) / spread], axis=1)
    expected = np.eye(len(data.target.classes))[data.labels.astype(np.int64)]
    counts = data.relative_weights[:, None]

    def loss_and_slopes(weights: Array) -> tuple[float, Array]:
        logs = log_softmax(inputs @ weights.reshape(2, -1), axis=1)
        slopes = (inputs.T @ (counts * (np.exp(logs) - expected))).ravel() + _RIDGE * weights
        return _RIDGE * weights @ weights / 2 - (counts * expected * logs).sum(), slopes

    best = minimize(loss_and_slopes, np.zeros(2 * expected.shape[1]), jac=True)
    intercepts, slopes = best.x.reshape(2, -1)
    return np.stack([intercepts - slopes * centre / spread, slopes / spread])
