"""Aligns each sentence to its evidence, and hands each of its words the features of its link."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from latalign.alignment.workspace import Ledger, new_ledger
from latalign.arrays import Array, Record
from latalign.checking import grid as g
from latalign.checking.evidence import MOST_EVIDENCE
from latalign.checking.grid import Grid, describe, related
from latalign.checking.passages import Passage
from latalign.checking.sources import ReadSources
from latalign.checking.stances import Stances, read_stances
from latalign.checking.wordings import Wordings
from latalign.compiled import inlined, kernel, subroutine
from latalign.explanation.difference import Difference
from latalign.explanation.gathering import gather
from latalign.explanation.table import Layout
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.prior import Prior
from latalign.features.rows import has
from latalign.models.aligner.model import Aligner
from latalign.pairs.dataset import Pairs, Target
from latalign.reading import layouts as r
from latalign.reading.reader import Reading

TARGET = Target("similarity", scale=(0.0, 1.0))

LINKED = np.dtype(
    [
        ("rank", np.int32),  # which of its sentence's evidence suits it best
        ("start", np.int32),  # the offsets there of what it is linked to; equal if nothing
        ("end", np.int32),
        ("span", np.int32),  # the first token of the value or term that it is part of
        ("span_start", np.int32),  # and the offsets of that in the claim
        ("span_end", np.int32),
        ("first_difference", np.int32),  # against the first evidence
        ("fit", np.float32),  # how well it and its neighbours are linked there
        ("similarity", np.float32),  # of that link
        ("in_first", np.float32),  # of its link in the first evidence
        ("rivalled", np.float32),  # whether the first evidence has another word in its place
        ("conflict", np.bool_),  # whether it disagrees with the evidence that suits it best
        ("first_conflict", np.bool_),  # or with the first
        ("settled", np.bool_),  # whether the first has every word of its sentence, or its rival
        ("flags", np.int32),  # those of its `WORD`
        ("stances", np.int32),
        ("marks", np.int32),
        ("cells", np.uint32),  # all that its cells have
        ("first_cells", np.uint32),  # those of the first evidence
        ("linked_cells", np.uint32),  # those of its links
        ("figure_cells", np.uint32),  # and those of the same figure
    ]
)

# Only the prior chooses the links. Most of the evidence is rightly unaligned, so place counts less.
_PRIOR = Prior(link=-0.3, position_gap=-0.15)
_LATER_EVIDENCE_MARGIN = 0.3
_SAME_WORD = 0.85
_SKIPPED_WORDS_SEEN = 3


def evidence_aligner(pairs: Pairs) -> Aligner:
    """One that judges how rare a word is by these pairs."""
    return Aligner.untrained(pairs, TARGET, _PRIOR)


class Links(NamedTuple):
    """The pairs of a premise and a claim, with their links."""

    numbers: dict[tuple[int, int], int]
    """Of each claim and rank, its pair."""
    pairs: Pairs
    reading: Reading
    ledger: Ledger

    def conflicts(self, wanted: Sequence[tuple[int, int]]) -> list[tuple[Difference, ...]]:
        layout, raw = Layout(self.pairs, self.reading, True), np.zeros((len(self.pairs), 1))
        tables = layout.of_ledger(self.ledger, raw, map(self.numbers.__getitem__, wanted))
        return [gather(table, only_conflicts=True) for table in tables]


def link_words(
    aligner: Aligner,
    wordings: Wordings,
    sources: Sequence[ReadSources],
    text: Passage,
    topics: Passage,
    candidates: Array,
    columns: Array,
    inputs: Array,
) -> tuple[Array, dict[int, Grid], Links | None]:
    """A `LINKED` for each word, the grid of each claim that has any `candidates`, and their links.

    Each claim has its `sources`. Feature k goes to column `columns[k]` of a word's `inputs`.
    """
    assert len(columns) == FEATURE_COUNT
    linked, ranked = np.zeros(len(text.ids), LINKED), enumerate(candidates.tolist())
    chosen = sorted((k, x, rank) for k, own in ranked for rank, x in enumerate(own) if x >= 0)
    if not (count := len(chosen)):
        return linked, {}, None
    pairs = Pairs(
        [sources[k].passage.sentences[number] for k, number, _ in chosen],
        [text.sentences[k] for k, _, _ in chosen],
    )
    aligned = aligner.rows(pairs)
    corpus, written, covers = aligned.reading
    assert covers is not None
    stances = read_stances(aligner.reader, wordings, [*pairs.a, *pairs.b], written, covers)
    places = _Places(covers, written.spans, written.first, corpus.first, stances)
    first, bounds = corpus.first[: count + 1].tolist(), text.first.tolist()
    owners = np.array([k for k, _, _ in chosen]).repeat([j - i for i, j in pairwise(first)])
    evidence = g.new_words(corpus.units, corpus.ids, stances.joined["stem"].copy(), owners, topics)
    stems = text.facts.words["stem"][text.ids]
    said = g.new_words(text.facts.units, text.ids, stems, text.owners, topics)

    grids, rows = {}, np.empty(len(aligned.work.tokens), np.int64)
    ledger = new_ledger(len(corpus.ids), 1)
    for claim, group in groupby(range(count), lambda k: chosen[k][0]):
        own, read, parts = slice(bounds[claim], bounds[claim + 1]), sources[claim], list(group)
        tokens = evidence[first[parts[0]] : first[parts[-1] + 1]]
        cells = np.empty((own.stop - own.start, len(tokens)), np.uint32)
        grids[claim] = grid = Grid(said[own], tokens, cells)
        words = _Words(text.tokens[own], linked[own], inputs[own], columns)
        for k in sorted(parts, key=lambda k: chosen[k][2]):
            (_, number, rank), start = chosen[k], first[k] - first[parts[0]]
            marks = g.opening(read.blocks, chosen[k - 1][1] if k > parts[0] else -2, number)
            part = _Part(k, count + k, rank, start, read.premises[number].own_start, marks)
            _take(_Scored(*aligned.align(k, ledger=ledger), rows), places, part, words, grid)
    numbers = {(claim, rank): k for k, (claim, _, rank) in enumerate(chosen)}
    return linked, grids, Links(numbers, pairs, aligned.reading, ledger)


class _Places(NamedTuple):
    """Between the tokens as written and those that were aligned, which may be several in one."""

    covers: Array
    spans: Array
    written_first: Array
    first: Array
    stances: Stances


class _Part(NamedTuple):
    """Texts a and b, which are a candidate and its claim."""

    a: int
    b: int
    rank: int
    start: int  # among the tokens of the grid
    own_start: int  # the offset where its context ends
    marks: int  # of its first token


class _Scored(NamedTuple):
    rows: Array
    tokens: Array
    cells: Array
    row_of: Array


class _Words(NamedTuple):
    tokens: Array
    linked: Array
    inputs: Array
    columns: Array


@kernel
def _take(scored: _Scored, places: _Places, part: _Part, words: _Words, grid: Grid) -> None:
    """Let the claim's words and its grid take what suits them from the pair just aligned."""
    a, b, rank, stances = part.a, part.b, part.rank, places.stances.joined
    if rank == 0 or (rank < MOST_EVIDENCE and not words.linked[0].settled):
        _link(scored, places, a, b, rank, words)
    n, m = places.first[a + 1] - places.first[a], places.first[b + 1] - places.first[b]
    for i in range(n):
        word, token = grid.evidence[part.start + i], places.first[a] + i
        word.rank, (word.start, word.end) = rank, _offsets(places, token)
        marks = g.IN_FIRST * (rank == 0) | g.IN_EVIDENCE * (rank < MOST_EVIDENCE)
        marks |= g.IN_CONTEXT * (word.start < part.own_start) | part.marks * (i == 0)
        word.bits[g.MARKS] |= marks
        describe(scored.tokens[i], stances[token], word)
    for k in range(len(words.tokens)):
        token = places.written_first[b] + words.tokens[k]
        j = places.stances.places[token] - places.first[b]
        y, said, linked = scored.tokens[n + j], grid.claim[k], words.linked[k]
        if rank == 0:
            describe(y, places.stances.written[token], said)
            # One that follows punctuation opens something.
            said.bits[g.MARKS] |= g.OPENS * (k > 0 and words.tokens[k] > words.tokens[k - 1] + 1)
        said.bits[g.FLAGS] |= y.flags & r.BORNE_OUT
        linked.flags, linked.stances, linked.marks = said.bits
        for i in range(n):
            x, cell = scored.tokens[i], scored.cells[i * m + j]
            bits = related(x, y, cell, stances[x.position], stances[y.position])
            grid.cells[k, part.start + i] = bits = bits | g.LINKED * (y.partner == i)
            linked.cells |= bits
            linked.first_cells |= bits * (rank == 0)
            linked.linked_cells |= bits * has(bits, g.LINKED)
            linked.figure_cells |= bits * has(bits, g.SAME_FIGURE)


