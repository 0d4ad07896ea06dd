"""Training on labelled records and graded answers. Rewrites its tables in docs/results.md.

python benchmarks/records.py [records] [grading]
"""

import sys
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from measuring import cost_of
from partners import RECORDS
from results_page import mean_figure, write

from latalign.datasets.catalogue import load_task
from latalign.evaluation.honest_training import train_honestly
from latalign.models.measuring import evaluate
from latalign.pairs.dataset import Dataset, Splits

SEEDS, FEW_LABELS = range(5), 200
NO_ANSWERS = {
    "an empty answer": "",
    "“banana”": "banana",
    "“I don't know”": "I don't know",
    "a sentence on another subject": "We spent the weekend walking along the coast with friends.",
}


def best_f1(method: str, splits: Splits, seed: int) -> float:
    """As `train --best-f1`."""
    trained = train_honestly(method, {"seed": seed}, splits, best_f1=True)
    return evaluate(trained.model, splits.test)["f1"]


def few_labels(splits: Splits, seed: int) -> Splits:
    """No dev pairs either, so that these are all the labels."""
    rows = np.random.default_rng(seed).permutation(len(splits.train))[:FEW_LABELS]
    return Splits(splits.train.take(rows), None, splits.test)


def records() -> None:
    columns = []
    for task in RECORDS:
        splits = load_task(task)
        runs = (
            [best_f1("linear", splits, seed) for seed in SEEDS],
            [best_f1("linear", few_labels(splits, seed), seed) for seed in SEEDS],
            [best_f1("char-tfidf", splits, 0)],
        )
        with tempfile.TemporaryDirectory() as folder:
            cost = cost_of("train", "--task", task, "--best-f1", "-o", Path(folder, "model"))
        columns.append([*(mean_figure("f1", run) for run in runs), str(cost)])
    names = ["F1, all labels", f"F1, {FEW_LABELS} labels", "F1, `char-tfidf`", "the whole command"]
    write("records", ["", *RECORDS.values()], zip(names, *columns, strict=True))


def answered_with(data: Dataset, answer: str) -> Dataset:
    return replace(data, pairs=replace(data.pairs, b=[answer] * len(data)))


def grading() -> None:
    splits = load_task("mohler")
    models = [train_honestly("linear", {"seed": seed}, splits, k=0).model for seed in SEEDS]
    found = [evaluate(model, splits.test)["pearson"] for model in models]
    rows = [["r on the test questions", mean_figure("pearson", found)]]
    for name, answer in NO_ANSWERS.items():
        marks = [model.score(answered_with(splits.test, answer).pairs) for model in models]
        rows.append([f"the highest mark of 5 for {name}", f"{np.max(marks):.1f}"])
    write("grading", ["", "Mohler"], rows)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="latalign")
    parts = {part.__name__: part for part in (records, grading)}
    for name in sys.argv[1:] or parts:
        parts[name]()
