"""The signs of a change that the word alignment of two sentences gives."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from rapidfuzz.fuzz import ratio

from latalign.diffing.sides import Side, Sides
from latalign.diffing.signs import Pair, Sign
from latalign.english.revisions import (
    COORDINATORS,
    DETERMINERS,
)
from latalign.english.words import NUMBER_WORDS
from latalign.explanation.difference import Difference
from latalign.models.file import BUILTIN_MODEL, load_model
from latalign.models.protocol import Model, explainer
from latalign.pairs.dataset import Pairs

OF_DIFFERENCES = ("conflict", "replaced", "unmatched")
"""The families of the signs that the alignment gives."""

_LONGEST_ITEM, _LOOK_ALIKE = 6, 75
_MOST_REWORDED = 12
"""In the weight of words. Beyond it lies hardly a rewording that was learned from."""
_COORDINATOR = re.compile(rf"\b(?:{COORDINATORS})\b")
_JOINED_BEFORE = re.compile(rf"(?:,|{_COORDINATOR.pattern})(?: (?:{DETERMINERS}))? $")
_JOINT = re.compile(rf",| ?{_COORDINATOR.pattern}")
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


def align(olds: Sequence[str], news: Sequence[str]) -> Iterator[Pair]:
    differences = explainer(_aligner()).differences(Pairs(list(olds), list(news)))
    reader = Sides([*olds, *news])
    for k, found in enumerate(differences):
        sides = reader.read(k, k + len(olds))
        yield Pair(sides, [each for each in found if not _only_restates(each, sides)])


def aligned_signs(pairs: Sequence[Pair]) -> list[list[Sign]]:
    found = [
        [*(_of_difference(pair, each) for each in pair.differences), _of_the_rest(pair)]
        for pair in pairs
    ]
    replaced = [
        (sign, pair.sides[0].text[slice(*sign.old)], pair.sides[1].text[slice(*sign.new)])
        for pair, signs in zip(pairs, found, strict=True)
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


def _of_difference(pair: Pair, difference: Difference) -> Sign:
    offsets = difference.offsets_a, difference.offsets_b
    spans = [(own[0][0], own[-1][1]) if own else None for own in offsets]
    words = list(map(Side.within, pair.sides, spans))
    kind = _PLAIN_KINDS.get(difference.kind, difference.kind)
    if kind in ("opposite", "name") and all(any(word.party for word in own) for own in words):
        kind = "party"
    sizes = [sum(word.weight for word in own if word.is_own) for own in words]
    if difference.conflict:
        return pair.sign(kind, spans, "conflict", difference.kind, {"no own word": not sum(sizes)})
    # The side that has more to lose.
    s = int(sizes[1] > sizes[0] or not spans[0])
    side, other, (start, end) = pair.sides[s], pair.sides[1 - s], spans[s] or (0, 0)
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
    is_single = len(words[0]) == len(words[1]) == 1 == len(own) - 1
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
            max(min(pair.own_weights[s] - pair.own_weights[1 - s], sizes[s]), 0)
        ),
        "other sentence's own words": math.log1p(pair.own_weights[1 - s]),
        "single words": is_single,
        # Their vectors are alike, whatever they mean.
        "look-alikes": is_single and ratio(own[0].form, own[1].form) > _LOOK_ALIKE,
        "in a list": is_listed,
        "in a longer list": is_item,
        "at the end": end >= len(side.text) - 2,
        "in brackets": side.text.count("(", 0, start + 1) > side.text.count(")", 0, start),
        "a figure": any(word.is_number for word in own),
        "a name": any(w.is_own and w.span[0] and side.text[w.span[0]].isupper() for w in words[s]),
    }
    family = "replaced" if all(spans) else "unmatched"
    return pair.sign("list" if is_item else kind, spans, family, "any", features)


def _of_the_rest(pair: Pair) -> Sign:
    """The words that are least made up for, of those that the alignment takes for the same."""
    worst = (max(rest, key=lambda word: word.lack, default=None) for rest in pair.rest)
    spans = [word.span if word and word.is_own else None for word in worst]
    old, new = (sum(w.weight for w in side.words if w.is_extra) for side in pair.sides)
    lacks = sorted(sum(word.lack for word in side.words) for side in pair.sides)
    features = {
        "longer by": abs(old - new) / 2,
        "all the lesser lack": lacks[0] / 2,
        "all the greater lack": lacks[1] / 2,
        "share lacking": 3 * sum(lacks) / pair.weight,
    }
    sign = pair.sign("wording", spans, "rest", "any", features)
    return sign._replace(is_decisive=sum(pair.own_weights) > _MOST_REWORDED)
