"""How much of each of two texts has a likely partner in the other: an alignment without links.

It costs far less than a score, since a query is compared only once with each word of all its
candidates. With their closeness, it tells which of them a model is likely to score highest.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from latalign.arrays import Array, aligned
from latalign.compiled import inlined, kernel, subroutine
from latalign.compiled.cosines import four_dots, unit_vectors
from latalign.compiled.lanes import count_bits
from latalign.compiled.prefetch import prefetch
from latalign.embeddings.subwords import SubwordVectors
from latalign.features.rows import clip

_LEAST_WEIGHT = 4.2
"""The vectors of articles, prepositions and most punctuation are shorter."""
_UNRELATED, _LINKED = 0.1, 0.4
"""Between these cosines a word goes from uncovered to covered."""
_LEVELS = 4
"""It does so in steps of one more bit, so that the best of several words is their bitwise or."""
_SLOPE = _LEVELS / (_LINKED - _UNRELATED)
_OFFSET = 0.5 - _UNRELATED * _SLOPE
_GROUP = 64 // _LEVELS
_WORD = np.dtype(
    [
        ("levels", np.int64),  # against each of a group of the query's words
        ("row", np.int32),
        ("weight", np.float32),
        ("best", np.int64),  # its highest level against any of them
    ]
)
_WORDS_AT_ONCE = 8192
_LOOK_AHEAD = 8
_TINY = 1e-9


class Wording(NamedTuple):
    """The telling words of text k are `words[first[k]:first[k + 1]]`, as rows of the other two."""

    first: Array
    words: Array
    units: Array
    weights: Array


class WordingBuilder:
    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._words: list[Array] = []
        self._lengths: list[Array] = []

    def add(self, counts: sparse.csr_array, words: list[str]) -> None:
        """More texts, as `count_words` gives them."""
        rows = np.array([self._rows.setdefault(word, len(self._rows)) for word in words], np.int32)
        self._words.append(rows[counts.indices])
        self._lengths.append(np.diff(counts.indptr))

    def built(self) -> Wording:
        vectors, forms = SubwordVectors(), list(self._rows)
        units, weights = (
            aligned((len(forms), vectors.dim), np.int16),
            np.empty(len(forms), np.float32),
        )
        for start in range(0, len(forms), _WORDS_AT_ONCE):
            part = slice(start, start + _WORDS_AT_ONCE)
            units[part], weights[part] = unit_vectors(vectors.lookup(forms[part]))
        words = np.concatenate(self._words)
        telling = np.flatnonzero(weights[words] > _LEAST_WEIGHT)
        bounds = np.cumsum(np.concatenate([[0], *self._lengths]))
        return Wording(telling.searchsorted(bounds), words[telling], units, weights)


class _Met(NamedTuple):
    """The distinct words of one query's candidates, each at a place of its own."""

    places: Array
    """For each word of the wording its place, or -1."""
    words: Array
    """A `_WORD` for each place."""
    mentions: Array
    """The places of candidate k's words are `mentions[first[k]:first[k + 1]]`."""
    first: Array


def coverage(queries: Wording, asked: Array, candidates: Wording, proposed: Array) -> Array:
    """From 0 to 1, for the texts `asked` of `queries` and each one's row of those `proposed`."""
    most = (candidates.first[proposed + 1] - candidates.first[proposed]).sum(axis=1).max() + 1
    met = _Met(
        np.full(len(candidates.weights), -1, np.int32),
        np.empty(most, _WORD),
        np.empty(most, np.int32),
        np.zeros(proposed.shape[1] + 1, np.int64),
    )
    found = np.zeros(proposed.shape, np.float32)
    _cover(queries, asked, candidates, proposed, met, found)
    return found


@subroutine
def _meet(candidates: Wording, proposed: Array, met: _Met) -> int:
    """Fill `met`, and count the places."""
    for text in proposed:
        prefetch(candidates.words, candidates.first[text])
    count = end = 0
    for k, text in enumerate(proposed):
        for word in candidates.words[candidates.first[text] : candidates.first[text + 1]]:
            met.mentions[end], end = word, end + 1
            prefetch(met.places, word)
        met.first[k + 1] = end
    for k in range(end):
        word = met.words[count].row = met.mentions[k]
        new = met.places[word] < 0
        met.mentions[k] = met.places[word] = met.places[word] + (count + 1) * new
        count += new
    for entry in met.words[:count]:
        entry.weight, entry.best, met.places[entry.row] = candidates.weights[entry.row], 0, -1
    return count


@subroutine
def _compare(group: Array, own: Array, units: Array, words: Array) -> None:
    """With a group of the query's words. Past the last of those, that one is compared again."""
    last = len(group) - 1
    for place, word in enumerate(words):
        prefetch(units, words[clip(place + _LOOK_AHEAD, 0, len(words) - 1)].row)
        levels, best = 0, int(word.best)
        for k in range(0, len(group), 4):
            p, q, s = clip(k + 1, 0, last), clip(k + 2, 0, last), clip(k + 3, 0, last)
            four = own[group[k]], own[group[p]], own[group[q]], own[group[s]]
            cosines = four_dots(units[word.row], four)
            for j in range(4):
                level = clip(int(cosines[j] * _SLOPE + _OFFSET), 0, _LEVELS)
                levels |= ((1 << level) - 1) << _LEVELS * (k + j)
                best = level if level > best else best
        word.levels, word.best = levels, best


@inlined
def _covered(group: Array, weights: Array, mentions: Array, words: Array) -> float:
    """The weight of a group of the query's words that a candidate covers, times `_LEVELS`."""
    levels, covered = 0, 0.0
    for place in mentions:
        levels |= words[place].levels
    for k in range(len(group)):
        covered += weights[group[k]] * count_bits(levels >> _LEVELS * k & (1 << _LEVELS) - 1)
    return covered


@kernel
def _cover(
    queries: Wording, asked: Array, candidates: Wording, proposed: Array, met: _Met, found: Array
) -> None:
    for row, query in enumerate(asked):
        own, own_weight = queries.words[queries.first[query] : queries.first[query + 1]], _TINY
        for word in own:
            own_weight += queries.weights[word]
        words = met.words[: _meet(candidates, proposed[row], met)]
        for start in range(0, len(own), _GROUP):
            group = own[start : start + _GROUP]
            _compare(group, queries.units, candidates.units, words)
            for k in range(found.shape[1]):
                mentions = met.mentions[met.first[k] : met.first[k + 1]]
                found[row, k] += _covered(group, queries.weights, mentions, words)
        for k in range(found.shape[1]):
            covered, weight = 0.0, _TINY
            for place in met.mentions[met.first[k] : met.first[k + 1]]:
                covered += words[place].weight * words[place].best
                weight += words[place].weight
            found[row, k] = (found[row, k] / own_weight + covered / weight) / (2 * _LEVELS)
