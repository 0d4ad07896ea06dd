"""A pair's reasons on one line, fit to show to whoever wrote the second text.

This runs for every row of `score --reasons` and `match`, so it keeps to plain tuples.
"""

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from latalign.english.grammar import ARTICLES
from latalign.english.words import STOP_WORDS, word_set
from latalign.explanation.alignment import Alignment
from latalign.explanation.breakdown import shorten
from latalign.explanation.difference import change
from latalign.explanation.numbers import decimals_for, decimals_of_scale, signed
from latalign.explanation.words import Span, may_have_split_words, runs, whole_words
from latalign.pairs.dataset import Label

Row: TypeAlias = tuple[int, int, int, int, float, str]
"""Where a link starts and ends in A and in B (0, 0 for nowhere), its points, and its label if
close reading has given it one: a kind of conflict, `CHANGED` or `SIMILAR`."""
CHANGED, SIMILAR, SWAPPED = "changed", "similar", "swapped"

_Entry: TypeAlias = tuple[str, str, float]
"""A label, a name and points."""
_SHARED, _MISSING, _EXTRA = "shared", "missing", "extra"
_NO_CONFLICT = frozenset(("", CHANGED, SIMILAR, _SHARED, _MISSING, _EXTRA))
_RANKS = {"": 0, SIMILAR: 1, CHANGED: 2}
"""Of the labels of one word's parts the highest counts, and a conflict is above all."""
_STRONGEST = 3
_WORDS_IN_A_PHRASE = 4
_LONGEST_NAME = 60
_ARTICLES = word_set(ARTICLES)


class Units(NamedTuple):
    """What a pair's points are points of."""

    scale: tuple[float, float] | None = None
    classes: int = 0
    explained_class: Label | None = None


def summary(alignment: Alignment) -> str:
    """The line of an alignment that has no labels from close reading."""
    rows = [_row(link.offsets_a, link.offsets_b, link.points, "") for link in alignment.links]
    units = Units(alignment.scale, len(alignment.probabilities or ()), alignment.explained_class)
    return summary_line((alignment.text_a, alignment.text_b), rows, alignment.by_field(), units)


def summary_line(
    texts: tuple[str, str], rows: Sequence[Row], by_field: Mapping[str, float], units: Units
) -> str:
    """As in "quantity: 5 mg → 5 g (-1.80); shared: daily (+0.91)", of `rows` in reading order."""
    if may_have_split_words(texts):
        rows = _in_whole_words(texts, rows)
    # Among three classes or more, a link's sign does not say whether its words are alike.
    directed = units.classes <= 2
    phrases = _phrases(texts, rows, STOP_WORDS, directed) or _phrases(texts, rows, (), directed)
    fields = sorted(by_field.items(), key=lambda field: -abs(field[1]))[:_STRONGEST]
    line = _listed([("by field", *field) for field in fields] + _strongest(texts, phrases), units)
    return line if directed or not line else f"why {units.explained_class}: {line}"


def _row(a: Sequence[Span], b: Sequence[Span], points: float, label: str) -> Row:
    (a0, a1), (b0, b1) = ((own[0][0], own[-1][1]) if own else (0, 0) for own in (a, b))
    return a0, a1, b0, b1, points, label


def _in_whole_words(texts: tuple[str, str], rows: Sequence[Row]) -> list[Row]:
    links = [([(a0, a1)] * (a1 > 0), [(b0, b1)] * (b1 > 0)) for a0, a1, b0, b1, _, _ in rows]
    joined = []
    for members, ends in whole_words(texts, links):
        if ends is links[members[0]]:
            joined.append(rows[members[0]])
            continue
        a, b = (runs(text, spans)[:1] for text, spans in zip(texts, ends, strict=True))
        label = max((rows[k][5] for k in members), key=lambda own: _RANKS.get(own, len(_RANKS)))
        joined.append(_row(a, b, sum(rows[k][4] for k in members), label))
    return joined


