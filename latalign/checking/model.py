"""The method `check`, behind the model protocol. Of a pair, `a` is the source and `b` the text."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from latalign.alignment.network import Network
from latalign.arrays import Array
from latalign.checking import limits
from latalign.checking.aligning import TARGET
from latalign.checking.claims import Claim, claims_in
from latalign.checking.costs import Judged, costs_without, word_costs
from latalign.checking.encoder import ClaimEncoder
from latalign.checking.findings import CERTAIN, Findings
from latalign.checking.framing import framing_in
from latalign.checking.inputs import Examined, Examiner
from latalign.checking.language import NOT_ENGLISH, is_foreign
from latalign.checking.settings import CheckSettings, Design
from latalign.checking.sources import Given, passages_in
from latalign.documents.reading import read_string
from latalign.errors import InputError, blaming
from latalign.explanation import support as shown
from latalign.explanation.effects import TABLES, Effects, EffectSums
from latalign.learning import trainer
from latalign.models.aligner.model import Aligner
from latalign.models.file import NAMED_MODELS, load_model
from latalign.models.protocol import Model, State
from latalign.models.registry import CHECK
from latalign.models.settings import configure
from latalign.pairs.dataset import Dataset, Pairs
from latalign.pairs.splits import hold_out
from latalign.progress import Progress

_BUILT_IN = {None: CHECK, "vectors": CHECK, "context": f"{CHECK}-context"}
_OF_ENCODER = "claim encoder: "
_EPOCHS_WITHOUT_DEV = 5
_CHARACTERS_AT_ONCE = 30_000
_SOURCE_CHARACTERS_AT_ONCE = 5_000_000


class Checker(Model):
    examiner: Examiner
    network: Network
    """Gives each word its cost."""
    framing: Network | None
    """Tells what claims nothing."""
    measured: Effects | None = None
    """The effects of its inputs on texts that it learned from, if those were saved."""

    def _configured(self, given: Mapping[str, Any]) -> CheckSettings:
        return configure(CheckSettings(), given, self.method)

    def _fit(
        self, train: Dataset, dev: Dataset | None, init: Model | None, progress: Progress
    ) -> None:
        """Adapt `init` or the built-in model. Without `dev`, a part of `train` picks the epochs."""
        if train.target.kind != "ranking" and train.target.positive is None:
            raise InputError("`check` learns from two classes of text, supported or not")
        self.target = train.target
        earlier = builtin_checker() if init is None else as_checker(init)
        self.examiner, self.framing, start = earlier.examiner, earlier.framing, earlier.network
        rest, dev = hold_out(train, self.settings.seed) if dev is None else (train, dev)
        epochs = min(_EPOCHS_WITHOUT_DEV, self.settings.epochs)
        if dev is not None:
            epochs = self._learn(start, self.judged(rest), self.judged(dev), None, progress)
        if dev is None or len(rest) < len(train):
            self._learn(start, self.judged(train), None, epochs, progress)

    def judged(self, data: Dataset, questions: Sequence[str] | None = None) -> Judged:
        """The words of some judged texts, to learn from."""
        from latalign.checking.training import judged_words

        return judged_words(self.examined(data.pairs, questions), data)

    def _score(self, pairs: Pairs) -> Array:
        """The probabilities of the classes; for ranking, the logarithm of the support."""
        costs = np.empty(len(pairs))
        for rows, examined in self.examined(pairs):
            costs[rows] = self._text_costs(examined, self._findings(examined))
        if self.target.positive is None:
            return -costs
        both = np.column_stack([-np.expm1(-costs), np.exp(-costs)])
        return both if self.target.positive else both[:, ::-1]

    def check(self, text: str, sources: Given, question: str = "") -> shown.Check:
        """Check one `text`, which may answer a `question`, against its `sources`."""
        if excess := limits.TEXT.excess(text):
            raise InputError(f"the text {excess}; check it in parts")
        if is_foreign(text):
            raise InputError(NOT_ENGLISH)
        claims = self.claims([text], [question])
        examined = self.examiner.examine([self.examiner.library.read(sources)], claims)
        return next(self._checks(examined, [text]))

    def check_rows(
        self, pairs: Pairs, questions: Sequence[str] | None = None
    ) -> Iterator[tuple[int, shown.Check]]:
        """Each row's number and its check, in any order. `questions` has one for each row."""
        for rows, examined in self.examined(pairs, questions):
            yield from zip(rows, self._checks(examined, [pairs.b[k] for k in rows]), strict=True)

    def effects(self, chunks: Iterable[Pairs] | None = None) -> Effects:
        """How far each input moves the support of these texts, found by leaving it out."""
        if chunks is None:
            if self.measured is None:
                raise InputError("give texts to measure this model's effects on: --input FILE")
            return self.measured
        design, count = self.examiner.design, 0
        names = [*design.features, *(design.cues or ()), "the word's vectors"]
        columns = [*(slice(k, k + 1) for k in range(len(names) - 1)), slice(len(names) - 1, None)]
        sums = EffectSums(len(names), 2)
        for _, examined in (batch for pairs in chunks for batch in self.examined(pairs)):
            costs = word_costs(self.network, examined.inputs)
            changed = (costs_without(self.network, examined.inputs, costs, x) for x in columns)
            found = (self._findings(examined, each) for each in chain([costs], changed))
            whole, *others = (np.exp(-self._text_costs(examined, each)) for each in found)
            for moves in (whole - np.array(others)).T:
                sums.add(np.flatnonzero(moves), np.outer(moves[moves != 0], (-1, 1)))
            count += len(whole)
        table = sums.table(count, ((k, names[k], "check", "") for k in sums.fired()))
        return Effects("given", count, dict.fromkeys(TABLES, ()) | {"feature": table})

    def _state(self) -> State:
        config, arrays = self.examiner.aligner.state()
        for name, network in (("word", self.network), ("framing", self.framing)):
            if network is not None:
                arrays |= {f"{name}_inputs": network.inputs, f"{name}_outputs": network.outputs}
        if encoder := self.examiner.claim_encoder:
            arrays |= {_OF_ENCODER + name: own for name, own in encoder.weights.items()}
        own = {"design": self.examiner.design._asdict(), "aligner": config}
        return State(own | {"effects": self.measured and self.measured.saved()}, arrays)

    def _restore(self, state: State) -> None:
        config, arrays = state
        aligner = Aligner.restore("linear", TARGET, State(config["aligner"], arrays), {})
        weights = {x.removeprefix(_OF_ENCODER): arrays[x] for x in arrays if _OF_ENCODER in x}
        encoders = ClaimEncoder(weights) if weights else None, self.settings.encoder
        self.examiner = Examiner(aligner, Design(**config["design"]), *encoders)

        def network(name: str) -> Network:
            return Network(arrays[f"{name}_inputs"], arrays[f"{name}_outputs"]).copy()

        self.measured = config["effects"] and Effects.restored(config["effects"])
        self.network = network("word")
        self.framing = network("framing") if "framing_inputs" in arrays else None

    def _learn(
        self,
        start: Network,
        train: Judged,
        dev: Judged | None,
        epochs: int | None,
        progress: Progress,
    ) -> int:
        """Keep the last epoch, or the one that `dev` likes best, and say which."""
        from latalign.checking.training import learner_for, loss

        if not len(train.examples):
            raise InputError("there is no row with both a source and a text to train on")
        kept = trainer.train(
            learner_for(start, train, self.settings),
            epochs=epochs or self.settings.epochs,
            seed=self.settings.seed,
            dev_score=(lambda network: -loss(network, dev)) if dev and len(dev.examples) else None,
            patience=self.settings.patience,
            progress=progress,
        )
        self.network = kept.learned
        return kept.epoch

    def claims(self, texts: Sequence[str], questions: Sequence[str]) -> list[list[Claim]]:
        """What each sentence of each of the `texts` claims, in answer to its question."""
        read = [read_string(x, limits.TEXT, prose=True, name="the text").sentences for x in texts]
        sentences = [sentence for own in read for sentence in own]
        framing = iter(framing_in(self.examiner.aligner.reader, self.framing, sentences))
        return [
            list(claims_in(own, [next(framing) for _ in own], question))
            for own, question in zip(read, questions, strict=True)
        ]

    def examined(
        self, pairs: Pairs, questions: Sequence[str] | None = None
    ) -> Iterator[tuple[list[int], Examined]]:
        """Some rows of sources and their texts at a time, and what was found for them."""
        for row, excess in limits.long_rows(pairs).items():
            raise InputError(f"{pairs.place(row)}: {excess}")
        for rows in _batches(pairs):
            sources = []
            for row in rows:
                with blaming(pairs.place(row)):
                    sources.append(self.examiner.library.read(passages_in(pairs.a[row])))
            asked = [questions[row] if questions else "" for row in rows]
            yield (
                rows,
                self.examiner.examine(sources, self.claims([pairs.b[k] for k in rows], asked)),
            )

    def _findings(self, examined: Examined, costs: Array | None = None) -> Findings:
        costs = word_costs(self.network, examined.inputs) if costs is None else costs
        least = self.examiner.design.conflict_cost * examined.decisive
        return Findings(examined, np.maximum(costs, least) * ~examined.copied[examined.text.owners])

    def _text_costs(self, examined: Examined, found: Findings) -> Array:
        """That of the weakest sentence, or of all those that fail if there are several."""
        counts, each = np.diff(examined.first), found.sentence_costs
        texts, costs = np.repeat(np.arange(len(counts)), counts), np.where(counts, 0, CERTAIN)
        adding = (np.exp(-each) < shown.SUPPORTED) | self.examiner.design.sentences_add_up
        np.maximum.at(costs, texts, each)
        return np.asarray(np.maximum(costs, np.bincount(texts, each * adding, len(counts))))

    def _checks(self, examined: Examined, texts: Sequence[str]) -> Iterator[shown.Check]:
        found = self._findings(examined)
        sentences = found.sentences(texts)
        for row, cost in enumerate(self._text_costs(examined, found).tolist()):
            documents = examined.sources[row].documents
            yield shown.Check(
                texts[row],
                tuple(shown.Source(each.text, each.name, each.format) for each in documents),
                math.exp(-cost),
                tuple(sentences[slice(*examined.first[row : row + 2])]),
            )


def _batches(pairs: Pairs) -> Iterator[list[int]]:
    """The rows a few at a time, those of one source together."""
    by_source: dict[str, list[int]] = {}
    for row, source in enumerate(pairs.a):
        by_source.setdefault(source, []).append(row)
    batch: list[int] = []
    load = 0.0
    for source, rows in by_source.items():
        load += len(source) / _SOURCE_CHARACTERS_AT_ONCE
        for row in rows:
            batch.append(row)
            load += (len(pairs.b[row]) + 1) / _CHARACTERS_AT_ONCE
            if load >= 1:
                yield batch
                batch, load = [], 0.0
    if batch:
        yield batch


def builtin_checker(sim: str | None = None, encoder: str | None = None) -> Checker:
    """The one that needs nothing, or for the `sim` "context" the one with an `encoder`."""
    if sim not in _BUILT_IN:
        raise InputError(f"sim must be 'vectors' or 'context', not {sim!r}")
    return as_checker(load_model(NAMED_MODELS[_BUILT_IN[sim]], encoder=encoder))


def as_checker(model: Model) -> Checker:
    if not isinstance(model, Checker):
        raise InputError(
            f"a '{model.method}' model compares two texts, and cannot check one against its "
            "sources; train one that can with --method check"
        )
    return model
