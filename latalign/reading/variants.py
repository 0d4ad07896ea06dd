"""Finds the same word in another dress, among the words that the other text lacks.

Both then become one word, so that every feature sees them as the same.
"""

from collections.abc import Iterable

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import inlined, subroutine
from latalign.compiled.lanes import WIDTH, fields, first_as_bits, take_lowest
from latalign.english.grammar import NEGATING_AFFIXES, OPPOSED_AFFIXES
from latalign.reading import layouts as r
from latalign.reading import pieces as p
from latalign.reading.pieces import absorb
from latalign.text.values import value as v

_MOST_JOINED = 12
_SHORTEST_PHONE_NUMBER = 7
_LONGEST_ABBREVIATION = 6
_A, _E, _S, _X, _ZERO = map(ord, "aesx0")
_EXTRAORDINARY = p.REAL | p.CAPITALS | p.DRESSED | p.LETTER | p.CONTRAST | p.JOINED | p.DIGITS
_FIRST, _FIRST_TWO, _LAST_TWO, _LAST_THREE = 0xFF, 0xFFFF, 0xFFFF << 16, 0xFFFFFF << 16

FREE = np.dtype([("place", np.int64), ("outline", np.int64)])


def _spelled(affixes: Iterable[str]) -> Array:
    return np.array([int.from_bytes(letters.encode(), "big") for letters in affixes])


_NEGATING, _OPPOSED = _spelled(NEGATING_AFFIXES), _spelled(OPPOSED_AFFIXES.split())
_LONGEST_AFFIX = max(map(len, (*NEGATING_AFFIXES, *OPPOSED_AFFIXES.split())))
_SHORTEST_NEGATED = np.array([*NEGATING_AFFIXES.values()])


@subroutine
def _unite(x: Record, y: Record, note: int) -> None:
    """x becomes y's word, and its value if it has one."""
    x.word, x.dimension, x.identity, x.value = y.word, y.dimension, y.identity, y.value
    y.notes |= r.MATCHED
    x.notes = y.notes | note


@subroutine
def _join_same_letters(w: Array, i: int, j: int) -> bool:
    """Runs that differ only in their spaces and hyphens: "PC 60 S", "PC-60-S" and "pc60s"."""
    x, y, end_a, end_b = w[i], w[j], i + 1, j + 1
    letters_a, letters_b, lead, seen = x.letters, y.letters, x.length - y.length, x.uses | y.uses
    length = x.length
    while lead != 0 and end_a - i + end_b - j < _MOST_JOINED:
        piece = w[end_a if lead < 0 else end_b]
        shift, letters, size = piece.shift, piece.letters, piece.length
        if piece.uses == 0:
            return False
        if lead < 0:
            letters_a, lead, end_a = letters_a * shift + letters, lead + size, end_a + 1
            length += size
        else:
            letters_b, lead, end_b = letters_b * shift + letters, lead - size, end_b + 1
        seen |= piece.uses
    if lead != 0 or letters_a != letters_b or end_a - i + end_b - j == 2:
        return False
    # "10-20 mg" is not "1020 mg".
    if x.dimension != v.CODE and y.dimension != v.CODE and x.dimension | y.dimension > v.PLAIN:
        return False
    if not seen & p.WORD and length < _SHORTEST_PHONE_NUMBER:
        return False
    # "A part" is not "apart", nor "not able" "notable".
    if (x.uses | y.uses) & (p.STOP | p.NEGATES) and not seen & (p.HYPHEN | p.DIGITS):
        return False
    whole, parts = (x, y) if end_a == i + 1 else (y, x)
    absorb(x, w, i + 1, end_a)
    absorb(y, w, j + 1, end_b)
    if seen & p.DIGITS:
        whole.dimension, whole.identity = v.CODE, -i
        whole.notes |= r.VALUE | r.CODED
    _unite(parts, whole, r.RESPELT)
    return True


@subroutine
def _part(word: Record, start: int, end: int) -> int:
    spelled = 0
    for k in range(start, end):
        spelled = spelled << 8 | int(word.spelling[k])
    return spelled


