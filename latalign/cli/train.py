"""`latalign train`: learn from labelled pairs, save the model, and say how good it is."""

from typing import Any

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import DataChoice, with_training_data
from latalign.cli.figures import print_figures
from latalign.cli.model_options import with_settings
from latalign.cli.outputs import check_files
from latalign.cli.train_categories import NO_FIGURE, train_categories
from latalign.evaluation.thresholds import operating_point
from latalign.metrics.statistics import share_interval
from latalign.models.registry import METHODS, create, default_method, with_sources_of
from latalign.models.settings import RUNTIME_SETTINGS
from latalign.pairs.splits import sample


@click.command("train")
@with_training_data
@click.option("--category", metavar="COLUMN", help="Learn from single texts and this column.")
@click.option(
    "--method", metavar="M", help=f"{', '.join(METHODS)} [that of --init, or linear or check]."
)
@with_settings
@click.option("--init", metavar="MODEL", help="Start from this model, or from 'builtin'.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Use N training pairs.")
@click.option(
    "--cv",
    type=click.IntRange(min=0),
    metavar="K",
    help="Cross-validate in K folds; 0 is off [5 without a test set, if that is quick].",
)
@click.option(
    "--precision",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="P",
    help="For two classes, save the threshold that reaches this precision.",
)
@click.option("--best-f1", is_flag=True, help="For two classes, save the threshold of best F1.")
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="[default: 0]")
@click.option("-o", "--out", metavar="PATH", default="model.latalign", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
def command(
    data: DataChoice,
    category: str | None,
    method: str | None,
    settings: dict[str, Any],
    init: str | None,
    limit: int | None,
    cv: int | None,
    precision: float | None,
    best_f1: bool,
    seed: int | None,
    out: str,
    as_json: bool,
) -> None:
    """Train a model on your labelled pairs or on a public task.

    \b
        latalign train --train pairs.csv
        latalign train --train questions.csv --category intent
        latalign train --task demo --method deep --out demo.latalign
    """
    from latalign.evaluation.honest_training import train_honestly, with_threshold_of
    from latalign.models.file import load_model, save_model
    from latalign.models.measuring import outputs_of

    if best_f1 and precision is not None:
        raise click.UsageError("give either --best-f1 or --precision, not both")
    if data.tasks[1:]:
        raise click.UsageError("give one --task; 'latalign bench' takes several")
    check_files(out, *data.paths)
    settings = settings if seed is None else settings | {"seed": seed}
    running = {name: settings[name] for name in RUNTIME_SETTINGS if name in settings}
    start = None if init is None else load_model(init, **running)
    method = method or (start.method if start else None)
    if category is not None:
        return train_categories(data, category, method, settings, start, cv, out, as_json)
    (splits,) = data.load([method] if method else []).values()
    method = method or default_method(splits.train)
    settings = with_sources_of(start, method, settings)
    if limit is not None:
        seed = int(create(method, splits.train.target.kind, settings).settings.seed)
        splits = splits._replace(train=sample(splits.train, limit, seed))
    with show_progress() as progress:
        model, scored, held_out, dev_is_of_trial = train_honestly(
            method, settings, splits, start, cv, precision, best_f1, progress
        )
    # Saved first, so that a failure or Ctrl-C on the test pairs does not lose the training.
    save_model(model, out)
    if splits.test is not None:
        scored["test"] = with_threshold_of(model, splits.test), outputs_of(model, splits.test)

    origin = "these pairs" if splits.dev else "split from the training pairs, these"
    then = "; the saved model then learnt from all" * dev_is_of_trial
    about_dev = f"  not held out: {origin} guided the training{then}\n"
    unseen = "cv" if held_out else "dev"
    print_figures(scored, model.target, unseen, as_json, held_out, about_dev, model=out)
    if (threshold := model.target.threshold) is not None and unseen in scored:
        point = operating_point(*scored[unseen], threshold)
        low, high = share_interval(point.precision, point.pairs)
        note(
            f"the threshold {threshold:.4f} gives precision {point.precision:.3f} (95% interval "
            f"{low:.3f} to {high:.3f}) and recall {point.recall:.3f} on the pairs that chose it; "
            "expect a little less on new pairs"
        )
    if not (held_out or splits.test):
        note(NO_FIGURE)
    note(f"saved the model to {out}")
