"""What makes the one aligner `linear`, `deep`, `paper` or a learner of gold links."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from latalign.errors import InputError
from latalign.features.catalogue import PAPER_FEATURES, STANDARD, FeatureSet
from latalign.features.prior import NO_PRIOR, Prior
from latalign.learning import losses
from latalign.models.aligner.settings import AlignerSettings, WordSettings
from latalign.models.settings import configure
from latalign.pairs.dataset import Kind
from latalign.reading.resources import SETTING_OF_SIM


class Design(NamedTuple):
    features: FeatureSet
    defaults: AlignerSettings
    fixed: frozenset[str]
    """The settings that keep their defaults."""
    prior: Prior = Prior()
    loss: int | None = None
    """Of `learning.losses`, for all but ranking. By default it follows from the kind of task."""
    adaptive: bool = True
    """AdaGrad with the epochs averaged, or else plain SGD."""
    left_out: frozenset[int] = frozenset()
    """Single features that are not learned. The setting `without` leaves out whole groups."""
    costs: tuple[int, ...] = ()
    """Features that may only lower the score."""


_OF_PASSES = frozenset(["passes", "phrase"])
_OF_NETWORK = frozenset(["hidden", "vector_inputs", "context_inputs", "dropout"])
_OF_NETWORK |= {"batch_size", "network_rate", "weight_decay"}

_DESIGNS = {
    "linear": Design(STANDARD, AlignerSettings(), _OF_PASSES | _OF_NETWORK),
    "deep": Design(
        STANDARD,
        AlignerSettings(
            share=(0.1,), hidden=64, vector_inputs=128, context_inputs=128, dropout=0.5
        ),
        _OF_PASSES,
    ),
    "paper": Design(
        PAPER_FEATURES,
        AlignerSettings(
            close_reading=False,
            share=(1.0,),
            epochs=50,
            patience=50,
            learning_rate=0.05,
            conjunction_rate=0.05,
            penalty=(1e-4, 1e-5, 1e-6),
        ),
        _OF_PASSES | _OF_NETWORK | {"close_reading"},
        prior=NO_PRIOR,
        loss=losses.SQUARED,
        adaptive=False,
    ),
}
_FOR_GOLD_LINKS = AlignerSettings(
    close_reading=False, share=(0.0,), passes=3, phrase=4, epochs=6, conjunction_rate=0.08
)


def design_of(method: str, kind: Kind) -> Design:
    if kind != "alignment":
        return _DESIGNS[method]
    from latalign.features.candidate_features import candidate_catalogue

    free = {*vars(WordSettings()), *_OF_PASSES, "epochs", "learning_rate", "conjunction_rate"}
    defaults = replace(_FOR_GOLD_LINKS, learning_rate=0.015)
    if method == "deep":
        free, defaults = free | {"hidden"}, replace(defaults, learning_rate=0.004, hidden=32)
    return Design(
        candidate_catalogue(), defaults, frozenset(vars(defaults)) - free, loss=losses.HINGE
    )


def settings_of(design: Design, method: str, given: Mapping[str, Any]) -> AlignerSettings:
    """The design's defaults, with the `given` values."""
    # Naming a resource asks for its source, unless `sim` says exactly which are used.
    named = [sim for sim, setting in SETTING_OF_SIM.items() if given.get(setting) is not None]
    if given.get("sim") is None:
        given = {**given, "sim": list(dict.fromkeys(["vectors", *named]))}
    settings = configure(design.defaults, given, method)
    for sim in set(named) - set(settings.sim):
        raise InputError(f"{SETTING_OF_SIM[sim]} is given but not used: add {sim} to sim")
    whom = f"'{method}' learning from gold links" if design.defaults.passes else f"'{method}'"
    for name in sorted(design.fixed):
        unchanged = getattr(settings, name) == getattr(design.defaults, name)
        settings.require(name, unchanged, f"left out for {whom}")
    if design.defaults.passes:
        settings.require("passes", settings.passes > 0, "above 0")
        settings.require("learning_rate", settings.learning_rate <= 1, "at most 1")
        settings.require("without", "links" not in settings.without, "any groups but links")
    return settings
