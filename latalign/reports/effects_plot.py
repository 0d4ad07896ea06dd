"""A bar for each feature's effect, coloured by its direction."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from latalign.explanation.breakdown import shorten
from latalign.explanation.effects import Effect
from latalign.pairs.dataset import Target
from latalign.reports.columns import one_line
from latalign.reports.effects import TITLES, unit_of

_COLOURS = {"raises": "#0b69b7", "lowers": "#b84f00", "either way": "#8a929c", "": "#8a929c"}


def plot_effects(
    tables: Mapping[str, Sequence[Effect]], target: Target, path: Path, file_format: str
) -> None:
    """A panel for each of the `tables`."""
    heights = [0.9 + 0.25 * len(effects) for effects in tables.values()]
    directions = sorted({e.direction(target) for t in tables.values() for e in t} - {""})
    palette = matplotlib.colormaps["tab10"]
    styles: dict[str, dict[str, Any]] = {name: {"facecolor": c} for name, c in _COLOURS.items()}
    for k, name in enumerate(target.classes):
        colour = palette(k % palette.N)
        styles[f"for {name}"] = {"facecolor": colour}
        styles[f"against {name}"] = {"facecolor": "white", "edgecolor": colour, "hatch": "////"}
    # Names are text, never formulas; a script that the font lacks is not worth a warning.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(8, sum(heights) + 0.4), layout="constrained")
        panels = figure.subplots(len(tables), squeeze=False, height_ratios=heights)[:, 0]
        for axes, (by, effects) in zip(panels, tables.items(), strict=True):
            rows = range(len(effects))
            sizes = [effect.size * (100 if target.classes else 1) for effect in effects]
            for row, size, effect in zip(rows, sizes, effects, strict=True):
                axes.barh(row, size, **styles[effect.direction(target)])
            axes.set_yticks(rows, [shorten(one_line(effect.name), 50) for effect in effects])
            axes.set_ylim(len(effects) - 0.4, -0.6)
            axes.set_title(TITLES[by], loc="left", fontweight="bold")
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(axis="x", alpha=0.25)
        figure.supxlabel(one_line(f"mean effect, in {unit_of(target)}"), fontsize="medium")
        keys = [Patch(label=shorten(one_line(d), 26), **styles[d]) for d in directions]
        figure.legend(handles=keys, loc="outside upper center", ncols=3, frameon=False)
        figure.savefig(path, format=file_format, dpi=150)
