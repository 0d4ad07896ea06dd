"""Tells each token where it stands among the chosen links."""

from latalign.arrays import Array
from latalign.compiled import inlined, subroutine
from latalign.reading.layouts import Pair

_NONE = -1


@subroutine
def place_links(pair: Pair, columns: Array) -> None:
    """`columns` has, for each word of a, the word of b that it is linked to, or -1."""
    for k in range(pair.n + pair.m):
        pair.tokens[k].partner = _NONE
    for i in range(pair.n):
        if columns[i] >= 0:
            pair.tokens[i].partner = pair.n + columns[i]
            pair.tokens[pair.n + columns[i]].partner = i
    for side in range(2):
        first, end = pair.n * side, pair.n + pair.m * side
        _look_back(pair, first, end)
        _look_ahead(pair, first, end)


@inlined
def _look_back(pair: Pair, first: int, end: int) -> None:
    nearest, furthest, content = _NONE, _NONE, False
    for k in range(first, end):
        x = pair.tokens[k]
        linked = x.partner != _NONE
        content = (content | (x.rank >= 0)) & (not linked)
        x.linked_before, x.content_behind, x.crossed = nearest, content, furthest > x.partner
        nearest += (k - nearest) * linked
        furthest = x.partner if x.partner > furthest else furthest


@inlined
def _look_ahead(pair: Pair, first: int, end: int) -> None:
    nearest, earliest, content = _NONE, pair.n + pair.m, False
    for k in range(end - 1, first - 1, -1):
        x = pair.tokens[k]
        linked = x.partner != _NONE
        content = (content | (x.rank >= 0)) & (not linked)
        x.linked_after, x.content_ahead = nearest, content
        x.crossed |= earliest < x.partner
        nearest += (k - nearest) * linked
        earliest += (x.partner - earliest) * (linked & (x.partner < earliest))
