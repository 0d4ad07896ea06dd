"""Reads the reasons, the differences and the alignment of a pair off the sum that scored it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from latalign.arrays import Array
from latalign.explanation import difference
from latalign.explanation.alignment import Alignment, Link, Term, Token
from latalign.explanation.difference import Difference
from latalign.matching.records.comparer import Comparer
from latalign.matching.records.kinds import Kind
from latalign.matching.records.levels import AGREES, MISSING, NAMES, SAME
from latalign.pairs.dataset import Target
from latalign.pairs.fields import RecordText

BITS = 1 / math.log(2)
"""In a natural logarithm. People are shown bits, each of which doubles the odds."""
RELATIVES = "may be relatives or versions"

_MOST_IN_FAVOUR = 5
_DIFFERENCES: dict[Kind, difference.Kind] = {
    **dict.fromkeys(("given name", "family name"), "name"),
    **dict.fromkeys(("identifier", "model number", "phone", "code", "email"), "code"),
    "date": "date",
    "amount": "quantity",
}


@dataclass(frozen=True)
class FieldDifference(Difference):
    field: str = ""

    def __str__(self) -> str:
        return f"{self.field}: {self.words_a[0]} → {self.words_b[0]}"


class Weighed(NamedTuple):
    """One pair, with a level, two ends and a weight for each aspect."""

    a: RecordText
    b: RecordText
    levels: Sequence[int]
    ends: Array
    weights: Sequence[float]
    relatives: float
    prior: float

    @property
    def odds(self) -> float:
        return self.prior + sum(self.weights) + self.relatives

    @property
    def rate(self) -> float:
        """How much probability a unit of log odds is worth in this pair."""
        moved = self.odds - self.prior
        return float((expit(self.odds) - expit(self.prior)) / moved) if moved else 0.0


def in_bits(name: str, weight: float) -> str:
    """Nothing if it rounds to nothing."""
    return f"{name} ({BITS * weight:+.1f})" if abs(BITS * weight) >= 0.05 else ""


def reasons(names: Sequence[str], pair: Weighed) -> str:
    """The strongest links in favour, and all against."""
    links = sorted(zip(pair.weights, names, pair.levels, strict=True), reverse=True)
    shown = [link for k, link in enumerate(links) if k < _MOST_IN_FAVOUR or link[0] < 0]
    parts = [in_bits(f"{name}: {NAMES[level]}", weight) for weight, name, level in shown]
    return "; ".join(filter(None, [*parts, in_bits(RELATIVES, pair.relatives)]))


def differences(comparer: Comparer, pair: Weighed) -> tuple[Difference, ...]:
    """Each field that both records have and that is not the same, the conflicts first."""
    found: dict[int, tuple[Kind, bool]] = {}
    for (field, kind, *_), level in zip(comparer.aspects, pair.levels, strict=True):
        if level not in (MISSING, SAME) and (kind != "words" or field in found):
            first, conflict = found.get(field, (kind, False))
            found[field] = first, conflict or not AGREES[level]
    a, b = (_tokens(record) if found else {} for record in (pair.a, pair.b))
    return tuple(
        FieldDifference(
            _DIFFERENCES.get(kind, "replaced"),
            *_ends(a, field, b, field),
            bool(conflict),
            comparer.fields[field],
        )
        for field, (kind, conflict) in sorted(found.items(), key=lambda item: not item[1][1])
        if field in a and field in b
    )


def alignment(comparer: Comparer, pair: Weighed, target: Target) -> Alignment:
    """A field's value is one token."""
    same, rate = float(expit(pair.odds)), pair.rate
    a, b = _tokens(pair.a), _tokens(pair.b)
    features: dict[tuple[int, ...], dict[str, float]] = {}
    fields = np.array([aspect.field for aspect in comparer.aspects])[pair.ends].tolist()
    for ends, name, level, weight in zip(
        map(tuple, fields), comparer.names, pair.levels, pair.weights, strict=True
    ):
        if ends[0] in a or ends[1] in b:
            own = features.setdefault(ends, {})
            own |= {f"{name}: {NAMES[level]}": weight} if level != MISSING else {}
    links = tuple(
        Link(
            *_ends(a, first, b, second),
            contribution=sum(own.values()),
            features=own,
            field_a=comparer.fields[first] if first in a else None,
            field_b=comparer.fields[second] if second in b else None,
            points=rate * sum(own.values()),
        )
        for (first, second), own in features.items()
    )
    assert target.positive is not None
    yes, no = target.classes[target.positive], target.classes[1 - target.positive]
    return Alignment(
        *(pair.a, pair.b, tuple(a.values()), tuple(b.values())),
        prediction=yes if same >= (0.5 if target.threshold is None else target.threshold) else no,
        raw=pair.odds,
        bias=pair.prior,
        links=links,
        terms=(Term(RELATIVES, pair.relatives, points=rate * pair.relatives, group="fields"),),
        probabilities={no: 1 - same, yes: same},
        differences=differences(comparer, pair),
        fields=comparer.fields,
        baseline=float(expit(pair.prior)),
        explained_class=yes,
    )


def _tokens(record: RecordText) -> dict[int, Token]:
    """By field."""
    values = enumerate(zip(record.values, record.starts, strict=False))
    return {k: Token(value, start, start + len(value)) for k, (value, start) in values if value}


def _ends(
    a: dict[int, Token], first: int, b: dict[int, Token], second: int
) -> tuple[
    tuple[int, ...],
    tuple[int, ...],
    tuple[str, ...],
    tuple[str, ...],
    tuple[tuple[int, int], ...],
    tuple[tuple[int, int], ...],
]:
    """The indices, the words and the offsets of two fields' values."""
    ours, theirs = [first] * (first in a), [second] * (second in b)
    return (
        tuple(list(a).index(k) for k in ours),
        tuple(list(b).index(k) for k in theirs),
        tuple(a[k].text for k in ours),
        tuple(b[k].text for k in theirs),
        tuple((a[k].start, a[k].end) for k in ours),
        tuple((b[k].start, b[k].end) for k in theirs),
    )
