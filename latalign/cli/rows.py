"""The options of the commands that add columns to every row of a table, and writing those rows."""

import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import NamedTuple

from latalign.cli.console import note, show_progress
from latalign.cli.option_sets import bundle, option
from latalign.files.cells import Row
from latalign.files.writing import write_table
from latalign.progress import Progress, silent
from latalign.streaming.cluster import Workers, workers_at
from latalign.streaming.rows import ExtendedTable


class Streaming(NamedTuple):
    """How the rows of a table are worked through."""

    skip_long: bool
    verbatim: bool
    scheduler: str | None

    def write(
        self,
        out: str | None,
        table: ExtendedTable,
        rows: Callable[[Workers, Progress], Iterable[Row]],
    ) -> None:
        # A bar would be drawn over rows that go to the same terminal.
        bar = nullcontext(silent) if out in (None, "-") and sys.stdout.isatty() else show_progress()
        with workers_at(self.scheduler) as workers, bar as progress:
            found = rows(workers, progress)
            write_table(out, table.columns, found, verbatim=self.verbatim, types=table.types)
        if out not in (None, "-"):
            note(f"wrote {table.size:,} rows to {out}")


with_streaming = bundle(
    "streaming",
    Streaming,
    option("--skip-long", is_flag=True, help="Flag over-long rows and go on.")
    | option("--verbatim", is_flag=True, help="Do not guard CSV and TSV cells against formulas.")
    | option("--scheduler", metavar="ADDRESS", help="Spread the rows over this Dask cluster."),
)
