"""Gathers the differences that scoring marked on single tokens into those that a person reads."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from latalign.alignment.assignment import NULL
from latalign.alignment.workspace import Ledger
from latalign.arrays import Array
from latalign.english.words import NEGATIONS, STOP_WORDS
from latalign.explanation.alignment import Token
from latalign.explanation.difference import Difference, Kind
from latalign.explanation.words import Span, Written, whole_word
from latalign.pairs.dataset import Pairs
from latalign.reading import layouts as r
from latalign.reading.reader import Reading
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

_Links: TypeAlias = Sequence[tuple[Sequence[int], Sequence[int]]]


class Marked(NamedTuple):
    """A pair as it was scored: the tokens of one text, and then those of the other."""

    places: Sequence[tuple[int, range]]
    """For each: which text it is in, and the tokens as written that it covers."""
    partners: Sequence[int]
    marks: Sequence[int]


def gather(tokens: tuple[Sequence[Token], Sequence[Token]], pair: Marked) -> tuple[Difference, ...]:
    """The conflicts first, and otherwise in the order of the texts."""
    if pair.places and pair.places[0][0] == 1:
        pair = _turned(pair)
    return _gather([Written([t.text for t in own], [t[1:] for t in own]) for own in tokens], pair)


def _gather(texts: Sequence[Written], pair: Marked) -> tuple[Difference, ...]:
    found = [_difference(texts, pair, *group) for group in _groups(pair)]
    return tuple(sorted(found, key=lambda each: (not each.conflict, each.a or each.b, not each.a)))


def from_ledger(
    pairs: Pairs, reading: Reading, ledger: Ledger, closely: bool
) -> list[tuple[Difference, ...]]:
    """Those of many pairs. If they were read `closely`, those that do not differ cost nothing."""
    scan, corpus, count = reading.scan, reading.corpus, len(pairs)
    wanted = np.ones(count, bool)
    if closely:
        wanted = _any_marked(reading, ledger.differences >= r.DENIED)
    sizes = np.diff(corpus.first)
    owners, numbers = np.repeat(np.arange(2 * count), sizes), np.arange(len(corpus.ids))
    covers = np.c_[numbers, numbers] if reading.covers is None else reading.covers
    # Each token's side, the tokens as written that it covers, and its partner's place in the pair.
    columns = np.c_[owners >= count, covers - scan.first[owners, None] + [0, 1], ledger.differences]
    in_pair = numbers - corpus.first[owners] + (owners >= count) * sizes[owners % count]
    columns = np.c_[columns, np.append(in_pair, NULL)[ledger.partners]].T

    found: list[tuple[Difference, ...]] = [()] * count
    first, written, spans = corpus.first.tolist(), scan.first.tolist(), scan.spans[["start", "end"]]
    for index in np.flatnonzero(wanted).tolist():
        texts, scored = [], []
        for number, text in ((index, pairs.a[index]), (count + index, pairs.b[index])):
            own = spans[written[number] : written[number + 1]].tolist()
            texts.append(Written([text[start:end] for start, end in own], own))
            scored.append(columns[:, first[number] : first[number + 1]])
        sides, starts, stops, marks, partners = np.concatenate(scored, axis=1).tolist()
        places = list(zip(sides, map(range, starts, stops), strict=True))
        if closely:
            found[index] = _gather(texts, Marked(places, partners, marks))
            continue
        links = [
            ((), covered) if side else (covered, () if partner == NULL else places[partner][1])
            for (side, covered), partner in zip(places, partners, strict=True)
            if not side or partner == NULL
        ]
        found[index] = _gather(texts, _marked_by_words([text.words for text in texts], links))
    return found


def conflicting(reading: Reading, ledger: Ledger) -> Array:
    """For each pair, whether any of its differences is a conflict."""
    marks = ledger.differences
    return _any_marked(reading, (marks >= r.DENIED) & (marks <= r.OTHER_MEMBER))


def _any_marked(reading: Reading, marked: Array) -> Array:
    counts = np.diff(np.concatenate([[0], np.cumsum(marked)])[reading.corpus.first])
    return np.asarray(counts[reading.corpus.sides].any(axis=1))


def from_links(
    tokens: tuple[Sequence[Token], Sequence[Token]],
    links: _Links,
) -> tuple[Difference, ...]:
    """For a model that does not read closely: the words that differ, with little idea of how."""
    return gather(tokens, _marked_by_words([[t.text for t in own] for own in tokens], links))


def _marked_by_words(words: Sequence[Sequence[str]], links: _Links) -> Marked:
    ends = []
    for number, link in enumerate(links):
        a, b = ([normalize(words[side][k]) for k in link[side]] for side in (0, 1))
        telling = [w for w in a + b if w not in STOP_WORDS and any(map(str.isalnum, w))]
        mark = r.NO_DIFFERENCE if a == b or not telling else r.REPLACED if a and b else r.LEFT_OVER
        if mark == r.LEFT_OVER and {*telling} & {*NEGATIONS, "n't"}:
            mark = r.DENIED
        for side, own in enumerate(link):
            ends += [(side, own[0], own[-1], number, mark)] if own else []
    ends.sort()
    numbered = {(side, number): k for k, (side, _, _, number, _) in enumerate(ends)}
    places = [(side, range(first, last + 1)) for side, first, last, _, _ in ends]
    partners = [numbered.get((1 - side, number), NULL) for side, _, _, number, _ in ends]
    return Marked(places, partners, [mark for *_, mark in ends])


def _turned(pair: Marked) -> Marked:
    """With the first text's tokens first: a symmetric model may have taken them the other way."""
    count, ahead = len(pair.places), sum(side for side, _ in pair.places)
    partners = [k if k == NULL else (k - ahead) % count for k in pair.partners]
    columns: tuple[Any, ...] = pair.places, partners, pair.marks
    return Marked(*([*column[ahead:], *column[:ahead]] for column in columns))


