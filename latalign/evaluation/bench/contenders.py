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
from latalign.models.aligner.model import Aligner
from latalign.models.file import fingerprint, load_model
from latalign.models.measuring import outputs_of
from latalign.models.protocol import Model
from latalign.models.registry import METHODS, create, with_sources_of
from latalign.pairs.dataset import Dataset, Kind
from latalign.reading.resources import SETTING_OF_SIM, load_resources
from latalign.text.tokenizer import check_lengths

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

    def setting_names(self, kind: Kind) -> set[str]:
        model = create(self.method, kind)
        names = set(vars(model.settings)) - (
            model.design.fixed if isinstance(model, Aligner) else set()
        )
        # The methods without randomness are the untrained ones.
        return names | {"init"} if self.random else names

    def usable(self, kind: Kind, shared: Mapping[str, Any]) -> dict[str, Any]:
        """The shared settings that it has, less the resources that its `sim` leaves out."""
        names = self.setting_names(kind)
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
        if settings.get("init") is not None and "init" not in self.setting_names(kind):
            raise InputError(f"'{self.method}' learns no weights, so it cannot start from a model")
        for name in settings.keys() & _PATHS:
            value = settings[name]
            if value not in (None, "none", "builtin") and Path(value).expanduser().exists():
                settings[name] = str(Path(value).expanduser().absolute())
        return replace(self, settings=settings)

    def check(self, data: Dataset) -> None:
        """Refuse at once what would make every run fail."""
        settings = self._create(data.target.kind, seed=0).settings
        if not settings.truncate and not METHODS[self.method].takes_long_texts:
            check_lengths(data.pairs)

    def identity(self, kind: Kind) -> dict[str, Any]:
        """All that decides the results, with each resource known by its content."""
        own, start = self._create(kind, seed=0).settings, self._start()
        settings = dict(vars(own))
        # Loading them here also downloads and parses each once, and not in every worker.
        if "sim" in settings:
            found = load_resources(own, {}).fingerprints()
            settings |= {SETTING_OF_SIM[sim]: content for sim, content in found.items()}
        elif settings.get("vectors") is not None:
            settings["vectors"] = load_vectors(settings["vectors"]).fingerprint
        return {"method": self.method, "init": start and fingerprint(start), "settings": settings}

    def train(self, train: Dataset, dev: Dataset | None, seed: int) -> Predictor:
        model = self._create(train.target.kind, seed)
        model.fit(train, dev, init=self._start())
        return partial(outputs_of, model)

    def _create(self, kind: Kind, seed: int) -> Model:
        settings = {name: value for name, value in self.settings.items() if name != "init"}
        settings = with_sources_of(self._start(), self.method, settings)
        return create(self.method, kind, settings | {"seed": seed, "n_jobs": 1})

    def _start(self) -> Model | None:
        path = self.settings.get("init")
        if path in (None, "none"):
            return None
        return load_model(path)
