"""The Siamese baselines as scikit-learn estimators."""

from typing import Any

from latalign.models.estimator_base import (
    CLASS_PARAMETERS,
    COMMON_PARAMETERS,
    PairClassifier,
    PairRanker,
    PairRegressor,
)

_DEFAULT_METHOD = "cnn"
_PARAMETERS = f"""

    Args:
        method: The encoder: "avg", "dan", "rnn", "cnn", "rnn-cnn" or "attn1511".
        vectors: A file of word vectors, by default the built-in ones.
        device: "auto", "cpu", "cuda" or "mps".
        epochs, rate, dropout: Or any keyword in docs/reference/neural.md.\
{COMMON_PARAMETERS}"""


class SiameseRegressor(PairRegressor):
    __doc__ = f"Predicts a pair's similarity with a Siamese network.{_PARAMETERS}"

    def __init__(self, method: str = _DEFAULT_METHOD, **parameters: Any) -> None:
        super().__init__(method, **parameters)


class SiameseClassifier(PairClassifier):
    __doc__ = f"Predicts a pair's class with a Siamese network.{_PARAMETERS}{CLASS_PARAMETERS}"

    def __init__(self, method: str = _DEFAULT_METHOD, **parameters: Any) -> None:
        super().__init__(method, **parameters)


class SiameseRanker(PairRanker):
    __doc__ = f"Scores a query's candidates with a Siamese network.{_PARAMETERS}"

    def __init__(self, method: str = _DEFAULT_METHOD, **parameters: Any) -> None:
        super().__init__(method, **parameters)
