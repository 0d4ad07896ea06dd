"""Scoring a pair: compare its words, choose the links, and add up the rows."""

import math
from typing import NamedTuple

import numpy as np

from latalign.alignment import network as net
from latalign.alignment.assignment import NULL, solve
from latalign.alignment.workspace import Ledger, Workspace
from latalign.arrays import Array, Record
from latalign.compiled import inlined, kernel, subroutine
from latalign.compiled.cosines import dot
from latalign.compiled.lanes import WIDTH, as_lanes, load
from latalign.compiled.later import for_tokens
from latalign.compiled.prefetch import prefetch
from latalign.features import differences, paper
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.comparison import prefetch_words, prepare_pair, sum_up_evidence
from latalign.features.cues import prefer_own_field, score_cues
from latalign.features.links import link_features, order_features
from latalign.features.meanings import link_bonus, stands_in
from latalign.features.placing import place_links
from latalign.features.prior import Prior, evidence, prior_gain
from latalign.features.rows import SCALE_COUNT, columns_from, has, note_cells
from latalign.features.unaligned import placement_features, unaligned_features
from latalign.features.whole_pair import pair_features
from latalign.hashing import KeyTable, find, mix, prefetch_key
from latalign.reading.layouts import OPPOSITE, Corpus, Options, Pair

_UNLIKELY, _CERTAIN = -1.0, 1e3


class Linear(NamedTuple):
    dense: Array
    """(feature, output, scale)"""
    table: KeyTable
    sparse: Array
    """(conjunction, output), in the order of `table`"""


class Steering(NamedTuple):
    """A link's gain is the prior's plus `share` of what linking adds to one output."""

    prior: Prior
    share: float
    output: int
    least_evidence: float
    """A link with less `evidence` than this is not considered."""


class CompiledModel(NamedTuple):
    options: Options
    steering: Steering
    linear: Linear
    network: net.Network


@inlined
def conjunction_key(conjunctions: Array, k: int) -> int:
    return mix(mix(mix(conjunctions[k, 0], 1), conjunctions[k, 1]), conjunctions[k, 2])


@inlined
def _find_conjunctions(linear: Linear, row: Record) -> None:
    for k in range(row.conjunction_count):
        row.slots[k] = find(linear.table, conjunction_key(row.conjunctions, k))
        prefetch(linear.sparse, row.slots[k])


@inlined
def _linear_score(linear: Linear, row: Record, output: int) -> float:
    sums = as_lanes(0, np.float64, SCALE_COUNT)
    for k in range(row.count):
        sums = sums + load(linear.dense[row.ids[k], output], 0, sums) * row.values[k]
    sums = sums * load(row.scales, 0, sums)
    score = sums[0] + sums[1] + sums[2] + sums[3]
    for k in range(row.conjunction_count):
        if row.slots[k] >= 0:
            score += linear.sparse[row.slots[k], output] * row.conjunction_scale
    return float(score)


@subroutine
def _fill_gains(steering: Steering, linear: Linear, pair: Pair, gains: Array, row: Record) -> None:
    # A row's score falls with the length of the pair, and the prior's does not.
    share = steering.share * (pair.n + pair.m) / 2
    close, count = pair.options.close_reading, 0
    for c in range(pair.n * pair.m):
        gains[c] = _UNLIKELY
    for first in range(0, pair.m, WIDTH):
        y, inside = columns_from(pair, first)
        for i in range(pair.n):
            found, neighbours = evidence(pair, i, first)
            replaces = close & stands_in(pair.tokens[i], y, neighbours)
            wanted = inside & ((found >= steering.least_evidence) | replaces)
            count = note_cells(pair, count, i, first, wanted)
    for c in range(count):
        i, j = pair.noted[c].i, pair.noted[c].j
        gain = prior_gain(steering.prior, pair, i, j)
        if close:
            gain += link_bonus(pair, i, j)
        if share > 0:
            gain += share * _learned_gain(linear, steering.output, pair, i, j, row)
        gains[i * pair.m + j] = gain


