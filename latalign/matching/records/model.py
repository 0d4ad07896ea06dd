"""The method `fields`: the log odds that two records are the same thing, as a sum over links."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.explanation.alignment import Alignment
from latalign.explanation.effects import TABLES, Effects, EffectSums, Weight, sample_for_effects
from latalign.features.field_lens import as_record
from latalign.matching.records import reasons as why
from latalign.matching.records.columns import Counts, Frequencies, Records, by_field
from latalign.matching.records.comparer import Comparer, Links, Side
from latalign.matching.records.estimation import corrected
from latalign.matching.records.kinds import Aspect
from latalign.matching.records.learning import learn
from latalign.matching.records.levels import KNOTS, NEXT
from latalign.matching.records.weights import Evidence, Weights
from latalign.models.protocol import Explains, Model, Review, State
from latalign.pairs.dataset import Dataset, Kind, Pairs, Target
from latalign.pairs.fields import Fields, RecordText
from latalign.pairs.origin import Origin
from latalign.progress import Progress

METHOD = "fields"
MATCH_OR_NOT = Target("classification", symmetric=True, classes=("no", "yes"), positive=1)

_TABLES = ("relatives", "m", "ratios", "exact", "overlaps", "corrections")
_NUMBERS = ("prior", "moves", "correction")


class FieldModel(Model, Explains):
    comparer: Comparer
    learned: Weights

    def __init__(
        self, method: str, settings: Mapping[str, Any], kind: Kind = "classification"
    ) -> None:
        super().__init__(method, settings, kind)
        self.target = MATCH_OR_NOT
        self._synonyms: dict[str, str] = {}
        self._effects = Effects("training", 0, dict.fromkeys(TABLES, ()))

    @property
    def fields(self) -> Fields:
        return self.comparer.fields

    def learn(self, fields: Fields, lists: Sequence[Sequence[str]], progress: Progress) -> int:
        """Without labels, from the distinct records of one list or two. Counts the sure pairs."""
        self.comparer, self.learned, trusted, met = learn(fields, lists, progress)
        self.origin = Origin(fields=fields)
        self._effects = self.effects([sample_for_effects(met)])._replace(source="training")
        return trusted

    def correct(self, pairs: Pairs, same: Array) -> None:
        """Learn from pairs that are known to be the `same` thing, or not."""
        self.learned = corrected(self.learned, self.comparer.kinds, self._linked(pairs), same)

    def _fit(
        self, train: Dataset, dev: Dataset | None, init: Model | None, progress: Progress
    ) -> None:
        pairs, self.target = train.pairs, train.target
        if len(self.target.classes) != 2 or self.target.positive is None:
            raise InputError(f"the method '{METHOD}' learns from pairs labelled yes or no")
        if isinstance(init, FieldModel):
            self.comparer, self.learned = init.comparer, init.learned
            self._synonyms, self._effects = dict(init._synonyms), init._effects
        elif init is not None or not pairs.fields:
            raise InputError(
                f"the method '{METHOD}' needs records in twin columns, such as name_a and name_b, "
                "and starts only from a model that `match --learn` saved"
            )
        else:
            self.learn(pairs.fields, [list(dict.fromkeys(s)) for s in (pairs.a, pairs.b)], progress)
        self.correct(pairs, train.labels == self.target.positive)

    def read(self, texts: Sequence[str]) -> Side:
        """Records in the form that `weigh` takes."""
        values = by_field(map(self._record, texts), len(self.fields))
        if self._synonyms:
            terms = "|".join(map(re.escape, sorted(self._synonyms, key=len, reverse=True)))
            replace = re.compile(rf"(?<!\w)(?:{terms})(?!\w)").sub
            values = [
                [replace(lambda t: self._synonyms[t[0]], v.lower()) for v in f] for f in values
            ]
        return self.comparer.side(Records(self.comparer.aspects, values))

    def weigh(self, a: Side, i: Array, b: Side, j: Array) -> Evidence:
        """Of the rows `i` of `a` and `j` of `b`."""
        return self.learned.weigh(self.comparer.kinds, self.comparer.link(a, i, b, j))

    def marked(self, pairs: Pairs) -> Array:
        """Whether each pair has a mark of relatives, or values that only look alike."""
        links = self._linked(pairs)
        marked = self.learned.weigh(self.comparer.kinds, links).marked
        return np.asarray(marked | (links.levels == NEXT).any(axis=0))

    def _score(self, pairs: Pairs) -> Array:
        return self._outputs(self.learned.weigh(self.comparer.kinds, self._linked(pairs)))

    def review(self, pairs: Pairs, differences: bool = True, reasons: bool = True) -> Review:
        evidence, weighed = self._weighed(pairs)
        names = self.comparer.names
        return Review(
            self._outputs(evidence),
            [why.differences(self.comparer, pair) for pair in weighed if differences],
            [why.reasons(names, pair) for pair in weighed if reasons],
        )

    def explain(self, pairs: Pairs) -> Iterator[Alignment]:
        return (why.alignment(self.comparer, own, self.target) for own in self._weighed(pairs)[1])

    def align(
        self,
        a: str,
        b: str,
        *,
        link: Iterable[tuple[int | str, int | str]] = (),
        unlink: Iterable[tuple[int | str, int | str]] = (),
        pretokenized: bool = False,
    ) -> Alignment:
        if [*link, *unlink] or pretokenized:
            raise InputError(f"a '{METHOD}' model links whole fields, so words cannot be linked")
        return next(self.explain(Pairs([a], [b])))

    def weights(self) -> Sequence[Weight]:
        """That of the same value is for one of average rarity."""
        learned, names = self.learned, self.comparer.names
        table = (learned.ratios + learned.corrections).tolist()
        return [Weight("bias", "bias", (), (learned.prior + learned.correction,))] + [
            Weight(f"{name}: {level}", "fields", (), (value,))
            for name, row in zip(names, table, strict=True)
            for level, value in zip(KNOTS[1:], row[1:], strict=True)
        ]

    def set_weight(self, name: str, value: float, output: int | None = None) -> None:
        known = {weight.name: (k, weight.values[0]) for k, weight in enumerate(self.weights())}
        if name not in known:
            raise InputError(f"the model has no weight named {name!r}")
        place, change = known[name][0] - 1, value - known[name][1]
        corrections = self.learned.corrections.copy()
        if place >= 0:
            corrections[:, 1:][divmod(place, len(KNOTS) - 1)] += change
        correction = self.learned.correction + change * (place < 0)
        self.learned = self.learned._replace(corrections=corrections, correction=correction)

    def effects(self, chunks: Iterable[Pairs] | None = None) -> Effects:
        if chunks is None:
            return self._effects
        names, count = [*self.comparer.names, why.RELATIVES], 0
        fields = np.array([aspect.field for aspect in self.comparer.aspects])
        by_aspect, by_fields = EffectSums(len(names), 2), EffectSums(len(self.fields), 2)
        sides = np.array([-1, 1] if self.target.positive else [1, -1])
        for pair in (pair for pairs in chunks for pair in self._weighed(pairs)[1]):
            points, count = np.outer([*pair.weights, pair.relatives], pair.rate * sides), count + 1
            fired = np.flatnonzero(points[:, 0])
            by_aspect.add(fired, points[fired])
            fired = fired[fired < len(fields)]
            by_fields.add(fields[fired], points[fired])
        tables = {
            by: sums.table(count, ((k, name, "fields", "") for k, name in enumerate(things)))
            for by, sums, things in (
                ("feature", by_aspect, names),
                ("field", by_fields, self.fields),
            )
        }
        return Effects("given", count, dict.fromkeys(TABLES, ()) | tables)

    def add_glossary(
        self, synonyms: Iterable[tuple[str, str]] = (), opposites: Iterable[tuple[str, str]] = ()
    ) -> None:
        if list(opposites):
            raise InputError(f"a '{METHOD}' model takes a glossary's synonyms, but no opposites")
        for terms in synonyms:
            kept, other = (self._synonyms.get(term.lower(), term.lower()) for term in terms)
            renamed = {term: kept for term, usual in self._synonyms.items() if usual == other}
            self._synonyms |= renamed | {other: kept}

    def _state(self) -> State:
        comparer, learned = self.comparer, self.learned._asdict()
        config = {name: learned[name] for name in _NUMBERS} | {
            "fields": comparer.fields,
            "aspects": comparer.aspects,
            "crossings": comparer.crossings,
            "filled": [known.filled for known in comparer.frequencies],
            "synonyms": self._synonyms,
            "effects": self._effects.saved(),
        }
        arrays = {name: learned[name] for name in _TABLES}
        for k, known in enumerate(comparer.frequencies):
            arrays |= {f"values {k}": np.array(known.values), f"runs {k}": np.array(known.runs)}
        return State(config, arrays)

    def _restore(self, state: State) -> None:
        config, arrays = state
        self._synonyms = dict(config["synonyms"])
        self._effects = Effects.restored(config["effects"])
        self.comparer = Comparer(
            tuple(config["fields"]),
            [Aspect(*aspect) for aspect in config["aspects"]],
            [
                Frequencies(filled, Counts(*arrays[f"values {k}"]), Counts(*arrays[f"runs {k}"]))
                for k, filled in enumerate(config["filled"])
            ],
            [(p, q) for p, q in config["crossings"]],
        )
        self.learned = Weights._make((arrays | config)[name] for name in Weights._fields)

    def _record(self, text: str) -> RecordText:
        return as_record(text, self.fields, 0)

    def _linked(self, pairs: Pairs) -> Links:
        places: dict[str, int] = {}
        i, j = (
            np.array([places.setdefault(text, len(places)) for text in side], np.int64)
            for side in (pairs.a, pairs.b)
        )
        side = self.read(list(places))
        return self.comparer.link(side, i, side, j)

    def _weighed(self, pairs: Pairs) -> tuple[Evidence, list[why.Weighed]]:
        links = self._linked(pairs)
        evidence = self.learned.weigh(self.comparer.kinds, links)
        shown = evidence.by_link()
        levels, ends = links.levels.T.tolist(), links.ends.swapaxes(0, 1)
        weights, relatives = shown.links.T.tolist(), shown.relatives.tolist()
        a, b = (map(self._record, side) for side in (pairs.a, pairs.b))
        found = zip(a, b, levels, ends, weights, relatives, strict=True)
        return evidence, [why.Weighed._make((*pair, evidence.prior)) for pair in found]

    def _outputs(self, evidence: Evidence) -> Array:
        odds = evidence.odds
        return np.asarray(expit(np.outer(odds, [-1, 1] if self.target.positive else [1, -1])))
