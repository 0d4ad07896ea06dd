"""`latalign match`: best partners in another file, or near-duplicates in one."""

from typing import TYPE_CHECKING, Any

import click

from latalign.cli.console import note, show_progress
from latalign.cli.model_options import with_model
from latalign.errors import InputError

if TYPE_CHECKING:
    from latalign.matching.texts import Collection
    from latalign.models.protocol import Model

_COUNT = click.IntRange(min=1)


@click.command("match")
@click.argument("queries")
@click.argument("candidates", required=False)
@click.option("--top", type=_COUNT, default=3, metavar="K", help="Partners for each text [3].")
@click.option("--threshold", type=float, metavar="X", help="The least score of a match.")
@click.option("--groups", is_flag=True, help="Sort one file into groups of duplicates.")
@click.option("--sample", type=_COUNT, metavar="N", help="Draw N pairs worth labelling instead.")
@click.option("-o", "--out", metavar="OUT", help="The table to write [CSV on stdout].")
@click.option("--report", metavar="FILE.html", help="Also write a page with every alignment.")
@click.option("--text", metavar="COLUMN,…", help="The columns that hold the text.")
@click.option("--candidate-text", metavar="COLUMN,…", help="The same, if CANDIDATES differs.")
@click.option("--sheet", metavar="NAME", help="The sheet, if QUERIES is a workbook.")
@click.option("--candidate-sheet", metavar="NAME", help="The sheet, if CANDIDATES is a workbook.")
@click.option("--header/--no-header", default=None, help="Whether the first row names the columns.")
@click.option(
    "--delimiter", metavar="CHAR", help="What separates columns, or 'none' for plain lines."
)
@click.option("--encoding", metavar="NAME", help="The files' encoding, if it is guessed wrong.")
@click.option("--positive", metavar="CLASS", help="The class of a classifier that means a match.")
@click.option("--shortlist", type=_COUNT, metavar="N", help="Candidates to score for each text.")
@click.option("--reasons/--no-reasons", default=True, help="Add the reasons column [on].")
@click.option("--skip-long", is_flag=True, help="Pass over over-long texts instead of stopping.")
@click.option("--verbatim", is_flag=True, help="Do not guard CSV cells that look like formulas.")
@with_model
def command(
    model: "Model",
    queries: str,
    candidates: str | None,
    out: str | None,
    report: str | None,
    text: str | None,
    candidate_text: str | None,
    sheet: str | None,
    candidate_sheet: str | None,
    verbatim: bool,
    **arguments: Any,
) -> None:
    """Find each text's best partners in another file, or its near-duplicates in the same one."""
    from latalign.matching.job import Job, Options
    from latalign.storage import check_writable
    from latalign.tables.writing import check_output, write_table

    layout = {name: arguments.pop(name) for name in ("header", "delimiter", "encoding")}
    options = Options(**arguments)
    if queries == candidates == "-":
        raise InputError("only one of the two files can be standard input")
    if candidates is None and (candidate_text or candidate_sheet):
        raise InputError("--candidate-text and --candidate-sheet need a CANDIDATES file")
    check_output(out)
    if report is not None:
        check_writable(report)
    first = _read(queries, "--text", text, None, sheet=sheet, **layout)
    second = None
    if candidates is not None:
        layout["sheet"] = candidate_sheet
        second = _read(candidates, "--candidate-text", candidate_text, text, **layout)
    with show_progress() as progress:
        job = Job(model, first, second, options, progress)
        columns, rows = job.table()
    write_table(out, columns, rows, verbatim=verbatim)
    note("; ".join(f"{name}: {count:,}" for name, count in job.facts().items()))
    threshold = "" if job.threshold is None else f", and the threshold is {job.threshold:g}"
    note(f"the score is {job.scorer.describe()}{threshold}")
    if report is not None:
        from latalign.reports.match_page import write_match_page

        write_match_page(report, job)
        note(f"wrote the report to {report}")


def _read(
    path: str, option: str, named: str | None, also_try: str | None, **layout: Any
) -> "Collection":
    from latalign.matching.text_columns import find_text_columns
    from latalign.matching.texts import Collection
    from latalign.tables.reading import read_table

    def names(listed: str | None, whole: list[str]) -> list[str]:
        return [] if not listed else [listed] if listed in whole else listed.split(",")

    table = read_table(path, expected=names(named or also_try, []), **layout)
    rows, columns = list(table.rows()), table.columns
    wanted = names(named, columns), names(also_try, columns)
    chosen = find_text_columns(table.name, columns, rows, *wanted, option)
    if len(columns) > 1 and not named:
        listed = " and ".join(f"'{columns[index]}'" for index in chosen)
        note(f"{table.name}: the text is in {listed}; {option} chooses other columns")
    return Collection(table.name, columns, rows, range(1, len(rows) + 1), chosen)
