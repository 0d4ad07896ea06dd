"""From the reasons for a pair's score to an `Alignment`."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.explanation.alignment import Alignment, Link, Term, Token
from latalign.explanation.difference import Difference
from latalign.explanation.gathering import Marked, from_links, gather
from latalign.explanation.lens_reasons import LensReasons
from latalign.explanation.points import exchange
from latalign.explanation.splitting import Parts, Reasons, Splitter
from latalign.explanation.weight_names import Names
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.whole_pair import BIAS, WHOLE_PAIR
from latalign.learning.model_state import ModelState
from latalign.pairs.dataset import Label, Pairs, Target
from latalign.pairs.references import Reference
from latalign.reading.lens import Lens
from latalign.reading.questions import QuestionLens
from latalign.reading.reader import Reading

VECTOR_INPUTS = "word vectors"
_PAIR_INPUTS = "in view of the whole pair"
_PAIR_NETWORK = "network on the whole pair"


class TokenLayout(NamedTuple):
    """How the tokens that were scored map to the tokens that were written."""

    tokens: tuple[tuple[Token, ...], tuple[Token, ...]]
    places: list[tuple[int, range]]
    """For each token of the scored pair: which text it is in, and its indices there."""
    swapped: bool


def layout_of(pairs: Pairs, reading: Reading, index: int) -> TokenLayout:
    scan, corpus = reading.scan, reading.corpus
    texts = (index, len(pairs) + index)
    a, b = (
        tuple(
            Token(text[i:j], i, j) for i, j, _ in scan.spans[slice(*scan.first[k : k + 2])].tolist()
        )
        for k, text in zip(texts, (pairs.a[index], pairs.b[index]), strict=True)
    )
    places = []
    for text in corpus.sides[index].tolist():
        offset = int(scan.first[text])
        for token in range(corpus.first[text], corpus.first[text + 1]):
            first, last = (token, token) if reading.covers is None else reading.covers[token]
            places.append((texts.index(text), range(first - offset, last - offset + 1)))
    return TokenLayout((a, b), places, bool(corpus.sides[index, 0] != index))


def make_link(
    layout: TokenLayout,
    tokens: list[int],
    contribution: float,
    features: dict[str, float],
    points: float,
) -> Link:
    """The link of these tokens of the scored pair."""
    indices: tuple[list[int], list[int]] = [], []
    for side, covered in (layout.places[token] for token in tokens):
        indices[side].extend(covered)
    a, b = ([layout.tokens[side][k] for k in sorted(indices[side])] for side in (0, 1))
    return Link(
        a=tuple(sorted(indices[0])),
        b=tuple(sorted(indices[1])),
        words_a=tuple(token.text for token in a),
        words_b=tuple(token.text for token in b),
        offsets_a=tuple(token[1:] for token in a),
        offsets_b=tuple(token[1:] for token in b),
        contribution=contribution,
        features=dict(sorted(features.items(), key=lambda item: -abs(item[1]))),
        points=points,
    )


def in_reading_order(links: list[Link]) -> tuple[Link, ...]:
    return tuple(sorted(links, key=lambda link: (not link.a, link.a, link.b)))


class Explainer:
    def __init__(self, trained: ModelState, names: Names, lens: Lens | None) -> None:
        self.weights, self.head, self.names = trained.weights, trained.head, names
        self.lens = None if lens is None else LensReasons(lens, trained.weights.dense)
        self.splitter = Splitter(trained.weights, self.lens)
        self.in_passes = trained.head.target.kind == "alignment"
        self.reads_closely = trained.plan.options.close_reading

    def explain(
        self, target: Target, texts: tuple[str, str], layout: TokenLayout, reasons: Reasons
    ) -> Alignment:
        raw, parts = reasons.raw[np.newaxis], reasons.parts
        scores, names = self.head.decode(raw), self._names_of(parts)
        baselines, rates = exchange(self.head, raw, self.splitter.bias)
        lens = self.lens
        if not lens and isinstance(texts[0], Reference):
            lens = LensReasons(QuestionLens(), self.weights.dense)

        def view(index: int, prediction: Label) -> Alignment:
            """For the class with this index, or the one score."""
            output = min(index, self.head.outputs - 1)
            explained = index if target.positive is None else target.positive
            alignment = Alignment(
                *texts,
                *layout.tokens,
                prediction=prediction,
                raw=float(reasons.raw[output]),
                bias=float(self.splitter.bias[output]),
                links=_links(layout, reasons, names, output, rates[0, explained]),
                terms=self._terms(parts, names, output, rates[0, explained]),
                scale=self.head.target.scale,
                baseline=float(baselines[0, explained]),
                explained_class=target.classes[explained] if target.classes else None,
            )
            alignment = replace(
                alignment, differences=self._differences(alignment, layout, reasons)
            )
            if not lens:
                return alignment
            alignment = lens.completed(alignment)
            return replace(alignment, links=in_reading_order(list(alignment.links)))

        if target.kind != "classification":
            return view(0, float(scores[0]))
        chosen, runner_up = int(target.decide(scores)[0]), None
        if self.head.outputs > 1:
            second = next(k for k in np.argsort(-scores[0], kind="stable").tolist() if k != chosen)
            runner_up = view(second, target.classes[second])
        probabilities = dict(zip(target.classes, scores[0].tolist(), strict=True))
        alignment = view(chosen, target.classes[chosen])
        return replace(alignment, probabilities=probabilities, runner_up=runner_up)

    def _differences(
        self, alignment: Alignment, layout: TokenLayout, reasons: Reasons
    ) -> tuple[Difference, ...]:
        if not self.reads_closely:
            return from_links(layout.tokens, [(link.a, link.b) for link in alignment.links])
        tokens = reasons.tokens[: len(layout.places)]
        marked = Marked(layout.places, tokens["partner"].tolist(), tokens["difference"].tolist())
        return gather(layout.tokens, marked)

    def name_of(self, key: int) -> str:
        """Of what a part is due to."""
        if key < FEATURE_COUNT:
            return self.names.features[key]
        if key < self.splitter.vectors_key:
            return self.names.features[key].removeprefix("field ")
        if key == self.splitter.vectors_key:
            return VECTOR_INPUTS
        parts = self.weights.conjunctions[key - self.splitter.first_conjunction]
        return self.names.conjunction(*parts.tolist())

    def _names_of(self, parts: Parts) -> list[str]:
        """What the network makes of the whole pair's features is shown as one sum a row."""
        names = list(map(self.name_of, parts.keys.tolist()))
        of_pair = (parts.keys >= WHOLE_PAIR.first) & (parts.keys < FEATURE_COUNT)
        for k in np.flatnonzero(parts.of_network & (of_pair | (parts.rows == 0))).tolist():
            names[k] = _PAIR_INPUTS if parts.rows[k] else _PAIR_NETWORK
        return names

    def _terms(self, parts: Parts, names: list[str], output: int, rates: Array) -> tuple[Term, ...]:
        sums: dict[tuple[str, str], Array] = {}
        is_term = (parts.rows == 0) & (parts.of_network | (parts.keys != BIAS))
        for k in np.flatnonzero(is_term).tolist():
            group = "network" if parts.of_network[k] else self.names.catalogue[parts.keys[k]].group
            sums[names[k], group] = parts.values[k] + sums.get((names[k], group), 0.0)
        return tuple(
            Term(name, float(values[output]), points=float(values @ rates), group=group)
            for (name, group), values in sums.items()
        )


def _links(
    layout: TokenLayout,
    reasons: Reasons,
    names: list[str],
    output: int,
    rates: Array,
) -> tuple[Link, ...]:
    parts = reasons.parts
    features: list[dict[str, float]] = [defaultdict(float) for _ in reasons.ends]
    values = parts.values[:, output].tolist()
    for row, name, value in zip(parts.rows.tolist(), names, values, strict=True):
        if value:
            features[row][name] += value
    scores, points = reasons.scores[:, output].tolist(), (reasons.scores @ rates).tolist()
    rows = list(zip(reasons.ends, scores, features, points, strict=True))
    return in_reading_order([make_link(layout, *row) for row in rows[1:]])
