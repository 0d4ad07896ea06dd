"""From the words' costs to supports, verdicts, marked words and conflicts."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking import grid as g
from latalign.checking.conflicts import Compared, conflicts_in, rival_of
from latalign.checking.cues import Runs, value_runs
from latalign.checking.inputs import Examined, span_offsets
from latalign.checking.sources import ReadSources
from latalign.english.stances import DENIAL
from latalign.explanation import support as shown
from latalign.explanation.difference import Kind
from latalign.reading.layouts import NEGATION, STOP

CERTAIN = 1000.0
"""A cost that leaves a support of exactly 0."""

_SHARE_OF_WORST, _SHARE_BESIDE_CONFLICT, _LARGE_COST = 0.1, 0.6, 0.5
_LEAST_LINK, _SHARED_SUBJECT = 0.5, 0.5


class _Word(NamedTuple):
    """With its offsets in the claim. Its `link` is a premise's rank, and the offsets there."""

    start: int
    end: int
    cost: float
    link: tuple[int, int, int] | None


class Findings:
    def __init__(self, examined: Examined, costs: Array) -> None:
        self._examined, text = examined, examined.text
        self._owners = owners = text.owners
        self._own = [slice(*bounds) for bounds in pairwise(text.first.tolist())]
        groundless = np.array([claim.groundless for claim in examined.claims], bool)
        # A value alone can be checked against a source that is no more than a value.
        groundless &= examined.searched > np.diff(text.first) + 1
        groundless &= ~examined.copied
        self._hopeless = hopeless = groundless | (examined.candidates[:, 0] < 0)
        self._costs = np.where(hopeless[owners], CERTAIN, costs)
        self.sentence_costs = np.bincount(owners, self._costs, len(text.sentences))
        self._function = text.facts.words["flags"][text.ids] & (STOP | NEGATION) == STOP
        self._close = examined.linked["similarity"] >= _LEAST_LINK

    def sentences(self, texts: Sequence[str]) -> list[shown.Sentence]:
        """Those of all the `texts` that were examined, in order."""
        examined = self._examined
        rows = zip(texts, examined.sources, pairwise(examined.first.tolist()), strict=True)
        places = [_Places(examined, k, text, read) for text, read, own in rows for k in range(*own)]
        bearing = list(map(self._bearing, self._own))
        compared = [
            (k, rank)
            for k in dict.fromkeys(self._owners[self._marked].tolist())
            if not self._hopeless[k] and self._has_its_subject(self._own[k])
            for rank in bearing[k]
        ]
        differences: list[list[Compared]] = [[] for _ in places]
        found = examined.links.conflicts(compared) if compared and examined.links else ()
        for (k, rank), own in zip(compared, found, strict=True):
            differences[k].append((places[k].premise(rank), own))
        return list(map(self._sentence, range(len(places)), places, bearing, differences))

    def _sentence(
        self, k: int, places: "_Places", ranks: list[int], differences: list[Compared]
    ) -> shown.Sentence:
        words, conflicts = self._words(k, ranks), list[shown.Conflict]()
        spans = tuple(places.span(start, end) for start, end in self._phrases(k))
        if any(own for _, own in differences):
            aligned = [places.as_aligned(word) for word in words]
            marked = list(compress(aligned, self._marked[self._own[k]]))
            conflicts += conflicts_in(places.claim, aligned, marked, differences)
        if differences:
            conflicts += self._slot_conflicts(k, places, conflicts)
        ranks = list(dict.fromkeys([*(each.evidence.source for each in conflicts), *ranks]))
        verdict: shown.Verdict = "unsupported" if spans else "supported" if words else "no claim"
        said = self._examined.claims[k].said
        return shown.Sentence(
            places.span(said.start, said.end).text,
            said.start,
            said.end,
            support=math.exp(-self.sentence_costs[k]),
            verdict="contradicted" if conflicts else verdict,
            evidence=tuple(map(places.evidence, ranks)),
            unsupported=spans,
            conflicts=tuple(dict.fromkeys(map(places.conflict, conflicts))),
            words=places.words(words),
        )

    def _slot_conflicts(
        self, k: int, places: "_Places", known: Sequence[shown.Conflict]
    ) -> tuple[shown.Conflict, ...]:
        """Those that no one sentence shows: a value from another row, or a heading's "not"."""
        examined, own, found = self._examined, self._own[k], list(known)
        affirmed = not DENIAL.search(f"{examined.claims[k].lead_in} {places.claim.text}")
        for word in (self._marked[own] & (k in examined.near)).nonzero()[0].tolist():
            grid, near, linked = examined.grids[k], examined.near[k], examined.linked[own][word]
            said = places.claim.part(int(linked["span_start"]), int(linked["span_end"]))
            if any(map(said.overlaps, found)):
                continue
            kind: Kind = "negation"
            theirs = None
            if rival := rival_of(grid, near, word):
                kind, token = rival
                theirs = places.premise(int(token["rank"]), int(token["start"]), int(token["end"]))
            elif affirmed and (homes := near[word] * (grid.cells[word] & g.SAYS != 0)).any():
                theirs = places.denying_context(int(grid.evidence["rank"][homes.argmax()]))
            if theirs and not any(each.evidence == theirs for each in found):
                found.append(shown.Conflict(said.text, said.start, said.end, kind, theirs))
        return tuple(found[len(known) :])

    def _bearing(self, words: slice) -> list[int]:
        """The ranks of the evidence that a sentence's telling words are linked to."""
        linked, telling = self._examined.linked[words], ~self._function[words]
        close = self._close[words]
        ranks = linked["rank"][close & telling if telling.any() else close].tolist()
        return sorted({0, *ranks}) if ranks else []

    def _has_its_subject(self, words: slice) -> bool:
        """Evidence about something else has other names and numbers, and contradicts nothing."""
        rest = self._close[words][~self._function[words] & ~self._marked[words]]
        return bool(rest.sum() >= _SHARED_SUBJECT * len(rest))

    @cached_property
    def _offsets(self) -> Array:
        return np.column_stack(span_offsets(self._examined))

    @cached_property
    def _marked(self) -> Array:
        """In a sentence that is not supported: the costliest words, each with its whole value,
        and the whole of any phrase that is mostly such words, or of a sentence with no evidence."""
        owners, costs = self._owners, self._costs
        worst = np.zeros(len(self.sentence_costs))
        np.maximum.at(worst, owners, costs)
        decided = np.bincount(owners, self._examined.decisive, len(worst)) > 0
        least = np.minimum(_SHARE_OF_WORST * worst, _LARGE_COST)
        least = np.where(decided, _SHARE_BESIDE_CONFLICT * worst, least)
        # Beside such a conflict, a word that the evidence has too is not at fault.
        shared = (self._examined.linked["in_first"] >= 1) & decided[owners]
        failing, costs = np.exp(-self.sentence_costs) < shown.SUPPORTED, costs * ~shared
        marked = failing[owners] & ((costs >= least[owners]) | (self._examined.decisive > 0))
        founded = self._close & ~self._function
        marked |= (failing & ~decided & (np.bincount(owners, founded, len(worst)) == 0))[owners]
        phrases = Runs(self._examined.text.clauses)
        costly = phrases.total(marked & ~self._function)
        mostly = (costly > 1) & (2 * costly >= phrases.total(~self._function)) & ~decided[owners]
        values = value_runs(owners, self._examined.linked)
        return np.asarray(values.total(marked | mostly) > 0)

    def _phrases(self, sentence: int) -> list[tuple[int, int]]:
        """Runs of marked words, with any small words between them."""
        own = self._own[sentence]
        phrases: list[tuple[int, int]] = []
        last = -1
        for k in (self._marked[own].nonzero()[0] + own.start).tolist():
            start, stop = self._offsets[k].tolist()
            joins = last >= 0 and (self._function[last + 1 : k].all() or start < phrases[-1][1])
            phrases.append((phrases.pop()[0] if joins else start, stop))
            last = k
        return phrases

    def _words(self, k: int, ranks: list[int]) -> list[_Word]:
        own = self._own[k]
        spans, links = self._examined.text.spans[own], self._examined.linked[own]
        columns = spans["start"], spans["end"], self._costs[own]
        rows = (x.tolist() for x in (*columns, links["rank"], links["start"], links["end"]))
        return [
            _Word(i, j, cost, (rank, start, end) if start < end and rank in ranks else None)
            for i, j, cost, rank, start, end in zip(*rows, strict=True)
        ]


