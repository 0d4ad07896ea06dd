"""A model's effects as tables for people to read."""

from collections.abc import Sequence

from latalign.explanation.effects import Effect, Effects
from latalign.explanation.numbers import decimals_for
from latalign.pairs.dataset import Target
from latalign.reports import columns

TITLES = {
    "feature": "Features",
    "group": "Totals by group",
    "field": "Totals by field",
    "word": "Single words and word pairs",
}
HEADINGS = ("effect", "direction", "fires in")

_SOURCES = {
    "training": "{:,} of the training pairs",
    "given": "the {:,} pairs given",
    "page": "{:,} of this page's pairs",
    "demo": "latalign's {:,} demo pairs",
}


def unit_of(target: Target) -> str:
    if target.positive is not None:
        return f"percentage points of the probability of {target.classes[target.positive]}"
    if target.classes:
        return "percentage points of probability"
    if target.scale is None:
        return "points of the score"
    return "points of the scale from {:g} to {:g}".format(*target.scale)


def describe(effects: Effects, target: Target) -> str:
    """What the numbers are, and on which pairs they were measured."""
    sentences = (
        f"An effect is how far a feature moves the prediction on average, in {unit_of(target)}. "
        f"Measured on {_SOURCES[effects.source].format(effects.pairs)}"
    )
    if effects.source == "demo":
        sentences += (
            ", as the model has no record of its effects in training; "
            "'latalign weights --input FILE' measures them on yours"
        )
    return f"{sentences}."


def effect_rows(effects: Sequence[Effect], target: Target) -> list[list[str]]:
    """Each effect's name, and its cells under `HEADINGS`."""
    factor = 100 if target.classes else 1
    decimals = decimals_for(factor * max((effect.size for effect in effects), default=0.0), 3)
    return [
        [e.name, f"{factor * e.size:.{decimals}f}", e.direction(target), _share(e.fires)]
        for e in effects
    ]


def format_effects(by: str, effects: Sequence[Effect], target: Target, meanings: bool) -> str:
    """Under each row come its example, if it has one, and its meaning, if asked for."""
    notes = [[e.meaning * meanings, e.example and f"e.g. {e.example}"] for e in effects]
    rows = [[TITLES[by], *HEADINGS], *effect_rows(effects, target)]
    return columns.table(rows, "<><>", notes=notes)


def _share(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
