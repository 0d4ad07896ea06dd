"""Words as people read them. To the tokeniser "won't" is two tokens, and each has its own link."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from latalign.explanation.difference import Difference

Span: TypeAlias = tuple[int, int]
Ends: TypeAlias = tuple[Sequence[Span], Sequence[Span]]
"""Where a link's words are in each text."""

_PARTS = 4
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
_PART = f"[{_LETTER}0-9]"
_SPLIT_WORD = re.compile(
    f"(?<!{_PART})(?:{_PART}++(?:['’‘ʼ`´]{_PART}++)+|(?i:cannot)|[0-9]++[{_LETTER}]{_PART}*+)"
)
_SIGN_OF_A_SPLIT_WORD = re.compile(f"[0-9][{_LETTER}]|['’‘ʼ`´]|annot|ANNOT")


class Written(NamedTuple):
    """A text's tokens."""

    words: Sequence[str]
    spans: Sequence[Span]


def may_have_split_words(texts: tuple[str, str]) -> bool:
    """A quick test that spares most pairs `whole_words`."""
    return any(map(_SIGN_OF_A_SPLIT_WORD.search, texts))


def whole_words(texts: tuple[str, str], links: Sequence[Ends]) -> list[tuple[list[int], Ends]]:
    """The links, with those that hold parts of one word joined: which they are, and their ends."""
    words = [[found.span() for found in _SPLIT_WORD.finditer(text)] for text in texts]
    joined = [([index], ends) for index, ends in enumerate(links)]
    if not any(words):
        return joined
    owners: dict[tuple[int, Span], int] = {}
    leaders = list(range(len(links)))
    for index, ends in enumerate(links):
        for side in (0, 1):
            for word in _overlapped(words[side], ends[side]):
                first = leaders[owners.setdefault((side, word), index)]
                whole = ((), [word]) if side else ([word], ())
                joined[first] = _together(joined[first], ([], whole))
                if (other := leaders[index]) != first:
                    joined[first] = _together(joined[first], joined[other])
                    for member in joined[other][0]:
                        leaders[member] = first
    return [joined[index] for index, leader in enumerate(leaders) if index == leader]


def whole_word(text: Written, index: int) -> range:
    """The tokens of the word that this one is, or is a part of."""
    spans, first, end = text.spans, index, index + 1
    while first and spans[first - 1][1] == spans[first][0] and index - first < _PARTS:
        first -= 1
    while end < len(spans) and spans[end - 1][1] == spans[end][0] and end - index <= _PARTS:
        end += 1
    if end - first > 1:
        offset = spans[first][0]
        for word in _SPLIT_WORD.finditer("".join(text.words[first:end])):
            start, stop = offset + word.start(), offset + word.end()
            parts = [k for k in range(first, end) if spans[k][0] < stop and start < spans[k][1]]
            if index in parts:
                return range(parts[0], parts[-1] + 1)
    return range(index, index + 1)


def runs(text: str, spans: Iterable[Span]) -> list[Span]:
    """In order, with those joined that have only white space between them."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and not text[found[-1][1] : start].strip():
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


def written(text: str, spans: Iterable[Span]) -> str:
    """These parts of the text, with a space where it has one and dots where it has more words."""
    return " … ".join(" ".join(text[start:end].split()) for start, end in runs(text, spans))


def in_plain_words(differences: Iterable[Difference]) -> str:
    """On one line, for a cell of a table. One that recurs is named once."""
    return "; ".join(dict.fromkeys(map(str, differences)))


def _overlapped(words: Sequence[Span], spans: Sequence[Span]) -> Iterable[Span]:
    for start, end in spans if words else ():
        index = bisect_right(words, start, key=lambda word: word[1])
        while index < len(words) and words[index][0] < end:
            yield words[index]
            index += 1


def _together(
    first: tuple[list[int], Ends], second: tuple[list[int], Ends]
) -> tuple[list[int], Ends]:
    (members, (a, b)), (others, (more_a, more_b)) = first, second
    return members + others, ([*a, *more_a], [*b, *more_b])
