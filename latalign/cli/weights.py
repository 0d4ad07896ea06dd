"""`latalign weights`: read a model's weights, correct them, and keep the result."""

import math
from typing import TYPE_CHECKING

import click

from latalign.cli.console import note
from latalign.cli.model_options import with_model
from latalign.cli.outputs import check_not_input
from latalign.errors import InputError, warn

if TYPE_CHECKING:
    from latalign.models.protocol import Model, Weight

_SHOWN = 20


@click.command("weights")
@click.option("--top", type=click.IntRange(min=1), metavar="N", help=f"Show N weights [{_SHOWN}].")
@click.option("--word", metavar="W", help="Only the weights of this word and of its pairs.")
@click.option("-o", "--out", metavar="OUT", help="Write all the weights as a table.")
@click.option("--set", "assignments", metavar="NAME=VALUE", multiple=True, help="Change a weight.")
@click.option("--class", "label", metavar="CLASS", help="The class whose weights --set changes.")
@click.option("--save", metavar="PATH", help="Save the model with --set and --glossary applied.")
@with_model
def command(
    model: "Model",
    top: int | None,
    word: str | None,
    out: str | None,
    assignments: tuple[str, ...],
    label: str | None,
    save: str | None,
) -> None:
    """Show, export or correct a model's weights."""
    from latalign.data.dataset import class_index
    from latalign.models.file import save_model
    from latalign.models.protocol import explainer
    from latalign.reports.weights import by_strength, value_titles
    from latalign.tables.writing import check_output, write_table
    from latalign.text.forms import token_form

    explaining = explainer(model)
    check_output(out)
    check_not_input(out)
    if label is not None and not assignments:
        raise InputError("--class says whose weight --set changes; add --set NAME=VALUE")
    output = None if label is None else class_index(model.target, label)
    for name, value in map(_split, assignments):
        explaining.set_weight(name, value, output)
        note(f"set '{name}' to {value:g}" + ("" if label is None else f" for {label}"))
    if save is not None:
        save_model(model, save)
        note(f"saved the model to {save}")
    elif assignments:
        warn("the change is not kept; add --save PATH")

    weights = by_strength(explaining.weights())
    titles = value_titles(model.target, weights)
    if word is not None:
        form = token_form(word.strip())
        weights = [weight for weight in weights if form in weight.words]
        if not weights:
            note(f"the model has no weight of its own for the word '{word}'")
    if out is not None:
        from latalign.tables.table import distinct_names

        rows = [[weight.name, weight.group, *weight.values] for weight in weights[:top]]
        write_table(out, distinct_names(["feature", "group", *titles]), rows)
        note(f"wrote {len(rows):,} weights to {out}")
    elif weights and (save is None or top or word):
        _print(weights[: top or _SHOWN], titles)
        if len(weights) > (top or _SHOWN):
            note(f"the strongest of {len(weights):,} weights; --top shows more, and -o exports all")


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


def _print(weights: list["Weight"], titles: list[str]) -> None:
    from latalign.explanation import breakdown
    from latalign.output import write_text
    from latalign.reports import columns

    peak = max(abs(value) for weight in weights for value in weight.values)
    decimals = max(3, breakdown.decimals_for(peak, 3))
    rows = [[w.name, w.group, *(breakdown.signed(v, decimals) for v in w.values)] for w in weights]
    table = columns.table([["feature", "group", *titles], *rows], "<<" + ">" * len(titles))
    write_text(None, [table, "\n"])
