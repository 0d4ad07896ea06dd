"""Compares methods on tasks, over many seeds."""

import numbers
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from latalign.datasets.catalogue import load_task
from latalign.errors import InputError, LatalignError, warn
from latalign.evaluation.bench.contenders import Variant
from latalign.evaluation.bench.outsiders import Outsider
from latalign.evaluation.bench.own_problem import own_problem
from latalign.evaluation.bench.plan import Candidate, Entry, choose_metrics, make_plan
from latalign.evaluation.bench.predictions import Predictions
from latalign.evaluation.bench.problem import Problem
from latalign.evaluation.bench.results import section_of
from latalign.evaluation.bench.run_store import load_run, save_run
from latalign.evaluation.bench.runs import Run
from latalign.evaluation.bench.workers import run_all
from latalign.models.registry import DEFAULT_METHOD
from latalign.models.settings import Settings, configure
from latalign.pairs.dataset import Kind
from latalign.progress import Progress, silent
from latalign.reports.comparison import Comparison, FailedRun
from latalign.storage import PathLike, cache_dir

DEFAULT_SEEDS = 16


def bench(
    tasks: str | Iterable[str | Problem] = (),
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
    problems = [
        task if isinstance(task, Problem) else Problem.of_task(task, load_task(task))
        for task in dict.fromkeys(_listed(tasks))
    ]
    if train is not None:
        problems.append(own_problem(train, dev, test, kind))
    elif dev is not None or test is not None or kind is not None:
        raise InputError("dev, test and kind describe your own pairs, so they need train")
    if not problems:
        raise InputError("there is nothing to compare on; name a task, or give training pairs")
    if not candidates:
        raise InputError("there is no method to compare")
    if against is not None and against not in candidates:
        raise InputError(f"cannot test against '{against}'; choose from {', '.join(candidates)}")
    processes = configure(Settings(), {"n_jobs": n_jobs}, "bench").threads
    metrics = choose_metrics(problems, metric)
    limits = list(limit) if isinstance(limit, Iterable) else [limit]
    sizes = [None if size is None else _positive("limit", size) for size in limits or [None]]
    folder = cache_dir() / "bench" if store is None else Path(store)
    plan = list(make_plan(problems, candidates, settings, sizes, _positive("seeds", seeds), folder))
    reused = 0 if fresh else _recall(plan)
    _carry_out(plan, processes, scheduler, progress)

    failures = _report_trouble(plan)
    sections = []
    for problem in problems:
        if entries := [entry for entry in plan if entry.problem is problem and entry.runs]:
            sections.append(section_of(entries, metrics[problem.name], against or entries[0].name))
    return Comparison(tuple(sections), failures, reused)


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
    if isinstance(method, Candidate):
        return "", method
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


def _recall(plan: Sequence[Entry]) -> int:
    """Fill in the stored runs, and count them."""
    for entry in plan:
        entry.runs |= {j.seed: run for j in entry.jobs if j.path and (run := load_run(j.path))}
    return sum(len(entry.runs) for entry in plan if entry.jobs)


def _carry_out(
    plan: Sequence[Entry], processes: int, scheduler: str | None, progress: Progress
) -> None:
    pending = [(entry, job) for entry in plan for job in entry.jobs if job.seed not in entry.runs]
    # A task at a time keeps its encoded texts in the cache; a seed at a time leaves an interrupted
    # bench with about as many runs of every method.
    order = [entry.problem for entry in plan]
    pending.sort(key=lambda item: (order.index(item[0].problem), item[1].seed))
    total = sum(len(entry.jobs) for entry in plan)
    progress("runs", total - len(pending), total)
    work = [(entry.problem, job) for entry, job in pending]
    with closing(run_all(work, processes, scheduler)) as outcomes:
        for done, (index, outcome) in enumerate(outcomes, total - len(pending) + 1):
            entry, job = pending[index]
            if isinstance(outcome, Run):
                entry.runs[job.seed] = outcome
                if job.path:
                    save_run(job.path, outcome)
            else:
                entry.failures[job.seed] = outcome
            progress("runs", done, total)


def _report_trouble(plan: Sequence[Entry]) -> tuple[FailedRun, ...]:
    """Pass on the runs' warnings and failures, each once. With no finished run, raise."""
    messages, failed = [], []
    for entry in plan:
        limit = "" if entry.limit is None else f" with {entry.limit:,} pairs"
        whose = f"{entry.name} on {entry.problem.name}{limit}"
        messages += [f"{whose}: {text}" for run in entry.runs.values() for text in run.warnings]
        seeds_by_cause = defaultdict(list)
        for seed, error in sorted(entry.failures.items()):
            if not any(other.runs for other in plan):
                kind = InputError if isinstance(error, InputError) else LatalignError
                raise kind(f"no run finished. {whose}: {error}")
            seeds_by_cause[str(error)].append(str(seed))
            failed.append(FailedRun(entry.problem.name, entry.name, entry.limit, seed, str(error)))
        for cause, seeds in seeds_by_cause.items():
            messages.append(f"{whose} failed (seed {', '.join(seeds)}): {cause}")
    for message in dict.fromkeys(messages):
        warn(message)
    return tuple(failed)
