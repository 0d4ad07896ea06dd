"""Where each word of a claim would stand in the sources, and what stands there.

A place fits a word as far as the word's neighbours in the claim are near it. The word's *home* is
the best-fitting place that has it or its like. Its *rival* is the best-fitting other word of its
sort. A value from the wrong row has a home, but a rival that fits better.
"""

from typing import NamedTuple

import numpy as np

from latalign.alignment.workspace import Workspace
from latalign.arrays import Array, Record
from latalign.checking.stances import BIT
from latalign.checking.wordings import ALIKE, OTHERWISE, worded
from latalign.compiled import inlined, subroutine
from latalign.features.rows import has, larger
from latalign.reading import layouts as r
from latalign.text.values.value import CODE, PLAIN

HOME, RIVAL = 0, 1
REACH = 12
"""How many tokens on each side of a word are its neighbours."""

SLOT = np.dtype(
    [
        ("merit", np.float32),  # by which it was chosen; 0 if there is none
        ("likeness", np.float32),  # of a home, its similarity; of a rival, how like its sort is
        ("cosine", np.float32),
        ("near", np.float32),  # how well the word's neighbours stand beside it
        ("far", np.float32),  # how much of the claim its sentence has
        ("asked", np.float32),  # how much of the question
        ("continued", np.float32),  # how much of what came before the claim
        ("strangers", np.float32),  # how many of its own neighbours the claim lacks
        ("strange_context", np.float32),  # and how much of its row, record or heading
        ("used", np.float32),  # its highest similarity to any word of the claim
        ("worded", np.int32),  # how the table of wordings relates the two
        ("relations", np.int32),
        ("flags", np.int32),
        ("pair", np.int32),
        ("rank", np.int32),  # of that pair among the claim's candidates
        ("start", np.int32),  # its offsets there
        ("end", np.int32),
        ("token", np.int32),  # in the corpus of the pairs
        ("linked", np.bool_),  # whether the alignment links the two
        ("in_context", np.bool_),
        ("crossed", np.bool_),  # whether the claim is about another part of its sentence
    ]
)

_UNLIKE, _ROUNDING = 0.2, 0.25
_BORNE_OUT, _OTHER_BOUND, _SAME_FIGURE, _SAME_STANCE = 0.95, 0.9, 0.85, 0.8
_SAME_WORDING = 0.62
_NEAR_DECAY, _CLAIM_DECAY, _FAR_DECAY = 0.85, 0.7, 0.92
_FUNCTION_WIDTH, _BREAK_WIDTH, _VALUE_WIDTH = 0.3, 3.0, 2.5
_FROM_CONTEXT, _FROM_NEARBY = 0.85, 0.55
_OPPOSING = r.ANTONYM | r.CONTRARY | r.ALTERNATIVE | r.OTHER_LEVEL
_AGREEING = r.IDENTICAL | r.STEM | r.LEMMA | r.SAME_LEVEL | r.COMPOUND
_SYNONYMOUS = r.SYNONYM | r.DERIVED | r.SIMILAR
_RELATED = r.PARAPHRASE | r.INTERCHANGED | r.SHARED_SENSE | r.HYPERNYM
_KINDS = r.NOUN | r.VERB | r.MODIFIER
_TELLING = ~(BIT["with"] | BIT["done"] | BIT["stated"])


class Candidate(NamedTuple):
    """An aligned pair: a sentence of the source with n tokens, and a claim with m."""

    tokens: Array
    cells: Array
    stances: Array
    """By a token's `position`."""
    n: int
    m: int
    number: int
    rank: int
    own: int
    """How many of the n tokens are the sentence's context."""
    asked: float
    continued: float


class Room(NamedTuple):
    """Arrays to work in, a row for each token of the pair."""

    weights: Array
    nearby: Array
    """For the claim's tokens: how well the sentences round this one have them."""
    starts: Array
    ends: Array
    """Where it stands, on a line on which commas and values keep things far apart."""
    matched: Array
    """Its best match in the other text."""
    strangers: Array
    parts: Array
    """For the sentence's tokens: see `crossing`."""
    pulls: Array
    """For the claim's tokens: how much each counts as a neighbour of the word in hand."""
    matches: Array
    """(token of the sentence, token of the claim), flat: how well the one says the other."""
    nearness: Array
    """Likewise: how near the one has the other."""


def new_room(work: Workspace) -> Room:
    tokens, cells = len(work.tokens), len(work.cells)
    return Room(*np.zeros((8, tokens), np.float32), *np.zeros((2, cells), np.float32))


