"""Links two records aspect by aspect, and says how far each link's ends agree, as a level."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.fuzz import partial_ratio
from rapidfuzz.process import cpdist
from scipy import sparse

from latalign.alignment.assignment import best_matching
from latalign.arrays import Array
from latalign.english.records import COLOURS, FEMININE_ENDINGS, SEX_OF_TITLE
from latalign.matching.records.columns import WORDY, Frequencies, Records, Values
from latalign.matching.records.kinds import Aspect, Kind, given_names, is_code
from latalign.pairs.fields import Fields

MISSING, SAME, VARIANT, PART, TYPO, NEXT, CROSSED, DIFFERENT = range(8)
STEPS = 36
"""The levels above `DIFFERENT` are so many steps of likeness."""
LEVELS = DIFFERENT + STEPS + 1
AGREES = np.isin(range(LEVELS), (SAME, VARIANT, PART, TYPO, CROSSED))
AGREES[DIFFERENT + STEPS // 2 :] = True

KNOTS = [
    *("missing", "same", "a variant", "a part", "one slip", "a look-alike", "swapped"),
    *("different", "mostly different", "a little alike", "half alike", "much alike"),
    *("nearly the same", "all but the same"),
]
"""The levels that have weights. Those of the steps between them are interpolated."""
_STEPS_TO_A_KNOT = STEPS // (len(KNOTS) - DIFFERENT - 1)
_PLACES = np.append(range(DIFFERENT), DIFFERENT + np.arange(STEPS + 1) / _STEPS_TO_A_KNOT)
SPREAD = np.maximum(1 - np.abs(_PLACES[:, None] - np.arange(len(KNOTS))), 0)
"""(level, knot)"""
SPREAD[MISSING] = 0
NAMES = [KNOTS[knot] for knot in SPREAD.argmax(axis=1)]

_SHORTEST_PART, _LONGEST_SHORT_NAME, _YEARS_BETWEEN_ROWS = 4, 5, 5
_NOT_DIGITS, _DOUBLED = re.compile(r"\D"), re.compile(r"(.)(?=\1)")
_ONE_PERSONS, _RARITY_OF_A_PLACEHOLDER, _ROWS_TO_SEE_ONE = (
    ("date", "phone", "email", "identifier"),
    np.log(20),
    200,
)
"""A value of these kinds that one person in twenty has stands for none, as 1900-01-01 does."""
_RUNS_AT_ONCE = 4_000_000


class Links(NamedTuple):
    """Each is laid out as (aspect, pair)."""

    levels: Array
    rarities: Array
    """Of the commoner of the two values."""
    ends: Array
    """The aspects of the first record and of the second that each link joins, as a last axis."""


class Side(NamedTuple):
    """Records, with the rarity of each aspect's keys, and the vectors of the wordy ones."""

    records: Records
    rarities: list[Array]
    vectors: dict[int, sparse.csr_array]


