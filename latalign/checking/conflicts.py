"""The conflicts that decide a verdict, and those that explain a sentence's marked words."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from latalign.arrays import Array
from latalign.checking.cues import Cues, Sentences
from latalign.explanation.difference import Difference
from latalign.explanation.support import Conflict, Evidence, Span, Word

_AGREEING = ("another form", "a synonym", "a paraphrase", "wider", "narrower")

Offsets = tuple[int, int]
Compared = tuple[Evidence, Sequence[Difference]]


def decisive_words(within: Sentences, cues: Cues) -> Array:
    """Those whose conflict no agreement elsewhere may outvote, and those of a claim with no home.

    The less certain a sort of conflict is, the more of the rest its evidence must have.
    """

    def over(cue: str, least: float = 0.5) -> Array:
        return np.asarray(cues[cue] > least)

    def rest(least: float) -> Array:
        return over("the rest is housed", least)

    # "More than 500" may be no fair rounding of 640, but it is no conflict.
    conflict = over("standing conflict") & ~over("value: its bound admits its rival")
    conflict &= ~over("value: worked out")
    figure = over("value") & ~over("value of one") & ~over("value in words alone")
    rivalled = (figure & over("rival: is a comparable value")) | over("rival is a name")
    outbid, homeless = over("outbid: all", 1.35), ~over("home: likeness", 0.75)
    denial_dropped = over("the denial just before it is dropped", 0.9)
    denial_dropped &= over("sentence: linked in the first evidence", 0.8) & ~over("says 'not'")
    misnamed = over("rival is a name") & over("rival: in the first evidence")
    misnamed &= over("rival: near", 0.65) & ~over("rival: used") & ~over("rival: in context")
    # The landlord for the tenant: another word of the very same sort, and all else in its place.
    supplanted = over("rival: linked") & over("rival: likeness", 0.95) & over("rival: near", 0.8)
    supplanted &= ~over("home: likeness", 0.6) & ~over("rival: used", 0.6) & ~over("value")
    supplanted &= ~np.any([over(f"rival: is {how}") for how in _AGREEING], axis=0)
    # "Loosen" for "do up": the table of wordings knows them for rivals.
    opposed = over("rival: worded otherwise") & over("rival: near", 0.65) & over("content word")
    opposed &= ~over("home: likeness", 0.6) & ~over("rival: used", 0.6)
    conflicts = (
        rest(0.8) & opposed & ~over("sentence: opposite undone", 0) & ~over("explained"),
        rest(0.9) & supplanted & over("content word") & ~over("explained"),
        rest(0.9) & misnamed & ~over("in the first evidence", 0.95),
        conflict & over("standing conflict, as the rest agrees", 0.95) & rivalled & homeless,
        over("value: same figure in another unit", 0.6),
        over("crossed"),
        rest(0.95) & figure & rivalled & outbid,
        rest(0.85) & (over("value: bound reversed") | over("says 'must' for 'may'")),
        rest(0.93) & denial_dropped & ~over("sentence: opposite undone", 0),
        over("content word") & ~over("sentence: housed", 0.2) & ~over("explained"),
        *(over(f"text leaves out only what follows {sort!r}", 0.7) for sort in ("if", "except")),
    )
    in_copy = conflict & over("standing conflict, in a copy", 0.98)
    return np.where(within.total(in_copy) > 0, in_copy, np.any(conflicts, axis=0))


def conflicts_in(
    sentence: Span,
    words: Sequence[Word],
    marked: Sequence[Span],
    compared: Iterable[Compared],
) -> tuple[Conflict, ...]:
    """Evidence differs in much that the sentence does not mention, which is no conflict."""
    found: list[Conflict] = []
    for evidence, differences in compared:
        for difference in (each for each in differences if each.conflict):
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
