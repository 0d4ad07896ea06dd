"""`check --input`: every row of a table, with its support, verdict and unsupported words."""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from latalign.checking.language import NOT_ENGLISH, is_foreign
from latalign.checking.limits import long_rows
from latalign.checking.model import Checker
from latalign.errors import InputError, warn
from latalign.files.cells import Row, text_of
from latalign.files.table import Tally
from latalign.pairs.dataset import Pairs
from latalign.pairs.judgements import SEPARATOR
from latalign.pairs.pair_tables import Chunk, PairTable
from latalign.progress import Progress
from latalign.streaming.cluster import Workers
from latalign.streaming.rows import ExtendedTable

_EMPTY = "(the text is empty)"
_FOREIGN = f"({NOT_ENGLISH})"


class _Task(NamedTuple):
    pairs: Pairs
    questions: list[str]
    skip_long: bool


class CheckedTable(ExtendedTable):
    def __init__(self, file: PairTable, skip_long: bool, least_support: float) -> None:
        super().__init__([file], ["support", "verdict", "unsupported", *["skipped"] * skip_long])
        self._sides, self._skip_long, self._least = file.sides, skip_long, least_support
        self.failures = Tally()
        """The rows so far that do not reach the least support, or were not checked."""

    def rows(self, model: Checker, workers: Workers, progress: Progress) -> Iterator[Row]:
        done, skipped, foreign = 0, Tally(), Tally()
        progress("checking", done, self.size)
        tasks = ((chunk, self._task(chunk)) for chunk in self.chunks())
        for (pairs, rows), added in workers.map(_added_cells, (model,), tasks):
            if not done and os.path.isfile(pairs.a[0]):  # noqa: PTH113
                warn(f"{pairs.place(0)}: the source is the name of a file, but should be its text")
            for index, (row, cells) in enumerate(zip(rows, added, strict=True)):
                if cells[0] is None:
                    (foreign if cells[2] else skipped).add(pairs.place(index))
                if (cells[0] or 0) < self._least:
                    self.failures.add(pairs.place(index))
                yield row + cells
            done += len(rows)
            progress("checking", done, self.size)
        skipped.warn("skipped as too long")
        foreign.warn("not checked, as the text is not in English")

    def _task(self, chunk: Chunk) -> _Task:
        """A list of passages stays a list, so that each is a source of its own."""
        (pairs, rows), (column, *others), asked = chunk, self._sides.a, self._sides.question
        sources = [
            json.dumps(row[column], ensure_ascii=False, default=str)
            if isinstance(row[column], list) and not others
            else source
            for row, source in zip(rows, pairs.a, strict=True)
        ]
        questions = ["" if asked is None else text_of(row[asked]) for row in rows]
        return _Task(replace(pairs, a=sources), questions, self._skip_long)


def _added_cells(checker: Checker, task: _Task) -> list[Row]:
    pairs, questions, skip_long = task
    too_long, no_reason = long_rows(pairs), [None] * skip_long
    for row, excess in () if skip_long else too_long.items():
        raise InputError(f"{pairs.place(row)}: {excess}; pass over such rows with --skip-long")
    cells: dict[int, Row] = {row: [None, None, None, excess] for row, excess in too_long.items()}
    kept = [row for row in range(len(pairs)) if row not in cells]
    cells |= {row: [None, None, _FOREIGN, *no_reason] for row in kept if is_foreign(pairs.b[row])}
    kept = [row for row in kept if row not in cells]
    for k, found in checker.check_rows(pairs.take(kept), [questions[row] for row in kept]):
        phrases = SEPARATOR.join(span.text for span in found.unsupported)
        marked = phrases if found.sentences else _EMPTY
        cells[kept[k]] = [found.support, found.verdict, marked, *no_reason]
    return [cells[row] for row in range(len(pairs))]
