"""Links chosen for a batch, as `Alignment`s, and the names of the weights behind them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from latalign.aligner.corrections import Ends, corrected
from latalign.aligner.differences import from_links
from latalign.aligner.explain import in_reading_order, layout_of, make_link
from latalign.aligner.names import Names
from latalign.alignment.assignment import best_matching
from latalign.arrays import Array
from latalign.explanation.alignment import Alignment
from latalign.gold_links.conjunctions import TEMPLATES
from latalign.gold_links.passes import Scored, Scorers, run_passes
from latalign.gold_links.phrases import choose_links
from latalign.models.protocol import Weight
from latalign.pairs.dataset import Pairs
from latalign.reading.reader import Reading


class Chosen(NamedTuple):
    scored: Scored
    links: list[list[list[int]]]
    """For each pair, each link's candidates."""

    def contributions(self, pair: int) -> list[float]:
        return [sum(self.scored.scores[link].tolist()) for link in self.links[pair]]

    def raw(self, pair: int) -> float:
        return float(sum(self.contributions(pair)))


def choose(scorers: Scorers, reading: Reading, longest: int, rules: Array | None = None) -> Chosen:
    """`rules` is above zero for each cell that is forced, and below for each that is ruled out."""
    if rules is None:
        scored = run_passes(scorers, reading.corpus)
        gains = scored.scores
    else:
        scored = run_passes(scorers, reading.corpus, np.flatnonzero(rules > 0))
        own = rules[scored.batch.candidates.cells]
        gains = np.where(own == 0, scored.scores, np.sign(own))
    places, bounds = scored.batch.candidates.places(), scored.batch.candidates.bounds()
    links = []
    for pair in map(slice, bounds, bounds[1:]):
        found = choose_links(places[pair], gains[pair], longest)
        links.append([[pair.start + k for k in link] for link in found])
    return Chosen(scored, links)


def rules_of(pair: Pairs, reading: Reading, link: Iterable[Ends], unlink: Iterable[Ends]) -> Array:
    """For `choose`: what a user's corrections of one pair make of gains that are all zero."""
    corpus = reading.corpus
    rules = np.zeros(np.diff(corpus.first)[corpus.sides[0]])

    def record(gains: Array) -> Array:
        rules[:] = gains
        return best_matching(gains)

    corrected(record, layout_of(pair, reading, 0), link, unlink)(rules)
    return rules.ravel()


def list_weights(scorers: Scorers, names: Names) -> list[Weight]:
    """The last pass's linear weights, and then its conjunctions'."""
    linear = zip(scorers.columns, scorers.networks[-1].linear.tolist(), strict=True)
    weights = [Weight(column.name, column.group, (), (value,)) for column, value in linear]
    parts, _, values = scorers.conjunctions
    for (template, *keys), value in zip(parts.tolist(), values.tolist(), strict=True):
        words = names.words(*keys)
        weights.append(Weight(TEMPLATES[template].format(*words), "conjunctions", words, (value,)))
    return weights


def explain_batch(
    scorers: Scorers, weights: list[Weight], pairs: Pairs, reading: Reading, chosen: Chosen
) -> Iterator[Alignment]:
    candidates = chosen.scored.batch.candidates
    for pair, texts in enumerate(zip(pairs.a, pairs.b, strict=True)):
        layout, first = layout_of(pairs, reading, pair), candidates.words.shapes.first_token[pair]
        ends = [set((candidates.x[:, k] - first).ravel().tolist()) for k in chosen.links[pair]]
        splits = _by_feature(scorers, weights, chosen.scored, chosen.links[pair])
        links = [
            make_link(layout, sorted(tokens), contribution, features)
            for tokens, contribution, features in zip(
                ends, chosen.contributions(pair), splits, strict=True
            )
        ]
        unaligned = set(range(len(layout.places))).difference(*ends)
        links += [make_link(layout, [token], 0.0, {}) for token in unaligned]
        raw = chosen.raw(pair)
        alignment = Alignment(*texts, *layout.tokens, raw, raw, 0.0, in_reading_order(links), ())
        yield replace(alignment, differences=from_links(layout.tokens, [(x.a, x.b) for x in links]))


def _by_feature(
    scorers: Scorers, weights: list[Weight], scored: Scored, links: list[list[int]]
) -> Iterator[dict[str, float]]:
    two_ended = [k for k, column in enumerate(scorers.columns) if column.two_ended]
    inputs = scored.inputs.take(np.fromiter(chain(*links), np.int64))
    shares, done = scorers.networks[-1].shares(inputs, two_ended), 0
    for link in links:
        values = shares[done : done + len(link)].sum(axis=0).tolist()
        done += len(link)
        named = zip(scorers.columns, values, strict=True)
        features = defaultdict(float, {column.name: value for column, value in named if value})
        for found in scored.conjunctions[link].ravel().tolist():
            if found >= 0:
                weight = weights[len(scorers.columns) + found]
                features[weight.name] += weight.values[0]
        yield features
