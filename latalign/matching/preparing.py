"""From the user's tables to a model, and collections in the form that it reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from latalign.errors import InputError, warn
from latalign.matching.decisions import Decision, between_texts, read_decisions
from latalign.matching.fields import Note, as_records, collections_for, holds_records, knows_text
from latalign.matching.options import Options
from latalign.matching.records.model import METHOD, FieldModel
from latalign.matching.scorer import is_built_in, origin_of
from latalign.matching.text_columns import InputTable
from latalign.matching.texts import Collection, Distinct, Screen
from latalign.models.protocol import Model
from latalign.pairs.categories import category_of, warn_of_lookalikes
from latalign.pairs.dataset import Pairs
from latalign.pairs.layout import named_column
from latalign.progress import Progress, silent
from latalign.storage import PathLike, check_writable

_FEWEST_MATCHES = 20


class Prepared(NamedTuple):
    model: Model
    sources: Sequence[InputTable]
    collections: Sequence[Collection]
    """The queries, and the candidates if there are any."""
    held: Sequence[Distinct] = ()
    """The texts of both, unless the queries can be read a batch at a time."""
    decisions: Sequence[Decision] = ()
    """Between those texts."""
    trusted: int | None = None
    """If the model was learned here, how many pairs it took for the same thing."""


def check_learning(learn: bool, save: PathLike | None, model_is_given: bool) -> None:
    if learn and model_is_given:
        raise InputError("--learn (learn=) makes its own model, so leave out --model (model=)")
    if save is not None:
        if not learn:
            raise InputError("--save (save=) is for the model that --learn (learn=) makes")
        check_writable(save)


def learner(**running: object) -> FieldModel:
    """The model that `prepare` will learn. `running` has the threads and whether to truncate."""
    return FieldModel(METHOD, {name: value for name, value in running.items() if value is not None})


def prepare(
    model: Model,
    sources: Sequence[InputTable],
    options: Options,
    note: Note,
    progress: Progress = silent,
) -> Prepared:
    """For matching with `model`, or for records with one that is learned here."""
    sources, learns = _with_category(sources, options), options.learn
    if not learns and _must_learn(model, sources, options, note):
        model, learns = (
            learner(n_jobs=model.settings.n_jobs, truncate=model.settings.truncate),
            True,
        )
    collections = (
        as_records(sources, note) if learns else collections_for(origin_of(model), sources, note)
    )
    decided = options.decided
    decisions = [] if decided is None else read_decisions(decided, sources, collections, note)
    if len(sources) == 2 and not (learns or options.one_to_one or decisions):
        return Prepared(model, sources, collections)
    screen, apart = Screen(model, options.skip_long), [set[int]() for _ in sources]
    for decision in decisions:
        apart[0].add(decision.query)
        apart[-1].add(decision.candidate)
    held = list(map(screen.whole, collections, apart))
    decisions = between_texts(decisions, held[0], held[-1])
    trusted = None
    if isinstance(model, FieldModel):
        if learns:
            trusted = _learn(model, collections, held, progress)
        if decisions:
            a = [held[0].texts[decision.query] for decision in decisions]
            b = [held[-1].texts[decision.candidate] for decision in decisions]
            model.correct(Pairs(a, b), np.array([decision.same for decision in decisions]))
    return Prepared(model, sources, collections, held, decisions, trusted)


def _must_learn(model: Model, sources: Sequence[InputTable], options: Options, note: Note) -> bool:
    """A model of texts would group records by one of their columns."""
    origin, source = origin_of(model), sources[0]
    if origin.fields or source.named or knows_text(origin, source):
        return False
    if not holds_records(source, must_know=options.groups):
        return False
    if options.groups and not is_built_in(model):
        raise InputError(
            f"{source.table.name}: its rows look like records, and this model compares texts. Pass "
            f"{source.option} to group them by one text, or --learn (learn=True) for all columns"
        )
    if options.groups:
        note(
            f"these rows look like records, so --learn is used; for one text, pass {source.option}"
        )
    elif is_built_in(model):
        note("these rows look like records; --learn fits a model to their fields, without labels")
    return options.groups


def _learn(
    model: FieldModel,
    collections: Sequence[Collection],
    held: Sequence[Distinct],
    progress: Progress,
) -> int:
    for collection, distinct in zip(collections, held, strict=True):
        if not distinct.texts:
            raise InputError(f"{collection.table.name} has no rows to learn from")
    trusted = model.learn(collections[0].fields, [distinct.texts for distinct in held], progress)
    if trusted < _FEWEST_MATCHES:
        warn(
            f"too little to learn from: fewer than {_FEWEST_MATCHES} pairs seem to be the same "
            "thing, so the weights stay near those that are usual for such columns"
        )
    return trusted


def _with_category(sources: Sequence[InputTable], options: Options) -> Sequence[InputTable]:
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
