"""A model's effects as tables for people to read."""

from collections.abc import Sequence

from latalign.explanation.effects import Effect, Effects
from latalign.explanation.numbers import decimals_for
from latalign.pairs.dataset import Target
from latalign.reports import columns
from latalign.reports.columns import WIDTH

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


def shown_sizes(effects: Sequence[Effect], target: Target) -> list[str]:
    sizes = [effect.size * (100 if target.classes else 1) for effect in effects]
    decimals = decimals_for(max(sizes, default=0.0), 3)
    return [f"{size:.{decimals}f}" for size in sizes]


def shown_share(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def format_effects(by: str, effects: Sequence[Effect], target: Target, meanings: bool) -> str:
    """Under each row come its example, if it has one, and its meaning, if asked for."""
    header = [TITLES[by], "effect", "direction", "fires in"]
    rows = [
        [e.name, size, e.direction(target), shown_share(e.fires)]
        for e, size in zip(effects, shown_sizes(effects, target), strict=True)
    ]
    natural = [max(map(columns.width_of, column)) for column in zip(header, *rows, strict=True)]
    widths = columns.squeeze(natural, WIDTH - len(columns.GAP) * 3)
    lines = columns.row(header, widths, "<><>") + columns.row(
        ["-" * w for w in widths], widths, "<><>"
    )
    for effect, cells in zip(effects, rows, strict=True):
        lines += columns.row(cells, widths, "<><>")
        notes = [effect.meaning if meanings else "", effect.example and f"e.g. {effect.example}"]
        lines += (f"    {line}" for note in notes if note for line in columns.wrap(note, WIDTH - 4))
    return "\n".join(lines)
