"""Signs that a sentence's meaning has changed, each with the features by which it is weighed.

They come from the word alignment's differences, and from the words on which rules turn.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from latalign.diffing.sides import Offsets, Side, Sides, Word
from latalign.english.revisions import (
    BEFORE_AGENTS,
    COORDINATORS,
    DENIALS,
    DETERMINERS,
    PARTIES,
    PERSONS,
    RIVALS,
    SCOPING_WORDS,
    SMALL_WORDS,
    TURNING_WORDS,
)
from latalign.english.words import NUMBER_WORDS
from latalign.explanation.difference import Difference
from latalign.models.file import BUILTIN_MODEL, load_model
from latalign.models.protocol import Model, explainer
from latalign.pairs.dataset import Pairs

Spans = Sequence[Offsets | None]

OF_DIFFERENCES = ("conflict", "replaced", "unmatched")
"""The families of the signs that the alignment gives."""

_KINDS = {name: kind for kind, classes in TURNING_WORDS.items() for name in classes}
_LONGEST_ITEM = 6
_OPEN_CLAUSES = ("exception", "proviso", "if", "when")
_DENIAL = re.compile(rf"\b(?=\w)(?:{DENIALS})\b")
_COORDINATOR = re.compile(rf"\b(?:{COORDINATORS})\b")
_JOINED_BEFORE = re.compile(rf"(?:,|{_COORDINATOR.pattern})(?: (?:{DETERMINERS}))? $")
_JOINT = re.compile(rf",| ?{_COORDINATOR.pattern}")
_CLAUSE_END = re.compile(r"[,;:.](?: |$)|$")
_SMALL = {
    form: (kind, forms)
    for kind, groups in SMALL_WORDS.items()
    for forms in groups.split(", ")
    for form in forms.split()
}
_PARTIES = {name + ending: name for name in PARTIES for ending in ("", "s", "'s")}
_PARTIES |= PERSONS
_LITERAL = re.compile(
    r"""
    (?<![\w./@-]) (?: [\w.-]*[^\W\d](?:_|@|://|/(?=[^\W\d]))[\w./@:?=&%-]*\w  # a_b, a@b, and/or
                   | --?[a-z][\w-]*                                         # --force
                   | [A-Z]{1,2}[-+#]+(?!\w) )                               # A-, C++
    | \[[ xX]\] | \?$ | [+=<>≤≥≠±×÷\u2600-\u27bf\U0001f300-\U0001faff]
    """,
    re.VERBOSE,
)
_SPELLED = rf"(?:{'|'.join(NUMBER_WORDS)})\b"
_RESTATED = re.compile(
    rf"\b({_SPELLED}(?:[ -](?:and )?{_SPELLED}){{0,9}}(?: [a-z]+){{0,2}}) \((\W?\d[\d,.]*%?)\)",
    re.I,
)
_PLAIN_KINDS = {
    **dict.fromkeys(("quantity", "date", "code"), "value"),
    **dict.fromkeys(("replaced", "added", "dropped"), "wording"),
    "modality": "obligation",
}


class Sign(NamedTuple):
    kind: str
    old: Offsets | None
    new: Offsets | None
    family: str
    """Signs of one family have the same weights."""
    features: dict[str, float]

    @property
    def length(self) -> int:
        """In characters, on its longer side."""
        return max((span[1] - span[0] for span in (self.old, self.new) if span), default=0)

    def overlaps(self, other: "Sign") -> bool:
        sides = (self.old, other.old), (self.new, other.new)
        return any(a and b and a[0] < b[1] and b[0] < a[1] for a, b in sides)


def find_signs(olds: Sequence[str], news: Sequence[str]) -> list[list[Sign]]:
    """For each pair of sentences, all that may have changed its meaning."""
    differences = explainer(_aligner()).differences(Pairs(list(olds), list(news)))
    reader = Sides([*olds, *news])
    found = [_Pair(reader.read(k, k + len(olds)), own).signs() for k, own in enumerate(differences)]
    replaced = [
        (sign, old[slice(*sign.old)], new[slice(*sign.new)])
        for old, new, signs in zip(olds, news, found, strict=True)
        for sign in signs
        if sign.old and sign.new and sign.family == "replaced"
    ]
    if replaced:
        signs, a, b = map(list, zip(*replaced, strict=True))
        for sign, score in zip(signs, _aligner().score(Pairs(a, b)).tolist(), strict=True):
            sign.features["unlike by the aligner"] = 1 - score / 2.5
    return found


def _only_restates(difference: Difference, sides: list[Side]) -> bool:
    """Whether it is just the figure of "ten dollars ($10)"."""
    offsets, text = difference.offsets_a or difference.offsets_b, sides[not difference.a].text
    if (difference.a and difference.b) or "(" not in text or not offsets:
        return False
    start, end = offsets[0][0], offsets[-1][1]
    return any(
        x.end(1) < start and end <= x.end() and _agree(x[1], x[2]) for x in _RESTATED.finditer(text)
    )


@lru_cache(maxsize=1000)
def _agree(words: str, figure: str) -> bool:
    return not explainer(_aligner()).differences(Pairs([words], [figure]))[0]


@cache
def _aligner() -> Model:
    return load_model(BUILTIN_MODEL)


class _Pair:
    def __init__(self, sides: list[Side], differences: Sequence[Difference]) -> None:
        differences = [each for each in differences if not _only_restates(each, sides)]
        self._sides, self._differences = sides, differences
        self._rest = [
            [word for word in side.words if word.is_own and not _is_in(word, differences, s)]
            for s, side in enumerate(sides)
        ]
        self._trust_the_alignment()
        self._classes = [side.classes for side in sides]
        self._own_weights = [sum(w.weight for w in side.words if w.is_own) for side in sides]
        self._own_weight = sum(self._own_weights)
        self._weight = sum(word.weight for side in sides for word in side.words) + 1
        self._extra = sum(word.is_extra for side in sides for word in side.words)

    def _trust_the_alignment(self) -> None:
        """Where it takes two values or two spellings for the same, they are."""
        forms = [[word.form for word in rest if word.weight] for rest in self._rest]
        for s, side in enumerate(self._sides):
            starts = (k for k, word in enumerate(side.words) if _is_number(word))
            values = {word.span for k in starts for word in side.words[k : k + 3] if word.weight}
            for word in self._rest[s]:
                if word.span in values or any(ratio(word.form, x) > 80 for x in forms[1 - s]):
                    word.is_extra, word.is_own, word.lack = False, False, 0.0

    def signs(self) -> list[Sign]:
        return [
            *map(self._of_difference, self._differences),
            *(self._of_the_rest(), *self._of_classes(), *self._of_denials()),
            *(*self._of_parties(), *self._of_rival_meanings(), *self._of_small_words()),
            *(*self._of_scopes(), *self._of_literals()),
        ]

    def _sign(
        self, kind: str, spans: Spans, family: str, name: str, more: Mapping[str, float]
    ) -> Sign:
        """With the features that every family of signs has, under weights of its own."""
        old, new = map(Side.within, self._sides, spans)
        lacks = sorted(math.log1p(sum(word.lack for word in own)) for own in (old, new))
        around = [span and side.around(span) for side, span in zip(self._sides, spans, strict=True)]
        if around[0] and around[1]:
            in_place = sum(map(str.__eq__, around[0], around[1])) / 2
        else:
            in_place = any(x and self._sides[1 - s].adjoins(x) for s, x in enumerate(around))
        # Amid heavy rewording, any one difference says less.
        elsewhere = self._extra - sum(word.is_extra for word in old + new)
        near = max(
            (x.extra_near(s) for x, s in zip(self._sides, spans, strict=True) if s), default=0
        )
        common = {
            "lesser lack": lacks[0],
            "greater lack": lacks[1],
            "in place": in_place,
            "alone in place": in_place / (1 + elsewhere / 2),
            "words edited nearby": math.log1p(near),
            "share reworded": self._own_weight / self._weight,
            "words reworded": math.log1p(self._own_weight),
            "other words edited": math.log1p(elsewhere),
        }
        return Sign(kind, spans[0], spans[1], family, {"any": 1, name: 1, **common, **more})

    def _of_difference(self, difference: Difference) -> Sign:
        offsets = difference.offsets_a, difference.offsets_b
        spans = [(own[0][0], own[-1][1]) if own else None for own in offsets]
        words = list(map(Side.within, self._sides, spans))
        kind = _PLAIN_KINDS.get(difference.kind, difference.kind)
        if kind in ("opposite", "name") and all(any(map(_party, own)) for own in words):
            kind = "party"
        sizes = [sum(word.weight for word in own if word.is_own) for own in words]
        if difference.conflict:
            return self._sign(
                kind, spans, "conflict", difference.kind, {"no own word": not sum(sizes)}
            )
        # The side that has more to lose.
        s = int(sizes[1] > sizes[0] or not spans[0])
        side, other, (start, end) = self._sides[s], self._sides[1 - s], spans[s] or (0, 0)
        is_listed = (
            sizes[s] > sizes[1 - s] + 0.2
            and bool(_COORDINATOR.search(side.lower))
            and bool(
                _JOINED_BEFORE.search(side.lower, max(start - 12, 0), start)
                or _JOINT.match(side.lower, end)
                or _COORDINATOR.match(side.lower, start)
            )
        )
        is_item = (
            is_listed
            and len(words[s]) <= _LONGEST_ITEM
            and len(_JOINT.findall(side.lower)) > len(_JOINT.findall(other.lower))
        )
        own = [word for each in words for word in each if word.is_own]
        features = {
            "in the new version": s,
            "greatest lack of a word": max((word.lack for word in own), default=0),
            "longer by": math.log1p(sizes[s] - sizes[1 - s]),
            "more words": math.log1p(abs(len(words[0]) - len(words[1]))),
            "lesser size": math.log1p(sizes[1 - s]),
            "no own word": not sum(sizes),
            "size of its known wordings": math.log1p(
                sum(w.weight for each in words for w in each if w.is_extra and not w.is_own)
            ),
            "sentence longer by": math.log1p(
                max(min(self._own_weights[s] - self._own_weights[1 - s], sizes[s]), 0)
            ),
            "other sentence's own words": math.log1p(self._own_weights[1 - s]),
            "single words": len(words[0]) == len(words[1]) == 1 == len(own) - 1,
            "in a list": is_listed,
            "in a longer list": is_item,
            "at the end": end >= len(side.text) - 2,
            "in brackets": side.text.count("(", 0, start + 1) > side.text.count(")", 0, start),
            "a figure": any(map(_is_number, own)),
            "a name": any(
                w.is_own and w.span[0] and side.text[w.span[0]].isupper() for w in words[s]
            ),
        }
        family = "replaced" if all(spans) else "unmatched"
        return self._sign("list" if is_item else kind, spans, family, "any", features)

    def _of_the_rest(self) -> Sign:
        """The words that are least made up for, of those that the alignment takes for the same."""
        worst = (max(rest, key=lambda word: word.lack, default=None) for rest in self._rest)
        spans = [word.span if word and word.is_own else None for word in worst]
        old, new = (sum(w.weight for w in side.words if w.is_extra) for side in self._sides)
        lacks = sorted(sum(word.lack for word in side.words) for side in self._sides)
        features = {
            "longer by": abs(old - new) / 2,
            "all the lesser lack": lacks[0] / 2,
            "all the greater lack": lacks[1] / 2,
            "share lacking": 3 * sum(lacks) / self._weight,
        }
        return self._sign("wording", spans, "rest", "any", features)

    def _of_classes(self) -> Iterator[Sign]:
        """Words such as "must", "unless" and "only", of which one sentence has more."""
        more = [
            {
                name: self._likeliest(s, spans)
                for name, spans in classes.items()
                if len(spans) > len(self._classes[1 - s].get(name, ()))
            }
            for s, classes in enumerate(self._classes)
        ]
        for rivals in RIVALS:
            for a, b in (rivals, rivals[::-1]):
                if a in more[0] and b in more[1]:
                    denied = any(_DENIAL.search(side.lower) for side in self._sides)
                    limited = any("only" in classes for classes in self._classes)
                    features: dict[str, float] = {"with a denial": denied, "with an only": limited}
                    yield self._sign(
                        _KINDS[a], (more[0][a], more[1][b]), "rivals", " or ".join(rivals), features
                    )
        for s, side in enumerate(self._sides):
            for name, (start, end) in more[s].items():
                if (kind := _KINDS[name]) == "list":
                    continue
                if name in _OPEN_CLAUSES and (stop := _CLAUSE_END.search(side.text, end)):
                    end = stop.start()
                features = {
                    "another in its place": any(_KINDS[other] == kind for other in more[1 - s]),
                    "the only one": name not in self._classes[1 - s],
                    "sentence longer by": math.log1p(
                        max(self._own_weights[s] - self._own_weights[1 - s], 0)
                    ),
                }
                yield self._sign(kind, _on_side(s, (start, end)), kind, name, features)

    def _of_denials(self) -> Iterator[Sign]:
        denials = [[found.span() for found in _DENIAL.finditer(side.lower)] for side in self._sides]
        if surplus := len(denials[1]) - len(denials[0]):
            s, (old, new) = int(surplus > 0), self._classes
            features = {
                "and a bound or an only": any(
                    (name in old) != (name in new)
                    for name in ("only", "at most", "at least", "exception")
                ),
                "other sentence's lack": math.log1p(sum(w.lack for w in self._sides[1 - s].words)),
            }
            spans = _on_side(s, self._likeliest(s, denials[s]))
            yield self._sign(
                "negation", spans, "denial", "odd" if surplus % 2 else "even", features
            )

    def _of_parties(self) -> Iterator[Sign]:
        """Another party is named, or another of the same ones acts."""
        old, new = named = [
            {party: word for word in reversed(side.words) if (party := _party(word))}
            for side in self._sides
        ]
        only = [
            [w for party, w in named[s].items() if party not in named[1 - s] and w.is_own]
            for s in (0, 1)
        ]
        if all(only):
            a, b = (max(words, key=lambda word: word.weight) for words in only)
            name = {0: "pronouns", 1: "a pronoun", 2: "nouns"}[bool(a.weight) + bool(b.weight)]
            yield self._sign("party", (a.span, b.span), "party", name, {})
        elif len(both := old.keys() & new.keys()) > 1:
            a, b = (
                min((named[s][party] for party in both), key=partial(_agency, side))
                for s, side in enumerate(self._sides)
            )
            if _party(a) != _party(b):
                yield self._sign("party", (a.span, b.span), "agent", "any", {})

    def _of_rival_meanings(self) -> Iterator[Sign]:
        old, new = (side.meanings for side in self._sides)
        rivals = {
            (a, b) for (line, _), a in old.items() for (other, _), b in new.items() if line == other
        }
        for spans in sorted(rivals):
            words = [word for own in map(Side.within, self._sides, spans) for word in own]
            features = {"own words": sum(word.is_own for word in words) / 2}
            yield self._sign("wording", spans, "rival meaning", "any", features)

    def _of_small_words(self) -> Iterator[Sign]:
        """One preposition or pronoun where the other sentence has another."""
        old, new = (
            {side.around(w.span)[1]: w for w in side.words if w.is_own and w.form in _SMALL}
            for side in self._sides
        )
        for following, a, b in ((x, old[x], new[x]) for x in old if x in new):
            (kind, one), (other_kind, other) = _SMALL[a.form], _SMALL[b.form]
            if kind == other_kind and one != other:
                features = {"before a figure": following[:1].isdigit()}
                yield self._sign(kind, (a.span, b.span), "small word", kind, features)

    def _of_scopes(self) -> Iterator[Sign]:
        """An "only" or a "not" that has moved to other words."""
        for form, kind in SCOPING_WORDS.items():
            old, new = (
                {side.around(w.span)[1]: w.span for w in side.words if w.form == form}
                for side in self._sides
            )
            if len(old) == len(new) == 1 and old.keys() != new.keys() and self._extra < 3:
                spans = [
                    (start, next((word.span[1] for word in side.words if word.span[0] > end), end))
                    for side, found in zip(self._sides, (old, new), strict=True)
                    for start, end in found.values()
                ]
                yield self._sign(kind, spans, "scope", form, {})

    def _of_literals(self) -> Iterator[Sign]:
        """A symbol, address or name in code, for which the other sentence has no words."""
        found = [{x[0]: x.span() for x in _LITERAL.finditer(side.text)} for side in self._sides]
        old, new = (
            next((span for x, span in found[s].items() if x not in found[1 - s]), None)
            for s in (0, 1)
        )
        other = self._sides[old is not None]
        if (old and new) or ((old or new) and not any(word.is_extra for word in other.words)):
            yield Sign("value", old, new, "literal", {})

    def _likeliest(self, s: int, spans: list[Offsets]) -> Offsets:
        """Of these, to be the one that the other sentence lacks."""
        within = self._sides[s].within
        return max(spans, key=lambda span: sum(word.is_own for word in within(span)))


def _is_in(word: Word, differences: Sequence[Difference], s: int) -> bool:
    sides = (difference.offsets_b if s else difference.offsets_a for difference in differences)
    return any(own and own[0][0] < word.span[1] and word.span[0] < own[-1][1] for own in sides)


def _is_number(word: Word) -> bool:
    return word.form[0].isdigit() or (word.form in NUMBER_WORDS and word.form != "one")


def _party(word: Word) -> str | None:
    return _PARTIES.get(word.form)


def _agency(side: Side, word: Word) -> tuple[bool, int]:
    """Least for the party that acts: the one after "by" or "from", or else the first."""
    return side.around(word.span)[0] not in BEFORE_AGENTS, word.span[0]


def _on_side(s: int, span: Offsets) -> Spans:
    return (None, span) if s else (span, None)
