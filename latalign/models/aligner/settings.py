"""The aligner's settings, with the defaults of `linear`. `designs.py` has the other methods'."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from latalign.alignment.scoring import Solver
from latalign.errors import InputError
from latalign.features.catalogue import GROUPS
from latalign.features.links import MOST_SOURCES
from latalign.models.settings import Amount, Count, Dropout, Limit, Rate, Settings, Size
from latalign.reading.resources import SETTING_OF_SIM
from latalign.text.tokenizer import MAX_TOKENS

_SIMS = Limit(
    f"none, or any of {', '.join(SETTING_OF_SIM)}",
    lambda sim: set(sim) <= set(SETTING_OF_SIM) or sim == ("none",),
)
_GROUPS = Limit(f"any of {', '.join(GROUPS)}", set(GROUPS).issuperset)
_SOURCES = Limit(
    f"a dict of up to {MOST_SOURCES} named functions of two words",
    lambda d: isinstance(d, Mapping) and len(d) <= MOST_SOURCES and all(map(callable, d.values())),
)
_Choices = Annotated[tuple[Amount, ...], Limit("one number or more", bool)]


@dataclass(frozen=True)
class WordSettings(Settings):
    """What is known about words."""

    sim: Annotated[tuple[str, ...], _SIMS] = ("vectors",)
    vectors: str | None = None
    ppdb: str | None = None
    wordnet: str | None = None
    encoder: str | None = None
    sources: Annotated[Any, _SOURCES] | None = None
    """The user's own word similarities: functions of two words, by name."""
    without: Annotated[tuple[str, ...], _GROUPS] = ()
    close_reading: bool = True
    """Whether values, variants of words, conflicts and the table of English are read."""


@dataclass(frozen=True)
class AlignerSettings(WordSettings):
    solver: Literal["assignment", "ilp"] = "assignment"
    no_crossing: bool = False
    contiguity: Amount = 0.0
    share: _Choices = (0.1, 0.3)
    """How much the learned scores steer the alignment. Dev chooses among several."""
    least_evidence: float = 0.35
    epochs: Count = 20
    patience: Count = 4
    learning_rate: Rate = 0.2
    conjunction_rate: Amount = 0.12
    penalty: _Choices = (0.0,)
    """The L2 penalty. Dev chooses among several."""
    loss: Literal["squared", "log"] = "log"
    hidden: Size = 0
    vector_inputs: Size = 0
    context_inputs: Size = 0
    dropout: Dropout = 0.0
    batch_size: Count = 32
    network_rate: Rate = 0.002
    weight_decay: Amount = 0.0
    passes: Size = 0
    """For gold links: the learned passes, after the prior's."""
    phrase: Count = 1
    """For gold links: the most words that one word is linked to."""

    def __post_init__(self) -> None:
        super().__post_init__()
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
