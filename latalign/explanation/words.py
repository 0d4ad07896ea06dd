"""Words as people read them. To the tokeniser "won't" is two tokens, and each has its own link."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import TypeAlias

from latalign.explanation.difference import Difference
from latalign.pairs.fields import RecordText

Ends: TypeAlias = tuple[Sequence[int], Sequence[int]]
"""A link's tokens in each text."""

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
_PART = f"[{_LETTER}0-9]"
_SPLIT_WORD = re.compile(
    f"(?<!{_PART})(?:{_PART}++(?:['’‘ʼ`´]{_PART}++)+|(?i:cannot)|[0-9]++[{_LETTER}]{_PART}*+)"
)
_SIGN_OF_A_SPLIT_WORD = re.compile(f"[0-9][{_LETTER}]|['’‘ʼ`´]|annot|ANNOT")


class Words:
    """A text, and where its tokens start and end."""

    def __init__(self, text: str, spans: Sequence[tuple[int, int]]) -> None:
        self.text, self.spans = text, spans
        self.split: dict[int, range] = {}
        """For each token of a word such as "won't", all of that word's tokens."""
        for word in _SPLIT_WORD.finditer(text) if _SIGN_OF_A_SPLIT_WORD.search(text) else ():
            first = bisect_right(spans, word.start(), key=itemgetter(1))
            parts = range(first, bisect_left(spans, word.end(), key=itemgetter(0)))
            self.split |= dict.fromkeys(parts, parts)

    def __getitem__(self, run: Sequence[int]) -> str:
        """The text from the first of these tokens to the last."""
        return self.text[self.spans[run[0]][0] : self.spans[run[-1]][1]] if run else ""

    def whole(self, tokens: Iterable[int]) -> tuple[int, ...]:
        """In order, with the other parts of their words."""
        return tuple(sorted({part for k in tokens for part in self.split.get(k, (k,))}))

    def written(self, tokens: Sequence[int]) -> str:
        """With a space where the text has one, and dots where it has more words."""
        return " … ".join(" ".join(self[run].split()) for run in runs(tokens))

    def field(self, token: int) -> str | None:
        text = self.text
        return text.field_at(self.spans[token][0]) if isinstance(text, RecordText) else None


def runs(tokens: Sequence[int]) -> list[range]:
    """Neighbours together, of tokens that are in order."""
    found: list[range] = []
    for k in tokens:
        found.append(range(found.pop().start if found and found[-1].stop == k else k, k + 1))
    return found


def in_whole_words(texts: Sequence[Words], links: Sequence[Ends]) -> list[tuple[list[int], Ends]]:
    """The links, with those joined that hold parts of one word: which they are, and their ends."""
    groups = [[k] for k in range(len(links))]
    owners: dict[tuple[int, range], int] = {}
    for k, link in enumerate(links):
        for side, text in enumerate(texts):
            for word in filter(None, map(text.split.get, link[side])):
                first, own = groups[owners.setdefault((side, word), k)], groups[k]
                for member in own if own is not first else ():
                    first.append(member)
                    groups[member] = first

    def ends(group: list[int], side: int) -> tuple[int, ...]:
        return texts[side].whole(token for k in group for token in links[k][side])

    return [(own, (ends(own, 0), ends(own, 1))) for k, own in enumerate(groups) if own[0] == k]


def in_plain_words(differences: Iterable[Difference]) -> str:
    """On one line, for a cell of a table. One that recurs is named once."""
    return "; ".join(dict.fromkeys(map(str, differences)))
