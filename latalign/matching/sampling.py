"""Chooses the matches that are worth a person's label."""

from collections.abc import Sequence

import numpy as np

from latalign.matching.partners import Match

_SCORE_RANGES = 10


def worth_labelling(
    matches: Sequence[Match], queries: Sequence[str], candidates: Sequence[str], count: int
) -> list[Match]:
    """Pairs spread evenly over the range of scores, in an order that does not give them away.

    Random pairs would nearly all be unrelated, and the best matches nearly all alike. Repeated
    pairs and exact copies teach nothing, and are left out.
    """
    by_texts: dict[frozenset[str], Match] = {}
    for match in matches:
        by_texts.setdefault(frozenset((queries[match.query], candidates[match.candidate])), match)
    pool = [match for texts, match in by_texts.items() if len(texts) == 2]
    if not pool:
        return []
    random = np.random.default_rng(0)
    pool = [pool[index] for index in random.permutation(len(pool))]
    scores = np.array([match.score for match in pool])
    ranges = np.digitize(scores, np.linspace(scores.min(), scores.max(), _SCORE_RANGES + 1)[1:-1])
    turn = np.zeros(len(pool), np.int64)
    for each in range(_SCORE_RANGES):
        turn[ranges == each] = np.arange((ranges == each).sum())
    return [pool[index] for index in random.permutation(np.argsort(turn, kind="stable")[:count])]
