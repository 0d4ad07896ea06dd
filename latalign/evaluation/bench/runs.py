"""One run: a contender trained with one seed, and its outputs on the dev and test pairs."""

import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.errors import InputError, LatalignError, LatalignWarning
from latalign.evaluation.bench.contenders import Variant
from latalign.evaluation.bench.outsiders import Outsider
from latalign.evaluation.bench.problem import Problem
from latalign.metrics.figures import summarize
from latalign.models.registry import METHODS
from latalign.pairs.splits import sample

_WARM_UP_PAIRS = 32

_warmed_up: set[str] = set()
# Torch, and perhaps an outside estimator, draws from one random generator a process.
_global_randomness = threading.Lock()


class Job(NamedTuple):
    contender: Variant | Outsider
    limit: int | None
    seed: int


@dataclass(frozen=True)
class Run:
    test: Array
    dev: Array | None = None
    train_seconds: float = np.nan
    pairs_per_second: float = np.nan
    warnings: tuple[str, ...] = ()


class Failure(NamedTuple):
    message: str
    bad_input: bool = False

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, LatalignError):
            return cls(str(error), isinstance(error, InputError))
        return cls(f"{type(error).__name__}: {error}")


def execute(problem: Problem, job: Job) -> Run | Failure:
    """Do a job on one thread. What goes wrong is returned, so that the other jobs go on."""
    from threadpoolctl import threadpool_limits

    contender = job.contender
    independent = isinstance(contender, Variant) and not METHODS[contender.method].needs_torch
    try:
        with nullcontext() if independent else _global_randomness, threadpool_limits(1):
            with _collected_warnings():
                _warm_up(problem, contender)
            return _run(problem, job)
    except Exception as error:
        return Failure.of(error)


def _run(problem: Problem, job: Job) -> Run:
    dev = problem.splits.dev
    parts, places, training, scoring = [], [], [], 0.0
    with _collected_warnings() as messages:
        for train, test, rows in problem.rounds():
            drawn = train if job.limit is None else sample(train, job.limit, job.seed)
            started = time.perf_counter()
            predict = job.contender.train(drawn, dev, job.seed)
            trained = time.perf_counter()
            parts.append(predict(test))
            scoring += time.perf_counter() - trained
            training.append(trained - started)
            places.append(rows)
        outputs = np.concatenate(parts)[np.argsort(np.concatenate(places))]
        # Outputs that cannot be measured must fail this run, not the final table.
        summarize(problem.test, outputs)
        dev_outputs = None
        if dev is not None and not problem.cross_validated:
            summarize(dev, dev_outputs := predict(dev))
    speed = len(outputs) / max(scoring, 1e-9)
    return Run(outputs, dev_outputs, float(np.mean(training)), speed, tuple(messages))


def _warm_up(problem: Problem, contender: Variant | Outsider) -> None:
    """Keeps compiling, importing and loading resources out of a process's first timing."""
    key = f"{problem.kind} {contender}" if isinstance(contender, Variant) else None
    if key is not None and key not in _warmed_up:
        _warmed_up.add(key)
        few = sample(problem.splits.train, _WARM_UP_PAIRS, seed=0)
        # Any real fault shows again in the run itself.
        with suppress(Exception):
            contender.train(few, few, 0)(few)


@contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    """Gathers latalign's warnings, so that 16 seeds give each once."""
    messages: list[str] = []
    if threading.current_thread() is not threading.main_thread():
        # Catching is not thread-safe; a Dask worker's warnings go to its log.
        yield messages
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", LatalignWarning)
        yield messages
    messages += dict.fromkeys(str(warning.message) for warning in caught)
