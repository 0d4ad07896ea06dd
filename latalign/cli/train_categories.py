"""`latalign train --category`: learn from texts and their categories, not from pairs."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import DataChoice, refuse_options
from latalign.english.words import word_set
from latalign.errors import InputError, warn
from latalign.evaluation.crossval import FOLDS
from latalign.files.writing import print_json
from latalign.metrics.statistics import share_interval
from latalign.models.registry import DEFAULT_METHOD, create, with_sources_of

if TYPE_CHECKING:
    from latalign.models.protocol import Model

NO_FIGURE = "there is no held-out figure; for one, pass --cv K or --test FILE"

_FOR_PAIRS = word_set("text_b question label query_id dev links limit precision best_f1")
_MOST_TEXTS_FOLDED = 1500
"""Of more texts, one fold gives a figure that is steady enough."""


def train_categories(
    data: DataChoice,
    category: str,
    method: str | None,
    settings: dict[str, Any],
    start: "Model | None",
    cv: int | None,
    out: str,
    as_json: bool,
) -> None:
    from latalign.matching.categories import SAME_CATEGORY, CategoryTrainer, read_examples, top_1
    from latalign.models.file import save_model

    if data.train is None:
        raise InputError("--category names a column of your --train file, not of a task")
    given = click.get_current_context().params
    of_pairs = {name: given[name] or None for name in sorted(_FOR_PAIRS)} | vars(data.meaning)
    refuse_options(of_pairs, "for pairs, not for --category")
    if cv == 1:
        raise InputError("--cv needs at least 2 folds, or 0 for none")
    method = method or DEFAULT_METHOD
    untrained = partial(
        create, method, SAME_CATEGORY.kind, with_sources_of(start, method, settings)
    )
    chosen = untrained().settings
    read = partial(read_examples, category=category, truncate=chosen.truncate, note=note)
    examples = read(data.train, data.layout)
    test = [] if data.test is None else read(data.test, data.layout).texts
    if shared := len(set(test) & set(examples.texts)):
        warn(f"{shared:,} of the {len(test):,} test texts are training texts, which flatters top-1")
    usual = 0 if test else 1 if len(examples.texts) > _MOST_TEXTS_FOLDED else FOLDS
    folds, used = (FOLDS, usual) if cv is None else (cv, cv)
    with show_progress() as progress:
        trainer = CategoryTrainer(untrained, start, progress)
        model = trainer.fit(examples)
        save_model(model, out)
        found = {"cv": trainer.held_out(examples, folds, used, int(chosen.seed))}
        if test:
            found["test"] = top_1(model, test, examples.texts)

    figures: dict[str, Any] = {}
    for name, (right, texts) in ((name, own) for name, own in found.items() if own.texts):
        share, (low, high) = right / texts, share_interval(right / texts, texts)
        figures[name] = {"top_1": share, "top_1_low": low, "top_1_high": high, "texts": texts}
        if not as_json:
            title = f"{name.replace('cv', 'held out')} ({texts:,} texts)"
            print(f"{title}: top-1 {share:.4f}, 95% interval {low:.4f} to {high:.4f}")
    if as_json:
        print_json(figures | {"model": out})
    if not figures:
        note(NO_FIGURE)
    note(f"saved the model to {out}; use it with 'latalign match --model {out} --by {category}'")
