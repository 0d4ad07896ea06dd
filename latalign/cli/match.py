"""`latalign match`: best partners in another file, or near-duplicates in one."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import with_table_options
from latalign.cli.model_options import with_model
from latalign.cli.outputs import check_files, check_report
from latalign.errors import InputError

if TYPE_CHECKING:
    from latalign.matching.job import Job
    from latalign.matching.text_columns import InputTable
    from latalign.models.protocol import Model
    from latalign.pairs.layout import Layout

_COUNT = click.IntRange(min=1)


@click.command("match")
@click.argument("queries")
@click.argument("candidates", required=False)
@click.option("--top", type=_COUNT, metavar="K", help="Partners for each text [3].")
@click.option("--threshold", type=float, metavar="X", help="The least score of a match.")
@click.option("--groups", is_flag=True, help="Sort one file into groups of duplicates.")
@click.option("--join-conflicts", is_flag=True, help="Let groups join '5 mg' with '5 g'.")
@click.option("--one-to-one", is_flag=True, help="One partner a row at most, for the best total.")
@click.option("--by", metavar="COLUMN", help="List each of the candidates' categories once.")
@click.option("--learn", is_flag=True, help="Fit a model to these records, without labels.")
@click.option("--save", metavar="MODEL", help="Save the model that --learn makes.")
@click.option("--decided", metavar="FILE", help="Pairs marked yes or no, to obey and learn from.")
@click.option("--previous", metavar="FILE", help="An earlier output, whose groups keep their ids.")
@click.option("--merge", is_flag=True, help="Write one row for each group.")
@click.option("--gold", metavar="FILE", help="Measure against these known partners.")
@click.option("--sample", type=_COUNT, metavar="N", help="Draw N pairs worth labelling instead.")
@click.option("-o", "--out", metavar="OUT", help="The table to write [CSV on stdout].")
@click.option("--report", metavar="FILE.html", help="Also write a page with every alignment.")
@click.option("--text", metavar="COLUMN,…", help="The columns to compare.")
@click.option("--candidate-text", metavar="COLUMN,…", help="Their twins in CANDIDATES, in order.")
@click.option("--candidate-sheet", metavar="NAME", help="The sheet, if CANDIDATES is a workbook.")
@click.option("--positive", metavar="CLASS", help="The class of a classifier that means a match.")
@click.option("--shortlist", type=_COUNT, metavar="N", help="Candidates to score for each text.")
@click.option("--exact", is_flag=True, help="Search all candidates, however many, not an index.")
@click.option("--scheduler", metavar="ADDRESS", help="Match on this Dask cluster.")
@click.option("--reasons/--no-reasons", default=None, help="Reasons and differences [if any].")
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
    save: str | None,
    gold: str | None,
    decided: str | None,
    previous: str | None,
    scheduler: str | None,
    **arguments: Any,
) -> None:
    """Find each text's best partners in another file, or its near-duplicates in the same one.

    \b
        latalign match tickets.csv faq.csv --top 1
        latalign match tickets.csv --groups
        latalign match ours.csv theirs.csv --learn --one-to-one
    """
    from latalign.files.reading import read_table
    from latalign.files.writing import check_output, write_table
    from latalign.matching.job import Job
    from latalign.matching.options import Options
    from latalign.matching.preparing import check_learning, learner, prepare
    from latalign.models.file import save_model
    from latalign.models.protocol import explainer
    from latalign.reports.report import MOST_ROWS
    from latalign.streaming.cluster import workers_at

    inputs = queries, candidates, gold, decided, previous
    if inputs.count("-") > 1:
        raise InputError("only one of the files can be standard input")
    # --encoding is for the lists. These are mostly earlier outputs, which are Unicode.
    arguments |= {
        name: read_table(path, remedy="")
        for name, path in (("gold", gold), ("decided", decided), ("previous", previous))
        if path is not None
    }
    options = Options(reasons=reasons is not False, **arguments)
    given = click.get_current_context().params
    check_learning(options.learn, save, given["model_path"] is not None)
    if options.learn and given["glossary"] is not None:
        raise InputError("to use a glossary, --learn and --save a model, then match with --model")
    if reasons:
        explainer(model)
    if candidates is None and (candidate_text or candidate_sheet):
        raise InputError("--candidate-text and --candidate-sheet need a CANDIDATES file")
    check_output(out)
    check_files(out, *inputs)
    check_files(save, *inputs)
    if save is not None and Path(save).resolve() in (Path(p).resolve() for p in (out, report) if p):
        raise InputError(f"{save} is named for two outputs; give the model a file of its own")
    if report is not None:
        check_report(report, *inputs, out, save)
    sources = [_read(queries, "--text", text, None, layout)]
    if candidates is not None:
        layout = replace(layout, sheet=candidate_sheet)
        sources.append(
            _read(candidates, "--candidate-text", candidate_text, text, layout, options.by)
        )
    if options.learn:
        model = learner(n_jobs=model.settings.n_jobs, truncate=model.settings.truncate)
    table_is_printed = out in (None, "-")
    with ExitStack() as stack:
        workers = stack.enter_context(workers_at(scheduler))
        with show_progress() as progress:
            prepared = prepare(model, sources, options, note, progress)
        bar = stack.enter_context(ExitStack())
        most_shown = 0 if report is None else MOST_ROWS
        job = Job(prepared, options, workers, note, bar.enter_context(show_progress()), most_shown)
        columns, rows, types = job.table()
        rows = iter(rows)
        first = list(islice(rows, 1))
        # A bar would be drawn over rows that go to the same terminal.
        if table_is_printed and sys.stdout.isatty():
            bar.close()
        write_table(out, columns, chain(first, rows), verbatim=verbatim, types=types)
    if save is not None:
        save_model(model, save)
        note(f"saved the model to {save}")
    _conclude(job, table_is_printed, report)


def _read(
    path: str,
    option: str,
    named: str | None,
    also_try: str | None,
    layout: "Layout",
    category: str | None = None,
) -> "InputTable":
    from latalign.files.cells import text_of
    from latalign.files.names import could_be_name
    from latalign.matching.text_columns import InputTable

    table = layout.read(path, named or also_try, category)
    no_header = layout.header is None and not table.has_header and not path.endswith(".txt")
    first = text_of(table.sample[0][0]) if len(table.columns) == 1 and table.size else ""
    if no_header and first and could_be_name(first):
        note(f"{table.name}: {first!r} is read as a text; if it is a header, pass --header")
    return InputTable(table, option, named, also_try)


def _conclude(job: "Job", table_is_printed: bool, report: str | None) -> None:
    from latalign.reports.match_tables import describe_changes, describe_columns, describe_grades

    if "trusted pairs" in job.facts():
        note(describe_columns(job.scorer.model))
    for line in () if job.previous is None else describe_changes(job.previous):
        note(line)
    note("; ".join(f"{name}: {count:,}" for name, count in job.facts().items()))
    threshold = "" if job.threshold is None else f", and the threshold is {job.threshold:g}"
    note(f"the score is {job.scorer.describe()}{threshold}")
    if job.grades is not None:
        (note if table_is_printed else print)(describe_grades(job.grades))
    if report is not None:
        from latalign.reports.match_page import write_match_page

        write_match_page(report, job)
        note(f"wrote the report to {report}")
