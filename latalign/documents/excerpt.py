"""A string that can be cut and joined, and still knows where its characters stand in a document."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    places: "array[int]" = field(hash=False, repr=False)
    """The offset in the document of each character of `text`."""

    @staticmethod
    def at(text: str, start: int) -> "Excerpt":
        return Excerpt(text, array("i", range(start, start + len(text))))

    @staticmethod
    def join(parts: Iterable["Excerpt"]) -> "Excerpt":
        texts, places = [], array("i")
        for part in parts:
            texts.append(part.text)
            places += part.places
        return Excerpt("".join(texts), places)

    @property
    def start(self) -> int:
        return self.places[0]

    @property
    def end(self) -> int:
        return self.places[-1] + 1

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the document of `text[start:end]`, which is not empty."""
        return self.places[start], self.places[end - 1] + 1

    def cut(self, start: int, end: int | None = None) -> "Excerpt":
        return Excerpt(self.text[start:end], self.places[start:end])

    def without(self, pattern: re.Pattern[str]) -> "Excerpt":
        edges = [0, *(edge for found in pattern.finditer(self.text) for edge in found.span()), None]
        if len(edges) == 2:
            return self
        return Excerpt.join(map(self.cut, edges[::2], edges[1::2]))  # type: ignore[arg-type]