@subroutine
def _link(scored: _Scored, places: _Places, a: int, b: int, rank: int, words: _Words) -> None:
    """Give each word its row of the pair just aligned, unless earlier evidence suits it as well."""
    n, m = places.first[a + 1] - places.first[a], places.first[b + 1] - places.first[b]
    for index in range(1, len(scored.rows)):
        for end in (scored.rows[index].a, scored.rows[index].b):
            if end >= 0:
                scored.row_of[end] = index
    for k in range(len(words.tokens)):
        word = words.linked[k]
        token = places.stances.places[places.written_first[b] + words.tokens[k]]
        j = token - places.first[b]
        similarity = _similarity(scored, n, m, j)
        around = 0.0
        for step in range(1, 4):
            around += (
                _similarity(scored, n, m, j - step) + _similarity(scored, n, m, j + step)
            ) / 2
        fit = 2 * similarity + around / 2
        conflict, denial = _conflicts(scored, n + j), _dropped_negation(scored, n + j)
        conflict |= denial >= 0
        if rank == 0:
            word.first_conflict = conflict
            word.first_difference = r.DENIED if denial >= 0 else scored.tokens[n + j].difference
            word.span = places.covers[token, 0] - places.written_first[b]
            word.span_start, word.span_end = _offsets(places, token)
            word.in_first = similarity
            word.rivalled = _rivalled(scored, n, m, j) * (1 - similarity)
        elif fit < word.fit + _LATER_EVIDENCE_MARGIN:
            continue
        word.rank, word.fit, word.similarity, word.start, word.end = rank, fit, similarity, 0, 0
        word.conflict, inputs = conflict, words.inputs[k]
        for column in range(len(inputs)):
            inputs[column] = 0.0
        _copy(scored.rows[0], words.columns, inputs)
        _copy(scored.rows[scored.row_of[n + j]], words.columns, inputs)
        if denial >= 0:
            _copy(scored.rows[scored.row_of[denial]], words.columns, inputs)
        i = scored.tokens[n + j].partner
        if i >= 0:
            word.start, word.end = _offsets(places, places.first[a] + i)
            # What the evidence says just before, such as an "almost", and the sentence leaves out.
            for skipped in range(i - 1, i - 1 - _SKIPPED_WORDS_SEEN, -1):
                if skipped < 0 or scored.tokens[skipped].partner >= 0:
                    break
                _copy(scored.rows[scored.row_of[skipped]], words.columns, inputs)
    settled = True
    for word in words.linked:
        settled &= word.first_conflict or word.in_first > _SAME_WORD
    for word in words.linked:
        word.settled = settled


