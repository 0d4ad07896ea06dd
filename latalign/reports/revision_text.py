"""A revision for the terminal, and the words that its page shares. Brackets mark what matters."""

from collections import Counter
from collections.abc import Iterator

from latalign.explanation.revision import OF_MEANING, Change, Revision
from latalign.reports.columns import wrap
from latalign.reports.marking import bracketed, share


def format_revision(revision: Revision, show_all: bool = False) -> str:
    """The changes of meaning, then any that are asked for of the rest, and the counts."""
    moves = [each for each in revision.changes if each.relation == "unchanged" and each.moved]
    folded = rewordings(revision) + moves
    lines = [x for each in of_meaning(revision) + folded * show_all for x in (*_entry(each), "")]
    hint = " See the rewordings and moves with --all." * (bool(folded) and not show_all)
    return "\n".join(lines + wrap(f"{verdict(revision)}: {tally(revision)}.{hint}"))


def of_meaning(revision: Revision) -> list[Change]:
    return [change for change in revision.changes if change.relation in OF_MEANING]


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
    doubt = f" (doubt {share(change.doubt)})" * (change.relation == "reworded")
    yield from wrap(title(change) + doubt + f": {place}" * bool(place))
    sides = [("-", change.old), ("+", change.new)]
    for sign, side in [(" ", change.new)] if change.relation == "unchanged" else sides:
        if side:
            yield from wrap(f"{side.label} {bracketed(side.plain, side.marks)}", start=f"  {sign} ")
    for edit in change.differences:
        yield from wrap(str(edit), start="  ! ")
