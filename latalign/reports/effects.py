"""A model's effects, and its raw weights, as tables for people to read."""

from collections.abc import Iterable, Sequence

from latalign.explanation.effects import Effect, Effects, Weight
from latalign.explanation.numbers import decimals_for, signed
from latalign.pairs.dataset import Target
from latalign.reports import columns
from latalign.reports.cards import Cell, bar

TITLES = {
    "feature": "Features",
    "group": "Totals by group",
    "field": "Totals by field",
    "word": "Single words and word pairs",
}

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


def effect_rows(title: str, effects: Sequence[Effect], target: Target) -> list[list[str | Cell]]:
    """The header first."""
    factor, peak = 100 if target.classes else 1, max((each.size for each in effects), default=0.0)
    decimals = decimals_for(factor * peak, 3)
    rows: list[list[str | Cell]] = [[title, "effect", "direction", "fires in"]]
    for each in effects:
        direction = each.direction(target)
        style = {"raises": "up", "lowers": "down"}.get(direction, "either")
        size = bar(each.size, peak, f"{factor * each.size:.{decimals}f}", style)
        rows.append([each.name, size, direction, _share(each.fires)])
    return rows


def format_effects(by: str, effects: Sequence[Effect], target: Target, meanings: bool) -> str:
    """Under each row come its example, if it has one, and its meaning, if asked for."""
    notes = [[e.meaning * meanings, e.example and f"e.g. {e.example}"] for e in effects]
    return columns.table(effect_rows(TITLES[by], effects, target), "<><>", notes=notes)


def by_strength(weights: Iterable[Weight]) -> list[Weight]:
    """Strongest first. What is the same for every class tells no class from another."""

    def strength(weight: Weight) -> float:
        values = weight.values
        return abs(values[0]) if len(values) == 1 else max(values) - min(values)

    return sorted(weights, key=strength, reverse=True)


def format_weights(header: list[str], weights: list[Weight]) -> str:
    peak = max(abs(value) for weight in weights for value in weight.values)
    decimals = max(3, decimals_for(peak, 3))
    rows = [[w.name, w.group, *(signed(value, decimals) for value in w.values)] for w in weights]
    return columns.table([header, *rows], "<<".ljust(len(header), ">"))


def _share(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
