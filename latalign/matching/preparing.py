"""From the user's tables to a model, and collections in the form that it reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from latalign.errors import InputError, warn
from latalign.matching.fields import Note, as_records, collections_for, look_like_records
from latalign.matching.options import Options
from latalign.matching.scorer import is_built_in, origin_of
from latalign.matching.text_columns import Source
from latalign.matching.texts import Collection, Screen
from latalign.models.file import save_model
from latalign.models.protocol import Model
from latalign.pairs.categories import category_of, warn_of_lookalikes
from latalign.pairs.layout import named_column
from latalign.progress import Progress
from latalign.storage import PathLike, check_writable


class Prepared(NamedTuple):
    model: Model
    sources: Sequence[Source]
    collections: Sequence[Collection]
    """The queries, and the candidates if there are any."""
    trusted: int | None = None
    """How many pairs were trusted, if a model was to be learned."""


def check_learning(learn: bool, save: PathLike | None, model_is_given: bool) -> None:
    if learn and model_is_given:
        raise InputError("--learn (learn=) makes its own model, so leave out --model (model=)")
    if save is not None:
        if not learn:
            raise InputError("--save (save=) is for the model that --learn (learn=) makes")
        check_writable(save)


def prepare(model: Model, sources: Sequence[Source], options: Options, note: Note) -> Prepared:
    """For matching with `model`."""
    sources = _with_category(sources, options)
    collections = collections_for(origin_of(model), sources, note)
    if look_like_records(sources) and is_built_in(model):
        note("these rows look like records; --learn fits a model to their fields, without labels")
    return Prepared(model, sources, collections)


def prepare_by_learning(
    built_in: Model,
    sources: Sequence[Source],
    options: Options,
    save: PathLike | None,
    note: Note,
    progress: Progress,
) -> Prepared:
    """For matching with a model learned from the tables, or else with the `built_in` one."""
    from latalign.matching.self_training import FEWEST_TRUSTED, learn

    sources = _with_category(sources, options)
    collections = as_records(sources, note)
    screen = Screen(built_in, options.skip_long)
    texts = [screen.whole(collection, warn_of_rest=False).texts for collection in collections]
    running = {name: getattr(built_in.settings, name) for name in ("n_jobs", "truncate")}
    model, trusted = learn(texts[0], texts[1] if len(texts) > 1 else None, running, progress)
    if model is None:
        unsaved = "" if save is None else f", and {save} is not written"
        warn(
            f"too little to learn from: {trusted} pairs are clearly the same thing, and "
            f"{FEWEST_TRUSTED} are needed; the built-in model is used instead{unsaved}"
        )
        return Prepared(built_in, sources, collections_for(built_in.origin, sources, note), trusted)
    note(f"learned a model from {trusted:,} trusted pairs and their near misses")
    if save is not None:
        save_model(model, save)
        note(f"saved the model to {save}")
    return Prepared(model, sources, collections, trusted)


def _with_category(sources: Sequence[Source], options: Options) -> Sequence[Source]:
    """The candidates' column of categories is no part of their text, nor its twin the queries'."""
    options.check_collections(len(sources))
    if options.by is None:
        return sources
    table = sources[-1].table
    name = table.columns[column := named_column(table, options.by)]
    warn_of_lookalikes((category_of(row[column]) for row in table.rows()), table.name)
    return [
        replace(s, category=s.table.columns.index(name)) if name in s.table.columns else s
        for s in sources
    ]
