"""The method `check`, behind the model protocol. Of a pair, `a` is the source and `b` the text."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Self, TypeVar

import numpy as np

from latalign.alignment.network import Network
from latalign.arrays import Array
from latalign.checking.aligning import TARGET, EvidenceAligner
from latalign.checking.costs import Judged, word_costs
from latalign.checking.findings import Findings
from latalign.checking.inputs import Examined, Examiner, InputNames
from latalign.checking.limits import check_sizes
from latalign.checking.settings import CheckSettings
from latalign.errors import InputError
from latalign.explanation.support import Check, Source
from latalign.models.file import NAMED_MODELS, load_model
from latalign.models.protocol import Model, State
from latalign.models.registry import CHECK
from latalign.models.settings import configure
from latalign.pairs.dataset import Dataset, Pairs, Target
from latalign.pairs.splits import hold_out
from latalign.progress import Progress, silent

Result = TypeVar("Result")

_EPOCHS_WITHOUT_DEV = 5


class Checker(Model):
    examiner: Examiner
    network: Network

    def _configured(self, given: Mapping[str, Any]) -> CheckSettings:
        return configure(CheckSettings(), given, self.method)

    def fit(
        self,
        train: Dataset,
        dev: Dataset | None = None,
        *,
        init: Model | None = None,
        progress: Progress = silent,
    ) -> None:
        """Adapt `init` or the built-in model. Without `dev`, a part of `train` picks the epochs."""
        if train.target.kind != "ranking" and train.target.positive is None:
            raise InputError("`check` learns from two classes of text, supported or not")
        self.target = train.target
        earlier = builtin_checker() if init is None else as_checker(init)
        self.examiner, start = earlier.examiner, earlier.network
        rest, dev = hold_out(train, self.settings.seed) if dev is None else (train, dev)
        epochs = min(_EPOCHS_WITHOUT_DEV, self.settings.epochs)
        if dev is not None:
            epochs = self._learn(start, self._judged(rest), self._judged(dev), None, progress)
        if dev is None or len(rest) < len(train):
            self._learn(start, self._judged(train), None, epochs, progress)

    def score(self, pairs: Pairs) -> Array:
        """The probabilities of the classes; for ranking, the logarithm of the support."""
        costs = np.array(self._each(pairs, lambda found, _: found.text_costs().tolist()))
        if self.target.positive is None:
            return -costs
        both = np.column_stack([-np.expm1(-costs), np.exp(-costs)])
        return both if self.target.positive else both[:, ::-1]

    def summaries(self, pairs: Pairs) -> list[tuple[float, list[str] | None]]:
        """Each text's support and its unsupported phrases, which are None if it is empty."""

        def work(found: Findings, texts: Sequence[str]) -> Iterable[tuple[float, Any]]:
            return zip(np.exp(-found.text_costs()).tolist(), found.unsupported(texts), strict=True)

        return self._each(pairs, work)

    def check(self, text: str, sources: Sequence[str], files: Sequence[str | None]) -> Check:
        check_sizes(text, sources, [file or f"source {k}" for k, file in enumerate(files, 1)])
        examined = self.examiner.examine([tuple(sources)], [text])
        found = self._findings(examined)
        shown = zip(examined.sources[0].texts, files, sources, strict=True)
        return Check(
            text,
            tuple(Source(lines, file, lines != given) for lines, file, given in shown),
            math.exp(-found.text_costs()[0]),
            tuple(found.sentences(text, files, self.examiner.aligner)),
        )

    def state(self) -> State:
        config, arrays = self.examiner.aligner.state()
        settings = {k: v for k, v in asdict(self.settings).items() if k != "n_jobs"}
        own = {"settings": settings, "inputs": self.examiner.names._asdict(), "aligner": config}
        layers = {"word_inputs": self.network.inputs, "word_outputs": self.network.outputs}
        return State(own, arrays | layers)

    @classmethod
    def restore(cls, method: str, target: Target, state: State, options: Mapping[str, Any]) -> Self:
        config, arrays = state
        running = {name: value for name, value in options.items() if name != "device"}
        model, names = cls(method, config["settings"] | running), InputNames(**config["inputs"])
        aligner = EvidenceAligner.restore("linear", TARGET, State(config["aligner"], arrays), {})
        layers = (arrays[name].copy() for name in ("word_inputs", "word_outputs"))
        model.target, model.examiner = target, Examiner(aligner, names)
        model.network = Network(next(layers), next(layers), names.vector_width, 0)
        return model

    def _learn(
        self,
        start: Network,
        train: Judged,
        dev: Judged | None,
        epochs: int | None,
        progress: Progress,
    ) -> int:
        """Keep the last epoch, or the one that `dev` likes best, and say which."""
        from latalign.checking.training import loss, train_epochs

        if not len(train.examples):
            raise InputError("there is no row with both a source and a text to train on")
        settings = replace(self.settings, epochs=epochs or self.settings.epochs)
        best, least = 0, math.inf
        for epoch, network in enumerate(train_epochs(start, train, settings), 1):
            progress("training, epochs", epoch, settings.epochs)
            found = 0.0 if dev is None or not len(dev.examples) else loss(network, dev)
            if found <= least:
                best, least, self.network = epoch, found, network
            elif epoch - best >= settings.patience:
                break
        return best

    def _judged(self, data: Dataset) -> Judged:
        from latalign.checking.training import judged_words

        return judged_words(self.examiner, data)

    def _findings(self, examined: Examined) -> Findings:
        return Findings(examined, word_costs(self.network, examined.inputs))

    def _each(
        self, pairs: Pairs, work: Callable[[Findings, Sequence[str]], Iterable[Result]]
    ) -> list[Result]:
        results: dict[int, Result] = {}
        for rows, examined in self.examiner.in_batches(pairs):
            found = work(self._findings(examined), [pairs.b[row] for row in rows])
            results.update(zip(rows, found, strict=True))
        return [results[row] for row in range(len(pairs))]


def builtin_checker() -> Checker:
    return as_checker(load_model(NAMED_MODELS[CHECK]))


def as_checker(model: Model) -> Checker:
    if not isinstance(model, Checker):
        raise InputError(
            f"a '{model.method}' model compares two texts, and cannot check one against its "
            "sources; train one that can with --method check"
        )
    return model
