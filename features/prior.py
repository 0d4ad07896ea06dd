"""How likely people are to link two words, before anything is learned about a task."""

from typing import NamedTuple

import numpy as np

from latalign.compiled import inlined
from latalign.compiled.lanes import WIDTH, Lanes, as_lanes, load
from latalign.features.links import neighbour_similarity, position_gap
from latalign.features.rows import has
from latalign.reading.layouts import FUNCTION, Pair


class Prior(NamedTuple):
    """The weights of a link's gain over leaving both of its words unaligned.

    The defaults are learned from MTRef's training split by `python -m recipes.prior`.
    """

    link: float = -0.201
    similarity: float = 1.0
    neighbours: float = 0.396
    position_gap: float = -0.685
    function_words: float = -0.263
    mixed_classes: float = -0.297


_NEIGHBOURS_EVIDENCE = 0.12

NO_PRIOR = Prior(*[0.0] * len(Prior._fields))


@inlined
def prior_gain(prior: Prior, pair: Pair, i: int, j: int) -> float:
    function_a = has(pair.tokens[i].flags, FUNCTION)
    function_b = has(pair.tokens[pair.n + j].flags, FUNCTION)
    neighbours = neighbour_similarity(pair, i, j, -1) + neighbour_similarity(pair, i, j, 1)
    return float(
        prior.link
        + prior.similarity * pair.cells[i * pair.m + j].similarity
        + prior.neighbours * neighbours
        + prior.position_gap * position_gap(pair, i, j)
        + prior.function_words * (function_a & function_b)
        + prior.mixed_classes * (function_a ^ function_b)
    )


@inlined
def evidence(pair: Pair, i: int, first: int) -> tuple[Lanes, Lanes]:
    """For a block of row i: whether the words are alike at all, and how alike their neighbours are.

    People also link by position, which scores little.
    """
    step, like = pair.m + 3, as_lanes(0, np.float64, WIDTH)
    before = i * (pair.m + 2) + first
    neighbours = load(pair.bordered, before, like) + load(pair.bordered, before + 2 * step, like)
    return load(pair.bordered, before + step, like) + _NEIGHBOURS_EVIDENCE * neighbours, neighbours
