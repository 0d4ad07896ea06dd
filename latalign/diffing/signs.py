"""A sign that a sentence's meaning has changed, and the features by which any sign is weighed."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from latalign.diffing.sides import Offsets, Side, Word
from latalign.explanation.difference import Difference

Spans = Sequence[Offsets | None]

_RESPELT = 80
"""How alike, of 100, two spellings of one word are at least."""


class Sign(NamedTuple):
    kind: str
    old: Offsets | None
    new: Offsets | None
    family: str
    """Signs of one family have the same weights."""
    features: dict[str, float]
    is_decisive: bool = False
    """Whether it is enough, whatever its weights say."""

    @property
    def length(self) -> int:
        """In characters, on its longer side."""
        return max((span[1] - span[0] for span in (self.old, self.new) if span), default=0)

    def overlaps(self, other: "Sign") -> bool:
        sides = (self.old, other.old), (self.new, other.new)
        return any(a and b and a[0] < b[1] and b[0] < a[1] for a, b in sides)


class Pair:
    """Two sentences, and the `differences` of their word alignment."""

    def __init__(self, sides: list[Side], differences: Sequence[Difference]) -> None:
        self.sides, self.differences = sides, differences
        self.rest = [
            [word for word in side.words if word.is_own and not _is_in(word, differences, s)]
            for s, side in enumerate(sides)
        ]
        self._trust_the_alignment()
        self.own_weights = [sum(w.weight for w in side.words if w.is_own) for side in sides]
        self._own_weight = sum(self.own_weights)
        self.weight = sum(word.weight for side in sides for word in side.words) + 1
        self.extra = sum(word.is_extra for side in sides for word in side.words)

    def _trust_the_alignment(self) -> None:
        """Where it takes two values or two spellings for the same, they are."""
        forms = [
            [word.form for word in rest if word.weight and not word.party] for rest in self.rest
        ]
        for s, side in enumerate(self.sides):
            starts = (k for k, word in enumerate(side.words) if word.is_number)
            values = {word.span for k in starts for word in side.words[k : k + 3] if word.weight}
            for word in self.rest[s]:
                if word.span in values or any(ratio(word.form, x) > _RESPELT for x in forms[1 - s]):
                    word.is_extra, word.is_own, word.lack = False, False, 0.0

    def sign(
        self, kind: str, spans: Spans, family: str, name: str, more: Mapping[str, float]
    ) -> Sign:
        """With the features that every family of signs has, under weights of its own."""
        old, new = map(Side.within, self.sides, spans)
        lacks = sorted(math.log1p(sum(word.lack for word in own)) for own in (old, new))
        around = [span and side.around(span) for side, span in zip(self.sides, spans, strict=True)]
        if around[0] and around[1]:
            in_place = sum(map(str.__eq__, around[0], around[1])) / 2
        else:
            in_place = any(x and self.sides[1 - s].adjoins(x) for s, x in enumerate(around))
        # Amid heavy rewording, any one difference says less.
        elsewhere = self.extra - sum(word.is_extra for word in old + new)
        near = max(
            (x.extra_near(s) for x, s in zip(self.sides, spans, strict=True) if s), default=0
        )
        common = {
            "lesser lack": lacks[0],
            "greater lack": lacks[1],
            "in place": in_place,
            "alone in place": in_place / (1 + elsewhere / 2),
            "words edited nearby": math.log1p(near),
            "share reworded": self._own_weight / self.weight,
            "words reworded": math.log1p(self._own_weight),
            "other words edited": math.log1p(elsewhere),
        }
        features = {"any": 1, name: 1, **common, **more}
        # No agreement elsewhere excuses another number, date or code.
        return Sign(kind, spans[0], spans[1], family, features, is_decisive=kind == "value")


def _is_in(word: Word, differences: Sequence[Difference], s: int) -> bool:
    sides = (difference.offsets_b if s else difference.offsets_a for difference in differences)
    return any(own and own[0][0] < word.span[1] and word.span[0] < own[-1][1] for own in sides)