@subroutine
def _differing(x: Record, y: Record) -> tuple[int, int]:
    """How many letters the two share at the start, and how many more at the end."""
    shortest, head, tail = x.length if x.length < y.length else y.length, 0, 0
    while tail < shortest and x.spelling[x.length - 1 - tail] == y.spelling[y.length - 1 - tail]:
        tail += 1
    while head + tail < shortest and x.spelling[head] == y.spelling[head]:
        head += 1
    return head, tail


@subroutine
def _is_slip(x: Record, y: Record, sure: bool) -> bool:
    """Two letters swapped, or letters doubled; if y is `sure` to be a word, also one other edit."""
    i = j = edits = 0
    a, b = x.spelling, y.spelling
    while i < x.length or j < y.length:
        if a[i] == b[j]:
            i, j = i + 1, j + 1
        elif i > 0 and a[i] == a[i - 1] and x.length > 3:
            i += 1
        elif j > 0 and b[j] == b[j - 1] and x.length > 3:
            j += 1
        elif 0 < x.length - i == y.length - j and a[i] == b[j + 1] and a[i + 1] == b[j]:
            i, j, edits = i + 2, j + 2, edits + 1
        elif sure and i > 0 and x.length > 3:
            longer = x.length - i - (y.length - j)
            i, j, edits = i + (longer >= 0), j + (longer <= 0), edits + 1
        else:
            return False
    return edits <= 1


@subroutine
def _spells_out_accents(x: Record, y: Record) -> bool:
    """As "Mueller" does for "Müller"."""
    i = 0
    for j in range(y.length):
        if i < x.length and x.spelling[i] == y.spelling[j]:
            i += 1
        elif j == 0 or y.spelling[j] != _E or not _is_vowel(y.spelling[j - 1]):
            return False
    return bool(i == x.length)


@subroutine
def _is_vowel(letter: int) -> bool:
    return 0x104111 >> ((int(letter) - _A) & 31) & 1 != 0


@subroutine
def _abbreviates(x: Record, y: Record) -> bool:
    """Its beginning, as "approx", or an outline that has no vowels or ends as it does: "dept"."""
    found = beginning = 0
    vowels = False
    for k in range(y.length):
        letter = int(y.spelling[k])
        if found < x.length and x.spelling[found] == letter:
            vowels |= found > 0 and _is_vowel(letter)
            beginning += found == k
            found += 1
    ends_alike = x.spelling[x.length - 1] == y.spelling[y.length - 1]
    plural = ends_alike and x.spelling[x.length - 1] == _S
    return found == x.length and (beginning >= found - plural or not vowels or ends_alike)


@subroutine
def _expansion_end(x: Record, w: Array, j: int) -> int:
    """The end of the words from j on whose initials spell x, or j. Small words may be skipped."""
    found, words, end, best = 0, 0, j, j
    plural = x.spelling[x.length - 1] == _S
    while found < x.length and w[end].uses and end - j < _MOST_JOINED:
        y, letter = w[end], x.spelling[found]
        spelled = letter == y.spelling[0] and y.uses & p.WORD != 0
        spelled |= letter == _X and y.spelling[0] == _E and y.spelling[1] == _X
        spelled |= y.dimension == v.PLAIN and int(letter) - _ZERO == y.value < 10
        if y.word >= 0 and spelled and (y.uses & p.STOP or not y.notes & r.MATCHED):
            found, words = found + 1, words + (y.uses & p.STOP == 0)
            if words > 1 and found >= x.length - plural:
                best = end + 1
        elif found == 0 or (y.word >= 0 and not _gives_no_initial(w, end)):
            break
        end += 1
    return best


@subroutine
def _gives_no_initial(w: Array, k: int) -> bool:
    """As a small word need not, nor the "lock" of "anti-lock"."""
    second_half = w[k - 1].uses & p.HYPHEN and w[k - 1].uses & w[k].uses & p.GLUED
    return bool(w[k].uses & (p.STOP | p.HYPHEN | p.AND | p.SLASH) or second_half)


