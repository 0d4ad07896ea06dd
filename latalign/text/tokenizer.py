"""Splitting texts into words that keep their character offsets."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.hashing import Strings, pack
from latalign.pairs.dataset import Pairs
from latalign.text.characters import class_table
from latalign.text.forms import MAX_TOKEN_CHARACTERS, token_form
from latalign.text.scanner import SPAN, Scan, scan_into

TOKENIZER_VERSION = 1
"""Saved in every model. Rules that would split a text differently need a new version."""

MAX_TOKENS = 2000

_NO_LIMIT = 2**31


class Word(NamedTuple):
    form: str
    start: int
    end: int


def scan(
    texts: Sequence[str] | Strings, pretokenized: bool = False, limit: int = _NO_LIMIT
) -> Scan:
    """The first `limit` tokens of each text, as flat arrays."""
    packed = pack(texts)
    most = min(len(packed.chars), limit * (len(packed.bounds) - 1))
    found = Scan(np.empty_like(packed.bounds), np.empty(most, SPAN), np.empty(most, np.int64))
    scan_into(packed, class_table(packed.chars), pretokenized, limit, found)
    return Scan(found.first, found.spans[: found.first[-1]], found.keys[: found.first[-1]])


def written_words(texts: Sequence[str], found: Scan, tokens: Array) -> list[str]:
    """The stretches of text that these tokens are known by."""
    owners, spans = np.searchsorted(found.first, tokens, side="right") - 1, found.spans.take(tokens)
    places = zip(owners.tolist(), spans["start"].tolist(), spans["key_end"].tolist(), strict=True)
    return [texts[owner][start:end] for owner, start, end in places]


def tokenize(texts: Sequence[str], pretokenized: bool = False) -> list[list[Word]]:
    found = scan(texts, pretokenized)
    form = cache(token_form)
    return [
        [Word(form(text[start:key]), start, end) for start, end, key in found.spans[i:j].tolist()]
        for text, (i, j) in zip(texts, pairwise(found.first.tolist()), strict=True)
    ]


def count_tokens(texts: Sequence[str], pretokenized: bool = False) -> Array:
    return np.diff(scan(texts, pretokenized).first)


def long_token(text: str, pretokenized: bool = False) -> int:
    """The length of the text's longest token if that is over the limit, or else 0."""
    if len(text) <= MAX_TOKEN_CHARACTERS:
        return 0
    spans = scan([text], pretokenized).spans
    longest = int((spans["end"] - spans["start"]).max(initial=0))
    return longest if longest > MAX_TOKEN_CHARACTERS else 0


class Excess(NamedTuple):
    """A text that has too many tokens, or too long a token."""

    row: int
    side: int
    found: int
    limit: int
    unit: str


def long_texts(pairs: Pairs, limit: int) -> Iterator[Excess]:
    """Each text with more than `limit` tokens or with an over-long one, in order."""
    # A token takes at least one character, so short texts need no counting.
    suspects = pairs.characters.transpose() > min(limit, MAX_TOKEN_CHARACTERS)
    for row, side in np.argwhere(suspects).tolist():
        text = (pairs.a, pairs.b)[side][row]
        if (count := int(count_tokens([text], pairs.pretokenized)[0])) > limit:
            yield Excess(row, side, count, limit, "tokens")
        elif longest := long_token(text, pairs.pretokenized):
            yield Excess(row, side, longest, MAX_TOKEN_CHARACTERS, "characters in one token")


def check_lengths(pairs: Pairs, limit: int = MAX_TOKENS, whose: str = "the") -> None:
    """Refuse the first pair that has a text of more than `limit` tokens, or an over-long token."""
    for row, side, found, most, unit in long_texts(pairs, limit):
        which, whose = ("first", "second")[side], whose if most == limit else "the"
        raise InputError(
            f"{pairs.place(row)}: the {which} text has {found:,} {unit} and {whose} limit "
            f"is {most}; shorten it, or cut it with --truncate (truncate=True)"
        )
