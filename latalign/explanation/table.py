"""The one table behind every explanation: a pair's links, what each adds, and how its words differ.

An unaligned word is a link with one end empty. `gathering` reads the differences off the table, and
`summary` the line of reasons. With `splitting`'s parts it gives an `Alignment`, and the effects.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latalign.alignment.assignment import NULL
from latalign.alignment.workspace import Ledger
from latalign.arrays import Array
from latalign.explanation.words import Ends, Words
from latalign.pairs.dataset import Pairs
from latalign.reading.reader import Reading


class Table(NamedTuple):
    texts: tuple[Words, Words]
    links: Sequence[Ends]
    marks: Sequence[int] | None
    """Each link's `difference` of `reading.layouts`, if the pair was read closely."""
    scores: Array
    """(link, output)"""
    raw: Array

    def fields(self, link: Ends) -> tuple[str | None, str | None]:
        """Of a link's two ends, which for an unaligned word are both that word."""
        found = [text.field(own[0]) for text, own in zip(self.texts, link, strict=True) if own]
        return found[0], found[-1]


class Layout:
    """Where the tokens that were scored stand among those that were written, for some `pairs`.

    A scored token is known by its position in the corpus, and may cover several written ones.
    """

    def __init__(self, pairs: Pairs, reading: Reading, closely: bool) -> None:
        self._texts, self._count, self._closely = [*pairs.a, *pairs.b], len(pairs), closely
        scan, first = reading.scan, reading.corpus.first
        self._first, self._first_written = first.tolist(), scan.first.tolist()
        self._spans = scan.spans[["start", "end"]].tolist()
        covers = np.arange(first[-1])[:, None] if reading.covers is None else reading.covers
        starts, stops = (covers - np.repeat(scan.first[:-1], np.diff(first))[:, None] + [0, 1]).T
        # NULL, being -1, finds the empty range.
        self.covered = [*map(range, starts.tolist(), stops.tolist()), range(0)]

    def positions(self, pair: int, side: int) -> range:
        text = side * self._count + pair
        return range(self._first[text], self._first[text + 1])

    def words(self, pair: int, side: int) -> Words:
        text, first = side * self._count + pair, self._first_written
        return Words(self._texts[text], self._spans[first[text] : first[text + 1]])

    def of_rows(
        self, pair: int, tokens: Array, rows: Sequence[Sequence[int]], scores: Array, raw: Array
    ) -> Table:
        """One pair's table, from its records of `layouts.TOKEN` and each row's indices in those."""
        positions, first_in_b = tokens["position"].tolist(), self._first[self._count]
        links: list[tuple[list[int], list[int]]] = [([], []) for _ in rows]
        for link, row in zip(links, rows, strict=True):
            for position in sorted(positions[k] for k in row):
                link[position >= first_in_b].extend(self.covered[position])
        marks = tokens["difference"][[min(row, key=positions.__getitem__) for row in rows]]
        return self._table(pair, links, marks, scores, raw)

    def of_ledger(self, ledger: Ledger, raw: Array, pairs: Iterable[int]) -> Iterator[Table]:
        """These pairs' tables, at a tenth of the cost of looking at each pair's rows."""
        partners, covered = ledger.partners.tolist(), self.covered
        for pair in pairs:
            in_a = self.positions(pair, 0)
            alone = [j for j in self.positions(pair, 1) if partners[j] == NULL]
            links = [(covered[i], covered[partners[i]]) for i in in_a]
            links += [(covered[NULL], covered[j]) for j in alone]
            own = np.array([*in_a, *alone], np.int64)
            marks, scores = ledger.differences[own], ledger.contributions[own]
            yield self._table(pair, links, marks, scores, raw[pair])

    def _table(
        self, pair: int, links: Sequence[Ends], marks: Array, scores: Array, raw: Array
    ) -> Table:
        texts = self.words(pair, 0), self.words(pair, 1)
        return Table(texts, links, marks.tolist() if self._closely else None, scores, raw)


def reading_order(link: Ends) -> tuple[bool, int]:
    """The key that sorts links by the first text, with the second's unaligned words last."""
    return not link[0], (link[0] or link[1])[0]
