"""Finds a value or a name that a claim takes from the wrong part of one sentence.

"Kayaks cost £18 and canoes £25" has every word of "Canoes cost £18", and close together. So the
sentence is cut into parts, each with one of the two amounts, and the claim's other words choose.
"""

from latalign.arrays import Record
from latalign.checking.slots import Candidate, Room
from latalign.compiled import subroutine
from latalign.features.rows import has
from latalign.reading import layouts as r
from latalign.text.values.value import PLAIN

_SAID, _REACH = 0.84, 4
_SAID_BESIDE, _LACKED_BESIDE = 1, 2


@subroutine
def is_crossed(pair: Candidate, room: Room, home: int, j: int) -> bool:
    """Whether the claim speaks for another part than `home`'s, which has its token j."""
    if home < pair.own or room.matches[home * pair.m + j] < _SAID:
        return False
    part, has_one = 1, False
    for i in range(pair.n):
        if has_one and has(pair.tokens[i].flags, r.BREAK | r.CLAUSE | r.MUTUAL):
            part, has_one = part + 1, False
        room.parts[i] = part * (i >= pair.own)
        has_one |= i == home or (i >= pair.own and _are_rivals(pair.tokens[i], pair.tokens[home]))
    for rival in range(pair.own, pair.n):
        apart = room.parts[rival] != room.parts[home] and room.matched[rival] < _SAID
        if apart and _are_rivals(pair.tokens[rival], pair.tokens[home]):
            against = held = False
            for step in (-1, 1):
                ours = _beside(pair, room, home, rival, step)
                theirs = _beside(pair, room, rival, home, step)
                # What the first part says may hold for a later one too, which need not repeat it.
                lacks = has(ours, _LACKED_BESIDE) and (home < rival or ours == _LACKED_BESIDE)
                against |= theirs == _SAID_BESIDE and lacks
                held |= has(ours, _SAID_BESIDE) and has(theirs, _LACKED_BESIDE)
            if against and not held:
                return True
    return False


@subroutine
def _are_rivals(x: Record, y: Record) -> bool:
    if has(x.flags | y.flags, r.VALUE):
        # The later of two amounts may leave out its unit.
        bare = (x if x.position > y.position else y).dimension == PLAIN
        alike = x.dimension == y.dimension or (bare and has(x.flags & y.flags, r.VALUE))
        return bool(alike and x.identity != y.identity)
    return has(x.flags & y.flags, r.PROPER) and x.key != y.key


@subroutine
def _beside(pair: Candidate, room: Room, one: int, other: int, step: int) -> int:
    """Whether the claim says or lacks the words on a side of `one` that `other`'s part has not."""
    found, i, words = 0, one + step, 0
    while pair.own <= i < pair.n and room.parts[i] == room.parts[one] and words < _REACH:
        x, shared = pair.tokens[i], False
        for k in range(pair.n):
            theirs = room.parts[k] == room.parts[other] or k < pair.own
            shared |= theirs and pair.tokens[k].stem == x.stem
        if (x.rank >= 0 or x.scales != 0) and not shared:
            found |= _SAID_BESIDE if room.matched[i] > _SAID else _LACKED_BESIDE
        i, words = i + step, words + (x.rank >= 0)
    return found
