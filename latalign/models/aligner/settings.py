"""The aligner's settings, with the defaults of `linear`. `designs.py` has the other methods'."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from latalign.alignment.scoring import Solver
from latalign.errors import InputError
from latalign.features.catalogue import GROUPS
from latalign.features.links import MOST_SOURCES
from latalign.models.settings import Settings, configure
from latalign.reading.resources import SETTING_OF_SIM
from latalign.text.tokenizer import MAX_TOKENS


@dataclass(frozen=True)
class WordSettings(Settings):
    """What is known about words."""

    sim: tuple[str, ...] = ("vectors",)
    vectors: str | None = None
    ppdb: str | None = None
    wordnet: str | None = None
    encoder: str | None = None
    sources: Any = None
    """The user's own word similarities: functions of two words, by name."""
    without: tuple[str, ...] = ()
    close_reading: bool = True
    """Whether values, variants of words, conflicts and the table of English are read."""

    def __post_init__(self) -> None:
        super().__post_init__()
        known = set(self.sim) <= set(SETTING_OF_SIM) or self.sim == ("none",)
        self.require("sim", known, f"none, or any of {', '.join(SETTING_OF_SIM)}")
        self.require("without", set(self.without) <= set(GROUPS), f"any of {', '.join(GROUPS)}")
        sources = self.sources or {}
        usable = isinstance(sources, Mapping) and all(map(callable, sources.values()))
        wanted = f"a dict of up to {MOST_SOURCES} named functions of two words"
        self.require("sources", usable and len(sources) <= MOST_SOURCES, wanted)


@dataclass(frozen=True)
class AlignerSettings(WordSettings):
    solver: Literal["assignment", "ilp"] = "assignment"
    no_crossing: bool = False
    contiguity: float = 0.0
    share: tuple[float, ...] = (0.1, 0.3)
    """How much the learned scores steer the alignment. Dev chooses among several."""
    least_evidence: float = 0.35
    epochs: int = 20
    patience: int = 4
    learning_rate: float = 0.2
    conjunction_rate: float = 0.12
    penalty: tuple[float, ...] = (0.0,)
    """The L2 penalty. Dev chooses among several."""
    loss: Literal["squared", "log"] = "log"
    hidden: int = 0
    vector_inputs: int = 0
    context_inputs: int = 0
    dropout: float = 0.0
    batch_size: int = 32
    network_rate: float = 0.002
    weight_decay: float = 0.0
    passes: int = 0
    """For gold links: the learned passes, after the prior's."""
    phrase: int = 1
    """For gold links: the most words that one word is linked to."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("epochs", "patience", "learning_rate", "batch_size", "network_rate"):
            self.require(name, getattr(self, name) > 0, "above 0")
        sizes = ("contiguity", "conjunction_rate", "hidden", "vector_inputs", "context_inputs")
        for name in (*sizes, "weight_decay"):
            self.require(name, getattr(self, name) >= 0, "0 or more")
        for name in ("share", "penalty"):
            self.require(name, min(getattr(self, name), default=-1) >= 0, "numbers, none negative")
        self.require("dropout", 0 <= self.dropout < 1, "at least 0 and below 1")
        if self.solver != "ilp" and (self.no_crossing or self.contiguity):
            raise InputError("no_crossing and contiguity need --solver ilp (solver='ilp')")

    def outside_solver(self) -> Solver | None:
        """None for the compiled assignment."""
        if self.solver == "assignment":
            return None
        from latalign.alignment.ilp import solve_ilp

        return partial(solve_ilp, no_crossing=self.no_crossing, contiguity=self.contiguity)

    @property
    def token_limit(self) -> int:
        if self.solver == "assignment":
            return MAX_TOKENS
        from latalign.alignment.ilp import MAX_ILP_TOKENS

        return MAX_ILP_TOKENS


def with_implied_sim(given: Mapping[str, Any]) -> dict[str, Any]:
    """Naming a resource asks for its source, unless `sim` says exactly which are used."""
    named = [sim for sim, setting in SETTING_OF_SIM.items() if given.get(setting) is not None]
    if given.get("sim") is None:
        return {**given, "sim": list(dict.fromkeys(["vectors", *named]))}
    listed = configure(WordSettings(), {"sim": given["sim"]}, "").sim
    for sim in set(named) - set(listed):
        raise InputError(f"{SETTING_OF_SIM[sim]} is given but not used: add {sim} to sim")
    return dict(given)
