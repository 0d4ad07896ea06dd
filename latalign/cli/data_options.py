"""The options that several commands share to name their data and to say how to read it."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import click

from latalign.cli.console import note
from latalign.cli.option_sets import Command, Options, adding, take
from latalign.errors import InputError
from latalign.models.registry import CHECK

if TYPE_CHECKING:
    from latalign.pairs.dataset import Pairs, Splits
    from latalign.pairs.layout import Layout
    from latalign.pairs.user_files import Meaning
    from latalign.progress import Progress

KINDS = ("similarity", "classification", "ranking", "alignment")

_FORMAT: Options = {
    "sheet": click.option("--sheet", metavar="NAME", help="A workbook's sheet."),
    "header": click.option(
        "--header/--no-header", default=None, help="Whether a row names the columns [detected]."
    ),
    "delimiter": click.option(
        "--delimiter", metavar="CHAR", help="A character, tab or none [detected]."
    ),
    "encoding": click.option("--encoding", metavar="NAME", help="Such as cp1252 [Unicode]."),
}
_TEXTS: Options = {
    "text_a": click.option(
        "--text-a", metavar="COLUMN,…", help="The first text, by name or number [recognised]."
    ),
    "text_b": click.option("--text-b", metavar="COLUMN,…", help="The second text [recognised]."),
    "question": click.option(
        "--question", metavar="COLUMN", help="For grading, what both texts answer [recognised]."
    ),
}
_LABELS: Options = {
    "label": click.option("--label", metavar="COLUMN", help="The labels [recognised]."),
    "query_id": click.option(
        "--query-id", metavar="COLUMN", help="What groups a ranking's rows [the first text]."
    ),
}
_SOURCES: Options = {
    "task": click.option("--task", metavar="NAME", help="A public task; see 'latalign data'."),
    "train": click.option("--train", metavar="FILE", help="Your labelled pairs; - is stdin."),
    "dev": click.option("--dev", metavar="FILE", help="Pairs to choose settings on."),
    "test": click.option("--test", metavar="FILE", help="Pairs to measure on."),
    "links": click.option(
        "--links",
        metavar="FILE",
        multiple=True,
        help="Pharaoh links, a line a pair: once each for --train, --dev and --test.",
    ),
}
_MEANING: Options = {
    "kind": click.option("--kind", type=click.Choice(KINDS), help="[inferred from the labels]"),
    "symmetric": click.option(
        "--symmetric/--no-symmetric", default=None, help="Whether the texts may swap [inferred]."
    ),
    "classes": click.option(
        "--classes", metavar="NAME,…", help="The classes, from the least to the most alike."
    ),
    "positive": click.option(
        "--positive", metavar="NAME", help="Of two classes, the one to find [inferred]."
    ),
}


@dataclass(frozen=True)
class DataChoice:
    """A public task, or the user's files and how to read them."""

    task: str | None
    train: str | None
    dev: str | None
    test: str | None
    links: tuple[str, ...]
    layout: "Layout"
    meaning: "Meaning"

    def load(self, task: str | None = None) -> "Splits":
        """Read the data and say on stderr how it was understood. `task` replaces `--task`."""
        name = task or self.task
        return self._files() if name is None else self._task(name)

    def for_methods(self, methods: Sequence[str]) -> "DataChoice":
        """Naming methods settles whether the files hold texts to check against their sources."""
        checked = CHECK in methods if methods else None
        return replace(self, meaning=replace(self.meaning, checked=checked))

    @property
    def paths(self) -> tuple[str | None, ...]:
        return self.train, self.dev, self.test, *self.links

    def _task(self, name: str) -> "Splits":
        from latalign.datasets.catalogue import load_task
        from latalign.pairs.dataset import Splits

        refuse_file_options(
            self.layout, classes=self.meaning.classes, positive=self.meaning.positive
        )
        splits = load_task(name)
        target = splits.train.target
        if self.meaning.kind not in (None, target.kind):
            raise InputError(f"the task {name} is {target.kind}, not {self.meaning.kind}")
        if self.meaning.symmetric is None:
            return splits
        target = replace(target, symmetric=self.meaning.symmetric)
        dev, test = (None if part is None else replace(part, target=target) for part in splits[1:])
        return Splits(replace(splits.train, target=target), dev, test)

    def _files(self) -> "Splits":
        from latalign.pairs.dataset import Dataset, Splits
        from latalign.pairs.origin import described
        from latalign.pairs.user_files import describe_target, read_labelled

        assert self.train is not None
        links = iter(self.links)
        train = read_labelled(self.train, self.layout, self.meaning, links=next(links, None))
        target = train.data.target
        note(train.description)
        how = "" if self.meaning.kind else " (inferred; set with --kind)"
        note(f"{len(train.data):,} pairs; the task is {describe_target(target)}{how}")
        if train.data.marks is not None and self.meaning.checked is None:
            note("each text is checked against its source; to compare them, pass --method linear")

        layout = self.layout.expecting(described(train.data.pairs))

        def read(path: str | None) -> Dataset | None:
            if path is None:
                return None
            file = read_labelled(
                path, layout, target, links=next(links, None), usual_label=train.label
            )
            note(file.description)
            return file.data

        return Splits(train.data, read(self.dev), read(self.test))


