"""Texts that come with a category, such as an intent or the id of a frequent question."""

from typing import Any, Self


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