def _phrases(
    texts: tuple[str, str], rows: Sequence[Row], dull: Container[str], directed: bool
) -> list[Row]:
    """The words worth naming, labelled, and neighbours as one, such as "carbon dioxide"."""
    text_a, text_b = texts
    in_a = [_worth_naming(text_a[row[0] : row[1]]) for row in rows]
    in_b = [_worth_naming(text_b[row[2] : row[3]]) for row in rows]
    all_a, all_b = set(in_a), set(in_b)
    phrases: list[Row] = []
    words = 0
    for a, b, (a0, a1, b0, b1, points, label) in zip(in_a, in_b, rows, strict=True):
        if not points:
            continue
        if label not in _NO_CONFLICT and (label != SWAPPED or (a and a not in dull)):
            pass
        elif a and b and a != b:
            label = label or (SIMILAR if directed and points > 0 else CHANGED)
        elif not (a or b) or (a or b) in dull:
            continue
        elif a == b:
            label = _SHARED
        elif label == SIMILAR:
            # It is alone, but close reading found its sense: the "not" of "not clean" and "dirty".
            continue
        elif a and a not in all_b:
            label, b0, b1 = _MISSING, 0, 0
        elif b and b not in all_a:
            label, a0, a1 = _EXTRA, 0, 0
        else:
            # To a reader, a word that the other text has elsewhere is not missing.
            continue
        if phrases and phrases[-1][5] == label and words < _WORDS_IN_A_PHRASE:
            first_a, last_a, first_b, last_b, earlier, _ = phrases[-1]
            alike = earlier * points > 0
            if alike and _follows(text_a, last_a, a0, a1) and _follows(text_b, last_b, b0, b1):
                phrases[-1] = first_a, a1, first_b, b1, earlier + points, label
                words += 1
                continue
        phrases.append((a0, a1, b0, b1, points, label))
        words = 1
    return phrases


@lru_cache(maxsize=1 << 14)
def _worth_naming(words: str) -> str:
    """In lower case; or nothing, for an article or punctuation."""
    folded = words.casefold()
    if not folded or folded in _ARTICLES:
        return ""
    is_word = folded.isalnum() or any(c.isalnum() or c >= "\U0001f000" for c in folded)
    return folded if is_word else ""


def _follows(text: str, last_end: int, start: int, end: int) -> bool:
    """Whether both are nowhere, or only white space lies between them."""
    return end == last_end or (0 < last_end <= start and not text[last_end:start].strip())


def _strongest(texts: tuple[str, str], phrases: list[Row]) -> list[_Entry]:
    """The strongest few, the strongest objections and the strongest conflict; conflicts first."""
    sums: dict[tuple[str, str, str], tuple[str, str, str, float]] = {}
    for a0, a1, b0, b1, points, label in phrases:
        a, b = texts[0][a0:a1], texts[1][b0:b1]
        earlier = sums.get(key := (label, a.casefold(), b.casefold()))
        sums[key] = (*earlier[:3], earlier[3] + points) if earlier else (label, a, b, points)
    conflicts: list[_Entry] = []
    others: list[_Entry] = []
    objections = 0
    for rank, (label, a, b, points) in enumerate(sorted(sums.values(), key=lambda e: -abs(e[3]))):
        objections += points < 0
        listed = others if label in _NO_CONFLICT else conflicts
        if rank < _STRONGEST or (points < 0 and objections <= _STRONGEST) or not listed:
            listed.append((label, _name(label, a, b), points))
    return conflicts + others


def _name(label: str, a: str, b: str) -> str:
    if label in (_SHARED, _MISSING, _EXTRA, SWAPPED):
        name = a or b
    else:
        name = f"{a} ~ {b}" if label == SIMILAR else change(a, b)
    return shorten(" ".join(name.split()), _LONGEST_NAME)


def _listed(entries: list[_Entry], units: Units) -> str:
    """Each label once, with its names and their points. What rounds to nothing is left out."""
    factor, unit = (100, "%") if units.classes else (1, "")
    least = 0 if units.classes else decimals_of_scale(units.scale)
    largest = max([abs(entry[2]) for entry in entries], default=0.0)
    decimals = min(max(least, decimals_for(factor * largest, 2)), least + 2)
    listed: dict[str, list[str]] = {}
    for label, name, points in entries:
        if round(factor * points, decimals):
            number = signed(factor * points, decimals)
            listed.setdefault(label, []).append(f"{name} ({number}{unit})")
    return "; ".join([f"{label}: {', '.join(names)}" for label, names in listed.items()])
