"""The methods `linear`, `deep` and `paper`, behind the model protocol."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from latalign.aligner import state as saved
from latalign.aligner.batches import Result, batches, map_batches, reads_on_any_thread
from latalign.aligner.corrections import Ends, corrected
from latalign.aligner.differences import conflicting, from_ledger
from latalign.aligner.effects import features_of, measure_effects
from latalign.aligner.explain import Explainer, layout_of
from latalign.aligner.lenses import lens_for, shared_cues
from latalign.aligner.names import Names
from latalign.aligner.references import with_best_references
from latalign.aligner.settings import AlignerSettings, aligner_settings
from latalign.aligner.shell import AligningModel
from latalign.aligner.starting import paced, plans_for, starts_for, with_cues
from latalign.aligner.summaries import summaries
from latalign.alignment.assignment import best_matching
from latalign.alignment.dry_run import scorer_compiled_aside
from latalign.alignment.inference import CompiledModel
from latalign.alignment.pair_rows import PairRows
from latalign.alignment.scoring import Solver, raw_scores
from latalign.alignment.workspace import Ledger, new_ledger
from latalign.arrays import Array
from latalign.errors import InputError, warn
from latalign.explanation.alignment import Alignment
from latalign.explanation.effects import Effect
from latalign.features.prior import Prior
from latalign.learning import trainer
from latalign.learning.examples import Labelled
from latalign.learning.heads import Head
from latalign.learning.model_state import ModelState
from latalign.models.protocol import Model, Review, State, Weight
from latalign.models.settings import available_cores
from latalign.pairs.dataset import Dataset, Pairs, Target
from latalign.pairs.fields import Fields
from latalign.progress import Progress, silent
from latalign.reading.reader import Reader, Reading
from latalign.reading.vocabulary import Vocabulary


class Aligner(AligningModel):
    settings: AlignerSettings

    def __init__(self, method: str, settings: Mapping[str, Any]) -> None:
        self.method = method
        self.settings = aligner_settings(method, settings)
        self._token_limit = self.settings.token_limit

    @classmethod
    def untrained(cls, pairs: Pairs, target: Target, prior: Prior, **settings: Any) -> Self:
        """A `linear` aligner that links by `prior` alone, and judges rarity by these `pairs`.

        It is for a job that wants the `rows` of aligned pairs, and not their weighted sum.
        """
        aligner = cls("linear", {"share": 0.0, "without": ("conjunctions",), **settings})
        reader, (start,) = aligner._prepare(Dataset(pairs, np.zeros(len(pairs)), target), None)
        plan = start.plan._replace(steering=start.plan.steering._replace(prior=prior))
        aligner._adopt(reader, start._replace(plan=plan))
        return aligner

    def fit(
        self,
        train: Dataset,
        dev: Dataset | None = None,
        *,
        init: Model | None = None,
        progress: Progress = silent,
    ) -> None:
        """The trainer runs `LatentLearner.step` from each start, and dev chooses among them."""
        from latalign.learning.latent_learner import LatentLearner
        from latalign.learning.selection import train_best

        self._check_lengths(train.pairs, *([] if dev is None else [dev.pairs]))
        reader, starts = self._prepare(train, init)
        trained = train_best(
            LatentLearner,
            starts,
            train,
            dev,
            read=partial(self._labelled, reader, starts[0], progress),
            epochs=self.settings.epochs,
            patience=self.settings.patience,
            seed=self.settings.seed,
            progress=progress,
        )
        self._adopt(reader, trained)
        self._sample(train.pairs)

    def partial_fit(self, data: Dataset, *, init: Model | None = None) -> None:
        """One more pass of online learning, or the first."""
        from latalign.learning.latent_learner import LatentLearner
        from latalign.learning.selection import with_cutoffs

        self._check_lengths(data.pairs)
        if hasattr(self, "_trained"):
            reader, start = self._reader, self._trained
            reader.vocabulary.learn_names(Vocabulary().count(data.pairs).counts)
            start = start._replace(head=_widened(replace(start.head, target=self.target), data))
        else:
            reader, (*_, start) = self._prepare(data, init)
        seen, seed = self._labelled(reader, start, silent, data), self.settings.seed
        kept = trainer.train(LatentLearner(start, seen, seed), epochs=1, seed=seed)
        self._adopt(reader, with_cutoffs(kept.learned, seen))
        self._sample(data.pairs, keep_earlier=True)

    @property
    def fields(self) -> Fields:
        """The fields of the records that it compares; none if it compares plain texts."""
        return () if self._reader.lens is None else self._reader.lens.fields

    @property
    def reader(self) -> Reader:
        return self._reader

    @property
    def features(self) -> dict[int, str]:
        """The names of the features that it has, by their numbers in a row."""
        used = np.flatnonzero(self._trained.weights.trainable).tolist()
        return {number: self._names.catalogue[number].name for number in used}

    def rows(self, pairs: Pairs) -> PairRows:
        """Read one or more `pairs`, to be aligned one by one as they are asked for."""
        pairs = self._ready(self._reader, self._trained, pairs)
        return PairRows(self._scorer, pairs, self._read(pairs), self._solver)

    def score(self, pairs: Pairs) -> Array:
        def work(batch: Pairs) -> Array:
            return raw_scores(self._scorer, self._read(batch).corpus, self._solver)

        head = self._trained.head
        return head.decode(np.concatenate([np.empty((0, head.outputs)), *self._map(work, pairs)]))

    def conflicts(self, pairs: Pairs) -> Array:
        """For each pair, whether any of its differences is a conflict, without listing them."""
        if not self.settings.close_reading:
            return np.array([any(d.conflict for d in own) for own in self.differences(pairs)], bool)
        found = self._map(lambda batch: conflicting(*self._tally(batch)[:2]), pairs)
        return np.concatenate([np.zeros(0, bool), *found])

    def review(self, pairs: Pairs, differences: bool = True, reasons: bool = True) -> Review:
        explainer, head, closely = self._explainer, self._trained.head, self.settings.close_reading

        def work(batch: Pairs) -> Review:
            reading, ledger, raw = self._tally(batch)
            return Review(
                raw,
                from_ledger(batch, reading, ledger, closely) if differences else [],
                summaries(explainer, self.target, batch, reading, ledger, raw) if reasons else [],
            )

        parts = self._map(work, pairs)
        raw = np.concatenate([np.empty((0, head.outputs)), *(part.outputs for part in parts)])
        return Review(
            head.decode(raw),
            [found for part in parts for found in part.differences],
            [line for part in parts for line in part.reasons],
        )

    def weights(self) -> Sequence[Weight]:
        return self._names.list_weights(self._trained.weights)

    def set_weight(self, name: str, value: float, output: int | None = None) -> None:
        if not math.isfinite(value):
            raise InputError(f"the weight {name!r} must be a finite number, not {value}")
        if output is None and self._trained.head.outputs > 1:
            raise InputError(f"{name!r} has a weight for each class; say which class to change")
        index = output if output is not None and self._trained.head.outputs > 1 else 0
        weights = self._names.with_weight(self._trained.weights, name, value, index)
        head = replace(self._trained.head, target=self.target)
        self._adopt(self._reader, self._trained._replace(weights=weights, head=head))

    def state(self) -> State:
        head, plan = self._trained.head, self._trained.plan
        reading = saved.reader_state(self.settings, self._reader)
        weights = saved.weights_state(self._trained.weights, self._reader)
        chosen = {
            "epochs": self._trained.epochs,
            "prior": plan.steering.prior._asdict(),
            "share": plan.steering.share,
            "steering_output": plan.steering.output,
            "penalty": plan.optimiser.penalty,
            "objective": head.objective,
            "sharpness": head.sharpness,
            "cutoffs": head.cutoffs,
        }
        chosen |= self._effects_state()
        return State(reading.config | weights.config | chosen, reading.arrays | weights.arrays)

    @classmethod
    def restore(cls, method: str, target: Target, state: State, options: Mapping[str, Any]) -> Self:
        model, config = cls(method, saved.saved_settings(state, options)), state.config
        with scorer_compiled_aside(method) if available_cores() > 1 else nullcontext():
            reader = saved.restore_reader(state, model.settings, target.symmetric)
        head = Head(target, config["objective"], config["sharpness"], tuple(config["cutoffs"]))
        chosen = replace(model.settings, share=(config["share"],), penalty=(config["penalty"],))
        (plan,) = plans_for(method, chosen, head, config["steering_output"])
        plan = plan._replace(steering=plan.steering._replace(prior=Prior(**config["prior"])))
        weights = saved.restore_weights(state, reader)
        model._adopt(reader, ModelState(paced(plan, reader.lens), config["epochs"], weights, head))
        model._restore_effects(config)
        return model

    def _prepare(self, train: Dataset, init: Model | None) -> tuple[Reader, list[ModelState]]:
        """A reader for these pairs, and an untrained or warm-started model for each plan."""
        from latalign.aligner.warm_start import warm_started

        if not len(train):
            raise InputError("there are no pairs to train on")
        if init is not None and (
            not isinstance(init, Aligner) or (init.method == "paper") != (self.method == "paper")
        ):
            raise InputError(f"a '{self.method}' model cannot start from a '{init.method}' model")
        target = train.target
        if target.kind == "similarity" and target.scale is None:
            target = replace(target, scale=(float(train.labels.min()), float(train.labels.max())))
        reader = self._new_reader(train.pairs, target, init)
        starts = starts_for(self.method, self.settings, reader, train, target)
        earlier = None if init is None else init._reader.lens
        reader.lens = lens_for(train.pairs, self.method, self.settings, earlier)
        starts = [with_cues(start, reader.lens) for start in starts]
        if init is not None:
            cues = shared_cues(reader.lens, earlier)
            starts = [warm_started(start, init._trained, cues) for start in starts]
        return reader, starts

    def _adopt(self, reader: Reader, trained: ModelState) -> None:
        self._reader, self._trained, self.target = reader, trained, trained.head.target
        self._scorer: CompiledModel = trained.scorer()
        for derived in ("_names", "_explainer", "_training_effects"):
            self.__dict__.pop(derived, None)

    def _meanings(self) -> dict[str, str]:
        return {feature.name: feature.meaning for feature in features_of(self._explainer).values()}

    @cached_property
    def _names(self) -> Names:
        sources = list(self._reader.resources.sources)
        return Names(self._reader.vocabulary, sources, self.method == "paper", self._reader.lens)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._trained, self._names, self._reader.lens)

    @property
    def _solver(self) -> Solver | None:
        return self._trained.plan.solver

    def _ready(self, reader: Reader, model: ModelState, pairs: Pairs) -> Pairs:
        """The pairs in the form that `reader` needs, each with one reference at most."""
        return reader.fitted(with_best_references(pairs, reader, model, self.settings.token_limit))

    def _labelled(
        self, reader: Reader, model: ModelState, progress: Progress, data: Dataset
    ) -> Labelled:
        pairs = self._ready(reader, model, data.pairs)
        corpus = reader.read(pairs, self.settings.token_limit, progress).corpus
        return Labelled(replace(data, pairs=pairs), corpus)

    def _read(self, pairs: Pairs) -> Reading:
        return self._reader.read(pairs, self.settings.token_limit)

    def _tally(self, batch: Pairs) -> tuple[Reading, Ledger, Array]:
        """The raw scores, with the links and differences behind them."""
        reading = self._read(batch)
        ledger = new_ledger(len(reading.corpus.ids), self._trained.head.outputs)
        return reading, ledger, raw_scores(self._scorer, reading.corpus, self._solver, ledger)

    def _map(self, work: Callable[[Pairs], Result], pairs: Pairs) -> list[Result]:
        self._check_lengths(pairs)
        pairs = self._ready(self._reader, self._trained, pairs)
        # The ILP holds the interpreter.
        alone = self._solver is not None or not reads_on_any_thread(self._reader)
        return map_batches(work, pairs, 1 if alone else self.settings.threads)

    def _batches(self, pairs: Pairs) -> Iterator[Pairs]:
        return batches(pairs)

    def _explain(
        self, pairs: Pairs, link: Sequence[Ends] = (), unlink: Sequence[Ends] = ()
    ) -> Iterator[Alignment]:
        rows = self.rows(pairs)
        for index, texts in enumerate(zip(rows.pairs.a, rows.pairs.b, strict=True)):
            layout = layout_of(rows.pairs, rows.reading, index)
            solver = self._solver
            if link or unlink:
                solver = corrected(solver or best_matching, layout, link, unlink)
            rows.align(index, solver)
            yield self._explainer.explain(self.target, texts, layout, rows.work)

    def _measure(
        self, chunks: Iterable[Pairs], examples: bool
    ) -> tuple[int, dict[str, list[Effect]]]:
        parts = (self.rows(batch) for pairs in chunks for batch in batches(pairs))
        return measure_effects(self._explainer, parts, examples)


def _widened(head: Head, data: Dataset) -> Head:
    """The head, its scale stretched to hold these labels too."""
    if head.target.scale is None or not len(data):
        return head
    low, high = head.target.scale
    scale = min(low, float(data.labels.min())), max(high, float(data.labels.max()))
    if scale != (low, high):
        warn(f"the new labels widen the scale from {low:g}..{high:g} to {scale[0]:g}..{scale[1]:g}")
    return replace(head, target=replace(head.target, scale=scale))
