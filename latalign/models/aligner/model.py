"""The one aligner. `designs.py` makes it each of its methods."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from latalign.alignment.assignment import best_matching
from latalign.alignment.dry_run import scorer_compiled_aside
from latalign.alignment.pair_rows import PairRows
from latalign.alignment.scoring import raw_scores
from latalign.alignment.workspace import Ledger, new_ledger
from latalign.arrays import Array
from latalign.errors import InputError, warn
from latalign.explanation.alignment import Alignment
from latalign.explanation.difference import Difference
from latalign.explanation.effects import Effects, Weight, sample_for_effects
from latalign.explanation.explainer import Explainer
from latalign.explanation.gathering import conflicting, gather
from latalign.explanation.measuring import features_of, measure_effects
from latalign.explanation.splitting import Explained
from latalign.explanation.table import Layout
from latalign.features.prior import Prior
from latalign.learning.examples import Labelled
from latalign.learning.heads import Head
from latalign.learning.model_state import ModelState
from latalign.models.aligner import state as saved
from latalign.models.aligner.batches import Result, batches, map_batches
from latalign.models.aligner.corrections import Ends, link_rules, obeying
from latalign.models.aligner.designs import Design, design_of, settings_of
from latalign.models.aligner.references import with_best_references
from latalign.models.aligner.settings import AlignerSettings
from latalign.models.aligner.starting import starts_for
from latalign.models.lengths import LengthWatch
from latalign.models.protocol import Model, Review, State, finite, with_scale
from latalign.models.settings import available_cores
from latalign.pairs.dataset import Dataset, Pairs, Target
from latalign.pairs.fields import Fields
from latalign.progress import Progress, silent
from latalign.reading.reader import Reader, Reading
from latalign.reading.resources import SETTING_OF_SIM, load_resources
from latalign.reading.vocabulary import Vocabulary
from latalign.text.tokenizer import MAX_TOKENS, check_lengths

_LARGEST_WEIGHT = 1e6


class Aligner(Model):
    """It scores by `score_pair` in `alignment/inference.py`, and learns by `latent_steps` in
    `learning/latent_step.py`. Gold links have `alignment/passes.py` and `learning/link_learner.py`.
    """

    reader: Reader
    trained: ModelState
    _OF_THIS_RUN = (*Model._OF_THIS_RUN, "truncate")
    _training_sample: Pairs | None = None
    """Kept in memory only, so that training does not wait for effects that nobody may ask for."""
    _training_effects: Effects | None = None

    @cached_property
    def design(self) -> Design:
        return design_of(self.method, self._kind)

    @classmethod
    def untrained(cls, pairs: Pairs, target: Target, prior: Prior, **settings: Any) -> Self:
        """A `linear` aligner that links by `prior` alone, and judges rarity by these `pairs`.

        It is for a job that wants the `rows` of aligned pairs, and not their weighted sum.
        """
        aligner = cls("linear", {"share": 0.0, "without": ("conjunctions",), **settings})
        aligner.design = aligner.design._replace(prior=prior)
        data = with_scale(Dataset(pairs, np.zeros(len(pairs)), target))
        reader, (start,) = aligner._prepare(data, None)
        aligner._adopt(reader, start)
        return aligner

    def _fit(
        self, train: Dataset, dev: Dataset | None, init: Model | None, progress: Progress
    ) -> None:
        from latalign.learning.selection import train_best

        self._check_lengths(train.pairs, *([] if dev is None else [dev.pairs]))
        reader, starts = self._prepare(train, init)
        read = partial(self._labelled, reader, starts[0], progress)
        if self.settings.passes:
            from latalign.learning.link_learner import train_passes

            self._adopt(reader, train_passes(starts[0], train, dev, read, progress))
        else:
            self._adopt(reader, train_best(starts, train, dev, read, progress))
        self._training_sample = sample_for_effects(train.pairs)

    def partial_fit(self, data: Dataset, *, init: Model | None = None) -> None:
        """One more pass of online learning, or the first."""
        from latalign.learning.selection import train_blind

        if self.settings.passes:
            raise InputError("a model of gold links cannot learn incrementally")
        self._check_lengths(data.pairs)
        if hasattr(self, "target"):
            reader, start = self.reader, self.trained
            reader.vocabulary.learn_names(Vocabulary().count(data.pairs).counts)
            start = start._replace(head=_widened(replace(start.head, target=self.target), data))
        else:
            reader, (*_, start) = self._prepare(with_scale(data), init)
        self._adopt(reader, train_blind(start, self._labelled(reader, start, silent, data), 1))
        pairs = data.pairs
        if (earlier := self._training_sample) is not None:
            pairs = replace(pairs, a=[*earlier.a, *pairs.a], b=[*earlier.b, *pairs.b], lines=None)
        self._training_sample = sample_for_effects(pairs)

    @property
    def fields(self) -> Fields:
        """The fields of the records that it compares; none if it compares plain texts."""
        return () if self.reader.lens is None else self.reader.lens.fields

    @property
    def features(self) -> dict[int, str]:
        """The names of the features that it has, by their numbers in a row."""
        used = np.flatnonzero(self.trained.weights.trainable).tolist()
        catalogue = self.design.features.through(self.reader.lens).features
        return {number: catalogue[number].name for number in used}

    def usual_words(self) -> float:
        """How many different words and marks a training text had, on average."""
        vocabulary = self.reader.vocabulary
        return sum(vocabulary.counts.values()) / max(vocabulary.texts, 1)

    def _score(self, pairs: Pairs) -> Array:
        def work(batch: Pairs) -> Array:
            corpus = self._read(batch).corpus
            if self._passes:
                return self._passes.raw_scores(corpus)
            return raw_scores(self._scorer, corpus, self.trained.plan.solver)

        return self._decoded(self._map(work, pairs), pairs)

    def rows(self, pairs: Pairs) -> PairRows:
        """Read one or more `pairs`, to be aligned one by one as they are asked for."""
        pairs = self._ready(self.reader, self.trained, pairs)
        return PairRows(self._scorer, pairs, self._read(pairs), self.trained.plan.solver)

    def conflicts(self, pairs: Pairs) -> Array:
        """For each pair, whether any of its differences is a conflict, without listing them."""
        if not self.trained.plan.options.close_reading:
            return np.array([any(d.conflict for d in own) for own in self.differences(pairs)], bool)

        def work(batch: Pairs) -> Array:
            reading, ledger, _ = self._tally(batch)
            return conflicting(reading.corpus, ledger.differences)

        return np.concatenate([np.zeros(0, bool), *self._map(work, pairs)])

    def differences(self, pairs: Pairs) -> list[tuple[Difference, ...]]:
        return self.review(pairs, reasons=False).differences

    def review(self, pairs: Pairs, differences: bool = True, reasons: bool = True) -> Review:
        def work(batch: Pairs) -> Review:
            if self._passes:
                # A ledger has no room for phrases.
                tables, cues = [table for table, _ in self._explained(batch)], None
                raw = np.array([table.raw for table in tables])
            else:
                reading, ledger, raw = self._tally(batch)
                layout, cues = Layout(batch, reading, closely), reading.corpus.cues
                tables = list(layout.of_ledger(ledger, raw, range(len(raw))))
            sound = reasons and np.isfinite(raw).all()
            return Review(
                raw,
                list(map(gather, tables)) if differences else [],
                list(explainer.summaries(self.target, tables, raw, cues)) if sound else [],
            )

        explainer, closely = self._explainer, self.settings.close_reading
        parts = self._map(work, pairs)
        return Review(
            self._decoded([part.outputs for part in parts], pairs),
            [found for part in parts for found in part.differences],
            [line for part in parts for line in part.reasons],
        )

    def explain(self, pairs: Pairs) -> Iterator[Alignment]:
        self._check_lengths(pairs)
        return (self._explainer.alignment(self.target, *e) for e in self._explained(pairs))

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
        LengthWatch(self).see([a, b])
        explained = next(self._explained(pairs, list(link), list(unlink)))
        return self._explainer.alignment(self.target, *explained)

    def effects(self, chunks: Iterable[Pairs] | None = None) -> Effects:
        if chunks is not None:
            explained = (e for pairs in map(self._checked, chunks) for e in self._explained(pairs))
            found = Effects("given", *measure_effects(self._explainer, explained, examples=True))
        else:
            found = self._effects_in_training() or self._effects_on_demo()
        features = features_of(self._explainer).values()
        return found.with_meanings({feature.name: feature.meaning for feature in features})

    def weights(self) -> Sequence[Weight]:
        return self._explainer.names.list_weights(self.trained.weights)

    def set_weight(self, name: str, value: float, output: int | None = None) -> None:
        if not (math.isfinite(value) and abs(value) <= _LARGEST_WEIGHT):
            raise InputError(f"the weight {name!r} must be a finite number, at most a million")
        if output is None and self.trained.head.outputs > 1:
            raise InputError(f"{name!r} has a weight for each class; say which class to change")
        index = output if output is not None and self.trained.head.outputs > 1 else 0
        weights = self._explainer.names.with_weight(self.trained.weights, name, value, index)
        head = replace(self.trained.head, target=self.target)
        self._adopt(self.reader, self.trained._replace(weights=weights, head=head))

    def add_glossary(
        self, synonyms: Iterable[tuple[str, str]] = (), opposites: Iterable[tuple[str, str]] = ()
    ) -> None:
        self.reader.glossary = self.reader.glossary.extended(synonyms, opposites)

    @classmethod
    def restore(cls, method: str, target: Target, state: State, options: Mapping[str, Any]) -> Self:
        for sim, name in SETTING_OF_SIM.items():
            if options.get(name) and sim not in state.config["settings"]["sim"]:
                raise InputError(f"this model was trained without {sim}, so it cannot use --{name}")
        return super().restore(method, target, state, options)

    def _configured(self, given: Mapping[str, Any]) -> AlignerSettings:
        return settings_of(self.design, self.method, given)

    def _state(self) -> State:
        config, arrays = saved.state_of(self.design, self.reader, self.trained)
        effects = self._effects_in_training()
        return State(config if effects is None else config | {"effects": effects.saved()}, arrays)

    def _restore(self, state: State) -> None:
        settings, target = self.settings, self.target
        with self._compiling_aside():
            reader = saved.restore_reader(state, settings, target.symmetric)
        self._adopt(reader, saved.restore_trained(state, self.design, settings, reader, target))
        if "effects" in state.config:
            self._training_effects = Effects.restored(state.config["effects"])

    def _prepare(self, train: Dataset, init: Model | None) -> tuple[Reader, list[ModelState]]:
        """A reader for these pairs, and an untrained or warm-started model for each plan."""
        from latalign.models.aligner.warm_start import warm_started

        if init is not None and not (
            isinstance(init, Aligner) and init.design.features is self.design.features
        ):
            raise InputError(
                f"a '{self.method}' model of {train.target.kind} cannot start from "
                f"a '{init.method}' model of {init.target.kind}"
            )
        vocabulary = (Vocabulary() if init is None else init.reader.vocabulary).count(train.pairs)
        reader = Reader(load_resources(self.settings, {}), vocabulary, train.target.symmetric)
        if init is None:
            return reader, starts_for(self.design, self.settings, reader, train, None)
        reader.glossary = init.reader.glossary
        starts = starts_for(self.design, self.settings, reader, train, init.reader.lens)
        features = self.design.features.through(reader.lens).features
        return reader, [warm_started(s, features, init.trained, init.features) for s in starts]

    def _adopt(self, reader: Reader, trained: ModelState) -> None:
        self.reader, self.trained, self.target = reader, trained, trained.head.target
        self._scorer = trained.scorer()
        self._passes = trained.passes() if self.settings.passes else None
        for derived in ("_explainer", "_training_effects"):
            self.__dict__.pop(derived, None)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.trained, self.reader, self.design.features)

    def _check_lengths(self, *sets: Pairs) -> None:
        limit = self.settings.token_limit
        for pairs in () if self.settings.truncate else sets:
            check_lengths(pairs, limit, "the" if limit == MAX_TOKENS else "the ILP solver's")

    def _checked(self, pairs: Pairs) -> Pairs:
        self._check_lengths(pairs)
        return pairs

    def _ready(self, reader: Reader, model: ModelState, pairs: Pairs) -> Pairs:
        """The pairs in the form that `reader` needs, each with one reference at most."""
        return reader.fitted(with_best_references(pairs, reader, model, self.settings.token_limit))

    def _labelled(
        self, reader: Reader, model: ModelState, progress: Progress, data: Dataset
    ) -> Labelled:
        pairs = self._ready(reader, model, data.pairs)
        reading = reader.read(pairs, self.settings.token_limit, progress)
        return Labelled(replace(data, pairs=pairs), reading)

    def _read(self, pairs: Pairs) -> Reading:
        with self._compiling_aside() if self.reader.lens is None else nullcontext():
            return self.reader.read(pairs, self.settings.token_limit)

    def _compiling_aside(self) -> AbstractContextManager[None]:
        worthwhile = available_cores() > 1 and not self.settings.passes
        return scorer_compiled_aside(self.method) if worthwhile else nullcontext()

    def _map(self, work: Callable[[Pairs], Result], pairs: Pairs) -> list[Result]:
        pairs = self._ready(self.reader, self.trained, self._checked(pairs))
        # The ILP holds the interpreter, an encoder has threads of its own, and a user's function
        # may not expect any.
        used = self.reader.resources
        alone = self.trained.plan.solver is not None or used.context is not None or used.sources
        return map_batches(work, pairs, 1 if alone else self.settings.threads)

    def _decoded(self, raw: Sequence[Array], pairs: Pairs) -> Array:
        head = self.trained.head
        return head.decode(finite(np.concatenate([np.empty((0, head.outputs)), *raw]), pairs))

    def _tally(self, batch: Pairs) -> tuple[Reading, Ledger, Array]:
        """The raw scores, with the links and differences behind them."""
        reading, solver = self._read(batch), self.trained.plan.solver
        ledger = new_ledger(len(reading.corpus.ids), self.trained.head.outputs)
        return reading, ledger, raw_scores(self._scorer, reading.corpus, solver, ledger)

    def _explained(
        self, pairs: Pairs, link: Sequence[Ends] = (), unlink: Sequence[Ends] = ()
    ) -> Iterator[Explained]:
        """`link` and `unlink` are for a single pair."""
        splitter, solver, done = self._explainer.splitter, self.trained.plan.solver, 0
        for batch in batches(pairs):
            rows, rules = self.rows(batch), None
            corpus = rows.reading.corpus
            layout = Layout(rows.pairs, rows.reading, self.settings.close_reading)
            if link or unlink:
                rules = link_rules(layout, link, unlink)
                # A symmetric model may have taken the texts the other way round.
                rules = rules.T if corpus.sides[0, 0] else rules
                solver, rules = partial(obeying, rules, solver or best_matching), rules.ravel()
            if self._passes:
                found = splitter.of_passes(self._passes, corpus, layout, rules)
            else:
                found = splitter.of_rows(rows, layout, solver)
            for index, (table, parts) in enumerate(found, done):
                finite(table.raw[np.newaxis], pairs, index)
                yield table, parts
            done += len(batch)

    def _effects_in_training(self) -> Effects | None:
        if self._training_effects is None and self._training_sample is not None:
            measured = measure_effects(self._explainer, self._explained(self._training_sample))
            self._training_effects = Effects("training", *measured)
        return self._training_effects

    def _effects_on_demo(self) -> Effects:
        if self.reader.lens is not None:
            raise InputError(
                "this model was changed after it was saved, so its effects must be measured anew: "
                "give pairs with --input FILE, or ask for the weights themselves with --raw"
            )
        from latalign.datasets.catalogue import load_task

        explained = self._explained(load_task("demo").train.pairs)
        return Effects("demo", *measure_effects(self._explainer, explained))


def _widened(head: Head, data: Dataset) -> Head:
    """The head, its scale stretched to hold these labels too."""
    if head.target.scale is None or not len(data):
        return head
    low, high = head.target.scale
    scale = min(low, float(data.labels.min())), max(high, float(data.labels.max()))
    if scale != (low, high):
        warn(f"the new labels widen the scale from {low:g}..{high:g} to {scale[0]:g}..{scale[1]:g}")
    return replace(head, target=replace(head.target, scale=scale))
