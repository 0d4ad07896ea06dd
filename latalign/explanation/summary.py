"""A pair's reasons on one line, fit to show to whoever wrote the second text.

This runs for every row of `score --reasons` and `match`, so it keeps to plain tuples.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from latalign.english.grammar import ARTICLES
from latalign.english.words import STOP_WORDS, word_set
from latalign.explanation.breakdown import shorten
from latalign.explanation.difference import change
from latalign.explanation.gathering import KINDS
from latalign.explanation.numbers import decimals_for, decimals_of_scale, signed
from latalign.explanation.table import Table, reading_order
from latalign.explanation.words import Words, in_whole_words, runs
from latalign.pairs.dataset import Target
from latalign.reading import layouts as r

_Row: TypeAlias = tuple[Sequence[int], Sequence[int], float, str]
"""A run of tokens in each text, their points, and their label if they have one yet."""
_Entry: TypeAlias = tuple[str, str, float]
"""A label, a name and points."""

_CHANGED, _SIMILAR, _SWAPPED = "changed", "similar", "swapped"
_SHARED, _MISSING, _EXTRA = "shared", "missing", "extra"
_LABELS: dict[int, str] = {**KINDS, r.SWAPPED: _SWAPPED}
_LABELS |= dict.fromkeys((r.LEFT_OVER, r.OTHER_MEMBER, r.REPLACED), _CHANGED)
"""By the mark that close reading leaves on a link. With any other, the words are similar."""
_NO_CONFLICT = frozenset(("", _CHANGED, _SIMILAR, _SHARED, _MISSING, _EXTRA))
_RANKS = {"": 0, _SIMILAR: 1, _CHANGED: 2}
"""Of the labels of one word's parts the highest counts, and a conflict is above all."""
_STRONGEST = 3
_WORDS_IN_A_PHRASE = 4
_LONGEST_NAME = 60
_ARTICLES = word_set(ARTICLES)


def summary(
    table: Table, points: Sequence[float], by_field: Mapping[str | None, float], target: Target
) -> str:
    """As in "quantity: 5 mg → 5 g (-1.80); shared: daily (+0.91)", given each link's `points`."""
    texts, rows = table.texts, list(_rows(table, points))
    # Among three classes or more, a link's sign does not say whether its words are alike.
    directed = len(target.classes) <= 2
    phrases = _phrases(texts, rows, STOP_WORDS, directed) or _phrases(texts, rows, (), directed)
    fields = sorted(by_field.items(), key=lambda field: -abs(field[1]))[:_STRONGEST]
    entries = [("by field", str(name), value) for name, value in fields]
    return _listed(entries + _strongest(texts, phrases), target)


def _rows(table: Table, points: Sequence[float]) -> Iterator[_Row]:
    """In reading order, and in whole words."""
    labels = [_LABELS.get(mark, _SIMILAR) for mark in table.marks or ()] or [""] * len(points)
    rows = sorted(zip(table.links, points, labels, strict=True), key=lambda x: reading_order(x[0]))
    if not any(text.split for text in table.texts):
        yield from ((a, b, value, label) for (a, b), value, label in rows)
        return
    for members, (a, b) in in_whole_words(table.texts, [row[0] for row in rows]):
        label = max((rows[k][2] for k in members), key=lambda own: _RANKS.get(own, len(_RANKS)))
        yield a and runs(a)[0], b and runs(b)[0], sum(rows[k][1] for k in members), label


def _phrases(
    texts: tuple[Words, Words], rows: Sequence[_Row], dull: Container[str], directed: bool
) -> list[_Row]:
    """The words worth naming, labelled, and neighbours as one, such as "carbon dioxide"."""
    in_a = [_worth_naming(texts[0][row[0]]) for row in rows]
    in_b = [_worth_naming(texts[1][row[1]]) for row in rows]
    all_a, all_b = set(in_a), set(in_b)
    phrases: list[_Row] = []
    words = 0
    for a, b, (run_a, run_b, points, label) in zip(in_a, in_b, rows, strict=True):
        if not points:
            continue
        if label not in _NO_CONFLICT and (label != _SWAPPED or (a and a not in dull)):
            pass
        elif a and b and a != b:
            label = label or (_SIMILAR if directed and points > 0 else _CHANGED)
        elif not (a or b) or (a or b) in dull:
            continue
        elif a == b:
            label = _SHARED
        elif label == _SIMILAR:
            # It is alone, but close reading found its sense: the "not" of "not clean" and "dirty".
            continue
        elif a and a not in all_b:
            label, run_b = _MISSING, ()
        elif b and b not in all_a:
            label, run_a = _EXTRA, ()
        else:
            # To a reader, a word that the other text has elsewhere is not missing.
            continue
        if phrases and phrases[-1][3] == label and words < _WORDS_IN_A_PHRASE:
            last_a, last_b, earlier, _ = phrases[-1]
            if earlier * points > 0 and _follows(last_a, run_a) and _follows(last_b, run_b):
                phrases[-1] = [*last_a, *run_a], [*last_b, *run_b], earlier + points, label
                words += 1
                continue
        phrases.append((run_a, run_b, points, label))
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


def _follows(earlier: Sequence[int], later: Sequence[int]) -> bool:
    return later[0] == earlier[-1] + 1 if earlier and later else not (earlier or later)


def _strongest(texts: tuple[Words, Words], phrases: list[_Row]) -> list[_Entry]:
    """The strongest few, the strongest objections and the strongest conflict; conflicts first."""
    sums: dict[tuple[str, str, str], tuple[str, str, str, float]] = {}
    for run_a, run_b, points, label in phrases:
        a, b = texts[0][run_a], texts[1][run_b]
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
    if label in (_SHARED, _MISSING, _EXTRA, _SWAPPED):
        name = a or b
    else:
        name = f"{a} ~ {b}" if label == _SIMILAR else change(a, b)
    return shorten(" ".join(name.split()), _LONGEST_NAME)


def _listed(entries: list[_Entry], target: Target) -> str:
    """Each label once, with its names and their points. What rounds to nothing is left out."""
    factor, unit = (100, "%") if target.classes else (1, "")
    least = 0 if target.classes else decimals_of_scale(target.scale)
    largest = max([abs(entry[2]) for entry in entries], default=0.0)
    decimals = min(max(least, decimals_for(factor * largest, 2)), least + 2)
    listed: dict[str, list[str]] = {}
    for label, name, points in entries:
        if round(factor * points, decimals):
            number = signed(factor * points, decimals)
            listed.setdefault(label, []).append(f"{name} ({number}{unit})")
    return "; ".join([f"{label}: {', '.join(names)}" for label, names in listed.items()])
