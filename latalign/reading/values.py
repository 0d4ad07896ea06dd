"""Compares a pair's values. Two are equal only if written alike, or read whole and in agreement."""

from latalign.arrays import Array, Record
from latalign.compiled import inlined, subroutine
from latalign.reading import layouts as r
from latalign.reading import pieces as p
from latalign.reading.pieces import absorb
from latalign.text.values import value as v

# Undecided values agree by one of two readings, and reversed ones but for opposite bounds. Those
# are conflicts too. A vaguer value leaves something out, or is a rounded conversion.
_DIFFERENT, _UNDECIDED, _REVERSED, _VAGUER, _EQUAL = range(5)
_FLOAT_ERROR, _CONVERSION_ERROR, _LARGEST_ROUNDING = 4e-16, 1e-12, 0.025
_LIKE_PRECISION = 2.6
"""A kilogram is no finer than this many pounds, nor an inch than this many centimetres."""
_HOUR, _FORTNIGHT = 3600, 14 * 86_400
_WIDEST_RANGE = 10
"""Ends that lie further apart are a change and its result: "up 4 to 310"."""
_LARGEST_GRAIN = 0.25
_HINT_BEFORE, _HINT_AFTER, _UNIT_AFTER = 6, 2, 4


@subroutine
def _compare_dates(x: float, y: float) -> int:
    shared = False
    for part in range(3):
        base = 10_000 if part == 2 else 100
        shared |= x % base == y % base != 0
        if x % base != y % base and x % base != 0 and y % base != 0:
            return _DIFFERENT
        x, y = x // base, y // base
    return _VAGUER if shared else _DIFFERENT


@subroutine
def _compare_readings(dimension: int, a: float, b: float, x: Record, y: Record) -> int:
    gap, size = abs(a - b), (abs(a) + abs(b)) / 2
    converted = x.size != y.size
    if gap <= size * (_CONVERSION_ERROR if converted else _FLOAT_ERROR):
        return _EQUAL
    if dimension == v.DATE:
        return _compare_dates(a, b)
    # A month is no fixed number of days, and 2 KiB is not 2 kB rounded.
    by_calendar = dimension == v.TIME and (x.size > _FORTNIGHT or y.size > _FORTNIGHT)
    if not converted or by_calendar or x.figure == y.figure or x.dimension != y.dimension:
        return _DIFFERENT
    finer, coarser = (x.step, y.step) if x.step < y.step else (y.step, x.step)
    step = coarser if coarser < _LIKE_PRECISION * finer else finer
    return _VAGUER if gap < step / 2 and gap < _LARGEST_ROUNDING * size else _DIFFERENT


@inlined
def _lacks_unit(x: Record) -> bool:
    return bool(x.dimension == v.PLAIN or x.dimension == v.DEGREES)


@subroutine
def _compare_amounts(x: Record, y: Record) -> int:
    if x.dimension == v.CODE or y.dimension == v.CODE:
        return _EQUAL if x.written == y.written else _DIFFERENT
    best = _DIFFERENT
    for choice in range(4):
        own, a = (x.other_dimension, x.other) if choice & 1 else (x.dimension, x.value)
        theirs, b = (y.other_dimension, y.other) if choice & 2 else (y.dimension, y.value)
        if own == theirs != 0 and (choice < 3 or x.dimension == v.DATE):
            found = _compare_readings(own, a, b, x, y)
            if found and choice and own == v.CLOCK:
                # 5:30 leaves out the "pm" of 5:30 pm, and any time may leave out its zone.
                vague = x.dimension != y.dimension or x.step * y.step != 0
                found = _VAGUER if vague else _UNDECIDED
            best = found if found > best else best
    if best and (x.unsure or y.unsure):
        return _EQUAL if x.written == y.written and x.value == y.value else _UNDECIDED
    bare = (_lacks_unit(x) or _lacks_unit(y)) and x.dimension != y.dimension
    if best == _DIFFERENT and bare and x.figure == y.figure != 0:
        return _VAGUER
    return best


@subroutine
def _hints(w: Array, k: int) -> int:
    """Of a bound, in the words around a value."""
    uses = 0
    for near in range(k - _HINT_BEFORE, k + _HINT_AFTER + 1):
        uses |= w[near].uses
    return int(uses & (p.UPPER_HINT | p.LOWER_HINT))