@subroutine
def _unite_two_initials(w: Array, i: int, j: int) -> bool:
    """As "A/C" and "R&D" with the words from j on."""
    x, mark, second = w[i], w[i + 1].uses, w[i + 2]
    if not (mark & (p.SLASH | p.AND) and mark & second.uses & p.GLUED and second.uses & p.LETTER):
        return False
    x.spelling[1], x.length = second.spelling[0], 2
    end = _expansion_end(x, w, j)
    x.spelling[1], x.length = 0, 1
    if end == j or w[j].uses & p.LETTER or second.word < 0:
        return False
    absorb(x, w, i + 1, i + 3)
    absorb(w[j], w, j + 1, end)
    _unite(x, w[j], r.SHORTENED)
    return True


@subroutine
def _opposes_by_affix(x: Record, y: Record, kin: int) -> None:
    """As "safe" and "unsafe", "upload" and "download", or "useful" and "useless"."""
    head, tail = _differing(x, y)
    for at_start in (True, False):
        shared = tail if at_start else head
        # The affixes may begin or end alike too, as "in" and "en" do.
        for stem in range(shared, 2 if shared < 5 else shared - 3, -1):
            if (x.length - stem > _LONGEST_AFFIX) | (y.length - stem > _LONGEST_AFFIX):
                break
            own = _part(x, 0, x.length - stem) if at_start else _part(x, stem, x.length)
            other = _part(y, 0, y.length - stem) if at_start else _part(y, stem, y.length)
            for k in range(len(_NEGATING) * (other == 0)):
                is_suffix = k == 3 or k == 4
                if own == _NEGATING[k] and stem >= _SHORTEST_NEGATED[k] and is_suffix != at_start:
                    x.kin = y.kin = kin
                    x.notes |= r.AFFIXED
            for k in range(0, len(_OPPOSED), 2):
                if own == _OPPOSED[k] and other == _OPPOSED[k + 1]:
                    x.kin = y.kin = kin


@subroutine
def _try_words(w: Array, i: int, j: int) -> None:
    """Whether piece i is a slip for the word j, or short for it."""
    x, y = w[i], w[j]
    dotted = w[i + 1].uses & p.DOT != 0 and w[i + 2].uses & p.CAPITAL == 0 and w[i + 2].uses != 0
    dotted |= x.uses & p.CAPITAL != 0 and w[i + 1].uses & p.DOT != 0 and x.length < 4
    name = x.uses & p.CAPITAL != 0 and w[i - 1].uses & p.WORD != 0
    same_initial = x.spelling[0] == y.spelling[0]
    if x.uses & p.LETTER:
        if same_initial and x.uses & y.uses & p.CAPITAL and y.uses & p.LONG:
            _unite(x, y, r.SHORTENED)
        return
    if x.uses & p.DRESSED and same_initial and _spells_out_accents(x, y):
        _unite(x, y, r.RESPELT)
        return
    if not x.uses & p.REAL and x.length > 2 and -3 < x.length - y.length < 3:
        real = y.uses & p.REAL != 0
        if (real or x.length > 4) and not x.uses & p.CAPITALS and _is_slip(x, y, real and not name):
            _unite(x, y, r.MISSPELT)
            return
    short = x.length <= _LONGEST_ABBREVIATION and x.length + 1 < y.length and y.uses & p.REAL != 0
    if same_initial and short and (dotted or not x.uses & p.REAL) and _abbreviates(x, y):
        _unite(x, y, r.SHORTENED)
    elif x.spelling[x.length - 1] == y.spelling[y.length - 1] or same_initial:
        _opposes_by_affix(x, y, i % 255 + 1)


@inlined
def _is_free(x: Record) -> bool:
    return bool((x.word >= 0) & (x.notes & r.MATCHED == 0))


@inlined
def _outline(x: Record) -> int:
    """Its first two letters, its last three, and a part of its key."""
    last = (x.length - 1) if 1 < x.length <= p.LONGEST_SPELLING else 1
    letters = int(x.spelling[0]) | int(x.spelling[1]) << 8 | int(x.spelling[last]) << 16
    letters |= int(x.spelling[last - 1]) << 24 | int(x.spelling[last - 1 - (last > 1)]) << 32
    return letters | int(x.plain & 0x7FFFFF) << 40


