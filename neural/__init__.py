"""PyTorch Siamese baselines, as models like any other."""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

from latalign.errors import missing_extra

if TYPE_CHECKING:
    from latalign.neural.estimators import SiameseClassifier, SiameseRanker, SiameseRegressor

__all__ = ["SiameseClassifier", "SiameseRanker", "SiameseRegressor"]


def __getattr__(name: str) -> Any:
    """Import the estimators on first use, because the command line does without scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if importlib.util.find_spec("torch") is None:
        raise ImportError(str(missing_extra(name, "neural")))
    return getattr(importlib.import_module("latalign.neural.estimators"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
