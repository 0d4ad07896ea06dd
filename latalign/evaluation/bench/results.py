"""From runs to figures: the means, intervals and tests of one row of a comparison."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from latalign.arrays import Array
from latalign.datasets.task import Published
from latalign.evaluation.bench.problem import Problem
from latalign.evaluation.bench.runs import Failure, Run
from latalign.evaluation.bench.significance import gather, paired_test
from latalign.metrics.figures import measure
from latalign.metrics.statistics import mean_interval, pearson
from latalign.pairs.dataset import Dataset, Kind

_FEWEST_RUNS_TO_CORRELATE = 3


@dataclass(eq=False)
class Entry:
    """The runs of one method on one task with one amount of training data, by seed."""

    problem: Problem
    name: str
    limit: int | None
    random: bool
    runs: dict[int, Run] = field(default_factory=dict)
    failures: dict[int, Failure] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)

    def outputs(self) -> list[Array]:
        return [self.runs[seed].test for seed in sorted(self.runs)]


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
    settings: Mapping[str, str] = field(default_factory=dict)
    """Those that were given, for this method or for all."""
    against: str | None = None
    difference: float = math.nan
    difference_interval: float = math.nan
    p_value: float = math.nan


@dataclass(frozen=True)
class Section:
    """The rows of one task."""

    task: str
    kind: Kind
    metric: str
    training_pairs: int
    test_pairs: int
    cross_validated: bool
    caveat: str | None
    published: tuple[Published, ...]
    seed_spread_unknown: bool
    """Whether a method with randomness has only one run."""
    results: tuple[Result, ...]


def section_of(entries: Sequence[Entry], metric: str, against: str) -> Section:
    """From one task's entries, each of which has a run.

    A row is tested against the row of `against` with the same limit, or else its only row.
    """
    problem = entries[0].problem
    rivals = {entry.limit: entry for entry in entries if entry.name == against}
    evidence = cache(lambda entry: gather(problem.test, metric, entry.outputs()))
    results = []
    for entry in entries:
        result = replace(_result_of(entry, metric), against=against)
        rival = rivals.get(entry.limit) or (rivals.get(None) if len(rivals) == 1 else None)
        if rival is not None and entry.name != against:
            value, interval, p_value = paired_test(evidence(entry), evidence(rival))
            result = replace(
                result, difference=value, difference_interval=interval, p_value=p_value
            )
        results.append(result)
    return Section(
        task=problem.name,
        kind=problem.kind,
        metric=metric,
        training_pairs=problem.training_pairs,
        test_pairs=len(problem.test),
        cross_validated=problem.cross_validated,
        caveat=problem.caveat,
        published=problem.published,
        seed_spread_unknown=any(entry.random and len(entry.runs) == 1 for entry in entries),
        results=tuple(results),
    )


def figure_in(figures: Mapping[str, float], metric: str) -> float:
    """NaN if it is absent. Pairs of one genre have no mean over genres but the plain figure."""
    return figures.get(metric, figures.get(metric.partition("_genre_")[0], math.nan))


def _result_of(entry: Entry, metric: str) -> Result:
    problem = entry.problem
    runs: list[dict[str, Any]] = [
        {
            "seed": seed,
            "dev": _measure(problem.splits.dev, run.dev),
            "test": _measure(problem.test, run.test),
            "train_seconds": run.train_seconds,
            "pairs_per_second": run.pairs_per_second,
        }
        for seed, run in sorted(entry.runs.items())
    ]
    test, test_interval = _means([run["test"] for run in runs])
    dev, dev_interval = _means([run["dev"] for run in runs])
    published = (found for found in problem.published if found.system == entry.name)
    return Result(
        task=problem.name,
        method=entry.name,
        limit=entry.limit,
        metric=metric,
        test=test,
        test_interval=test_interval,
        dev=dev,
        dev_interval=dev_interval,
        dev_test_correlation=_correlation(runs, metric),
        train_seconds=float(np.median([run["train_seconds"] for run in runs])),
        pairs_per_second=float(np.median([run["pairs_per_second"] for run in runs])),
        published=next((found.figures for found in published if entry.limit is None), {}),
        runs=tuple(runs),
        settings={name: _shown(value) for name, value in entry.settings.items()},
    )


def _shown(value: object) -> str:
    """A path by its last part, as a table may be published."""
    if isinstance(value, Mapping | list | tuple):
        return ",".join(map(str, value))
    return path.name if (path := Path(str(value))).is_absolute() else str(value)


def _measure(data: Dataset | None, outputs: Array | None) -> dict[str, float]:
    if data is None or outputs is None:
        return {}
    figures = measure(data, outputs)
    if "ece" in figures and np.isin(outputs, (0, 1)).all():
        figures["ece"] = math.nan  # Bare classes are not probabilities.
    return figures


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
