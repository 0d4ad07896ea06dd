"""How far two values agree, as a level, by a rule for each kind of short value."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from latalign.arrays import Array
from latalign.english.records import FEMININE_ENDINGS, SEX_OF_TITLE
from latalign.matching.records.columns import Values
from latalign.matching.records.kinds import Kind, given_names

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
STEPS_TO_A_KNOT = STEPS // (len(KNOTS) - DIFFERENT - 1)
_PLACES = np.append(range(DIFFERENT), DIFFERENT + np.arange(STEPS + 1) / STEPS_TO_A_KNOT)
SPREAD = np.maximum(1 - np.abs(_PLACES[:, None] - np.arange(len(KNOTS))), 0)
"""(level, knot)"""
SPREAD[MISSING] = 0
NAMES = [KNOTS[knot] for knot in SPREAD.argmax(axis=1)]

SHORTEST_PART, _LONGEST_SHORT_NAME, _YEARS_BETWEEN_ROWS = 4, 5, 5
NOT_DIGITS, _DOUBLED = re.compile(r"\D"), re.compile(r"(.)(?=\1)")


def levels_of(own: Values, x: Array, other: Values, y: Array) -> Array:
    """Of short keys that are neither missing nor the same."""
    kind, a, b = own.kind, own.keys[x], other.keys[y]
    if kind == "amount":
        (ours, our_units), (theirs, their_units) = own.amounts[x].T, other.amounts[y].T
        are_comparable = (our_units == their_units) | (our_units * their_units == 0)
        return step_of(
            np.nan_to_num(np.minimum(ours / theirs, theirs / ours)) ** 3 * are_comparable
        )
    if kind in _BY_RULE:
        return np.fromiter(map(_BY_RULE[kind], a, b), np.uint8, len(a))
    shorter, longer = np.sort([own.lengths[x], other.lengths[y]], axis=0)
    edits = cpdist(a, b, scorer=OSA.distance, dtype=np.int32)
    levels = step_of(1 - 2 * (edits - 0.5) / longer)
    levels[(edits == 1) & (longer > 2)] = TYPO
    if kind == "attribute":
        return np.where(
            (edits == 1) & (shorter > SHORTEST_PART) & np.char.isalpha(a.astype(str)),
            TYPO,
            DIFFERENT,
        )
    if kind == "email":
        # A name is in many addresses, and only their numbers tell them apart.
        slips = np.flatnonzero(levels == TYPO)
        levels[:] = DIFFERENT
        levels[[k for k in slips if NOT_DIGITS.sub("", a[k]) == NOT_DIGITS.sub("", b[k])]] = TYPO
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
        is_part = (edits == longer - shorter) & (edits > 1) & (shorter >= SHORTEST_PART)
        mark(VARIANT, is_part, _is_an_end)
    if kind == "family name":
        mark(NEXT, np.isin(levels, (TYPO, VARIANT)), _may_be_two_names)
    if kind == "identifier":
        levels[(edits > 2) & (levels > DIFFERENT)] = DIFFERENT
        mark(NEXT, (edits <= 2) & (shorter == longer), _follow_each_other)
    return levels


def step_of(likeness: Array) -> Array:
    return np.asarray(DIFFERENT + np.rint(STEPS * np.clip(likeness, 0, 1)), np.uint8)


def _is_an_end(a: str, b: str) -> bool:
    part, whole = sorted((a, b), key=len)
    return whole.startswith(part) or whole.endswith(part)


def _has_other_letters(a: str, b: str) -> bool:
    """Letters that are only exchanged or doubled seldom make another name."""
    return sorted(a) != sorted(b) and _DOUBLED.sub("", a) != _DOUBLED.sub("", b)


def _may_be_two_names(a: str, b: str) -> bool:
    """As Fox and Cox, or Harris and Harrison."""
    if (more := abs(len(a) - len(b))) > 1:
        return more < SHORTEST_PART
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
    return DIFFERENT + STEPS_TO_A_KNOT * bool(ours & theirs)


def _ages(a: str, b: str) -> int:
    return VARIANT if abs(int(a) - int(b)) <= _YEARS_BETWEEN_ROWS else DIFFERENT


_BY_RULE: dict[Kind, Callable[[str, str], int]] = {
    **dict.fromkeys(("numbers", "house number"), _numbers),
    "generation": lambda a, b: DIFFERENT,
    "age": _ages,
}
