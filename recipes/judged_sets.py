"""Public sets of judged texts that `check` learns from or is measured on, by name and split."""

import json
import warnings
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latalign.datasets.catalogue import load_task
from latalign.pairs.dataset import Dataset, Pairs
from latalign.pairs.judgements import SUPPORT, Marks, marks_array
from latalign.storage import data_dir

TASKS = ("ragtruth", "wice", "summedits")
"""These are tasks of the catalogue. The others are JSON Lines in the data folder."""
_WITHOUT_DEV = (*TASKS, "d2t-spans")
_ONE_DEV_SOURCE_IN = 4


class Judgement(NamedTuple):
    source: str
    text: str
    supported: bool
    marks: Marks = None
    question: str = ""


def judged_rows(name: str, split: str) -> list[Judgement]:
    """The "train", "dev" or "test" rows. A set without a dev split gives up some of its sources."""
    if split == "test" or name not in _WITHOUT_DEV:
        return _rows(name, split)
    return [row for row in _rows(name, "train") if _is_dev(row.source) == (split == "dev")]


def as_dataset(rows: Sequence[Judgement]) -> Dataset:
    sources, texts, supported, marks, _ = zip(*rows, strict=True)
    labels = np.array(supported, np.int64)
    return Dataset(Pairs(sources, texts), labels, SUPPORT, marks=marks_array(marks))


def _is_dev(source: str) -> bool:
    return zlib.crc32(source.encode()) % _ONE_DEV_SOURCE_IN == 0


def _rows(name: str, split: str) -> list[Judgement]:
    if name in TASKS:
        with warnings.catch_warnings(action="ignore"):
            train, dev, test = load_task(name)
        return [
            Judgement(source, text, bool(label), marks)
            for data in ((test,) if split == "test" else (train, dev))
            if data is not None and data.marks is not None
            for source, text, label, marks in zip(
                data.pairs.a, data.pairs.b, data.labels, data.marks, strict=True
            )
        ]
    with (data_dir() / name / f"{split}.jsonl").open(encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    return [
        Judgement(
            # A sentence of Wikipedia may leave its subject to the page's title.
            f"# {row['group']}\n\n{row['source']}" if name == "vitaminc" else row["source"],
            row["text"],
            row["label"] == 1,
            tuple(map(tuple, row.get("spans", ()))) or None,
            row.get("question") or "",
        )
        for row in records
    ]
