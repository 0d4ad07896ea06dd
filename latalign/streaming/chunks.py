"""Scoring or explaining a file's pairs a chunk at a time, passing over those that are too long."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from latalign.errors import InputError
from latalign.explanation.alignment import Alignment
from latalign.explanation.words import in_plain_words
from latalign.files.cells import Row
from latalign.files.table import Tally
from latalign.models.lengths import LengthWatch
from latalign.models.protocol import Model, explainer
from latalign.pairs.dataset import Pairs
from latalign.progress import Progress
from latalign.streaming.cluster import Workers
from latalign.streaming.rows import ExtendedTable
from latalign.text.tokenizer import MAX_TOKENS, long_texts


def scored_rows(
    table: ExtendedTable, model: Model, workers: Workers, progress: Progress
) -> Iterator[Row]:
    """Each row with the cells that the table adds. To a cluster, only the texts travel."""
    done, skipped, watch = 0, Tally(), LengthWatch(model)
    progress("scoring", done, table.size)
    tasks = ((chunk, chunk.pairs) for chunk in table.chunks())
    score = partial(_score, added=table.added)
    for (pairs, rows), (cells, too_long) in workers.map(score, (model,), tasks):
        watch.see_pairs(pairs)
        for row, excess in too_long.items():
            cells.insert(row, [*[None] * (len(table.added) - 1), excess])
            skipped.add(pairs.place(row))
        yield from map(list.__add__, rows, cells)
        done += len(rows)
        progress("scoring", done, table.size)
    skipped.warn("skipped as too long")


def explained(model: Model, chunks: Iterable[Pairs], skip_long: bool) -> Iterator[Alignment | str]:
    """Each pair's alignment, or why it was skipped."""
    skipped, watch = Tally(), LengthWatch(model)
    for pairs in chunks:
        with _within_limit(model, pairs, skip_long) as (kept, too_long):
            alignments = explainer(model).explain(kept)
        watch.see_pairs(kept)
        for row in range(len(pairs)):
            if row in too_long:
                skipped.add(pairs.place(row))
            yield f"{pairs.place(row)}: {too_long[row]}" if row in too_long else next(alignments)
    skipped.warn("skipped as too long")


def _score(model: Model, pairs: Pairs, added: list[str]) -> tuple[list[Row], dict[int, str]]:
    """The `added` cells of the rows that are scored, and why the others are not."""
    asked = "differences" in added, "reasons" in added
    with _within_limit(model, pairs, "skipped" in added) as (kept, too_long):
        review = (
            explainer(model).review(kept, *asked) if any(asked) else (model.score(kept), [], [])
        )
    outputs, differences, reasons = review
    columns = [outputs.tolist()]
    if outputs.ndim == 2:
        classes = [model.target.classes[index] for index in model.target.decide(outputs).tolist()]
        columns = [classes, *outputs.T.tolist()]
    more = {
        "differences": list(map(in_plain_words, differences)),
        "reasons": reasons,
        "skipped": [None] * len(kept),
    }
    columns += [more[name] for name in added[len(columns) :]]
    return list(map(list, zip(*columns, strict=True))), too_long


@contextmanager
def _within_limit(
    model: Model, pairs: Pairs, skip_long: bool
) -> Iterator[tuple[Pairs, dict[int, str]]]:
    """The pairs to score, and the rows passed over. A setting such as the ILP lowers the limit."""
    limit = getattr(model.settings, "token_limit", MAX_TOKENS)
    excesses = long_texts(pairs, limit) if skip_long else ()
    too_long = {e.row: f"{e.found} {e.unit}; the limit is {e.limit}" for e in excesses}
    if too_long:
        pairs = pairs.take(np.setdiff1d(np.arange(len(pairs)), list(too_long)))
    try:
        yield pairs, too_long
    except InputError as error:
        if not any(long_texts(pairs, limit)):
            raise
        raise InputError(f"{error}; or pass over such rows with --skip-long") from None
