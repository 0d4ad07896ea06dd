"""Links that a user forces or forbids."""

from collections.abc import Iterable
from numbers import Integral
from typing import TypeAlias

import numpy as np

from latalign.alignment.scoring import Solver
from latalign.arrays import Array
from latalign.errors import InputError
from latalign.explanation.explainer import TokenLayout
from latalign.text.forms import normalize

Ends: TypeAlias = tuple[int | str, int | str]
"""A token of each text, by index or as a word."""


class Corrections:
    """The cells of one pair that are forced or forbidden."""

    def __init__(self, layout: TokenLayout, link: Iterable[Ends], unlink: Iterable[Ends]) -> None:
        self._forced = forced = {c for ends in link for c in _cells(layout, ends, unique=True)}
        self._forbidden = {c for ends in unlink for c in _cells(layout, ends, unique=False)}
        if forced & self._forbidden:
            raise InputError("the same link is both forced and forbidden")
        if any(len({cell[side] for cell in forced}) < len(forced) for side in (0, 1)):
            raise InputError("a word can have only one link, but two are forced on it")

    def applied(self, gains: Array) -> Array:
        """With a decisive gain for each forced cell, and none for those that are ruled out."""
        gains = gains.copy()
        decisive = 2 * np.abs(gains).max(initial=0) * len(gains) + 1
        for i, j in self._forbidden:
            gains[i, j] = -np.inf
        for i, j in self._forced:
            gains[i], gains[:, j] = -np.inf, -np.inf
        for i, j in self._forced:
            gains[i, j] = decisive
        return gains

    def solve(self, solver: Solver, gains: Array) -> Array:
        """As `solver` would, but obeying the corrections."""
        columns = solver(self.applied(gains))
        if any(columns[i] != j for i, j in self._forced):
            raise InputError("the forced links cross, and this model allows no crossing links")
        return columns


def _cells(layout: TokenLayout, ends: Ends, unique: bool) -> list[tuple[int, int]]:
    if isinstance(ends, str) or not isinstance(ends, tuple | list) or len(ends) != 2:
        raise InputError(f"a link is two token indices or two words, not {ends!r}")
    a, b = (_scored_tokens(layout, side, end, unique) for side, end in enumerate(ends))
    rows, columns = (b, a) if layout.swapped else (a, b)
    return [(i, j) for i in rows for j in columns]


def _scored_tokens(layout: TokenLayout, side: int, end: int | str, unique: bool) -> list[int]:
    tokens, which = layout.tokens[side], ("first", "second")[side]
    if isinstance(end, Integral):
        if not 0 <= int(end) < len(tokens):
            raise InputError(f"the {which} text has no token {end}: it has {len(tokens)}, from 0")
        found = [int(end)]
    else:
        found = [k for k, t in enumerate(tokens) if normalize(t.text) == normalize(str(end))]
    if not found:
        raise InputError(f"the {which} text has no word {end!r}")
    if unique and len(found) > 1:
        raise InputError(f"{end!r} is at each of {found} in the {which} text; give its index")
    own = [covered for text, covered in layout.places if text == side]
    return [k for k, covered in enumerate(own) if any(index in covered for index in found)]
