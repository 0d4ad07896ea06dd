"""All that the evaluator and the command line know about a model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError, LatalignError
from latalign.explanation.alignment import Alignment
from latalign.explanation.difference import Difference
from latalign.explanation.effects import Effects, Weight
from latalign.pairs.dataset import Dataset, Pairs, Target
from latalign.pairs.origin import Origin
from latalign.progress import Progress, silent


class State(NamedTuple):
    """What a model saves: values that JSON can hold, and named arrays."""

    config: dict[str, Any]
    arrays: dict[str, Array]


class Model(Protocol):
    method: str
    target: Target
    """Set by `fit`, with the similarity scale filled in."""
    origin: Origin
    """Kept up by whoever trains the model for a user, and saved with it."""
    settings: Any
    """A frozen dataclass that extends `latalign.models.settings.Settings`."""

    def __init__(self, method: str, settings: Mapping[str, Any]) -> None:
        """Make an untrained model; `settings` override the method's defaults."""

    def fit(
        self,
        train: Dataset,
        dev: Dataset | None = None,
        *,
        init: "Model | None" = None,
        progress: Progress = silent,
    ) -> None:
        """Learn from `train`, starting from `init`. Without `dev`, split one off if needed."""

    def score(self, pairs: Pairs) -> Array:
        """One float64 a pair, or for classes a row of probabilities. It checks `finite`."""

    def state(self) -> State: ...

    @classmethod
    def restore(cls, method: str, target: Target, state: State, options: Mapping[str, Any]) -> Self:
        """Rebuild a saved model; `options` override its run-time settings."""


class Review(NamedTuple):
    """A list that was not asked for is empty."""

    outputs: Array
    """As from `Model.score`."""
    differences: list[tuple[Difference, ...]]
    reasons: list[str]
    """The conflicts and the few words that matter most, on one line."""


@runtime_checkable
class Explains(Protocol):
    """A model whose score is a sum over links."""

    def explain(self, pairs: Pairs) -> Iterator[Alignment]: ...

    def review(self, pairs: Pairs, differences: bool = True, reasons: bool = True) -> Review:
        """Score each pair once, and say what is asked for about it."""

    def differences(self, pairs: Pairs) -> list[tuple[Difference, ...]]:
        """For each pair, the `differences` of its alignment."""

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

    def effects(self, chunks: Iterable[Pairs] | None = None) -> Effects:
        """How far each feature moves the prediction on these pairs, or else in training."""

    def set_weight(self, name: str, value: float, output: int | None = None) -> None:
        """Change a named weight; `output` is the class index where there is a weight a class."""

    def add_glossary(
        self, synonyms: Iterable[tuple[str, str]] = (), opposites: Iterable[tuple[str, str]] = ()
    ) -> None:
        """Teach the model word pairs without retraining. They are saved with it."""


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
