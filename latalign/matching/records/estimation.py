"""Learns the weights by expectation and maximisation, and corrects them by any labels."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import isotonic_regression, minimize
from scipy.special import expit

from latalign.arrays import Array
from latalign.matching.records.columns import WORDY
from latalign.matching.records.comparer import Links
from latalign.matching.records.kinds import Kind
from latalign.matching.records.levels import (
    AGREES,
    DIFFERENT,
    LEVELS,
    MISSING,
    SAME,
    SPREAD,
    STEPS,
)
from latalign.matching.records.weights import SORTS_OF_RELATIVES, Weights

_USUAL_M = np.array([0, 70, 3, 1, 8, 0.2, 1, 5, 2, 2, 2, 2, 2, 2]) / 100
_USUAL_M_OF_TEXT = np.array([0, 30, *[0.01] * 5, 1, 2, 6, 12, 16, 18, 15]) / 100
_USUAL_U = np.array([0, 1, 0.3, 1, 1, 0.1, 0.3, 900, 50, 10, 3, 1, 0.3, 0.1]) / 970
_USUAL_PAIRS = 20
"""The usual shares count as so many pairs, which is all that a short list has to go on."""
_MATCHES_BY_LUCK = 3
"""A pair drawn at random may stand for millions, so that one or two matches there mean nothing."""
_USUAL_RELATIVES, _TWINS_AMONG_RELATIVES = 0.05, 0.05
_BY_MISTAKE = 0.006, 0.015
"""So many relatives of a sort seem to be in any list, if a column can tell them and if none can."""
_USUAL_MOVES, _MOST_MOVES = 0.03, 0.1
_MOST_UNLIKE: dict[Kind, float] = {
    **dict.fromkeys(("given name", "family name"), 0.15),
    **dict.fromkeys(("model number", "model codes", "numbers"), 0.08),
}
"""Without these bounds on m, a household would pass for one person with many given names, and a
family of products for one product with many slips."""
_MOST_WITH_ANOTHER_TITLE, _MOST_UNLIKE_IF_DECISIVE = 0.02, 0.005
_VARY_FOR_A_FIRM = ("text", "amount", "date")
"""A firm's rows are often its invoices or filings, so at first these columns hardly object."""
_LEAST_OVERLAP, _MISSED, _MOST_MISSED = np.log(2), 0.02, 10
_FOR_COPIES_AT_FIRST, _MOST_FOR_COPIES = 3.0, 4.0
_AGREES_AT_KNOT = AGREES @ SPREAD / np.maximum(SPREAD.sum(axis=0), 1)
_SPREAD_OF_A_CORRECTION = 1.0


class Estimator:
    """A `Learner` whose step is a round of EM (Winkler 1988).

    It finds how likely every pair is to be the same thing, and counts the levels of the links by
    that. The pairs stand for all, each for so many.
    """

    def __init__(
        self,
        kinds: Sequence[Kind],
        links: Links,
        stands_for: Array,
        decisive: Sequence[bool],
        may_move: bool,
    ) -> None:
        self._most_unlike = [
            _MOST_UNLIKE_IF_DECISIVE if is_decisive else _MOST_UNLIKE.get(kind, 1)
            for kind, is_decisive in zip(kinds, decisive, strict=True)
        ]
        self._kinds, self._links, self._stands_for = kinds, links, stands_for
        self._usual = np.array([_USUAL_M_OF_TEXT if k in WORDY else _USUAL_M for k in kinds])
        self._usual_moves = _USUAL_MOVES * may_move
        self._in_all = _shares(links, stands_for, _USUAL_U)
        lenient = np.isin(kinds, _VARY_FOR_A_FIRM) & ("organisation" in kinds)
        first = np.where(lenient[:, None], (self._usual + self._in_all) / 2, self._usual)
        ratios = _ratios(first, self._in_all)
        if "organisation" in kinds:
            # Most pairs of like names are the rows of a few large firms, and not chance.
            of_the_name = np.isin(kinds, ("organisation", "words"))
            ratios += _FOR_COPIES_AT_FIRST * np.outer(of_the_name, _AGREES_AT_KNOT > 0.5)
        can_tell = ["date" in kinds or "identifier" in kinds, *["identifier" in kinds] * 2]
        self._by_mistake = np.where(np.logical_and(can_tell, "given name" in kinds), *_BY_MISTAKE)
        have_relatives = "given name" in kinds or "title" in kinds or any(decisive)
        self._weights = Weights(
            prior=np.log((1 + len(stands_for) / 50) / (stands_for.sum() + _USUAL_PAIRS)),
            relatives=np.full(len(SORTS_OF_RELATIVES), _USUAL_RELATIVES * have_relatives),
            moves=self._usual_moves,
            m=self._usual,
            ratios=ratios,
            exact=np.where(np.isin(kinds, WORDY), _FOR_COPIES_AT_FIRST, 0.0),
            overlaps=np.zeros((len(kinds), len(kinds))),
            corrections=np.zeros(self._usual.shape),
        )

    def batches(self, random: np.random.Generator) -> list[Links]:
        return [self._links]

    def step(self, batch: Links) -> None:
        stands_for, evidence = self._stands_for, self._weights.weigh(self._kinds, batch)
        same = expit(evidence.odds)
        drawn = same[stands_for > 1].sum()
        counted = 1 + (stands_for - 1) * max(1 - _MATCHES_BY_LUCK / (drawn + 1e-9), 0)
        matches, others = same * counted, (1 - same) * stands_for
        m = _bounded(self._kinds, self._most_unlike, _shares(batch, matches, self._usual))
        u = _shares(batch, others, _USUAL_U)
        relatives = evidence.sorts @ (counted - matches) / (matches.sum() + 5) - self._by_mistake
        relatives = np.maximum(relatives, 0)
        moves = matches @ evidence.moved + _USUAL_PAIRS * self._usual_moves
        # A value's count includes its copies and relatives, which say nothing of chance.
        by_chance = _shares(batch, others * (1 - evidence.sorts.sum(axis=0)), _USUAL_U)[:, SAME]
        copies = np.clip(np.log(self._in_all[:, SAME] / by_chance), 0, _MOST_FOR_COPIES)
        self._weights = self._weights._replace(
            prior=float(np.log((matches.sum() + 0.5) / (others.sum() + _USUAL_PAIRS))),
            relatives=np.maximum(relatives, _TWINS_AMONG_RELATIVES * relatives.sum()),
            moves=min(float(moves / (matches.sum() + _USUAL_PAIRS)), _MOST_MOVES),
            m=m,
            ratios=_ratios(m, u),
            exact=np.log(m @ _AGREES_AT_KNOT) + copies,
            overlaps=_overlaps(batch, others, min(_MISSED * matches.sum(), _MOST_MISSED)),
        )

    def learned(self, epoch: int) -> Weights:
        return self._weights


