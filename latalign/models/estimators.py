"""The aligner as scikit-learn estimators."""

import importlib
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.glossary import read_glossary
from latalign.errors import InputError, warn
from latalign.explanation.alignment import Alignment
from latalign.explanation.effects import TABLES
from latalign.models.estimator_base import (
    CLASS_PARAMETERS,
    COMMON_PARAMETERS,
    PairClassifier,
    PairEstimator,
    PairRanker,
    PairRegressor,
)
from latalign.models.file import load_model
from latalign.models.protocol import explainer
from latalign.models.registry import DEFAULT_METHOD, METHODS
from latalign.pairs.class_names import class_index
from latalign.pairs.dataset import Dataset, Label
from latalign.pairs.origin import Origin
from latalign.pairs.python_input import as_pairs
from latalign.pairs.sides import reference
from latalign.storage import PathLike

if TYPE_CHECKING:
    import pandas as pd

Ends = tuple[int | str, int | str]

_PARAMETERS = f"""

    Args:
        method: "linear", "deep", "paper", or a baseline: "tfidf", "bm25" or "cosine".
        sim: What is known of words: any of "vectors", "ppdb", "wordnet" and "context", or "none".
        vectors, ppdb, wordnet, encoder: Where those resources are; naming one turns it on.
        sources: Up to four word similarities of your own: functions of two words, by name.
        without: Groups of features to leave out, as listed in docs/reference/features.md.
        epochs, learning_rate, solver: Or any keyword in docs/reference/method.md.\
{COMMON_PARAMETERS}"""


class _NoSuchAttributeError(InputError, AttributeError):
    """So that `hasattr`, by which scikit-learn asks for weights, says no."""


class _Aligning(PairEstimator):
    def __init__(self, method: str = DEFAULT_METHOD, **parameters: Any) -> None:
        super().__init__(method, **parameters)

    def align(
        self,
        a: Any,
        b: Any,
        *,
        question: str | None = None,
        link: Iterable[Ends] = (),
        unlink: Iterable[Ends] = (),
        pretokenized: bool = False,
    ) -> Alignment:
        """Why a pair gets its score.

        Args:
            a, b: The two texts, or two records as dicts.
            question: The question that `b` answers. `a` is then a reference, or a list of them.
            link, unlink: Links to force and to forbid, each a pair of words or of token indices.
            pretokenized: Take the runs between white space as the tokens.
        """
        pair = as_pairs([(a if question is None else reference([a], question), b)])
        return explainer(self._fitted).align(
            pair.a[0], pair.b[0], link=link, unlink=unlink, pretokenized=pretokenized
        )

    def effects(self, X: Any = None, by: str = "feature") -> "pd.DataFrame":
        """How far each feature moves the prediction, the largest first: `latalign weights`.

        Args:
            X: The pairs to measure on, which also give examples; by default the training pairs.
            by: A row for each "feature", "group", "field" or "word" (single words and word pairs).

        Returns:
            The columns `effect` (the mean size of what it adds, in the units of the prediction),
            `direction`, `fires` (the fraction of pairs that have it) and `mean` (for classes, one
            each); for groups `meaning` too; for features `group`, `meaning` and, given `X`,
            `example`.
        """
        import pandas as pd

        if by not in TABLES:
            raise InputError(f"by must be one of {', '.join(TABLES)}, not {by!r}")
        found = explainer(self._fitted).effects(None if X is None else [self._pairs(X)])
        if not found.pairs:
            raise InputError("there are no pairs")
        if found.source == "demo":
            warn(
                "the model has no record of its effects in training, so these are measured on "
                "latalign's demo pairs; pass your own, as in effects(pairs)"
            )
        return pd.DataFrame(found.columns(by, self._fitted.target))

    @property
    def feature_importances_(self) -> Array:
        """Each feature's part of the summed effects, in the order of the rows of `effects()`."""
        self._require_weights()
        sizes = self.effects()["effect"].to_numpy()
        return np.asarray(sizes / (sizes.sum() or 1.0))

    def weights(self) -> "pd.DataFrame":
        """The raw weights with their names and groups, as in `coef_`; for classes, one each."""
        import pandas as pd

        weights = explainer(self._fitted).weights()
        values = np.array([weight.values for weight in weights], ndmin=2)
        table = pd.DataFrame([weight[:2] for weight in weights], columns=["feature", "group"])
        if values.shape[1] <= 1:
            return table.assign(weight=values.ravel())
        classes = self._fitted.target.classes
        return table.assign(**{f"weight_{classes[k]}": values[:, k] for k in np.argsort(classes)})

    @property
    def coef_(self) -> Array:
        """The weight vector; for classes, a row for each of `classes_`."""
        self._require_weights()
        values = self.weights().iloc[:, 2:].to_numpy().T
        return np.asarray(values[0] if len(values) == 1 else values)

    def set_weight(self, name: str, value: float, label: Label | None = None) -> Self:
        """Give the weight `name` of `weights()` a new `value`; for classes, that of `label`."""
        output = None if label is None else class_index(self._fitted.target, label)
        explainer(self._fitted).set_weight(name, value, output)
        return self

    def add_glossary(
        self,
        synonyms: Iterable[tuple[str, str]] | PathLike = (),
        opposites: Iterable[tuple[str, str]] = (),
    ) -> Self:
        """Teach the model pairs of terms at once. They are saved with it.

        Args:
            synonyms: Pairs of terms that mean the same, or the path of a glossary file.
            opposites: Pairs of terms that contradict each other.
        """
        if isinstance(synonyms, str | os.PathLike):
            synonyms, listed = read_glossary(synonyms)
            opposites = [*listed, *opposites]
        explainer(self._fitted).add_glossary(synonyms, opposites)
        return self

    def _require_weights(self) -> None:
        try:
            explainer(self._fitted)
        except InputError as error:
            raise _NoSuchAttributeError(error) from None

    def _partial_fit(
        self, X: Any, y: Any, groups: Any = None, weights: Any = None, first: Dataset | None = None
    ) -> Self:
        fitted = hasattr(self, "model_")
        model, start = (self.model_, None) if fitted else self._untrained_and_start()
        if not hasattr(model, "partial_fit"):
            raise InputError(f"the method '{self.method}' cannot learn incrementally")
        if fitted:
            data = self._dataset(X, y, groups, weights, like=(model.target, model.origin))
            model.partial_fit(data)
        else:
            model.partial_fit(data := first or self._dataset(X, y, groups, weights), init=start)
        model.origin = (start or model).origin.including(data)
        self.model_ = model
        return self


