"""What the pages of `eval` and `match` share: the model's effects, and the table of pairs."""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from latalign.explanation.breakdown import shorten
from latalign.explanation.effects import sample_for_effects
from latalign.explanation.words import in_plain_words
from latalign.files.output import write_text
from latalign.models.file import fingerprint
from latalign.models.protocol import Explains, Model
from latalign.pairs.dataset import Pairs
from latalign.reports.cards import Card, Cell
from latalign.reports.effects import TITLES, describe, effect_rows
from latalign.storage import PathLike

MOST_ROWS = 20_000

_CHARACTERS_TO_DRAW = 1_500_000
_LONGEST_TEXT_SHOWN = 20_000
_PICTURES_IN_A_BLOCK = 50
_EFFECTS_SHOWN = 10
_STYLES = {"text A": "text", "text B": "text", "differences": "reasons", "reasons": "reasons"}


class Column(NamedTuple):
    title: str
    cells: Sequence[object]
    decimals: int | None = None
    """Set for a column of numbers."""

    @property
    def style(self) -> str:
        return _STYLES.get(self.title, "label") if self.decimals is None else "number"

    def shown(self, row: int) -> str:
        cell = self.cells[row] if row < len(self.cells) else ""
        text = str(cell) if self.decimals is None else f"{cell:.{self.decimals}f}"
        return shorten(text, _LONGEST_TEXT_SHOWN)


class PairTable(NamedTuple):
    """Rows in the order first shown. `before` and `after` are the columns around the texts."""

    title: str
    note: str
    pairs: Pairs
    before: Sequence[Column]
    after: Sequence[Column]
    total: int
    """The pairs in all, of which these are the first `MOST_ROWS`."""
    tags: Sequence[str] | None = None
    reasons: Sequence[str] | None = None
    """By default, taken from the alignments that are drawn."""


def write_report(
    path: PathLike,
    title: str,
    subject: str,
    model: Model,
    figures: Mapping[str, str],
    cards: Sequence[Sequence[Card]],
    table: PairTable,
    caveat: str | None = None,
) -> None:
    """Each sequence of `cards` starts a new row."""
    from latalign.reports import pages

    pairs, drawn = table.pairs, 0
    if isinstance(model, Explains):
        sizes = pairs.characters.sum(axis=0).cumsum()
        drawn = min(len(pairs), 1 + int((sizes <= _CHARACTERS_TO_DRAW).sum()))
    first_pictures: Sequence[str] = []
    blocks: list[str] = []
    reasons: list[str] = []
    differences: list[str] = []
    for start in range(0, drawn, _PICTURES_IN_A_BLOCK):
        assert isinstance(model, Explains)
        block = pairs.take(range(start, min(start + _PICTURES_IN_A_BLOCK, drawn)))
        alignments = list(model.explain(block))
        pictures = list(map(pages.inline_svg, alignments))
        first_pictures = first_pictures or pictures
        blocks.append(base64.b64encode(zlib.compress(json.dumps(pictures).encode())).decode())
        reasons += model.review(block, differences=False).reasons
        differences += (in_plain_words(alignment.differences) for alignment in alignments)
    columns = [*table.before, Column("text A", pairs.a), Column("text B", pairs.b), *table.after]
    said = Column("differences", differences), Column("reasons", table.reasons or reasons)
    page = pages.generate(
        "report.html",
        title=title,
        subject=subject,
        method=model.method,
        fingerprint=fingerprint(model),
        caveat=caveat,
        figures=figures,
        cards=cards,
        table=table,
        columns=columns + [column for column in said if any(column.cells)],
        drawn=drawn,
        first_pictures=first_pictures,
        blocks=blocks,
        in_a_block=_PICTURES_IN_A_BLOCK,
    )
    write_text(path, page)


def effect_cards(model: Model, pairs: Pairs) -> list[list[Card]]:
    """The effects of the model's features on a sample of `pairs`, or else on its training pairs."""
    if not isinstance(model, Explains):
        return []
    effects = model.effects([sample_for_effects(pairs)] if pairs else None)
    if effects.source == "given":
        effects = effects._replace(source="page")
    cards = []
    for by, found in effects.tables.items():
        shown = found[:_EFFECTS_SHOWN]
        header, *rows = effect_rows(by, shown, model.target)
        for row, effect in zip(rows, shown, strict=True):
            row[0] = Cell(effect.name, note=effect.meaning) if effect.meaning else effect.name
        if any(effect.example for effect in shown):
            header.append("where it counts most")
            rows = [[*row, effect.example] for row, effect in zip(rows, shown, strict=True)]
        note = describe(effects, model.target) if by == "feature" else ""
        cards += [Card(TITLES[by], [header, *rows], note, "weights")] * bool(found)
    return [cards[:1], cards[1:]]
