"""Gathers the differences that scoring marked on single links into those that a person reads."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from latalign.alignment.assignment import NULL
from latalign.arrays import Array
from latalign.english.words import NEGATIONS, STOP_WORDS
from latalign.explanation.difference import Difference, Kind
from latalign.explanation.table import Table
from latalign.explanation.words import Ends, Words
from latalign.reading import layouts as r
from latalign.text.forms import normalize

KINDS: dict[int, Kind] = {
    r.DENIED: "negation",
    r.OPPOSED: "opposite",
    r.QUALIFIED: "modality",
    r.OTHER_QUANTITY: "quantity",
    r.OTHER_DATE: "date",
    r.OTHER_CODE: "code",
    r.OTHER_NAME: "name",
    r.SWAPPED: "roles",
    r.OTHER_MEMBER: "replaced",
    r.REPLACED: "replaced",
}
_GROWING = (r.OTHER_NAME, r.OTHER_MEMBER, r.REPLACED)
"""These take in the words left over beside them, as in "returned" and "handed back"."""
_LONGEST_SWAP_SHOWN_WHOLE = 12


class _Marked(NamedTuple):
    """The links' ends: those in the first text in order, and then those in the second."""

    places: Sequence[tuple[int, Sequence[int]]]
    """For each: which text it is in, and its tokens there."""
    partners: Sequence[int]
    marks: Sequence[int]


def gather(table: Table, only_conflicts: bool = False) -> tuple[Difference, ...]:
    """The conflicts first, and otherwise in the order of the texts."""
    marks = table.marks or [_mark_by_words(table.texts, link) for link in table.links]
    last = r.OTHER_MEMBER if only_conflicts else r.LEFT_OVER
    if not any(r.DENIED <= mark <= last for mark in marks):
        return ()
    links = enumerate(table.links)
    ends = sorted((s, link[s][0], k) for k, link in links for s in (0, 1) if link[s])
    numbers = {(side, k): number for number, (side, _, k) in enumerate(ends)}
    pair = _Marked(
        [(side, table.links[k][side]) for side, _, k in ends],
        [numbers.get((1 - side, k), NULL) for side, _, k in ends],
        [marks[k] for _, _, k in ends],
    )
    found = [_difference(table.texts, pair, *group) for group in _groups(pair) if group[0] <= last]
    return tuple(sorted(found, key=lambda each: (not each.conflict, each.a or each.b, not each.a)))


def conflicting(corpus: r.Corpus, marks: Array) -> Array:
    """For each pair, whether any of its differences is a conflict, given each token's mark."""
    conflicts = np.cumsum(np.r_[0, (marks >= r.DENIED) & (marks <= r.OTHER_MEMBER)])
    return np.asarray(np.diff(conflicts[corpus.first])[corpus.sides].any(axis=1))


def _mark_by_words(texts: Sequence[Words], link: Ends) -> int:
    """For a model that does not read closely: whether words differ, with little idea of how."""
    a, b = ([normalize(texts[side][k,]) for k in link[side]] for side in (0, 1))
    telling = {w for w in a + b if w not in STOP_WORDS and any(map(str.isalnum, w))}
    if a == b or not telling:
        return r.NO_DIFFERENCE
    return r.REPLACED if a and b else r.DENIED if telling & {*NEGATIONS, "n't"} else r.LEFT_OVER


def _groups(pair: _Marked) -> Iterator[tuple[int, list[int]]]:
    """Each difference's mark and tokens."""
    places, partners, marks = pair
    marked = [(k, mark) for k, mark in enumerate(marks) if mark in KINDS]
    if swapped := [k for k, mark in marked if mark == r.SWAPPED]:
        yield r.SWAPPED, swapped
    gaps = _gaps(pair)
    grown: dict[int, tuple[int, list[int]]] = {}
    for k, mark in marked:
        if mark == r.SWAPPED or NULL < partners[k] < k:
            continue
        # A negation that both texts have denies another word only because the words have swapped.
        if swapped and mark == r.DENIED and swapped[0] < k < partners[k] < swapped[-1]:
            continue
        members = [k] if partners[k] == NULL else [k, partners[k]]
        if mark in _GROWING and (last := grown.get(k - 1)) and partners[k] - 1 in last[1]:
            mark, members = min(mark, last[0]), grown.pop(k - 1)[1] + members
        if mark in _GROWING:
            for end in members[-2:]:
                members += _take_beside(gaps, places[end][0], end)
        grown[k] = mark, members
    yield from grown.values()
    # NULL, being -1, finds itself.
    ends = [*partners, NULL]
    for (side, before, after), own in gaps.items():
        # The other text's gap between the same links holds what stands in this one's place.
        theirs = gaps.get((1 - side, ends[before], ends[after]), [])
        if own:
            yield r.REPLACED if theirs else r.LEFT_OVER, own + theirs
        theirs.clear()


def _gaps(pair: _Marked) -> dict[tuple[int, ...], list[int]]:
    """The words left over, by their text and the linked tokens before and after them."""
    gaps: dict[tuple[int, ...], list[int]] = {}
    in_a = bisect_left(pair.places, 1, key=itemgetter(0))
    for side, own in enumerate((range(in_a), range(in_a, len(pair.places)))):
        before, partners, marks = NULL, pair.partners, pair.marks
        run: list[int] = []
        for k in own:
            if partners[k] != NULL:
                if run:
                    gaps[side, before, k], run = run, []
                before = k
            elif marks[k] == r.LEFT_OVER:
                run.append(k)
        if run:
            gaps[side, before, NULL] = run
    return gaps


def _take_beside(gaps: dict[tuple[int, ...], list[int]], text: int, k: int) -> list[int]:
    taken = []
    for (side, *ends), run in gaps.items():
        if side == text and k in ends and run and 1 in (run[0] - k, k - run[-1]):
            taken += run
            run.clear()
    return taken


def _difference(texts: Sequence[Words], pair: _Marked, mark: int, members: list[int]) -> Difference:
    if mark == r.DENIED and len(members) == 1:
        members = members + _denied_word(texts, pair, members[0])
    tokens, words, offsets = [], [], []
    for side, text in enumerate(texts):
        own = text.whole(t for k in members if pair.places[k][0] == side for t in pair.places[k][1])
        # The small words between them belong to the difference too.
        if own and (mark != r.SWAPPED or own[-1] - own[0] < _LONGEST_SWAP_SHOWN_WHOLE):
            own = tuple(range(own[0], own[-1] + 1))
        tokens.append(own)
        words.append(tuple(text[k,] for k in own))
        offsets.append(tuple(text.spans[k] for k in own))
    kind = KINDS.get(mark) or ("dropped" if tokens[0] else "added")
    (a, b), (words_a, words_b), (offsets_a, offsets_b) = tokens, words, offsets
    return Difference(kind, a, b, words_a, words_b, offsets_a, offsets_b, mark <= r.OTHER_MEMBER)


def _denied_word(texts: Sequence[Words], pair: _Marked, negation: int) -> list[int]:
    """The word that a negation is part of, as in "isn't" or "non-stop", and that word's partner."""
    side, covered = pair.places[negation]
    text, last = texts[side], covered[-1]
    host = text.whole(covered)[0]
    if last + 2 < len(text.spans) and text[last, last + 2] == f"{text[last,]}-{text[last + 2,]}":
        host = last + 2
    for k, (own_side, place) in enumerate(pair.places):
        if own_side == side and host in place and k != negation:
            return [k] if pair.partners[k] == NULL else [k, pair.partners[k]]
    return []
