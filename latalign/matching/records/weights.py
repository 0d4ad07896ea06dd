"""What each link says, as in Fellegi and Sunter (1969), and the sum that is a pair's log odds.

Two rows are the same thing, strangers, or relatives. The relatives of a person share a household,
those of a product are its other versions, and those of a firm its sister companies.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.matching.records.comparer import Links
from latalign.matching.records.kinds import Kind
from latalign.matching.records.levels import (
    AGREES,
    CROSSED,
    DIFFERENT,
    NEXT,
    PART,
    SAME,
    SPREAD,
    STEPS,
    TYPO,
    VARIANT,
)

SORTS_OF_RELATIVES = ("others", "twins", "namesakes")
_SHARED_BY_RELATIVES: dict[Kind, tuple[float, ...]] = {
    "given name": (0, 0, 1),
    "date": (0, 1, 0),
    "sex": (0,),
    "identifier": (0.001,),
    "model number": (0.001,),
    "email": (0.1,),
    "model codes": (0.1,),
    "numbers": (0.7,),
    "amount": (0.45,),
}
"""How often each sort, or all, agree other than by chance. In the rest they are as one thing."""
_CODES_SHARED_BY_VERSIONS = 0.7
"""Such as a year. A person's codes are those of the home."""
_VERSIONS_OF_A_SORT = 0.1, 2.0
"""For each match, at least and at most. Any catalogue may hold some, and where matches are few,
EM could take them all for versions."""
_WORDS_AGAINST_VERSIONS = {VARIANT: 3.5, PART: 0.7}
"""A version's title mostly says something that the other's does not."""
_LOOK_ALIKES_AMONG_RELATIVES = {"identifier": 2000, "model number": 2000, "model codes": 200}
"""How much likelier these are for relatives than for one thing: numbers are handed out in turn."""
_UNSEEN_RELATIVES, _FOR_A_SLIP = 0.015, 0.5
"""So many of each sort are allowed for in any list. They are less likely for each slip in what
they would share, since a row that was typed carelessly may have a slip anywhere."""
_FOR_A_MARK, _UNLIKE = 7.0, (NEXT, *range(DIFFERENT, DIFFERENT + STEPS // 2))
"""What a mark of relatives says. Only an id, a model number or the like says more."""
_KEPT_IN_A_MOVE = (
    *("given name", "family name", "generation", "sex", "age", "date", "identifier"),
    *("organisation", "model codes", "numbers", "words", "version"),
)
_LEAST_FOR_THE_SAME, _MOST_TAKEN_BACK = 0.1, 0.9


class Evidence(NamedTuple):
    """A pair's log odds are the `prior`, plus its `links`, plus `relatives`."""

    prior: float
    links: Array
    """(aspect, pair)"""
    relatives: Array
    """Never above 0: what is taken back because two relatives would agree as much."""
    against_relatives: dict[int, Array]
    """What the links of the aspects that tell relatives apart say, if that is the question."""
    sorts: Array
    """(sort, pair): if they are not one thing, the chance of each sort of relative."""
    moved: Array
    """If they are one thing, the chance that a move explains what differs."""
    marked: Array
    """Whether something such as a "jr" or a "pro" marks them as relatives."""

    @property
    def odds(self) -> Array:
        return np.asarray(self.prior + self.links.sum(axis=0, dtype=float) + self.relatives)

    @property
    def objections(self) -> Array:
        """The size of all that speaks against each pair."""
        return np.asarray(-np.minimum(self.links, 0).sum(axis=0) - self.relatives)

    def by_link(self) -> "Evidence":
        """The same odds, with `relatives` taken from the links that it is taken back from.

        What a household shares then counts once between its links. No link changes its sign, and
        only what cannot be placed so is left.
        """
        links, moves = self.links.astype(float), np.zeros(self.links.shape)
        for k, weight in self.against_relatives.items():
            moves[k] = np.expm1(self.relatives) * (links[k] - weight * (weight * links[k] >= 0))
        links += moves * self.relatives / np.minimum(moves.sum(axis=0), self.relatives - 1e-12)
        shared = np.maximum(links, 0)
        shared[list(self.against_relatives)] = 0
        excess = self.prior + links.sum(axis=0) - self.odds
        links -= shared * np.clip(excess / (shared.sum(axis=0) + 1e-9), 0, _MOST_TAKEN_BACK)
        return self._replace(links=links, relatives=self.odds - self.prior - links.sum(axis=0))


class Weights(NamedTuple):
    """Tables are laid out as (aspect, knot), and all but the shares are natural logarithms."""

    prior: float
    """The odds that two rows taken at random are the same thing."""
    relatives: Array
    """For each sort, the pairs of relatives for each pair that is the same thing."""
    moves: float
    """The share of a person's or a company's pairs of rows that have two addresses."""
    m: Array
    """Each level's share among the pairs that are the same thing."""
    ratios: Array
    """m over u, which is the level's share among the other pairs."""
    exact: Array
    """For each aspect, what the same value adds beside its rarity. No other level adds more."""
    overlaps: Array
    """(aspect, stronger aspect): how much of an agreement in both is counted only once."""
    corrections: Array
    """What labelled pairs have added to each level."""
    correction: float = 0.0
    """What they have added to the prior."""

    def with_prior_of_at_least(self, least: float) -> "Weights":
        """Where more pairs are the same thing, each has so many fewer pairs of relatives."""
        rise = max(least - self.prior, 0)
        return self._replace(prior=self.prior + rise, relatives=self.relatives * np.exp(-rise))

    def weigh(self, kinds: Sequence[Kind], links: Links) -> Evidence:
        values = self._each_alone(kinds, links)
        by_sort, against_relatives = self._as_relatives(kinds, links, values)
        marked = np.zeros(values.shape[1], bool)
        for k, levels in self._marks(kinds).items():
            marked |= (tells := np.isin(links.levels[k], levels))
            against_relatives[k] = against_relatives.get(k, 0) - _FOR_A_MARK * tells
        in_favour = np.maximum(values, 0)
        for k in np.flatnonzero(self.overlaps.any(axis=1)).tolist():
            stronger = np.flatnonzero(self.overlaps[k])
            most = self.overlaps[k, stronger, None].astype(np.float32)
            values[k] -= np.minimum(np.minimum(in_favour[stronger], most).max(axis=0), in_favour[k])
        moved = self._allow_for_a_move(kinds, links, values)
        by_sort += self.prior + values.sum(axis=0, dtype=float)
        as_relatives = np.logaddexp.reduce(by_sort)
        sorts = np.exp(by_sort - np.logaddexp(0, as_relatives))
        if "given name" not in kinds:
            # The versions that are marked say nothing of how many there are among the rest.
            sorts *= ~marked
        relatives = -np.logaddexp(0, as_relatives + _FOR_A_MARK * marked)
        if self.corrections.any():
            values += _looked_up(self.corrections, links)
            values[AGREES[links.levels] & (values < 0)] = 0
            values[(links.levels == DIFFERENT) & (values > 0)] = 0
        prior = self.prior + self.correction
        return Evidence(prior, values, relatives, against_relatives, sorts, moved, marked)

    def _allow_for_a_move(self, kinds: Sequence[Kind], links: Links, values: Array) -> Array:
        """Street, town and phone change together, so their objections are scaled to count once."""
        if not self.moves:
            return np.zeros(values.shape[1])
        # Another address tells firms of like names apart.
        naming = links.levels[np.isin(kinds, ("organisation", "identifier"))]
        moves = self.moves * ("given name" in kinds or np.isin(naming, (SAME, TYPO)).any(axis=0))
        place = ~np.isin(kinds, _KEPT_IN_A_MOVE)
        objections = np.minimum(values[place], 0)
        apart = objections.sum(axis=0) - 1e-6
        together = np.logaddexp(np.log1p(-moves) + apart, np.log(moves + 1e-300))
        values[place] -= objections * (1 - together / apart)
        return np.asarray(moves * np.exp(-together))

    def _each_alone(self, kinds: Sequence[Kind], links: Links) -> Array:
        """What each link says against the pair's being strangers."""
        values = _looked_up(self.ratios, links)
        for k, (kind, levels, own) in enumerate(zip(kinds, links.levels, values, strict=True)):
            if kind != "amount":
                exactly = np.maximum(self.exact[k] + links.rarities[k], _LEAST_FOR_THE_SAME)
                too_high = (own > exactly) & (levels != CROSSED)
                np.copyto(own, exactly, where=(levels == SAME) | too_high)
        return values

    def _as_relatives(
        self, kinds: Sequence[Kind], links: Links, values: Array
    ) -> tuple[Array, dict[int, Array]]:
        """The log odds of each sort of relative to the same thing, and what each link says."""
        by_sort = np.zeros((len(SORTS_OF_RELATIVES), values.shape[1]))
        against, slips = {}, np.zeros(values.shape[1])
        usual = (self.relatives + _UNSEEN_RELATIVES) / (self.relatives + _UNSEEN_RELATIVES).sum()
        shares = dict(_SHARED_BY_RELATIVES)
        if "title" in kinds:
            shares["code"] = (_CODES_SHARED_BY_VERSIONS,)
        for k, (kind, levels) in enumerate(zip(kinds, links.levels, strict=True)):
            if kind in shares:
                shared = np.array(shares[kind])[:, None]
                ratios = shared + (1 - shared) * np.exp(-values[k])
                ratios[:, levels == NEXT] += _LOOK_ALIKES_AMONG_RELATIVES.get(kind, 0)
                if kind != "given name":
                    # One model's code is often the start of another's.
                    ratios[:, levels == PART] += 1
                by_sort += np.log(ratios)
                against[k] = -np.log(usual @ np.broadcast_to(ratios, by_sort.shape))
            elif kind == "words" and "title" in kinds:
                against[k] = sum(x * (levels == at) for at, x in _WORDS_AGAINST_VERSIONS.items())
                by_sort -= against[k]
            elif "given name" in kinds:
                slips += levels > VARIANT
        if len(attributes := links.levels[np.equal(kinds, "attribute")]):
            # Versions differ in one at least, and the rows of one product in none.
            differ, agree = (attributes == DIFFERENT).any(axis=0), AGREES[attributes].all(axis=0)
            by_sort += _FOR_A_MARK * (differ.astype(int) - agree)
        counts = self.relatives[:, None] + _UNSEEN_RELATIVES * _FOR_A_SLIP**slips
        if "title" in kinds:
            counts = counts.clip(*_VERSIONS_OF_A_SORT)
        return by_sort + np.log(counts), against

    def _marks(self, kinds: Sequence[Kind]) -> dict[int, Sequence[int]]:
        """For some aspects, the levels that mark two rows as relatives, as "jr" and "sr" do."""
        marks: list[Kind] = ["version", "wording", "generation", "age"]
        # A name must agree if no id or date could vouch for it. That of a visit cannot.
        if (self.ratios[np.isin(kinds, ("date", "identifier")), DIFFERENT] > -1).all():
            marks.append("given name")
        if {"given name", "family name", "generation"}.issuperset(kinds):
            marks.append("family name")
        levels: dict[Kind, Sequence[int]] = {"words": [NEXT], **dict.fromkeys(marks, _UNLIKE)}
        if {"given name", "organisation", "title"}.isdisjoint(kinds):
            # The rows are places, whose relatives are the neighbours.
            levels["house number"] = [VARIANT, *_UNLIKE]
        return {k: levels[kind] for k, kind in enumerate(kinds) if kind in levels}


def _looked_up(table: Array, links: Links) -> Array:
    by_level = (table @ SPREAD.T).astype(np.float32)
    return np.stack([own[levels] for own, levels in zip(by_level, links.levels, strict=True)])
