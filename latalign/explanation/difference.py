"""One thing in which two texts differ."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal[
    "negation",
    "opposite",
    "quantity",
    "date",
    "code",
    "name",
    "roles",
    "modality",
    "replaced",
    "added",
    "dropped",
]


@dataclass(frozen=True)
class Difference:
    """Words of the first text, and what the second has instead. Either side may be empty.

    `a` and `b` are token indices, `words_a` and `words_b` those tokens as written, and `offsets_a`
    and `offsets_b` where each starts and ends in its text.
    """

    kind: Kind
    a: tuple[int, ...]
    b: tuple[int, ...]
    words_a: tuple[str, ...]
    words_b: tuple[str, ...]
    offsets_a: tuple[tuple[int, int], ...]
    offsets_b: tuple[tuple[int, int], ...]
    conflict: bool = False
    """Whether the texts disagree here. Words that are added, dropped or replaced need not, unless
    they name two kinds of one thing, as "lamb" and "pork" do."""

    def __str__(self) -> str:
        """In plain words: "quantity: 5 mg → 5 g"."""
        a, b = _phrase(self.words_a, self.offsets_a), _phrase(self.words_b, self.offsets_b)
        if self.kind in ("added", "dropped"):
            return f"{self.kind}: {a or b}"
        return f"{self.kind}: {change(a, b)}"


def change(a: str, b: str) -> str:
    """From the words `a` to the words `b`, either of which may be none."""
    return f"{a} → {b}" if a and b else f"dropped “{a}”" if a else f"added “{b}”"


def _phrase(words: tuple[str, ...], offsets: tuple[tuple[int, int], ...]) -> str:
    """With a space only where the text has one, and dots where it has more words between."""
    if len(words) < 2:
        return "".join(words)
    written = [words[0]]
    for word, (_, end), (start, _) in zip(words[1:], offsets, offsets[1:], strict=False):
        written += ["" if start == end else " " if start - end < 3 else " … ", word]
    return "".join(written)
