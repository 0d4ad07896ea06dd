"""A revision for the terminal. Brackets mark the words that matter; colour only repeats it."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from latalign.explanation.revision import OF_MEANING
from latalign.reports.columns import WIDTH, one_line

if TYPE_CHECKING:
    from latalign.explanation.revision import Change, Passage, Revision

_MARKED = re.compile(r"\[\[.*?\]\]", re.DOTALL)


def format_revision(revision: Revision, show_all: bool = False, coloured: bool = False) -> str:
    """The changes of meaning, then any that are asked for of the rest, and the counts."""
    folded = rewordings(revision) + [
        c for c in revision.changes if c.relation == "unchanged" and c.moved
    ]
    shown = [change for change in revision.changes if change.relation in OF_MEANING]
    lines = [line for change in shown + folded * show_all for line in (*_entry(change), "")]
    hint = " See the rewordings and moves with --all." * (bool(folded) and not show_all)
    text = "\n".join(lines + _wrapped(f"{verdict(revision)}: {tally(revision)}.{hint}"))
    return _MARKED.sub("\x1b[1;31m\\g<0>\x1b[0m", text) if coloured else text


def rewordings(revision: Revision) -> list[Change]:
    """The most doubtful first."""
    found = (change for change in revision.changes if change.relation == "reworded")
    return sorted(found, key=lambda change: -change.doubt)


def verdict(revision: Revision) -> str:
    return "No change of meaning was found" if revision.same_meaning else "The meaning has changed"


def tally(revision: Revision) -> str:
    counts: Counter[str] = Counter(change.relation for change in revision.changes)
    listed = [f"{counts[n]:,} {n}" for n in (*OF_MEANING, "reworded", "unchanged") if counts[n]]
    moved = sum(change.moved for change in revision.changes)
    return (
        ", ".join(listed) + f"; {moved:,} of them moved" * bool(moved) or "both versions are empty"
    )


def title(change: Change) -> str:
    if change.relation == "unchanged":
        return "Moved" if change.moved else ""
    return change.relation.capitalize() + " and moved" * change.moved


def _entry(change: Change) -> Iterator[str]:
    passage = change.new or change.old
    place = passage.place if passage else ""
    if change.moved and change.old and change.old.place and place:
        place = f"from {change.old.place}, to {place}"
    doubt = f" (doubt {int(100 * change.doubt) / 100:.2f})" * (change.relation == "reworded")
    yield from _wrapped(title(change) + doubt + f": {place}" * bool(place))
    sides = [("-", change.old), ("+", change.new)]
    for sign, side in [(" ", change.new)] if change.relation == "unchanged" else sides:
        if side:
            yield from _wrapped(_bracketed(side), f"  {sign} ")
    for edit in change.differences:
        yield from _wrapped(str(edit), "  ! ")


def _wrapped(text: str, sign: str = "") -> list[str]:
    return textwrap.wrap(
        one_line(text),
        WIDTH,
        initial_indent=sign,
        subsequent_indent=" " * len(sign),
        break_on_hyphens=False,
    )


def _bracketed(passage: Passage) -> str:
    pieces, done = [passage.label, " "], 0
    for start, end in passage.marks:
        if start >= done:
            pieces += passage.plain[done:start], "[[", passage.plain[start:end], "]]"
            done = end
    return "".join(pieces) + passage.plain[done:]
