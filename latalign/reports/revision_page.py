"""Two versions side by side, on one page that needs no script and prints as it looks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from latalign.diffing.wording import edited_stretches
from latalign.explanation.revision import OF_MEANING
from latalign.reports.markup import PAGE_END, asset, escape, page_start
from latalign.reports.revision_text import rewordings, tally, title, verdict

if TYPE_CHECKING:
    from latalign.explanation.revision import Change, Passage, Revision

_CAUTION = (
    "A program made this comparison. That a sentence was only reworded is its judgement, and it "
    "can be wrong: where much is at stake, read those too."
)


def page(revision: Revision, show_all: bool = False) -> str:
    old, new = map(escape, revision.names)
    head = f"<thead><tr><th>Old: {old}</th><th>New: {new}</th><th>What happened</th></tr></thead>"
    numbers = {id(change): k for k, change in enumerate(revision.changes)}

    def part(name: str, heading: str, changes: Iterable[Change], is_open: bool) -> str:
        rows = "".join(_row(change, numbers[id(change)], name == "whole") for change in changes)
        return rows and (
            f'<details id="{name}"{" open" * is_open}><summary><h2>{heading}</h2></summary>'
            f"<table>{head}<tbody>\n{rows}</tbody></table></details>\n"
        )

    changed = [change for change in revision.changes if change.relation in OF_MEANING]
    reworded = rewordings(revision)
    return "".join(
        [
            f"{page_start(' → '.join(revision.names))}<style>{asset('revision.css')}</style>",
            f"<header><h1>{verdict(revision)}</h1><p><b>{tally(revision)}.</b> {_CAUTION}</p>",
            "<p><mark>Marked words</mark> change the meaning. Other words were "
            "<del>taken out</del> or <ins>put in</ins>.</p></header>\n",
            part("changes", f"Changes of meaning ({len(changed):,})", changed, True),
            part(
                "reworded",
                f"Rewordings ({len(reworded):,}), the most doubtful first",
                reworded,
                show_all,
            ),
            part("whole", "Both versions in full", revision.changes, True),
            PAGE_END,
        ]
    )


def _row(change: Change, number: int, in_full: bool) -> str:
    edited: tuple[list[tuple[int, int]], ...] = [], []
    if change.old and change.new and change.relation in ("changed", "" if in_full else "reworded"):
        edited = edited_stretches(change.old.plain, change.new.plain)
    cells = map(_cell, (change.old, change.new), edited, ("del", "ins"), [not in_full] * 2)
    said = f"<b>{title(change)}</b>" if in_full else f'<a href="#s{number}">{title(change)}</a>'
    edits = "".join(f"<li>{escape(edit)}</li>" for edit in change.differences)
    anchor = f' id="s{number}"' * in_full
    return (
        f'<tr class="{change.relation}"{anchor}>{"".join(cells)}'
        f"<td>{said}{edits and f'<ul>{edits}</ul>'}</td></tr>\n"
    )


def _cell(passage: Passage | None, edited: list[tuple[int, int]], tag: str, placed: bool) -> str:
    if passage is None:
        return '<td class="absent"></td>'
    label = passage.label and f'<span class="label">{escape(passage.label)}</span> '
    place = f"<small>{escape(passage.place)}</small>" * (placed and bool(passage.place))
    style = ' class="heading"' * passage.is_heading
    return f'<td dir="auto"{style}>{label}{"".join(_tagged(passage, edited, tag))}{place}</td>'


def _tagged(passage: Passage, edited: list[tuple[int, int]], tag: str) -> Iterator[str]:
    stretches = [("mark", *mark) for mark in passage.marks] + [(tag, *each) for each in edited]
    edges = sorted({0, len(passage.plain), *(edge for _, *ends in stretches for edge in ends)})
    for name, pieces in groupby(
        pairwise(edges), lambda piece: next((x for x, i, j in stretches if i <= piece[0] < j), None)
    ):
        text = escape("".join(passage.plain[start:end] for start, end in pieces))
        yield f"<{name}>{text}</{name}>" if name else text
