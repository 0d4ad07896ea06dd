"""The methods that `bench` compares, each with settings of its own."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeAlias

from latalign.arrays import Array
from latalign.embeddings.vectors import load_vectors
from latalign.errors import InputError
from latalign.evaluation.honest_training import check_texts
from latalign.models.aligner.model import Aligner
from latalign.models.file import fingerprint, load_model
from latalign.models.measuring import outputs_of
from latalign.models.protocol import Model
from latalign.models.registry import METHODS, create, with_sources_of
from latalign.pairs.dataset import Dataset, Kind, Splits
from latalign.reading.resources import SETTING_OF_SIM, load_resources

Predictor: TypeAlias = Callable[[Dataset], Array]

_PATHS = ("vectors", "ppdb", "wordnet", "encoder", "init")
_BEFORE_SETTING = re.compile(r":(?=\s*\w+\s*=)")
_PLUS_FOR_COMMA = re.compile(r"(?<![0-9.][eE])\+")


@dataclass(frozen=True)
class Variant:
    """One of latalign's methods. Among the settings, `init` is the model to start from."""

    method: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> tuple[str, Self]:
        """The name in the table and the variant, from `METHOD[:SETTING=VALUE]…`."""
        method, *assignments = (part.strip() for part in _BEFORE_SETTING.split(text))
        if method not in METHODS:
            raise InputError(
                f"there is no method '{method}'; choose from {', '.join(METHODS)}. "
                "A method's own settings are written like linear:sim=vectors+ppdb:epochs=5"
            )
        settings: dict[str, str] = {}
        for assignment in assignments:
            name, _, value = (part.strip() for part in assignment.partition("="))
            if name in settings:
                raise InputError(f"'{text}' sets {name} twice")
            literal = name in (*_PATHS, "name")
            settings[name] = value if literal else _PLUS_FOR_COMMA.sub(",", value)
        return settings.pop("name", text.strip()), cls(method, settings)

    @property
    def random(self) -> bool:
        """Whether the seed can change the result."""
        return METHODS[self.method].random

    def usable(self, kind: Kind, shared: Mapping[str, Any]) -> dict[str, Any]:
        """The shared settings that it has, less the resources that its `sim` leaves out."""
        model = create(self.method, kind)
        fixed = model.design.fixed if isinstance(model, Aligner) else set()
        # The methods without randomness are the untrained ones.
        names = {*vars(model.settings), *["init"] * self.random} - fixed
        sim = self.settings.get("sim", shared.get("sim"))
        if "sim" in names and sim is not None:
            sources = {s.strip() for s in sim.split(",")} if isinstance(sim, str) else set(sim)
            names -= {name for source, name in SETTING_OF_SIM.items() if source not in sources}
        return {name: value for name, value in shared.items() if name in names}

    def completed(self, kind: Kind, shared: Mapping[str, Any]) -> Self:
        """With the shared settings, and with paths that hold in any working folder."""
        settings = self.usable(kind, shared) | dict(self.settings)
        for name, instead in (("seed", "--seeds"), ("n_jobs", "--threads")):
            if name in settings:
                raise InputError(f"bench sets {name} for each run itself; use {instead}")
        if settings.get("init") is not None and not self.random:
            raise InputError(f"'{self.method}' learns no weights, so it cannot start from a model")
        for name in settings.keys() & _PATHS:
            value = settings[name]
            if value not in (None, "none", "builtin") and Path(value).expanduser().exists():
                settings[name] = str(Path(value).expanduser().absolute())
        return replace(self, settings=settings)

    def identity(self, splits: Splits) -> object:
        """All that decides the results, with each resource known by its content.

        None with a user's own functions. What would make every run fail is refused here.
        """
        model, start = self._model_and_start(splits.train.target.kind, seed=0)
        check_texts(model, splits)
        settings = dict(vars(model.settings))
        # Loading them here also downloads and parses each once, and not in every worker.
        if "sim" in settings:
            found = load_resources(model.settings, {}).fingerprints()
            settings |= {SETTING_OF_SIM[sim]: content for sim, content in found.items()}
        elif settings.get("vectors") is not None:
            settings["vectors"] = load_vectors(settings["vectors"]).fingerprint
        known = self.method, start and fingerprint(start), settings
        return None if settings.get("sources") else known

    def train(self, train: Dataset, dev: Dataset | None, seed: int) -> Predictor:
        model, start = self._model_and_start(train.target.kind, seed)
        model.fit(train, dev, init=start)
        return partial(outputs_of, model)

    def _model_and_start(self, kind: Kind, seed: int) -> tuple[Model, Model | None]:
        settings = {**self.settings, "seed": seed, "n_jobs": 1}
        start = None if (path := settings.pop("init", None)) in (None, "none") else load_model(path)
        return create(self.method, kind, with_sources_of(start, self.method, settings)), start
