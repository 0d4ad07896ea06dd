"""The published configurations, and how they combine with a user's settings."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from latalign.errors import InputError
from latalign.neural.settings import SiameseSettings
from latalign.pairs.dataset import Kind


class Architecture(NamedTuple):
    """What fixes the weights' shapes. A model that starts from another inherits it."""

    width: int
    """The N of which the published layer sizes are multiples; by default the vectors' width."""
    units: int
    """Of the GRU, in each direction."""
    filters: int
    """Of the narrowest convolution; each wider one has half as many."""
    projection: int
    """The size of a text's vector; 0 leaves the projection out."""
    hidden: int
    """Of the MLP scorer."""
    scorer: str
    flags: bool
    shared: bool
    """Whether both texts go through the same encoder."""
    shared_cnn: bool


class Recipe(NamedTuple):
    """What the network is given, and how it is trained."""

    bm25: bool
    """Whether the scorer also sees the pair's BM25 score."""
    prune: int
    """How many of a query's best candidates by BM25 reach the network; 0 is all."""
    max_tokens: int
    """Texts are cut to this length; 0 cuts none."""
    max_words: int
    """How many of the commonest training words get a trainable vector."""
    max_pairs: int
    """Only so many training pairs are used, from the start; 0 is all."""
    dropout: float
    input_dropout: float
    word_dropout: float
    optimizer: str
    rate: float
    l2: float
    batch_size: int
    epochs: int
    epoch_share: float
    """The share of the training pairs between two looks at dev."""
    patience: int | None
    """Epochs without a better dev score before stopping; None suits it to the epoch's length."""
    pairwise: bool | None
    """Whether RankNet compares a query's candidates; None does so where the data allow."""
    balanced: bool
    """Whether each label weighs the same in the loss, however rare."""
    freeze: tuple[str, ...]
    precision: str


class Times(NamedTuple):
    """A layer size as a multiple of the width N."""

    factor: float


_NO_DROPOUT = {"dropout": 0.0, "input_dropout": 0.0, "word_dropout": 0.0}
_COMMON: dict[str, Any] = {
    "units": Times(1),
    "filters": Times(1),
    "projection": Times(2),
    "hidden": Times(2),
    "scorer": "mlp",
    "flags": True,
    "shared": True,
    "shared_cnn": True,
    "bm25": False,
    "prune": 0,
    "max_tokens": 0,
    "max_words": 50_000,
    "max_pairs": 0,
    "optimizer": "adam",
    "rate": 1e-3,
    "l2": 1e-4,
    "batch_size": 64,
    "balanced": False,
    "epochs": 32,
    "epoch_share": 1.0,
    "patience": None,
    "pairwise": None,
    **_NO_DROPOUT,
}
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
_PRESETS_OF_ONE_METHOD: dict[tuple[str | None, str], dict[str, Any]] = {
    ("ubuntu", "attn1511"): {"units": Times(1 / 2), "filters": Times(1 / 2), "projection": 0}
}


def design(
    method: str,
    published: Mapping[str, Any],
    settings: SiameseSettings,
    kind: Kind,
    vector_width: int,
    inherited: Architecture | None = None,
) -> tuple[Architecture, Recipe]:
    """Fill in the settings. `published` holds the encoder's own departures from the common."""
    given = {name: value for name, value in vars(settings).items() if value is not None}
    values = {"width": vector_width, **_COMMON, **published}
    if kind == "ranking":
        values |= _RANKING
    values |= _PRESETS[settings.preset] | _PRESETS_OF_ONE_METHOD.get((settings.preset, method), {})
    if inherited is not None:
        _check_inherited(inherited, given)
        values |= _TRANSFER | inherited._asdict()
    values |= given
    if values["prune"] and kind != "ranking":
        cause = "the setting prune" if "prune" in given else f"the preset {settings.preset}"
        raise InputError(f"{cause} is for ranking, and this is a {kind} task")
    for name, value in values.items():
        if isinstance(value, Times):
            values[name] = math.ceil(value.factor * values["width"])
    return (
        Architecture(*(values[name] for name in Architecture._fields)),
        Recipe(*(values[name] for name in Recipe._fields)),
    )


def _check_inherited(inherited: Architecture, given: Mapping[str, Any]) -> None:
    for name, value in inherited._asdict().items():
        if given.get(name, value) != value:
            raise InputError(
                f"the setting {name} is {given[name]!r}, but the model to start from has "
                f"{value!r}; leave it out to inherit it"
            )
