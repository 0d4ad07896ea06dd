"""`latalign eval`: how well a trained model does on labelled pairs."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import KINDS, refuse_file_options, with_label_options
from latalign.cli.model_options import with_model
from latalign.cli.outputs import check_report
from latalign.errors import InputError, warn

if TYPE_CHECKING:
    from latalign.arrays import Array
    from latalign.models.protocol import Model
    from latalign.pairs.dataset import Dataset, Kind, Target
    from latalign.pairs.layout import Layout
    from latalign.progress import Progress

_PAIRS_AT_ONCE = 20_000


@click.command("eval")
@click.option("--task", metavar="NAME", help="A public task; see 'latalign data'.")
@click.option("--test", metavar="FILE", help="Your labelled pairs; - is stdin.")
@click.option("--links", metavar="FILE", help="Pharaoh links, a line for each pair of --test.")
@click.option("--kind", type=click.Choice(KINDS), help="What the labels are [the model's kind].")
@click.option("--report", metavar="FILE.html", help="Also write a page with the worst pairs.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@with_label_options
@with_model
def command(
    model: "Model",
    task: str | None,
    test: str | None,
    links: str | None,
    kind: "Kind | None",
    report: str | None,
    as_json: bool,
    layout: "Layout",
) -> None:
    """Measure a model on your labelled pairs or on a public task.

    \b
        latalign eval --model model.latalign --test pairs.csv --report report.html
    """
    if (task is None) == (test is None):
        raise click.UsageError("give either --task NAME or --test FILE")
    if report is not None:
        check_report(report, test, links)
    if test is None:
        refuse_file_options(layout, kind=kind, links=links)
        model = _builtin_for(str(task)) or model
        parts = _task_parts(str(task), model.target)
    else:
        parts = {
            "test": _file_part(test, links, layout.expecting(model.origin), model.target, kind)
        }
    with show_progress() as progress:
        scored = {name: (data, _outputs(model, data, progress)) for name, data in parts.items()}

    main = "test" if "test" in scored else "dev"
    _warn_of_another_scale(model.target, parts[main])
    if caveat := model.origin.caveat(parts[main].pairs):
        warn(caveat)
    _print_figures(scored, main, as_json)
    if report is not None:
        from latalign.reports.evaluation_page import write_evaluation_page

        write_evaluation_page(report, model, *scored[main])
        note(f"wrote {report}")


def _file_part(
    path: str, links: str | None, layout: "Layout", learnt: "Target", kind: "Kind | None"
) -> "Dataset":
    from latalign.pairs.dataset import Target
    from latalign.pairs.user_files import describe_target, read_labelled

    note(f"the model's task is {describe_target(learnt)}")
    kind = kind or ("alignment" if links else "ranking" if layout.query_id else learnt.kind)
    _check_measurable(learnt, kind, "these labels are for")
    target = replace(learnt, scale=None) if kind == learnt.kind else Target(kind)
    try:
        file = read_labelled(path, layout, target, links=links)
    except InputError as error:
        if click.get_current_context().params["model_path"] or "not a number" not in str(error):
            raise
        raise InputError(f"{error}. Without --model, the built-in one is measured") from None
    note(file.description)
    return file.data


def _builtin_for(task: str) -> "Model | None":
    """The built-in model that checks texts, if the task is one for it and no model is named."""
    from latalign.checking.model import builtin_checker
    from latalign.datasets.catalogue import find_task

    named = click.get_current_context().params["model_path"]
    return builtin_checker() if find_task(task).checked and not named else None


def _task_parts(task: str, learnt: "Target") -> dict[str, "Dataset"]:
    from latalign.datasets.catalogue import load_task
    from latalign.pairs.labels import labelled

    splits = load_task(task)
    kind = splits.train.target.kind
    _check_measurable(learnt, kind, f"the task {task} is")
    parts = {name: data for name, data in (("dev", splits.dev), ("test", splits.test)) if data}
    if not parts:
        raise InputError(f"the task {task} has no dev or test pairs")
    if kind != "classification":
        return parts
    # The model may have the same classes in another order or spelling, and a threshold.
    return {
        name: replace(
            labelled(data.pairs, [data.target.classes[i] for i in data.labels], learnt),
            genres=data.genres,
            marks=data.marks,
        )
        for name, data in parts.items()
    }


def _check_measurable(learnt: "Target", kind: "Kind", subject: str) -> None:
    gives_a_score = learnt.kind in ("similarity", "ranking") or learnt.positive is not None
    if kind in (learnt.kind, "alignment") or (gives_a_score and kind != "classification"):
        return
    raise InputError(
        f"{subject} {kind}, but the model was trained for {learnt.kind}; "
        "train one for this task and name it with --model"
    )


def _outputs(model: "Model", data: "Dataset", progress: "Progress") -> "Array":
    import numpy as np

    from latalign.models.measuring import outputs_of

    parts = []
    for start in range(0, len(data), _PAIRS_AT_ONCE):
        progress("scoring", start, len(data))
        rows = np.arange(start, min(start + _PAIRS_AT_ONCE, len(data)))
        parts.append(outputs_of(model, data.take(rows)))
    outputs = np.concatenate(parts)
    needs_a_score = outputs.ndim == 2 and data.target.kind != "classification"
    return outputs[:, model.target.positive] if needs_a_score else outputs


def _warn_of_another_scale(learnt: "Target", data: "Dataset") -> None:
    if data.target.kind != "similarity":
        return
    low, high = data.target.scale or (data.labels.min(), data.labels.max())
    if learnt.scale is not None:
        span = learnt.scale[1] - learnt.scale[0]
        within = learnt.scale[0] - span / 4 <= low and high <= learnt.scale[1] + span / 4
        if within and high - low > span / 3:
            return
    advice = "; for MAP and MRR pass --kind ranking" if set(data.labels) == {0, 1} else ""
    warn(
        f"the labels run from {low:g} to {high:g}, unlike the model's scores, "
        f"so the correlations hold but mse means little{advice}"
    )


def _print_figures(scored: dict[str, tuple["Dataset", "Array"]], main: str, as_json: bool) -> None:
    from latalign.cli.figures import (
        print_json,
        print_summary,
        print_thresholds,
        threshold_figures,
    )
    from latalign.metrics.figures import measure
    from latalign.reports.metrics import print_metrics

    if as_json:
        figures: dict[str, Any] = {"dev": None, "test": None}
        figures |= {name: measure(*part) for name, part in scored.items()}
        print_json(figures | threshold_figures(*scored[main]))
        return
    for name, part in scored.items():
        (print_metrics if name == main else print_summary)(name, *part)
    print_thresholds(main, *scored[main])
