"""`latalign train`: learn from labelled pairs, save the model, and say how good it is."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import DataChoice, with_training_data
from latalign.cli.model_options import with_settings
from latalign.cli.outputs import check_not_input
from latalign.cli.train_categories import refuse_pair_options, train_categories
from latalign.models.registry import DEFAULT_METHOD, METHODS, default_method

if TYPE_CHECKING:
    from latalign.evaluation.honest_training import Scored, Trained
    from latalign.models.protocol import Model


@click.command("train")
@with_training_data
@click.option("--category", metavar="COLUMN", help="Learn from single texts and this column.")
@click.option(
    "--method",
    metavar="M",
    help=f"One of {', '.join(METHODS)} [that of --init, or linear or check].",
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
    from latalign.evaluation.honest_training import HonestTrainer, Scored
    from latalign.models.file import save_model
    from latalign.models.measuring import outputs_of
    from latalign.models.registry import create, with_sources_of
    from latalign.pairs.splits import sample
    from latalign.storage import check_writable

    if best_f1 and precision is not None:
        raise click.UsageError("give either --best-f1 or --precision, not both")
    check_writable(out)
    check_not_input(out, *data.paths)
    settings = settings if seed is None else settings | {"seed": seed}
    start = _starting_model(init, settings)
    method = method or (start.method if start else None)
    if category is not None:
        refuse_pair_options(data, limit=limit, precision=precision, best_f1=best_f1 or None)
        method = method or DEFAULT_METHOD
        settings = with_sources_of(start, method, settings)
        return train_categories(data, category, method, settings, start, cv, out, as_json)
    splits = data.for_methods([method] if method else []).load()
    method = method or default_method(splits.train)
    settings = with_sources_of(start, method, settings)
    seed = int(create(method, splits.train.target.kind, settings).settings.seed)
    if limit is not None:
        splits = splits._replace(train=sample(splits.train, limit, seed))

    trainer = HonestTrainer(method, settings, splits, start)
    if cv is None:
        wanted = splits.test is None or ((best_f1 or precision is not None) and splits.dev is None)
        cv = trainer.quick_folds() if wanted else 0
    with show_progress() as progress:
        trained = trainer.run(cv, precision, progress, best_f1=best_f1)
    model = trained.model
    save_model(model, out)

    test = None
    if splits.test is not None:
        target = replace(splits.test.target, threshold=model.target.threshold)
        test = Scored(replace(splits.test, target=target), outputs_of(model, splits.test))
    if as_json:
        _print_json(trained, test, out)
    else:
        _print_text(trained, test, dev_was_given=splits.dev is not None)
    _conclude(trained, test is not None, out)


def _starting_model(init: str | None, settings: dict[str, Any]) -> "Model | None":
    from latalign.models.file import load_model
    from latalign.models.settings import RUNTIME_SETTINGS

    if init is None:
        return None
    options = {name: settings[name] for name in RUNTIME_SETTINGS if name in settings}
    return load_model(init, **options)


def _print_text(trained: "Trained", test: "Scored | None", dev_was_given: bool) -> None:
    from latalign.cli.figures import print_cross_validation, print_summary, print_thresholds
    from latalign.reports.metrics import print_metrics

    if trained.dev is not None:
        show = print_metrics if trained.cv is None and test is None else print_summary
        show("dev", *trained.dev)
        origin = "these pairs" if dev_was_given else "split from the training pairs, these"
        then = "; the saved model then learnt from all" if trained.dev_is_of_trial else ""
        print(f"  not held out: {origin} guided the training{then}")
    if trained.cv is not None:
        print_cross_validation(trained.cv)
    if test is not None:
        print_metrics("test", *test)
    if (unseen := trained.unseen) is not None:
        name = "dev" if trained.cv is None else "cross-validated"
        print_thresholds(name, replace(unseen.data, target=trained.model.target), unseen.outputs)


def _print_json(trained: "Trained", test: "Scored | None", out: str) -> None:
    from latalign.cli.figures import cross_validation_figures, print_json, threshold_figures
    from latalign.metrics.figures import measure

    figures: dict[str, Any] = {
        "dev": trained.dev and measure(*trained.dev),
        "test": test and measure(*test),
    }
    if trained.cv is not None:
        figures["cv"] = cross_validation_figures(trained.cv)
    if (unseen := trained.unseen) is not None:
        data = replace(unseen.data, target=trained.model.target)
        figures |= threshold_figures(data, unseen.outputs)
    print_json(figures | {"model": out})


def _conclude(trained: "Trained", tested: bool, out: str) -> None:
    from latalign.cli.figures import describe_threshold

    threshold = trained.model.target.threshold
    if threshold is not None and trained.unseen is not None:
        note(describe_threshold(*trained.unseen, threshold))
    if trained.cv is None and not tested:
        note("there is no held-out figure; for one, pass --cv K or --test FILE")
    note(f"saved the model to {out}")
