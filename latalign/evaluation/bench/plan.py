"""Checks what `bench` was asked for, and lays out its rows and runs before any training."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from latalign.errors import InputError, blaming, warn
from latalign.evaluation.bench.contenders import Variant
from latalign.evaluation.bench.outsiders import Outsider
from latalign.evaluation.bench.predictions import Predictions
from latalign.evaluation.bench.problem import Problem
from latalign.evaluation.bench.results import Entry
from latalign.evaluation.bench.run_store import run_key
from latalign.evaluation.bench.runs import Job, Run
from latalign.metrics.figures import MAIN_METRIC, summarize
from latalign.models.registry import model_class

Candidate: TypeAlias = Variant | Outsider | Predictions


class Planned(NamedTuple):
    entry: Entry
    job: Job
    key: str | None
    """Where the run is stored. None if a user's code takes part, which cannot be identified."""


@dataclass
class Plan:
    entries: list[Entry] = field(default_factory=list)
    runs: list[Planned] = field(default_factory=list)


def make_plan(
    problems: Sequence[Problem],
    candidates: Mapping[str, Candidate],
    shared: Mapping[str, Any],
    limits: Sequence[int | None],
    seeds: int,
) -> Plan:
    matches = list(_matches(problems, candidates))
    _check_shared(shared, matches)
    plan = Plan()
    for problem, name, candidate in matches:
        with blaming(name):
            if isinstance(candidate, Predictions):
                if len(problems) > 1:
                    raise InputError("predictions belong to one task, so name only one")
                runs = dict(enumerate(map(Run, candidate.outputs(problem.test))))
                plan.entries.append(Entry(problem, name, None, random=False, runs=runs))
                continue
            identity = None
            if isinstance(candidate, Variant):
                candidate = candidate.completed(problem.kind, shared)
                for data in filter(None, problem.splits):
                    candidate.check(data)
                identity = candidate.identity(problem.kind)
            for limit in _distinct_limits(limits, problem):
                entry = Entry(problem, name, limit, random=limit is not None or candidate.random)
                entry.settings = candidate.settings if isinstance(candidate, Variant) else {}
                plan.entries.append(entry)
                for seed in range(seeds if entry.random else 1):
                    key = identity and run_key(
                        data=problem.fingerprint, limit=limit, seed=seed, **identity
                    )
                    plan.runs.append(Planned(entry, Job(candidate, limit, seed), key or None))
    # A task at a time keeps its encoded texts in the cache; a seed at a time leaves an interrupted
    # bench with about as many runs of every method.
    order = [problem.name for problem in problems]
    plan.runs.sort(key=lambda planned: (order.index(planned.entry.problem.name), planned.job.seed))
    return plan


def choose_metrics(problems: Sequence[Problem], wanted: str | None) -> dict[str, str]:
    """The figure to test on each task: the wanted one where the task has it."""
    available = {problem.name: _metric_names(problem) for problem in problems}
    known = list(dict.fromkeys(name for names in available.values() for name in names))
    if wanted is not None and wanted not in known:
        raise InputError(f"there is no metric '{wanted}' here; choose from {', '.join(known)}")
    return {
        problem.name: next(
            name
            for name in (wanted, problem.usual_metric, MAIN_METRIC[problem.kind])
            if name in available[problem.name] and name is not None
        )
        for problem in problems
    }


def _metric_names(problem: Problem) -> list[str]:
    data = problem.test
    if problem.kind == "alignment":
        blank = np.fromiter((set() for _ in range(len(data))), dtype=object)
    elif problem.kind == "classification":
        blank = np.zeros((len(data), len(data.target.classes)))
    else:
        blank = np.zeros(len(data))
    return [name for name in summarize(data, blank) if name not in ("queries", "all_queries")]


def _matches(
    problems: Sequence[Problem], candidates: Mapping[str, Candidate]
) -> Iterator[tuple[Problem, str, Candidate]]:
    """Each task with each method that suits its kind. A method that suits none is an error."""
    refusals: dict[tuple[str, str], InputError] = {}
    for name, candidate in candidates.items():
        if not isinstance(candidate, Variant):
            continue
        for problem in problems:
            try:
                model_class(candidate.method, problem.kind)
            except InputError as error:
                refusals[problem.name, name] = error
        if all((problem.name, name) in refusals for problem in problems):
            raise refusals[problems[0].name, name]
    for problem in problems:
        for name, candidate in candidates.items():
            if (problem.name, name) in refusals:
                warn(f"{name} is left out on {problem.name}: {refusals[problem.name, name]}")
            else:
                yield problem, name, candidate


def _check_shared(
    shared: Mapping[str, Any], matches: Iterable[tuple[Problem, str, Candidate]]
) -> None:
    names: set[str] = set()
    used: set[str] = set()
    for problem, _, candidate in matches:
        if isinstance(candidate, Variant):
            names |= candidate.setting_names(problem.kind)
            used.update(candidate.usable(problem.kind, shared))
    for name in sorted(shared.keys() - names):
        known = f"; they have {', '.join(sorted(names))}" if names else ""
        raise InputError(f"none of the methods has the setting '{name}'{known}")
    for name in sorted(shared.keys() - used):
        raise InputError(f"{name} is given, but no method's sim uses it")


def _distinct_limits(limits: Sequence[int | None], problem: Problem) -> list[int | None]:
    """From the smallest. One that the training set does not reach means all of it."""
    below = {limit for limit in limits if limit is not None and limit < problem.training_pairs}
    return [*sorted(below), *([] if below.issuperset(limits) else [None])]
