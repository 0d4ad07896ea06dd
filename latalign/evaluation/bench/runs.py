"""One run: a contender trained with one seed, and its figures on the dev and test pairs."""

import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.errors import LatalignError, LatalignWarning
from latalign.evaluation.bench.contenders import Variant
from latalign.evaluation.bench.outsiders import Outsider
from latalign.evaluation.bench.problem import Problem
from latalign.metrics.figures import measure
from latalign.models.registry import METHODS
from latalign.pairs.dataset import Dataset
from latalign.pairs.splits import sample

_WARM_UP_PAIRS = 32

_warmed_up: set[str] = set()
# Torch, and perhaps an outside estimator, draws from one random generator a process.
_global_randomness = threading.Lock()


class Job(NamedTuple):
    contender: Variant | Outsider
    limit: int | None
    seed: int
    path: Path | None
    """Where its run is stored, if it can be."""


class Run(NamedTuple):
    outputs: Array
    """On the test pairs."""
    figures: dict[str, Any]
    """`dev`, `test`, `train_seconds` and `pairs_per_second`."""
    warnings: Sequence[str] = ()


def measured(problem: Problem, outputs: Array) -> Run:
    """A run of which only the outputs on the test pairs are known."""
    unknown = {"train_seconds": np.nan, "pairs_per_second": np.nan}
    return Run(outputs, {"dev": {}, "test": _figures(problem.test, outputs)} | unknown)


def as_failure(error: BaseException) -> LatalignError:
    if isinstance(error, LatalignError):
        return error
    return LatalignError(f"{type(error).__name__}: {error}")


def execute(problem: Problem, job: Job) -> Run | LatalignError:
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
        return as_failure(error)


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
        run = measured(problem, np.concatenate(parts)[np.argsort(np.concatenate(places))])
        if dev is not None and not problem.cross_validated:
            run.figures["dev"] = _figures(dev, predict(dev))
    run.figures["train_seconds"] = float(np.mean(training))
    run.figures["pairs_per_second"] = len(run.outputs) / max(scoring, 1e-9)
    return run._replace(warnings=messages)


def _figures(data: Dataset, outputs: Array) -> dict[str, float]:
    figures = measure(data, outputs)
    if "ece" in figures and np.isin(outputs, (0, 1)).all():
        figures["ece"] = np.nan  # Bare classes are not probabilities.
    return figures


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
