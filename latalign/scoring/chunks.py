"""Scoring one chunk of pairs, passing over those that are too long."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Pairs
from latalign.errors import InputError
from latalign.models.protocol import Model
from latalign.tables.pairs import Chunk
from latalign.text.tokenizer import MAX_TOKENS, count_tokens


class Scores(NamedTuple):
    outputs: Array
    """As from `Model.score`, for the rows that were not skipped."""
    skipped: dict[int, int]
    """The index of each over-long row, in order, and the tokens in its longer text."""


def score_here(
    model: Model, chunks: Iterable[Chunk], skip_long: bool
) -> Iterator[tuple[Chunk, Scores]]:
    return ((chunk, score_pairs(model, chunk.pairs, skip_long)) for chunk in chunks)


def score_pairs(model: Model, pairs: Pairs, skip_long: bool) -> Scores:
    if skip_long and (skipped := long_rows(pairs)):
        kept = np.setdiff1d(np.arange(len(pairs)), list(skipped))
        return Scores(model.score(pairs.take(kept)) if len(kept) else np.empty(0), skipped)
    try:
        return Scores(model.score(pairs), {})
    except InputError as error:
        if not long_rows(pairs):
            raise
        raise InputError(f"{error}; or pass over such rows with --skip-long") from None


def long_rows(pairs: Pairs) -> dict[int, int]:
    """The rows with a text over the limit, and how many tokens it has."""
    found = {}
    for row, texts in enumerate(zip(pairs.a, pairs.b, strict=True)):
        # A token takes at least one character, so short texts need no counting.
        if len(texts[0]) > MAX_TOKENS or len(texts[1]) > MAX_TOKENS:
            tokens = int(count_tokens(texts, pairs.pretokenized).max())
            if tokens > MAX_TOKENS:
                found[row] = tokens
    return found
