"""How well its sources support a text: sentence by sentence, and word by word."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self, TypeAlias

from latalign.explanation.difference import Kind

Verdict: TypeAlias = Literal["supported", "contradicted", "unsupported", "no claim", "empty"]

SUPPORTED = 0.5
"""The least support of what is called supported."""


@dataclass(frozen=True)
class Span:
    """Some `text` as it was written, and its character offsets `start` and `end`."""

    text: str
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        """Whether it shares a character with `other`."""
        alike = getattr(self, "source", None) == getattr(other, "source", None)
        return alike and self.start < other.end and other.start < self.end

    def part(self, start: int, end: int) -> Self:
        """The part of it from the offset `start` up to `end`."""
        text = self.text[start - self.start : end - self.start]
        return replace(self, text=text, start=start, end=end)


@dataclass(frozen=True)
class Evidence(Span):
    """A span of a source: which `source`, from 0, and its `file` if it came from one.

    `page` counts from 1, and `heading` is the nearest above it. A sentence's `context` is what else
    it was read with: its list's lead-in, its row and column, or its record's name.
    """

    source: int
    file: str | None
    page: int | None = None
    heading: str | None = None
    context: tuple[str, ...] = ()


@dataclass(frozen=True)
class Word(Span):
    """A word of the text, its `cost` of 0 or more, and the `link` to its evidence, if any."""

    cost: float
    link: Evidence | None


@dataclass(frozen=True)
class Conflict(Span):
    """Words of the text that disagree with the `evidence`, and in what `kind` of way."""

    kind: Kind
    evidence: Evidence

    def __str__(self) -> str:
        return f"the source says {' '.join(self.evidence.text.split())}"


@dataclass(frozen=True)
class Sentence(Span):
    """One sentence, whose `support` is exactly exp(-the sum of the costs of its `words`).

    Its `verdict` is "supported" from a support of 0.5. Below that, `unsupported` has the words that
    cost the most, and it is "contradicted" if they have `conflicts` with its `evidence`. Greetings,
    citations and the like are not among its `words`, and with no others it is "no claim".
    """

    support: float
    verdict: Verdict
    evidence: tuple[Evidence, ...]
    unsupported: tuple[Span, ...]
    conflicts: tuple[Conflict, ...]
    words: tuple[Word, ...]


@dataclass(frozen=True)
class Source:
    """What the offsets of evidence refer to.

    `text` is the source as given if its `format` is "markdown", which includes plain text, and
    otherwise the text that was read from it. `file` is its name, if it came from one.
    """

    text: str
    file: str | None
    format: str

    @property
    def from_json(self) -> bool:
        """Whether `text` is the "key: value" lines that were made from JSON."""
        return self.format == "json"


@dataclass(frozen=True, repr=False)
class Check:
    """A `text` checked against its `sources`.

    `support` is that of the weakest of its `sentences`, or if several are not supported the product
    of theirs. An empty text has no sentences, and a support of 0.
    """

    text: str
    sources: tuple[Source, ...]
    support: float
    sentences: tuple[Sentence, ...]

    @property
    def verdict(self) -> Verdict:
        """It is "supported" from a support of 0.5, and else its worst sentence's, or "empty"."""
        found = {sentence.verdict for sentence in self.sentences}
        worst_first: tuple[Verdict, ...] = ("contradicted", "unsupported")
        otherwise: Verdict = "supported" if found else "empty"
        return next((verdict for verdict in worst_first if verdict in found), otherwise)

    @property
    def unsupported(self) -> tuple[Span, ...]:
        """The unsupported words of all its sentences."""
        return tuple(span for sentence in self.sentences for span in sentence.unsupported)

    def to_dict(self) -> dict[str, Any]:
        """What `latalign check --format json` prints."""
        return {
            "text": self.text,
            "support": self.support,
            "verdict": self.verdict,
            "unsupported": [asdict(span) for span in self.unsupported],
            "sentences": list(map(_sentence_dict, self.sentences)),
            "sources": [
                {"file": source.file, "lines": None if source.format == "markdown" else source.text}
                for source in self.sources
            ],
        }

    def to_html(self) -> str:
        """A self-contained page, with the text beside its sources."""
        from latalign.reports.pages import generate

        return "".join(generate("support.html", check=self))

    def to_text(self) -> str:
        """What `latalign check` prints. A Python prompt shows it too."""
        from latalign.reports.support_text import format_check

        return format_check(self)

    __repr__ = to_text


def _sentence_dict(sentence: Sentence) -> dict[str, Any]:
    fields = asdict(
        sentence, dict_factory=lambda own: {k: list(v) if type(v) is tuple else v for k, v in own}
    )
    for entry, conflict in zip(fields["conflicts"], sentence.conflicts, strict=True):
        entry["message"] = str(conflict)
    return fields
