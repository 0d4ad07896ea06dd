"""Splitting texts into words that keep their character offsets."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Pairs
from latalign.errors import InputError
from latalign.hashing import pack
from latalign.text.characters import class_table
from latalign.text.forms import token_form
from latalign.text.scanner import SPAN, Scan, scan_into

TOKENIZER_VERSION = 1
"""Saved in every model. Rules that would split a text differently need a new version."""

MAX_TOKENS = 2000

_NO_LIMIT = 2**31


class Word(NamedTuple):
    form: str
    start: int
    end: int


def scan(texts: Sequence[str], pretokenized: bool = False, limit: int = _NO_LIMIT) -> Scan:
    """The first `limit` tokens of each text, as flat arrays."""
    packed = pack(texts)
    most = min(len(packed.chars), limit * len(texts))
    found = Scan(np.empty(len(texts) + 1, np.int64), np.empty(most, SPAN), np.empty(most, np.int64))
    scan_into(packed, class_table(packed.chars), pretokenized, limit, found)
    return Scan(found.first, found.spans[: found.first[-1]], found.keys[: found.first[-1]])


def tokenize(texts: Sequence[str], pretokenized: bool = False) -> list[list[Word]]:
    found = scan(texts, pretokenized)
    form = cache(token_form)
    return [
        [Word(form(text[start:key]), start, end) for start, end, key in found.spans[i:j].tolist()]
        for text, (i, j) in zip(texts, pairwise(found.first.tolist()), strict=True)
    ]


def count_tokens(texts: Sequence[str], pretokenized: bool = False) -> Array:
    return np.diff(scan(texts, pretokenized).first)


def long_texts(pairs: Pairs, limit: int) -> Iterator[tuple[int, int, int]]:
    """The row, the side and the count of each text of more than `limit` tokens, in order."""
    # A token takes at least one character, so short texts need no counting.
    for row, side in np.argwhere(pairs.characters.transpose() > limit).tolist():
        text = (pairs.a, pairs.b)[side][row]
        if (count := int(count_tokens([text], pairs.pretokenized)[0])) > limit:
            yield row, side, count


def check_lengths(pairs: Pairs, limit: int = MAX_TOKENS, whose: str = "the") -> None:
    """Refuse the first pair that has a text of more than `limit` tokens."""
    for row, side, count in long_texts(pairs, limit):
        which = ("first", "second")[side]
        raise InputError(
            f"{pairs.place(row)}: the {which} text has {count:,} tokens and {whose} limit "
            f"is {limit}; shorten it, or cut it with --truncate (truncate=True)"
        )