@inlined
def _offsets(places: _Places, token: int) -> tuple[int, int]:
    return places.spans[places.covers[token, 0]].start, places.spans[places.covers[token, 1]].end


@inlined
def _conflicts(scored: _Scored, k: int) -> bool:
    return bool(r.DENIED <= scored.tokens[k].difference <= r.OTHER_MEMBER)


@subroutine
def _dropped_negation(scored: _Scored, k: int) -> int:
    """The evidence's negation that the sentence lacks, if word k is the first that it denies."""
    i = scored.tokens[k].partner
    negation = scored.tokens[i].scope if i >= 0 else -1
    if negation < 0 or not _conflicts(scored, negation):
        return -1
    for between in range(negation + 1, i):
        if scored.tokens[between].scope == negation and scored.tokens[between].partner >= 0:
            return -1
    return int(negation)


@inlined
def _similarity(scored: _Scored, n: int, m: int, j: int) -> float:
    if not 0 <= j < m or scored.tokens[n + j].partner < 0:
        return 0.0
    return float(scored.cells[scored.tokens[n + j].partner * m + j].similarity)


@subroutine
def _rivalled(scored: _Scored, n: int, m: int, j: int) -> float:
    """For each side of word j, a half if its neighbour's partner has a spare content word there."""
    found = 0.0
    for step in range(-1, 2, 2):
        if _similarity(scored, n, m, j + step) > 0.8:
            i = scored.tokens[n + j + step].partner - step
            if 0 <= i < n and scored.tokens[i].rank >= 0:
                found += 0.5 * (scored.tokens[i].partner < 0 or scored.tokens[i].partner == n + j)
    return found


@subroutine
def _copy(row: Record, columns: Array, inputs: Array) -> None:
    for k in range(row.count):
        column = columns[row.ids[k]]
        if column >= 0 and abs(row.values[k]) > abs(inputs[column]):
            inputs[column] = row.values[k]
