"""The pairs that a Python program hands to `bench`: files, or texts and labels."""

import numbers
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import numpy as np

from latalign.errors import InputError, blaming
from latalign.evaluation.bench.problem import Problem
from latalign.pairs.dataset import Dataset, Kind, Splits
from latalign.pairs.layout import Layout
from latalign.pairs.origin import described
from latalign.pairs.python_input import as_dataset
from latalign.pairs.user_files import Meaning, read_labelled


def own_problem(train: Any, dev: Any, test: Any, kind: Kind | None) -> Problem:
    if kind is not None and kind not in get_args(Kind):
        raise InputError(f"kind must be one of {', '.join(get_args(Kind))}, not {kind!r}")
    training = _dataset("train", train, kind, None)
    splits = Splits(
        training,
        None if dev is None else _dataset("dev", dev, kind, training),
        None if test is None else _dataset("test", test, kind, training),
    )
    name = Path(train).name if isinstance(train, str | os.PathLike) else "your pairs"
    return Problem.of_own(name, splits)


def _dataset(role: str, given: Any, kind: Kind | None, training: Dataset | None) -> Dataset:
    target = None if training is None else training.target
    trained = None if training is None else described(training.pairs)
    kind = kind if target is None else target.kind
    if isinstance(given, str | os.PathLike):
        return read_labelled(given, Layout(trained=trained), target or Meaning(kind)).data
    if not isinstance(given, tuple | list) or len(given) not in (2, 3):
        raise InputError(f"{role} must be a file, (pairs, labels) or (pairs, labels, query ids)")
    pairs, labels = given[:2]
    groups = given[2] if len(given) == 3 else None
    labels = list(labels) if isinstance(labels, Iterator) else labels
    with blaming(role):
        kind = kind or ("ranking" if groups is not None else _kind_of(labels))
        return as_dataset(pairs, labels, kind, groups=groups, target=target, trained=trained)


def _kind_of(labels: Any) -> Kind:
    values = np.asarray(labels, dtype=object).ravel().tolist()
    graded = all(isinstance(value, numbers.Number) for value in values) and len(set(values)) > 2
    return "similarity" if graded else "classification"
