"""Records: texts whose parts have names, such as a product's title, brand and price."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, Self, TypeAlias

Fields: TypeAlias = tuple[str, ...]


class RecordText(str):
    """A record's values joined by spaces, which remembers where each field starts.

    It goes wherever a text goes, and to a model without fields it is just that text.
    An empty value is a missing one.
    """

    __slots__ = ("fields", "starts")

    fields: Fields
    starts: tuple[int, ...]
    """The offset of each field's value, and lastly where one more would start."""

    def __new__(cls, fields: Fields, values: Sequence[str]) -> Self:
        starts = [0]
        for _, value in zip(fields, values, strict=True):
            starts.append(starts[-1] + len(value) + bool(value))
        record = super().__new__(cls, " ".join(filter(None, values)))
        record.fields, record.starts = fields, tuple(starts)
        return record

    @property
    def values(self) -> list[str]:
        """The text of each field."""
        bounds = zip(self.starts, self.starts[1:], strict=False)
        return [self[start : max(start, end - 1)] for start, end in bounds]

    def field_at(self, offset: int) -> str:
        """The field that holds the character at `offset`."""
        return self.fields[bisect_right(self.starts, offset) - 1]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.fields, self.values)

    def __eq__(self, other: object) -> bool:
        differently_split = isinstance(other, RecordText) and self.starts != other.starts
        return str.__eq__(self, other) is True and not differently_split

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def fields_of(texts: Sequence[str]) -> Fields:
    """The fields of these records; none if they are plain texts."""
    return texts[0].fields if len(texts) and isinstance(texts[0], RecordText) else ()
