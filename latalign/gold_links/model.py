"""The methods `linear` and `deep` for gold links, behind the model protocol."""

import difflib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from latalign.aligner import state as saved
from latalign.aligner.batches import map_batches, reads_on_any_thread
from latalign.aligner.corrections import Ends
from latalign.aligner.names import Names
from latalign.aligner.shell import AligningModel
from latalign.arrays import Array
from latalign.errors import InputError
from latalign.explanation.alignment import Alignment
from latalign.explanation.effects import Effect
from latalign.explanation.summary import summary
from latalign.features.prior import Prior
from latalign.gold_links.conjunctions import Conjunctions
from latalign.gold_links.effects import measure_effects
from latalign.gold_links.explain import choose, explain_batch, list_weights, rules_of
from latalign.gold_links.network import LinkNetwork
from latalign.gold_links.passes import Scorers, batch_rows, known_columns
from latalign.gold_links.settings import LinkSettings, link_settings
from latalign.models.protocol import Model, Review, State, Weight
from latalign.pairs.dataset import Dataset, Pairs, Target
from latalign.progress import Progress, silent
from latalign.reading.reader import Reader

_LARGEST_WEIGHT = 1e6


class LinkModel(AligningModel):
    """A pair's score is the sum of its links' scores."""

    settings: LinkSettings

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
        reader = self._new_reader(train.pairs, train.target, init)
        start = None if init is None else init._scorers
        scorers = learn(self.settings, reader, train, start, progress)
        if dev is not None:
            scorers = with_threshold(scorers, reader, dev, self.settings.phrase)
        self._adopt(train.target, reader, scorers)
        self._sample(train.pairs)

    def score(self, pairs: Pairs) -> Array:
        self._check_lengths(pairs)

        def score_run(run: Pairs) -> list[float]:
            scores: list[float] = []
            for reading in map(self._reader.read, self._batches(run)):
                chosen = choose(self._scorers, reading, self.settings.phrase)
                scores += map(chosen.raw, range(len(reading.corpus.sides)))
            return scores

        threads = self.settings.threads if reads_on_any_thread(self._reader) else 1
        return np.concatenate([np.empty(0), *map_batches(score_run, pairs, threads)])

    def review(self, pairs: Pairs, differences: bool = True, reasons: bool = True) -> Review:
        found = list(self.explain(pairs))
        return Review(
            np.array([alignment.raw for alignment in found]),
            [alignment.differences for alignment in found] if differences else [],
            list(map(summary, found)) if reasons else [],
        )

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

    def state(self) -> State:
        scorers, (config, arrays) = self._scorers, saved.reader_state(self.settings, self._reader)
        config["prior"] = scorers.prior._asdict()
        config["features"] = [column.name for column in scorers.columns]
        for name, weights in zip(
            LinkNetwork._fields, zip(*scorers.networks, strict=True), strict=True
        ):
            arrays[f"passes_{name}"] = np.stack(weights)
        arrays["conjunctions"], _, arrays["sparse"] = scorers.conjunctions
        return State(config | self._effects_state(), arrays)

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
        model._restore_effects(config)
        return model

    def _adopt(self, target: Target, reader: Reader, scorers: Scorers) -> None:
        self.target, self._reader, self._scorers = target, reader, scorers
        for derived in ("_weights", "_training_effects"):
            self.__dict__.pop(derived, None)

    def _meanings(self) -> dict[str, str]:
        return {column.name: column.meaning for column in self._scorers.columns}

    def _measure(
        self, chunks: Iterable[Pairs], examples: bool
    ) -> tuple[int, dict[str, list[Effect]]]:
        alignments = (alignment for pairs in chunks for alignment in self.explain(pairs))
        return measure_effects(self._weights, self._meanings(), alignments, examples)

    @cached_property
    def _weights(self) -> list[Weight]:
        return list_weights(self._scorers, Names(self._reader.vocabulary, [], False))

    def _batches(self, pairs: Pairs) -> Iterator[Pairs]:
        return map(pairs.take, batch_rows(pairs))

    def _explain(
        self, pairs: Pairs, link: Sequence[Ends] = (), unlink: Sequence[Ends] = ()
    ) -> Iterator[Alignment]:
        reading = self._reader.read(pairs)
        rules = rules_of(pairs, reading, link, unlink) if link or unlink else None
        chosen = choose(self._scorers, reading, self.settings.phrase, rules)
        return explain_batch(self._scorers, self._weights, pairs, reading, chosen)