@inlined
def _direction(bound: int) -> int:
    upper, lower = (
        (bound == v.AT_MOST) | (bound == v.LESS),
        (bound == v.AT_LEAST) | (bound == v.MORE),
    )
    return p.UPPER_HINT * upper | p.LOWER_HINT * lower


@inlined
def _is_unbounded(bound: int) -> bool:
    return bound == v.EXACT or bound >= v.ABOUT


@subroutine
def _compare(w: Array, i: int, j: int, values: Array) -> int:
    x, y = values[w[i].row], values[w[j].row]
    found = _compare_amounts(x, y) if w[i].form == w[j].form else _DIFFERENT
    if x.bound == y.bound or found < _VAGUER:
        return found
    if _is_unbounded(x.bound) and _is_unbounded(y.bound):
        return _VAGUER
    if x.bound == v.EXACT or y.bound == v.EXACT:
        hinted = _hints(w, j if y.bound == v.EXACT else i) & _direction(x.bound + y.bound)
        return _VAGUER if hinted else _DIFFERENT
    reverses = (x.bound + 1) // 2 == (y.bound + 1) // 2 and _direction(x.bound) != 0
    return _REVERSED if reverses else _DIFFERENT


@subroutine
def _is_fair_rounding(source: Record, claim: Record) -> bool:
    """48,812 is about 50,000, nearly 49,000 and over 48,000."""
    if source.dimension != claim.dimension or claim.step == 0 or claim.value == 0:
        return False
    gap, grain, size = source.value - claim.value, claim.step, abs(claim.figure * claim.size)
    while grain < size and abs((size / grain + 0.5) % 10 - 0.5) < 1e-6:
        grain *= 10
    grain = grain if grain < _LARGEST_GRAIN * size else _LARGEST_GRAIN * size
    if claim.bound == v.ABOUT:
        return bool(abs(gap) <= grain / 2)
    below = claim.bound == v.NEARLY or claim.bound == v.LESS
    return bool(-grain < gap < 0 if below else claim.bound == v.MORE and 0 < gap < grain)


@inlined
def _adds_detail(source: Record, claim: Record) -> bool:
    """A year, a day, a unit, a zone or a half of the day, where the two agree otherwise."""
    if source.dimension == v.DATE == claim.dimension:
        year = source.value < 10_000 < claim.value
        return bool(year or source.value % 100 < claim.value % 100)
    if source.dimension == v.CLOCK == claim.dimension:
        return bool(source.other_dimension > claim.other_dimension)
    lacks = _lacks_unit(source) or source.dimension == v.CLOCK
    return bool(lacks and source.dimension != claim.dimension)


@subroutine
def _bears_out(w: Array, i: int, j: int, values: Array, found: int) -> bool:
    """Whether value i implies value j."""
    source, claim = values[w[i].row], values[w[j].row]
    if found == _VAGUER:
        return not _adds_detail(source, claim)
    if found == _UNDECIDED:
        return bool(source.is_aside or claim.is_aside)
    exact = _is_unbounded(source.bound) and _hints(w, i) == 0
    return found == _EQUAL or (
        claim.bound != v.EXACT and exact and _is_fair_rounding(source, claim)
    )


@subroutine
def _take_unknown_unit(w: Array, bare: int, other: Record) -> None:
    """Against "5 mg", the 5 of "5 gtt" does not lack a unit: it has another."""
    x, uses = w[bare], w[bare + 1].uses
    if uses & p.LETTER:
        unknown = not uses & p.DOUBTFUL and other.length == x.length + 1
        unknown &= other.dimension != v.TEMPERATURE
    else:
        unknown = uses & (p.WORD | p.REAL | p.JOINED) == p.WORD
    if unknown and w[bare + 1].word >= 0 and not (other.notes | w[bare + 1].notes) & r.MATCHED:
        absorb(x, w, bare + 1, bare + 2)
        x.dimension, x.notes = v.UNKNOWN_MEASURE, x.notes | r.UNSURE


