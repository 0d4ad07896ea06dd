"""The sortable, searchable table of pairs in a report, whose rows open to show alignments.

Every row is in the page from the start and the script only shows, hides and reorders them. The
pictures would make the page heavy, so all but the first few wait in compressed blocks.
"""

import base64
import json
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from latalign.explanation.breakdown import shorten
from latalign.explanation.words import in_plain_words
from latalign.models.protocol import Explains, Model
from latalign.pairs.dataset import Pairs
from latalign.reports.markup import escape
from latalign.reports.picture import inline_svg

MOST_ROWS = 20_000

_CHARACTERS_TO_DRAW = 1_500_000
_LONGEST_TEXT_SHOWN = 20_000
_OPEN_AT_FIRST = 2
_ROWS_ON_A_PAGE = 25
_PICTURES_IN_A_BLOCK = 50


class Column(NamedTuple):
    title: str
    cells: Sequence[object]
    decimals: int | None = None
    """Set for a column of numbers."""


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


def pair_table(table: PairTable, model: Model) -> Iterator[str]:
    pairs = table.pairs
    first, blocks, summaries, differences = _draw(pairs, model)
    columns = [
        *table.before,
        Column("text A", pairs.a),
        Column("text B", pairs.b),
        *table.after,
    ]
    for title, cells in (("differences", differences), ("reasons", table.reasons or summaries)):
        if any(cells) and all(column.title != title for column in columns):
            columns.append(Column(title, [*cells, *[""] * (len(pairs) - len(cells))]))
    note = f"{table.note} {_limits(table, len(summaries))}"
    headings = "".join(
        f'<th class="{_style(column)}"><button>{escape(column.title)}</button></th>'
        for column in columns
    )
    yield (
        f'<section id="pairs" data-page="{_ROWS_ON_A_PAGE}" data-block="{_PICTURES_IN_A_BLOCK}">'
        f'<h2>{escape(table.title)}</h2><p class="note">{escape(note)}</p><div class="controls">'
        '<input type="search" placeholder="Search the pairs" aria-label="Search the pairs">'
        '<button id="filter" title="Show all pairs" hidden></button><output></output>'
        '<button id="previous">Previous</button><button id="next">Next</button></div>'
        f'<div class="scroll"><table><thead><tr><td></td>{headings}</tr></thead><tbody>\n'
    )
    for row in range(len(pairs)):
        tag = f' data-tag="{escape(table.tags[row])}"' if table.tags else ""
        hidden = " hidden" if row >= _ROWS_ON_A_PAGE else ""
        opener = ""
        if row < len(summaries):
            expanded = str(row < len(first)).lower()
            opener = f'<button aria-label="Alignment" aria-expanded="{expanded}"></button>'
        shown = "".join(_cell(column, row) for column in columns)
        yield f'<tr class="pair"{tag}{hidden}><td>{opener}</td>{shown}</tr>\n'
        if row < len(first):
            yield f'<tr class="picture"><td colspan="{len(columns) + 1}">{first[row]}</td></tr>\n'
    yield "</tbody></table></div></section>\n"
    for block in blocks:
        yield f'<script type="text/plain" class="pictures">{block}</script>\n'


def _draw(pairs: Pairs, model: Model) -> tuple[list[str], list[str], list[str], list[str]]:
    """The pictures that start open, the blocks of all, and each pair's summary and differences."""
    first: list[str] = []
    blocks: list[str] = []
    summaries: list[str] = []
    differences: list[str] = []
    if not isinstance(model, Explains):
        return first, blocks, summaries, differences
    sizes = pairs.characters.sum(axis=0).cumsum()
    count = min(len(pairs), 1 + int((sizes <= _CHARACTERS_TO_DRAW).sum()))
    for start in range(0, count, _PICTURES_IN_A_BLOCK):
        block = pairs.take(range(start, min(start + _PICTURES_IN_A_BLOCK, count)))
        alignments = list(model.explain(block))
        pictures = [inline_svg(alignment) for alignment in alignments]
        first = first or pictures[:_OPEN_AT_FIRST]
        blocks.append(base64.b64encode(zlib.compress(json.dumps(pictures).encode())).decode())
        summaries += model.review(block, differences=False).reasons
        differences += (in_plain_words(alignment.differences) for alignment in alignments)
    return first, blocks, summaries, differences


def _limits(table: PairTable, drawn: int) -> str:
    notes = []
    if table.total > len(table.pairs):
        notes.append(f"These are the first {len(table.pairs):,} of {table.total:,}.")
    if drawn:
        which = "a row" if drawn == len(table.pairs) else f"one of the first {drawn:,} rows"
        notes.append(f"Click {which} to see its alignment.")
    return " ".join(notes)


def _style(column: Column) -> str:
    if column.decimals is not None:
        return "number"
    if column.title in ("reasons", "differences"):
        return "reasons"
    return "text" if column.title in ("text A", "text B") else "label"


def _cell(column: Column, row: int) -> str:
    value, style = column.cells[row], _style(column)
    if column.decimals is not None:
        return f'<td class="number">{value:.{column.decimals}f}</td>'
    shown = escape(shorten(str(value), _LONGEST_TEXT_SHOWN))
    return f'<td class="{style}"><div dir="auto">{shown}</div></td>'
