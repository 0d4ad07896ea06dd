"""`check --input`: every row of a table, with its support and its unsupported words."""

import os
from collections.abc import Iterator

from latalign.checking.limits import long_rows
from latalign.checking.model import Checker, as_checker
from latalign.errors import InputError, warn
from latalign.files.cells import Row
from latalign.files.table import Tally
from latalign.pairs.dataset import Pairs
from latalign.pairs.judgements import SEPARATOR
from latalign.pairs.pair_tables import PairTable
from latalign.progress import Progress
from latalign.streaming.cluster import Workers
from latalign.streaming.remote import PortableModel
from latalign.streaming.rows import ExtendedTable

_EMPTY = "(the text is empty)"


class CheckedTable(ExtendedTable):
    def __init__(self, file: PairTable, skip_long: bool, least_support: float) -> None:
        super().__init__([file], ["support", "unsupported", *["skipped"] * skip_long])
        self._skip_long, self._least = skip_long, least_support
        self.failures = Tally()
        """The rows so far that do not reach the least support, or were not checked."""

    def rows(self, model: Checker, workers: Workers, progress: Progress) -> Iterator[Row]:
        done, skipped = 0, Tally()
        progress("checking", done, self.size)
        tasks = ((chunk, (chunk.pairs, self._skip_long)) for chunk in self.chunks())
        for (pairs, rows), added in workers.map(_added_cells, (PortableModel(model),), tasks):
            if not done and os.path.isfile(pairs.a[0]):  # noqa: PTH113
                warn(f"{pairs.place(0)}: the source is the name of a file, but should be its text")
            for index, (row, cells) in enumerate(zip(rows, added, strict=True)):
                if cells[0] is None:
                    skipped.add(pairs.place(index))
                if (cells[0] or 0) < self._least:
                    self.failures.add(pairs.place(index))
                yield row + cells
            done += len(rows)
            progress("checking", done, self.size)
        skipped.warn("skipped as too long")


def _added_cells(model: PortableModel, task: tuple[Pairs, bool]) -> list[Row]:
    pairs, skip_long = task
    too_long = long_rows(pairs)
    for row, excess in () if skip_long else too_long.items():
        raise InputError(f"{pairs.place(row)}: {excess}; pass over such rows with --skip-long")
    kept = pairs.take([row for row in range(len(pairs)) if row not in too_long])
    cells: list[Row] = [
        [support, _EMPTY if phrases is None else SEPARATOR.join(phrases), *[None] * skip_long]
        for support, phrases in as_checker(model.restored()).summaries(kept)
    ]
    for row, excess in too_long.items():
        cells.insert(row, [None, None, excess])
    return cells
