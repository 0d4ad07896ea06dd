"""From the words' costs to supports, verdicts, marked words and conflicts."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from latalign.arrays import Array
from latalign.checking.aligning import EvidenceAligner
from latalign.checking.conflicts import conflicts_in
from latalign.checking.inputs import Examined
from latalign.checking.sources import ReadSource
from latalign.explanation import support as shown
from latalign.pairs.dataset import Pairs
from latalign.reading.layouts import NEGATION, STOP

CERTAIN = 1000.0
"""A cost that leaves a support of exactly 0."""

_SUPPORTED = math.log(2)
_SHARE_OF_WORST, _LARGE_COST = 0.25, 0.5
_LEAST_LINK = 0.5
_SHARED_SUBJECT = 0.5


class Findings:
    def __init__(self, examined: Examined, costs: Array) -> None:
        self._examined, text = examined, examined.text
        self._owners = owners = text.owners
        self._costs = np.where(examined.evidence[owners, 0] < 0, CERTAIN, costs)
        self._by_sentence = np.bincount(owners, self._costs, len(text.sentences))
        self._starts, self._ends = (
            text.spans[end] + examined.places[owners, 0] for end in ("start", "end")
        )
        self._function = text.facts.words["flags"][text.ids] & (STOP | NEGATION) == STOP

    def text_costs(self) -> Array:
        counts = np.diff(self._examined.first)
        texts = np.repeat(np.arange(len(counts)), counts)
        return np.where(counts > 0, np.bincount(texts, self._by_sentence, len(counts)), CERTAIN)

    def unsupported(self, texts: Sequence[str]) -> list[list[str] | None]:
        """For each text, its unsupported phrases; None if it is empty."""
        marked = self._marked()
        return [
            [text[i:j] for k in range(*own) for i, j in self._phrases(k, marked)]
            if own[0] < own[1]
            else None
            for text, own in zip(texts, pairwise(self._examined.first.tolist()), strict=True)
        ]

    def sentences(
        self, text: str, files: Sequence[str | None], aligner: EvidenceAligner
    ) -> Iterator[shown.Sentence]:
        """Those of the one text that was examined."""
        examined, marked = self._examined, self._marked()
        (source,) = examined.sources
        for k, (start, end) in enumerate(examined.places.tolist()):
            own, whole = (
                slice(*examined.text.first[k : k + 2]),
                shown.Span(text[start:end], start, end),
            )
            chosen = {rank: int(examined.evidence[k, rank]) for rank in self._bearing(own)}
            evidence = {rank: _evidence(source, files, number) for rank, number in chosen.items()}
            words = tuple(self._words(text, own, evidence))
            spans = tuple(shown.Span(text[i:j], i, j) for i, j in self._phrases(k, marked))
            conflicts: tuple[shown.Conflict, ...] = ()
            if spans and evidence and self._has_its_subject(own, marked):
                premises = [source.sentences[number] for number in chosen.values()]
                pairs = Pairs(premises, [examined.text.sentences[k]] * len(chosen))
                found = zip(evidence.values(), aligner.differences(pairs), strict=True)
                conflicts = conflicts_in(whole, words, spans, found)
            yield shown.Sentence(
                whole.text,
                start,
                end,
                support=math.exp(-self._by_sentence[k]),
                verdict="contradicted" if conflicts else "unsupported" if spans else "supported",
                evidence=tuple(evidence.values()),
                unsupported=spans,
                conflicts=conflicts,
                words=words,
            )

    def _bearing(self, words: slice) -> list[int]:
        """The ranks of the evidence that a sentence's telling words are linked to."""
        linked, telling = self._examined.linked[words], ~self._function[words]
        telling |= not telling.any()
        ranks = linked["rank"][telling & (linked["similarity"] >= _LEAST_LINK)]
        return sorted({0, *ranks.tolist()}) if len(ranks) else []

    def _has_its_subject(self, words: slice, marked: Array) -> bool:
        """Evidence about something else has other names and numbers, and contradicts nothing."""
        rest = self._examined.linked[words][~self._function[words] & ~marked[words]]
        return bool((rest["similarity"] >= _LEAST_LINK).sum() >= _SHARED_SUBJECT * len(rest))

    def _marked(self) -> Array:
        """In a sentence that is not supported: the costliest words, each with its whole value."""
        owners, costs = self._owners, self._costs
        worst = np.zeros(len(self._by_sentence))
        np.maximum.at(worst, owners, costs)
        least = np.minimum(_SHARE_OF_WORST * worst, _LARGE_COST)
        marked = (self._by_sentence > _SUPPORTED)[owners] & (costs >= least[owners])
        spans = owners << 32 | self._examined.linked["span"]
        return np.asarray(np.isin(spans, spans[marked]))

    def _phrases(self, sentence: int, marked: Array) -> list[tuple[int, int]]:
        """Runs of marked words, with any small words between them."""
        first, end = self._examined.text.first[sentence : sentence + 2]
        phrases: list[tuple[int, int]] = []
        last = -1
        for k in (np.flatnonzero(marked[first:end]) + first).tolist():
            joins = last >= 0 and self._function[last + 1 : k].all()
            phrases.append(
                (phrases.pop()[0] if joins else int(self._starts[k]), int(self._ends[k]))
            )
            last = k
        return phrases

    def _words(
        self, text: str, own: slice, evidence: dict[int, shown.Evidence]
    ) -> Iterator[shown.Word]:
        links = self._examined.linked[own][["rank", "start", "end"]].tolist()
        places = zip(self._starts[own].tolist(), self._ends[own].tolist(), strict=True)
        for (i, j), cost, link in zip(places, self._costs[own].tolist(), links, strict=True):
            rank, start, end = link
            whole = evidence.get(rank) if start < end else None
            partner = whole and whole.part(whole.start + start, whole.start + end)
            yield shown.Word(text[i:j], i, j, cost, partner)


def _evidence(source: ReadSource, files: Sequence[str | None], sentence: int) -> shown.Evidence:
    number, start, end = source.places[sentence]
    return shown.Evidence(source.texts[number][start:end], start, end, number, files[number])
