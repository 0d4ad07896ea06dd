"""The signs of a change in the small words and symbols on which rules turn."""

import math
import re
from collections.abc import Iterator
from functools import partial

from latalign.diffing.sides import Offsets, Side, Word
from latalign.diffing.signs import Pair, Sign, Spans
from latalign.english.revisions import (
    BEFORE_AGENTS,
    DENIALS,
    RIVALS,
    SCOPING_WORDS,
    SMALL_WORDS,
    TURNING_WORDS,
)

_KINDS = {name: kind for kind, classes in TURNING_WORDS.items() for name in classes}
_OPEN_CLAUSES = ("exception", "proviso", "if", "when")
_DENIAL = re.compile(rf"\b(?=\w)(?:{DENIALS})\b")
_CLAUSE_END = re.compile(r"[,;:.](?: |$)|$")
_SMALL = {
    form: (kind, forms)
    for kind, groups in SMALL_WORDS.items()
    for forms in groups.split(", ")
    for form in forms.split()
}
_LITERAL = re.compile(
    r"""
    (?<![\w./@-]) (?: [\w.-]*[^\W\d](?:_|@|://|/(?=[^\W\d]))[\w./@:?=&%-]*\w  # a_b, a@b, and/or
                   | --?[a-z][\w-]*                                         # --force
                   | [A-Z]{1,2}[-+#]+(?!\w) )                               # A-, C++
    | \[[ xX]\] | \?$ | [+=<>≤≥≠±×÷\u2600-\u27bf\U0001f300-\U0001faff]
    """,
    re.VERBOSE,
)


def word_signs(pair: Pair) -> list[Sign]:
    finders = (
        *(_of_classes, _of_denials, _of_parties, _of_rival_meanings),
        *(_of_small_words, _of_scopes, _of_exchanged_numbers, _of_literals),
    )
    return [sign for finder in finders for sign in finder(pair)]


def _of_classes(pair: Pair) -> Iterator[Sign]:
    """Words such as "must", "unless" and "only", of which one sentence has more."""
    more = [
        {
            name: _likeliest(pair.sides[s], spans)
            for name, spans in classes.items()
            if len(spans) > len(pair.sides[1 - s].classes.get(name, ()))
        }
        for s, classes in enumerate(side.classes for side in pair.sides)
    ]
    for rivals in RIVALS:
        for a, b in (rivals, rivals[::-1]):
            if a in more[0] and b in more[1]:
                old, new = (len(_DENIAL.findall(side.lower)) for side in pair.sides)
                limited = any("only" in side.classes for side in pair.sides)
                features: dict[str, float] = {
                    "both deny": old == new > 0,
                    "one denies more": old != new,
                    "with an only": limited,
                }
                yield pair.sign(
                    _KINDS[a], (more[0][a], more[1][b]), "rivals", " or ".join(rivals), features
                )
    for s, side in enumerate(pair.sides):
        for name, (start, end) in more[s].items():
            if (kind := _KINDS[name]) == "list":
                continue
            if name in _OPEN_CLAUSES and (stop := _CLAUSE_END.search(side.text, end)):
                end = stop.start()
            features = {
                "another in its place": any(_KINDS[other] == kind for other in more[1 - s]),
                "the only one": name not in pair.sides[1 - s].classes,
                "sentence longer by": math.log1p(
                    max(pair.own_weights[s] - pair.own_weights[1 - s], 0)
                ),
            }
            yield pair.sign(kind, _on_side(s, (start, end)), kind, name, features)


def _of_denials(pair: Pair) -> Iterator[Sign]:
    denials = [[found.span() for found in _DENIAL.finditer(side.lower)] for side in pair.sides]
    if surplus := len(denials[1]) - len(denials[0]):
        s, (old, new) = int(surplus > 0), (side.classes for side in pair.sides)
        features = {
            "and a bound or an only": any(
                (name in old) != (name in new)
                for name in ("only", "at most", "at least", "exception")
            ),
            "other sentence's lack": math.log1p(sum(w.lack for w in pair.sides[1 - s].words)),
        }
        spans = _on_side(s, _likeliest(pair.sides[s], denials[s]))
        yield pair.sign("negation", spans, "denial", "odd" if surplus % 2 else "even", features)