def with_table_options(command: Command) -> Command:
    """Add the options for reading any table; the command receives them as `layout`."""
    return _with_layout(command, _FORMAT)


def with_pair_options(command: Command) -> Command:
    """As `with_table_options`, and the columns of the two texts."""
    return _with_layout(command, _TEXTS | _FORMAT)


def with_label_options(command: Command) -> Command:
    """As `with_pair_options`, and the columns of the labels and query ids."""
    return _with_layout(command, _TEXTS | _LABELS | _FORMAT)


def with_training_data(command: Command) -> Command:
    """Add `--task`, `--train` and all that goes with them; the command receives `data`."""

    @adding(_SOURCES | _MEANING)
    @with_label_options
    @functools.wraps(command)
    def wrapper(layout: "Layout", **arguments: Any) -> None:
        from latalign.pairs.user_files import Meaning

        sources, meaning = take(arguments, _SOURCES), take(arguments, _MEANING)
        _check_sources(**sources)
        if meaning["classes"] is not None:
            meaning["classes"] = tuple(name.strip() for name in meaning["classes"].split(","))
        command(data=DataChoice(**sources, layout=layout, meaning=Meaning(**meaning)), **arguments)

    return wrapper


def pair_chunks(
    path: str, layout: "Layout", progress: "Progress", pretokenized: bool = False
) -> Iterator["Pairs"]:
    """A file's pairs in chunks of bounded size, each knowing its lines."""
    from latalign.pairs.pair_tables import read_pairs

    file = read_pairs(path, layout)
    note(file.describe())
    done = 0
    for chunk in file.chunks(pretokenized):
        yield chunk.pairs
        done += len(chunk.pairs)
        progress("pairs", done, file.table.size)


def refuse_file_options(layout: "Layout", instead: str = "--task", **others: object) -> None:
    """Refuse the options that describe a file, rather than ignore them."""
    for name, value in (vars(layout) | others).items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} is for your own files, not for {instead}")


def _check_sources(task: str | None, links: tuple[str, ...], **files: str | None) -> None:
    given = [path for path in files.values() if path is not None]
    if task is not None and (given or links):
        raise click.UsageError("give either --task or your own files, not both")
    if task is None and files["train"] is None:
        raise click.UsageError("give --train FILE, or --task NAME (try --task demo)")
    if links and len(links) != len(given):
        raise click.UsageError("give --links once for each of --train, --dev and --test, in order")
    if [*given, *links].count("-") > 1:
        raise click.UsageError("only one file can come from standard input")


def _with_layout(command: Command, options: Options) -> Command:
    @adding(options)
    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        from latalign.pairs.layout import Layout

        layout = Layout(**take(arguments, options))
        command(layout=layout, **arguments)

    return wrapper
