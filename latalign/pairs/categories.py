"""Texts that come with a category, such as an intent or the id of a frequent question."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Self

from latalign.errors import warn
from latalign.files.cells import LONGEST_NAME, Cell, text_of
from latalign.pairs.class_names import class_key, list_classes


class Example(str):
    """A text that remembers its category. To a model that knows none, it is just that text."""

    __slots__ = ("category",)

    category: str

    def __new__(cls, text: str, category: str) -> Self:
        example = super().__new__(cls, text)
        example.category = category
        return example

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.category)


def category_of(cell: Cell) -> str:
    """The name in a cell, without the differences that cannot be seen. Empty if there is none."""
    name = " ".join(text_of(cell).split())
    return unicodedata.normalize("NFC", name) if len(name) <= LONGEST_NAME else name


def warn_of_lookalikes(categories: Iterable[str], source: str) -> None:
    """They are not merged, since ids such as "aB3" and "Ab3", or "07" and "7", may well differ."""
    spellings = defaultdict(list)
    for name in dict.fromkeys(categories):
        spellings[class_key(name)].append(name)
    if alike := [names for names in spellings.values() if len(names) > 1]:
        more = f" (and {len(alike) - 1:,} more like them)" * (len(alike) > 1)
        warn(
            f"{source}: {list_classes(alike[0])} count as different categories{more}; "
            "if they are one, spell them alike"
        )
