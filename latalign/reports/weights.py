"""A model's raw weights, as a table."""

from collections.abc import Iterable

from latalign.explanation.effects import Weight
from latalign.explanation.numbers import decimals_for, signed
from latalign.pairs.dataset import Target
from latalign.reports import columns


def by_strength(weights: Iterable[Weight]) -> list[Weight]:
    """Strongest first. What is the same for every class tells no class from another."""

    def strength(weight: Weight) -> float:
        values = weight.values
        return abs(values[0]) if len(values) == 1 else max(values) - min(values)

    return sorted(weights, key=strength, reverse=True)


def value_titles(target: Target, weights: list[Weight]) -> list[str]:
    """What to call each weight's values: "weight", or the classes."""
    if weights and len(weights[0].values) > 1:
        return [str(name) for name in target.classes]
    return ["weight"]


def format_weights(weights: list[Weight], titles: list[str]) -> str:
    peak = max(abs(value) for weight in weights for value in weight.values)
    decimals = max(3, decimals_for(peak, 3))
    rows = [[w.name, w.group, *(signed(value, decimals) for value in w.values)] for w in weights]
    return columns.table([["feature", "group", *titles], *rows], "<<" + ">" * len(titles))
