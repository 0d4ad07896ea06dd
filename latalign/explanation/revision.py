"""What became of each sentence between two versions of a document."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from latalign.explanation.difference import change
from latalign.explanation.support import Span

Relation: TypeAlias = Literal["unchanged", "reworded", "changed", "added", "removed"]
OF_MEANING: tuple[Relation, ...] = ("changed", "added", "removed")


@dataclass(frozen=True)
class Passage(Span):
    """A sentence of one version as it was written, or several if they were split or merged."""

    place: str
    """Its line or page and its heading, as far as it has them."""
    plain: str = field(repr=False)
    """Without markup or line breaks."""
    label: str = field(repr=False)
    """Its list marker, or for a cell or field its row, column or record."""
    is_heading: bool = field(repr=False)
    marks: tuple[Span, ...] = field(repr=False)
    """The words that change the meaning, with their offsets in `plain`."""


@dataclass(frozen=True)
class Edit:
    """One change of meaning: its `kind`, and the words in `old` and `new`, where there are any."""

    kind: str
    old: Span | None
    new: Span | None
    addresses: tuple[str, str] | None = None
    """For a link, where its words led and where they lead now."""

    def __str__(self) -> str:
        """In plain words: "obligation: may → must"."""
        words = (side.text if side else "" for side in (self.old, self.new))
        return f"{self.kind}: {change(*(self.addresses or words))}"


@dataclass(frozen=True)
class Change:
    """A passage of the `old` version, its partner in the `new`, and their `relation`.

    `doubt` runs from 0 to 1, and from 0.5 the meaning counts as changed. `differences` says how,
    or for a rewording is empty.
    """

    relation: Relation
    moved: bool
    old: Passage | None
    new: Passage | None
    differences: tuple[Edit, ...]
    doubt: float


@dataclass(frozen=True, repr=False)
class Revision:
    """The `changes` hold every sentence of both versions once, in the order of the new one."""

    changes: tuple[Change, ...]
    names: tuple[str, str]

    @property
    def same_meaning(self) -> bool:
        """Whether no sentence was changed, added or removed."""
        return not any(change.relation in OF_MEANING for change in self.changes)

    def to_dict(self) -> dict[str, Any]:
        """What `latalign diff --format json` prints."""
        return {
            "changes": [
                {"relation": each.relation, "moved": each.moved}
                | _sides(each)
                | {
                    "differences": [
                        {"kind": e.kind, **_sides(e), "message": str(e)} for e in each.differences
                    ]
                }
                for each in self.changes
            ]
        }

    def to_text(self, all: bool = False) -> str:
        """What `latalign diff` prints; if `all`, with the rewordings."""
        from latalign.reports.revision_text import format_revision

        return format_revision(self, all)

    def to_html(self, all: bool = False) -> str:
        """A self-contained page with the versions side by side; if `all`, with nothing folded."""
        from latalign.reports.pages import generate

        return "".join(generate("revision.html", revision=self, show_all=all))

    def __repr__(self) -> str:
        return self.to_text()


def _sides(of: Change | Edit) -> dict[str, Any]:
    return {
        name: span and {"text": span.text, "start": span.start, "end": span.end}
        for name, span in (("old", of.old), ("new", of.new))
    }
