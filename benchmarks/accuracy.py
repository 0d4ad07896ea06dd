"""Fills in every table of accuracy in the manual, most of them by `latalign bench`.

python benchmarks/accuracy.py [TABLE…] [--threads N] [--fresh]

Finished runs are stored and not done again; after a change to the code, pass --fresh.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import faithfulness
import results_page

import latalign
from latalign.datasets.catalogue import load_task
from latalign.evaluation.bench.results import Result, figure_in
from latalign.features.catalogue import GROUPS
from latalign.features.unaligned import RETIRED
from latalign.models.file import load_model, save_model
from latalign.models.measuring import evaluate
from latalign.models.registry import create
from latalign.storage import cache_dir, data_dir

LEXICONS = "vectors+ppdb+wordnet"
SIAMESE = ("avg", "dan", "rnn", "cnn", "rnn-cnn", "attn1511")
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
SEEDS, FEWER_SEEDS = 5, 3

running: dict[str, Any] = {}
"""The command line's options for `bench`."""


class Column(NamedTuple):
    heading: str
    task: str
    metric: str
    published: bool = False


SICK_R = Column("SICK r", "sick-sts", "pearson")
SICK_RHO = Column("SICK ρ", "sick-sts", "spearman")
ENTAILMENT = Column("SICK entailment", "sick-rte", "accuracy")
STSB = Column("STS-B ρ", "stsb", "spearman")
MAP, MRR = Column("wang MAP", "wang", "map"), Column("wang MRR", "wang", "mrr")
MSRP = Column("MSRP accuracy", "msrp", "accuracy")
MAIN_METHODS = {
    "tfidf": "tfidf",
    "bm25": "bm25",
    "cosine": "cosine",
    "linear, ppdb": "linear:sim=ppdb",
    "linear, vectors": "linear",
    "linear, lexicons": f"linear:sim={LEXICONS}",
    "deep, lexicons": f"deep:sim={LEXICONS}",
    "deep, lexicons, context": f"deep:sim={LEXICONS}+context",
}


def published(column: Column) -> Column:
    return column._replace(heading="published", published=True)


def rows(
    columns: Sequence[Column], methods: Mapping[str, str], seeds: int = SEEDS, **options: Any
) -> list[list[str]]:
    """A row for each method and training size."""
    tasks = [column.task for column in columns]
    comparison = latalign.bench(tasks, methods, seeds=seeds, **running, **options)
    if comparison.failures:
        raise SystemExit(comparison.failures[0])
    found: dict[str, dict[str, Result]] = {}
    for result in comparison.results:
        name = result.method if result.limit is None else f"{result.method}, {result.limit} pairs"
        found.setdefault(name, {})[result.task] = result
    return [[name, *(_cell(c, row[c.task]) for c in columns)] for name, row in found.items()]


def _cell(column: Column, result: Result) -> str:
    figures = [result.published] if column.published else [result.test, result.test_interval]
    return results_page.figure(column.metric, *(figure_in(f, column.metric) for f in figures))


def write(name: str, columns: Sequence[Column], *parts: list[list[str]]) -> None:
    header = ["", *(column.heading for column in columns)]
    results_page.write(name, header, [row for part in parts for row in part])


def main_tasks() -> None:
    columns = [SICK_R, SICK_RHO, ENTAILMENT, STSB, MAP, MRR, MSRP]
    write("main", columns, rows(columns, MAIN_METHODS))
    columns = [ENTAILMENT._replace(metric="ece"), Column("MSRP", "msrp", "ece")]
    write("calibration", columns, rows(columns, dict(list(MAIN_METHODS.items())[4:])))


def larger_encoder() -> None:
    columns = [SICK_R, ENTAILMENT, STSB]
    methods = {"deep, lexicons, mpnet": f"deep:sim={LEXICONS}+context:encoder={MPNET}"}
    write("mpnet", columns, rows(columns, methods, FEWER_SEEDS))


def few_pairs() -> None:
    columns = [SICK_R, ENTAILMENT]
    methods = {
        "linear, vectors": "linear",
        "the same from the built-in model": "linear:init=builtin",
        "linear, lexicons": f"linear:sim={LEXICONS}",
    }
    write("few-pairs", columns, rows(columns, methods, limit=[100, 500]))


def other_tasks() -> None:
    columns = [
        Column("SemEval 2015 mean r", "semeval-sts", "pearson_genre_mean"),
        Column("STS-B German ρ", "stsb-de", "spearman"),
        Column("STS-B Chinese ρ", "stsb-zh", "spearman"),
    ]
    names = ("tfidf", "cosine", "linear, vectors")
    english_only = rows(columns[:1], {"linear, lexicons": MAIN_METHODS["linear, lexicons"]})
    multilingual = rows(columns, {name: MAIN_METHODS[name] for name in names})
    write("other-tasks", columns, multilingual, [[*row, "", ""] for row in english_only])


def paper() -> None:
    columns = [SICK_R, SICK_RHO, Column("MSE", "sick-sts", "mse"), ENTAILMENT]
    methods = {
        "conjunctions only": "paper:sim=none",
        "similarity only": "paper:sim=ppdb:without=conjunctions",
        "both": "paper:sim=ppdb",
    }
    limited = rows(columns, {"both": methods["both"]}, limit=[100, 500])
    write("paper", columns, rows(columns, methods), limited)


