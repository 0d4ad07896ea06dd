"""The conflicts that decide a verdict, and those that explain a sentence's marked words."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from latalign.arrays import Array, Record
from latalign.checking import grid as g
from latalign.checking.claims import Claim
from latalign.checking.cues import Cues, Sentences, rest_agreeing, value_runs
from latalign.checking.sources import Premise
from latalign.checking.stances import BIT
from latalign.english.stances import DENIAL
from latalign.english.words import STOP_WORDS
from latalign.explanation.difference import Difference, Kind
from latalign.explanation.support import Conflict, Evidence, Span, Word
from latalign.reading.layouts import DATED, DENIED, SWAPPED

_WORD = re.compile(r"\w+")
_MODAL = BIT["may"] | BIT["should"] | BIT["must"]
_IN_ITS_PLACE, _THE_REST, _ALL_THE_REST = 0.5, 0.6, 0.95
_COPIED, _SHORTEST_COPY = 0.7, 7

Offsets = tuple[int, int]
Compared = tuple[Evidence, Sequence[Difference]]


def decisive_words(within: Sentences, cues: Cues, linked: Array, misplaced: Array) -> Array:
    """Those whose conflict no agreement elsewhere may outvote. `misplaced` is by claim.

    A word that stands elsewhere in the candidates, a negation or a role may only be worded
    otherwise, so its conflict decides only in a sentence that is all but copied.
    """
    rest = rest_agreeing(within, cues["importance"] * cues["content word"] + 1e-3, linked)
    excused = cues["borne out"] & (linked["first_cells"] & g.SAYS != 0) | cues["figure: worked out"]
    conflict = linked["first_conflict"] & linked["conflict"] & ~excused
    unsaid = cues["in no candidate"] & ~cues["in the question"]
    supplanted, sort = linked["linked_cells"] & g.RIVALS != 0, linked["first_difference"]
    replaced = unsaid & (sort != DENIED) & (sort != SWAPPED)
    in_runs = within.total(cues["in a copied run"] > 0) + (cues["in a copied run"] == 0)
    copied = (rest > _ALL_THE_REST) & (in_runs > _COPIED * within.length)
    copied &= ~within.most(cues["in a field that says no"]).astype(bool)
    return np.asarray(
        conflict & (replaced | cues["bound reversed"]) & (rest > _THE_REST)
        | conflict & replaced & _breaks_its_bound(within, linked)
        | conflict & copied & (within.length >= _SHORTEST_COPY)
        | supplanted & unsaid & copied & cues["content word"] & ~cues["number"]
        | misplaced[within.owners] & (cues["linked in the first evidence"] > _COPIED)
    )


def _breaks_its_bound(within: Sentences, linked: Array) -> Array:
    """Whether a word is part of a "more than 55" that is linked to a 52, or the other way round."""
    values, order = value_runs(within.owners, linked), linked["linked_cells"]
    above, below = (values.total(linked["stances"] & BIT[x]) > 0 for x in ("above", "below"))
    wrong_side = np.where(above, g.SMALLER, g.LARGER) == order & (g.SMALLER | g.LARGER)
    asked = values.total(linked["marks"] & (g.ASKED | g.FIGURE) == g.ASKED | g.FIGURE) > 0
    return np.asarray((above != below) & wrong_side & ~asked)


def is_misplaced(claim: Claim, premise: Premise) -> bool:
    """Whether it lists under "Included" what the source lists under "Not included", or so."""
    theirs = " ".join(part.text for part in premise.context[-1:])
    if claim.said.kind != "item" or premise.sentence.kind != "item":
        return False
    ours_denies = bool(DENIAL.search(f"{claim.lead_in} {claim.text}"))
    if ours_denies == bool(DENIAL.search(f"{theirs} {premise.sentence.text}")):
        return False
    own, other = ({*_WORD.findall(DENIAL.sub("", x).lower())} for x in (claim.lead_in, theirs))
    return bool(own & other - STOP_WORDS)


def rival_of(grid: g.Grid, near: Array, word: int) -> tuple[Kind, Record] | None:
    """The other value, name or force that stands among a word's neighbours better than it does."""
    cells, (flags, stance, _) = grid.cells[word], grid.claim["bits"][word]
    homes = near * (grid.cells & g.SAYS != 0)
    in_place, at_home = near[word] > _IN_ITS_PLACE * homes.max(), homes[word].max()
    modal = (cells & g.RIVAL_STANCE != 0) & (grid.evidence["bits"][:, g.STANCES] & _MODAL != 0)
    sorts: dict[Kind, Array] = {
        "date" if flags & DATED else "quantity": cells & g.COMPARABLE != 0,
        "modality": modal & bool(stance & _MODAL) & in_place,
        "name": (cells & g.NAMES != 0) & in_place,
    }
    for kind, of_its_sort in sorts.items():
        rivals = near[word] * (of_its_sort & (cells & g.SAYS == 0))
        if rivals.max() > at_home:
            return kind, grid.evidence[rivals.argmax()]
    return None


def conflicts_in(
    sentence: Span,
    words: Sequence[Word],
    marked: Sequence[Span],
    compared: Iterable[Compared],
) -> tuple[Conflict, ...]:
    """Those of the `compared` conflicts that are about `marked` words."""
    found: list[Conflict] = []
    for evidence, differences in compared:
        for difference in differences:
            ours = [(sentence.start + i, sentence.start + j) for i, j in difference.offsets_b]
            theirs = [(evidence.start + i, evidence.start + j) for i, j in difference.offsets_a]
            if not (ours and theirs):
                # One side has a word such as "not". Both are shown with the word that it is about.
                for word, link in _next_link(words, evidence, ours, theirs):
                    ours.append((word.start, word.end))
                    theirs.append((link.start, link.end))
            if not (ours and theirs):
                continue
            own, other = sentence.part(*_whole(ours)), evidence.part(*_whole(theirs))
            if any(map(own.overlaps, marked)) and not any(map(own.overlaps, found)):
                found.append(Conflict(own.text, own.start, own.end, difference.kind, other))
    return tuple(sorted(found, key=lambda conflict: conflict.start))


def _whole(parts: Sequence[Offsets]) -> Offsets:
    return min(start for start, _ in parts), max(end for _, end in parts)


def _next_link(
    words: Sequence[Word], evidence: Evidence, ours: Sequence[Offsets], theirs: Sequence[Offsets]
) -> Iterator[tuple[Word, Evidence]]:
    """The first link after the words of the side that has any, or else the last before them."""
    links = [(word, word.link) for word in words if word.link and evidence.overlaps(word.link)]
    end = _whole(ours or theirs)[1]

    def distance(link: tuple[Word, Evidence]) -> tuple[bool, int]:
        start = link[0 if ours else 1].start
        return start < end, abs(start - end)

    return iter(sorted(links, key=distance)[:1])
