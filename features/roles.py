"""Finds words that have exchanged their roles, given the links and with no parser.

The linked words fall into blocks that keep their order. Where A M B has become B M A, then A and B
have each other's place, and that changes the meaning unless the pivot M says otherwise.
"""

from latalign.compiled import subroutine
from latalign.features.rows import has
from latalign.reading import layouts as r
from latalign.reading.layouts import Pair

_NONE = -1
_LONGEST_PHRASE = 6
_UNORDERED = r.ARTICLE | r.BE | r.PUNCTUATION
_ALIKE = r.IDENTICAL | r.SAME_LEVEL | r.ANTONYM


@subroutine
def _chain(pair: Pair, first: int, end: int) -> int:
    """Chain a text's linked words that tell of its order, and return the first."""
    last = head = _NONE
    between = 0
    for k in range(first, end):
        x = pair.tokens[k]
        x.previous = x.following = _NONE
        counts = x.partner >= 0
        if counts:
            y = pair.tokens[x.partner]
            i, j = (k, x.partner) if k < pair.n else (x.partner, k)
            alike = has(pair.cells[i * pair.m + j - pair.n].relations, _ALIKE)
            counts = not has(x.flags | y.flags, _UNORDERED if alike else r.FUNCTION)
        if not counts:
            between |= x.flags
            continue
        x.previous, x.before, between = last, between, 0
        if last == _NONE:
            head = k
        else:
            pair.tokens[last].following = k
        last = k
    return head


@subroutine
def _block_end(pair: Pair, k: int) -> int:
    """The last word of the first text's block that k is in."""
    while True:
        after = pair.tokens[k].following
        if after < 0 or pair.tokens[pair.tokens[k].partner].following != pair.tokens[after].partner:
            return int(k)
        k = after


@subroutine
def _mark(pair: Pair, first: int, last: int, move: int) -> None:
    for k in range(first, last + 1):
        x = pair.tokens[k]
        if x.partner >= 0 and (x.rank >= 0 or first == last):
            y = pair.tokens[x.partner]
            x.move = y.move = move
            if move == r.EXCHANGED and x.difference != r.CANCELLED:
                x.difference = y.difference = r.SWAPPED


@subroutine
def _unshared(pair: Pair, k: int, last: int) -> int:
    """The flags of the words that only one text has inside a block."""
    flags = 0
    while k != last:
        k = pair.tokens[k].following
        flags |= pair.tokens[k].before ^ pair.tokens[pair.tokens[k].partner].before
    return flags


@subroutine
def _judge_exchange(pair: Pair, a: int, a_end: int, b: int, b_end: int) -> int:
    tokens = pair.tokens
    start, end = tokens[a_end].following, tokens[b].previous
    # What lies between A and M, M and B, and in the other text B and M, M and A.
    left, right = tokens[start].before, tokens[b].before
    other_left, other_right = tokens[tokens[start].partner].before, tokens[tokens[a].partner].before
    # A whole clause has no role: it has only passed the "she said" beside it.
    is_long = a_end - a >= _LONGEST_PHRASE or b_end - b >= _LONGEST_PHRASE
    if is_long and has(left | right | other_left | other_right, r.BREAK):
        return r.DISPLACED
    opens = has(tokens[start].flags | left, r.MUTUAL | r.BREAK)
    if opens and has(tokens[end].flags | right, r.MUTUAL | r.BREAK):
        return (
            r.CONJUNCTS if has(tokens[start].flags | tokens[end].flags, r.MUTUAL) else r.EXCHANGED
        )
    if has(right ^ other_right | _unshared(pair, a, a_end) | _unshared(pair, b, b_end), r.PASSIVE):
        return r.BY_PASSIVE
    keeps_marker = has(tokens[a].flags, r.PREPOSITION) and a < a_end
    keeps_marker |= has(tokens[b].flags, r.PREPOSITION) and b < b_end
    keeps_marker |= has(tokens[start].flags ^ tokens[tokens[start].partner].flags, r.TRAILING)
    if keeps_marker or (left ^ other_left | right ^ other_right) & (r.BREAK | r.PREPOSITION):
        return r.DISPLACED
    for k in range(start, end + 1):
        # A before B is B after A.
        if tokens[k].difference == r.OPPOSED:
            tokens[k].difference = tokens[tokens[k].partner].difference = r.CANCELLED
            return r.BY_PASSIVE
    return r.EXCHANGED


@subroutine
def _mark_changed_voice(pair: Pair, k: int) -> None:
    """The dog bit the man, and the dog was bitten by the man."""
    x = pair.tokens[k]
    y = pair.tokens[x.partner]
    if x.previous >= 0 and has(x.before ^ y.before, r.PASSIVE):
        verb = pair.tokens[x.previous]
        theirs = pair.tokens[verb.partner]
        passive, active = (verb, theirs) if has(x.before, r.PASSIVE) else (theirs, verb)
        in_place = verb.previous >= 0 and theirs.previous == pair.tokens[verb.previous].partner
        changed = passive.key != active.key or not has(active.before, r.BE)
        changed &= not has((y if has(x.before, r.PASSIVE) else x).before, r.PREPOSITION)
        if in_place and changed and y.previous == verb.partner and has(passive.before, r.BE):
            _mark(pair, verb.previous, verb.previous, r.EXCHANGED)
            _mark(pair, k, k, r.EXCHANGED)


@subroutine
def mark_roles(pair: Pair) -> None:
    tokens, moved = pair.tokens, has(pair.a.flags ^ pair.b.flags, r.PASSIVE)
    for k in range(pair.n):
        moved |= tokens[k].crossed & (tokens[k].partner >= 0)
    if not moved:
        return
    a, first_in_b = _chain(pair, 0, pair.n), _chain(pair, pair.n, pair.n + pair.m)
    for k in range(pair.n * has(pair.a.flags ^ pair.b.flags, r.PASSIVE)):
        if tokens[k].previous >= 0:
            _mark_changed_voice(pair, k)
    while a >= 0:
        a_end, before = _block_end(pair, a), tokens[a].previous
        # B is what follows, in the other text, the word that A follows here.
        rival = tokens[tokens[before].partner].following if before >= 0 else first_in_b
        b, start = tokens[rival].partner if rival >= 0 else _NONE, tokens[a_end].following
        if b > a_end and tokens[a].move == 0:
            b_end, move = _block_end(pair, b), r.ROTATED
            if (
                b > start
                and tokens[tokens[a].partner].previous == tokens[tokens[b].previous].partner
            ):
                move = r.DISPLACED
                if tokens[tokens[b_end].partner].following == tokens[start].partner:
                    move = _judge_exchange(pair, a, a_end, b, b_end)
            _mark(pair, a, a_end, move)
            _mark(pair, b, b_end, move)
        a = start
