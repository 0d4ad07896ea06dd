"""`latalign match`: best partners in another file, or near-duplicates in one."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import with_table_options
from latalign.cli.model_options import with_model
from latalign.cli.outputs import check_not_input, check_report
from latalign.errors import InputError

if TYPE_CHECKING:
    from latalign.data.layout import Layout
    from latalign.matching.texts import Collection
    from latalign.models.protocol import Model

_COUNT = click.IntRange(min=1)


@click.command("match")
@click.argument("queries")
@click.argument("candidates", required=False)
@click.option("--top", type=_COUNT, metavar="K", help="Partners for each text [3].")
@click.option("--threshold", type=float, metavar="X", help="The least score of a match.")
@click.option("--groups", is_flag=True, help="Sort one file into groups of duplicates.")
@click.option("--sample", type=_COUNT, metavar="N", help="Draw N pairs worth labelling instead.")
@click.option("-o", "--out", metavar="OUT", help="The table to write [CSV on stdout].")
@click.option("--report", metavar="FILE.html", help="Also write a page with every alignment.")
@click.option("--text", metavar="COLUMN,…", help="The columns that hold the text.")
@click.option("--candidate-text", metavar="COLUMN,…", help="The same, if CANDIDATES differs.")
@click.option("--candidate-sheet", metavar="NAME", help="The sheet, if CANDIDATES is a workbook.")
@click.option("--positive", metavar="CLASS", help="The class of a classifier that means a match.")
@click.option("--shortlist", type=_COUNT, metavar="N", help="Candidates to score for each text.")
@click.option("--reasons/--no-reasons", default=None, help="The reasons column [if there are any].")
@click.option("--skip-long", is_flag=True, help="Pass over over-long texts instead of stopping.")
@click.option("--verbatim", is_flag=True, help="Do not guard CSV cells that look like formulas.")
@with_table_options
@with_model
def command(
    model: "Model",
    layout: "Layout",
    queries: str,
    candidates: str | None,
    out: str | None,
    report: str | None,
    text: str | None,
    candidate_text: str | None,
    candidate_sheet: str | None,
    reasons: bool | None,
    verbatim: bool,
    **arguments: Any,
) -> None:
    """Find each text's best partners in another file, or its near-duplicates in the same one."""
    from latalign.matching.job import Job, Options
    from latalign.models.protocol import explainer
    from latalign.tables.writing import check_output, write_table

    options = Options(reasons=reasons is not False, **arguments)
    if reasons:
        explainer(model)
    if queries == candidates == "-":
        raise InputError("only one of the two files can be standard input")
    if candidates is None and (candidate_text or candidate_sheet):
        raise InputError("--candidate-text and --candidate-sheet need a CANDIDATES file")
    check_output(out)
    check_not_input(out, queries, candidates)
    if report is not None:
        check_report(report, queries, candidates, out)
    first = _read(queries, "--text", text, None, layout)
    second = None
    if candidates is not None:
        layout = replace(layout, sheet=candidate_sheet)
        second = _read(candidates, "--candidate-text", candidate_text, text, layout)
    with show_progress() as progress:
        job = Job(model, first, second, options, progress)
        columns, rows, types = job.table()
    write_table(out, columns, rows, verbatim=verbatim, types=types)
    note("; ".join(f"{name}: {count:,}" for name, count in job.facts().items()))
    threshold = "" if job.threshold is None else f", and the threshold is {job.threshold:g}"
    note(f"the score is {job.scorer.describe()}{threshold}")
    if report is not None:
        from latalign.reports.match_page import write_match_page

        write_match_page(report, job)
        note(f"wrote the report to {report}")


def _read(
    path: str, option: str, named: str | None, also_try: str | None, layout: "Layout"
) -> "Collection":
    from latalign.matching.text_columns import find_text_columns
    from latalign.matching.texts import Collection
    from latalign.tables.names import could_be_name

    table = layout.read(path, named or also_try)
    chosen = find_text_columns(table, named, also_try, option)
    if len(table.columns) > 1 and not named:
        listed = " + ".join(repr(table.columns[index]) for index in chosen)
        note(f"{table.name}: the text is {listed}; choose other columns with {option}")
    collection = Collection(table, chosen)
    no_header = layout.header is None and not table.has_header and not path.endswith(".txt")
    first = collection.texts[0] if len(table.columns) == 1 and collection.texts else ""
    if no_header and first and could_be_name(first):
        note(f"{table.name}: {first!r} is read as a text; if it is a header, pass --header")
    return collection
