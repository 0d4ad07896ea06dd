"""Whether the built-in models notice what differs. Rewrites their tables in docs/results.md.

python benchmarks/differences.py [triples] [entailment] [paws]

differences.tsv is model-written and model-labelled, and no rule or setting was chosen on it.
"""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from results_page import figure, mean_figure, write
from scoring import CROSS_ENCODER, Pairs, transformer_scorer

import latalign
from latalign.arrays import Array
from latalign.datasets.catalogue import load_task
from latalign.embeddings.context import DEFAULT_ENCODER
from latalign.evaluation.honest_training import train_honestly
from latalign.models.file import load_model
from latalign.models.measuring import evaluate

TRIPLES = Path(__file__).with_name("differences.tsv")


def both_ways(entailed: Callable[[Pairs], Array]) -> Callable[[Pairs], Array]:
    return lambda pairs: np.minimum(entailed(pairs), entailed([pair[::-1] for pair in pairs]))


def scorers() -> dict[str, Callable[[Pairs], Array]]:
    from sentence_transformers import CrossEncoder

    ours, theirs = latalign.load("entailment"), CrossEncoder(CROSS_ENCODER, device="cpu")
    own, other = list(ours.classes_).index("entailment"), theirs.config.label2id["entailment"]
    return {
        "`similarity`": latalign.load().predict,
        "`entailment`": both_ways(lambda pairs: ours.predict_proba(pairs)[:, own]),
        "all-MiniLM-L6-v2": transformer_scorer(DEFAULT_ENCODER),
        "nli-deberta-v3-small": both_ways(
            lambda pairs: theirs.predict(pairs, apply_softmax=True)[:, other]
        ),
    }


def triples() -> None:
    table = pd.read_csv(TRIPLES, sep="\t", quoting=3)
    same, changed = (list(zip(table.text, table[k], strict=True)) for k in ("same", "changed"))
    right = pd.DataFrame({name: score(same) > score(changed) for name, score in scorers().items()})
    shares = pd.concat(
        [right.groupby(table.kind, sort=False).mean(), right.mean().to_frame("all").T]
    )
    rows = ([kind, *(f"{100 * x:.0f}" for x in row)] for kind, row in shares.iterrows())
    write("differences", ["% in the right order", *right], rows)

    texts = [*table.text, *table.same, *table.changed]
    found = latalign.match(texts, groups=True, reasons=False).sort_values("row")
    text, *others = found.group.to_numpy().reshape(3, -1)
    joined = [figure("recall", np.mean(other == text)) for other in others]
    write("differences-joined", ["", "rewordings", "look-alikes"], [["joined, %", *joined]])


def entailment() -> None:
    model = load_model("entailment")
    tasks = {
        "SNLI test": "snli-partial",
        "MultiNLI dev, a part": "nli-mix",
        "SICK test": "sick-rte",
    }
    found = [evaluate(model, load_task(task).test) for task in tasks.values()]
    names = {"accuracy": "accuracy", "ece": "calibration error"}
    rows = ([name, *(figure(key, each[key]) for each in found)] for key, name in names.items())
    write("entailment", ["", *tasks], rows)


def paws() -> None:
    splits, rows = load_task("paws"), []
    for method in ("linear", "deep"):
        runs = (train_honestly(method, {"seed": seed}, splits, k=0) for seed in range(5))
        found = [evaluate(run.model, splits.test)["accuracy"] for run in runs]
        rows.append([method, mean_figure("accuracy", found)])
    write("paws", ["", "PAWS accuracy"], rows)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="latalign")
    parts = {part.__name__: part for part in (triples, entailment, paws)}
    for name in sys.argv[1:] or parts:
        parts[name]()
