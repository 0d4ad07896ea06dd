"""Score pairs of texts by latent word alignment, and see exactly why.

The names here are the public API. Each is imported on first use, so that the command line does not
wait for scikit-learn.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from latalign.api.bench import bench
    from latalign.api.check import check
    from latalign.api.diff import diff
    from latalign.api.lookup import Lookup
    from latalign.api.match import match
    from latalign.errors import InputError, LatalignError
    from latalign.explanation.alignment import Alignment
    from latalign.models.estimators import (
        AlignmentClassifier,
        AlignmentRanker,
        AlignmentRegressor,
        load,
    )

__version__ = "1.0.0"
__all__ = [
    "Alignment",
    "AlignmentClassifier",
    "AlignmentRanker",
    "AlignmentRegressor",
    "InputError",
    "LatalignError",
    "Lookup",
    "bench",
    "check",
    "diff",
    "load",
    "match",
]

_MODULES = {
    "Alignment": "explanation.alignment",
    "InputError": "errors",
    "LatalignError": "errors",
    "Lookup": "api.lookup",
    "bench": "api.bench",
    "check": "api.check",
    "diff": "api.diff",
    "match": "api.match",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'latalign' has no attribute '{name}'")
    module = importlib.import_module(f"latalign.{_MODULES.get(name, 'models.estimators')}")
    return getattr(module, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
