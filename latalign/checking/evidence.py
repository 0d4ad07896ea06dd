"""Searches a whole source for one sentence: its evidence, and how each of its words stands there.

The first evidence is the source sentence that covers the most; each further one adds the most.
"""

import math
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array, Record
from latalign.compiled import inlined, kernel, subroutine
from latalign.compiled.cosines import dot
from latalign.embeddings.english import Relations
from latalign.features.meanings import listed_relations
from latalign.reading import layouts as r
from latalign.reading.word_facts import WordFacts

MOST_EVIDENCE = 3
FIELD, DENIED, UNKNOWN = 1, 2, 3
"""A sentence's state, if it is a "key: value" line. The value may be no, or unknown."""

STANDING = np.dtype(
    [
        ("best", np.float32),  # its highest similarity to any word of the source
        ("akin", np.float32),  # how many of the source's words are somewhat like it
        ("sentences", np.float32),  # how many sentences have it
        ("run_before", np.float32),  # the longest copied run of words that ends with it
        ("run", np.float32),  # the longest that includes it
        ("with_previous", np.float32),  # whether some sentence has it and the last content word
        ("with_next", np.float32),
        ("in_context", np.float32),  # how well any one sentence has it and the words around it
        ("in_first", np.float32),  # its highest similarity in the first evidence
        ("in_evidence", np.float32),
        ("before_first", np.float32),  # in the two sentences before the first evidence
        ("after_first", np.float32),
        ("nearness", np.float32),  # of the first evidence to a sentence that has it
        ("state", np.int32),  # of the sentence that `in_context` is about
        ("weight", np.float32),  # how much it counts in choosing the evidence
    ]
)

_SAME, _AKIN, _FAINT, _OTHER_NUMBER = 0.85, 0.35, 0.15, 0.2
_AGREEING = r.SYNONYM | r.DERIVED | r.SIMILAR | r.INTERCHANGED
_REACH = 4
_FUNCTION_WEIGHT, _PAIR_WEIGHT, _LENGTH_COST, _ADJACENT_BONUS = 0.05, 0.15, 1e-3, 1.3
_LEAST_GAIN = 0.05


class Index(NamedTuple):
    """A source's sentences, for compiled code."""

    facts: Array
    units: Array
    rows: Array
    """Its distinct words, as rows of `facts` and `units`."""
    words: Array
    """Each of its words in turn, as an index into `rows`."""
    first: Array
    states: Array
    """For each sentence: 0, FIELD, DENIED or UNKNOWN."""
    english: Relations


class _Scratch(NamedTuple):
    similarities: Array
    """(distinct word of the source, word of the sentence), flat."""
    covers: Array
    """(sentence of the source, word of the sentence), flat: the best similarity there."""
    pairs: Array
    """For each sentence of the source, how many pairs of neighbouring words it shares."""
    runs: Array
    paired: Array


def find_evidence(index: Index, facts: WordFacts, ids: Array, words: Array, chosen: Array) -> Array:
    """Fill in the `STANDING` of one claim's `words`, and its evidence at the start of `chosen`.

    Returns how well each sentence has each word.
    """
    count, length = len(index.states), len(ids)
    scratch = _Scratch(
        np.empty(len(index.rows) * length, np.float32),
        np.empty(count * length, np.float32),
        np.empty(count, np.float32),
        np.empty(length + 1, np.int32),
        np.empty(length, np.int32),
    )
    _search(index, facts.words, facts.units, ids, scratch, words, chosen[:MOST_EVIDENCE])
    return scratch.covers.reshape(count, length)


@kernel
def _search(
    index: Index,
    facts: Array,
    units: Array,
    ids: Array,
    scratch: _Scratch,
    words: Array,
    chosen: Array,
) -> None:
    for i in range(len(ids)):
        _compare(index, facts[ids[i]], units[ids[i]], scratch.similarities, i, words)
    for sentence in range(len(index.states)):
        _cover(index, sentence, scratch, words)
        _note_company(index.states[sentence], scratch.covers[sentence * len(ids) :], words)
    for i in range(len(ids)):
        # A word that is all over the source says little about where to look.
        words[i].weight /= 1 + 0.5 * math.log(1 + words[i].sentences)
        for j in range(i + 1 - int(words[i].run_before), i + 1):
            words[j].run = _larger(words[j].run, words[i].run_before)
    _choose(index, scratch, words, chosen)
    _look_around(len(index.states), chosen[0], scratch.covers, words)


@inlined
def _larger(first: float, second: float) -> float:
    return first if first > second else second


