"""`latalign eval`: how well a trained model does on labelled pairs."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click
import numpy as np

from latalign.arrays import Array
from latalign.cli.console import note, show_progress
from latalign.cli.data_options import KINDS, refuse_file_options, with_label_options
from latalign.cli.figures import print_figures
from latalign.cli.model_options import with_model
from latalign.cli.outputs import check_report
from latalign.datasets.catalogue import find_task, load_task
from latalign.errors import InputError, warn
from latalign.pairs.dataset import Dataset, Kind, Target
from latalign.pairs.labels import describe_target, labelled
from latalign.pairs.layout import Layout
from latalign.pairs.user_files import read_labelled
from latalign.progress import Progress

if TYPE_CHECKING:
    from latalign.models.protocol import Model

_PAIRS_AT_ONCE = 20_000


@click.command("eval")
@click.option("--task", metavar="NAME", help="A public task; see 'latalign data'.")
@click.option("--test", metavar="FILE", help="Your labelled pairs; - is stdin.")
@click.option("--links", metavar="FILE", help="Pharaoh links, a line for each pair of --test.")
@click.option("--kind", type=KINDS, help="What the labels are [the model's kind].")
@click.option("--report", metavar="FILE.html", help="Also write a page with the worst pairs.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@with_label_options
@with_model
def command(
    model: "Model",
    task: str | None,
    test: str | None,
    links: str | None,
    kind: Kind | None,
    report: str | None,
    as_json: bool,
    layout: Layout,
) -> None:
    """Measure a model on your labelled pairs or on a public task.

    \b
        latalign eval --model model.latalign --test pairs.csv --report report.html
    """
    if (task is None) == (test is None):
        raise click.UsageError("give either --task NAME or --test FILE")
    if report is not None:
        check_report(report, test, links)
    is_builtin = click.get_current_context().params["model_path"] is None
    if task is not None:
        refuse_file_options(layout, kind=kind, links=links)
        if is_builtin and find_task(task).checked:
            from latalign.checking.model import builtin_checker

            model = builtin_checker()
        parts = _task_parts(task, model.target)
    else:
        whose = "without --model, the built-in" if is_builtin else "the"
        note(f"{whose} model's task is {describe_target(model.target)}")
        kind = kind or ("alignment" if links else "ranking" if layout.query_id else None)
        target = _measurable(model.target, kind or model.target.kind, "these labels are for")
        file = read_labelled(str(test), layout.expecting(model.origin), target, links)
        note(file.description)
        parts = {"test": file.data}
    with show_progress() as progress:
        scored = {name: (data, _outputs(model, data, progress)) for name, data in parts.items()}

    _warn_of_another_scale(model.target, parts["test"])
    if caveat := model.origin.caveat(parts["test"].pairs):
        warn(caveat)
    print_figures(scored, model.target, "test", as_json)
    if report is not None:
        from latalign.reports.evaluation_page import write_evaluation_page

        write_evaluation_page(report, model, *scored["test"])
        note(f"wrote {report}")


def _task_parts(task: str, learnt: Target) -> dict[str, Dataset]:
    parts = {name: data for name, data in load_task(task)._asdict().items() if data}
    target = parts.pop("train").target
    _measurable(learnt, target.kind, f"the task {task} is")
    for name, data in parts.items() if target.classes else ():
        # The model may have the same classes in another order or spelling, and a threshold.
        labels = labelled(data.pairs, [target.classes[k] for k in data.labels], learnt).labels
        parts[name] = replace(data, labels=labels, target=learnt)
    return parts


def _measurable(learnt: Target, kind: Kind, subject: str) -> Target:
    """What labels of this kind mean to the model."""
    if kind == learnt.kind:
        return replace(learnt, scale=None)
    gives_a_score = learnt.kind in ("similarity", "ranking") or learnt.positive is not None
    if kind == "alignment" or (gives_a_score and kind != "classification"):
        return Target(kind)
    raise InputError(
        f"{subject} {kind}, but the model was trained for {learnt.kind}; "
        "train one for this task and name it with --model"
    )


def _outputs(model: "Model", data: Dataset, progress: Progress) -> Array:
    from latalign.models.measuring import outputs_of

    parts = []
    for start in range(0, len(data), _PAIRS_AT_ONCE):
        progress("scoring", start, len(data))
        rows = np.arange(start, min(start + _PAIRS_AT_ONCE, len(data)))
        parts.append(outputs_of(model, data.take(rows)))
    outputs = np.concatenate(parts)
    needs_a_score = outputs.ndim == 2 and data.target.kind != "classification"
    return outputs[:, model.target.positive] if needs_a_score else outputs


def _warn_of_another_scale(learnt: Target, data: Dataset) -> None:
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
