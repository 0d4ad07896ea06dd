"""The levels of a title's codes and words, which are sought in the whole of the other record.

Each rule takes the two keys, and the two records' `Records.spellings`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from rapidfuzz.distance import OSA
from rapidfuzz.fuzz import partial_ratio

from latalign.english.records import COLOURS
from latalign.matching.records.kinds import is_code
from latalign.matching.records.levels import (
    DIFFERENT,
    MISSING,
    NEXT,
    NOT_DIGITS,
    PART,
    SHORTEST_PART,
    STEPS_TO_A_KNOT,
    VARIANT,
)


def _found(code: str, among: str) -> int:
    """2 if it is there with no more than spaces and marks between its parts, 1 if it is a part.

    Letters before it are a seller's prefix, but anything after it may make another model.
    """
    if len(code) < SHORTEST_PART or code not in among.replace(" ", ""):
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
        if _pattern(s) == _pattern(t) and len(s) >= SHORTEST_PART and not s.isalpha()
        if not (_found(s, in_b) or _found(t, in_a))
    ]


def _model_codes(a: str, b: str, in_a: str, in_b: str) -> int:
    ours, theirs = [_found(c, in_b) for c in a.split()], [_found(c, in_a) for c in b.split()]
    if all(ours) or all(theirs):
        return (MISSING, PART, VARIANT)[max(ours + theirs, default=0)]
    # In a title, sellers abbreviate a code's letters as they please.
    series = _of_one_series(a.split(), b.split(), in_a, in_b)
    if any(NOT_DIGITS.sub("", s) != NOT_DIGITS.sub("", t) for s, t in series):
        return NEXT
    # A short name, such as "s550", may have been run into a code.
    held = (
        word for own, other in ((a, in_b), (b, in_a)) for word in _title_in(other) if word in own
    )
    is_held = any(len(word) > 2 and not (word.isalpha() or word.isdigit()) for word in held)
    return DIFFERENT + STEPS_TO_A_KNOT * (is_held or any(ours + theirs))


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
    return DIFFERENT + STEPS_TO_A_KNOT * (3 - own if own < 3 else _share_a_code(in_a, in_b))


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


SOUGHT = {
    "model number": _model_number,
    "model codes": _model_codes,
    "words": _own_words,
    "version": _version,
    "wording": _wording,
}
