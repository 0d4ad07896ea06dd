"""`latalign data`: the public tasks and word resources."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from latalign.cli.console import note
from latalign.cli.option_sets import comma_list
from latalign.datasets.catalogue import TASKS, load_task
from latalign.errors import InputError, LatalignError
from latalign.files.download import public_file
from latalign.files.output import printable
from latalign.files.writing import check_output, write_table
from latalign.pairs.dataset import Dataset
from latalign.pairs.fields import RecordText
from latalign.pairs.labels import pharaoh
from latalign.pairs.references import question_of
from latalign.reports import columns
from latalign.storage import data_dir

_PPDB = "Lexical PPDB XL, for --sim ppdb", "4 MB", "CC BY 3.0", "Ganitkevitch et al. 2013"
_WORDNET = "WordNet 3.0, for --sim wordnet", "11 MB", "WordNet 3.0 licence", "Fellbaum 1998"

_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class _Item(NamedTuple):
    name: str
    kind: str
    description: str
    size: str
    licence: str
    citation: str
    present: bool


@click.group("data", invoke_without_command=True)
@_json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List, fetch and export the public tasks and word resources."""
    if context.invoked_subcommand is None:
        context.invoke(list_items, names=(), as_json=as_json)


@command.command("list")
@click.argument("names", metavar="[NAME]…", nargs=-1)
@_json_option
def list_items(names: tuple[str, ...], as_json: bool) -> None:
    """Show each one's size, licence and citation, and whether it is here."""
    items = [item for item, _ in _inventory(names)]
    if as_json:
        print(json.dumps([item._asdict() for item in items], indent=2))
        return
    rows = [["name", "kind", "train / dev / test", "here", "licence", "citation"]]
    for item in items:
        here = "yes" if item.present else "no"
        rows.append([item.name, item.kind, item.size, here, item.licence, item.citation])
    print(columns.table(rows, "<" * len(rows[0]), width=1000))
    if names:
        print("", *(f"{item.name}: {item.description}" for item in items), sep="\n")
    note(f"the data folder is {data_dir()}; LATALIGN_DATA sets another")


@command.command("fetch")
@click.argument("names", metavar="NAME…", nargs=-1, required=True)
def fetch(names: tuple[str, ...]) -> None:
    """Download tasks or word resources (ppdb, wordnet) that are not here yet."""
    errors = []
    for item, download in _inventory(names):
        # One that fails does not keep the others from being tried.
        try:
            for path in dict.fromkeys(download()):
                print(printable(f"{item.name}: {path}"))
        except LatalignError as error:
            errors.append(error)
    for earlier in errors[:-1]:
        note(f"error: {earlier}")
    if errors:
        raise errors[-1]


@command.command("export")
@click.argument("task")
@click.option(
    "--split", type=click.Choice(["train", "dev", "test"]), default="test", show_default=True
)
@click.option("-o", "--out", metavar="FILE", help="Format by extension [CSV on stdout].")
@click.option("--verbatim", is_flag=True, help="Do not guard CSV against spreadsheet formulas.")
def export(task: str, split: str, out: str | None, verbatim: bool) -> None:
    """Write a task's pairs as a table, for another system to train on or predict."""
    check_output(out)
    table = _columns(getattr(load_task(task), split))
    write_table(out, list(table), zip(*table.values(), strict=True), verbatim=verbatim)


def _inventory(names: tuple[str, ...]) -> list[tuple[_Item, Callable[[], Iterable[Path]]]]:
    """The named tasks and word resources, or all, each with a function that fetches its files."""
    from latalign.embeddings.ppdb import XL_NAME
    from latalign.embeddings.wordnet import fetch_wordnet, find_wordnet

    found: dict[str, tuple[_Item, Callable[[], Iterable[Path]]]] = {}
    for name, task in TASKS.items():
        about = task.description + (f"; {task.caveat}" if task.caveat else "")
        facts = task.target.kind, about, task.size, task.licence, task.citation
        found[name] = _Item(name, *facts, task.is_present()), partial(map, task.fetch, task.files)
    kind = "word resource"
    has_ppdb, has_wordnet = (data_dir() / XL_NAME).is_file(), find_wordnet() is not None
    found["ppdb"] = _Item("ppdb", kind, *_PPDB, has_ppdb), lambda: [public_file(XL_NAME)]
    found["wordnet"] = _Item("wordnet", kind, *_WORDNET, has_wordnet), lambda: [fetch_wordnet()]
    for name in (wanted := comma_list(names)):
        if name not in found:
            raise InputError(
                f"there is no task or resource '{name}'; choose from {', '.join(found)}"
            )
    return [found[name] for name in dict.fromkeys(wanted or found)]


def _columns(data: Dataset) -> dict[str, Any]:
    pairs, names = data.pairs, ("text_a", "text_b") if data.marks is None else ("source", "text")
    table: dict[str, Any] = dict(zip(names, (pairs.a, pairs.b), strict=True))
    if pairs.are_graded:
        table = {"question": map(question_of, pairs.a), "reference": pairs.a, "answer": pairs.b}
    elif pairs.fields:
        table = {
            f"{side}_{name}": [text.values[k] for text in texts if isinstance(text, RecordText)]
            for side, texts in (("left", pairs.a), ("right", pairs.b))
            for k, name in enumerate(pairs.fields)
        }
    if data.marks is not None and any(data.marks):
        table["spans"] = [pharaoh(spans) for spans in data.marks]
    if data.target.kind == "similarity":
        table["score"] = data.labels.tolist()
    elif data.target.kind == "classification":
        table["label"] = [data.target.classes[index] for index in data.labels]
    elif data.target.kind == "alignment":
        links = (
            (pharaoh(sorted(sure)), pharaoh(sorted(maybe), "?")) for sure, maybe in data.labels
        )
        table["links"] = [" ".join(both).strip() for both in links]
    else:
        table["label"] = [int(relevance) for relevance in data.labels]
    for name, values in (("query_id", data.queries), ("genre", data.genres)):
        if values is not None:
            table[name] = values.tolist()
    return table
