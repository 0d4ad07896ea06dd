"""`latalign bench`: methods compared over many seeds."""

import shutil
import sys
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import DataChoice, with_training_data
from latalign.cli.model_options import with_settings
from latalign.cli.option_sets import comma_list
from latalign.cli.outputs import check_not_input
from latalign.errors import InputError, LatalignError
from latalign.models.registry import DEFAULT_METHOD, default_method

if TYPE_CHECKING:
    from latalign.evaluation.bench.plan import Candidate


@click.command("bench")
@click.option("--method", "methods", metavar="M,…", multiple=True, help="[linear, or check]")
@click.option(
    "--predictions",
    metavar="[NAME=]FILE",
    multiple=True,
    help="Another system's predictions for the test pairs; repeat a NAME for each of its runs.",
)
@click.option("--seeds", type=click.IntRange(min=1), default=16, show_default=True)
@click.option("--limit", metavar="N,…", help="Training sizes of a learning curve: 100,500,all.")
@click.option("--against", metavar="M", help="The method that others are tested against [first].")
@click.option("--metric", metavar="NAME", help="The figure to test and plot [the task's usual].")
@click.option(
    "-o",
    "--out",
    "outputs",
    metavar="FILE",
    multiple=True,
    help="Also save as .md, .csv, .json, .png, .svg, …; may be repeated.",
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
    outputs: tuple[str, ...],
    as_json: bool,
    settings: dict[str, Any],
    **options: Any,
) -> None:
    """Compare methods over many seeds, with intervals and paired tests.

    A method can carry settings of its own, with + for a comma, and a name for the table:

    \b
        --method bm25,linear --method linear:sim=vectors+ppdb:name=with-ppdb

    Options such as --sim apply to every method that has the setting. An interrupted bench
    resumes where it stopped.
    """
    from latalign.api.bench import bench
    from latalign.evaluation.bench.problem import Problem
    from latalign.files.writing import strict_json
    from latalign.reports.comparison import check_destination

    for path in outputs:
        check_not_input(path, *data.paths, *(text.rpartition("=")[2] for text in predictions))
        check_destination(path)
    named, limits = comma_list(methods), _limits(limit)
    candidates = _candidates(named or [DEFAULT_METHOD], predictions)
    data = data.for_methods([method.partition(":")[0].strip() for method in named])
    if data.task is None:
        name = "stdin" if data.train == "-" else Path(str(data.train)).name
        problems = [Problem.of_own(name, data.load())]
    else:
        tasks = dict.fromkeys(comma_list((data.task,)))
        problems = [Problem.of_task(name, data.load(name)) for name in tasks]
    if not named:
        candidates = _candidates([default_method(problems[0].splits.train)], predictions)
    for name in settings.keys() & signature(bench).parameters.keys() - {"n_jobs"}:
        raise InputError(f"{name} is not a method's setting, so --set cannot give it")
    with show_progress() as progress:
        comparison = bench(
            problems, candidates, limit=limits, progress=progress, **options, **settings
        )
    if comparison.reused:
        note(f"reused {comparison.reused:,} stored run(s); --fresh redoes them")
    for path in outputs:
        comparison.save(path)
        note(f"wrote {path}")
    print(strict_json(comparison.to_dict()) if as_json else comparison.to_text(_width()))
    if comparison.failures:
        raise LatalignError(
            f"{len(comparison.failures):,} run(s) failed and are left out of the figures; "
            "the same command tries only those again"
        )


# Here, unlike in `train`, the option names any number of tasks.
command.params[:] = [
    click.Option(
        ["--task"],
        metavar="T,…",
        multiple=True,
        callback=lambda _context, _option, names: ",".join(names) or None,
        help="Public tasks; see 'latalign data'.",
    ),
    *(option for option in command.params if option.name != "task"),
]


def _candidates(methods: list[str], predictions: tuple[str, ...]) -> dict[str, "Candidate"]:
    from latalign.api.bench import candidates_from
    from latalign.evaluation.bench.predictions import Predictions

    files: dict[str, list[Path]] = {}
    for text in predictions:
        name, equals, path = text.partition("=")
        if not equals or Path(text).exists():
            name, path = text, text
        files.setdefault(name, []).append(Path(path))
    candidates = candidates_from(methods)
    for name in files.keys() & candidates.keys():
        raise InputError(f"'{name}' is the name of both a method and predictions")
    return candidates | {name: Predictions(paths) for name, paths in files.items()}


def _width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def _limits(text: str | None) -> list[int | None]:
    parts = comma_list((text or "",))
    for part in parts:
        if part != "all" and not (part.isascii() and part.isdecimal() and int(part) > 0):
            raise InputError(f"--limit takes numbers of pairs, such as 100,500,all; not '{part}'")
    return [None if part == "all" else int(part) for part in parts]
