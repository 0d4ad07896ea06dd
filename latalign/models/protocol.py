"""What every model does, which is all that the evaluator and the command line know of one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError, LatalignError
from latalign.explanation.alignment import Alignment
from latalign.explanation.difference import Difference
from latalign.explanation.effects import Effects, Weight
from latalign.models.settings import RESOURCE_SETTINGS, Settings, configure
from latalign.pairs.dataset import Dataset, Kind, Pairs, Target
from latalign.pairs.origin import Origin
from latalign.progress import Progress, silent
from latalign.text.tokenizer import check_lengths


class State(NamedTuple):
    """What a model saves: values that JSON can hold, and named arrays."""

    config: dict[str, Any]
    arrays: dict[str, Array]


class Model:
    """What all methods do alike. Each fills in `_fit`, `_score`, `_state` and `_restore`."""

    target: Target
    """Set by `fit`, with the similarity scale filled in."""
    origin = Origin()
    """Kept up by whoever trains the model for a user, and saved with it."""
    settings: Any
    """A frozen dataclass that extends `latalign.models.settings.Settings`."""
    _OF_THIS_RUN: tuple[str, ...] = ("n_jobs", "device", "sources")
    """The settings that are not saved."""

    def __init__(self, method: str, settings: Mapping[str, Any], kind: Kind = "similarity") -> None:
        """An untrained model for a `kind` of task; `settings` override the method's defaults."""
        self.method, self._kind = method, kind
        self.settings = self._configured(settings)

    def fit(
        self,
        train: Dataset,
        dev: Dataset | None = None,
        *,
        init: "Model | None" = None,
        progress: Progress = silent,
    ) -> None:
        """Learn from `train`, starting from `init`. Without `dev`, split one off if needed."""
        if not len(train):
            raise InputError("there are no pairs to train on")
        self._fit(with_scale(train), dev, init, progress)

    def score(self, pairs: Pairs) -> Array:
        """One float64 a pair, or for classes a row of probabilities."""
        if not len(pairs):
            return np.empty((0, len(self.target.classes)) if self.target.classes else 0)
        return finite(self._score(pairs), pairs)

    def state(self) -> State:
        config, arrays = self._state()
        saved = {k: v for k, v in vars(self.settings).items() if k not in self._OF_THIS_RUN}
        for name in saved.keys() & RESOURCE_SETTINGS:
            if saved[name] is not None and (path := Path(saved[name]).expanduser()).exists():
                saved[name] = str(path.resolve())
        return State({"settings": saved} | config, arrays)

    @classmethod
    def restore(cls, method: str, target: Target, state: State, options: Mapping[str, Any]) -> Self:
        """Rebuild a saved model. Those `options` that it has override its run-time settings."""
        model = cls(method, state.config.get("settings", {}), target.kind)
        model.target, known = target, vars(model.settings)
        model.settings = configure(
            model.settings, {name: options[name] for name in options if name in known}, method
        )
        model._restore(state)
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the saved form, as locks, caches and mapped files cannot travel."""
        if not hasattr(self, "target"):
            return type(self), (self.method, vars(self.settings), self._kind)
        options = {k: v for k, v in vars(self.settings).items() if k in self._OF_THIS_RUN}
        arguments = self.method, self.target, self.state(), options
        return type(self).restore, arguments, {"origin": self.origin}

    def _configured(self, given: Mapping[str, Any]) -> Settings:
        return configure(Settings(), given, self.method)

    def _check_lengths(self, *sets: Pairs) -> None:
        for pairs in () if self.settings.truncate else sets:
            check_lengths(pairs)

    def _fit(
        self, train: Dataset, dev: Dataset | None, init: "Model | None", progress: Progress
    ) -> None:
        """Learn, and set `target`."""
        raise NotImplementedError

    def _score(self, pairs: Pairs) -> Array:
        """Of one pair or more."""
        raise NotImplementedError

    def _state(self) -> State:
        """All but the settings."""
        raise NotImplementedError

    def _restore(self, state: State) -> None:
        """The settings and `target` are in place."""
        raise NotImplementedError


class Review(NamedTuple):
    """A list that was not asked for is empty."""

    outputs: Array
    """As from `Model.score`."""
    differences: list[tuple[Difference, ...]]
    reasons: list[str]
    """The conflicts and the few words that matter most, on one line."""


@runtime_checkable
class HasEffects(Protocol):
    def effects(self, chunks: Iterable[Pairs] | None = None) -> Effects:
        """How far each feature moves the prediction on these pairs, or else in training."""


@runtime_checkable
class Explains(HasEffects, Protocol):
    """A model whose score is a sum over links."""

    def explain(self, pairs: Pairs) -> Iterator[Alignment]: ...

    def review(self, pairs: Pairs, differences: bool = True, reasons: bool = True) -> Review:
        """Score each pair once, and say what is asked for about it."""

    def differences(self, pairs: Pairs) -> list[tuple[Difference, ...]]:
        """For each pair, the `differences` of its alignment."""
        return self.review(pairs, reasons=False).differences

    def align(
        self,
        a: str,
        b: str,
        *,
        link: Iterable[tuple[int | str, int | str]] = (),
        unlink: Iterable[tuple[int | str, int | str]] = (),
        pretokenized: bool = False,
    ) -> Alignment:
        """Explain one pair, forcing or forbidding links between token indices or words."""

    def weights(self) -> Sequence[Weight]: ...

    def set_weight(self, name: str, value: float, output: int | None = None) -> None:
        """Change a named weight; `output` is the class index where there is a weight a class."""

    def add_glossary(
        self, synonyms: Iterable[tuple[str, str]] = (), opposites: Iterable[tuple[str, str]] = ()
    ) -> None:
        """Teach the model word pairs without retraining. They are saved with it."""


def with_scale(data: Dataset) -> Dataset:
    """Similarities that come without a scale are on that of their own range."""
    if data.target.kind != "similarity" or data.target.scale is not None:
        return data
    scale = float(data.labels.min()), float(data.labels.max())
    return replace(data, target=replace(data.target, scale=scale))


def finite(scores: Array, pairs: Pairs, first: int = 0) -> Array:
    """The `scores` of the `pairs` from `first` on, or an error if any is not a finite number."""
    for row, *_ in np.argwhere(~np.isfinite(scores)).tolist():
        raise LatalignError(
            f"{pairs.place(first + row)}: the score is not a finite number. "
            "This is a fault in the model or in latalign, and not in your texts"
        )
    return scores


def explainer(model: Model) -> Explains:
    if not isinstance(model, Explains):
        raise InputError(
            f"a '{model.method}' model has no alignment; train one with --method linear or deep"
        )
    return model


def fit_for_user(
    model: Model, train: Dataset, dev: Dataset | None, init: Model | None, progress: Progress
) -> None:
    """Fit, and record what the model learned from."""
    model.fit(train, dev, init=init, progress=progress)
    model.origin = (init or model).origin.including(train)
