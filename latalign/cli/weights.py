"""`latalign weights`: see what a model has learned, correct it, and keep the result."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from latalign.cli.console import note, show_progress
from latalign.cli.data_options import pair_chunks, refuse_file_options, with_pair_options
from latalign.cli.model_options import with_model
from latalign.cli.outputs import check_files
from latalign.errors import InputError, warn
from latalign.explanation.effects import TABLES, Effects
from latalign.files.output import write_text
from latalign.files.table import distinct_names
from latalign.files.writing import check_output, write_table
from latalign.pairs.class_names import class_index
from latalign.pairs.layout import Layout
from latalign.reports.columns import wrap
from latalign.reports.effects import by_strength, describe, format_effects, format_weights

if TYPE_CHECKING:
    from latalign.models.protocol import Model

_SHOWN, _SHOWN_BESIDE = 20, 8
_PLOT_FORMATS = ("png", "svg", "pdf")


@click.command("weights")
@click.option("--input", "file", metavar="FILE", help="Measure on these pairs, and give examples.")
@click.option("--by", type=click.Choice(TABLES), help="Only this table of effects.")
@click.option("--top", type=click.IntRange(min=1), metavar="N", help=f"Show N rows [{_SHOWN}].")
@click.option("--meanings", is_flag=True, help="Say what each feature and group means.")
@click.option("--plot", metavar="FILE", help="Also draw the effects: .png, .svg or .pdf.")
@click.option("--raw", is_flag=True, help="Show the weights themselves instead of their effects.")
@click.option("--word", metavar="W", help="Only the raw weights of this word and of its pairs.")
@click.option(
    "-o", "--out", metavar="OUT", help="Export every raw weight; with --by or --input, the effects."
)
@click.option("--set", "assignments", metavar="NAME=VALUE", multiple=True, help="Change a weight.")
@click.option("--class", "label", metavar="CLASS", help="The class whose weights --set changes.")
@click.option("--save", metavar="PATH", help="Save the model with --set and --glossary applied.")
@with_pair_options
@with_model
def command(
    model: "Model",
    layout: Layout,
    file: str | None,
    by: str | None,
    top: int | None,
    meanings: bool,
    plot: str | None,
    raw: bool,
    word: str | None,
    out: str | None,
    assignments: tuple[str, ...],
    label: str | None,
    save: str | None,
) -> None:
    """Show which features move a model's predictions, or export or correct its weights."""
    from latalign.models.protocol import HasEffects, explainer

    explaining = model if isinstance(model, HasEffects) else explainer(model)
    of_effects, of_weights = bool(file or by or meanings or plot), raw or word is not None
    if of_effects and of_weights:
        raise click.UsageError(
            "--raw and --word show weights; --input, --by, --meanings and --plot are for effects"
        )
    if file is None:
        refuse_file_options(layout, "the training pairs; add --input FILE")
    check_output(out)
    check_files(out, file)
    check_files(plot, file)
    if plot is not None and Path(plot).suffix[1:].lower() not in _PLOT_FORMATS:
        raise InputError(f"cannot write {plot}: a plot is .png, .svg or .pdf")
    _correct(model, assignments, label, save)

    if of_weights or (out is not None and not of_effects):
        _show_weights(model, word, top, out)
    elif of_effects or top or save is None:
        with show_progress() as progress:
            chunks = pair_chunks(file, layout.expecting(model.origin), progress) if file else None
            effects = explaining.effects(chunks)
        if not effects.pairs:
            raise InputError(f"{file} has no pairs")
        if by and not effects.tables[by]:
            lacks = "does not compare records" if by == "field" else f"has no effects by {by} here"
            raise InputError(f"there is nothing to show, as the model {lacks}")
        _show_effects(model, effects, by, top, meanings, plot, out)


def _correct(
    model: "Model", assignments: tuple[str, ...], label: str | None, save: str | None
) -> None:
    from latalign.models.file import save_model
    from latalign.models.protocol import explainer

    if label is not None and not assignments:
        raise InputError("--class says whose weight --set changes; add --set NAME=VALUE")
    output = None if label is None else class_index(model.target, label)
    for name, value in map(_split, assignments):
        explainer(model).set_weight(name, value, output)
        note(f"set '{name}' to {value:g}" + ("" if label is None else f" for {label}"))
    if save is not None:
        save_model(model, save)
        note(f"saved the model to {save}")
    elif assignments:
        warn("the change is not kept; add --save PATH")


def _split(assignment: str) -> tuple[str, float]:
    """At the last "=", since a word in a feature's name may hold one."""
    name, _, text = assignment.rpartition("=")
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not name.strip() or not math.isfinite(value):
        raise InputError(f"--set takes NAME=NUMBER, not '{assignment}'")
    return name.strip(), value


def _show_effects(
    model: "Model",
    effects: Effects,
    only: str | None,
    top: int | None,
    meanings: bool,
    plot: str | None,
    out: str | None,
) -> None:
    main, about = only or "feature", describe(effects, model.target)
    tables = {
        by: found[: top or _SHOWN] if by == main else found[: min(top or _SHOWN, _SHOWN_BESIDE)]
        for by, found in effects.tables.items()
        if found and only in (None, by)
    }
    if plot is not None:
        from latalign.reports.plots import plot_effects

        plot_effects(tables, model.target, plot)
        note(f"wrote the plot to {plot}")
    if out is not None:
        table = effects.columns(main, model.target)
        rows = [list(row) for row in zip(*table.values(), strict=True)][:top]
        write_table(out, list(table), rows)
        note(f"wrote {len(rows):,} effects to {out}. {about}")
        return
    parts = [format_effects(by, found, model.target, meanings) for by, found in tables.items()]
    write_text(None, ["\n\n".join([*parts, "\n".join(wrap(about))]), "\n"])
    if len(effects.tables[main]) > len(tables.get(main, ())):
        note("--top shows more, --meanings explains each feature, and --raw shows the weights")


def _show_weights(model: "Model", word: str | None, top: int | None, out: str | None) -> None:
    from latalign.models.protocol import explainer
    from latalign.text.forms import token_form

    weights = by_strength(explainer(model).weights())
    by_class = weights and len(weights[0].values) > 1
    header = ["feature", "group", *map(str, model.target.classes if by_class else ["weight"])]
    if word is not None:
        form = token_form(word.strip())
        weights = [weight for weight in weights if form in weight.words]
        if not weights:
            note(f"the model has no weight of its own for the word '{word}'")
    if out is not None:
        rows = [[weight.name, weight.group, *weight.values] for weight in weights[:top]]
        write_table(out, distinct_names(header), rows)
        note(f"wrote {len(rows):,} weights to {out}")
    elif weights:
        write_text(None, [format_weights(header, weights[: top or _SHOWN]), "\n"])
        if len(weights) > (top or _SHOWN):
            note(f"the strongest of {len(weights):,} weights; --top shows more, and -o exports all")