@subroutine
def _match(x: Record, y: Record, cell: Record, stances: Array) -> float:
    """How well the source's word x says what the claim's word y does."""
    of_x, of_y, relations = stances[x.position], stances[y.position], cell.relations
    if has(x.flags | y.flags, r.VALUE) and not has(relations, r.IDENTICAL):
        return _match_values(x, y, relations, of_x, of_y)
    if has(relations, _AGREEING):
        return float(cell.similarity)
    if of_x.own & of_y.own & _TELLING:
        return _SAME_STANCE
    wording, cosine = worded(of_x.meanings, of_y.meanings), larger(cell.cosine, 0.0)
    if has(relations, _OPPOSING) or of_x.own & of_y.opposed or wording == OTHERWISE:
        return 0.0
    if wording == ALIKE and not has(x.flags & y.flags, r.FUNCTION):
        return (0.3 * cosine + _SAME_WORDING) * (0.6 if has(x.flags | y.flags, r.FUNCTION) else 1)
    if has(relations, _SYNONYMOUS | _RELATED):
        return 0.4 * cosine + (0.55 if has(relations, _SYNONYMOUS) else 0.4)
    return larger(cosine - _UNLIKE, 0.0)


@subroutine
def _match_values(x: Record, y: Record, relations: int, of_x: Record, of_y: Record) -> float:
    """Values that differ in their bound, or in a unit left out, stand for the same amount."""
    if not has(x.flags & y.flags, r.VALUE):
        # As "a year" is to "year".
        no_figure = not (of_x.figure > 1 or of_y.figure > 1)
        same = of_x.stem == of_y.stem or worded(of_x.meanings, of_y.meanings) == ALIKE
        return _SAME_FIGURE * (no_figure and (same or has(relations, r.VAGUER)))
    vaguer, alike = has(relations, r.VAGUER), x.dimension == y.dimension != CODE
    # A value that the sentence has exactly is no rounding of another one there.
    rounds = not has(y.flags, r.MATCHED) and abs(x.value - y.value) <= _ROUNDING * abs(y.value)
    if has(y.flags, r.BORNE_OUT) and (vaguer or (alike and rounds)):
        return _BORNE_OUT
    # As ratios, 3/6 and 4/8 have one value.
    if alike and x.value == y.value and (of_x.figure == of_y.figure or of_x.bound != of_y.bound):
        return _OTHER_BOUND
    bare = (x.dimension == PLAIN) != (y.dimension == PLAIN)
    return _SAME_FIGURE * (vaguer or (bare and of_x.figure == of_y.figure))


@inlined
def _gap(room: Room, k: int, other: int) -> float:
    earlier, later = (other, k) if other < k else (k, other)
    return float(room.starts[later] - room.ends[earlier])


@inlined
def _nearness(gap: float) -> float:
    return float(0.2 + 0.8 * _NEAR_DECAY**gap)


@subroutine
def survey(pair: Candidate, room: Room) -> float:
    """Fill the room for `find_slots`, and say how much of the context the claim lacks."""
    n, m, place = pair.n, pair.m, 0.0
    for k in range(n + m):
        flags = pair.tokens[k].flags
        width = _FUNCTION_WIDTH if has(flags, r.FUNCTION) else 1.0
        width = _VALUE_WIDTH if has(flags, r.VALUE) else width
        room.starts[k], room.matched[k] = place, 0.0
        room.ends[k] = place = place + (_BREAK_WIDTH if has(flags, r.BREAK | r.CLAUSE) else width)
    for j in range(m):
        _spread(pair, room, j)
    lacking = total = 0.0
    for i in range(n):
        x, strangers = pair.tokens[i], 0.0
        for other in range(i - 4, i + 5):
            if other != i and pair.own <= other < n and pair.tokens[other].rank >= 0:
                lack = pair.tokens[other].importance * (1 - room.matched[other])
                strangers += lack * _CLAIM_DECAY ** _gap(room, i, other)
        room.strangers[i] = strangers
        if i < pair.own and x.rank >= 0:
            weight = x.importance * _FAR_DECAY ** (room.ends[pair.own - 1] - room.ends[i])
            lacking, total = lacking + weight * (1 - room.matched[i]), total + weight
    return lacking / (total + 0.1)


@subroutine
def _spread(pair: Candidate, room: Room, j: int) -> None:
    """Find where the sentence has the claim's token j, and how near that each of its tokens is."""
    n, m = pair.n, pair.m
    in_context = in_sentence = 0.0
    for i in range(n):
        match = _match(pair.tokens[i], pair.tokens[n + j], pair.cells[i * m + j], pair.stances)
        room.matches[i * m + j], room.matched[i] = match, larger(room.matched[i], match)
        if i < pair.own:
            in_context = larger(in_context, match)
        else:
            in_sentence = larger(in_sentence, match)
    nearby = _FROM_NEARBY * room.nearby[n + j]
    room.matched[n + j] = larger(larger(in_context, in_sentence), nearby)
    for i in range(n):
        across = larger(in_context, in_sentence) if i < pair.own else in_context
        room.nearness[i * m + j] = larger(_FROM_CONTEXT * across, 0.5 * nearby)
    for i in range(n):
        match = room.matches[i * m + j]
        for other in range(i - 2 * REACH, (i + 2 * REACH + 1) * (match > 0.05)):
            if other != i and 0 <= other < n:
                near = match * _nearness(_gap(room, i, other))
                room.nearness[other * m + j] = larger(room.nearness[other * m + j], near)


