"""What every view of an alignment says, before it is laid out as text or as a picture."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from latalign.explanation.alignment import Alignment, Link, Term
from latalign.explanation.difference import Difference
from latalign.explanation.groups import plain_title
from latalign.explanation.numbers import decimals_for, decimals_of_scale, rounded_to_sum, signed
from latalign.explanation.words import Ends, Words, in_whole_words
from latalign.pairs.fields import RecordText

Section: TypeAlias = Literal["links", "unaligned words", "whole pair"]
SECTIONS: tuple[Section, ...] = ("links", "unaligned words", "whole pair")

NO_FIELD = "all fields together"
"""Where the terms of the whole pair go when points are summed by field."""


class Reason(NamedTuple):
    """A link or an unaligned word, in whole words; or a whole-pair term, or a group of those."""

    section: Section
    name: str
    points: float
    contribution: float = 0.0
    """What it adds to `raw`."""
    lead: float = 0.0
    """The contribution, less what it adds to the runner-up class if there is one."""
    a: tuple[int, ...] = ()
    b: tuple[int, ...] = ()
    words_a: str = ""
    words_b: str = ""
    features: Mapping[str, float] = {}
    """The lead split by feature."""
    field: str = ""

    @property
    def main_feature(self) -> str:
        """The feature that pushes hardest in the direction of the whole lead."""
        furthest = max if self.lead >= 0 else min
        return furthest(self.features, key=self.features.__getitem__, default="")

    def strongest_features(self) -> list[tuple[str, float]]:
        return sorted(self.features.items(), key=lambda feature: -abs(feature[1]))


class Account:
    """A prediction as a sum in the user's units, rounded so that the printed numbers add up.

    Probabilities are in percentage points.
    """

    def __init__(self, alignment: Alignment) -> None:
        of_class = alignment.probabilities is not None
        factor, self.unit = (100, "%") if of_class else (1, "")
        self.outcome = f"probability of {alignment.explained_class}" if of_class else "prediction"
        words = _word_reasons(alignment)
        found = words + _grouped_terms(alignment.terms)
        points = [factor * reason.points for reason in found]
        largest = max(map(abs, points[: len(words)]), default=0.0)
        least = 1 if of_class else decimals_of_scale(alignment.scale)
        self.decimals = min(max(least, decimals_for(largest, 2)), least + 2)
        self.baseline = round(factor * alignment.baseline, self.decimals)
        self.total = round(factor * alignment.baseline + sum(points), self.decimals)
        points = rounded_to_sum(points, self.total - self.baseline, self.decimals)
        rounded = (r._replace(points=p) for r, p in zip(found, points, strict=True))
        self.reasons = [r for r in rounded if r.points or r.section != "whole pair"]

        by_field = {name: factor * value for name, value in alignment.by_field().items()}
        rest = self.total - self.baseline - sum(by_field.values())
        sums = rounded_to_sum([*by_field.values(), rest], self.total - self.baseline, self.decimals)
        self.by_field = list(zip([*by_field, NO_FIELD], sums, strict=True)) if by_field else []

    @property
    def by_section(self) -> list[tuple[str, float]]:
        return [(s, sum(r.points for r in self.reasons if r.section == s)) for s in SECTIONS]

    def change(self, points: float) -> str:
        return signed(round(points, self.decimals), self.decimals) + self.unit

    def level(self, value: float) -> str:
        return f"{value or 0.0:.{self.decimals}f}{self.unit}"


def reasons(alignment: Alignment) -> list[Reason]:
    """Links in the order of the first text, then unaligned words, then every term by strength."""
    rival, terms = alignment.runner_up, []
    for index, term in enumerate(alignment.terms):
        lead = term.contribution - (rival.terms[index].contribution if rival else 0.0)
        terms.append(Reason("whole pair", term.name, term.points, term.contribution, lead))
    return _word_reasons(alignment) + sorted(terms, key=lambda term: -abs(term.lead))


def raw_sums(alignment: Alignment, found: list[Reason]) -> list[Reason]:
    """The contribution and the lead of the bias, of each section, and of them all."""
    rival = alignment.runner_up
    sums = [("bias", alignment.bias, alignment.bias - (rival.bias if rival else 0.0))]
    for section in SECTIONS:
        members = [reason for reason in found if reason.section == section]
        sums.append((section, sum(r.contribution for r in members), sum(r.lead for r in members)))
    sums.append(("raw score", alignment.raw, alignment.raw - (rival.raw if rival else 0.0)))
    return [Reason("whole pair", name, 0.0, adds, lead) for name, adds, lead in sums]


def strongest(found: Sequence[Reason]) -> list[Reason]:
    return sorted(found, key=lambda reason: -abs(reason.points))


def peak(found: Sequence[Reason]) -> float:
    return max((abs(reason.points) for reason in found), default=0.0)


def verdict(alignment: Alignment) -> str:
    """The prediction alone: "3.62" or "entailment"."""
    if alignment.probabilities is None and isinstance(alignment.prediction, float):
        return f"{alignment.prediction:.{decimals_of_scale(alignment.scale)}f}"
    return str(alignment.prediction)


def context(alignment: Alignment) -> str:
    """What gives the prediction its meaning: the scale, or its chance and that of other classes."""
    if alignment.probabilities is not None:
        chances = dict(alignment.probabilities)
        own = chances.pop(alignment.prediction)
        ranked = sorted(chances.items(), key=lambda item: -item[1])
        return f"{own:.1%}; " + ", ".join(f"{name}: {chance:.1%}" for name, chance in ranked[:3])
    if alignment.scale is not None:
        return f"on a scale of {alignment.scale[0]:g} to {alignment.scale[1]:g}"
    return ""


def field_of(alignment: Alignment, difference: Difference) -> str:
    """For records, the field in which it starts."""
    sides = (alignment.text_a, difference.offsets_a), (alignment.text_b, difference.offsets_b)
    found = (text.field_at(at[0][0]) for text, at in sides if at and isinstance(text, RecordText))
    return " ~ ".join(dict.fromkeys(found))


def words_of(alignment: Alignment) -> list[Words]:
    sides = (alignment.text_a, alignment.tokens_a), (alignment.text_b, alignment.tokens_b)
    return [Words(text, [token[1:] for token in tokens]) for text, tokens in sides]


def shorten(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[: characters - 1]}…"


def _grouped_terms(terms: Sequence[Term]) -> list[Reason]:
    sums: dict[str, float] = defaultdict(float)
    for term in terms:
        title = f"{term.field} as a whole" if term.field else plain_title(term.name, term.group)
        sums[title] += term.points
    return strongest([Reason("whole pair", title, points) for title, points in sums.items()])


def _word_reasons(alignment: Alignment) -> list[Reason]:
    texts, links, rival = words_of(alignment), alignment.links, alignment.runner_up
    found = [
        _link_reason(
            texts, ends, [links[k] for k in own], [rival.links[k] for k in own] if rival else []
        )
        for own, ends in in_whole_words(texts, [(link.a, link.b) for link in links])
    ]
    return sorted(found, key=lambda reason: (not reason.a, not reason.b, reason.a, reason.b))


def _link_reason(texts: list[Words], ends: Ends, links: list[Link], rivals: list[Link]) -> Reason:
    a, b = map(Words.written, texts, ends)
    features: dict[str, float] = defaultdict(float)
    for sign, some in ((1, links), (-1, rivals)):
        for link in some:
            for name, value in link.features.items():
                features[name] += sign * value
    contribution = sum(link.contribution for link in links)
    fields = (field for link in links for field in (link.field_a, link.field_b) if field)
    return Reason(
        section="links" if a and b else "unaligned words",
        name=f"{a} ~ {b}" if a and b else f"{a} (only in A)" if a else f"{b} (only in B)",
        points=sum(link.points for link in links),
        contribution=contribution,
        lead=contribution - sum(link.contribution for link in rivals),
        a=tuple(ends[0]),
        b=tuple(ends[1]),
        words_a=a,
        words_b=b,
        features=features,
        field=" ~ ".join(dict.fromkeys(fields)),
    )
