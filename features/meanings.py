"""Relates the words of a closely read pair: by value, on a scale, or by the table of English."""

import numpy as np

from latalign.arrays import Record
from latalign.compiled import inlined, subroutine
from latalign.compiled.lanes import WIDTH, Lanes, as_lanes, where
from latalign.compiled.prefetch import prefetch
from latalign.embeddings.english import Relations, place_of
from latalign.features.rows import clip, columns_from, has, note_cells
from latalign.reading import layouts as r
from latalign.reading.layouts import Pair
from latalign.reading.terms import FIRST_OPPOSED_SCALE

_REACH, _ITS_OWN_WORD, _NO_LINK = 2, 0.5, -10.0
_LEAST_IMPORTANCE_OF_A_VALUE = 0.7
_NOT_OF_A_VALUE = (1 << 19) - 1 & ~(r.CAPITALISED | r.NAME)
_COSINE_OF_UNEQUAL_VALUES = 0.4
_MOVED_BONUS, _CONFLICT_BONUS = 0.7, 0.3
_UNMATCHED, _SCALED, _VALUE, _NEGATION = (1 << bit for bit in range(4))
_AGREEING = r.SYNONYM | r.SHARED_SENSE | r.SIMILAR


@inlined
def take_note(x: Record, note: Record) -> None:
    """Tell a token what close reading found. A value is no longer the word that stands for it."""
    x.identity, x.kin, x.dimension = note.identity, note.kin, note.dimension
    if has(note.flags, r.VALUE):
        x.flags = x.flags & ~_NOT_OF_A_VALUE | r.NUMBER
        x.value, x.scales = note.value, 0
        if x.importance < _LEAST_IMPORTANCE_OF_A_VALUE:
            x.importance = _LEAST_IMPORTANCE_OF_A_VALUE
    # A note has the flag of a negation only to take it away.
    x.flags = (x.flags | note.flags) & ~(note.flags & r.NEGATION)
    x.sorts = _sorts(x)


@inlined
def link_bonus(pair: Pair, i: int, j: int) -> float:
    """Follow a word that has moved, or an exchange of roles would pass for two replacements."""
    x, cell = pair.tokens[i], pair.cells[i * pair.m + j]
    bits = cell.relations
    if has(x.flags ^ pair.tokens[pair.n + j].flags, r.VALUE) and cell.similarity >= _ITS_OWN_WORD:
        # "5 days" is to face the 6 of "6 long days", and not its "days".
        word = pair.n + j if has(x.flags, r.VALUE) else i
        if _is_beside_an_unmatched_value(pair, word):
            return _NO_LINK
    if has(bits, r.SAME_LEVEL | r.OTHER_LEVEL):
        return _CONFLICT_BONUS
    if has(x.flags, r.FUNCTION):
        return 0.0
    if has(bits, r.IDENTICAL):
        return _MOVED_BONUS
    return _CONFLICT_BONUS * has(bits, r.COMPARABLE | r.ANTONYM | r.VAGUER | r.UNDECIDED)


@inlined
def stands_in(x: Record, y: Record, neighbours: Lanes) -> Lanes:
    """Whether two unlike words, which the other text lacks, have the same neighbours."""
    return (neighbours > 1.6) & ((x.flags | y.flags) & (r.FUNCTION | r.MATCHED) == 0)


@subroutine
def listed_relations(table: Relations, x: int, y: int) -> int:
    later, earlier = (x, y) if x > y else (y, x)
    first = table.first[later]
    place = place_of(table.partners[first : table.first[later + 1]], earlier)
    if place < 0:
        return r.LEMMA * (x == y)
    bits = int(table.bits[first + place]) << 1
    turned = x < y and has(bits, r.HYPERNYM) != has(bits, r.HYPONYM)
    return bits ^ (r.HYPERNYM | r.HYPONYM) * turned


