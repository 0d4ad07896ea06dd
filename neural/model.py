"""A Siamese network behind the model protocol."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from latalign.arrays import Array
from latalign.embeddings.vectors import WordVectors, load_vectors
from latalign.errors import InputError, warn
from latalign.models.protocol import Model, State, finite
from latalign.models.settings import configure
from latalign.neural.design import design
from latalign.neural.encoders import ENCODERS
from latalign.neural.fitting import calibrate, fit_predictor
from latalign.neural.predictor import Predictor
from latalign.neural.runtime import choose_device, running, seeded
from latalign.neural.saving import predictor_state, restore_predictor
from latalign.neural.settings import SiameseSettings
from latalign.pairs.dataset import Dataset, Pairs, Target
from latalign.pairs.origin import Origin
from latalign.pairs.splits import hold_out
from latalign.progress import Progress, silent
from latalign.text.tokenizer import MAX_TOKENS, check_lengths


class Siamese:
    """Encodes each text as a vector, and scores the pair from the two vectors."""

    target: Target
    origin = Origin()
    predictor: Predictor
    history: list[float]
    """The dev score after each epoch."""
    _line: tuple[float, float] | None
    """Intercept and slope from the network's output to the similarity scale."""
    _vectors_path: str | None

    def __init__(self, method: str, settings: Mapping[str, Any]) -> None:
        self.method = method
        self.settings = configure(SiameseSettings(), settings, method)
        choose_device(self.settings.device)

    def fit(
        self,
        train: Dataset,
        dev: Dataset | None = None,
        *,
        init: Model | None = None,
        progress: Progress = silent,
    ) -> None:
        settings, device = self.settings, choose_device(self.settings.device)
        if not len(train):
            raise InputError("there are no pairs to learn from")
        start = self._checked_start(init)
        earlier = start.predictor if start else None
        path, vectors = self._vectors(start)
        shape, recipe = design(
            self.method,
            ENCODERS[self.method].published,
            settings,
            train.target.kind,
            vectors.dim,
            earlier.architecture if earlier else None,
        )
        train = _with_scale(train)
        if 0 < recipe.max_pairs < len(train):
            train = train.take(np.arange(recipe.max_pairs))
        for data in (train,) if dev is None else (train, dev):
            self._check_lengths(data.pairs, recipe.max_tokens)
        if dev is None:
            train, dev = hold_out(train, settings.seed)

        with running(device, settings.threads), seeded(settings.seed, device):
            random = np.random.default_rng(settings.seed)
            self.predictor, self.history = fit_predictor(
                self.method, shape, recipe, vectors, earlier, train, dev, device, random, progress
            )
            self._line = calibrate(self.predictor, train, dev)
        self.target, self._vectors_path = train.target, path

    def score(self, pairs: Pairs) -> Array:
        if not len(pairs):
            classes = (len(self.target.classes),) if self.target.kind == "classification" else ()
            return np.empty((0, *classes))
        self._check_lengths(pairs, self.predictor.recipe.max_tokens)
        with running(self.predictor.network.embeddings.device, self.settings.threads):
            outputs = finite(self.predictor.predict(self.predictor.prepare(pairs)), pairs)
        if self._line is None or self.target.scale is None:
            return outputs
        intercept, slope = self._line
        return np.asarray(np.clip(intercept + slope * outputs, *self.target.scale))

    def state(self) -> State:
        config, arrays = predictor_state(self.predictor)
        # Threads and device describe the machine that trained the model, not the model.
        here = {"n_jobs": None, "device": "auto", "vectors": self._vectors_path}
        config |= {"settings": asdict(self.settings) | here, "line": self._line}
        return State(config, arrays | {"history": np.array(self.history, dtype=np.float64)})

    @classmethod
    def restore(cls, method: str, target: Target, state: State, options: Mapping[str, Any]) -> Self:
        saved = state.config["settings"]
        model = cls(method, saved | {name: options[name] for name in options.keys() & saved.keys()})
        device, path = choose_device(model.settings.device), model.settings.vectors
        model.predictor = restore_predictor(method, target, state, path, device)
        model.target, model._vectors_path = target, _absolute(path)
        model.history = state.arrays["history"].tolist()
        model._line = state.config["line"] and tuple(state.config["line"])
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the saved state, which holds no mapped file and no tensor on a GPU."""
        if not hasattr(self, "predictor"):
            return type(self), (self.method, asdict(self.settings))
        options = {"n_jobs": self.settings.n_jobs, "device": self.settings.device}
        arguments = self.method, self.target, self.state(), options
        return self.restore, arguments, {"origin": self.origin}

    def _check_lengths(self, pairs: Pairs, cut_at: int) -> None:
        if not self.settings.truncate and not 0 < cut_at <= MAX_TOKENS:
            check_lengths(pairs)

    def _checked_start(self, init: Model | None) -> "Siamese | None":
        if init is None or (isinstance(init, Siamese) and init.method == self.method):
            return init
        raise InputError(
            f"a '{self.method}' model cannot start from a '{init.method}' model; "
            f"choose the method {init.method}, or another model to start from"
        )

    def _vectors(self, start: "Siamese | None") -> tuple[str | None, WordVectors]:
        """The source of word vectors, and where a saved model will look for it."""
        path = self.settings.vectors
        if start is None:
            return _absolute(path), load_vectors(path)
        earlier = start.predictor.vocabulary.source
        if path is None:
            return start._vectors_path, earlier
        vectors = load_vectors(path)
        if vectors.dim != earlier.dim:
            raise InputError(
                f"the vectors in {path} have {vectors.dim} dimensions, "
                f"but those of the model to start from have {earlier.dim}"
            )
        if vectors.fingerprint != earlier.fingerprint:
            warn(
                f"the model to start from was trained with other vectors than {path}; "
                "new words will make sense only if both come from one set"
            )
        return _absolute(path), vectors


def _with_scale(data: Dataset) -> Dataset:
    if data.target.kind != "similarity" or data.target.scale is not None:
        return data
    scale = (float(data.labels.min()), float(data.labels.max()))
    return replace(data, target=replace(data.target, scale=scale))


def _absolute(path: str | None) -> str | None:
    return None if path is None else str(Path(path).expanduser().absolute())
