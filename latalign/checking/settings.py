"""The settings of the method `check`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from latalign.models.settings import Amount, Count, Dropout, Rate, Settings


@dataclass(frozen=True)
class CheckSettings(Settings):
    """For adapting a model to more judgements."""

    epochs: Count = 20
    patience: Count = 4
    batch_size: Count = 16
    network_rate: Rate = 0.001
    dropout: Dropout = 0.2
    marks_weight: Amount = 0.1
    """How much each marked or unmarked word counts, beside the verdict on its sentence."""
    encoder: str | None = None
    """A folder with the encoder of a model that has one, in place of the hub's copy."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("truncate", not self.truncate, "left out, as `check` never cuts a text")


class Design(NamedTuple):
    """What a model was built with. One that is adapted from it keeps the same."""

    features: list[str]
    cues: list[str] | None
    """None for all that there are."""
    vector_width: int
    """The inputs are, in order, the aligner's features, the cues, the word's vector, and the
    vectors of the claim's encoder and of the context's."""
    with_context: bool = True
    """Whether a sentence of a source is read behind its heading, row, column or record."""
    conflict_cost: float = 1.0
    """The least that a sentence costs if it has a decisive conflict."""
    sentences_add_up: bool = False
    """Whether even the sentences that pass add to their text's cost."""
    wordings: Sequence[str] = ()
    """The lines of its table of wordings."""
    encoder: dict[str, Any] | None = None
    """The `name`, `fingerprint` and `conventions` of the encoder that it reads with, if any."""
