"""The Siamese baselines as scikit-learn estimators."""

from typing import Any

from latalign.models.estimator_base import (
    CLASS_PARAMETERS,
    COMMON_PARAMETERS,
    PairClassifier,
    PairEstimator,
    PairRanker,
    PairRegressor,
)

_PARAMETERS = f"""

    Args:
        method: The encoder: "avg", "dan", "rnn", "cnn", "rnn-cnn" or "attn1511".
        vectors: A file of word vectors, by default the built-in ones.
        device: "auto", "cpu", "cuda" or "mps".
        epochs, rate, dropout: Or any keyword in docs/reference/neural.md.\
{COMMON_PARAMETERS}"""


class _Siamese(PairEstimator):
    def __init__(self, method: str = "cnn", **parameters: Any) -> None:
        super().__init__(method, **parameters)


class SiameseRegressor(_Siamese, PairRegressor):
    __doc__ = f"Predicts a pair's similarity with a Siamese network.{_PARAMETERS}"


class SiameseClassifier(_Siamese, PairClassifier):
    __doc__ = f"Predicts a pair's class with a Siamese network.{_PARAMETERS}{CLASS_PARAMETERS}"


class SiameseRanker(_Siamese, PairRanker):
    __doc__ = f"Scores a query's candidates with a Siamese network.{_PARAMETERS}"
