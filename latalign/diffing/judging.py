"""Reworded or changed? Each sign has a cost, and exp(-their sum) is the chance of no change."""

import json
import math
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from operator import mul
from pathlib import Path
from typing import NamedTuple

from latalign.diffing.aligned_signs import OF_DIFFERENCES, align, aligned_signs
from latalign.diffing.signs import Sign
from latalign.diffing.word_signs import word_signs
from latalign.diffing.wording import edited_stretches

Weights = dict[str, dict[str, float]]
"""By family of signs, and by feature."""

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
RESTING = -2.0
"""The log odds of a sign whose features weigh nothing."""
DECISIVE = math.log(2)
"""The cost at which a change is as likely as not."""

_PAIRS_AT_ONCE = 500
_LEAST_DIFFERING, _LONG = 3, 40
_LEAST_SHOWN, _LEAST_SHARE_SHOWN = 0.4, 0.6


class Judgement(NamedTuple):
    doubt: float
    reasons: list[Sign]
    """Empty if the sentence was only reworded."""


def judge(pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
    """For each old sentence and its new wording."""
    distinct = list(dict.fromkeys(pairs))
    found: list[Judgement] = []
    for at in range(0, len(distinct), _PAIRS_AT_ONCE):
        olds, news = zip(*distinct[at : at + _PAIRS_AT_ONCE], strict=True)
        for old, new, signs in zip(olds, news, find_signs(olds, news), strict=True):
            judgement = weigh(signs, _weights())
            is_unexplained = judgement.doubt >= 0.5 and not judgement.reasons
            found.append(judge_literally(old, new) if is_unexplained else judgement)
    judged = dict(zip(distinct, found, strict=True))
    return [judged[pair] for pair in pairs]


def find_signs(olds: Sequence[str], news: Sequence[str]) -> list[list[Sign]]:
    """For each pair of sentences, all that may have changed its meaning."""
    pairs = list(align(olds, news))
    return [own + word_signs(pair) for own, pair in zip(aligned_signs(pairs), pairs, strict=True)]


def judge_literally(old: str, new: str) -> Judgement:
    """For code and other languages, where any edit counts."""
    ours, theirs = edited_stretches(old, new)
    spans = ((own[0][0], own[-1][1]) if own else None for own in (ours, theirs))
    return Judgement(
        1.0, [Sign("wording", next(spans), next(spans), "literal", {})] if ours or theirs else []
    )


def weigh(signs: list[Sign], weights: Weights) -> Judgement:
    costs = [_cost(sign, weights) for sign in signs]
    # No one word is ever certain, so the doubt also grows with how much text differs.
    differing = sum(sign.length for sign in signs if sign.family in OF_DIFFERENCES)
    doubt = -math.expm1(-sum(costs)) * (differing + _LEAST_DIFFERING) / (differing + _LONG)
    if sum(costs) < DECISIVE:
        return Judgement(doubt, [])
    placed = [(sign, cost) for sign, cost in zip(signs, costs, strict=True) if sign.length]
    ranked = sorted(placed, key=lambda entry: -entry[1])
    least = min(_LEAST_SHOWN, _LEAST_SHARE_SHOWN * max((cost for _, cost in placed), default=0))
    reasons = _distinct([sign for sign, cost in ranked if cost >= least or sign.length > _LONG])
    return Judgement((1 + doubt) / 2, reasons)


def _cost(sign: Sign, weights: Weights) -> float:
    own = map(weights.get(sign.family, {}).get, sign.features, repeat(0.0))
    odds = RESTING + sum(map(mul, own, sign.features.values()))
    cost = max(odds, 0) + math.log1p(math.exp(-abs(odds)))
    return max(cost, 1.01 * DECISIVE) if sign.is_decisive else cost


def _distinct(costly: list[Sign]) -> list[Sign]:
    """One for each place in the sentence, under the most telling name that any sign there has."""

    def rank(sign: Sign) -> tuple[bool, ...]:
        # Of a whole clause that has gone, its "all" is the least part.
        is_detail = any(sign.overlaps(x) and x.length > 4 * sign.length + 10 for x in costly)
        is_one_sided = not (sign.old and sign.new)
        return is_detail and is_one_sided, sign.kind == "wording", is_one_sided

    kept: list[Sign] = []
    for sign in sorted(costly, key=rank):
        if not any(sign.overlaps(other) for other in kept):
            kept.append(sign)
    return sorted(kept, key=lambda sign: sign.new or sign.old or (0, 0))


@cache
def _weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights
