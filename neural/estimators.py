"""The Siamese baselines as scikit-learn estimators."""

from typing import Any

from latalign.models.estimator_base import PairClassifier, PairRanker, PairRegressor

_DEFAULT_METHOD = "cnn"


class SiameseRegressor(PairRegressor):
    """Predicts a pair's similarity. `method` names the encoder; other keywords are settings."""

    def __init__(self, method: str = _DEFAULT_METHOD, **parameters: Any) -> None:
        super().__init__(method, **parameters)


class SiameseClassifier(PairClassifier):
    """Predicts a pair's class. `method` names the encoder; other keywords are settings."""

    def __init__(self, method: str = _DEFAULT_METHOD, **parameters: Any) -> None:
        super().__init__(method, **parameters)


class SiameseRanker(PairRanker):
    """Scores a query's candidates. `method` names the encoder; other keywords are settings."""

    def __init__(self, method: str = _DEFAULT_METHOD, **parameters: Any) -> None:
        super().__init__(method, **parameters)
