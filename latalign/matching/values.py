"""Writes each value one way, so that the retriever finds "2024-03-05" for "5 March 2024"."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from latalign.pairs.dataset import Pairs
from latalign.reading.reader import Reader
from latalign.reading.resources import Resources
from latalign.reading.vocabulary import Vocabulary
from latalign.text.tokenizer import MAX_TOKENS
from latalign.text.values import value as units

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NAMES = ("", *_MONTHS.split())
_MARKS = re.compile(r"\W")


def with_plain_values(texts: Sequence[str]) -> list[str]:
    corpus, scan, covers = _reader().read(Pairs(texts, [""] * len(texts)), MAX_TOKENS)
    assert covers is not None
    # From the last, so that the offsets of those before stay true.
    found = np.flatnonzero(~np.isin(corpus.notes["dimension"], (0, units.WEEKDAY)))[::-1]
    columns = (
        np.searchsorted(corpus.first, found, side="right") - 1,
        scan.spans["start"][covers[found, 0]],
        scan.spans["end"][covers[found, 1]],
        corpus.notes["dimension"][found],
        corpus.notes["value"][found],
    )
    plain = list(texts)
    for k, start, end, dimension, value in zip(*(c.tolist() for c in columns), strict=True):
        text = plain[k]
        plain[k] = f"{text[:start]} {_written(text[start:end], dimension, value)} {text[end:]}"
    return plain


@cache
def _reader() -> Reader:
    resources = Resources(close_reading=True, without=("wordnet", "variants"))
    return Reader(resources, Vocabulary(), symmetric=False)


def _written(span: str, dimension: int, value: float) -> str:
    if dimension == units.CODE:
        joined = _MARKS.sub("", span)
        return span if joined == span else f"{span} {joined}"
    if dimension == units.DATE:
        year, month, day = int(value // 10_000), int(value // 100 % 100), int(value % 100)
        return f"{day or ''} {_MONTH_NAMES[month]} {year or ''} {int(value)}"
    return f"{value:.12g}" + f" u{dimension}" * (dimension != units.PLAIN)
