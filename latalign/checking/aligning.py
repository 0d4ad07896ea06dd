"""Aligns each sentence to its evidence, and hands each of its words the features of its link."""

from typing import NamedTuple, Self

import numpy as np

from latalign.alignment.scoring import score_one
from latalign.alignment.workspace import new_workspace
from latalign.arrays import Array, Record
from latalign.checking.passages import Passage
from latalign.compiled import inlined, kernel, subroutine
from latalign.features.catalogue import FEATURE_COUNT, FEATURES
from latalign.features.prior import Prior
from latalign.models.aligner.model import Aligner
from latalign.pairs.dataset import Dataset, Pairs, Target
from latalign.reading import layouts as r

TARGET = Target("similarity", scale=(0.0, 1.0))

LINKED = np.dtype(
    [
        ("rank", np.int32),  # which of its sentence's evidence suits it best
        ("start", np.int32),  # the offsets there of what it is linked to; equal if nothing
        ("end", np.int32),
        ("span", np.int32),  # the first token of the value or term that it is part of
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
_SETTINGS = {"share": 0.0, "without": ("conjunctions",)}
_PRIOR = Prior(link=-0.3, position_gap=-0.15)
_LATER_EVIDENCE_MARGIN = 0.3
_SAME_WORD = 0.85
_SKIPPED_WORDS_SEEN = 3


class Against(NamedTuple):
    """Pairs of evidence and sentence. A sentence's pairs follow one another, by rank."""

    pairs: Pairs
    sentences: Array
    ranks: Array


class EvidenceAligner(Aligner):
    """The ordinary aligner. Its rows of features are wanted, rather than their weighted sum."""

    @classmethod
    def knowing(cls, pairs: Pairs) -> Self:
        """One that judges how rare a word is by these pairs."""
        aligner = cls("linear", _SETTINGS)
        reader, (start,) = aligner._prepare(Dataset(pairs, np.zeros(len(pairs)), TARGET), None)
        plan = start.plan._replace(steering=start.plan.steering._replace(prior=_PRIOR))
        aligner._adopt(reader, start._replace(plan=plan))
        return aligner

    @property
    def feature_names(self) -> list[str]:
        return [FEATURES[k].name for k in np.flatnonzero(self.trained.weights.trainable).tolist()]

    def link_words(self, text: Passage, against: Against, columns: Array, inputs: Array) -> Array:
        """A `LINKED` for each word. Feature k goes to column `columns[k]` of its `inputs`."""
        assert len(columns) == FEATURE_COUNT
        linked = np.zeros(len(text.ids), LINKED)
        if not len(against.pairs):
            return linked
        reading = self._read(against.pairs)
        corpus, written, count = reading.corpus, reading.scan, len(against.pairs)
        covers = reading.covers
        assert covers is not None
        joined = np.searchsorted(covers[:, 0], np.arange(len(written.keys)), side="right") - 1
        places = _Places(covers, joined, written.spans, written.first, corpus.first)
        work = new_workspace(corpus, self._scorer.network)
        rows = np.empty(len(work.tokens), np.int64)
        first, settled = text.first.tolist(), linked["settled"]
        for k, (sentence, rank) in enumerate(zip(*(x.tolist() for x in against[1:]), strict=True)):
            own = slice(first[sentence], first[sentence + 1])
            if rank and settled[own.start]:
                continue
            score_one(self._scorer, corpus, k, work)
            scored = _Scored(work.rows[: work.row_count[0]], work.tokens, work.cells, rows)
            words = _Words(text.tokens[own], linked[own], inputs[own], columns)
            _take(scored, places, k, count + k, rank, words)
        return linked


class _Places(NamedTuple):
    """Between the tokens as written and those that were aligned, which may be several in one."""

    covers: Array
    joined: Array
    spans: Array
    written_first: Array
    first: Array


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
def _take(scored: _Scored, places: _Places, a: int, b: int, rank: int, words: _Words) -> None:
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
            word.span = places.covers[token, 0] - places.written_first[b]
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
