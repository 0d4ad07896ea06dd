"""`latalign score`: a prediction for every row of some files."""

import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import with_pair_options
from latalign.cli.model_options import with_model
from latalign.cli.outputs import check_not_input
from latalign.files.writing import check_output, write_table
from latalign.pairs.layout import Layout
from latalign.pairs.pair_tables import read_pairs
from latalign.progress import silent
from latalign.streaming.cluster import workers_at
from latalign.streaming.rows import ExtendedTable

if TYPE_CHECKING:
    from latalign.models.protocol import Model


@click.command("score")
@click.argument("paths", metavar="FILE…", nargs=-1, required=True)
@click.option(
    "-o", "--out", metavar="OUT", help=".csv, .tsv, .jsonl, .json, .parquet, .xlsx [CSV on stdout]."
)
@click.option("--differences", is_flag=True, help="Add what differs, in plain words.")
@click.option("--reasons", is_flag=True, help="Add the words that matter most.")
@click.option("--skip-long", is_flag=True, help="Flag over-long rows and go on.")
@click.option("--verbatim", is_flag=True, help="Do not guard CSV and TSV cells against formulas.")
@click.option("--scheduler", metavar="ADDRESS", help="Score on this Dask cluster.")
@with_pair_options
@with_model
def command(
    model: "Model",
    paths: tuple[str, ...],
    out: str | None,
    differences: bool,
    reasons: bool,
    skip_long: bool,
    verbatim: bool,
    scheduler: str | None,
    layout: Layout,
) -> None:
    """Add a prediction to every row of files of pairs.

    FILE is a table, a folder of Parquet files, or - for stdin. Several give one output.

    \b
        latalign score --model model.latalign pairs.csv -o scored.xlsx
    """
    from latalign.models.protocol import explainer
    from latalign.streaming.chunks import scored_rows

    if reasons or differences:
        explainer(model)
    check_output(out)
    check_not_input(out, *paths)
    if paths.count("-") > 1:
        raise click.UsageError("only one file can come from standard input")
    files = [read_pairs(path, layout.expecting(model.origin)) for path in paths]
    for file in {file.names: file for file in reversed(files)}.values():
        note(file.describe())

    added = ["prediction", *(f"probability_{name}" for name in model.target.classes)]
    added += ["differences"] * differences + ["reasons"] * reasons + ["skipped"] * skip_long
    table = ExtendedTable(files, added)
    # A bar would be drawn over rows that go to the same terminal.
    bar = nullcontext(silent) if out in (None, "-") and sys.stdout.isatty() else show_progress()
    with workers_at(scheduler) as workers, bar as progress:
        rows = scored_rows(table, model, workers, progress)
        write_table(out, table.columns, rows, verbatim=verbatim, types=table.types)
    if out not in (None, "-"):
        note(f"wrote {table.size:,} rows to {out}")