@subroutine
def _kinship(pair: Candidate, room: Room, i: int, j: int) -> float:
    """How far the source's token i is of the sort of the claim's token j, without being it."""
    x, y, cell = pair.tokens[i], pair.tokens[pair.n + j], pair.cells[i * pair.m + j]
    of_x, of_y = pair.stances[x.position], pair.stances[y.position]
    both, either = x.flags & y.flags, x.flags | y.flags
    if room.matches[i * pair.m + j] >= _SAME_STANCE - 0.01 or has(either, r.PUNCTUATION):
        return 0.0
    if has(both, r.VALUE):
        alike = has(cell.relations, r.COMPARABLE) or of_x.figure == of_y.figure
        return 1.0 if alike else 0.6 if x.dimension == PLAIN else 0.25
    if has(cell.relations, _OPPOSING) or of_x.own & of_y.opposed:
        return 1.0
    if worded(of_x.meanings, of_y.meanings) == OTHERWISE:
        return 0.5 if room.matched[i] > _SAME_FIGURE else 1.0
    if has(either, r.FUNCTION | r.NUMBER):
        return 0.0
    sort = 0.15 + 0.1 * has(both, _KINDS) + 0.2 * has(cell.relations, r.SIBLING)
    sort += 0.65 * (has(both, r.CAPITALISED) and has(either, r.NAME | r.PROPER))
    sort += larger(cell.cosine, 0.0)
    return float((sort if sort < 1 else 1.0) * (0.3 if room.matched[i] > _SAME_FIGURE else 1.0))


@subroutine
def find_slots(
    pair: Candidate, room: Room, strange_context: float, j: int, slots: Array, backing: Array
) -> None:
    """Keep in `slots` the home and the rival of the claim's token j, if this pair has better.

    `backing` has for each how much each of the word's neighbours speaks for that place.
    """
    n, m, y = pair.n, pair.m, pair.tokens[pair.n + j]
    found = total = near_total = 0.0
    for other in range(m):
        gap = _gap(room, n + j, n + other)
        weight = room.weights[n + other] * (other != j)
        found += weight * _FAR_DECAY**gap * room.matched[n + other]
        total += weight * _FAR_DECAY**gap
        room.pulls[n + other] = weight * _CLAIM_DECAY**gap
        near_total += room.pulls[n + other] * (abs(other - j) <= REACH)
    far = found / (total + 0.05)
    for i in range(n):
        x, cell = pair.tokens[i], pair.cells[i * m + j]
        likeness, kinship = room.matches[i * m + j], _kinship(pair, room, i, j)
        if likeness == 0 and kinship == 0:
            continue
        near = 0.0
        for other in range(j - REACH, j + REACH + 1):
            if 0 <= other < m:
                near += room.pulls[n + other] * room.nearness[i * m + other]
        near /= near_total + 0.05
        fit = 0.1 + near + 0.7 * far + 0.15 * (pair.asked + pair.continued)
        for role in range(2):
            slot, own = slots[role], likeness if role == HOME else kinship
            merit = fit * (own if role == HOME else 0.3 + 0.7 * own) * (own > 0)
            if merit <= slot.merit:
                continue
            slot.merit, slot.likeness, slot.cosine = merit, own, cell.cosine
            slot.near, slot.far, slot.used = near, far, room.matched[i]
            slot.asked, slot.continued = pair.asked, pair.continued
            slot.strangers, slot.strange_context = room.strangers[i], strange_context
            slot.relations, slot.flags = cell.relations, x.flags
            slot.pair, slot.rank, slot.token = pair.number, pair.rank, x.position
            slot.linked, slot.in_context = y.partner == i, i < pair.own
            of_x, of_y = pair.stances[x.position], pair.stances[y.position]
            slot.worded = worded(of_x.meanings, of_y.meanings)
            for other in range(j - REACH, j + REACH + 1):
                if 0 <= other < m and other != j:
                    # A neighbour gains nothing by standing nearer than it does in the claim.
                    gap = _gap(room, n + j, n + other)
                    backs = min(room.nearness[i * m + other], _nearness(gap))
                    weight = room.weights[n + other] * _FAR_DECAY**gap
                    backing[role, other - j + REACH] = weight * backs