@subroutine
def _try_rivals(w: Array, free: Array, own: Record, start: int, end: int) -> None:
    """Most rules need the same initial, but for a slip in the first two letters, and a prefix."""
    i, outline = own.place, own.outline
    x, before, after = w[i], w[i - 1].uses, w[i + 1].uses
    first, second = outline & _FIRST, outline >> 8 & _FIRST
    # A letter may be a name, and the x or digit of an acronym is no initial of its word.
    alone = (x.dimension == 0) & (after & (p.SLASH | p.AND) == 0)
    alone &= before & (p.WORD | p.STOP) != p.WORD
    unusual = (x.uses & p.CONTRAST != 0) | (x.uses & p.LETTER != 0) & (not alone)
    unusual |= (first == _X) | (first >= _ZERO) & (first <= _ZERO + 9)
    # An ordinary word is no slip or abbreviation. It can only be joined, or have an affix.
    dotted = (after & p.DOT != 0) & (w[i + 2].uses | x.uses & p.CAPITAL != 0)
    ordinary = (x.uses & _EXTRAORDINARY == p.REAL) & (not dotted)
    head = _FIRST_TWO if ordinary else 0 if unusual else _FIRST
    tail, other_head = (_LAST_THREE, first) if ordinary else (_LAST_TWO, first << 8 | second)
    for block in range(start, end, WIDTH):
        theirs = fields(free, block).outline
        begins = (theirs & head == outline & head) | (theirs & _FIRST_TWO == other_head)
        ends = (theirs & tail == outline & tail) | (theirs >> 40 == outline >> 40)
        rivals = first_as_bits(begins | ends, end - block)
        while rivals and _is_free(x):
            lane, rivals = take_lowest(rivals)
            if _is_free(w[free[block + lane].place]):
                _unite_variants(w, i, free[block + lane].place)


@subroutine
def find_variants(w: Array, middle: int, end: int, free: Array) -> None:
    """The first text's pieces lie before `middle`. `free` is room to list the unmatched ones."""
    count = in_a = 0
    for k in range(p.MARGIN, end):
        free[count].place = k
        count += _is_free(w[k]) & (w[k].uses & p.ALPHANUMERIC != 0)
        in_a = count if k < middle else in_a
    for own in free[:count]:
        own.outline = _outline(w[own.place])
    for k in range(count):
        start, stop = (in_a, count) if k < in_a else (0, in_a)
        _try_rivals(w, free, free[k], start, stop)


@subroutine
def _unite_variants(w: Array, i: int, j: int) -> None:
    """Try every way in which piece i may be piece j of the other text. Neither is matched yet."""
    x, y = w[i], w[j]
    if x.plain == y.plain and not (x.uses | y.uses) & p.JOINED and x.dimension + y.dimension == 0:
        _unite(x, y, r.RESPELT)
        return
    # "Rice rather than pasta" is "rice over pasta".
    if x.uses & p.CONTRAST and y.uses & p.PREFERENCE and w[i + 1].plain == w[j + 1].plain:
        _unite(y, x, 0)
    if x.spelling[0] == 0 or y.spelling[0] == 0:
        return
    if i < j and x.spelling[0] == y.spelling[0] and _join_same_letters(w, i, j):
        return
    if x.uses & (p.LETTER | p.JOINED) == p.LETTER and _unite_two_initials(w, i, j):
        return
    if x.uses & p.LETTER and x.dimension == 0:
        # What stands where the other text has "vitamin D" is no article.
        beside = w[i - 1].plain == w[j - 1].plain and w[i - 1].uses & (p.WORD | p.STOP) == p.WORD
        if beside and x.letters == y.letters:
            _unite(x, y, 0)
        elif beside and y.dimension and not y.uses & (p.DIGITS | p.JOINED | p.LONG):
            x.dimension, x.identity = v.CODE, -i
            x.notes |= r.VALUE | r.CODED
        return
    acronym = x.uses & p.CAPITALS and x.dimension <= v.CODE
    if 1 < x.length <= _LONGEST_ABBREVIATION and (acronym or not x.uses & (p.REAL | p.DIGITS)):
        end = _expansion_end(x, w, j)
        if end > j:
            absorb(y, w, j + 1, end)
            _unite(y, x, r.SHORTENED)
            return
    plain_words = not (x.uses | y.uses) & (p.DIGITS | p.JOINED) and y.uses & p.WORD
    if plain_words and x.uses & p.WORD and (y.dimension == 0 or y.uses & p.LONG):
        _try_words(w, i, j)
