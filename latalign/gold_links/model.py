"""The methods `linear` and `deep` for gold links, behind the model protocol."""

import difflib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from latalign.aligner import state as saved
from latalign.aligner.batches import map_batches
from latalign.aligner.corrections import Ends
from latalign.aligner.names import Names
from latalign.arrays import Array
from latalign.data.dataset import Dataset, Pairs, Target
from latalign.data.origin import Origin
from latalign.errors import InputError
from latalign.explanation.alignment import Alignment
from latalign.explanation.difference import Difference
from latalign.explanation.breakdown import summary
from latalign.features.prior import Prior
from latalign.gold_links.conjunctions import Conjunctions
from latalign.gold_links.explain import choose, explain_batch, list_weights, rules_of
from latalign.gold_links.network import LinkNetwork
from latalign.gold_links.passes import Scorers, batch_rows, known_columns
from latalign.gold_links.settings import link_settings
from latalign.models.protocol import Model, State, Weight
from latalign.progress import Progress, silent
from latalign.reading.reader import Reader, Reading
from latalign.reading.resources import load_resources
from latalign.reading.vocabulary import Vocabulary
from latalign.text.tokenizer import check_lengths

_LARGEST_WEIGHT = 1e6


class LinkModel:
    """A pair's score is the sum of its links' scores."""

    target: Target
    origin = Origin()

    def __init__(self, method: str, settings: Mapping[str, Any]) -> None:
        self.method = method
        self.settings = link_settings(method, settings)

    def fit(
        self,
        train: Dataset,
        dev: Dataset | None = None,
        *,
        init: Model | None = None,
        progress: Progress = silent,
    ) -> None:
        """`dev` only chooses the threshold, so without it no pairs are split off."""
        from latalign.gold_links.training import learn, with_threshold

        self._check_lengths(train.pairs, *([] if dev is None else [dev.pairs]))
        if not any(gold.sure for gold in train.labels):
            raise InputError("there are no sure links to train on")
        if init is not None and not (isinstance(init, LinkModel) and init.method == self.method):
            raise InputError(
                f"a '{self.method}' model of gold links can start only from another such model"
            )
        known = Vocabulary() if init is None else init._reader.vocabulary
        resources = load_resources(self.settings, {})
        reader = Reader(resources, known.count(train.pairs), train.target.symmetric)
        if init is not None:
            reader.glossary = init._reader.glossary
        start = None if init is None else init._scorers
        scorers = learn(self.settings, reader, train, start, progress)
        if dev is not None:
            scorers = with_threshold(scorers, reader, dev, self.settings.phrase)
        self._adopt(train.target, reader, scorers)

    def score(self, pairs: Pairs) -> Array:
        self._check_lengths(pairs)

        def read(run: Pairs) -> list[Reading]:
            return [self._reader.read(run.take(rows)) for rows in batch_rows(run)]

        def score_run(readings: list[Reading]) -> list[float]:
            scores: list[float] = []
            for reading in readings:
                chosen = choose(self._scorers, reading, self.settings.phrase)
                scores += map(chosen.raw, range(len(reading.corpus.sides)))
            return scores

        threads = self.settings.threads if self._reader.resources.context is None else 1
        return np.concatenate([np.empty(0), *map_batches(read, score_run, pairs, threads)])

    def explain(self, pairs: Pairs) -> Iterator[Alignment]:
        self._check_lengths(pairs)
        return (found for rows in batch_rows(pairs) for found in self._explain(pairs.take(rows)))

    def summarize(self, pairs: Pairs) -> list[str]:
        return list(map(summary, self.explain(pairs)))

    def differences(self, pairs: Pairs) -> list[tuple[Difference, ...]]:
        return [found.differences for found in self.explain(pairs)]

    def align(
        self,
        a: str,
        b: str,
        *,
        link: Iterable[Ends] = (),
        unlink: Iterable[Ends] = (),
        pretokenized: bool = False,
    ) -> Alignment:
        pairs = Pairs([a], [b], pretokenized, source="pair", lines=np.ones(1, int))
        self._check_lengths(pairs)
        return next(self._explain(pairs, list(link), list(unlink)))

    def weights(self) -> Sequence[Weight]:
        return list(self._weights)

    def set_weight(self, name: str, value: float, output: int | None = None) -> None:
        if not (math.isfinite(value) and abs(value) <= _LARGEST_WEIGHT):
            raise InputError(f"the weight {name!r} must be within a million of 0, not {value}")
        names = [weight.name for weight in self._weights]
        if name not in names:
            close = difflib.get_close_matches(name, names, n=3)
            advice = f"; did you mean {' or '.join(map(repr, close))}?" if close else ""
            raise InputError(f"the model has no weight named {name!r}{advice}")
        *earlier, last = self._scorers.networks
        values = np.concatenate([last.linear, self._scorers.conjunctions.weights])
        values[names.index(name)] = value
        linear, sparse = np.split(values, [len(last.linear)])
        changed = replace(
            self._scorers,
            networks=(*earlier, last._replace(linear=linear)),
            conjunctions=self._scorers.conjunctions._replace(weights=sparse),
        )
        self._adopt(self.target, self._reader, changed)

    def add_glossary(
        self, synonyms: Iterable[tuple[str, str]] = (), opposites: Iterable[tuple[str, str]] = ()
    ) -> None:
        self._reader.glossary = self._reader.glossary.extended(synonyms, opposites)

    def state(self) -> State:
        scorers, (config, arrays) = self._scorers, saved.reader_state(self.settings, self._reader)
        config["prior"] = scorers.prior._asdict()
        config["features"] = [column.name for column in scorers.columns]
        for name, weights in zip(
            LinkNetwork._fields, zip(*scorers.networks, strict=True), strict=True
        ):
            arrays[f"passes_{name}"] = np.stack(weights)
        arrays["conjunctions"], _, arrays["sparse"] = scorers.conjunctions
        return State(config, arrays)

    @classmethod
    def restore(cls, method: str, target: Target, state: State, options: Mapping[str, Any]) -> Self:
        model, (config, arrays) = cls(method, saved.saved_settings(state, options)), state
        reader = saved.restore_reader(state, model.settings, target.symmetric)
        known = known_columns(reader.read(Pairs([], [])).corpus)
        columns = tuple(column for column in known if column.name in config["features"])
        if [column.name for column in columns] != config["features"]:
            raise InputError("the model uses the features of a newer latalign; upgrade it")
        stacks = (arrays[f"passes_{name}"].copy() for name in LinkNetwork._fields)
        networks = tuple(map(LinkNetwork._make, zip(*stacks, strict=True)))
        conjunctions = Conjunctions.of(arrays["conjunctions"], arrays["sparse"])
        model._adopt(
            target, reader, Scorers(Prior(**config["prior"]), columns, networks, conjunctions)
        )
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return saved.reduced(self, hasattr(self, "_scorers"))

    def _adopt(self, target: Target, reader: Reader, scorers: Scorers) -> None:
        self.target, self._reader, self._scorers = target, reader, scorers
        self.__dict__.pop("_weights", None)

    @cached_property
    def _weights(self) -> list[Weight]:
        return list_weights(self._scorers, Names(self._reader.vocabulary, [], False))

    def _explain(
        self, pairs: Pairs, link: Sequence[Ends] = (), unlink: Sequence[Ends] = ()
    ) -> Iterator[Alignment]:
        reading = self._reader.read(pairs)
        rules = rules_of(pairs, reading, link, unlink) if link or unlink else None
        chosen = choose(self._scorers, reading, self.settings.phrase, rules)
        return explain_batch(self._scorers, self._weights, pairs, reading, chosen)

    def _check_lengths(self, *sets: Pairs) -> None:
        for pairs in () if self.settings.truncate else sets:
            check_lengths(pairs)
