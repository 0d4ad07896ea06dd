"""Scoring one chunk of pairs, passing over those that are too long."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.explanation.words import in_plain_words
from latalign.models.protocol import Model, explainer
from latalign.pairs.dataset import Pairs
from latalign.pairs.pair_tables import Chunk
from latalign.streaming.cluster import Workers
from latalign.streaming.remote import PortableModel
from latalign.text.tokenizer import MAX_TOKENS, long_texts


class ScoreOptions(NamedTuple):
    skip_long: bool
    reasons: bool
    differences: bool = False


class Scores(NamedTuple):
    outputs: Array
    """As from `Model.score`, for the rows that were not skipped."""
    remarks: list[list[str]]
    """The columns of differences and of reasons, where they are asked for."""
    skipped: dict[int, str]
    """The index of each over-long row, in order, and by how much it is too long."""


def score_chunks(
    workers: Workers, model: Model, chunks: Iterable[Chunk], options: ScoreOptions
) -> Iterator[tuple[Chunk, Scores]]:
    """The chunks in their order. To a cluster, only the texts travel."""
    tasks = ((chunk, chunk.pairs) for chunk in chunks)
    return workers.map(partial(_score, options=options), (PortableModel(model),), tasks)


def _score(portable: PortableModel, pairs: Pairs, options: ScoreOptions) -> Scores:
    model = portable.restored()
    kept, skipped = within_limit(model, pairs, options.skip_long)
    with offering_to_skip(model, kept):
        if not (options.differences or options.reasons):
            return Scores(model.score(kept) if len(kept) else np.empty(0), [], skipped)
        outputs, differences, reasons = explainer(model).review(
            kept, options.differences, options.reasons
        )
    remarks = [list(map(in_plain_words, differences))] * options.differences
    return Scores(outputs, remarks + [reasons] * options.reasons, skipped)


def within_limit(model: Model, pairs: Pairs, skip_long: bool) -> tuple[Pairs, dict[int, str]]:
    """The pairs to score, and the rows passed over."""
    if skip_long and (skipped := _long_rows(model, pairs)):
        return pairs.take(np.setdiff1d(np.arange(len(pairs)), list(skipped))), skipped
    return pairs, {}


@contextmanager
def offering_to_skip(model: Model, pairs: Pairs) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not _long_rows(model, pairs):
            raise
        raise InputError(f"{error}; or pass over such rows with --skip-long") from None


def _long_rows(model: Model, pairs: Pairs) -> dict[int, str]:
    """The rows over the model's limit, which a setting such as the ILP solver may lower."""
    limit = getattr(model.settings, "token_limit", MAX_TOKENS)
    excesses = sorted(long_texts(pairs, limit), key=lambda excess: excess.found)
    return {e.row: f"{e.found} {e.unit}; the limit is {e.limit}" for e in excesses}
