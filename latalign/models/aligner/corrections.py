"""Links that a user forces or forbids."""

from collections.abc import Iterable
from numbers import Integral
from typing import TypeAlias

import numpy as np

from latalign.alignment.scoring import Solver
from latalign.arrays import Array
from latalign.errors import InputError
from latalign.explanation.table import Layout
from latalign.text.forms import normalize

Ends: TypeAlias = tuple[int | str, int | str]
"""A token of each text, by index or as a word."""


def link_rules(layout: Layout, link: Iterable[Ends], unlink: Iterable[Ends]) -> Array:
    """For the first pair, by its scored tokens: 1 if a link is forced, -1 if ruled out, else 0."""
    shape = [len(layout.positions(0, side)) for side in (0, 1)]
    forced, forbidden = np.zeros((2, *shape), bool)
    for cells, links in ((forced, link), (forbidden, unlink)):
        for ends in links:
            if not isinstance(ends, tuple | list) or len(ends) != 2:
                raise InputError(f"a link is two token indices or two words, not {ends!r}")
            tokens = (_scored_tokens(layout, s, ends[s], unique=cells is forced) for s in (0, 1))
            cells[np.ix_(*tokens)] = True
    if (forced & forbidden).any():
        raise InputError("the same link is both forced and forbidden")
    rivals = forced.sum(axis=0) + forced.sum(axis=1, keepdims=True)
    if (rivals[forced] > 2).any():
        raise InputError("a word can have only one link, but two are forced on it")
    return np.where(forced, 1, np.where(forbidden | (rivals > 0), -1, 0))


def obeying(rules: Array, solver: Solver, gains: Array) -> Array:
    """What `solver` makes of the gains, with a decisive one for each forced link."""
    decisive = 2 * np.abs(gains).max(initial=0) * len(gains) + 1
    columns = solver(np.select([rules > 0, rules < 0], [decisive, -np.inf], gains))
    if any(columns[i] != j for i, j in np.argwhere(rules > 0)):
        raise InputError("the forced links cross, and this model allows no crossing links")
    return columns


def _scored_tokens(layout: Layout, side: int, end: int | str, unique: bool) -> list[int]:
    words, which = layout.words(0, side), ("first", "second")[side]
    count = len(words.spans)
    if isinstance(end, Integral):
        if not 0 <= int(end) < count:
            raise InputError(f"the {which} text has no token {end}: it has {count}, from 0")
        found = [int(end)]
    else:
        found = [k for k in range(count) if normalize(words[k,]) == normalize(str(end))]
    if not found:
        raise InputError(f"the {which} text has no word {end!r}")
    if unique and len(found) > 1:
        raise InputError(f"{end!r} is at each of {found} in the {which} text; give its index")
    own = [layout.covered[position] for position in layout.positions(0, side)]
    scored = [k for k, covered in enumerate(own) if any(index in covered for index in found)]
    if unique and not scored:
        raise InputError(f"{end!r} in the {which} text does not count here, so it cannot be linked")
    return scored