@inlined
def _link_opposites(pair: Pair, gains: Array) -> None:
    for c in range(pair.n * pair.m):
        if has(pair.cells[c].relations, OPPOSITE):
            gains[c] = _CERTAIN


@inlined
def _link_row(row: Record, pair: Pair, i: int, j: int) -> None:
    if pair.options.paper:
        paper.link_features(row, pair, i, j)
    else:
        link_features(row, pair, i, j)


@inlined
def _unaligned_row(row: Record, pair: Pair, k: int) -> None:
    if pair.options.paper:
        paper.unaligned_features(row, pair, k)
    else:
        unaligned_features(row, pair, k)


@subroutine
def _learned_gain(linear: Linear, output: int, pair: Pair, i: int, j: int, row: Record) -> float:
    """What the output gains by this link, against leaving both of its words unaligned."""
    for k in (i, pair.n + j):
        if math.isnan(pair.tokens[k].null_score):
            _unaligned_row(row, pair, k)
            _find_conjunctions(linear, row)
            pair.tokens[k].null_score = _linear_score(linear, row, output)
    _link_row(row, pair, i, j)
    unaligned: float = pair.tokens[i].null_score + pair.tokens[pair.n + j].null_score
    _find_conjunctions(linear, row)
    return _linear_score(linear, row, output) - unaligned


@subroutine
def _fill_rows(pair: Pair, columns: Array, rows: Array, conjunctions: KeyTable) -> int:
    """Write the rows of the links and unaligned words after the first row, and count them all."""
    place_links(pair, columns)
    count, placed, close = 1, not pair.options.paper, pair.options.close_reading
    if close:
        differences.mark_differences(pair)
    for k in range(pair.n + pair.m):
        row = rows[count]
        if pair.tokens[k].partner == NULL:
            _unaligned_row(row, pair, k)
            if placed:
                placement_features(row, pair, k)
            if close:
                differences.unaligned_difference_features(row, pair, k)
        elif k < pair.n:
            _link_row(row, pair, k, pair.tokens[k].partner - pair.n)
            if placed:
                order_features(row, pair)
            if close:
                differences.link_difference_features(row, pair)
        else:
            continue
        for c in range(row.conjunction_count):
            prefetch_key(conjunctions, conjunction_key(row.conjunctions, c))
        count += 1
    return count


@subroutine
def _run_network(
    network: net.Network, pair: Pair, corpus: Corpus, work: Workspace, dropout: float
) -> None:
    activity, tied = work.activity, pair.options.symmetric
    words, context = network.word_width, network.context_width
    for r in range(work.row_count[0]):
        row, inputs = work.rows[r], activity.inputs[r]
        count = features = net.add_features(inputs, 0, work.rows[0])
        if r == 0:
            u, v = work.means[0], work.means[1]
            u_in_text, v_in_text = corpus.sentences[pair.a.index], corpus.sentences[pair.b.index]
        else:
            count = features = net.add_features(inputs, count, row)
            x = pair.tokens[row.a if row.a >= 0 else row.b]
            y = pair.tokens[row.b if row.b >= 0 else row.a]
            u, v = corpus.units[x.word], corpus.units[y.word]
            u_in_text, v_in_text = corpus.context[x.position], corpus.context[y.position]
        first = FEATURE_COUNT
        count = net.add_vectors(inputs, count, row, u[:words], v[:words], first, tied)
        first += len(net.VECTOR_BLOCKS) * words
        u, v = u_in_text[:context], v_in_text[:context]
        count = net.add_vectors(inputs, count, row, u, v, first, tied)
        if dropout > 0:
            count = net.drop_inputs(inputs, features, count, dropout, activity.random)
        activity.counts[r] = count
        net.activate(network.inputs, inputs, count, activity.hidden[r])
        for output in range(len(work.raw)):
            work.scores[r, output] += net.output_score(
                network.outputs[output], row.scales, activity.hidden[r]
            )


