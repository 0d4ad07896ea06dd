"""The options that several commands share to name their data and to say how to read it."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, get_args

import click

from latalign.cli.console import note
from latalign.cli.option_sets import bundle, comma_list, option
from latalign.cli.outputs import check_files
from latalign.datasets.catalogue import load_task
from latalign.errors import InputError
from latalign.models.registry import CHECK
from latalign.pairs.dataset import Dataset, Kind, Pairs, Splits
from latalign.pairs.labels import Meaning, describe_target
from latalign.pairs.layout import Layout
from latalign.pairs.origin import described
from latalign.pairs.pair_tables import read_pairs
from latalign.pairs.user_files import read_labelled
from latalign.progress import Progress

KINDS = click.Choice(get_args(Kind))

_FORMAT = (
    option("--sheet", metavar="NAME", help="A workbook's sheet.")
    | option(
        "--header/--no-header", default=None, help="Whether a row names the columns [detected]."
    )
    | option("--delimiter", metavar="CHAR", help="A character, tab or none [detected].")
    | option("--encoding", metavar="NAME", help="Such as cp1252 [Unicode].")
)
_TEXTS = (
    option("--text-a", metavar="COLUMN,…", help="The first text, by name or number [recognised].")
    | option("--text-b", metavar="COLUMN,…", help="The second text [recognised].")
    | option(
        "--question", metavar="COLUMN", help="For grading, what both texts answer [recognised]."
    )
)
_LABELS = option("--label", metavar="COLUMN", help="The labels [recognised].") | option(
    "--query-id", metavar="COLUMN", help="What groups a ranking's rows [the first text]."
)
_SOURCES = (
    option(
        "--task", "tasks", metavar="NAME", multiple=True, help="A public task; see 'latalign data'."
    )
    | option("--train", metavar="FILE", help="Your labelled pairs; - is stdin.")
    | option("--dev", metavar="FILE", help="Pairs to choose settings on.")
    | option("--test", metavar="FILE", help="Pairs to measure on.")
    | option(
        "--links",
        metavar="FILE",
        multiple=True,
        help="Pharaoh links, a line a pair: once each for --train, --dev and --test.",
    )
)
_MEANING = (
    option("--kind", type=KINDS, help="[inferred from the labels]")
    | option(
        "--symmetric/--no-symmetric", default=None, help="Whether the texts may swap [inferred]."
    )
    | option("--classes", metavar="NAME,…", help="The classes, from the least to the most alike.")
    | option("--positive", metavar="NAME", help="Of two classes, the one to find [inferred].")
)


@dataclass(frozen=True)
class DataChoice:
    """Public tasks, or the user's files and how to read them."""

    tasks: list[str]
    train: str | None
    dev: str | None
    test: str | None
    links: tuple[str, ...]
    layout: Layout
    meaning: Meaning

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.train, self.dev, self.test, *self.links) if path]

    def load(self, methods: Sequence[str]) -> dict[str, Splits]:
        """Each task by its name, or the files by that of the first, as `methods` need them."""
        if self.train is None:
            return {name: self._task(name) for name in self.tasks}
        # Naming methods settles whether the files hold texts to check against their sources.
        meaning = replace(self.meaning, checked=CHECK in methods if methods else None)
        return {self.train: self._files(self.train, meaning)}

    def _task(self, name: str) -> Splits:
        kind, symmetric, classes, positive, _ = astuple(self.meaning)
        refuse_file_options(self.layout, classes=classes, positive=positive)
        splits = load_task(name)
        target = splits.train.target
        if kind not in (None, target.kind):
            raise InputError(f"the task {name} is {target.kind}, not {kind}")
        target = target if symmetric is None else replace(target, symmetric=symmetric)
        return Splits._make(part and replace(part, target=target) for part in splits)

    def _files(self, path: str, meaning: Meaning) -> Splits:
        """Read them, and say on stderr how they were understood."""
        links = iter(self.links)
        train, label, description = read_labelled(path, self.layout, meaning, next(links, None))
        note(description)
        how = "" if meaning.kind else " (inferred; set with --kind)"
        note(f"{len(train):,} pairs; the task is {describe_target(train.target)}{how}")
        if train.marks is not None and meaning.checked is None:
            note("each text is checked against its source; to compare them, pass --method linear")
        layout = self.layout.expecting(described(train.pairs))

        def read(other: str) -> Dataset:
            file = read_labelled(other, layout, train.target, next(links, None), label)
            note(file.description)
            return file.data

        return Splits(train, *(read(other) if other else None for other in (self.dev, self.test)))


def _data(tasks: tuple[str, ...], classes: str | None, **given: Any) -> DataChoice:
    layout = Layout(**{name: given.pop(name) for name in _TEXTS | _LABELS | _FORMAT})
    meaning = Meaning(
        classes=None if classes is None else tuple(comma_list((classes,))),
        **{name: given.pop(name) for name in _MEANING if name in given},
    )
    data = DataChoice(comma_list(tasks), **given, layout=layout, meaning=meaning)
    if data.tasks and data.paths:
        raise click.UsageError("give either --task or your own files, not both")
    if not (data.tasks or data.train):
        raise click.UsageError("give --train FILE, or --task NAME (try --task demo)")
    if data.links and 2 * len(data.links) != len(data.paths):
        raise click.UsageError("give --links once for each of --train, --dev and --test, in order")
    check_files(None, *data.paths)
    return data


with_table_options = bundle("layout", Layout, _FORMAT)
with_pair_options = bundle("layout", Layout, _TEXTS | _FORMAT)
with_label_options = bundle("layout", Layout, _TEXTS | _LABELS | _FORMAT)
with_training_data = bundle("data", _data, _SOURCES | _MEANING | _TEXTS | _LABELS | _FORMAT)


def pair_chunks(
    path: str, layout: Layout, progress: Progress, pretokenized: bool = False
) -> Iterator[Pairs]:
    """A file's pairs in chunks of bounded size, each knowing its lines."""
    file, done = read_pairs(path, layout), 0
    note(file.describe())
    for chunk in file.chunks(pretokenized):
        yield chunk.pairs
        done += len(chunk.pairs)
        progress("pairs", done, file.table.size)


def refuse_file_options(layout: Layout, instead: str = "--task", **others: object) -> None:
    """Refuse the options that describe a file, rather than ignore them."""
    refuse_options(vars(layout) | others, f"for your own files, not for {instead}")


def refuse_options(options: dict[str, Any], purpose: str) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} is {purpose}")
