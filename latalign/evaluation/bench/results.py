"""From runs to figures: the means, intervals and tests of one row of a comparison."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from latalign.evaluation.bench.problem import Problem
from latalign.evaluation.bench.runs import Job, Run
from latalign.evaluation.bench.significance import Difference, gather, paired_test
from latalign.metrics.statistics import mean_interval, pearson

_FEWEST_RUNS_TO_CORRELATE = 3


@dataclass(frozen=True)
class Result:
    """One row of a comparison. Intervals are 95% half-widths; NaN stands for unknown."""

    task: str
    method: str
    limit: int | None
    """The number of training pairs drawn; None for all of them."""
    metric: str
    """The figure that `dev_test_correlation` and the difference are about."""
    test: Mapping[str, float]
    test_interval: Mapping[str, float]
    dev: Mapping[str, float]
    dev_interval: Mapping[str, float]
    dev_test_correlation: float
    train_seconds: float
    pairs_per_second: float
    published: Mapping[str, float]
    runs: tuple[Mapping[str, Any], ...] = field(repr=False)
    """For each seed: `seed`, `dev`, `test`, `train_seconds` and `pairs_per_second`."""
    settings: Mapping[str, str]
    """Those that were given, for this method or for all."""
    against: str
    difference: float
    difference_interval: float
    p_value: float


@dataclass(frozen=True)
class Section:
    """The rows of one task."""

    problem: Problem
    metric: str
    seed_spread_unknown: bool
    """Whether a method with randomness has only one run."""
    results: tuple[Result, ...]


def section_of(problem: Problem, runs: Mapping[Job, Run], metric: str, against: str) -> Section:
    """From one task's runs, in the order of their rows and seeds.

    A row is tested against the row of `against` with the same limit, or else its only row.
    """
    rows: dict[tuple[str, int | None], dict[Job, Run]] = {}
    for job, run in runs.items():
        rows.setdefault((job.method, job.limit), {})[job] = run
    evidence = {
        key: gather(problem.test, metric, [run.outputs for run in row.values()])
        for key, row in rows.items()
        if len(rows) > 1
    }
    rivals = {limit: found for (method, limit), found in evidence.items() if method == against}
    results = []
    for (method, limit), row in rows.items():
        rival = rivals.get(limit) or (rivals.get(None) if len(rivals) == 1 else None)
        lead = Difference(math.nan, math.nan, math.nan)
        if rival is not None and method != against:
            lead = paired_test(evidence[method, limit], rival)
        results.append(_result_of(problem, row, metric, against, lead))
    spread_unknown = any(job.random and len(rows[job.method, job.limit]) == 1 for job in runs)
    return Section(problem, metric, spread_unknown, tuple(results))


def figure_in(figures: Mapping[str, float], metric: str) -> float:
    """NaN if it is absent. Pairs of one genre have no mean over genres but the plain figure."""
    return figures.get(metric, figures.get(metric.partition("_genre_")[0], math.nan))


def _result_of(
    problem: Problem, row: dict[Job, Run], metric: str, against: str, lead: Difference
) -> Result:
    first, runs = next(iter(row)), [{"seed": job.seed, **run.figures} for job, run in row.items()]
    test, test_interval = _means([run["test"] for run in runs])
    dev, dev_interval = _means([run["dev"] for run in runs])
    published = (found for found in problem.published if found.system == first.method)
    return Result(
        task=problem.name,
        method=first.method,
        limit=first.limit,
        metric=metric,
        test=test,
        test_interval=test_interval,
        dev=dev,
        dev_interval=dev_interval,
        dev_test_correlation=_correlation(runs, metric),
        train_seconds=float(np.median([run["train_seconds"] for run in runs])),
        pairs_per_second=float(np.median([run["pairs_per_second"] for run in runs])),
        published=next((found.figures for found in published if first.limit is None), {}),
        runs=tuple(runs),
        settings={k: _shown(v) for k, v in getattr(first.contender, "settings", {}).items()},
        against=against,
        difference=lead.value,
        difference_interval=lead.interval,
        p_value=lead.p_value,
    )


def _shown(value: object) -> str:
    """A path by its last part, as a table may be published."""
    if isinstance(value, Mapping | list | tuple):
        return ",".join(map(str, value))
    return path.name if (path := Path(str(value))).is_absolute() else str(value)


def _means(runs: list[dict[str, float]]) -> tuple[dict[str, float], dict[str, float]]:
    found = {name: mean_interval([run[name] for run in runs]) for name in runs[0]}
    means = {name: mean for name, (mean, _) in found.items()}
    return means, {name: interval for name, (_, interval) in found.items()}


def _correlation(runs: list[dict[str, Any]], metric: str) -> float:
    dev, test = (
        np.array([figure_in(run[part], metric) for run in runs]) for part in ("dev", "test")
    )
    varies = len(runs) >= _FEWEST_RUNS_TO_CORRELATE and np.ptp(dev) > 0 and np.ptp(test) > 0
    return pearson(dev, test) if varies else math.nan
