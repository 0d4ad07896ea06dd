"""Everything that `latalign data` lists and fetches: the tasks and the word resources."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from latalign.datasets.catalogue import TASKS
from latalign.datasets.task import DataFile, Task
from latalign.embeddings import ppdb, wordnet
from latalign.errors import InputError

_PPDB = DataFile(ppdb.XL_NAME, ppdb.XL_URL, ppdb.XL_CHECKSUM)
_WORDNET = DataFile(wordnet.ZIP_NAME, wordnet.ZIP_URL, wordnet.ZIP_CHECKSUM)


class Item(NamedTuple):
    name: str
    kind: str
    description: str
    size: str
    licence: str
    citation: str
    present: Callable[[], bool]
    fetch: Callable[[], list[Path]]

    def describe(self) -> dict[str, Any]:
        facts = {name: value for name, value in self._asdict().items() if not callable(value)}
        return facts | {"present": self.present()}


def find_items(names: Sequence[str] = ()) -> list[Item]:
    """The named ones, or all."""
    items = {item.name: item for item in (*map(_of_task, TASKS.values()), *_WORD_RESOURCES)}
    for name in names:
        if name not in items:
            raise InputError(
                f"there is no task or resource '{name}'; choose from {', '.join(items)}"
            )
    return [items[name] for name in dict.fromkeys(names or items)]


def _of_task(task: Task) -> Item:
    return Item(
        name=task.name,
        kind=task.target.kind,
        description=task.description + (f"; {task.caveat}" if task.caveat else ""),
        size=task.size,
        licence=task.licence,
        citation=task.citation,
        present=lambda: all(file.present for file in task.files),
        fetch=lambda: list(map(task.fetch, task.files)),
    )


_WORD_RESOURCES = (
    Item(
        name="ppdb",
        kind="word resource",
        description="The lexical paraphrases of PPDB XL, for --sim ppdb",
        size="4 MB",
        licence="CC BY 3.0",
        citation="Ganitkevitch et al. 2013",
        present=lambda: _PPDB.present,
        fetch=lambda: [_PPDB.fetch()],
    ),
    Item(
        name="wordnet",
        kind="word resource",
        description="WordNet 3.0, for --sim wordnet",
        size="11 MB",
        licence="WordNet 3.0 licence",
        citation="Fellbaum 1998",
        present=lambda: wordnet.find_wordnet() is not None or _WORDNET.present,
        fetch=lambda: [wordnet.find_wordnet() or _WORDNET.fetch()],
    ),
)
