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
    skipped: dict[int, str]
    """The index of each over-long row, in order, and by how much it is too long."""


def score_here(
    model: Model, chunks: Iterable[Chunk], skip_long: bool
) -> Iterator[tuple[Chunk, Scores]]:
    return ((chunk, score_pairs(model, chunk.pairs, skip_long)) for chunk in chunks)


def score_pairs(model: Model, pairs: Pairs, skip_long: bool) -> Scores:
    if skip_long and (skipped := long_rows(model, pairs)):
        kept = np.setdiff1d(np.arange(len(pairs)), list(skipped))
        return Scores(model.score(pairs.take(kept)) if len(kept) else np.empty(0), skipped)
    try:
        return Scores(model.score(pairs), {})
    except InputError as error:
        if not long_rows(model, pairs):
            raise
        raise InputError(f"{error}; or pass over such rows with --skip-long") from None


def long_rows(model: Model, pairs: Pairs) -> dict[int, str]:
    """The rows over the model's limit, which a setting such as the ILP solver may lower."""
    limit = getattr(model.settings, "token_limit", MAX_TOKENS)
    found = {}
    for row, texts in enumerate(zip(pairs.a, pairs.b, strict=True)):
        # A token takes at least one character, so short texts need no counting.
        if len(texts[0]) > limit or len(texts[1]) > limit:
            tokens = int(count_tokens(texts, pairs.pretokenized).max())
            if tokens > limit:
                found[row] = f"{tokens} tokens; the limit is {limit}"
    return found