class _Places:
    """From offsets in one claim and its premises to those in the text and its sources."""

    def __init__(self, examined: Examined, k: int, text: str, sources: ReadSources) -> None:
        self._claim, self._numbers = examined.claims[k], examined.candidates[k].tolist()
        self._text, self._sources = text, sources
        self.claim = shown.Span(self._claim.text, 0, len(self._claim.text))

    def premise(self, rank: int, start: int = 0, end: int | None = None) -> shown.Evidence:
        """It or a stretch of it as it was aligned, with its rank for its source."""
        text = self._sources.passage.sentences[self._numbers[rank]][start:end]
        return shown.Evidence(text, start, start + len(text), rank, None)

    def span(self, start: int, end: int) -> shown.Span:
        return shown.Span(self._text[start:end], start, end)

    def denying_context(self, rank: int) -> shown.Evidence | None:
        """The nearest part of a premise's context that says no, unless it is a whole sentence."""
        read, premise = self._sources.premises[self._numbers[rank]], self.premise(rank)
        found, end = None, 0
        for part in () if read.stands_alone else read.context:
            start = premise.text.find(part.text, end)
            end = start + len(part.text)
            found = premise.part(start, end) if DENIAL.search(part.text) and start >= 0 else found
        return found

    def evidence(self, rank: int, start: int = 0, end: int = 0) -> shown.Evidence:
        """The stretch of a premise between these offsets, or without them its whole sentence."""
        premise, part = self._sources.premises[self._numbers[rank]], end > 0
        sentence, document = premise.sentence, self._sources.documents[premise.source]
        start, end = premise.locate(start, end) if part else (sentence.start, sentence.end)
        return shown.Evidence(
            document.text[start:end],
            start,
            end,
            premise.source,
            document.name,
            sentence.page,
            sentence.heading,
            () if part else tuple(x.text for x in sentence.context if x.role != "heading"),
        )

    def conflict(self, found: shown.Conflict) -> shown.Conflict:
        evidence = self.evidence(found.evidence.source, found.evidence.start, found.evidence.end)
        return shown.Conflict(*self._in_text(found), found.kind, evidence)

    def as_aligned(self, word: _Word) -> shown.Word:
        link = word.link and self.premise(*word.link)
        return shown.Word(self.claim.text[word.start : word.end], *word[:3], link)

    def words(self, words: list[_Word]) -> tuple[shown.Word, ...]:
        """A bare answer is one word, and bears the cost of the whole statement that it makes."""
        if self._claim.answer and words:
            own = [word for word in words if word.start >= self._claim.answering[0]] or words
            words = [own[0]._replace(cost=sum(word.cost for word in words))]
        return tuple(
            shown.Word(*self._in_text(x), x.cost, x.link and self.evidence(*x.link)) for x in words
        )

    def _in_text(self, span: shown.Span | _Word) -> tuple[str, int, int]:
        start, end = self._claim.said.locate(*self._claim.answer or (span.start, span.end))
        return self._text[start:end], start, end