@subroutine
def _compare(
    index: Index, x: Record, unit: Array, similarities: Array, i: int, words: Array
) -> None:
    """The sentence's word i against each distinct word of the source."""
    word, is_function = words[i], x.flags & r.FUNCTION != 0
    word.weight = _FUNCTION_WEIGHT if is_function else 0.3 + x.importance
    best, akin = 0.0, 0
    for k in range(len(index.rows)):
        y = index.facts[index.rows[k]]
        if x.key == y.key or (x.flags & y.flags & r.NUMBER != 0 and x.value == y.value):
            similarity = 1.0
        elif x.flags & y.flags & r.NUMBER:
            similarity = _OTHER_NUMBER
        elif x.stem == y.stem or x.lemma == y.lemma != 0:
            similarity = 0.9
        elif is_function or y.flags & r.FUNCTION:
            similarity = 0.0
        else:
            similarity = _larger(dot(unit, index.units[index.rows[k]]), 0.0) * _SAME * 0.99
            may_be_listed = similarity > _FAINT and x.lemma != 0 and y.lemma != 0
            if may_be_listed and listed_relations(index.english, x.lemma, y.lemma) & _AGREEING:
                similarity = (similarity + _SAME) / 2
        similarities[k * len(words) + i] = similarity
        best = _larger(best, similarity)
        akin += similarity > _AKIN
    word.best, word.akin = best, akin


@subroutine
def _cover(index: Index, sentence: int, scratch: _Scratch, words: Array) -> None:
    """How well one sentence of the source has each word, and which runs of words it has."""
    n = len(words)
    cover, runs, paired = scratch.covers[sentence * n :], scratch.runs, scratch.paired
    runs[0] = 0
    for i in range(n):
        cover[i] = runs[i + 1] = paired[i] = 0
    for position in range(index.first[sentence], index.first[sentence + 1]):
        similarities = scratch.similarities[index.words[position] * n :]
        for i in range(n):
            cover[i] = similarities[i] if similarities[i] > cover[i] else cover[i]
        before = 0
        for i in range(n):
            run = before + 1 if similarities[i] > _SAME else 0
            before, runs[i + 1] = runs[i + 1], run
            paired[i] = run if run > paired[i] else paired[i]
    pairs = 0
    for i in range(n):
        words[i].run_before = _larger(words[i].run_before, paired[i])
        words[i].sentences += paired[i] > 0
        pairs += paired[i] > 1
    scratch.pairs[sentence] = pairs


@subroutine
def _note_company(state: int, cover: Array, words: Array) -> None:
    """Whether the words that one sentence of the source has keep their neighbours there."""
    last = -1
    for i in range(len(words)):
        word = words[i]
        if word.weight <= np.float32(_FUNCTION_WEIGHT):
            continue
        if last >= 0:
            both = cover[i] * cover[last]
            word.with_previous = words[last].with_next = _larger(word.with_previous, both)
        last = i
        if cover[i] > _AKIN and cover[i] > word.in_context:
            found = total = 0.0
            for j in range(i - _REACH, i + _REACH + 1):
                if 0 <= j < len(words):
                    found += words[j].weight * cover[j] * cover[j]
                    total += words[j].weight
            if cover[i] * found / total > word.in_context:
                word.in_context, word.state = cover[i] * found / total, state


@subroutine
def _choose(index: Index, scratch: _Scratch, words: Array, chosen: Array) -> None:
    n, total = len(words), 0.0
    for i in range(n):
        total += words[i].weight
    for rank in range(len(chosen)):
        winner, most = -1, _LEAST_GAIN * total if rank else -math.inf
        for sentence in range(len(index.states)):
            cover, gain = scratch.covers[sentence * n :], 0.0
            for i in range(n):
                gain += words[i].weight * _larger(cover[i] ** 2 - words[i].in_evidence ** 2, 0.0)
            # Of sentences that add as much, the one with the same phrases, and then the shorter.
            gain += scratch.pairs[sentence] * _PAIR_WEIGHT * (gain / total if rank else 1.0)
            gain -= _LENGTH_COST * (index.first[sentence + 1] - index.first[sentence])
            if rank and abs(sentence - chosen[0]) == 1:
                gain *= _ADJACENT_BONUS
            if gain > most:
                winner, most = sentence, gain
        if winner < 0:
            return
        chosen[rank] = winner
        for i in range(n):
            words[i].in_evidence = _larger(words[i].in_evidence, scratch.covers[winner * n + i])


@subroutine
def _look_around(sentences: int, first: int, covers: Array, words: Array) -> None:
    """A sentence often leaves its subject to the ones around it."""
    for sentence in range(sentences):
        offset = sentence - first
        for i in range(len(words)):
            word, cover = words[i], covers[sentence * len(words) + i]
            if cover > _SAME:
                word.nearness = _larger(word.nearness, 2 / (2 + abs(offset)))
            if offset == 0:
                word.in_first = cover
            elif -2 <= offset < 0:
                word.before_first = _larger(word.before_first, cover)
            elif 0 < offset <= 2:
                word.after_first = _larger(word.after_first, cover)
