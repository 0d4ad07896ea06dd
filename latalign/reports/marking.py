"""Texts with some words marked, as `check` and `diff` show them."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from latalign.explanation.support import Span

Part = TypeVar("Part", bound=Span)


def pieces(whole: Span | str, parts: Iterable[Part]) -> Iterator[tuple[Span, Part | None]]:
    """All of `whole` in order, each piece with the one of the `parts` that it lies in, if any."""
    text, first = (whole, 0) if isinstance(whole, str) else (whole.text, whole.start)
    done, last = first, first + len(text)

    def piece(start: int, end: int) -> Span:
        return Span(text[start - first : end - first], start, end)

    for part in sorted(parts, key=lambda part: (part.start, part.end)):
        if (start := max(part.start, done)) < (end := min(part.end, last)):
            yield from ((piece(done, start), None), (piece(start, end), part))
            done = end
    yield piece(done, last), None


def bracketed(whole: Span | str, parts: Iterable[Span]) -> str:
    return "".join(f"[[{x.text}]]" if part else x.text for x, part in pieces(whole, parts))


def coloured(text: str) -> str:
    """Colour only repeats what the brackets say."""
    return re.sub(r"(?s)\[\[.*?\]\]", "\x1b[1;31m\\g<0>\x1b[0m", text)


def share(chance: float) -> str:
    """Rounded down, so that nothing that falls short of 0.5 is shown with 0.50."""
    return f"{int(chance * 100) / 100:.2f}"
