"""A pair's reasons on one line, fit to show to whoever wrote the second text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from latalign.explanation.alignment import Alignment
from latalign.explanation.breakdown import shorten
from latalign.explanation.numbers import decimals_for, signed
from latalign.explanation.words import Ends, whole_words, written
from latalign.text.wordlists import STOP_WORDS

_STRONGEST = 3
_LONGEST_NAME = 60
_ARTICLES = frozenset(("a", "an", "the"))


class _Mention(NamedTuple):
    label: str
    ends: Ends
    points: float


def summary(alignment: Alignment) -> str:
    """The few words that matter most: "shared: tea (+0.91); missing: green (-0.40)"."""
    return summary_line(
        (alignment.text_a, alignment.text_b),
        [(link.offsets_a, link.offsets_b) for link in alignment.links],
        [link.points for link in alignment.links],
        None if alignment.probabilities is None else alignment.prediction,
    )


def summary_line(
    texts: tuple[str, str], links: Sequence[Ends], points: Sequence[float], predicted: object | None
) -> str:
    """Given each link's ends and points, and for a classifier the `predicted` class."""
    words = [
        (sum([points[k] for k in members]), ends) for members, ends in whole_words(texts, links)
    ]
    words.sort(key=lambda word: (-abs(word[0]), word[1][0][:1] or word[1][1][:1]))
    chosen = list(_chosen(texts, words, STOP_WORDS)) or list(_chosen(texts, words, frozenset()))
    factor, unit = (1, "") if predicted is None else (100, "%")
    mentions = sorted(_phrases(texts, chosen), key=lambda mention: -abs(mention.points))
    decimals = decimals_for(factor * abs(mentions[0].points), 2) if mentions else 0
    listed: dict[str, list[str]] = {}
    for label, (a, b), value in mentions:
        if round(factor * value, decimals):
            name = written(texts[0], a) or written(texts[1], b)
            name += f" → {written(texts[1], b)}" if label == "changed" else ""
            number = signed(factor * value, decimals) + unit
            listed.setdefault(label, []).append(f"{shorten(name, _LONGEST_NAME)} ({number})")
    line = "; ".join(f"{label}: {', '.join(names)}" for label, names in listed.items())
    return line if predicted is None or not line else f"why {predicted}: {line}"


def _chosen(
    texts: tuple[str, str], ranked: list[tuple[float, Ends]], dull: frozenset[str]
) -> Iterator[_Mention]:
    """The strongest words, and beyond those the strongest that count against the pair."""
    count = objections = 0
    for points, ends in ranked:
        if not points or (count >= _STRONGEST and (points > 0 or objections >= _STRONGEST)):
            continue
        a, b = (_worth_naming(written(texts[side], ends[side])) for side in (0, 1))
        if a and b and a != b:
            yield _Mention("changed", ends, points)
        elif (a or b) and (a or b) not in dull:
            label = "shared" if a == b else "missing" if a else "extra"
            yield _Mention(label, (ends[0] if a else (), ends[1] if b else ()), points)
        else:
            continue
        count, objections = count + 1, objections + (points < 0)


def _worth_naming(words: str) -> str:
    """In lower case; or nothing, for an article or punctuation."""
    folded = words.casefold()
    is_word = folded.isalnum() or any(c.isalnum() or c >= "\U0001f000" for c in folded)
    return folded if is_word and folded not in _ARTICLES else ""


def _phrases(texts: tuple[str, str], mentions: list[_Mention]) -> list[_Mention]:
    """Neighbours that are alike as one, such as "carbon dioxide"."""
    phrases: list[_Mention] = []
    for mention in sorted(mentions, key=lambda m: (m.label, min(m.ends[0] or m.ends[1]))):
        last = phrases[-1] if phrases else None
        if last and last.label == mention.label and last.points * mention.points > 0:
            sides = list(zip(texts, last.ends, mention.ends, strict=True))
            if all(
                not x or (max(x) < min(y) and not t[max(x)[1] : min(y)[0]].strip())
                for t, x, y in sides
            ):
                a, b = ([*x, *y] for _, x, y in sides)
                phrases[-1] = _Mention(last.label, (a, b), last.points + mention.points)
                continue
        phrases.append(mention)
    return phrases