def gold_links() -> None:
    columns = [
        Column(f"{name} {heading}", name.lower(), metric)
        for name in ("MTRef", "Edinburgh")
        for heading, metric in (("precision", "precision"), ("recall", "recall"), ("F1", "f1"))
    ]
    methods = {name: MAIN_METHODS[name] for name in ("linear, lexicons", "deep, lexicons")}
    write("gold-links", columns, rows(columns, methods))


def ablation() -> None:
    columns, base = [SICK_R, ENTAILMENT, STSB, MAP], "linear:share=0.1"
    methods = {"everything": f"{base}:sim={LEXICONS}"}
    methods["without re-alignment"] = f"linear:share=0:sim={LEXICONS}"
    sources = LEXICONS.split("+")
    for source in sources:
        methods[f"without {source}"] = f"{base}:sim={'+'.join(s for s in sources if s != source)}"
    absent = {"context", "sources", "bias", "fields", "grading", "categories", RETIRED}
    for group in sorted(set(GROUPS) - {*sources, *absent}):
        methods[f"without {group}"] = f"{methods['everything']}:without={group}"
    write("ablation", columns, rows(columns, methods, seeds=1))


def built_in() -> None:
    """On test pairs, as it is, beside the cosine of the same vectors."""
    parts = [("STS-B", "stsb", "spearman"), ("SICK", "sick-sts", "spearman")]
    parts += [("demo", "demo", "spearman"), ("STS-B German", "stsb-de", "spearman")]
    parts += [("STS-B Chinese", "stsb-zh", "spearman")]
    cosine = create("cosine", "similarity")
    cosine.fit(load_task("stsb").train)
    table = []
    for name, model in (("built-in model", load_model()), ("cosine", cosine)):
        found = ((key, evaluate(model, load_task(task).test)[key]) for _, task, key in parts)
        table.append([name, *(results_page.figure(*each) for each in found)])
    results_page.write("built-in", ["ρ", *(heading for heading, *_ in parts)], table)


def two_languages() -> None:
    """The STS Benchmark with each second text in German."""
    parts = zip(load_task("stsb"), load_task("stsb-de"), strict=True)
    train, _, test = (
        (list(zip(english.pairs.a, german.pairs.b, strict=True)), english.labels)
        for english, german in parts
    )
    methods = {"linear, vectors": "linear"}
    methods["linear, multilingual encoder"] = f"linear:sim=vectors+context:encoder={MULTILINGUAL}"
    some = tuple(part[::6] for part in train)
    comparison = latalign.bench([], methods, train=some, test=test, seeds=FEWER_SEEDS, **running)
    results_page.write(
        "two-languages", ["", "ρ"], ([r.method, _cell(STSB, r)] for r in comparison.results)
    )


def paragram() -> None:
    def embed(*arguments: str) -> str:
        command = [sys.executable, "-m", "latalign", "embed", *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    with tempfile.TemporaryDirectory() as folder:
        embed("paragram", "-o", vectors := f"{folder}/paragram.bin")
        before, after = (
            json.loads(embed("eval", "--json", *o)) for o in ([], ["--vectors", vectors])
        )
    table = (
        [name, *(results_page.figure("spearman", each["spearman"]) for each in found.values())]
        for name, found in (("built-in vectors", before), ("after paragram on PPDB XL", after))
    )
    results_page.write("paragram", ["ρ", *before], table)


def siamese_sick() -> None:
    columns = [SICK_R, published(SICK_R), ENTAILMENT, published(ENTAILMENT)]
    vectors = str(data_dir() / "vectors" / "glove.300d-sick.txt")
    methods = {name: name for name in SIAMESE}
    write("siamese-sick", columns, rows(columns, methods, FEWER_SEEDS, vectors=vectors))


def siamese_wang() -> None:
    columns = [MAP, published(MAP), MRR, published(MRR)]
    methods = {name: name for name in ("bm25", *SIAMESE)}
    write("siamese-wang", columns, rows(columns, methods, FEWER_SEEDS, preset="wang"))


def transfer() -> None:
    """A third of the published width, and more pairs to learn from than to choose an epoch on."""
    source, (train, dev, _) = cache_dir() / "snli-rnn.latalign", load_task("snli-partial")
    if running["fresh"] or not source.exists():
        settings = {"width": 100, "input_dropout": 0.2, "dropout": 0.2}
        model = create("rnn", "classification", settings | {"n_jobs": running["n_jobs"]})
        model.fit(dev, train)
        save_model(model, source)
    methods = {
        "from scratch": "rnn:width=100:optimizer=rmsprop:balanced=true:dropout=0:input_dropout=0",
        "from SNLI": f"rnn:init={source}",
    }
    write("transfer", [ENTAILMENT], rows([ENTAILMENT], methods, FEWER_SEEDS))


TABLES: dict[str, Callable[[], None]] = {
    "main": main_tasks,
    "mpnet": larger_encoder,
    "few-pairs": few_pairs,
    "other-tasks": other_tasks,
    "two-languages": two_languages,
    "paper": paper,
    "paragram": paragram,
    "gold-links": gold_links,
    "ablation": ablation,
    "built-in": built_in,
    "faithfulness": faithfulness.main,
    "siamese-sick": siamese_sick,
    "siamese-wang": siamese_wang,
    "transfer": transfer,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)} [all]")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--fresh", action="store_true")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(TABLES):
        parser.error(f"there is no table {min(unknown)}")
    running |= {"n_jobs": arguments.threads, "fresh": arguments.fresh}
    warnings.filterwarnings("ignore", module="latalign")
    for table in arguments.tables or TABLES:
        TABLES[table]()
