"""The signs that a sentence's meaning has changed: in its alignment, and in its small words."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking.wordings import MEANINGS_OF_A_LINE
from latalign.diffing.overlap import Overlap
from latalign.diffing.phrases import CLASSES, KINDS, Found, join, members
from latalign.diffing.words import Words, totals
from latalign.english.revisions import PARTIES, PERSONS, RIVALS, SCOPING_WORDS, SMALL_WORDS
from latalign.models.file import BUILTIN_MODEL, load_model
from latalign.models.protocol import Model, explainer
from latalign.pairs.dataset import Pairs

_PLAIN_KINDS = {
    **dict.fromkeys(("quantity", "date", "code"), "value"),
    **dict.fromkeys(("replaced", "added", "dropped"), "wording"),
    "modality": "obligation",
}
_OPEN_CLAUSES = ("exception", "proviso", "if", "when")
_RIVALRIES = np.array(
    [
        [" or ".join(sorted((a, b))) * ((a, b) in RIVALS or (b, a) in RIVALS) for b in CLASSES]
        for a in CLASSES
    ]
)
_PARTIES = {name + ending: k for k, name in enumerate(PARTIES) for ending in ("", "s")}
_PARTIES |= {form: len(PARTIES) + k for k, forms in enumerate(PERSONS) for form in forms}
_LITERAL = re.compile(
    r"""
    (?<![\w./@-]) (?: [\w.-]*[^\W\d](?:_|@|://|/(?=[^\W\d]))[\w./@:?=&%-]*\w  # a_b, a@b, and/or
                   | --?[a-z][\w-]*                                         # --force
                   | [A-Z]{1,2}[-+#]+(?!\w) )                               # A-, C++
    | \[[ xX]\] | \?$ | [+=<>≤≥≠±×÷\u2600-\u27bf\U0001f300-\U0001faff]
    """,
    re.VERBOSE,
)


class Signs(NamedTuple):
    pair: Array
    spans: Array
    """(sign, old or new, start or stop) among the words. Either side may be empty."""
    kind: Array
    """What the user is told."""
    family: Array
    name: Array
    """Each family has weights, and so has each name within it."""
    is_decisive: Array
    """Whether it is enough, whatever its weights say."""


def find_signs(pairs: Sequence[tuple[str, str]]) -> tuple[Signs, Overlap]:
    """All that may have changed the meaning of these old sentences in their new wordings."""
    words = Words([text for pair in pairs for text in pair])
    aligned = _of_alignment(words)
    linked = np.ones(len(words.text), bool)
    linked[members(*aligned.spans.reshape(-1, 2).T)] = False
    overlap = Overlap(words, linked)
    doubted = np.flatnonzero(linked & (overlap.lack > 0))
    found = [
        aligned,
        *_of_turning_words(overlap),
        _of_rival_meanings(overlap),
        _of_parties(overlap),
        *_of_small_words(overlap),
        _of_literals(overlap),
        _on_one_side(words, doubted, doubted + 1, "wording", "linked"),
    ]
    return Signs(*map(np.concatenate, zip(*found, strict=True))), overlap


def _signs(pair: Array, spans: Any, kind: Any, family: Any, name: Any = "") -> Signs:
    kind, family, name = (np.full(len(pair), x, object) for x in (kind, family, name))
    # No agreement elsewhere excuses another number, date or code.
    return Signs(pair, np.array(spans, int).reshape(-1, 2, 2), kind, family, name, kind == "value")


def _between(words: Words, old: Found, new: Found, *labels: Any) -> Signs:
    spans = np.c_[old.start, old.stop, new.start, new.stop]
    return _signs(words.text[old.start] // 2, spans, *labels)


def _on_one_side(words: Words, start: Array, stop: Array, *labels: Any) -> Signs:
    pair, side = words.text[start] // 2, words.text[start] % 2
    return _signs(pair, np.c_[start, stop, start, stop] * (side[:, None] == [0, 0, 1, 1]), *labels)


def _across(words: Words, found: Found, keys: Array) -> tuple[Found, Found]:
    """Each of the old sentence with each of the new that has the same key."""
    codes = keys * len(words.texts) + words.text[found.start]
    olds = np.flatnonzero(codes % 2 == 0)
    i, j = join(codes[olds] + 1, codes)
    return found.where(olds[i]), found.where(j)


def _single(numbers: Array) -> Found:
    """The words that have a number."""
    at = np.flatnonzero(numbers >= 0)
    return Found(at, at + 1, numbers[at])


def _best(found: Found, groups: Array, merits: Array) -> Found:
    order = np.argsort(-merits, kind="stable")
    return found.where(order[np.unique(groups[order], return_index=True)[1]])


@cache
def _aligner() -> Model:
    return load_model(BUILTIN_MODEL)


def _of_alignment(words: Words) -> Signs:
    differences = explainer(_aligner()).differences(Pairs(words.texts[::2], words.texts[1::2]))
    pair = np.repeat(np.arange(len(differences)), list(map(len, differences)))
    found = [each for own in differences for each in own]
    spans = np.array([(x[0], x[-1] + 1) if x else (0, 0) for d in found for x in (d.a, d.b)], int)
    return _signs(
        pair,
        spans.reshape(-1, 2, 2) + words.first[:-1].reshape(-1, 2, 1)[pair],
        [_PLAIN_KINDS.get(d.kind, d.kind) for d in found],
        ["conflict" if d.conflict else "replaced" if d.a and d.b else "unmatched" for d in found],
        [d.kind * d.conflict for d in found],
    )


def _of_turning_words(overlap: Overlap) -> Iterator[Signs]:
    """Words such as "must", "unless" and "only", of which one sentence has more."""
    words, found, own = overlap.words, overlap.surplus, totals(overlap.is_own)
    groups = words.text[found.start] * len(CLASSES) + found.meaning
    found = _best(found, groups, own[found.stop] - own[found.start])
    old, new = _across(words, found, np.zeros_like(found.start))
    names = _RIVALRIES[old.meaning, new.meaning]
    old, new = old.where(names != ""), new.where(names != "")
    rivals = _between(words, old, new, KINDS[old.meaning], "rivals", names[names != ""])
    # Nor does it excuse "must" for "may", unless a "not" or an "only" has recast the clause.
    verbs = [words.around(words.text[x.start], x.start, x.stop)[1] for x in (old, new)]
    recasting = overlap.turning.where(np.isin(CLASSES[overlap.turning.meaning], ("denial", "only")))
    is_plain = (verbs[0] == verbs[1]) | ~np.isin(rivals.pair, words.text[recasting.start] // 2)
    yield rivals._replace(is_decisive=(rivals.kind == "obligation") & is_plain)

    start, stop, meaning = found.where(KINDS[found.meaning] != "list")
    ends = np.union1d(np.flatnonzero(words.among(set(",;:."))), words.first)
    stop = np.where(np.isin(CLASSES[meaning], _OPEN_CLAUSES), ends[ends.searchsorted(stop)], stop)
    yield _on_one_side(words, start, stop, KINDS[meaning], KINDS[meaning], CLASSES[meaning])


def _of_rival_meanings(overlap: Overlap) -> Signs:
    found = overlap.meanings
    old, new = _across(overlap.words, found, found.meaning // MEANINGS_OF_A_LINE)
    # Of the phrases that start at the same two words the shortest count, whatever their lines.
    order = np.lexsort((new.stop, old.stop))
    distinct = order[np.unique((old.start << 32 | new.start)[order], return_index=True)[1]]
    old, new = old.where(distinct), new.where(distinct)
    return _between(overlap.words, old, new, "wording", "rival meaning")


def _of_parties(overlap: Overlap) -> Signs:
    """Each sentence names a party that the other does not."""
    words, named = overlap.words, _single(overlap.words.numbered(_PARTIES))
    is_shared = words.counts(named.meaning, named.start)[1] > 0
    named = named.where(overlap.is_own[named.start] & ~is_shared)
    named = _best(named, words.text[named.start], words.weight[named.start])
    old, new = _across(words, named, np.zeros_like(named.start))
    nouns = sum(side.meaning < len(PARTIES) for side in (old, new))
    names = np.array(["pronouns", "a pronoun", "nouns"])[nouns]
    return _between(words, old, new, "party", "party", names)


def _of_small_words(overlap: Overlap) -> Iterator[Signs]:
    """Small words, each by the word that follows it."""
    words, every = overlap.words, np.arange(len(overlap.is_own))
    following = words.around(words.text, every, every + 1)[1]
    before_figure = np.isin(following, words.stem[words.is_number])
    for kind, groups in SMALL_WORDS.items():
        # One preposition or pronoun where the other sentence has another.
        numbers = {x: k for k, forms in enumerate(groups.split(", ")) for x in forms.split()}
        found = _single(words.numbered(numbers))
        found = found.where((overlap.is_own | overlap.is_extra & before_figure)[found.start])
        old, new = _across(words, found, following[found.start])
        old, new = (side.where(old.meaning != new.meaning) for side in (old, new))
        names = np.where(before_figure[old.start], "figure", kind)
        yield _between(words, old, new, kind, "small word", names)
    for form, kind in SCOPING_WORDS.items():
        # An "only" or a "not" that has moved to other words.
        found = _single(words.numbered({form: 0}))
        found = found.where(words.counts(found.meaning, found.start)[0] == 1)
        old, new = _across(words, found, found.meaning)
        moved = following[old.start] != following[new.start]
        old, new = (x._replace(stop=x.stop + (following[x.start] >= 0)) for x in (old, new))
        yield _between(words, old.where(moved), new.where(moved), kind, "scope", form)


def _of_literals(overlap: Overlap) -> Signs:
    """A symbol, address or name in code, for which the other sentence has no words."""
    words, extra = overlap.words, np.diff(totals(overlap.is_extra)[overlap.words.first])
    found = [{x[0]: x.span() for x in _LITERAL.finditer(text)} for text in words.texts]
    spans = np.zeros((len(found), 2), int)
    for text, own in enumerate(found):
        if only := [span for literal, span in own.items() if literal not in found[text ^ 1]]:
            first, last = words.first[text : text + 2]
            start = np.searchsorted(words.ends[first:last], only[0][0], "right")
            spans[text] = (
                first + start,
                first + np.searchsorted(words.starts[first:last], only[0][1]),
            )
    has = (spans[:, 1] > spans[:, 0]).reshape(-1, 2)
    pair = np.flatnonzero(has.any(1) & (has | (extra.reshape(-1, 2) == 0)).all(1))
    return _signs(pair, spans.reshape(-1, 4)[pair], "value", "literal")
