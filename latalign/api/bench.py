"""Compares methods on tasks, over many seeds."""

import numbers
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from latalign.datasets.catalogue import load_task
from latalign.errors import InputError, LatalignError, warn
from latalign.evaluation.bench.plan import as_list, candidates_from, jobs_for
from latalign.evaluation.bench.problem import Problem, own_splits
from latalign.evaluation.bench.results import section_of
from latalign.evaluation.bench.runs import Job, Run
from latalign.evaluation.bench.workers import run_all
from latalign.models.registry import DEFAULT_METHOD
from latalign.models.settings import Settings, configure
from latalign.pairs.dataset import Kind
from latalign.progress import Progress, silent
from latalign.reports.comparison import Comparison, FailedRun
from latalign.storage import PathLike, cache_dir


def bench(
    tasks: str | Iterable[str | Problem] = (),
    methods: Any = DEFAULT_METHOD,
    *,
    train: Any = None,
    dev: Any = None,
    test: Any = None,
    kind: Kind | None = None,
    seeds: int = 16,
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
        for task in dict.fromkeys(as_list(tasks))
    ]
    if train is not None:
        problems.append(Problem.of_own(train, own_splits(train, dev, test, kind)))
    elif dev is not None or test is not None or kind is not None:
        raise InputError("dev, test and kind describe your own pairs, so they need train")
    if not (problems and candidates):
        raise InputError("there is nothing to compare; give a method, and a task or training pairs")
    if against is not None and against not in candidates:
        raise InputError(f"cannot test against '{against}'; choose from {', '.join(candidates)}")
    metrics = dict.fromkeys(name for problem in problems for name in problem.metrics)
    if metric is not None and metric not in metrics:
        raise InputError(f"there is no metric '{metric}' here; choose from {', '.join(metrics)}")
    processes = configure(Settings(), {"n_jobs": n_jobs}, "bench").threads
    limits = [None if n is None else _positive("limit", n) for n in as_list(limit) or [None]]
    folder = cache_dir() / "bench" if store is None else Path(store)
    jobs = list(jobs_for(problems, candidates, settings, limits, _positive("seeds", seeds), folder))

    outcomes: dict[Job, Run | LatalignError]
    outcomes = {job: run for job in jobs if not fresh and (run := job.stored())}
    reused, by_name = len(outcomes), {problem.name: problem for problem in problems}
    # A task at a time keeps its encoded texts in the cache; a seed at a time leaves an interrupted
    # bench with about as many runs of every method.
    pending = [job for job in jobs if job not in outcomes]
    pending.sort(key=lambda job: (list(by_name).index(job.task), job.seed))
    progress("runs", reused, len(jobs))
    with closing(run_all(by_name, pending, processes, scheduler)) as finished:
        for job, outcome in finished:
            outcomes[job] = outcome
            if isinstance(outcome, Run):
                job.store(outcome)
            progress("runs", len(outcomes), len(jobs))

    runs, failures = _sorted_out({job: outcomes[job] for job in jobs})
    sections = []
    for problem in problems:
        if own := {job: run for job, run in runs.items() if job.task == problem.name}:
            tested = metric if metric and metric in problem.metrics else problem.metrics[0]
            sections.append(section_of(problem, own, tested, against or next(iter(own)).method))
    return Comparison(tuple(sections), failures, reused)


def _positive(name: str, value: object) -> int:
    if not isinstance(value, numbers.Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number from 1, not {value!r}")
    return int(value)


def _sorted_out(
    outcomes: dict[Job, Run | LatalignError],
) -> tuple[dict[Job, Run], tuple[FailedRun, ...]]:
    """The runs and the failures. Each warning and cause is passed on once; with no run, raise."""
    runs = {job: outcome for job, outcome in outcomes.items() if isinstance(outcome, Run)}
    failures, messages, seeds = [], [], defaultdict(list)
    for job, outcome in outcomes.items():
        whose = f"{job.method} on {job.task}" + (f" with {job.limit:,} pairs" if job.limit else "")
        if isinstance(outcome, Run):
            messages += [f"{whose}: {text}" for text in outcome.warnings]
        elif runs:
            failures.append(FailedRun(job.task, job.method, job.limit, job.seed, str(outcome)))
            seeds[whose, str(outcome)].append(str(job.seed))
        else:
            kind = InputError if isinstance(outcome, InputError) else LatalignError
            raise kind(f"no run finished. {whose}: {outcome}")
    messages += [f"{who} failed (seed {', '.join(n)}): {why}" for (who, why), n in seeds.items()]
    for message in dict.fromkeys(messages):
        warn(message)
    return runs, tuple(failures)