def corrected(weights: Weights, kinds: Sequence[Kind], links: Links, same: Array) -> Weights:
    """Moved as little as will explain some labelled pairs, by logistic regression."""
    odds = weights.weigh(kinds, links).odds
    features = np.hstack([*SPREAD[links.levels], np.ones((len(odds), 1))])

    def loss(change: Array) -> tuple[float, Array]:
        moved, pull = odds + features @ change, change / _SPREAD_OF_A_CORRECTION**2
        value = np.logaddexp(0, moved).sum() - same @ moved + change @ pull / 2
        return value, (expit(moved) - same) @ features + pull

    change = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    return weights._replace(
        corrections=weights.corrections + change[:-1].reshape(weights.m.shape),
        correction=weights.correction + float(change[-1]),
    )


def _shares(links: Links, counts: Array, usual: Array) -> Array:
    """(aspect, knot): among the pairs that have both values."""
    found = np.array([np.bincount(own, counts, LEVELS) for own in links.levels]) @ SPREAD
    found += _USUAL_PAIRS * usual
    return np.asarray(np.maximum(found / found.sum(axis=1, keepdims=True), 1e-12))


def _bounded(kinds: Sequence[Kind], most_unlike: Sequence[float], m: Array) -> Array:
    for kind, most, shares in zip(kinds, most_unlike, m, strict=True):
        unlike = slice(DIFFERENT, DIFFERENT + 2)
        if (share := shares[unlike].sum()) > most:
            shares *= (1 - most) / (1 - share)
            shares[unlike] *= most / shares[unlike].sum()
        if kind in ("title", "organisation"):
            shares[DIFFERENT] = min(shares[DIFFERENT], _MOST_WITH_ANOTHER_TITLE)
    return m


def _ratios(m: Array, u: Array) -> Array:
    """More likeness never says less, and a weight's sign agrees with its evidence."""
    ratios = np.log(np.maximum(m, 1e-12) / u)
    for own, share in zip(ratios[:, DIFFERENT:], (m + u)[:, DIFFERENT:], strict=True):
        own[:] = isotonic_regression(own, weights=share).x
    ratios[:, _AGREES_AT_KNOT > 0.5] = np.maximum(ratios[:, _AGREES_AT_KNOT > 0.5], 0)
    ratios[:, DIFFERENT] = np.minimum(ratios[:, DIFFERENT], 0)
    ratios[:, MISSING] = 0
    return np.asarray(ratios)


def _overlaps(links: Links, others: Array, missed: float) -> Array:
    """How much oftener two aspects agree together than by chance, in pairs of different things.

    Some of those are `missed` matches, which agree in everything.
    """
    alike = AGREES[links.levels] | (links.levels > DIFFERENT + STEPS // 3)
    known = (links.levels != MISSING).astype(np.float32)
    weighted = alike * others.astype(np.float32)
    u = (weighted.sum(axis=1) + 1) / (known @ others + _USUAL_PAIRS)
    both, first = weighted @ alike.T.astype(np.float32), weighted @ known.T
    lifts = np.log((np.maximum(both - missed, 0) + _USUAL_PAIRS * u) / (first + _USUAL_PAIRS) / u).T
    place = u.argsort(kind="stable").argsort()
    return np.where((place[:, None] > place) & (lifts > _LEAST_OVERLAP), lifts, 0)
