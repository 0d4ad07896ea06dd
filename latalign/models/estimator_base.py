"""scikit-learn's conventions around any model: parameters, input checks, `fit` and `predict`."""

import copy
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError

from latalign.arrays import Array
from latalign.metrics.ranking_metrics import mean_average_precision
from latalign.models.file import load_model, save_model
from latalign.models.lengths import LengthWatch
from latalign.models.protocol import Model, fit_for_user
from latalign.models.registry import create, with_sources_of
from latalign.models.settings import configure
from latalign.pairs.dataset import Dataset, Kind, Pairs, Target
from latalign.pairs.frames import column_names
from latalign.pairs.origin import Origin, described
from latalign.pairs.python_input import as_dataset, as_pairs
from latalign.progress import silent
from latalign.storage import PathLike

COMMON_PARAMETERS = """
        symmetric: Whether the two texts may swap. By default it follows from the labels and the
            names of the columns.
        question: For grading, the frame's column that both texts answer. Usual names are found.
        init: A path, a built-in model's name or a fitted estimator to start from.
        seed, random_state: The same number gives the same model; `random_state` may be a generator.
        n_jobs: Threads to use: by default all cores, -2 all but one.
        truncate: Cut a text of more than 2,000 tokens instead of refusing it.
"""
CLASS_PARAMETERS = """\
        classes: The classes from least to most alike. Listing two that differ only in case keeps
            them apart. By default the order of an ordered Categorical, or that of familiar names.
        positive: Of two classes, the one to find.
"""