def _groups(pair: Marked) -> Iterator[tuple[int, list[int]]]:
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
                members += _take_beside(gaps, places, end)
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


def _gaps(pair: Marked) -> dict[tuple[int, ...], list[int]]:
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


def _take_beside(
    gaps: dict[tuple[int, ...], list[int]], places: Sequence[tuple[int, range]], k: int
) -> list[int]:
    taken = []
    for (side, *ends), run in gaps.items():
        if side == places[k][0] and k in ends and run and 1 in (run[0] - k, k - run[-1]):
            taken += run
            run.clear()
    return taken


def _difference(
    texts: Sequence[Written], pair: Marked, mark: int, members: list[int]
) -> Difference:
    if mark == r.DENIED and len(members) == 1:
        members = members + _denied_word(texts, pair, members[0])
    indices: tuple[list[int], list[int]] = [], []
    for k in members:
        side, covered = pair.places[k]
        indices[side].extend(covered)
    a, words_a, offsets_a = _whole_words(texts[0], indices[0], mark != r.SWAPPED)
    b, words_b, offsets_b = _whole_words(texts[1], indices[1], mark != r.SWAPPED)
    kind = KINDS.get(mark) or ("dropped" if a else "added")
    return Difference(kind, a, b, words_a, words_b, offsets_a, offsets_b, mark <= r.OTHER_MEMBER)


def _denied_word(texts: Sequence[Written], pair: Marked, negation: int) -> list[int]:
    """The word that a negation is part of, as in "isn't" or "non-stop", and that word's partner."""
    side, covered = pair.places[negation]
    (words, spans), last = texts[side], covered[-1]
    host = whole_word(texts[side], covered[0])[0]
    if (
        last + 2 < len(words)
        and words[last + 1] == "-"
        and spans[last + 2][0] - spans[last][1] == 1
    ):
        host = last + 2
    for k, (text, place) in enumerate(pair.places):
        if text == side and host in place and k != negation:
            return [k] if pair.partners[k] == NULL else [k, pair.partners[k]]
    return []


def _whole_words(
    text: Written, indices: list[int], fill: bool
) -> tuple[tuple[int, ...], tuple[str, ...], tuple[Span, ...]]:
    """With the small words between them, and both parts of "won't"; and how they are written."""
    if not indices:
        return (), (), ()
    first, end = whole_word(text, min(indices)).start, whole_word(text, max(indices)).stop
    if fill or end - first <= 12:
        return tuple(range(first, end)), tuple(text.words[first:end]), tuple(text.spans[first:end])
    kept = sorted({k for index in indices for k in whole_word(text, index)})
    return tuple(kept), tuple(text.words[k] for k in kept), tuple(text.spans[k] for k in kept)
