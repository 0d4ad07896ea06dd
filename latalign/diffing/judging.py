"""Reworded or changed? Each sign has a cost, and exp(-their sum) is the chance of no change."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.diffing.overlap import Overlap
from latalign.diffing.signs import Signs, find_signs
from latalign.diffing.weighing import costs_of, features_of
from latalign.diffing.wording import edited_stretches
from latalign.diffing.words import totals

Offsets = tuple[int, int]

DECISIVE = math.log(2)
"""The cost at which a change is as likely as not."""

_CHARACTERS_AT_ONCE = 200_000
_MOST_LACKING = 3.0
"""In the weight of words. A sentence that has more of its own is no rewording."""
_LEAST_SHOWN, _LEAST_SHARE_SHOWN = 0.4, 0.6
_LONG, _LONGEST_ITEM = 40, 6


class Reason(NamedTuple):
    kind: str
    old: Offsets | None
    new: Offsets | None

    @property
    def length(self) -> int:
        """In characters, on its longer side."""
        return max(span[1] - span[0] for span in (self.old, self.new) if span)

    def overlaps(self, other: "Reason") -> bool:
        sides = (self.old, other.old), (self.new, other.new)
        return any(a and b and a[0] < b[1] and b[0] < a[1] for a, b in sides)

    def is_detail_of(self, other: "Reason") -> bool:
        """As "all" is of a whole clause that has gone, and "unless" of the condition it opens."""
        starts = {(reason.old or reason.new or (0, 0))[0] for reason in (self, other)}
        opens = other.kind == "condition" and len(starts) == 1 and other.length > self.length
        return self.overlaps(other) and (opens or other.length > 4 * self.length + 10)

    def spells_out(self, other: "Reason") -> bool:
        """As "reasonable → best" does the dropping of "reasonable"."""
        is_little_more = other.length <= self.length <= 2 * other.length + 3
        return self.kind == "wording" and bool(self.old and self.new) and is_little_more


class Judgement(NamedTuple):
    doubt: float
    reasons: list[Reason]
    """Empty if the sentence was only reworded."""


def judge(pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
    """For each old sentence and its new wording."""
    distinct = list(dict.fromkeys(pairs))
    judged: dict[tuple[str, str], Judgement] = {}
    batches = np.cumsum([len(old) + len(new) for old, new in distinct]) // _CHARACTERS_AT_ONCE
    for _, entries in groupby(zip(batches, distinct, strict=True), lambda entry: entry[0]):
        batch = [pair for _, pair in entries]
        judged |= dict(zip(batch, _judgements(batch), strict=True))
    return [judged[pair] for pair in pairs]


def judge_literally(old: str, new: str) -> Judgement:
    """For code and other languages, where any edit counts."""
    ours, theirs = edited_stretches(old, new)
    spans = ((own[0].start, own[-1].end) if own else None for own in (ours, theirs))
    return Judgement(1.0, [Reason("wording", *spans)] if ours or theirs else [])


def doubts(signs: Signs, overlap: Overlap, costs: Array) -> Array:
    """For each pair: the chance of a change, and from 0.5 also how much content differs."""
    lacks = np.diff(totals(overlap.lack)[overlap.words.first]).reshape(-1, 2)
    total = np.bincount(signs.pair, costs, len(lacks))
    total = np.maximum(total, DECISIVE * (lacks.max(1) > _MOST_LACKING))
    # No one word is ever certain, and words that were put in tell more than those taken out.
    size = lacks.max(1) + lacks[:, 1]
    chance = -np.expm1(-total)
    extent = chance * (size + 1) / (size + 8)
    return np.asarray(np.where(total < DECISIVE, chance, (1 + extent) / 2))


def _judgements(pairs: list[tuple[str, str]]) -> Iterator[Judgement]:
    signs, overlap = find_signs(pairs)
    features, words = features_of(signs, overlap), overlap.words
    costs = np.maximum(costs_of(features), DECISIVE * signs.is_decisive)
    found = doubts(signs, overlap, costs)

    start, stop = signs.spans.transpose(2, 0, 1)
    offsets = np.stack([np.r_[words.starts, 0][start], words.ends[stop - 1]], 2)
    offsets *= (stop > start)[:, :, None]
    lengths, greatest = np.diff(offsets).max((1, 2)), np.zeros(len(pairs))
    np.maximum.at(greatest, signs.pair, costs)
    least = np.minimum(_LEAST_SHOWN, _LEAST_SHARE_SHOWN * greatest)[signs.pair]
    is_shown = (found[signs.pair] >= 0.5) & ((costs >= least) | (lengths > _LONG))
    is_item = features["in a longer list"] & ((stop - start).max(1) <= _LONGEST_ITEM)
    kinds = np.where(is_item & (signs.kind == "wording"), "list", signs.kind)

    costly: list[list[Reason]] = [[] for _ in pairs]
    for k in np.flatnonzero(is_shown)[np.argsort(-costs[is_shown], kind="stable")].tolist():
        old, new = ((i, j) if j else None for i, j in offsets[k].tolist())
        texts = pairs[signs.pair[k]]
        if not (old and new) or texts[0][slice(*old)] != texts[1][slice(*new)]:
            costly[signs.pair[k]].append(Reason(str(kinds[k]), old, new))
    for pair, doubt, reasons in zip(pairs, found.tolist(), costly, strict=True):
        is_unexplained = doubt >= 0.5 and not reasons
        yield Judgement(
            doubt, judge_literally(*pair).reasons if is_unexplained else _distinct(reasons)
        )


def _distinct(costly: list[Reason]) -> list[Reason]:
    """One for each place in the sentence, under the most telling name that any sign there has."""

    def rank(reason: Reason) -> tuple[bool, ...]:
        is_one_sided = not (reason.old and reason.new)
        is_detail = is_one_sided and any(map(reason.is_detail_of, costly))
        return (
            is_detail,
            reason.kind not in ("value", "party", "negation"),
            reason.kind == "wording",
            is_one_sided,
        )

    kept: list[Reason] = []
    for reason in sorted(costly, key=rank):
        places = [k for k, other in enumerate(kept) if reason.overlaps(other)]
        if not places:
            kept.append(reason)
        elif len(places) == 1 and reason.spells_out(kept[places[0]]):
            kept[places[0]] = reason._replace(kind=kept[places[0]].kind)
    return sorted(kept, key=lambda reason: reason.new or reason.old or (0, 0))