@inlined
def _may_be_listed(x: Record, y: Record) -> Lanes:
    """Spares most pairs of words the search of the table, which has to wait for memory."""
    lemmas = as_lanes(y.lemma, np.int64, WIDTH)
    by_x, by_y = x.partner_signs >> (lemmas & 63), y.partner_signs >> (x.lemma & 63)
    return (where(lemmas > x.lemma, by_y, by_x) & 1 != 0) & (x.lemma != 0) & (y.lemma != 0)


@subroutine
def _relate(x: Record, y: Record, cell: Record, table: Relations) -> None:
    both, either, bits = x.flags & y.flags, x.flags | y.flags, int(cell.relations)
    akin = x.kin == y.kin != 0
    if has(both, r.VALUE):
        if x.identity == y.identity:
            cell.relations = r.IDENTICAL
        elif akin and has(both, r.REVERSED):
            cell.relations = r.UNEQUAL | r.COMPARABLE | r.CONTRARY
        elif akin:
            cell.relations = r.UNDECIDED if has(either, r.UNSURE) else r.VAGUER
        else:
            cell.relations = r.UNEQUAL | r.COMPARABLE * (x.dimension == y.dimension)
            cell.cosine = _COSINE_OF_UNEQUAL_VALUES * cell.cosine
        return
    if has(bits, r.IDENTICAL):
        cell.relations = r.VAGUER if has(either, r.VALUE) else bits
        return
    if x.lemma and y.lemma and len(table.first) and not has(either, r.FUNCTION | r.MATCHED):
        bits |= listed_relations(table, x.lemma, y.lemma)
    if akin and not has(bits, _AGREEING):
        bits = r.ANTONYM | r.NEGATED_FORM * has(either, r.AFFIXED)
    elif has(both, r.NEGATION) or (x.scales & y.scales and x.levels & y.levels):
        bits = r.SAME_LEVEL
    elif x.scales & y.scales:
        bits = r.ANTONYM if (x.scales & y.scales) >> FIRST_OPPOSED_SCALE else r.OTHER_LEVEL
    cell.relations = bits


@inlined
def _sorts(x: Record) -> int:
    """Two tokens can be related only if they are of one of these sorts."""
    unmatched = x.flags & (r.MATCHED | r.FUNCTION) == 0
    sorts = _UNMATCHED * unmatched | _SCALED * (x.scales != 0)
    return int(sorts | _VALUE * has(x.flags, r.VALUE) | _NEGATION * has(x.flags, r.NEGATION))


@inlined
def prefetch_relations(pair: Pair, table: Relations) -> None:
    for k in range((pair.n + pair.m) * (len(table.first) > 0)):
        x = pair.tokens[k]
        prefetch(table.partners, table.first[x.lemma * (x.sorts & _UNMATCHED)])


@subroutine
def _is_beside_an_unmatched_value(pair: Pair, k: int) -> bool:
    first, end = (0, pair.n) if k < pair.n else (pair.n, pair.n + pair.m)
    for near in range(clip(k - _REACH, first, end), clip(k + _REACH + 1, first, end)):
        x = pair.tokens[near]
        if x.flags & (r.VALUE | r.MATCHED) == r.VALUE and x.kin == 0:
            return True
    return False


@subroutine
def relate_meanings(pair: Pair, table: Relations) -> None:
    count = 0
    for first in range(0, pair.m, WIDTH):
        y, inside = columns_from(pair, first)
        for i in range(pair.n):
            x = pair.tokens[i]
            # Most unmatched words are neither listed together nor opposed by an affix.
            related = (x.sorts | y.sorts > _UNMATCHED) | (x.kin != 0) | _may_be_listed(x, y)
            count = note_cells(pair, count, i, first, inside & has(x.sorts, y.sorts) & related)
    for c in range(count):
        i, j = pair.noted[c].i, pair.noted[c].j
        _relate(pair.tokens[i], pair.tokens[pair.n + j], pair.cells[i * pair.m + j], table)