@inlined
def _is_amount(x: Record) -> bool:
    counts = x.dimension == v.PLAIN or x.dimension >= v.LENGTH
    return bool(counts and not x.notes & (r.DATED | r.CODED))


@subroutine
def _are_one_amount(w: Array, i: int, j: int) -> bool:
    """As "3-5 days" and "5 mg/kg" are, but not a change from 3 to 5, nor "5 mg a day"."""
    x, y, link, before = w[i], w[j], w[i + 1].uses, w[i - 1].uses
    if j > i + 2 or not _is_amount(x) or not _is_amount(y):
        return False
    if link & p.PER or (j == i + 1 and link & p.ARTICLE):
        return bool(y.dimension >= v.LENGTH and (y.dimension != v.TIME or y.value <= _HOUR))
    linked = link & p.RANGE_LINK or (link & p.AND and before & p.BETWEEN)
    near = link & (p.GLUED | p.AND) or y.value <= _WIDEST_RANGE * x.value
    ascends = j == i + 2 and x.dimension == y.dimension and x.value < y.value
    return bool(linked and near and ascends and not before & p.FROM)


@subroutine
def _keep_whole(w: Array, i: int, j: int, others: Array) -> None:
    """If the other text has only one part of the amount from i to j, it has another amount."""
    shared, lost = (w[i], w[j]) if w[i].notes & r.MATCHED else (w[j], w[i])
    if not shared.notes & r.MATCHED or lost.notes & r.MATCHED or lost.kin:
        return
    twin = 0
    for k in others:
        if w[k].identity == shared.identity:
            twin = k
        elif w[k].dimension == lost.dimension and not w[k].notes & r.MATCHED:
            return
    # Words may say the rest: "within 5 days", "5 mg for each kg".
    for near in range(twin + 1, twin + _UNIT_AFTER + 1):
        if w[near].uses & (p.UNIT | p.STOP | p.VALUED) == p.UNIT and lost.uses & p.PER:
            return
    if twin and not _hints(w, twin) and not w[twin - 1].uses & p.FROM:
        whole, part = w[i], w[twin]
        absorb(whole, w, i + 1, j + 1)
        whole.identity, whole.dimension, whole.value = -i, shared.dimension, shared.value
        whole.kin = part.kin = i % 255 + 1
        whole.notes, part.notes = r.VALUE | r.UNSURE, r.VALUE
        w[j].dimension = 0


@subroutine
def identify_values(w: Array, spans: Array, in_a: int, values: Array) -> None:
    """Equal spans get one identity and one word. Those of the two texts that may be, one kin."""
    for k in range(len(spans)):
        j = spans[k]
        y = w[j]
        y.notes &= ~r.UNSURE
        for earlier in range(k):
            i, across = spans[earlier], earlier < in_a <= k
            x = w[i]
            found = _EQUAL if x.identity == y.identity != 0 else _compare(w, i, j, values)
            if found == _EQUAL:
                y.identity, y.word = x.identity, x.word
            if not across:
                continue
            x.notes |= r.BORNE_OUT * _bears_out(w, j, i, values, found)
            y.notes |= r.BORNE_OUT * _bears_out(w, i, j, values, found)
            if found == _EQUAL:
                x.notes |= r.MATCHED
                y.notes |= r.MATCHED | r.CONVERTED * (x.letters != y.letters)
            elif found:
                x.kin = y.kin = x.kin if x.kin else y.kin if y.kin else k % 255 + 1
                x.notes |= r.REVERSED * (found == _REVERSED)
                y.notes |= r.REVERSED * (found == _REVERSED) | r.UNSURE * (found == _UNDECIDED)
        if y.identity == 0:
            y.identity = k + 1
    for k in range(len(spans)):
        x, others = w[spans[k]], spans[in_a:] if k < in_a else spans[:in_a]
        if k + 1 < len(spans) and _are_one_amount(w, spans[k], spans[k + 1]):
            _keep_whole(w, spans[k], spans[k + 1], others)
        elif x.kin and x.dimension == v.PLAIN and not x.notes & r.MATCHED:
            for other in others:
                y = w[other]
                if x.kin == y.kin and x.value == values[y.row].figure and y.dimension >= v.LENGTH:
                    _take_unknown_unit(w, spans[k], y)
