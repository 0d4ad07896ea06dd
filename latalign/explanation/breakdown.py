"""What every view of an alignment says, before it is laid out as text or as a picture."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from latalign.explanation.alignment import Alignment, Link

Section: TypeAlias = Literal["links", "unaligned words", "whole pair"]
SECTIONS: tuple[Section, ...] = ("links", "unaligned words", "whole pair")

_WORDS_IN_A_SUMMARY = 3
_LONGEST_NAME_IN_A_SUMMARY = 60


class Reason(NamedTuple):
    """A link, an unaligned word or a whole-pair term."""

    section: Section
    name: str
    a: tuple[int, ...]
    b: tuple[int, ...]
    words_a: str
    words_b: str
    contribution: float
    """What it adds to `raw`."""
    effect: float
    """The contribution, less what it adds to the runner-up class if there is one."""
    features: Mapping[str, float]
    """The effect split by feature."""

    @property
    def main_feature(self) -> str:
        """The feature that pushes hardest in the direction of the whole effect."""
        furthest = max if self.effect >= 0 else min
        return furthest(self.features, key=self.features.__getitem__, default="")

    def strongest_features(self) -> list[tuple[str, float]]:
        return sorted(self.features.items(), key=lambda feature: -abs(feature[1]))


class Subtotal(NamedTuple):
    name: str
    contribution: float
    effect: float


def reasons(alignment: Alignment) -> list[Reason]:
    """Links in the order of the first text, then unaligned words, then terms by strength."""
    rival = alignment.runner_up
    words = [
        _link_reason(alignment, link, rival.links[index] if rival else None)
        for index, link in enumerate(alignment.links)
    ]
    words.sort(key=lambda reason: (not reason.a, not reason.b, reason.a, reason.b))
    terms = []
    for index, term in enumerate(alignment.terms):
        effect = term.contribution - (rival.terms[index].contribution if rival else 0.0)
        terms.append(Reason("whole pair", term.name, (), (), "", "", term.contribution, effect, {}))
    return words + strongest(terms)


def strongest(found: list[Reason]) -> list[Reason]:
    return sorted(found, key=lambda reason: -abs(reason.effect))


def subtotals(alignment: Alignment, found: list[Reason]) -> list[Subtotal]:
    """The bias and each section's sum, which add up to `total`."""
    rival_bias = alignment.runner_up.bias if alignment.runner_up else 0.0
    sums = [Subtotal("bias", alignment.bias, alignment.bias - rival_bias)]
    for section in SECTIONS:
        members = [reason for reason in found if reason.section == section]
        contribution = sum(reason.contribution for reason in members)
        sums.append(Subtotal(section, contribution, sum(reason.effect for reason in members)))
    return sums


def total(alignment: Alignment) -> Subtotal:
    rival_raw = alignment.runner_up.raw if alignment.runner_up else 0.0
    return Subtotal("raw score", alignment.raw, alignment.raw - rival_raw)


def verdict(alignment: Alignment) -> str:
    """The prediction alone: "3.62" or "entailment"."""
    if alignment.probabilities is None and isinstance(alignment.prediction, float):
        low, high = alignment.scale or (0.0, 1.0)
        return f"{alignment.prediction:.{decimals_for(high - low, 3)}f}"
    return str(alignment.prediction)


def context(alignment: Alignment) -> str:
    """What gives the prediction its meaning: the scale, or the likeliest classes."""
    if alignment.probabilities is not None:
        ranked = sorted(alignment.probabilities.items(), key=lambda item: -item[1])
        return ", ".join(f"{name} {probability:.1%}" for name, probability in ranked[:4])
    if alignment.scale is not None:
        return f"on a scale of {alignment.scale[0]:g} to {alignment.scale[1]:g}"
    return ""


def summary(alignment: Alignment) -> str:
    """The few words that matter most, on one line."""
    words = [reason for reason in reasons(alignment) if reason.a or reason.b]
    chosen = (words[index] for index in worth_naming([reason.effect for reason in words]))
    named = [(reason.words_a, reason.words_b, reason.effect) for reason in chosen]
    return summary_line(named, alignment.prediction if alignment.runner_up else None)


def worth_naming(effects: Sequence[float]) -> list[int]:
    """The indices of the strongest effects, with the strongest objection among them."""
    ranked = sorted(range(len(effects)), key=lambda index: -abs(effects[index]))
    chosen = ranked[:_WORDS_IN_A_SUMMARY]
    objection = next((index for index in ranked if effects[index] < 0), None)
    return chosen if objection is None or objection in chosen else [*chosen, objection]


def summary_line(named: Sequence[tuple[str, str, float]], predicted_class: object | None) -> str:
    """Given each link's words in A, words in B and effect."""
    decimals = decimals_for(max((abs(effect) for _, _, effect in named), default=0.0), 2)
    line = "; ".join(
        f"{shorten(_name(a, b), _LONGEST_NAME_IN_A_SUMMARY)} {signed(effect, decimals)}"
        for a, b, effect in named
    )
    return line if predicted_class is None or not line else f"why {predicted_class}: {line}"


def peak(found: list[Reason]) -> float:
    return max((abs(reason.effect) for reason in found), default=0.0)


def decimals_for(size: float, digits: int) -> int:
    """The decimals that show `digits` significant digits of a number of this size."""
    if not 0 < size < math.inf:
        return digits
    return min(6, max(0, digits - 1 - math.floor(math.log10(size))))


def signed(value: float, decimals: int) -> str:
    return f"{value or 0.0:+.{decimals}f}"


def shorten(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[: characters - 1]}…"


def _link_reason(alignment: Alignment, link: Link, rival: Link | None) -> Reason:
    words_a = as_written(alignment.text_a, link.words_a, link.offsets_a)
    words_b = as_written(alignment.text_b, link.words_b, link.offsets_b)
    section: Section = "links" if link.a and link.b else "unaligned words"
    name = _name(words_a, words_b)
    effect, features = link.contribution, link.features
    if rival is not None:
        effect -= rival.contribution
        features = {
            feature: features.get(feature, 0.0) - rival.features.get(feature, 0.0)
            for feature in {**features, **rival.features}
        }
    return Reason(
        section, name, link.a, link.b, words_a, words_b, link.contribution, effect, features
    )


def _name(words_a: str, words_b: str) -> str:
    if words_a and words_b:
        return f"{words_a} ~ {words_b}"
    return f"{words_a} (only in A)" if words_a else f"{words_b} (only in B)"


def as_written(text: str, words: Sequence[str], offsets: Sequence[tuple[int, int]]) -> str:
    """A phrase with spaces only where the text has them, so "is" and "n't" read "isn't"."""
    if len(words) < 2:
        return "".join(words)
    written = text[offsets[0][0] : offsets[-1][1]].split()
    return " ".join(written if "".join(written) == "".join(words) else words)
