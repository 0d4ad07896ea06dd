"""How often `latalign match` finds the right partner. Rewrites its tables in docs/results.md.

python benchmarks/partners.py [records] [harder] [categories] [--seeds N] [--no-transformer]
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from measuring import cost_of
from results_page import figure, write
from sklearn.feature_extraction.text import TfidfVectorizer

from latalign import match
from latalign.datasets.catalogue import find_task, load_task

RECORDS = {
    "abt-buy": "Abt-Buy",
    "amazon-google": "Amazon-Google",
    "walmart-amazon": "Walmart-Amazon",
    "dblp-acm": "DBLP-ACM",
}
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Catalogues(NamedTuple):
    ours: pd.DataFrame
    theirs: pd.DataFrame
    gold: pd.DataFrame

    def graded(self, **options: Any) -> dict[str, Any]:
        found = match(self.ours, self.theirs, gold=self.gold, reasons=False, **options)
        return {**found.attrs["gold"], **found.attrs["counts"]}


def catalogues(task: str, seed: int) -> Catalogues:
    """Each side's distinct records in all three splits, in an order that the seed decides."""
    numbers: tuple[dict[Any, int], dict[Any, int]] = {}, {}
    gold = set()
    for part in filter(None, load_task(task)):
        for *records, label in zip(part.pairs.a, part.pairs.b, part.labels, strict=True):
            rows = [own.setdefault(r, len(own)) for own, r in zip(numbers, records, strict=True)]
            if label:
                gold.add(tuple(rows))
    ours, theirs = (
        pd.DataFrame([record.values for record in own], columns=part.pairs.fields).sample(
            frac=1, random_state=seed
        )
        for own in numbers
    )
    return Catalogues(ours, theirs, pd.DataFrame(sorted(gold), columns=["row_a", "row_b"]))


def character_top_1(ours: pd.DataFrame, theirs: pd.DataFrame, gold: pd.DataFrame) -> float:
    a, b = (f.drop(columns="price", errors="ignore").agg(" ".join, axis=1) for f in (ours, theirs))
    weights = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True)
    weights.fit([*a, *b])
    best = (weights.transform(a) @ weights.transform(b).T).toarray().argmax(axis=1)
    chosen = gold.row_a.map(pd.Series(b.index[best], a.index))
    return float((chosen == gold.row_b).groupby(gold.row_a).any().mean())


def records(seeds: int) -> None:
    columns = []
    for task in RECORDS:
        runs = [catalogues(task, seed).graded(learn=True, one_to_one=True) for seed in range(seeds)]
        mean, both = pd.DataFrame(runs).mean(numeric_only=True), catalogues(task, 0)
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder, "ours.csv"), Path(folder, "theirs.csv")
            for path, frame in zip(paths, both, strict=False):
                frame.to_csv(path, index=False)
            cost = cost_of("match", *paths, "--learn", "--one-to-one")
        shares = {
            "top-1, the built-in model": both.graded(top=1)["top_1"],
            "top-1, character TF-IDF": character_top_1(*both),
            "top-1, `--learn`": mean["top_1"],
            **{
                f"`--learn --one-to-one`, {k}": mean[k.lower()]
                for k in ("precision", "recall", "F1")
            },
        }
        columns.append(
            {"rows": f"{len(both.ours):,} × {len(both.theirs):,}"}
            | {name: figure("accuracy", share) for name, share in shares.items()}
            | {"pairs trusted": f"{mean['trusted pairs']:,.0f}", "the whole command": str(cost)}
        )
    _write_columns("no-labels", columns)


def harder() -> None:
    """With nine in ten of the partners taken away, and with both catalogues in one file."""
    columns = []
    for task in RECORDS:
        ours, theirs, gold = catalogues(task, 0)
        gone = gold.row_b.drop_duplicates().sample(frac=0.9, random_state=0)
        few = Catalogues(ours, theirs.drop(gone), gold[~gold.row_b.isin(gone)])
        one = pd.concat([ours, theirs.set_index(theirs.index + len(ours))])
        within = gold.assign(row_b=gold.row_b + len(ours))
        groups = match(one, learn=True, groups=True, gold=within, reasons=False).attrs["gold"]
        runs = {
            "a tenth of the partners left, `--one-to-one`": few.graded(learn=True, one_to_one=True),
            "both in one file, `--groups`": groups,
        }
        columns.append(
            {
                name: " / ".join(figure(k, run[k]) for k in ("precision", "recall", "f1"))
                for name, run in runs.items()
            }
        )
    _write_columns("no-labels-harder", columns)


def _write_columns(name: str, columns: Sequence[dict[str, str]]) -> None:
    rows = ([row, *(column[row] for column in columns)] for row in columns[0])
    write(name, ["", *RECORDS.values()], rows)


def categories(seeds: int, transformer: bool) -> None:
    examples, _, queries = (
        pd.DataFrame([(str(text), text.category) for text in part], columns=["text", "intent"])
        for part in find_task("banking77").examples()
    )

    def top_1(model: Path | None) -> float:
        found = match(queries, examples, model=model, by="intent", top=1, reasons=False)
        return float((found.query_intent == found.candidate_intent).mean())

    shares, trained = {"the built-in model": top_1(None)}, []
    with tempfile.TemporaryDirectory() as folder:
        path, model = Path(folder, "examples.csv"), Path(folder, "intents.latalign")
        examples.to_csv(path, index=False)
        for seed in range(seeds):
            options = "--category", "intent", "--cv", 0, "--seed", seed, "-o", model
            print("train --category:", cost_of("train", "--train", path, *options))
            trained.append(top_1(model))
    shares["`train --category`"] = float(np.mean(trained))
    if transformer:
        from sentence_transformers import SentenceTransformer

        encode = SentenceTransformer(ENCODER).encode
        a, b = (encode(list(part.text), normalize_embeddings=True) for part in (queries, examples))
        chosen = examples.intent.to_numpy()[(a @ b.T).argmax(axis=1)]
        shares["all-MiniLM-L6-v2, the nearest by cosine"] = float((chosen == queries.intent).mean())
    write("categories", ["", "top-1"], ([k, figure("accuracy", v)] for k, v in shares.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="records, harder or categories [all]")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--no-transformer", action="store_true", help="leave out the slow peer")
    given = parser.parse_args()
    parts = {
        "records": lambda: records(given.seeds),
        "harder": harder,
        "categories": lambda: categories(given.seeds, not given.no_transformer),
    }
    for part in given.parts or parts:
        parts[part]()
