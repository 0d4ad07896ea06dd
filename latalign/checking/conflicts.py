"""Of the differences between a sentence and its evidence, those that explain its marked words."""

from collections.abc import Iterable, Iterator, Sequence

from latalign.explanation.difference import Difference
from latalign.explanation.support import Conflict, Evidence, Span, Word

Offsets = tuple[int, int]


def conflicts_in(
    sentence: Span,
    words: Sequence[Word],
    marked: Sequence[Span],
    compared: Iterable[tuple[Evidence, Sequence[Difference]]],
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