class AlignmentRegressor(_Aligning, PairRegressor):
    __doc__ = f"Predicts a similarity or grade, on the scale of the training labels.{_PARAMETERS}"

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """One more pass of online learning. `X`, `y` and `sample_weight` are as for `fit`."""
        return self._partial_fit(X, y, weights=sample_weight)


class AlignmentClassifier(_Aligning, PairClassifier):
    __doc__ = (
        "Predicts a class, such as entailment or duplicate, with calibrated probabilities."
        f"{_PARAMETERS}{CLASS_PARAMETERS}"
    )

    def partial_fit(
        self, X: Any, y: Any, classes: Iterable[Label] | None = None, sample_weight: Any = None
    ) -> Self:
        """One more pass of online learning. `X`, `y` and `sample_weight` are as for `fit`.

        If the first call's pairs lack a class, list all of them in `classes`.
        """
        first = None
        if classes is not None and not hasattr(self, "model_"):
            names = list(classes)
            target = self._dataset([("", "")] * len(names), names).target
            first = self._dataset(X, y, weights=sample_weight, like=(target, Origin()))
        return self._partial_fit(X, y, weights=sample_weight, first=first)


class AlignmentRanker(_Aligning, PairRanker):
    __doc__ = f"Scores (query, candidate) pairs so that the relevant ones come first.{_PARAMETERS}"

    def partial_fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """One more pass. `X`, `y`, `groups` and `sample_weight` are as for `fit`."""
        return self._partial_fit(X, y, groups, sample_weight)


def load(path: PathLike | None = None, **options: Any) -> Any:
    """The fitted estimator saved at `path`, by default the built-in similarity model.

    `options` say how to run it (`n_jobs`, `truncate`, `device`) and where its resources now are
    (`vectors`, `ppdb`, `wordnet`, `encoder`, `sources`).
    """
    model = load_model(path, **options)
    choices = AlignmentRegressor, AlignmentClassifier, AlignmentRanker
    if METHODS[model.method].needs_torch:
        # By name, as the registry finds the method itself: it lies in a layer above.
        neural = importlib.import_module("latalign.neural.estimators")
        choices = neural.SiameseRegressor, neural.SiameseClassifier, neural.SiameseRanker
    fitting = (choice for choice in choices if choice.kind == model.target.kind)
    return next(fitting, AlignmentRegressor).wrapping(model)
