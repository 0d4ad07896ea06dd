"""Chooses the matches that are worth a person's label."""

from collections.abc import Iterable

import numpy as np

from latalign.arrays import Array
from latalign.matching.texts import Match

_SCORE_RANGES = 10


def worth_labelling(matches: Iterable[Match], count: int, doubt: float | None) -> list[Match]:
    """Half of them score nearest to `doubt`. Without one, they are from the whole range of scores.

    Random pairs would nearly all be unrelated, and the best matches nearly all alike. Repeated
    pairs and exact copies teach nothing, and are left out. The most doubtful come first; without a
    `doubt`, the order does not give the scores away.
    """
    by_texts: dict[frozenset[str], Match] = {}
    for match in matches:
        by_texts.setdefault(frozenset((match.query.text, match.candidate.text)), match)
    pool = [match for texts, match in by_texts.items() if len(texts) == 2]
    if not pool:
        return []
    random = np.random.default_rng(0)
    pool = [pool[index] for index in random.permutation(len(pool))]
    scores = np.array([match.score for match in pool])
    turns = _turns_by_range(scores) if doubt is None else _turns_by_doubt(scores, doubt)
    chosen = [pool[index] for index in random.permutation(np.argsort(turns, kind="stable")[:count])]
    return chosen if doubt is None else sorted(chosen, key=lambda match: abs(match.score - doubt))


def _turns_by_range(scores: Array) -> Array:
    """For each score, how many before it fall in the same tenth of the range."""
    ranges = np.digitize(scores, np.linspace(scores.min(), scores.max(), _SCORE_RANGES + 1)[1:-1])
    turns = np.zeros(len(scores), np.int64)
    for each in range(_SCORE_RANGES):
        turns[ranges == each] = np.arange((ranges == each).sum())
    return turns


def _turns_by_doubt(scores: Array, doubt: float) -> Array:
    """Of every four turns two go to the most doubtful scores left, and one to each side of `doubt`.

    Among doubtful pairs alone, what speaks for a match always comes with as much against it, so
    that a model trained on nothing else learns much of it backwards.
    """
    turns = 2.0 * np.abs(scores - doubt).argsort(kind="stable").argsort()
    for side in (scores >= doubt, scores < doubt):
        turns[side] = np.minimum(turns[side], 4 * np.arange(side.sum()) + 3)
    return turns