def _of_parties(pair: Pair) -> Iterator[Sign]:
    """Another party is named, or another of the same ones acts."""
    old, new = named = [
        {party: word for word in reversed(side.words) if (party := word.party)}
        for side in pair.sides
    ]
    only = [
        [w for party, w in named[s].items() if party not in named[1 - s] and w.is_own]
        for s in (0, 1)
    ]
    if all(only):
        a, b = (max(words, key=lambda word: word.weight) for words in only)
        name = {0: "pronouns", 1: "a pronoun", 2: "nouns"}[bool(a.weight) + bool(b.weight)]
        yield pair.sign("party", (a.span, b.span), "party", name, {})
    elif len(both := old.keys() & new.keys()) > 1:
        a, b = (
            min((named[s][party] for party in both), key=partial(_agency, side))
            for s, side in enumerate(pair.sides)
        )
        if a.party != b.party:
            yield pair.sign("party", (a.span, b.span), "agent", "any", {})


def _of_rival_meanings(pair: Pair) -> Iterator[Sign]:
    old, new = (side.meanings for side in pair.sides)
    rivals = {
        (a, b) for (line, _), a in old.items() for (other, _), b in new.items() if line == other
    }
    for spans in sorted(rivals):
        words = [word for own in map(Side.within, pair.sides, spans) for word in own]
        features = {"own words": sum(word.is_own for word in words) / 2}
        yield pair.sign("wording", spans, "rival meaning", "any", features)


def _of_small_words(pair: Pair) -> Iterator[Sign]:
    """One preposition or pronoun where the other sentence has another."""
    old, new = (
        {side.around(w.span)[1]: w for w in side.words if w.form in _SMALL} for side in pair.sides
    )
    for following, a, b in ((x, old[x], new[x]) for x in old if x in new):
        (kind, one), (other_kind, other) = _SMALL[a.form], _SMALL[b.form]
        features = {"before a figure": following[:1].isdigit(), "own words": a.is_own and b.is_own}
        if kind == other_kind and one != other and any(features.values()):
            yield pair.sign(kind, (a.span, b.span), "small word", kind, features)


def _of_scopes(pair: Pair) -> Iterator[Sign]:
    """An "only" or a "not" that has moved to other words."""
    for form, kind in SCOPING_WORDS.items():
        old, new = (
            {side.around(w.span)[1]: w.span for w in side.words if w.form == form}
            for side in pair.sides
        )
        if len(old) == len(new) == 1 and old.keys() != new.keys() and pair.extra < 3:
            spans = [
                (start, next((word.span[1] for word in side.words if word.span[0] > end), end))
                for side, found in zip(pair.sides, (old, new), strict=True)
                for start, end in found.values()
            ]
            yield pair.sign(kind, spans, "scope", form, {})


def _of_literals(pair: Pair) -> Iterator[Sign]:
    """A symbol, address or name in code, for which the other sentence has no words."""
    found = [{x[0]: x.span() for x in _LITERAL.finditer(side.text)} for side in pair.sides]
    old, new = (
        next((span for x, span in found[s].items() if x not in found[1 - s]), None) for s in (0, 1)
    )
    other = pair.sides[old is not None]
    if (old and new) or ((old or new) and not any(word.is_extra for word in other.words)):
        yield Sign("value", old, new, "literal", {}, is_decisive=True)


def _of_exchanged_numbers(pair: Pair) -> Iterator[Sign]:
    """Both sentences have the same numbers, but they count other things."""
    old, new = (
        {side.around(word.span)[1]: word for word in side.words if word.is_number}
        for side in pair.sides
    )
    for a, b in ((old[counted], new[counted]) for counted in old if counted and counted in new):
        if a.form != b.form and a.form in pair.sides[1].forms and b.form in pair.sides[0].forms:
            yield pair.sign("roles", (a.span, b.span), "exchanged numbers", "any", {})


def _likeliest(side: Side, spans: list[Offsets]) -> Offsets:
    """Of these, to be the one that the other sentence lacks."""
    return max(spans, key=lambda span: sum(word.is_own for word in side.within(span)))


def _agency(side: Side, word: Word) -> tuple[bool, int]:
    """Least for the party that acts: the one after "by" or "from", or else the first."""
    return side.around(word.span)[0] not in BEFORE_AGENTS, word.span[0]


def _on_side(s: int, span: Offsets) -> Spans:
    return (None, span) if s else (span, None)
