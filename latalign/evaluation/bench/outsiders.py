"""Contenders from outside latalign: any object with `fit` and `predict`."""

import copy
import inspect
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.evaluation.bench.contenders import Predictor
from latalign.evaluation.bench.predictions import as_outputs, prefer_probabilities
from latalign.pairs.dataset import Dataset
from latalign.pairs.labels import labelled, pharaoh

_SEED_NAMES = ("seed", "random_state")


@dataclass(frozen=True)
class Outsider:
    """An estimator, or a function that makes one from a seed."""

    source: Any

    @staticmethod
    def accepts(source: object) -> bool:
        return callable(source) or (hasattr(source, "fit") and hasattr(source, "predict"))

    @property
    def random(self) -> bool:
        return self._takes_seed or bool(_seed_parameters(self._estimator(0)))

    def train(self, train: Dataset, dev: Dataset | None, seed: int) -> Predictor:
        estimator = self._estimator(seed)
        seeds = dict.fromkeys([] if self._takes_seed else _seed_parameters(estimator), seed)
        if hasattr(estimator, "set_params") and seeds:
            estimator.set_params(**seeds)
        elif seeds:
            vars(estimator).update(seeds)

        accepted = inspect.signature(estimator.fit).parameters
        extras: dict[str, Any] = {}
        if "groups" in accepted and train.queries is not None:
            extras["groups"] = train.queries
        if "dev" in accepted and dev is not None:
            groups = [dev.queries] if "groups" in extras else []
            extras["dev"] = (_pairs(dev), _labels(dev), *groups)
        estimator.fit(_pairs(train), _labels(train), **extras)
        return partial(_predict, estimator)

    @property
    def _is_factory(self) -> bool:
        return isinstance(self.source, type) or not hasattr(self.source, "fit")

    @property
    def _takes_seed(self) -> bool:
        """A class is called with no argument, as its first is seldom a seed."""
        is_function = self._is_factory and not isinstance(self.source, type)
        return is_function and bool(inspect.signature(self.source).parameters)

    def _estimator(self, seed: int) -> Any:
        if self._is_factory:
            estimator = self.source(seed) if self._takes_seed else self.source()
        else:
            try:
                estimator = copy.deepcopy(self.source)
            except TypeError:
                # It holds a lock or a connection, say.
                estimator = copy.copy(self.source)
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise InputError(f"a {type(estimator).__name__} has no fit and predict methods")
        return estimator


def _seed_parameters(estimator: Any) -> list[str]:
    if not hasattr(estimator, "get_params"):
        return [name for name in _SEED_NAMES if name in getattr(estimator, "__dict__", ())]
    from latalign.models.estimator_base import PairEstimator

    names = [name for name in estimator.get_params() if name.split("__")[-1] in _SEED_NAMES]
    # These list only the settings that were given.
    return names or (["seed"] if isinstance(estimator, PairEstimator) else [])


def _pairs(data: Dataset) -> list[tuple[str, str]]:
    return list(zip(data.pairs.a, data.pairs.b, strict=True))


def _labels(data: Dataset) -> Array:
    if data.target.kind == "classification":
        return np.asarray(np.array(data.target.classes)[data.labels])
    if data.target.kind == "alignment":
        return np.array([pharaoh(sorted(gold.sure)) for gold in data.labels])
    return data.labels.copy()


def _predict(estimator: Any, data: Dataset) -> Array:
    pairs, kind = _pairs(data), data.target.kind
    probable = hasattr(estimator, "predict_proba") and hasattr(estimator, "classes_")
    if kind == "ranking" and probable:
        # A classifier's labels would leave nearly every candidate tied.
        relevant = np.asarray(estimator.classes_, dtype=np.float64) > 0
        return as_outputs(np.asarray(estimator.predict_proba(pairs)) @ relevant, data)
    outputs = as_outputs(estimator.predict(pairs), data)
    if kind == "classification" and probable:
        names = np.asarray(estimator.classes_).tolist()
        columns = labelled(data.pairs, names, data.target).labels
        probabilities = np.zeros_like(outputs)
        probabilities[:, columns] = estimator.predict_proba(pairs)
        return prefer_probabilities(outputs, probabilities)
    return outputs
