"""Checks what `bench` was asked for, and lays out its runs before any training."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

import joblib

from latalign import __version__
from latalign.errors import InputError, blaming, warn
from latalign.evaluation.bench.contenders import Variant
from latalign.evaluation.bench.outsiders import Outsider
from latalign.evaluation.bench.predictions import Predictions
from latalign.evaluation.bench.problem import Problem
from latalign.evaluation.bench.runs import Job
from latalign.models.registry import model_class

Candidate: TypeAlias = Variant | Outsider | Predictions


def candidates_from(methods: Any) -> dict[str, Candidate]:
    """Each method by the name that it has in the table."""
    if isinstance(methods, Mapping):
        return {str(name): _candidate(method)[1] for name, method in methods.items()}
    candidates: dict[str, Candidate] = {}
    for name, candidate in map(_candidate, as_list(methods)):
        if candidates.setdefault(name, candidate) is not candidate:
            raise InputError(f"two methods are called '{name}'; give each a name of its own")
    return candidates


def as_list(items: Any) -> list[Any]:
    if isinstance(items, str):
        return [item.strip() for item in items.split(",") if item.strip()]
    return list(items) if isinstance(items, Iterable) and not Outsider.accepts(items) else [items]


def jobs_for(
    problems: Sequence[Problem],
    candidates: Mapping[str, Candidate],
    shared: Mapping[str, Any],
    limits: Sequence[int | None],
    seeds: int,
    store: Path,
) -> Iterator[Job]:
    """In the order of the table's rows, and then of the seeds."""
    matches = _matches(problems, candidates)
    used = {
        key for p, _, c in matches if isinstance(c, Variant) for key in c.usable(p.kind, shared)
    }
    for name in sorted(shared.keys() - used):
        raise InputError(f"none of the methods has the setting '{name}', or a sim that uses it")
    for problem, name, candidate in matches:
        # A limit that the training set does not reach means all of it.
        below = {limit for limit in limits if limit and limit < problem.training_pairs}
        sizes = [*sorted(below), *([] if below.issuperset(limits) else [None])]
        with blaming(name):
            if isinstance(candidate, Predictions):
                if len(problems) > 1:
                    raise InputError("predictions belong to one task, so name only one")
                runs = enumerate(candidate.outputs(problem.test))
                yield from (Job(problem.name, name, None, *run) for run in runs)
                continue
            identity = None
            if isinstance(candidate, Variant):
                candidate = candidate.completed(problem.kind, shared)
                identity = candidate.identity(problem.splits)
            for limit in sizes:
                random = limit is not None or candidate.random
                for seed in range(seeds if random else 1):
                    key = identity, problem.fingerprint, limit, seed, __version__
                    path = store / f"{joblib.hash(key, 'sha1')}.json.gz" if identity else None
                    yield Job(problem.name, name, limit, seed, candidate, random, path)


def _matches(
    problems: Sequence[Problem], candidates: Mapping[str, Candidate]
) -> list[tuple[Problem, str, Candidate]]:
    """Each task with each method that suits its kind. A method that suits none is an error."""
    matches, refusals = [], []
    for problem, (name, candidate) in product(problems, candidates.items()):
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


def _candidate(method: Any) -> tuple[str, Candidate]:
    if isinstance(method, str):
        return Variant.parse(method)
    if isinstance(method, Predictions):
        return method.name, method
    if isinstance(method, os.PathLike):
        return _candidate(Predictions(os.fspath(method), [method]))
    if Outsider.accepts(method):
        if hasattr(method, "model_"):
            warn("bench trains a fitted estimator again; to measure it as it is, pass predictions")
        return getattr(method, "__name__", type(method).__name__), Outsider(method)
    if isinstance(method, Iterable):
        values = method if hasattr(method, "__len__") else list(method)
        return _candidate(Predictions("predictions", [values]))
    raise InputError(
        f"cannot compare a {type(method).__name__}: a method is a name, "
        "an object with fit and predict, or predictions for the test pairs"
    )
