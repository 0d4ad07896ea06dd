"""`latalign train --category`: learn from texts and their categories, not from pairs."""

from functools import partial
from typing import TYPE_CHECKING, Any

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import DataChoice
from latalign.errors import InputError, warn

if TYPE_CHECKING:
    from latalign.matching.categories import Found
    from latalign.models.protocol import Model

_USUAL_FOLDS = 5
_MOST_TEXTS_FOLDED = 1500
"""Of more texts, one fold gives a figure that is steady enough."""


def refuse_pair_options(data: DataChoice, **others: object) -> None:
    if data.train is None:
        raise InputError("--category names a column of your --train file, not of a task")
    of_pairs = {name: getattr(data.layout, name) for name in ("text_b", "label", "query_id")}
    of_pairs |= {"question": data.layout.question, "dev": data.dev, "links": data.links or None}
    for name, value in (of_pairs | vars(data.meaning) | others).items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} is for pairs, not for --category")


def train_categories(
    data: DataChoice,
    category: str,
    method: str,
    settings: dict[str, Any],
    start: "Model | None",
    cv: int | None,
    out: str,
    as_json: bool,
) -> None:
    from latalign.matching.categories import SAME_CATEGORY, CategoryTrainer, read_examples, top_1
    from latalign.models.file import save_model
    from latalign.models.registry import create

    assert data.train is not None
    if cv == 1:
        raise InputError("--cv needs at least 2 folds, or 0 for none")
    untrained = partial(create, method, SAME_CATEGORY.kind, settings)
    chosen = untrained().settings
    read = partial(read_examples, category=category, truncate=chosen.truncate, note=note)
    examples = read(data.train, data.layout)
    test = None if data.test is None else read(data.test, data.layout).texts
    if test and (shared := len(set(test) & set(examples.texts))):
        warn(f"{shared:,} of the {len(test):,} test texts are training texts, which flatters top-1")
    if cv is None:
        cv, used = _USUAL_FOLDS, 1 if len(examples.texts) > _MOST_TEXTS_FOLDED else _USUAL_FOLDS
        used *= test is None
    else:
        used = cv
    with show_progress() as progress:
        trainer = CategoryTrainer(untrained, start, progress)
        model = trainer.fit(examples)
        save_model(model, out)
        found = {"cv": trainer.held_out(examples, cv, used, int(chosen.seed))}
        if test is not None:
            found["test"] = top_1(model, test, examples.texts)
    _print({name: own for name, own in found.items() if own.texts}, out, as_json)
    note(f"saved the model to {out}; use it with 'latalign match --model {out} --by {category}'")


def _print(found: "dict[str, Found]", out: str, as_json: bool) -> None:
    from latalign.cli.figures import print_json
    from latalign.evaluation.crossval import share_interval
    from latalign.reports.metrics import figure

    figures: dict[str, Any] = {}
    for name, (right, texts) in found.items():
        low, high = share_interval(right / texts, texts)
        figures[name] = {
            "top_1": right / texts,
            "top_1_low": low,
            "top_1_high": high,
            "texts": texts,
        }
        if not as_json:
            print(
                f"{'held out' if name == 'cv' else name} ({texts:,} texts): "
                f"top-1 {figure(right / texts)}, 95% interval {figure(low)} to {figure(high)}"
            )
    if as_json:
        print_json(figures | {"model": out})
    if not found:
        note("there is no held-out figure; for one, pass --cv K or --test FILE")
