"""`latalign bench`: methods compared over many seeds."""

import shutil
import sys
from inspect import signature
from pathlib import Path
from typing import Any

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import DataChoice, with_training_data
from latalign.cli.model_options import with_settings
from latalign.cli.option_sets import comma_list
from latalign.cli.outputs import check_files
from latalign.errors import InputError, LatalignError
from latalign.files.writing import print_json
from latalign.models.registry import default_method


@click.command("bench")
@click.option("--method", "methods", metavar="M,…", multiple=True, help="[linear, or check]")
@click.option(
    "--predictions",
    metavar="[NAME=]FILE",
    multiple=True,
    help="Another system's predictions for the test pairs.",
)
@click.option("--seeds", type=click.IntRange(min=1), default=16, show_default=True)
@click.option("--limit", metavar="N,…", help="Training sizes of a learning curve: 100,500,all.")
@click.option("--against", metavar="M", help="The method that others are tested against [first].")
@click.option("--metric", metavar="NAME", help="The figure to test and plot [the task's usual].")
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    multiple=True,
    help="Also save as .md, .csv, .json, .png, .svg, …",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the tables.")
@click.option("--store", metavar="DIR", help="Where finished runs are kept [the cache].")
@click.option("--fresh", is_flag=True, help="Redo runs that are already stored.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@with_training_data
@with_settings
def command(
    data: DataChoice,
    methods: tuple[str, ...],
    predictions: tuple[str, ...],
    limit: str | None,
    out: tuple[str, ...],
    as_json: bool,
    settings: dict[str, Any],
    **options: Any,
) -> None:
    """Compare methods over many seeds, with intervals and paired tests.

    A method can carry settings of its own, with + for a comma, and a name for the table:

    \b
        --method bm25,linear --method linear:sim=vectors+ppdb:name=with-ppdb

    Options such as --sim apply to every method that has the setting. --task and --method take
    comma lists. They may repeat, as may -o and --predictions, where files of one NAME are its
    runs. An interrupted bench resumes where it stopped.
    """
    from latalign.api.bench import bench
    from latalign.evaluation.bench.predictions import Predictions
    from latalign.evaluation.bench.problem import Problem
    from latalign.reports.comparison import check_destination

    files: dict[str, list[Path]] = {}
    for text in predictions:
        name, path = (text, text) if "=" not in text or Path(text).exists() else text.split("=", 1)
        files.setdefault(name, []).append(Path(path))
    for path in out:
        check_files(path, *data.paths, *(str(run) for runs in files.values() for run in runs))
        check_destination(path)
    for name in settings.keys() & signature(bench).parameters.keys() - {"n_jobs"}:
        raise InputError(f"{name} is not a method's setting, so --set cannot give it")
    named, limits = comma_list(methods), list(map(_size, comma_list((limit or "",))))
    loaded = data.load([method.partition(":")[0].strip() for method in named])
    problems = list(map(Problem.of_task if data.tasks else Problem.of_own, loaded, loaded.values()))
    named = named or [default_method(problems[0].splits.train)]
    candidates = [*named, *(Predictions(*item) for item in files.items())]
    with show_progress() as progress:
        comparison = bench(
            problems, candidates, limit=limits, progress=progress, **options, **settings
        )
    if comparison.reused:
        note(f"reused {comparison.reused:,} stored run(s); --fresh redoes them")
    for path in out:
        comparison.save(path)
        note(f"wrote {path}")
    if as_json:
        print_json(comparison.to_dict())
    else:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
        print(comparison.to_text(width))
    if comparison.failures:
        raise LatalignError(
            f"{len(comparison.failures):,} run(s) failed and are left out of the figures; "
            "the same command tries only those again"
        )


def _size(text: str) -> int | None:
    if text != "all" and not (text.isascii() and text.isdecimal() and int(text) > 0):
        raise InputError(f"--limit takes numbers of pairs, such as 100,500,all; not '{text}'")
    return None if text == "all" else int(text)
