"""Aligns each sentence to its evidence, and hands each of its words the features of its link."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.checking import grid as g
from latalign.checking.claims import Claim
from latalign.checking.evidence import MOST_EVIDENCE
from latalign.checking.grid import Grid, describe, related
from latalign.checking.passages import Passage, read_passage
from latalign.checking.sources import ReadSources
from latalign.checking.stances import of_joined, read_stances
from latalign.checking.wordings import Wordings
from latalign.compiled import inlined, kernel, subroutine
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.prior import Prior
from latalign.models.aligner.model import Aligner
from latalign.pairs.dataset import Pairs, Target
from latalign.reading import layouts as r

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


def link_words(
    aligner: Aligner,
    wordings: Wordings,
    sources: Sequence[ReadSources],
    claims: Sequence[Claim],
    text: Passage,
    candidates: Array,
    columns: Array,
    inputs: Array,
) -> tuple[Array, dict[int, Grid]]:
    """A `LINKED` for each word, and the grid of each claim that has any `candidates`.

    Each claim has its `sources`. Feature k goes to column `columns[k]` of a word's `inputs`.
    """
    assert len(columns) == FEATURE_COUNT
    linked, reader = np.zeros(len(text.ids), LINKED), aligner.reader
    owners, ranks = np.nonzero(candidates >= 0)
    if not (count := len(owners)):
        return linked, {}
    chosen = list(zip(owners.tolist(), candidates[owners, ranks].tolist(), strict=True))
    pairs = Pairs(
        [sources[k].passage.sentences[number] for k, number in chosen],
        [text.sentences[k] for k, _ in chosen],
    )
    aligned = aligner.rows(pairs)
    corpus, written, covers = aligned.reading
    assert covers is not None
    stances = read_stances(reader, wordings, [*pairs.a, *pairs.b], written)
    joined = np.searchsorted(covers[:, 0], np.arange(len(written.keys)), side="right") - 1
    of_tokens = stances, of_joined(stances, covers)
    places = _Places(covers, joined, written.spans, written.first, corpus.first, *of_tokens)

    first, lengths = corpus.first[: count + 1].tolist(), np.diff(corpus.first[: count + 1])
    own_starts = np.repeat([sources[k].premises[x].own_start for k, x in chosen], lengths)
    evidence = g.evidence_words(aligned.reading, np.repeat(ranks, lengths), own_starts)
    said = g.claim_words(text)
    topics = read_passage(reader, [x for c in claims for x in (c.question, c.before, c.beside)])
    g.mark_topics(evidence, topics, np.repeat(owners, lengths), places.stances["stem"][: first[-1]])
    g.mark_topics(said, topics, text.owners, text.facts.words["stem"][text.ids])

    grids, rows = {}, np.empty(len(aligned.work.tokens), np.int64)
    for claim, group in groupby(range(count), owners.tolist().__getitem__):
        own, parts = slice(*text.first[claim : claim + 2].tolist()), {}
        words = _Words(text.tokens[own], linked[own], said[own], inputs[own], columns)
        for k in group:
            scored, tokens = _Scored(*aligned.align(k), rows), evidence[first[k] : first[k + 1]]
            cells = np.empty((len(words.tokens), len(tokens)), np.uint32)
            _take(scored, places, k, count + k, ranks[k], words, tokens, cells)
            parts[chosen[k][1]] = tokens, cells
        grids[claim] = g.in_order(said[own], parts, sources[claim].blocks)
    return linked, grids


class _Places(NamedTuple):
    """Between the tokens as written and those that were aligned, which may be several in one."""

    covers: Array
    joined: Array
    spans: Array
    written_first: Array
    first: Array
    written_stances: Array
    stances: Array


class _Scored(NamedTuple):
    rows: Array
    tokens: Array
    cells: Array
    row_of: Array


class _Words(NamedTuple):
    tokens: Array
    linked: Array
    said: Array
    inputs: Array
    columns: Array


@kernel
def _take(
    scored: _Scored,
    places: _Places,
    a: int,
    b: int,
    rank: int,
    words: _Words,
    evidence: Array,
    cells: Array,
) -> None:
    """Let the claim's words take what suits them from texts a and b, which were just aligned."""
    if rank == 0 or (rank < MOST_EVIDENCE and not words.linked[0].settled):
        _link(scored, places, a, b, rank, words)
    n, m, stances = len(evidence), places.first[b + 1] - places.first[b], places.stances
    for i in range(n):
        describe(scored.tokens[i], stances[scored.tokens[i].position], evidence[i])
    for k in range(len(words.tokens)):
        token = places.written_first[b] + words.tokens[k]
        j = places.joined[token] - places.first[b]
        y = scored.tokens[n + j]
        if rank == 0:
            describe(y, places.written_stances[token], words.said[k])
        words.said[k].bits[g.FLAGS] |= y.flags & r.BORNE_OUT
        for i in range(n):
            x, cell = scored.tokens[i], scored.cells[i * m + j]
            bits = related(x, y, cell, stances[x.position], stances[y.position])
            cells[k, i] = bits | g.LINKED * (y.partner == i)


@subroutine
def _link(scored: _Scored, places: _Places, a: int, b: int, rank: int, words: _Words) -> None:
    """Give each word its row of the pair just aligned, unless earlier evidence suits it as well."""
    n, m = places.first[a + 1] - places.first[a], places.first[b + 1] - places.first[b]
    for index in range(1, len(scored.rows)):
        for end in (scored.rows[index].a, scored.rows[index].b):
            if end >= 0:
                scored.row_of[end] = index
    for k in range(len(words.tokens)):
        word, token = words.linked[k], places.joined[places.written_first[b] + words.tokens[k]]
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
            word.span_start = places.spans[places.covers[token, 0]].start
            word.span_end = places.spans[places.covers[token, 1]].end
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
            word.start = places.spans[places.covers[places.first[a] + i, 0]].start
            word.end = places.spans[places.covers[places.first[a] + i, 1]].end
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
