"""For each claim, the sentences of its sources that it is then aligned to.

The first three are its evidence. The others are where its words, or their rivals, may stand.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.checking.evidence import MOST_EVIDENCE, STANDING, Index, find_evidence
from latalign.checking.passages import TOPICS, Passage
from latalign.checking.sources import ReadSources
from latalign.compiled import kernel, subroutine
from latalign.embeddings.english import load_english
from latalign.features.rows import has, larger
from latalign.reading import layouts as r

MOST_CANDIDATES = 12
_DECAY, _OF_TOPIC, _LEAST_PROMISE = 0.8, 0.1, 0.9
_REACH, _MOST_WORDS = 8, 160


class Candidates(NamedTuple):
    premises: Array
    """(claim, rank): of the claim's sources, or -1."""
    standing: Array
    """For each word."""
    sizes: Array
    """For each claim, how many words were searched."""


class _Searched(NamedTuple):
    """For each shortlisted sentence."""

    covers: Array
    """(sentence, word of the claim): the word's best similarity there."""
    topics: Array
    scratch: Array


def find_candidates(
    sources: Sequence[ReadSources], first: Array, text: Passage, topics: Passage
) -> Candidates:
    """`text` holds the claims. Those from first[k] up to first[k + 1] have `sources[k]`."""
    count, bounds = len(text.sentences), text.first.tolist()
    words, asked = text.facts.words.take(text.ids), topics.facts.words.take(topics.ids)
    found = Candidates(
        np.full((count, MOST_CANDIDATES), -1, np.int64),
        np.zeros(len(text.ids), STANDING),
        np.zeros(count),
    )
    for read, start, stop in zip(sources, first.tolist(), first[1:].tolist(), strict=False):
        for k, shortlist, index in _shortlists(read, text, range(start, stop)):
            own, size = slice(bounds[k], bounds[k + 1]), len(shortlist)
            standing, chosen = found.standing[own], found.premises[k]
            covers = find_evidence(index, text.facts, text.ids[own], standing, chosen)
            spare = np.zeros((2, size), np.float32), np.zeros((3, size), np.float32)
            searched = _Searched(covers, *spare)
            _weigh_topics(index, asked, topics.first[TOPICS * k :], searched)
            _add_rivals(index, searched, words[own], standing, chosen)
            chosen[chosen >= 0] = shortlist[chosen[chosen >= 0]]
            found.sizes[k] = len(index.words)
    return found


def _shortlists(
    read: ReadSources, text: Passage, part: range
) -> Iterator[tuple[int, Array, Index]]:
    """For each of these sentences that has words: where to search, and the index of that."""
    if not read.premises:
        return
    last, index = np.zeros(0, np.int64), None
    for k, shortlist in read.postings.shortlists(text, part):
        if index is None or not (shortlist is last or np.array_equal(shortlist, last)):
            last, index = shortlist, _index(read, shortlist)
        yield k, shortlist, index


def _index(read: ReadSources, shortlist: Array) -> Index:
    passage = read.passage
    starts = passage.first[shortlist]
    lengths = passage.first[shortlist + 1] - starts
    first = np.concatenate([[0], np.cumsum(lengths)])
    places = np.repeat(starts - first[:-1], lengths) + np.arange(first[-1])
    rows, words = np.unique(passage.ids[places], return_inverse=True)
    facts, english = passage.facts, load_english().relations
    return Index(facts.words, facts.units, rows, words, first, read.states[shortlist], english)


@kernel
def _weigh_topics(index: Index, words: Array, first: Array, searched: _Searched) -> None:
    """How much of each of two topics each sentence has, beside the sentence that has the most."""
    holds = searched.scratch[0]
    for topic in range(2):
        shares, most = searched.topics[topic], 0.0
        for word in words[first[topic] : first[topic + 1]]:
            if has(word.flags, r.FUNCTION | r.NEGATION):
                continue
            count = 0.0
            for sentence in range(len(shares)):
                found = False
                for k in range(index.first[sentence], index.first[sentence + 1]):
                    found |= index.facts[index.rows[index.words[k]]].stem == word.stem
                holds[sentence], count = found, count + found
            for sentence in range(len(shares)):
                shares[sentence] += holds[sentence] * word.importance / math.log(2 + count)
                most = larger(most, shares[sentence])
        for sentence in range(len(shares)):
            shares[sentence] /= most + 0.2


@subroutine
def _closeness(index: Index, sentence: int, value: float) -> float:
    """Of the sentence's nearest number, which the claim may have rounded."""
    best = 0.0
    for k in range(index.first[sentence], index.first[sentence + 1]):
        other = index.facts[index.rows[index.words[k]]].value
        if other > 0:
            best = larger(best, other / value if other < value else value / other)
    return best**4


@kernel
def _add_rivals(
    index: Index, searched: _Searched, words: Array, standing: Array, chosen: Array
) -> None:
    """Add the sentences that best have some word's neighbours, with that word or without it."""
    fits, homes, promise = searched.scratch[0], searched.scratch[1], searched.scratch[2]
    count, n, total = len(fits), len(words), 1e-6
    for i in range(n):
        total += standing[i].weight
        if has(words[i].flags, r.FUNCTION):
            continue
        best_fit = best_home = 0.02
        for sentence in range(count):
            cover, found, pull, near = searched.covers[sentence], 0.0, 1.0, 1e-6
            for gap in range(1, _REACH):
                pull *= _DECAY
                for j in range(i - gap, i + gap + 1, 2 * gap):
                    if 0 <= j < n:
                        found += pull * standing[j].weight * cover[j] ** 2
                        near += pull * standing[j].weight
            topics = searched.topics[0, sentence] + searched.topics[1, sentence]
            fit, like = found / near + _OF_TOPIC * topics, cover[i] ** 2
            if words[i].value > 0:
                like = larger(like, _closeness(index, sentence, words[i].value))
            fits[sentence], homes[sentence] = fit, (fit + 0.1) * like
            best_fit, best_home = larger(best_fit, fit), larger(best_home, homes[sentence])
        for sentence in range(count):
            own = larger(fits[sentence] / best_fit, homes[sentence] / best_home)
            promise[sentence] = larger(promise[sentence], own + 0.3 * (words[i].value > 0) * own**4)
    for sentence in range(count):
        for i in range(n):
            promise[sentence] += standing[i].weight * searched.covers[sentence, i] ** 2 / total
    room = _MOST_WORDS
    for rank in range(len(chosen)):
        most = _LEAST_PROMISE
        for sentence in range(count * (rank >= MOST_EVIDENCE)):
            length = index.first[sentence + 1] - index.first[sentence]
            if promise[sentence] > most and length <= room:
                chosen[rank], most = sentence, promise[sentence]
        if chosen[rank] >= 0:
            promise[chosen[rank]] = 0
            room -= index.first[chosen[rank] + 1] - index.first[chosen[rank]]
