"""What every format is read into."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from latalign.documents.excerpt import Excerpt

Kind = Literal["prose", "heading", "item", "cell", "field", "code"]
Role = Literal["heading", "lead-in", "row", "column", "record", "part"]
Format = Literal["markdown", "html", "pdf", "word", "json"]


@dataclass(frozen=True, slots=True)
class Context(Excerpt):
    """Words from elsewhere in the document, without which a sentence would be misread."""

    role: Role


class Link(NamedTuple):
    """The offsets of a link's first words, and the address that they lead to."""

    start: int
    end: int
    address: str


@dataclass(frozen=True, slots=True)
class Sentence(Excerpt):
    """A sentence, heading, cell or field: on one line, without markup or list marker."""

    kind: Kind
    block: int
    """A number that the sentences of one paragraph, list item, table row or record share."""
    page: int | None
    context: tuple[Context, ...]
    """The outermost first."""
    marker: str = ""
    """The number or bullet that stood before it."""
    links: tuple[Link, ...] = ()

    @property
    def heading(self) -> str | None:
        """The nearest heading above."""
        return next((c.text for c in reversed(self.context) if c.role == "heading"), None)


@dataclass(frozen=True)
class Document:
    """A text and its sentences, whose offsets refer to it."""

    text: str
    sentences: tuple[Sentence, ...]
    format: Format
    name: str | None = None

    @property
    def as_given(self) -> bool:
        """Whether `text` is the user's own, and was not extracted from another format."""
        return self.format == "markdown"


class Limit(NamedTuple):
    """How long a text may be. Characters count too, for scripts without spaces."""

    words: int
    characters: int

    def excess(self, *texts: str) -> str | None:
        """In what way the `texts` are too long together, if they are."""
        characters = sum(map(len, texts))
        if characters > self.characters:
            return f"has more than {self.characters:,} characters, which is the limit"
        if characters > self.words and (words := sum(len(t.split()) for t in texts)) > self.words:
            return f"has {words:,} words, and the limit is {self.words:,}"
        return None


class Unreadable(Exception):
    """What is wrong with a document, in words that follow its name."""


class Extracted:
    """The text of a document, written piece by piece, and refused as soon as it is too long."""

    def __init__(self, limit: Limit) -> None:
        self._limit = limit
        self._pieces: list[str] = []
        self.length = 0

    def write(self, piece: str) -> Excerpt:
        self._pieces.append(piece)
        self.length += len(piece)
        if self.length > self._limit.characters:
            raise Unreadable(self._limit.excess(*self._pieces))
        return Excerpt.at(piece, self.length - len(piece))

    def text(self) -> str:
        text = "".join(self._pieces)
        if excess := self._limit.excess(text):
            raise Unreadable(excess)
        return text
