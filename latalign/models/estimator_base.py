"""scikit-learn's conventions around any model: parameters, input checks, `fit` and `predict`."""

import inspect
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError

from latalign.arrays import Array
from latalign.data.dataset import Dataset, Kind, Target
from latalign.data.python_input import as_dataset, as_pairs
from latalign.errors import InputError
from latalign.models.file import load_model, save_model
from latalign.models.measuring import evaluate
from latalign.models.protocol import Model, fit_for_user
from latalign.models.registry import create, with_sources_of
from latalign.models.settings import configure
from latalign.progress import silent
from latalign.storage import PathLike


class PairEstimator(BaseEstimator):  # type: ignore[misc]
    """Any setting of the method is a keyword argument, and a parameter to scikit-learn."""

    kind: ClassVar[Kind]
    model_: Model

    def __init__(
        self, method: str, *, symmetric: bool | None = None, init: Any = None, **settings: Any
    ) -> None:
        self.method = method
        self.symmetric = symmetric
        self.init = init
        self.set_params(**settings)

    @classmethod
    def wrapping(cls, model: Model) -> Self:
        """The fitted estimator around a trained model."""
        defaults = vars(create(model.method, model.target.kind).settings)
        changed = {k: v for k, v in vars(model.settings).items() if v != defaults[k]}
        estimator = cls(model.method, symmetric=model.target.symmetric, **changed)
        estimator.model_ = model
        return estimator

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if not (k.startswith("_") or k.endswith("_"))}

    def set_params(self, **parameters: Any) -> Self:
        """`n_jobs` and `truncate` apply to a fitted model at once; the rest, at the next fit."""
        for name, value in parameters.items():
            setattr(self, name, value)
            if name in ("n_jobs", "truncate") and hasattr(self, "model_"):
                self.model_.settings = configure(self.model_.settings, {name: value}, self.method)
        return self

    def __sklearn_clone__(self) -> Self:
        """As `clone` would, except that a fitted `init` stays fitted."""
        return type(self)(**self.get_params())

    def fit(self, X: Any, y: Any, *, dev: tuple[Any, ...] | None = None) -> Self:
        """Learn from pairs and labels. `dev` is (pairs, labels); by default it is split off."""
        return self._fit(self._dataset(X, y), dev)

    def predict(self, X: Any) -> Array:
        return self._fitted.score(as_pairs(X))

    def save(self, path: PathLike) -> None:
        save_model(self._fitted, path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags

    def __repr__(self) -> str:
        given = (f"{k}={v!r}" for k, v in self.get_params().items() if v is not None)
        return f"{type(self).__name__}({', '.join(given)})"

    @property
    def _fitted(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self.model_

    @classmethod
    def _own_parameters(cls) -> list[str]:
        """The named arguments of every constructor up the hierarchy."""
        constructors = (c.__init__ for c in cls.__mro__ if issubclass(c, PairEstimator))
        found = (p for c in constructors for p in inspect.signature(c).parameters.values())
        names = (p.name for p in found if p.kind != p.VAR_KEYWORD and p.name != "self")
        return list(dict.fromkeys(names))

    def _method_settings(self) -> dict[str, Any]:
        own = self._own_parameters()
        settings = {name: value for name, value in self.get_params().items() if name not in own}
        if (seed := settings.pop("random_state", None)) is not None:
            settings["seed"] = seed
        return settings

    def _dataset(self, X: Any, y: Any, groups: Any = None) -> Dataset:
        return as_dataset(X, y, self.kind, symmetric=self.symmetric, groups=groups)

    def _dataset_for(self, target: Target, X: Any, y: Any, groups: Any = None) -> Dataset:
        return as_dataset(X, y, self.kind, target=target, groups=groups)

    def _fit(self, train: Dataset, dev: tuple[Any, ...] | None) -> Self:
        model, start = self._untrained_and_start()
        held_out = None if dev is None else self._dataset_for(train.target, *dev)
        fit_for_user(model, train, held_out, start, silent)
        self.model_ = model
        return self

    def _untrained_and_start(self) -> tuple[Model, Model | None]:
        start = self.init._fitted if isinstance(self.init, PairEstimator) else None
        if start is None and self.init is not None:
            start = load_model(self.init)
        settings = with_sources_of(start, self.method, self._method_settings())
        return create(self.method, self.kind, settings), start


class PairRegressor(RegressorMixin, PairEstimator):  # type: ignore[misc]
    kind = "similarity"


class PairClassifier(ClassifierMixin, PairEstimator):  # type: ignore[misc]
    """`classes` gives their order from least to most alike; `positive` names one of two."""

    kind = "classification"

    def __init__(
        self,
        method: str,
        *,
        classes: Iterable[Any] | None = None,
        positive: Any = None,
        **parameters: Any,
    ) -> None:
        super().__init__(method, **parameters)
        self.classes = classes
        self.positive = positive

    @classmethod
    def wrapping(cls, model: Model) -> Self:
        estimator, target = super().wrapping(model), model.target
        estimator.classes = target.classes if target.ordered else None
        estimator.positive = None if target.positive is None else target.classes[target.positive]
        return estimator

    @property
    def classes_(self) -> Array:
        """Sorted, as scikit-learn's metrics expect of the columns of `predict_proba`."""
        return np.sort(np.array(self._fitted.target.classes))

    def predict(self, X: Any) -> Array:
        target = self._fitted.target
        return np.asarray(np.array(target.classes)[target.decide(super().predict(X))])

    def predict_proba(self, X: Any) -> Array:
        return super().predict(X)[:, np.argsort(np.array(self._fitted.target.classes))]

    def _dataset(self, X: Any, y: Any, groups: Any = None) -> Dataset:
        return as_dataset(
            X, y, self.kind, symmetric=self.symmetric, classes=self.classes, positive=self.positive
        )


class PairRanker(PairEstimator):
    """`groups` holds each row's query id; by default rows with the same first text are a query."""

    kind = "ranking"

    def fit(
        self, X: Any, y: Any, groups: Any = None, *, dev: tuple[Any, ...] | None = None
    ) -> Self:
        return self._fit(self._dataset(X, y, groups), dev)

    def score(self, X: Any, y: Any, groups: Any = None) -> float:
        """Mean average precision over the queries with both relevant and other candidates."""
        data = self._dataset_for(self._fitted.target, X, y, groups)
        metrics = evaluate(self._fitted, data)
        if not np.isfinite(metrics["map"]):
            raise InputError("no query has both a relevant and an irrelevant candidate")
        return float(metrics["map"])
