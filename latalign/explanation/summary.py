"""A pair's reasons on one line, fit to show to whoever wrote the second text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from latalign.data.dataset import Label
from latalign.explanation.alignment import Alignment
from latalign.explanation.breakdown import shorten
from latalign.explanation.difference import Difference
from latalign.explanation.numbers import decimals_for, decimals_of_scale, signed
from latalign.explanation.words import Ends, whole_words, written
from latalign.text.wordlists import STOP_WORDS

_STRONGEST = 3
_WORDS_IN_A_PHRASE = 4
_LONGEST_NAME = 60
_ARTICLES = frozenset(("a", "an", "the"))
_WORD = re.compile(r"\w+")
_JOINTS = {"changed": "→", "similar": "~"}


class Units(NamedTuple):
    """What a pair's points are points of."""

    scale: tuple[float, float] | None = None
    classes: int = 0
    explained_class: Label | None = None

    @property
    def has_direction(self) -> bool:
        """Whether more points mean more of one thing, whatever is predicted."""
        return self.classes <= 2


class _Mention(NamedTuple):
    label: str
    ends: Ends
    points: float
    words: int = 1


def summary(alignment: Alignment) -> str:
    """The conflicts, and the few words that matter most: "shared: tea (+0.91); missing: …"."""
    return summary_line(
        (alignment.text_a, alignment.text_b),
        [(link.offsets_a, link.offsets_b) for link in alignment.links],
        [link.points for link in alignment.links],
        alignment.differences,
        alignment.by_field(),
        Units(alignment.scale, len(alignment.probabilities or ()), alignment.explained_class),
    )


def summary_line(
    texts: tuple[str, str],
    links: Sequence[Ends],
    points: Sequence[float],
    differences: Sequence[Difference],
    by_field: Mapping[str, float],
    units: Units,
) -> str:
    """Given each link's ends and points."""
    conflicts = [found for found in differences if found.conflict][:_STRONGEST]
    named_a = {span for found in conflicts for span in found.offsets_a}
    named_b = {span for found in conflicts for span in found.offsets_b}
    words = [
        (ends, sum([points[k] for k in members]))
        for members, ends in whole_words(texts, links)
        if not (conflicts and any(_overlaps(links[k], named_a, named_b) for k in members))
    ]
    mentions = list(_mentions(texts, words, STOP_WORDS, units))
    if not mentions and not conflicts:
        mentions = list(_mentions(texts, words, frozenset(), units))
    fields = sorted(by_field.items(), key=lambda field: -abs(field[1]))[:_STRONGEST]
    entries = [("by field", *field) for field in fields] + _strongest(texts, mentions)
    parts = [shorten(str(found), 2 * _LONGEST_NAME) for found in conflicts]
    line = "; ".join(parts + _listed(entries, units))
    return line if units.has_direction or not line else f"why {units.explained_class}: {line}"


def _overlaps(ends: Ends, *named: set[tuple[int, int]]) -> bool:
    return any(
        start < last and first < end
        for own, others in zip(ends, named, strict=True)
        for start, end in own
        for first, last in others
    )


def _mentions(
    texts: tuple[str, str], words: list[tuple[Ends, float]], dull: frozenset[str], units: Units
) -> Iterator[_Mention]:
    in_a, in_b = (set(_WORD.findall(text.casefold())) for text in texts)
    for (spans_a, spans_b), points in words:
        a, b = _worth_naming(written(texts[0], spans_a)), _worth_naming(written(texts[1], spans_b))
        if not points:
            continue
        if a and b and a != b:
            label = "similar" if points > 0 and units.has_direction else "changed"
            yield _Mention(label, (spans_a, spans_b), points)
        elif not (a or b) or (a or b) in dull:
            continue
        elif a == b:
            yield _Mention("shared", (spans_a, spans_b), points)
        # A word that the other text has somewhere is not missing to a reader, only repeated.
        elif a and a not in in_b:
            yield _Mention("missing", (spans_a, ()), points)
        elif b and b not in in_a:
            yield _Mention("extra", ((), spans_b), points)


def _worth_naming(words: str) -> str:
    """In lower case; or nothing, for an article or punctuation."""
    folded = words.casefold()
    is_word = folded.isalnum() or any(c.isalnum() or c >= "\U0001f000" for c in folded)
    return folded if is_word and folded not in _ARTICLES else ""


def _strongest(texts: tuple[str, str], mentions: list[_Mention]) -> list[tuple[str, str, float]]:
    """The strongest phrases, and beyond those the strongest that count against the pair."""
    sums: dict[tuple[str, str], tuple[str, str, float]] = {}
    for label, (a, b), points, _ in _phrases(texts, mentions):
        name = written(texts[0], a) or written(texts[1], b)
        if label in _JOINTS:
            name += f" {_JOINTS[label]} {written(texts[1], b)}"
        _, name, earlier = sums.get(key := (label, name.casefold()), (label, name, 0.0))
        sums[key] = label, name, earlier + points
    ranked = sorted(sums.values(), key=lambda entry: -abs(entry[2]))
    objections = [entry for entry in ranked if entry[2] < 0][:_STRONGEST]
    return [entry for k, entry in enumerate(ranked) if k < _STRONGEST or entry in objections]


def _phrases(texts: tuple[str, str], mentions: list[_Mention]) -> list[_Mention]:
    """Neighbours that are alike as one, such as "carbon dioxide"."""
    phrases: list[_Mention] = []
    for mention in sorted(mentions, key=lambda m: (m.label, min(m.ends[0] or m.ends[1]))):
        if phrases and _continues(texts, last := phrases[-1], mention):
            a, b = ([*x, *y] for x, y in zip(last.ends, mention.ends, strict=True))
            phrases[-1] = _Mention(last.label, (a, b), last.points + mention.points, last.words + 1)
        else:
            phrases.append(mention)
    return phrases


def _continues(texts: tuple[str, str], phrase: _Mention, word: _Mention) -> bool:
    if phrase.label != word.label or phrase.points * word.points < 0:
        return False
    return phrase.words < _WORDS_IN_A_PHRASE and all(
        not x or (max(x) < min(y) and not text[max(x)[1] : min(y)[0]].strip())
        for text, x, y in zip(texts, phrase.ends, word.ends, strict=True)
    )


def _listed(entries: list[tuple[str, str, float]], units: Units) -> list[str]:
    """Each label once, with its names and their points. What rounds to nothing is left out."""
    factor, unit, least = (
        (100, "%", 0) if units.classes else (1, "", decimals_of_scale(units.scale))
    )
    largest = max((abs(points) for *_, points in entries), default=0.0)
    decimals = min(max(least, decimals_for(factor * largest, 2)), least + 2)
    listed: dict[str, list[str]] = {}
    for label, name, points in entries:
        if round(factor * points, decimals):
            number = signed(factor * points, decimals) + unit
            listed.setdefault(label, []).append(f"{shorten(name, _LONGEST_NAME)} ({number})")
    return [f"{label}: {', '.join(names)}" for label, names in listed.items()]