class Comparer(NamedTuple):
    """All that is needed to link two records."""

    fields: Fields
    aspects: Sequence[Aspect]
    frequencies: Sequence[Frequencies]
    crossings: Sequence[tuple[int, int]]
    """The aspects whose values may be swapped."""

    @property
    def kinds(self) -> list[Kind]:
        return [aspect.kind for aspect in self.aspects]

    @property
    def names(self) -> list[str]:
        return [self.fields[field] + f" ({kind})" * part for field, kind, part, _ in self.aspects]

    def side(self, records: Records) -> Side:
        both = list(zip(records.aspects, self.frequencies, strict=True))
        rarities = [known.rarity(own.hashes, own.kind) for own, known in both]
        wordy = (k for k, kind in enumerate(self.kinds) if kind in WORDY)
        vectors = {k: self.frequencies[k].vectors(records.aspects[k].runs) for k in wordy}
        return Side(records, rarities, vectors)

    def link(self, a: Side, i: Array, b: Side, j: Array) -> Links:
        """Of the rows `i` of `a` and `j` of `b`."""
        ours, theirs = a.records.aspects, b.records.aspects
        shape = len(ours), len(i)
        ends = np.broadcast_to(np.arange(len(ours), dtype=np.int16)[:, None, None], (*shape, 2))
        links = Links(np.zeros(shape, np.uint8), np.zeros(shape, np.float32), ends.copy())
        for k, (own, other, levels) in enumerate(zip(ours, theirs, links.levels, strict=True)):
            x, y = own.of_row[i], other.of_row[j]
            links.rarities[k] = np.minimum(a.rarities[k][x], b.rarities[k][y])
            levels[(own.hashes[x] == other.hashes[y]) & (x > 0)] = SAME
            sought = _SOUGHT.get(own.kind)
            either = sought or own.kind == "generation"
            filled = (x > 0) | (y > 0) if either else (x > 0) & (y > 0)
            rest = np.flatnonzero(filled & ((levels != SAME) | (own.kind in ("words", "wording"))))
            x, y = x[rest], y[rest]
            if sought:
                among = a.records.spellings[i[rest]], b.records.spellings[j[rest]]
                levels[rest] = list(map(sought, own.keys[x], other.keys[y], *among))
            elif own.kind in WORDY:
                levels[rest] = _step(_cosines(a.vectors[k], x, b.vectors[k], y))
            else:
                levels[rest] = _levels(own, x, other, y)
            if own.kind == "organisation":
                levels[rest[_nearly(own, x, other, y)]] = TYPO
            are_many = self.frequencies[k].filled >= _ROWS_TO_SEE_ONE
            if own.kind in _ONE_PERSONS and are_many and "given name" in self.kinds:
                levels[links.rarities[k] < _RARITY_OF_A_PLACEHOLDER] = MISSING
            if own.kind == "words" and "organisation" in self.kinds:
                # A firm is often written with a word more, such as "group".
                levels[levels == PART] = VARIANT
        if self.crossings:
            self._cross(links, ours, i, theirs, j)
        return links

    def _cross(
        self, links: Links, ours: list[Values], i: Array, theirs: list[Values], j: Array
    ) -> None:
        """Values that disagree in their own fields are linked anew, each to one other at most."""
        ways = np.array([way for p, q in self.crossings for way in ((p, q), (q, p))])
        unsettled, agree = ~AGREES[links.levels], np.zeros((len(i), len(ways)), bool)
        for (s, t), column in zip(ways, agree.T, strict=True):
            free = np.flatnonzero(unsettled[s] & unsettled[t])
            x, y = ours[s].of_row[i[free]], theirs[t].of_row[j[free]]
            column[free] = _nearly(ours[s], x, theirs[t], y)
        some = np.flatnonzero(agree.any(axis=1))
        patterns, pattern_of = np.unique(agree[some], axis=0, return_inverse=True)
        for number, pattern in enumerate(patterns):
            gains, pairs = np.zeros((len(ours), len(ours))), some[pattern_of.ravel() == number]
            # Ties are broken, and links counted, alike whichever record comes first.
            gains[*ways[pattern].T] = 1 + 0.5 ** (2 + np.flatnonzero(pattern) // 2)
            chosen, counted = best_matching(gains), set[int]()
            for s, t in (way for way in ways.tolist() if chosen[way[0]] == way[1]):
                # One link alone may be the surname's, so it says nothing for the given name.
                k = min(s, t, key=lambda k: (k in counted, self.kinds[k] == "given name", k))
                counted.add(k)
                links.levels[k, pairs], links.ends[k, pairs] = CROSSED, (s, t)


def _levels(own: Values, x: Array, other: Values, y: Array) -> Array:
    """Of short keys that are neither missing nor the same."""
    kind, a, b = own.kind, own.keys[x], other.keys[y]
    if kind == "amount":
        (ours, our_units), (theirs, their_units) = own.amounts[x].T, other.amounts[y].T
        are_comparable = (our_units == their_units) | (our_units * their_units == 0)
        return _step(np.nan_to_num(np.minimum(ours / theirs, theirs / ours)) ** 3 * are_comparable)
    if kind in _BY_RULE:
        return np.fromiter(map(_BY_RULE[kind], a, b), np.uint8, len(a))
    shorter, longer = np.sort([own.lengths[x], other.lengths[y]], axis=0)
    edits = cpdist(a, b, scorer=OSA.distance, dtype=np.int32)
    levels = _step(1 - 2 * (edits - 0.5) / longer)
    levels[(edits == 1) & (longer > 2)] = TYPO
    if kind == "attribute":
        return np.where(
            (edits == 1) & (shorter > _SHORTEST_PART) & np.char.isalpha(a.astype(str)),
            TYPO,
            DIFFERENT,
        )
    if kind == "email":
        # A name is in many addresses, and only their numbers tell them apart.
        slips = np.flatnonzero(levels == TYPO)
        levels[:] = DIFFERENT
        levels[[k for k in slips if _NOT_DIGITS.sub("", a[k]) == _NOT_DIGITS.sub("", b[k])]] = TYPO
        return levels
    if kind == "given name":
        found = np.fromiter(map(_given_names, a, b), np.uint8, len(a))
        return np.where(found == MISSING, levels, found)

    def mark(level: int, where: Array, test: Callable[[str, str], bool]) -> None:
        some = np.flatnonzero(where)
        levels[some[np.fromiter(map(test, a[some], b[some]), bool, len(some))]] = level

    if kind == "date":
        mark(DIFFERENT, levels > DIFFERENT, lambda s, t: OSA.distance(s[:4], t[:4]) > 1)
        mark(VARIANT, edits <= 4, lambda s, t: s == t[:4] + t[6:] + t[4:6])
    else:
        is_part = (edits == longer - shorter) & (edits > 1) & (shorter >= _SHORTEST_PART)
        mark(VARIANT, is_part, _is_an_end)
    if kind == "family name":
        mark(NEXT, np.isin(levels, (TYPO, VARIANT)), _may_be_two_names)
    if kind == "identifier":
        levels[(edits > 2) & (levels > DIFFERENT)] = DIFFERENT
        mark(NEXT, (edits <= 2) & (shorter == longer), _follow_each_other)
    return levels


def _step(likeness: Array) -> Array:
    return np.asarray(DIFFERENT + np.rint(STEPS * np.clip(likeness, 0, 1)), np.uint8)


def _cosines(a: sparse.csr_array, x: Array, b: sparse.csr_array, y: Array) -> Array:
    sizes = np.cumsum(a.indptr[x + 1] - a.indptr[x] + b.indptr[y + 1] - b.indptr[y])
    parts = np.split(np.arange(len(x)), np.flatnonzero(np.diff(sizes // _RUNS_AT_ONCE)))
    return np.concatenate([a[x[part]].multiply(b[y[part]]).sum(axis=1) for part in parts])


def _nearly(own: Values, x: Array, other: Values, y: Array) -> Array:
    shorter, longer = np.sort([own.lengths[x], other.lengths[y]], axis=0)
    found = (shorter > 0) & (longer - shorter <= 1)
    edits = cpdist(own.keys[x[found]], other.keys[y[found]], scorer=OSA.distance, score_cutoff=1)
    found[found] = edits <= (shorter[found] >= _SHORTEST_PART)
    return np.asarray(found)


def _is_an_end(a: str, b: str) -> bool:
    part, whole = sorted((a, b), key=len)
    return whole.startswith(part) or whole.endswith(part)


def _has_other_letters(a: str, b: str) -> bool:
    """Letters that are only exchanged or doubled seldom make another name."""
    return sorted(a) != sorted(b) and _DOUBLED.sub("", a) != _DOUBLED.sub("", b)


def _may_be_two_names(a: str, b: str) -> bool:
    """As Fox and Cox, or Harris and Harrison."""
    if (more := abs(len(a) - len(b))) > 1:
        return more < _SHORTEST_PART
    is_short = min(len(a), len(b)) <= _LONGEST_SHORT_NAME
    return _has_other_letters(a, b) and (is_short or a[0] != b[0])


def _follow_each_other(a: str, b: str) -> bool:
    """As numbers do that were handed out in turn, to twins for instance."""
    ends = a[-3:], b[-3:]
    return a[:-3] == b[:-3] and "".join(ends).isdigit() and abs(int(ends[0]) - int(ends[1])) == 1


@lru_cache(maxsize=1 << 16)
def _given_names(a: str, b: str) -> int:
    """`MISSING` leaves it to the spelling."""
    (first, *ours), (second, *theirs), known = a.split(), b.split(), given_names()
    own, other = ([word for word in words if word in SEX_OF_TITLE] for words in (ours, theirs))
    if own and other and own != other:
        return DIFFERENT
    if ours and theirs and ours[0] != theirs[0] and ours[0] in known and theirs[0] in known:
        return (
            DIFFERENT
            if known[ours[0]].isdisjoint(known[theirs[0]])
            else VARIANT * (first == second)
        )
    if min(len(first), len(second)) == 1:
        return PART if first[0] == second[0] else DIFFERENT
    if first in known.get(second, (second,)) or second in known.get(first, ()):
        return VARIANT
    are_names = all(name in known or name.endswith("o") for name in (first, second))
    if are_names and first.endswith(FEMININE_ENDINGS) != second.endswith(FEMININE_ENDINGS):
        return DIFFERENT
    is_start = first.startswith(second) or second.startswith(first)
    if is_start and abs(len(first) - len(second)) > 1:
        return PART
    is_another = first in known and second in known and _has_other_letters(first, second)
    return NEXT if is_another and OSA.distance(first, second) == 1 else MISSING


@lru_cache(maxsize=1 << 16)
def _numbers(a: str, b: str) -> int:
    ours, theirs = Counter(a.split()), Counter(b.split())
    if ours <= theirs or theirs <= ours:
        return VARIANT
    return DIFFERENT + _STEPS_TO_A_KNOT * bool(ours & theirs)


def _ages(a: str, b: str) -> int:
    return VARIANT if abs(int(a) - int(b)) <= _YEARS_BETWEEN_ROWS else DIFFERENT


def _found(code: str, among: str) -> int:
    """2 if it is there with no more than spaces and marks between its parts, 1 if it is a part.

    Letters before it are a seller's prefix, but anything after it may make another model.
    """
    if len(code) < _SHORTEST_PART or code not in among.replace(" ", ""):
        return 0
    return 1 + bool(re.search(rf"(?<!\d)0*{' ?'.join(map(re.escape, code))}(?![^ |])", among))


def _title_in(spellings: str) -> list[str]:
    return spellings.partition("|")[0].split()


def _share_a_code(in_a: str, in_b: str) -> bool:
    ways = ((own.replace("|", " ").split(), other) for own, other in ((in_a, in_b), (in_b, in_a)))
    return any(is_code(w) and _found(w, other) == 2 for own, other in ways for w in own)


@lru_cache(maxsize=1 << 16)
def _pattern(code: str) -> str:
    """As "a000a" for "kx250bk"."""
    return re.sub("[a-z]+", "a", re.sub(r"\d", "0", code))


def _of_one_series(
    ours: Sequence[str], theirs: Sequence[str], in_a: str, in_b: str
) -> list[tuple[str, str]]:
    """Codes of one pattern that the other record lacks. Other codes may be two sellers' own."""
    return [
        (s, t)
        for s, t in product(ours, theirs)
        if _pattern(s) == _pattern(t) and len(s) >= _SHORTEST_PART and not s.isalpha()
        if not (_found(s, in_b) or _found(t, in_a))
    ]


def _model_codes(a: str, b: str, in_a: str, in_b: str) -> int:
    ours, theirs = [_found(c, in_b) for c in a.split()], [_found(c, in_a) for c in b.split()]
    if all(ours) or all(theirs):
        return (MISSING, PART, VARIANT)[max(ours + theirs, default=0)]
    # In a title, sellers abbreviate a code's letters as they please.
    series = _of_one_series(a.split(), b.split(), in_a, in_b)
    if any(_NOT_DIGITS.sub("", s) != _NOT_DIGITS.sub("", t) for s, t in series):
        return NEXT
    # A short name, such as "s550", may have been run into a code.
    held = (
        word for own, other in ((a, in_b), (b, in_a)) for word in _title_in(other) if word in own
    )
    is_held = any(len(word) > 2 and not (word.isalpha() or word.isdigit()) for word in held)
    return DIFFERENT + _STEPS_TO_A_KNOT * (is_held or any(ours + theirs))


def _model_number(a: str, b: str, in_a: str, in_b: str) -> int:
    """One character apart is another model, not a slip."""
    if found := max(_found(a, in_b), _found(b, in_a)):
        # Mere words there name a range of products.
        return MISSING if a.isalpha() or b.isalpha() else (PART, VARIANT)[found - 1]
    if _of_one_series([a] if a else _title_in(in_a), [b] if b else _title_in(in_b), in_a, in_b):
        return NEXT
    return DIFFERENT if a and b else MISSING


def _version(a: str, b: str, in_a: str, in_b: str) -> int:
    """A colour may go unsaid, and a "pro" only where a code shows that the model is the same."""
    ours, theirs = set(a.split()), set(b.split())
    colours = ours & COLOURS.keys(), theirs & COLOURS.keys()
    if all(colours) and not colours[0] & colours[1]:
        return DIFFERENT
    for edition in (ours ^ theirs) - COLOURS.keys():
        own, other = (in_a, in_b) if edition in ours else (in_b, in_a)
        # The end of a name with a hyphen, which both records have, is no edition.
        names = (word for word in _title_in(own) if word.endswith(edition) and word != edition)
        if edition in _title_in(own) or not any(_found(name, other) for name in names):
            return MISSING if _share_a_code(in_a, in_b) else DIFFERENT
    return VARIANT if a and b else MISSING


def _is_absent(word: str, among: str) -> bool:
    return word not in among and (len(word) < 6 or not partial_ratio(word, among, score_cutoff=82))


def _lacked(words: Sequence[str], among: str) -> int:
    return sum(_is_absent(word, among) for word in words)


def _is_another_word(a: str, b: str) -> bool:
    """Neither a slip, nor short for it as "intl" is."""
    edits = OSA.distance(a, b)
    return (a + b).isalpha() and edits > 2 and (a[0] != b[0] or edits > abs(len(a) - len(b)))


def _own_words(a: str, b: str, in_a: str, in_b: str) -> int:
    """A variant if, but for codes, neither title says what the other lacks, a part if one does."""
    if not (a and b):
        return MISSING
    if OSA.distance(a, b) == 1:
        return VARIANT
    ours, theirs = _title_in(in_a), _title_in(in_b)
    all_a, all_b = in_a.replace(" ", ""), in_b.replace(" ", "")
    if len(ours) == len(theirs):
        # Where all else is word for word the same, another word makes another thing.
        other = [(s, t) for s, t in zip(ours, theirs, strict=True) if s != t]
        if 0 < len(other) <= min(2, len(ours) // 2) and any(
            s not in all_b and t not in all_a and _is_another_word(s, t) for s, t in other
        ):
            return NEXT
    own = min(_lacked(a.split(), all_b), _lacked(b.split(), all_a))
    if not own:
        ours, theirs = ([word for word in t if not is_code(word)] for t in (ours, theirs))
        return PART if _lacked(ours, all_b) or _lacked(theirs, all_a) else VARIANT
    # Two sellers may describe one model in quite different words.
    return DIFFERENT + _STEPS_TO_A_KNOT * (3 - own if own < 3 else _share_a_code(in_a, in_b))


def _wording(a: str, b: str, in_a: str, in_b: str) -> int:
    """Whether each has a word of its own, or is the other with a word or two more, as "zero"."""
    if OSA.distance(a, b) == 1:
        return MISSING
    names = _title_in(in_a), _title_in(in_b)
    ours, theirs = (
        [word for word in name if _is_absent(word, other.replace(" ", ""))]
        for name, other in zip(names, (in_b, in_a), strict=True)
    )
    each = not set(ours).isdisjoint(a.split()) and not set(theirs).isdisjoint(b.split())
    # Where the names differ in more, they are two sellers' ways to describe what may be one thing.
    rests = (sorted("".join(word for word in name if word not in ours + theirs)) for name in names)
    longer = 0 < len(ours + theirs) <= 2 and OSA.distance(*rests) <= 2
    return DIFFERENT if each or longer else MISSING


_BY_RULE: dict[Kind, Callable[[str, str], int]] = {
    **dict.fromkeys(("numbers", "house number"), _numbers),
    "generation": lambda a, b: DIFFERENT,
    "age": _ages,
}
_SOUGHT = {
    "model number": _model_number,
    "model codes": _model_codes,
    "words": _own_words,
    "version": _version,
    "wording": _wording,
}
"""The kinds whose words are sought in the whole of the other record."""
