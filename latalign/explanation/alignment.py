"""Why a pair got its score: the links, the whole-pair terms and what each contributed."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from latalign.explanation.difference import Difference
from latalign.pairs.dataset import Label


class Token(NamedTuple):
    """A word as it was written, and its character offsets in the text."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Link:
    """Token indices of each text. One side is empty for an unaligned word."""

    a: tuple[int, ...]
    b: tuple[int, ...]
    words_a: tuple[str, ...]
    words_b: tuple[str, ...]
    offsets_a: tuple[tuple[int, int], ...]
    offsets_b: tuple[tuple[int, int], ...]
    contribution: float
    features: Mapping[str, float]
    """The contribution split by feature."""
    points: float
    """The contribution in the units of the prediction."""
    field_a: str | None = None
    field_b: str | None = None
    """For records, the field of each side's words. They differ where a link crosses fields."""


@dataclass(frozen=True)
class Term:
    """A feature of the whole pair."""

    name: str
    contribution: float
    _: KW_ONLY
    field: str | None = None
    """For records, the field that it compares, if just one."""
    points: float
    """As for a `Link`."""
    group: str


@dataclass(frozen=True, repr=False)
class Alignment:
    """A scored pair, as returned by `align`. It adds up in two ways.

    `baseline` plus the `points` of `links` and `terms` equals the prediction, or for classes the
    probability of `explained_class`. `bias` plus their `contribution`s equals `raw`.
    """

    text_a: str
    text_b: str
    tokens_a: tuple[Token, ...]
    tokens_b: tuple[Token, ...]
    prediction: Label
    """On the scale, or in the class names, that the model was trained with."""
    raw: float
    """The score before it is put on that scale; for classes, that of the predicted class."""
    bias: float
    baseline: float
    """What the model predicts from its bias alone, before it has read any word."""
    links: tuple[Link, ...]
    terms: tuple[Term, ...]
    scale: tuple[float, float] | None = None
    probabilities: Mapping[Label, float] | None = None
    runner_up: "Alignment | None" = None
    """For classes: the same links and terms, in the same order, scored for the next best class."""
    differences: tuple[Difference, ...] = ()
    """What differs between the texts, the conflicts first."""
    fields: tuple[str, ...] = ()
    """The names of the fields, if the model compares records."""
    explained_class: Label | None = None
    """Of two classes the positive one, so that more points always mean more of the same thing.
    Of more classes, the predicted one."""

    def by_field(self) -> dict[str, float]:
        """The points of each field; the rest is `baseline` and the `terms` without a field.

        A link across two fields counts half for each.
        """
        sums = dict.fromkeys(self.fields, 0.0)
        for link in self.links:
            ends = [field for field in (link.field_a, link.field_b) if field is not None]
            for field in ends:
                sums[field] += link.points / len(ends)
        for term in self.terms:
            if term.field is not None:
                sums[term.field] += term.points
        return sums

    def index_pairs(self) -> list[tuple[int, int]]:
        """Every (i, j) that a link covers."""
        return sorted((i, j) for link in self.links for i in link.a for j in link.b)

    def to_pharaoh(self) -> str:
        """The links as "0-0 1-2": a token index of each text."""
        return " ".join(f"{i}-{j}" for i, j in self.index_pairs())

    def to_dict(self) -> dict[str, Any]:
        """What `latalign align --format json` prints."""
        fields: dict[str, Any] = {
            "text_a": self.text_a,
            "text_b": self.text_b,
            "prediction": self.prediction,
            "differences": [_plain(vars(found)) for found in self.differences],
            "baseline": self.baseline,
            "raw": self.raw,
            "bias": self.bias,
            "links": [self._described(link) for link in self.links],
            "terms": [self._described(term) for term in self.terms],
        }
        if self.fields:
            fields["by_field"] = self.by_field()
        if self.probabilities is not None:
            fields["probabilities"] = {str(name): p for name, p in self.probabilities.items()}
            fields["explained_class"] = self.explained_class
        if self.runner_up is not None:
            fields["runner_up"] = {"class": self.runner_up.prediction, "raw": self.runner_up.raw}
        return fields

    def _described(self, part: Link | Term) -> dict[str, Any]:
        shown = vars(part).items()
        return {k: _plain(v) for k, v in shown if self.fields or not k.startswith("field")}

    def to_text(self, full: bool = False) -> str:
        """What `latalign align` prints; if `full`, the raw score with every whole-pair term."""
        from latalign.reports.terminal import format_alignment

        return format_alignment(self, full)

    def to_svg(self) -> str:
        """A picture that stands alone, on light and dark backgrounds."""
        from latalign.reports.pages import standalone_svg

        return standalone_svg([self])

    def to_html(self) -> str:
        """A self-contained page: the picture, and every contribution split by feature."""
        from latalign.reports.pages import generate

        return "".join(generate("alignments.html", results=[self]))

    def _repr_html_(self) -> str:
        from latalign.reports.pages import generate

        return "".join(generate("notebook.html", alignment=self))

    def __repr__(self) -> str:
        """The table that `latalign align` prints, so that a Python prompt shows it too."""
        return self.to_text()


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
