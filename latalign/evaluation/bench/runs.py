"""One run: a contender trained with one seed, and its figures on the dev and test pairs."""

import gzip
import json
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from latalign.arrays import Array
from latalign.errors import InputError, LatalignWarning, warn
from latalign.evaluation.bench.contenders import Variant
from latalign.evaluation.bench.outsiders import Outsider
from latalign.evaluation.bench.problem import Problem
from latalign.evaluation.crossval import cross_validate
from latalign.files.input_file import DAMAGED_ARCHIVE
from latalign.metrics.figures import measure
from latalign.models.registry import METHODS
from latalign.pairs.dataset import Dataset
from latalign.pairs.splits import sample
from latalign.storage import atomic_path

_WARM_UP_PAIRS = 32

_warmed_up: set[str] = set()
# Torch, and perhaps an outside estimator, draws from one random generator a process.
_global_randomness = threading.Lock()


class Run(NamedTuple):
    outputs: Array
    """On the test pairs."""
    figures: dict[str, Any]
    """`dev`, `test`, `train_seconds` and `pairs_per_second`."""
    warnings: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Job:
    """A run that is wanted."""

    task: str
    method: str
    limit: int | None
    seed: int
    contender: Variant | Outsider | Array
    """What to train, or the outputs of a system that was run elsewhere."""
    random: bool = False
    """Whether another seed could give another result."""
    path: Path | None = None
    """Where its run is stored, if it can be."""

    def stored(self) -> Run | None:
        """A file that fails gzip's checksum counts as absent."""
        if self.path is None:
            return None
        try:
            outputs, are_links, *rest = json.loads(gzip.decompress(self.path.read_bytes()))
        except (OSError, ValueError, *DAMAGED_ARCHIVE):
            return None
        return Run(np.array([set(map(tuple, x)) for x in outputs] if are_links else outputs), *rest)

    def store(self, run: Run) -> None:
        if self.path is None:
            return
        fields = [run.outputs.tolist(), run.outputs.dtype == object, run.figures, run.warnings]
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(self.path) as scratch:
                scratch.write_bytes(gzip.compress(json.dumps(fields, default=sorted).encode(), 1))
        except (OSError, InputError):
            warn(f"cannot write to {self.path.parent}, so runs cannot be resumed; see --store")


def execute(problem: Problem, job: Job) -> Run:
    """Do a job on one thread."""
    contender = job.contender
    if isinstance(contender, np.ndarray):
        unknown = {"dev": {}, "train_seconds": np.nan, "pairs_per_second": np.nan}
        return Run(contender, unknown | {"test": _figures(problem.test, contender)})
    independent = isinstance(contender, Variant) and not METHODS[contender.method].needs_torch
    with nullcontext() if independent else _global_randomness, threadpool_limits(1):
        if isinstance(contender, Variant):
            _warm_up(problem, contender)
        with _collected_warnings() as messages:
            return Run(*_timed(problem, contender, job.limit, job.seed), messages)


def _timed(
    problem: Problem, contender: Variant | Outsider, limit: int | None, seed: int
) -> tuple[Array, dict[str, Any]]:
    (train, dev, test), training, scoring = problem.splits, [], []
    figures: dict[str, Any] = {"dev": {}}

    def train_and_predict(train: Dataset, unseen: Dataset) -> Array:
        drawn, started = sample(train, limit or len(train), seed), time.perf_counter()
        predict = contender.train(drawn, dev, seed)
        training.append(time.perf_counter() - started)
        outputs = predict(unseen)
        scoring.append(time.perf_counter() - started - training[-1])
        if dev and test:
            figures["dev"] = _figures(dev, predict(dev))
        return outputs

    if test is None:
        outputs = cross_validate(train_and_predict, train, problem.held_out)
    else:
        outputs = train_and_predict(train, test)
    return outputs, figures | {
        "test": _figures(problem.test, outputs),
        "train_seconds": float(np.mean(training)),
        "pairs_per_second": len(outputs) / max(sum(scoring), 1e-9),
    }


def _figures(data: Dataset, outputs: Array) -> dict[str, float]:
    figures = measure(data, outputs)
    if "ece" in figures and np.isin(outputs, (0, 1)).all():
        figures["ece"] = np.nan  # Bare classes are not probabilities.
    return figures


def _warm_up(problem: Problem, variant: Variant) -> None:
    """Keeps compiling, importing and loading resources out of a process's first timing."""
    if (key := f"{problem.kind} {variant}") not in _warmed_up:
        _warmed_up.add(key)
        few = sample(problem.splits.train, _WARM_UP_PAIRS, seed=0)
        # Any real fault shows again in the run itself.
        with _collected_warnings(), suppress(Exception):
            variant.train(few, few, 0)(few)


@contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    """Gathers latalign's warnings, so that 16 seeds give each once."""
    messages: list[str] = []
    if threading.current_thread() is not threading.main_thread():
        # Catching is not thread-safe; a Dask worker's warnings go to its log.
        yield messages
        return
    with warnings.catch_warnings(record=True, action="always", category=LatalignWarning) as caught:
        yield messages
    messages += dict.fromkeys(str(warning.message) for warning in caught)
