"""A Siamese model's settings: the published configurations, and a user's changes to them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, make_dataclass
from typing import Annotated, Any, Literal, NamedTuple, get_type_hints

from latalign.errors import InputError
from latalign.models.settings import Amount, Count, Dropout, Limit, Rate, Settings, Size
from latalign.pairs.dataset import Kind

Part = Literal["embeddings", "rnn", "cnn", "dense", "attention", "projection", "scorer"]


@dataclass(frozen=True)
class Architecture:
    """What fixes the weights' shapes. A model that starts from another inherits it."""

    width: Count
    """The N of which the published layer sizes are multiples; by default the vectors' width."""
    units: Count
    """Of the GRU, in each direction."""
    filters: Count
    """Of the narrowest convolution; each wider one has half as many."""
    projection: Size
    """The size of a text's vector; 0 leaves the projection out."""
    hidden: Count
    """Of the MLP scorer."""
    scorer: Literal["mlp", "dot"] = "mlp"
    flags: bool = True
    shared: bool = True
    """Whether both texts go through the same encoder."""
    shared_cnn: bool = True


@dataclass(frozen=True)
class Design(Architecture):
    """With what the network is given, and how it is trained."""

    bm25: bool = False
    """Whether the scorer also sees the pair's BM25 score."""
    prune: Size = 0
    """How many of a query's best candidates by BM25 reach the network; 0 is all."""
    max_tokens: Size = 0
    """Texts are cut to this length; 0 cuts none."""
    max_words: Count = 50_000
    """How many of the commonest training words get a trainable vector."""
    max_pairs: Size = 0
    """Only so many training pairs are used, from the start; 0 is all."""
    dropout: Dropout = 0.0
    input_dropout: Dropout = 0.0
    word_dropout: Dropout = 0.0
    optimizer: Literal["adam", "rmsprop"] = "adam"
    rate: Rate = 1e-3
    l2: Amount = 1e-4
    batch_size: Count = 64
    epochs: Count = 32
    epoch_share: Annotated[float, Limit("above 0 and at most 1", lambda x: 0 < x <= 1)] = 1.0
    """The part of the training pairs between two looks at dev."""
    patience: Count | None = None
    """Epochs without a better dev score before stopping; None suits it to the epoch's length."""
    pairwise: bool | None = None
    """Whether RankNet compares a query's candidates; None does so where the data allow."""
    balanced: bool = False
    """Whether each label weighs the same in the loss, however rare."""
    freeze: tuple[Part, ...] = ()
    precision: Literal["float32", "bfloat16"] = "float32"


_DesignChanges: Any = make_dataclass(
    "_DesignChanges",
    [
        (name, hint | None, None)
        for name, hint in get_type_hints(Design, include_extras=True).items()
    ],
    bases=(Settings,),
    frozen=True,
)


@dataclass(frozen=True)
class SiameseSettings(_DesignChanges):  # type: ignore[misc]
    """These, and each field of `Design`, where None stands for the published value."""

    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    vectors: str | None = None
    preset: Literal["wang", "large2470", "wqmprop", "ubuntu"] | None = None


class Times(NamedTuple):
    """A layer size as a multiple of the width N."""

    factor: float


_NO_DROPOUT = {"dropout": 0.0, "input_dropout": 0.0, "word_dropout": 0.0}
_SIZES = {"units": Times(1), "filters": Times(1), "projection": Times(2), "hidden": Times(2)}
_RANKING = {"bm25": True, "epoch_share": 1 / 4}
_TRANSFER = {"optimizer": "rmsprop", "balanced": True, **_NO_DROPOUT}
_PRESETS: dict[str | None, dict[str, Any]] = {
    None: {},
    "wang": {"bm25": True, "prune": 20},
    "large2470": {"bm25": True, "prune": 20},
    "wqmprop": {"bm25": False, "shared_cnn": False},
    "ubuntu": {
        "units": Times(1),
        "projection": Times(1),
        "scorer": "dot",
        "bm25": False,
        "max_tokens": 160,
        "max_pairs": 1_000_000,
        **_NO_DROPOUT,
    },
}
_ATTENTION_ON_UBUNTU = {"units": Times(1 / 2), "filters": Times(1 / 2), "projection": 0}


def design_of(
    method: str,
    published: Mapping[str, Any],
    settings: SiameseSettings,
    kind: Kind,
    vector_width: int,
    inherited: Architecture | None = None,
) -> Design:
    """Fill in the settings. `published` holds the encoder's own departures from the common."""
    given = {name: value for name, value in vars(settings).items() if value is not None}
    values: dict[str, Any] = {"width": vector_width, **_SIZES, **published}
    if kind == "ranking":
        values |= _RANKING
    values |= _PRESETS[settings.preset]
    if (settings.preset, method) == ("ubuntu", "attn1511"):
        values |= _ATTENTION_ON_UBUNTU
    if inherited is not None:
        values |= _TRANSFER
        for field in fields(Architecture):
            name = field.name
            values[name] = getattr(inherited, name)
            wanted = f"left out, as the model to start from has {values[name]!r}"
            settings.require(name, given.get(name, values[name]) == values[name], wanted)
    values |= {field.name: given[field.name] for field in fields(Design) if field.name in given}
    if values.get("prune") and kind != "ranking":
        cause = "the setting prune" if "prune" in given else f"the preset {settings.preset}"
        raise InputError(f"{cause} is for ranking, and this is a {kind} task")
    for name, value in values.items():
        if isinstance(value, Times):
            values[name] = math.ceil(value.factor * values["width"])
    return Design(**values)
