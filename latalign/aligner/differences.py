"""Gathers the differences that scoring marked on single tokens into those that a person reads."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Pairs
from latalign.explanation.alignment import Token
from latalign.explanation.difference import Difference, Kind
from latalign.explanation.words import whole_word
from latalign.learning.workspace import Ledger
from latalign.reading import records as r
from latalign.reading.reader import Reading
from latalign.solvers.assignment import NULL
from latalign.text.forms import normalize
from latalign.text.wordlists import NEGATIONS, STOP_WORDS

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
    found = [_difference(tokens, pair, *group) for group in _groups(pair)]
    return tuple(sorted(found, key=lambda each: (not each.conflict, each.a or each.b, not each.a)))


def from_ledger(
    pairs: Pairs, reading: Reading, ledger: Ledger, closely: bool
) -> list[tuple[Difference, ...]]:
    """Those of many pairs. If they were read `closely`, those that do not differ cost nothing."""
    scan, corpus, covers = reading.scan, reading.corpus, reading.covers
    if covers is None:
        covers = np.arange(len(corpus.ids)).repeat(2).reshape(-1, 2)
    wanted = np.ones(len(pairs), bool)
    if closely:
        wanted = _any_marked(reading, ledger.differences >= r.DENIED)
    found: list[tuple[Difference, ...]] = [()] * len(pairs)
    first, written = corpus.first.tolist(), scan.first.tolist()
    for index in np.flatnonzero(wanted).tolist():
        texts, tokens = (index, len(pairs) + index), []
        for number, text in zip(texts, (pairs.a[index], pairs.b[index]), strict=True):
            spans = scan.spans[written[number] : written[number + 1]].tolist()
            tokens.append([Token(text[start:end], start, end) for start, end, _ in spans])
        scored = np.concatenate([np.arange(first[text], first[text + 1]) for text in texts])
        places = [
            (side, range(start - written[text], last - written[text] + 1))
            for side, text in enumerate(texts)
            for start, last in covers[first[text] : first[text + 1]].tolist()
        ]
        ends = ledger.partners[scored]
        partners = np.where(ends == NULL, NULL, scored.searchsorted(ends)).tolist()
        if closely:
            marked = Marked(places, partners, ledger.differences[scored].tolist())
            found[index] = gather((tokens[0], tokens[1]), marked)
            continue
        links = [
            ((), own) if side else (own, () if partner == NULL else places[partner][1])
            for (side, own), partner in zip(places, partners, strict=True)
            if not side or partner == NULL
        ]
        found[index] = from_links((tokens[0], tokens[1]), links)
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
    links: Sequence[tuple[Sequence[int], Sequence[int]]],
) -> tuple[Difference, ...]:
    """For a model that does not read closely: the words that differ, with little idea of how."""
    ends = []
    for number, link in enumerate(links):
        a, b = ([normalize(tokens[side][k].text) for k in link[side]] for side in (0, 1))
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
    return gather(tokens, Marked(places, partners, [mark for *_, mark in ends]))


def _turned(pair: Marked) -> Marked:
    """With the first text's tokens first: a symmetric model may have taken them the other way."""
    count, ahead = len(pair.places), sum(side for side, _ in pair.places)
    partners = [k if k == NULL else (k - ahead) % count for k in pair.partners]
    columns: tuple[Any, ...] = pair.places, partners, pair.marks
    return Marked(*([*column[ahead:], *column[:ahead]] for column in columns))


def _groups(pair: Marked) -> Iterator[tuple[int, list[int]]]:
    """Each difference's mark and tokens."""
    places, partners, marks = pair
    if swapped := [k for k, mark in enumerate(marks) if mark == r.SWAPPED]:
        yield r.SWAPPED, swapped
    gaps = _gaps(pair)
    grown: dict[int, tuple[int, list[int]]] = {}
    for k, mark in enumerate(marks):
        if mark not in KINDS or mark == r.SWAPPED or NULL < partners[k] < k:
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
    for (side, before, after), own in gaps.items():
        # The other text's gap between the same links holds what stands in this one's place.
        ends = (partners[k] if k != NULL else NULL for k in (before, after))
        theirs = gaps.get((1 - side, *ends), [])
        if own:
            yield r.REPLACED if theirs else r.LEFT_OVER, own + theirs
        theirs.clear()


def _gaps(pair: Marked) -> dict[tuple[int, ...], list[int]]:
    """The words left over, by their text and the linked tokens before and after them."""
    gaps: dict[tuple[int, ...], list[int]] = {}
    for side in (0, 1):
        before = NULL
        run: list[int] = []
        for k in (*(k for k, place in enumerate(pair.places) if place[0] == side), NULL):
            if k == NULL or pair.partners[k] != NULL:
                if run:
                    gaps[side, before, k] = run
                before, run = k, []
            elif pair.marks[k] == r.LEFT_OVER:
                run.append(k)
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
    tokens: tuple[Sequence[Token], Sequence[Token]], pair: Marked, mark: int, members: list[int]
) -> Difference:
    if mark == r.DENIED and len(members) == 1:
        members = members + _denied_word(tokens, pair, members[0])
    indices: tuple[list[int], list[int]] = [], []
    for side, covered in (pair.places[k] for k in members):
        indices[side].extend(covered)
    a, b = (_whole_words(tokens[side], indices[side], mark != r.SWAPPED) for side in (0, 1))
    return Difference(
        kind=KINDS.get(mark) or ("dropped" if a else "added"),
        a=a,
        b=b,
        words_a=tuple(tokens[0][k].text for k in a),
        words_b=tuple(tokens[1][k].text for k in b),
        offsets_a=tuple(tokens[0][k][1:] for k in a),
        offsets_b=tuple(tokens[1][k][1:] for k in b),
        conflict=mark <= r.OTHER_MEMBER,
    )


def _denied_word(
    tokens: tuple[Sequence[Token], Sequence[Token]], pair: Marked, negation: int
) -> list[int]:
    """The word that a negation is part of, as in "isn't" or "non-stop", and that word's partner."""
    side, covered = pair.places[negation]
    own, host = tokens[side], whole_word(tokens[side], covered[0])[0]
    after = own[covered[-1] : covered[-1] + 3]
    if len(after) == 3 and after[1].text == "-" and after[2].start - after[0].end == 1:
        host = covered[-1] + 2
    for k, (text, place) in enumerate(pair.places):
        if text == side and host in place and k != negation:
            return [k] if pair.partners[k] == NULL else [k, pair.partners[k]]
    return []


def _whole_words(tokens: Sequence[Token], indices: list[int], fill: bool) -> tuple[int, ...]:
    """With the small words between them, and both parts of "won't"."""
    if not indices:
        return ()
    first, last = whole_word(tokens, min(indices))[0], whole_word(tokens, max(indices))[-1]
    if fill or last - first < 12:
        return tuple(range(first, last + 1))
    return tuple(sorted({k for index in indices for k in whole_word(tokens, index)}))
