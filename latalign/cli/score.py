"""`latalign score`: a prediction for every row of some files."""

from functools import partial
from typing import TYPE_CHECKING

import click

from latalign.cli.console import note
from latalign.cli.data_options import with_pair_options
from latalign.cli.model_options import with_model
from latalign.cli.outputs import check_files
from latalign.cli.rows import Streaming, with_streaming
from latalign.files.writing import check_output
from latalign.pairs.layout import Layout
from latalign.pairs.pair_tables import read_pairs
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
@with_streaming
@with_pair_options
@with_model
def command(
    model: "Model",
    paths: tuple[str, ...],
    out: str | None,
    differences: bool,
    reasons: bool,
    streaming: Streaming,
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
    check_files(out, *paths)
    files = [read_pairs(path, layout.expecting(model.origin)) for path in paths]
    for file in {file.names: file for file in reversed(files)}.values():
        note(file.describe())

    added = ["prediction", *(f"probability_{name}" for name in model.target.classes)]
    added += ["differences"] * differences + ["reasons"] * reasons
    table = ExtendedTable(files, added + ["skipped"] * streaming.skip_long)
    streaming.write(out, table, partial(scored_rows, table, model))
