"""What a user may set on a Siamese model."""

from dataclasses import dataclass
from typing import Literal

from latalign.models.settings import Settings

Part = Literal["embeddings", "rnn", "cnn", "dense", "attention", "projection", "scorer"]

_POSITIVE = (
    *("width", "units", "filters", "hidden", "max_words"),
    *("rate", "batch_size", "epochs", "patience"),
)
_NOT_NEGATIVE = ("projection", "max_tokens", "max_pairs", "prune", "l2")
_DROPOUTS = ("dropout", "input_dropout", "word_dropout")


@dataclass(frozen=True)
class SiameseSettings(Settings):
    """None stands for the published value, which `latalign.neural.design` fills in.

    `Architecture` and `Recipe` there say what each setting means.
    """

    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    vectors: str | None = None
    preset: Literal["wang", "large2470", "wqmprop", "ubuntu"] | None = None

    width: int | None = None
    units: int | None = None
    filters: int | None = None
    projection: int | None = None
    hidden: int | None = None
    scorer: Literal["mlp", "dot"] | None = None
    flags: bool | None = None
    shared: bool | None = None
    shared_cnn: bool | None = None

    bm25: bool | None = None
    prune: int | None = None
    max_tokens: int | None = None
    max_words: int | None = None
    max_pairs: int | None = None
    dropout: float | None = None
    input_dropout: float | None = None
    word_dropout: float | None = None
    optimizer: Literal["adam", "rmsprop"] | None = None
    rate: float | None = None
    l2: float | None = None
    batch_size: int | None = None
    epochs: int | None = None
    epoch_share: float | None = None
    patience: int | None = None
    pairwise: bool | None = None
    balanced: bool | None = None
    freeze: tuple[Part, ...] = ()
    precision: Literal["float32", "bfloat16"] = "float32"

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in vars(self).items():
            if value is None:
                continue
            if name in _POSITIVE:
                self.require(name, value > 0, "above 0")
            elif name in _NOT_NEGATIVE:
                self.require(name, value >= 0, "0 or more")
            elif name in _DROPOUTS:
                self.require(name, 0 <= value < 1, "at least 0 and below 1")
            elif name == "epoch_share":
                self.require(name, 0 < value <= 1, "above 0 and at most 1")