class PairEstimator(BaseEstimator):  # type: ignore[misc]
    """Any setting of the method is a keyword argument, and a parameter to scikit-learn.

    Pairs are a list of `(a, b)`, an array of two columns, or a frame of pandas, polars or pyarrow.
    Records are twin columns of a frame, such as left_name and right_name, or pairs of dicts.
    A model fitted on a frame takes a later frame's columns by name.
    """

    kind: ClassVar[Kind]
    model_: Model
    _OF_TARGET: ClassVar[tuple[str, ...]] = ("symmetric",)
    """The parameters that say what the labels mean."""

    def __init__(
        self,
        method: str,
        *,
        symmetric: bool | None = None,
        init: Any = None,
        question: str | None = None,
        **settings: Any,
    ) -> None:
        self.method = method
        self.symmetric = symmetric
        self.init = init
        self.question = question
        self.set_params(**settings)

    @classmethod
    def wrapping(cls, model: Model) -> Self:
        """The fitted estimator around the trained `model`."""
        defaults = vars(create(model.method, model.target.kind).settings)
        changed = {k: v for k, v in vars(model.settings).items() if v != defaults[k]}
        estimator = cls(model.method, symmetric=model.target.symmetric, **changed)
        estimator.model_ = model
        return estimator

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters that were given, by name. None is nested, so `deep` changes nothing."""
        return {k: v for k, v in vars(self).items() if not (k.startswith("_") or k.endswith("_"))}

    def set_params(self, **parameters: Any) -> Self:
        """Change `parameters`: `n_jobs` and `truncate` at once, the rest at the next fit."""
        for name, value in parameters.items():
            setattr(self, name, value)
            if name in ("n_jobs", "truncate") and hasattr(self, "model_"):
                self.model_.settings = configure(self.model_.settings, {name: value}, self.method)
        return self

    def __sklearn_clone__(self) -> Self:
        """As `clone` would, except that a fitted `init` stays fitted."""
        twin = type(self)(**self.get_params())
        for name in vars(self).keys() & {"random_state", "_metadata_request"}:
            # The requests refer back to their owner, which is now the twin.
            setattr(twin, name, copy.deepcopy(getattr(self, name), {id(self): twin}))
        return twin

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, dev: tuple[Any, ...] | None = None
    ) -> Self:
        """Learn from the start.

        Args:
            X: The pairs of texts.
            y: A label for each pair.
            sample_weight: How much each pair counts, relative to the others; 0 leaves it out.
            dev: `(pairs, labels)` that choose the epoch. By default they are split off `X`.
        """
        return self._fit(self._dataset(X, y, weights=sample_weight), dev)

    def predict(self, X: Any) -> Array:
        """A score for each pair of `X`."""
        pairs = self._pairs(X)
        scores = self._fitted.score(pairs)
        LengthWatch(self._fitted).see_pairs(pairs)
        return scores

    def save(self, path: PathLike) -> None:
        """Write the model to one file at `path`, which `latalign.load` and the commands open."""
        save_model(self._fitted, path)

    @property
    def feature_names_in_(self) -> Array:
        """The columns that the model was trained on, if they had names."""
        columns = self._fitted.origin.columns
        if columns is None:
            raise AttributeError("the columns that this model was trained on had no names")
        return np.array([*columns[0], *columns[1]], dtype=object)

    @property
    def n_features_in_(self) -> int:
        """How many columns the model was trained on: two, unless a text came from several."""
        columns = self._fitted.origin.columns
        return 2 if columns is None else sum(map(len, columns))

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

    def _method_settings(self) -> dict[str, Any]:
        own = ("method", "init", "question", *self._OF_TARGET)
        settings = {name: value for name, value in self.get_params().items() if name not in own}
        seed = settings.pop("random_state", None)
        if isinstance(seed, np.random.RandomState | np.random.Generator):
            seed = int.from_bytes(seed.bytes(4))
        if seed is not None:
            settings["seed"] = seed
        return settings

    def _question(self, X: Any) -> str | None:
        """A fitted model also takes pairs that come without columns."""
        return None if column_names(X) is None else self.question

    def _pairs(self, X: Any) -> Pairs:
        return as_pairs(X, self._fitted.origin, self._fitted.target.symmetric, self._question(X))

    def _dataset(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        weights: Any = None,
        *,
        like: tuple[Target, Origin] | None = None,
    ) -> Dataset:
        """With the target and the columns that they imply, or `like` those of other pairs."""
        told = {name: getattr(self, name) for name in ("question", *self._OF_TARGET)}
        if like is not None:
            told = {"target": like[0], "trained": like[1], "question": self._question(X)}
        return as_dataset(X, y, self.kind, groups=groups, weights=weights, **told)

    def _fit(self, train: Dataset, dev: tuple[Any, ...] | None) -> Self:
        model, start = self._untrained_and_start()
        like = train.target, described(train.pairs)
        held_out = None if dev is None else self._dataset(*dev, like=like)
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
    _OF_TARGET = ("symmetric", "classes", "positive")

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
        """The class of each pair of `X`, by the model's threshold if it has one."""
        target = self._fitted.target
        return np.asarray(np.array(target.classes)[target.decide(super().predict(X))])

    def predict_proba(self, X: Any) -> Array:
        """For each pair of `X`, the probability of each of `classes_`."""
        return super().predict(X)[:, np.argsort(np.array(self._fitted.target.classes))]


class PairRanker(PairEstimator):
    """`groups` holds each row's query id; by default rows with the same first text are a query."""

    kind = "ranking"

    def fit(  # type: ignore[override]
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        *,
        sample_weight: Any = None,
        dev: tuple[Any, ...] | None = None,
    ) -> Self:
        """Learn from the start.

        Args:
            X: The (query, candidate) pairs.
            y: The relevance of each; above 0 is relevant.
            groups: Each pair's query id. By default, pairs with the same first text are a query.
            sample_weight: How much each pair counts, relative to the others; 0 leaves it out.
            dev: `(pairs, labels)` or `(pairs, labels, groups)` that choose the epoch. By default
                they are split off `X`.
        """
        return self._fit(self._dataset(X, y, groups, sample_weight), dev)

    def score(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> float:
        """Mean average precision over the queries with both relevant and other candidates.

        `X`, `y`, `groups` and `sample_weight` are as for `fit`. A query counts by the mean
        weight of its pairs.
        """
        model = self._fitted
        data = self._dataset(X, y, groups, sample_weight, like=(model.target, model.origin))
        return mean_average_precision(data, model.score(data.pairs))