@subroutine
def score_pair(
    scorer: CompiledModel, corpus: Corpus, index: int, work: Workspace, dropout: float | None
) -> None:
    """Leave the pair's score in `work.raw`, and its reasons in the rest of `work`.

    `dropout` may be None if there is no network, whose code is then not even compiled.
    """
    a, b = corpus.sides[index, 0], corpus.sides[index, 1]
    n, m = corpus.first[a + 1] - corpus.first[a], corpus.first[b + 1] - corpus.first[b]
    custom = corpus.custom[corpus.custom_first[index] : corpus.custom_first[index + 1]]
    text_a, text_b, options = work.texts[0], work.texts[1], scorer.options
    pair = Pair(
        n, m, work.tokens, work.cells, work.bordered, work.noted, text_a, text_b, custom, options
    )
    prepare_pair(pair, corpus, index, work.join, work.means)
    sum_up_evidence(pair, corpus.context.size > 0)

    if not work.imposed[0]:
        _fill_gains(scorer.steering, scorer.linear, pair, work.gains, work.rows[0])
        if len(corpus.opposites):
            _link_opposites(pair, work.gains)
        prefer_own_field(corpus.cues, pair, work.gains)
        solve(work.gains, m, work.columns[:n], work.nodes)

    rows = work.row_count[0] = _fill_rows(pair, work.columns, work.rows, scorer.linear.table)
    means = dot(work.means[0], work.means[1]) / (pair.a.mean_length * pair.b.mean_length)
    pair_features(work.rows[0], pair, means, dot(corpus.sentences[a], corpus.sentences[b]))
    if pair.options.close_reading:
        differences.pair_difference_features(work.rows[0], pair)
    for r in range(rows):
        _find_conjunctions(scorer.linear, work.rows[r])
    for r in range(rows):
        for output in range(len(work.raw)):
            work.scores[r, output] = _linear_score(scorer.linear, work.rows[r], output)
    score_cues(
        corpus.cues, scorer.linear.dense, pair, index, work.rows[:rows], work.cues, work.scores
    )
    if dropout is not None and scorer.network.inputs.size:
        _run_network(scorer.network, pair, corpus, work, dropout)
    for output in range(len(work.raw)):
        work.raw[output] = 0.0
        for r in range(rows):
            work.raw[output] += work.scores[r, output]


@inlined
def _enter(ledger: Ledger, work: Workspace) -> None:
    for r in range(1, work.row_count[0]):
        a, b = work.rows[r].a, work.rows[r].b
        for end, other in ((a, b), (b, a)):
            if end != NULL:
                token = work.tokens[end].position
                ledger.differences[token] = work.tokens[end].difference
                ledger.partners[token] = NULL if other == NULL else work.tokens[other].position
                for output in range(len(work.raw)):
                    ledger.contributions[token, output] = work.scores[r, output]


def score_pairs(
    scorer: CompiledModel,
    corpus: Corpus,
    indices: Array,
    work: Workspace,
    raw: Array,
    ledger: Ledger,
) -> None:
    if scorer.network.inputs.size:
        _score_pairs(scorer, corpus, indices, work, raw, ledger, 0.0)
    else:
        score = for_tokens(_score_pairs, len(indices) * len(work.tokens))
        score(scorer, corpus, indices, work, raw, ledger, None)


@kernel
def _score_pairs(
    scorer: CompiledModel,
    corpus: Corpus,
    indices: Array,
    work: Workspace,
    raw: Array,
    ledger: Ledger,
    dropout: float | None,
) -> None:
    for k in range(len(indices)):
        if k + 1 < len(indices):
            prefetch_words(corpus, indices[k + 1])
        score_pair(scorer, corpus, indices[k], work, dropout)
        for output in range(len(work.raw)):
            raw[k, output] = work.raw[output]
        if len(ledger.partners):
            _enter(ledger, work)
