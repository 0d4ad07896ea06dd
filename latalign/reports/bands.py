"""Wraps two linked texts into bands: a line of the first above a line of the second."""

from collections.abc import Sequence
from typing import NamedTuple

GAP = 6.0

_WIDEST_GAP = 30.0
_WORDS_WORTH_A_LINK = 5
_WORDS_OF_SLACK = 3


class Band(NamedTuple):
    a: range
    b: range


def cut_into_bands(
    widths_a: Sequence[float],
    widths_b: Sequence[float],
    links: Sequence[tuple[int, int]],
    room: float,
) -> list[Band]:
    """Fill the lines, but end them early where that keeps linked words in one band."""
    bands = []
    i = j = 0
    while i < len(widths_a) or j < len(widths_b):
        band = Band(_fitting(widths_a, i, room), _fitting(widths_b, j, room))
        if band.a.stop < len(widths_a) or band.b.stop < len(widths_b):
            band = _best_cut(band, links)
        bands.append(band)
        i, j = band.a.stop, band.b.stop
    return bands


def spread(widths: Sequence[float], span: float) -> list[float]:
    """The centre of each word, spaced out towards `span` and measured from the line's middle."""
    gap = min(_WIDEST_GAP, (span - sum(widths)) / max(1, len(widths) - 1))
    left = -(sum(widths) + gap * (len(widths) - 1)) / 2
    centres = []
    for width in widths:
        centres.append(left + width / 2)
        left += width + gap
    return centres


def _fitting(widths: Sequence[float], start: int, room: float) -> range:
    stop, used = start, -GAP
    while stop < len(widths) and (stop == start or used + GAP + widths[stop] <= room):
        used += GAP + widths[stop]
        stop += 1
    return range(start, stop)


def _best_cut(full: Band, links: Sequence[tuple[int, int]]) -> Band:
    a, b = full
    # A link whose ends are further apart than this is broken wherever the lines end.
    near = [
        (i, j)
        for i, j in links
        if a.start <= i < a.stop + len(a) and b.start <= j < b.stop + len(b)
    ]

    def merit(stops: tuple[int, int]) -> int:
        broken = sum((i < stops[0]) != (j < stops[1]) for i, j in near)
        return sum(stops) - _WORDS_WORTH_A_LINK * broken

    stops_a, stops_b = (range(line.stop, line.start - 1, -1) for line in full)
    cuts = [(i, j) for i in stops_a[:-1][:_WORDS_OF_SLACK] for j in stops_b]
    cuts += [(i, j) for j in stops_b[:-1][:_WORDS_OF_SLACK] for i in stops_a]
    stop_a, stop_b = max(cuts, key=merit)
    return Band(range(a.start, stop_a), range(b.start, stop_b))
