"""Checks what `bench` was asked for, and lays out its rows and runs before any training."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from latalign.errors import InputError, LatalignError, blaming, warn
from latalign.evaluation.bench.contenders import Variant
from latalign.evaluation.bench.outsiders import Outsider
from latalign.evaluation.bench.predictions import Predictions
from latalign.evaluation.bench.problem import Problem
from latalign.evaluation.bench.run_store import run_path
from latalign.evaluation.bench.runs import Job, Run, measured
from latalign.metrics.figures import MAIN_METRIC, summarize
from latalign.models.registry import model_class

Candidate: TypeAlias = Variant | Outsider | Predictions


@dataclass(eq=False)
class Entry:
    """One method on one task with one amount of training data. Its runs go by their seed."""

    problem: Problem
    name: str
    limit: int | None = None
    random: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    runs: dict[int, Run] = field(default_factory=dict)
    failures: dict[int, LatalignError] = field(default_factory=dict)


def make_plan(
    problems: Sequence[Problem],
    candidates: Mapping[str, Candidate],
    shared: Mapping[str, Any],
    limits: Sequence[int | None],
    seeds: int,
    store: Path,
) -> Iterator[Entry]:
    matches = _matches(problems, candidates)
    _check_shared(shared, [(p, c) for p, _, c in matches if isinstance(c, Variant)])
    for problem, name, candidate in matches:
        with blaming(name):
            if isinstance(candidate, Predictions):
                if len(problems) > 1:
                    raise InputError("predictions belong to one task, so name only one")
                runs = (measured(problem, outputs) for outputs in candidate.outputs(problem.test))
                yield Entry(problem, name, runs=dict(enumerate(runs)))
                continue
            # A user's own code cannot be identified, so its runs are not stored.
            identity, settings = None, {}
            if isinstance(candidate, Variant):
                candidate = candidate.completed(problem.kind, shared)
                for data in filter(None, problem.splits):
                    candidate.check(data)
                identity = candidate.identity(problem.kind) | {"data": problem.fingerprint}
                settings = dict(candidate.settings)
            for limit in _distinct_limits(limits, problem):
                entry = Entry(problem, name, limit, limit is not None or candidate.random, settings)
                for seed in range(seeds if entry.random else 1):
                    path = identity and run_path(store, identity | {"limit": limit, "seed": seed})
                    entry.jobs.append(Job(candidate, limit, seed, path or None))
                yield entry


def choose_metrics(problems: Sequence[Problem], wanted: str | None) -> dict[str, str]:
    """The figure to test on each task: the wanted one where the task has it."""
    chosen, known = {}, []
    for problem in problems:
        known += (names := _metric_names(problem))
        preferred = wanted, problem.usual_metric, MAIN_METRIC[problem.kind]
        chosen[problem.name] = next(name for name in preferred if name and name in names)
    if wanted is not None and wanted not in known:
        listed = ", ".join(dict.fromkeys(known))
        raise InputError(f"there is no metric '{wanted}' here; choose from {listed}")
    return chosen


def _metric_names(problem: Problem) -> list[str]:
    data = problem.test
    if problem.kind == "alignment":
        blank = np.fromiter((set() for _ in range(len(data))), dtype=object)
    else:
        blank = np.zeros(
            (len(data), len(data.target.classes)) if data.target.classes else len(data)
        )
    return [name for name in summarize(data, blank) if name not in ("queries", "all_queries")]


def _matches(
    problems: Sequence[Problem], candidates: Mapping[str, Candidate]
) -> list[tuple[Problem, str, Candidate]]:
    """Each task with each method that suits its kind. A method that suits none is an error."""
    matches, refusals = [], []
    for problem in problems:
        for name, candidate in candidates.items():
            try:
                if isinstance(candidate, Variant):
                    model_class(candidate.method, problem.kind)
                matches.append((problem, name, candidate))
            except InputError as error:
                refusals.append((problem, name, error))
    for problem, name, refusal in refusals:
        if all(name != other for _, other, _ in matches):
            raise refusal
        warn(f"{name} is left out on {problem.name}: {refusal}")
    return matches


def _check_shared(shared: Mapping[str, Any], matches: Sequence[tuple[Problem, Variant]]) -> None:
    names = {name for problem, variant in matches for name in variant.setting_names(problem.kind)}
    used = {name for problem, variant in matches for name in variant.usable(problem.kind, shared)}
    for name in sorted(shared.keys() - names):
        known = f"; they have {', '.join(sorted(names))}" if names else ""
        raise InputError(f"none of the methods has the setting '{name}'{known}")
    for name in sorted(shared.keys() - used):
        raise InputError(f"{name} is given, but no method's sim uses it")


def _distinct_limits(limits: Sequence[int | None], problem: Problem) -> list[int | None]:
    """From the smallest. One that the training set does not reach means all of it."""
    below = {limit for limit in limits if limit is not None and limit < problem.training_pairs}
    return [*sorted(below), *([] if below.issuperset(limits) else [None])]
