"""The settings of the method `check`."""

from dataclasses import dataclass
from typing import Literal

from latalign.models.settings import Settings


@dataclass(frozen=True)
class CheckSettings(Settings):
    """The defaults suit adapting the built-in model."""

    start: Literal["builtin", "scratch"] = "builtin"
    """What training starts from, unless it is given a model."""
    epochs: int = 20
    patience: int = 4
    batch_size: int = 16
    network_rate: float = 0.001
    weight_decay: float = 0.0
    dropout: float = 0.3
    """Of the word's vector."""
    marks_weight: float = 0.1
    """How much each marked or unmarked word counts, beside the verdict on its sentence."""
    hidden: int = 32
    vector_inputs: int = 48
    """This and `hidden` are for training from scratch."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("epochs", "patience", "batch_size", "network_rate", "hidden"):
            self.require(name, getattr(self, name) > 0, "above 0")
        for name in ("weight_decay", "marks_weight"):
            self.require(name, getattr(self, name) >= 0, "0 or more")
        self.require("vector_inputs", 0 <= self.vector_inputs <= 256, "from 0 to 256")
        self.require("dropout", 0 <= self.dropout < 1, "at least 0 and below 1")
        self.require("truncate", not self.truncate, "left out, as `check` never cuts a text")
