"""From a pair's table to an `Alignment`, and from many pairs' tables to their lines of reasons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from latalign.arrays import Array
from latalign.explanation.alignment import Alignment, Link, Term, Token
from latalign.explanation.gathering import gather
from latalign.explanation.lens_reasons import LensReasons
from latalign.explanation.points import exchange
from latalign.explanation.splitting import Parts, Splitter
from latalign.explanation.summary import summary
from latalign.explanation.table import Table, reading_order
from latalign.explanation.weight_names import Names
from latalign.explanation.words import Ends, runs
from latalign.features.catalogue import FEATURE_COUNT, FeatureSet
from latalign.features.whole_pair import BIAS, WHOLE_PAIR
from latalign.learning.model_state import ModelState
from latalign.pairs.dataset import Label, Target
from latalign.reading.layouts import Cues
from latalign.reading.questions import QuestionLens
from latalign.reading.reader import Reader

VECTOR_INPUTS = "word vectors"
_PAIR_INPUTS = "in view of the whole pair"
_PAIR_NETWORK = "network on the whole pair"


class Explainer:
    def __init__(self, trained: ModelState, reader: Reader, features: FeatureSet) -> None:
        self.weights, self.head, self.names = trained.weights, trained.head, Names(reader, features)
        self.lens = None if reader.lens is None else LensReasons(reader.lens, self.weights.dense)
        self.splitter = Splitter(self.weights, self.lens)
        lens = reader.lens or QuestionLens()
        self.fields, self._left_out = lens.fields, lens.left_out

    def alignment(self, target: Target, table: Table, parts: Parts) -> Alignment:
        raw, (a, b) = table.raw[np.newaxis], table.texts
        scores, names = self.head.decode(raw), self._names_of(parts)
        baselines, rates = exchange(self.head, raw, self.splitter.bias)

        def view(index: int, prediction: Label) -> Alignment:
            """For the class with this index, or the one score."""
            output = min(index, self.head.outputs - 1)
            explained = index if target.positive is None else target.positive
            return Alignment(
                a.text,
                b.text,
                tuple(Token(a[i,], *span) for i, span in enumerate(a.spans)),
                tuple(Token(b[j,], *span) for j, span in enumerate(b.spans)),
                prediction=prediction,
                raw=float(table.raw[output]),
                bias=float(self.splitter.bias[output]),
                baseline=float(baselines[0, explained]),
                links=self._links(table, parts, names, output, rates[0, explained]),
                terms=self._terms(parts, names, output, rates[0, explained]),
                scale=self.head.target.scale,
                differences=gather(table),
                fields=self.fields,
                explained_class=target.classes[explained] if target.classes else None,
            )

        if target.kind != "classification":
            return view(0, float(scores[0]))
        chosen, runner_up = int(target.decide(scores)[0]), None
        if self.head.outputs > 1:
            second = next(k for k in np.argsort(-scores[0], kind="stable").tolist() if k != chosen)
            runner_up = view(second, target.classes[second])
        probabilities = dict(zip(target.classes, scores[0].tolist(), strict=True))
        alignment = view(chosen, target.classes[chosen])
        return replace(alignment, probabilities=probabilities, runner_up=runner_up)

    def summaries(
        self, target: Target, tables: Sequence[Table], raw: Array, cues: Cues | None
    ) -> Iterator[str]:
        """The line of reasons of each pair of a batch."""
        explained = np.full(len(raw), target.positive or 0)
        if target.classes and target.positive is None:
            explained = target.decide(self.head.decode(raw))
        rates = exchange(self.head, raw, self.splitter.bias, explained[:, None]).rates[:, 0]
        terms = np.zeros((len(raw), 0))
        if self.lens and self.fields and cues is not None:
            terms = np.einsum("pfo,po->pf", self.lens.field_terms(cues), rates)
        for table, own, sums, index in zip(tables, rates, terms.tolist(), explained, strict=True):
            points = (table.scores @ own).tolist()
            by_field: dict[str | None, float] = dict(zip(self.fields, sums, strict=True))
            for link, value in zip(table.links, points, strict=True) if by_field else ():
                for field in table.fields(link):
                    by_field[field] += value / 2
            line = summary(table, points, by_field, target)
            yield f"why {target.classes[index]}: {line}" if line and target.classes[2:] else line

    def name_of(self, key: int) -> str:
        """Of what a part is due to."""
        if key < self.splitter.vectors_key:
            return self.names.catalogue[key].name.removeprefix("field ")
        if key == self.splitter.vectors_key:
            return VECTOR_INPUTS
        parts = self.weights.conjunctions[key - self.splitter.first_conjunction]
        return self.names.conjunction(*parts.tolist())

    def field_of(self, term: str) -> str | None:
        field = term.rpartition(": ")[0]
        return field if field in self.fields else None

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
            Term(n, float(v[output]), field=self.field_of(n), points=float(v @ rates), group=group)
            for (n, group), v in sums.items()
        )

    def _links(
        self, table: Table, parts: Parts, names: list[str], output: int, rates: Array
    ) -> tuple[Link, ...]:
        features: list[dict[str, float]] = [defaultdict(float) for _ in table.links]
        values = parts.values[:, output].tolist()
        for row, name, value in zip(parts.rows.tolist(), names, values, strict=True):
            if row and value:
                features[row - 1][name] += value
        scores, points = table.scores[:, output].tolist(), (table.scores @ rates).tolist()
        rows = [*zip(table.links, scores, features, points, strict=True)]
        rows += ((ends, 0.0, {self._left_out: 0.0}, 0.0) for ends in self._unscored(table))
        rows.sort(key=lambda row: reading_order(row[0]))
        return tuple(self._link(table, *row) for row in rows)

    def _link(
        self, table: Table, ends: Ends, score: float, features: dict[str, float], points: float
    ) -> Link:
        (a, b), (first, second) = ends, table.texts
        return Link(
            a=tuple(a),
            b=tuple(b),
            words_a=tuple(first[i,] for i in a),
            words_b=tuple(second[j,] for j in b),
            offsets_a=tuple(first.spans[i] for i in a),
            offsets_b=tuple(second.spans[j] for j in b),
            contribution=score,
            features=dict(sorted(features.items(), key=lambda item: -abs(item[1]))),
            points=points,
            field_a=first.field(a[0]) if a and self.fields else None,
            field_b=second.field(b[0]) if b and self.fields else None,
        )

    def _unscored(self, table: Table) -> Iterator[Ends]:
        """The runs of words that a lens left out."""
        for side, text in enumerate(table.texts):
            scored = {token for link in table.links for token in link[side]}
            unscored = [k for k in range(len(text.spans)) if k not in scored]
            for _, tokens in groupby(unscored, text.field):
                yield from (((), run) if side else (run, ()) for run in runs(list(tokens)))
