"""Compares methods on tasks, over many seeds."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import groupby
from typing import Any

from latalign.datasets.catalogue import load_task
from latalign.errors import InputError, LatalignError, warn
from latalign.evaluation.bench.contenders import Variant
from latalign.evaluation.bench.outsiders import Outsider
from latalign.evaluation.bench.own_problem import own_problem
from latalign.evaluation.bench.plan import Candidate, Plan, Planned, choose_metrics, make_plan
from latalign.evaluation.bench.predictions import Predictions
from latalign.evaluation.bench.problem import Problem
from latalign.evaluation.bench.results import Entry, section_of
from latalign.evaluation.bench.run_store import RunStore
from latalign.evaluation.bench.runs import Failure
from latalign.evaluation.bench.workers import run_all
from latalign.models.registry import DEFAULT_METHOD
from latalign.models.settings import Settings, configure
from latalign.pairs.dataset import Kind
from latalign.progress import Progress, silent
from latalign.reports.comparison import Comparison, FailedRun
from latalign.storage import PathLike

DEFAULT_SEEDS = 16


def bench(
    tasks: str | Iterable[str] = (),
    methods: Any = DEFAULT_METHOD,
    *,
    train: Any = None,
    dev: Any = None,
    test: Any = None,
    kind: Kind | None = None,
    seeds: int = DEFAULT_SEEDS,
    limit: int | Iterable[int | None] | None = None,
    against: str | None = None,
    metric: str | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    store: PathLike | None = None,
    fresh: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> Comparison:
    """Run every method on every task with every seed, and compare the results.

        bench("sick-sts", ["linear", "linear:sim=ppdb", "bm25"], seeds=5)
        bench(train=(pairs, scores), methods={"ours": "linear", "theirs": estimator})

    Args:
        tasks: The names of public tasks.
        methods: A list, or a dict by name, of method names, objects with `fit` and `predict`,
            functions from a seed to such an object, and predictions for the test pairs (an array,
            or a `Path`).
        train, dev, test: Files, or (pairs, labels) with query ids as an optional third. Without
            `test` the figures are cross-validated.
        kind: What those labels are, if it should not be inferred.
        seeds: How many runs of each method that has randomness.
        limit: The training sizes of a learning curve, None standing for all pairs.
        against, metric: The method that each is tested against, by default the first, and the
            figure that is compared, by default the task's main one.
        n_jobs, scheduler: How many processes to run, or the address of a Dask cluster.
        store, fresh: Finished runs are kept in `store`, and reused unless `fresh`.
        progress: Is called with a description, the work done and the work in all.
        **settings: Settings for the methods that have them.
    """
    candidates = candidates_from(methods)
    problems = [Problem.of_task(name, load_task(name)) for name in dict.fromkeys(_listed(tasks))]
    if train is not None:
        problems.append(own_problem(train, dev, test, kind))
    elif dev is not None or test is not None or kind is not None:
        raise InputError("dev, test and kind describe your own pairs, so they need train")
    return compare(
        problems,
        candidates,
        settings,
        seeds=seeds,
        limits=list(limit) if isinstance(limit, Iterable) else [limit],
        against=against,
        metric=metric,
        n_jobs=n_jobs,
        scheduler=scheduler,
        store=RunStore(store, fresh),
        progress=progress,
    )


def compare(
    problems: Sequence[Problem],
    candidates: Mapping[str, Candidate],
    settings: Mapping[str, Any],
    *,
    seeds: int,
    limits: Sequence[int | None],
    against: str | None,
    metric: str | None,
    n_jobs: int | None,
    scheduler: str | None,
    store: RunStore,
    progress: Progress,
) -> Comparison:
    """`bench`, once the data and the methods have been read."""
    if not problems:
        raise InputError("there is nothing to compare on; name a task, or give training pairs")
    if not candidates:
        raise InputError("there is no method to compare")
    if against is not None and against not in candidates:
        raise InputError(f"cannot test against '{against}'; choose from {', '.join(candidates)}")
    processes = configure(Settings(), {"n_jobs": n_jobs}, "bench").threads
    metrics = choose_metrics(problems, metric)
    sizes = [None if size is None else _positive("limit", size) for size in limits or [None]]
    plan = make_plan(problems, candidates, settings, sizes, _positive("seeds", seeds))
    _carry_out(plan, store, processes, scheduler, progress)

    failures = _report_trouble(plan.entries)
    sections = []
    finished = (entry for entry in plan.entries if entry.runs)
    for task, group in groupby(finished, key=lambda entry: entry.problem.name):
        entries = list(group)
        sections.append(section_of(entries, metrics[task], against or entries[0].name))
    return Comparison(tuple(sections), failures)


def candidates_from(methods: Any) -> dict[str, Candidate]:
    """Each method by the name that it has in the table."""
    if isinstance(methods, Mapping):
        return {str(name): _candidate(method)[1] for name, method in methods.items()}
    candidates: dict[str, Candidate] = {}
    for method in _listed(methods):
        name, candidate = _candidate(method)
        if name in candidates:
            raise InputError(f"two methods are called '{name}'; give each a name of its own")
        candidates[name] = candidate
    return candidates


def _candidate(method: Any) -> tuple[str, Candidate]:
    if isinstance(method, str):
        return Variant.parse(method)
    if isinstance(method, os.PathLike):
        return os.fspath(method), Predictions([method])
    if Outsider.accepts(method):
        if hasattr(method, "model_"):
            warn("bench trains a fitted estimator again; to measure it as it is, pass predictions")
        return getattr(method, "__name__", type(method).__name__), Outsider(method)
    if isinstance(method, Iterable):
        return "predictions", Predictions([method if hasattr(method, "__len__") else list(method)])
    raise InputError(
        f"cannot compare a {type(method).__name__}: a method is a name, "
        "an object with fit and predict, or predictions for the test pairs"
    )


def _listed(items: Any) -> list[Any]:
    if isinstance(items, str):
        return [item.strip() for item in items.split(",") if item.strip()]
    return list(items) if isinstance(items, Iterable) and not Outsider.accepts(items) else [items]


def _positive(name: str, value: object) -> int:
    if not isinstance(value, numbers.Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number from 1, not {value!r}")
    return int(value)


def _carry_out(
    plan: Plan, store: RunStore, processes: int, scheduler: str | None, progress: Progress
) -> None:
    pending: list[Planned] = []
    for planned in plan.runs:
        if planned.key is not None and (run := store.get(planned.key)) is not None:
            planned.entry.runs[planned.job.seed] = run
        else:
            pending.append(planned)
    done = len(plan.runs) - len(pending)
    progress("runs", done, len(plan.runs))
    jobs = [(planned.entry.problem, planned.job) for planned in pending]
    with closing(run_all(jobs, processes, scheduler)) as outcomes:
        for index, outcome in outcomes:
            entry, job, key = pending[index]
            if isinstance(outcome, Failure):
                entry.failures[job.seed] = outcome
            else:
                entry.runs[job.seed] = outcome
                if key is not None:
                    store.put(key, outcome)
            done += 1
            progress("runs", done, len(plan.runs))


def _report_trouble(entries: Sequence[Entry]) -> tuple[FailedRun, ...]:
    """Pass on the runs' warnings and failures, each once. With no finished run, raise."""
    messages = []
    for entry in entries:
        limit = "" if entry.limit is None else f" with {entry.limit:,} pairs"
        whose = f"{entry.name} on {entry.problem.name}{limit}"
        messages += [f"{whose}: {text}" for run in entry.runs.values() for text in run.warnings]
        for failure in dict.fromkeys(entry.failures.values()):
            if not any(other.runs for other in entries):
                error = InputError if failure.bad_input else LatalignError
                raise error(f"no run finished. {whose}: {failure.message}")
            seeds = sorted(seed for seed, other in entry.failures.items() if other == failure)
            messages.append(
                f"{whose} failed (seed {', '.join(map(str, seeds))}): {failure.message}"
            )
    for message in dict.fromkeys(messages):
        warn(message)
    return tuple(
        FailedRun(entry.problem.name, entry.name, entry.limit, seed, failure.message)
        for entry in entries
        for seed, failure in sorted(entry.failures.items())
    )
