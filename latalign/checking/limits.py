"""How long a text and its sources may be. Characters count too, for scripts without spaces."""

from collections.abc import Sequence
from typing import NamedTuple

from latalign.errors import InputError
from latalign.pairs.dataset import Pairs


class Limit(NamedTuple):
    words: int
    characters: int

    def excess(self, *texts: str) -> str | None:
        """In what way the texts are too long together, if they are."""
        characters = sum(map(len, texts))
        if characters > self.characters:
            return f"has more than {self.characters:,} characters, which is the limit"
        if characters > self.words and (words := sum(len(t.split()) for t in texts)) > self.words:
            return f"has {words:,} words, and the limit is {self.words:,}"
        return None


TEXT = Limit(20_000, 300_000)
SOURCE = Limit(250_000, 4_000_000)
ALL_SOURCES = Limit(1_000_000, 16_000_000)


def check_sizes(text: str, sources: Sequence[str], names: Sequence[str]) -> None:
    if excess := TEXT.excess(text):
        raise InputError(f"the text {excess}; check it in parts")
    for source, name in zip(sources, names, strict=True):
        if excess := SOURCE.excess(source):
            raise InputError(f"{name} {excess}; give it as several sources")
    if excess := ALL_SOURCES.excess(*sources):
        raise InputError(f"the sources together have{excess.removeprefix('has')}")


def long_rows(pairs: Pairs) -> dict[int, str]:
    """Of sources and their texts, the rows that are too long, and how."""
    of_source = {source: SOURCE.excess(source) for source in set(pairs.a)}
    found = {}
    for row, (source, text) in enumerate(zip(pairs.a, pairs.b, strict=True)):
        if excess := TEXT.excess(text):
            found[row] = f"the text {excess}"
        elif excess := of_source[source]:
            found[row] = f"the source {excess}"
    return found
