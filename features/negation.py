"""Which negations change what the other text says, given the links."""

from latalign.compiled import subroutine
from latalign.features.rows import has
from latalign.reading import layouts as r
from latalign.reading.layouts import Pair
from latalign.reading.terms import OBLIGATION, POSSIBILITY

_LONGEST_SCOPE = 5


@subroutine
def _mark_scope(pair: Pair, negation: int, first: int, end: int) -> None:
    """The next few words of its clause; for "sugar-free" or "it does not", the word before."""
    k, count = negation + 1, 0
    trailing = has(pair.tokens[negation].flags, r.TRAILING)
    while k < end and count < _LONGEST_SCOPE and not trailing:
        x = pair.tokens[k]
        if has(x.flags, r.BREAK | r.NEGATION) or (count > 0 and has(x.flags, r.CLAUSE)):
            break
        if x.rank >= 0 or x.scales != 0:
            x.scope, count = negation, count + 1
        k += 1
    k = negation - 1
    while count == 0 and k >= first and not has(pair.tokens[k].flags, r.BREAK):
        pair.tokens[k].scope, count = negation, pair.tokens[k].rank >= 0 or not trailing
        k -= 1


@subroutine
def _weigh(pair: Pair, negation: int, first: int, end: int) -> int:
    """What a negation amounts to. Against an opposite, the two cancel: "not clean", "dirty"."""
    own, shared = pair.tokens[negation], False
    for k in range(first, end):
        x = pair.tokens[k]
        if x.scope != negation or x.partner < 0:
            continue
        y = pair.tokens[x.partner]
        if y.scope >= 0 and own.partner == y.scope:
            return r.NO_DIFFERENCE
        if y.scope >= 0 and not _answered(pair, y.scope) and not _answered(pair, negation):
            return r.CANCELLED
        # "Not all" may be "some", but only if that is the first word that it denies.
        undoes = r.DENIED <= x.difference <= (r.OPPOSED if shared else r.QUALIFIED)
        if undoes and y.scope < 0 and not _answered(pair, negation):
            x.difference = y.difference = r.CANCELLED
            return r.CANCELLED
        shared |= x.rank >= 0 or x.difference == r.NO_DIFFERENCE
    if _answered(pair, negation):
        return r.DENIED if shared and not _scopes_overlap(pair, negation) else r.NO_DIFFERENCE
    return r.DENIED if shared else r.LEFT_OVER


@subroutine
def _answered(pair: Pair, negation: int) -> bool:
    """Whether it is linked to a negation of the other text."""
    partner = pair.tokens[negation].partner
    return partner >= 0 and has(pair.tokens[partner].flags, r.NEGATION)


@subroutine
def _scopes_overlap(pair: Pair, negation: int) -> bool:
    """Or may do: its partner denies nothing that this text affirms."""
    for k in range(pair.n + pair.m):
        y = pair.tokens[k]
        if y.scope == pair.tokens[negation].partner and y.partner >= 0 and y.rank >= 0:
            return bool(pair.tokens[y.partner].scope >= 0)
    return True


@subroutine
def _settle(pair: Pair, negation: int, difference: int) -> None:
    """Both ends of a link have one difference."""
    x = pair.tokens[negation]
    if x.partner >= 0:
        y = pair.tokens[x.partner]
        if x.partner < negation and _answered(pair, negation) and y.difference == r.DENIED:
            difference = r.DENIED
        difference = y.difference = r.REPLACED if difference == r.LEFT_OVER else difference
    x.difference = difference
    if difference == r.NO_DIFFERENCE or difference == r.CANCELLED:
        # "Cannot", "not able to" and "fails to" say much the same.
        for k in range(negation - (negation > 0), negation + 2):
            if k < pair.n + pair.m and pair.tokens[k].difference == r.LEFT_OVER:
                pair.tokens[k].difference *= not has(pair.tokens[k].levels, POSSIBILITY)
    # "May not be open" is "must be closed".
    modal = pair.tokens[negation - (negation > 0)]
    if difference == r.CANCELLED and modal.difference == r.QUALIFIED:
        other = pair.tokens[modal.partner]
        if has(modal.levels, POSSIBILITY) and has(other.levels, OBLIGATION) and other.scope < 0:
            modal.difference = other.difference = r.NO_DIFFERENCE


@subroutine
def mark_negations(pair: Pair) -> None:
    for marking in (True, False):
        for k in range(pair.n + pair.m):
            if has(pair.tokens[k].flags, r.NEGATION):
                first, end = (0, pair.n) if k < pair.n else (pair.n, pair.n + pair.m)
                if marking:
                    _mark_scope(pair, k, first, end)
                else:
                    _settle(pair, k, _weigh(pair, k, first, end))
