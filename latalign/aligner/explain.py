"""Reads an `Alignment` off the workspace in which a pair has just been scored."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from latalign.aligner.lens_reasons import LensReasons
from latalign.aligner.names import Names
from latalign.arrays import Array
from latalign.data.dataset import Label, Pairs, Target
from latalign.explanation.alignment import Alignment, Link, Term, Token
from latalign.features.catalogue import FEATURE_COUNT
from latalign.features.whole_pair import BIAS, WHOLE_PAIR
from latalign.learning.model_state import ModelState
from latalign.learning.workspace import Workspace
from latalign.reading.lens import Lens
from latalign.reading.reader import Reading

_VECTOR_INPUTS = "word vectors"
_PAIR_INPUTS = "in view of the whole pair"
_PAIR_NETWORK = "network on the whole pair"


class Layout(NamedTuple):
    """How the tokens that were scored map to the tokens that were written."""

    tokens: tuple[tuple[Token, ...], tuple[Token, ...]]
    places: list[tuple[int, range]]
    """For each token of the scored pair: which text it is in, and its indices there."""
    swapped: bool


def layout_of(pairs: Pairs, reading: Reading, index: int) -> Layout:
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
    return Layout((a, b), places, bool(corpus.sides[index, 0] != index))


def make_link(
    layout: Layout, tokens: list[int], contribution: float, features: dict[str, float]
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
    )


def in_reading_order(links: list[Link]) -> tuple[Link, ...]:
    return tuple(sorted(links, key=lambda link: (not link.a, link.a, link.b)))


class Explainer:
    def __init__(self, trained: ModelState, names: Names, lens: Lens | None) -> None:
        self._lens = None if lens is None else LensReasons(lens, trained.weights.dense)
        self._weights, self._head, self._names = trained.weights, trained.head, names
        self._slots = {tuple(c): k for k, c in enumerate(self._weights.conjunctions.tolist())}

    def explain(
        self, target: Target, texts: tuple[str, str], layout: Layout, work: Workspace
    ) -> Alignment:
        scores = self._head.decode(work.raw[np.newaxis])
        if target.kind != "classification":
            return self._for_output(texts, layout, work, 0, float(scores[0]))
        chosen = int(target.decide(scores)[0])
        probabilities = dict(zip(target.classes, scores[0].tolist(), strict=True))
        runner_up, output = None, 0
        if self._head.outputs > 1:
            second = next(k for k in np.argsort(-scores[0], kind="stable").tolist() if k != chosen)
            runner_up = self._for_output(texts, layout, work, second, target.classes[second])
            output = chosen
        alignment = self._for_output(texts, layout, work, output, target.classes[chosen])
        return replace(alignment, probabilities=probabilities, runner_up=runner_up)

    def _for_output(
        self,
        texts: tuple[str, str],
        layout: Layout,
        work: Workspace,
        output: int,
        prediction: Label,
    ) -> Alignment:
        rows = work.rows[: work.row_count[0]]
        scores = work.scores[: len(rows), output].tolist()
        parts = self._linear_parts(rows, output)
        if self._lens:
            self._lens.add_cues(parts, work.cues, output)
        whole_pair = parts.pop(0)
        bias = whole_pair.pop(self._names.features[BIAS], 0.0)
        deep = self._weights.network.inputs.size > 0
        if deep:
            whole_pair[_PAIR_NETWORK] = scores[0] - bias - sum(whole_pair.values())
        links = []
        for r, (ends, features) in enumerate(
            zip(rows[["a", "b"]][1:].tolist(), parts, strict=True), 1
        ):
            if deep:
                self._add_network_parts(features, work, r, output, scores[r])
            features = {name: value for name, value in features.items() if value}
            link = make_link(layout, [end for end in ends if end >= 0], scores[r], features)
            links.append(link)
        alignment = Alignment(
            *texts,
            *layout.tokens,
            prediction=prediction,
            raw=float(work.raw[output]),
            bias=bias,
            links=in_reading_order(links),
            terms=tuple(Term(*term) for term in whole_pair.items()),
            scale=self._head.target.scale,
        )
        if not self._lens:
            return alignment
        alignment = self._lens.completed(alignment)
        return replace(alignment, links=in_reading_order(list(alignment.links)))

    def _linear_parts(self, rows: Array, output: int) -> list[dict[str, float]]:
        weights, names = self._weights, self._names
        shares = np.einsum("rfs,rs->rf", weights.dense[rows["ids"], output], rows["scales"])
        parts = [
            {
                names.features[feature]: value
                for feature, value in zip(ids[:count], values, strict=False)
                if weights.trainable[feature]
            }
            for ids, values, count in zip(
                rows["ids"].tolist(),
                (shares * rows["values"]).tolist(),
                rows["count"].tolist(),
                strict=True,
            )
        ]
        fields = ("conjunctions", "conjunction_count", "conjunction_scale")
        for part, listed, count, scale in zip(
            parts, *(rows[f].tolist() for f in fields), strict=True
        ):
            for conjunction in listed[:count]:
                if (slot := self._slots.get(tuple(conjunction))) is not None:
                    name = names.conjunction(*conjunction)
                    part[name] = part.get(name, 0.0) + float(weights.sparse[slot, output]) * scale
        return parts

    def _add_network_parts(
        self, features: dict[str, float], work: Workspace, r: int, output: int, score: float
    ) -> None:
        """Given which units are active the network is linear, so its output splits by input."""
        network, activity = self._weights.network, work.activity
        inputs = activity.inputs[r, : activity.counts[r]]
        through = (work.rows["scales"][r] @ network.outputs[output]) * (activity.hidden[r] > 0)
        values = inputs["value"] * (network.inputs[inputs["id"]] @ through)
        shares: dict[str, float] = defaultdict(float)
        named = inputs["id"] < FEATURE_COUNT
        for index, value in zip(inputs["id"][named].tolist(), values[named].tolist(), strict=True):
            shares[self._names.features[index] if index < WHOLE_PAIR.first else _PAIR_INPUTS] += (
                value
            )
        shares[_VECTOR_INPUTS] = float(values[~named].sum())
        for name, value in shares.items():
            features[name] = features.get(name, 0.0) + value
        # The network sums in single precision; the difference, near 1e-7, must go somewhere.
        features[_PAIR_INPUTS] += score - sum(features.values())
