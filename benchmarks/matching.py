"""Speed, memory and recall of `latalign match`, on texts from the public tasks.

python benchmarks/matching.py [--scale 0.1]
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from latalign.data.dataset import Pairs
from latalign.data.tasks import load_task
from latalign.errors import LatalignError
from latalign.models.file import load_model
from latalign.tables.writing import write_table

TASKS = ("stsb", "msrp", "semeval-sts", "wang", "mtref", "edinburgh", "sick-sts")
TASKS += ("snli-partial", "yodaqa-partial", "wqmprop-partial")
QUERIES, CANDIDATES, DOCUMENTS = 10_000, 100_000, 50_000
WORDS_IN_A_DOCUMENT = 100
SHARE_OF_DUPLICATES = 0.3
SHARE_OF_WORDS_EDITED = 0.05
RECALL_SAMPLE = 200


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.megabytes:,.0f} MB"


def public_texts(tasks: tuple[str, ...]) -> list[str]:
    """The distinct texts of those tasks that are at hand."""
    parts = []
    for task in tasks:
        try:
            with warnings.catch_warnings(action="ignore"):  # Of labels, which are not used.
                parts += [part for part in load_task(task) if part is not None]
        except LatalignError as error:
            print(f"without {task}: {error}", file=sys.stderr)
    found = (text for part in parts for side in (part.pairs.a, part.pairs.b) for text in side)
    return sorted({text for text in found if text.strip()})


def run_match(
    folder: Path, files: list[list[str]], *options: str
) -> tuple[list[dict[str, str]], Cost]:
    """The rows that the whole command writes, and what its process took."""
    paths = [folder / f"texts{number}.csv" for number in range(len(files))]
    for path, texts in zip(paths, files, strict=True):
        write_table(path, ["text"], ([text] for text in texts), verbatim=True)
    out = folder / "matches.csv"
    command = [
        sys.executable,
        "-m",
        "latalign",
        "match",
        *map(str, paths),
        *options,
        "-o",
        str(out),
    ]
    started = time.perf_counter()
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("latalign match failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)
    with out.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file)), cost


def partners(folder: Path, scale: float, random: np.random.Generator) -> None:
    # The English texts alone are a little too few.
    texts = public_texts((*TASKS, "stsb-de"))
    texts = [texts[index] for index in random.permutation(len(texts))]
    count = round(QUERIES * scale)
    queries, candidates = texts[:count], texts[count : count + round(CANDIDATES * scale)]
    rows, cost = run_match(folder, [queries, candidates])
    print(f"match, {len(queries):,} against {len(candidates):,} texts: {cost}")

    model = load_model()
    best = [float(row["score"]) for row in rows if row["rank"] == "1"][:RECALL_SAMPLE]
    found = [
        score >= model.score(Pairs([query] * len(candidates), candidates)).max() - 1e-9
        for query, score in zip(queries, best, strict=False)
    ]
    print(
        f"  the exhaustive best partner is found for {np.mean(found):.1%} of {len(found)} queries"
    )


def documents(count: int, random: np.random.Generator) -> tuple[list[str], list[int]]:
    """Random sentences strung together, some lightly edited copies, and each one's original."""
    sentences = public_texts(TASKS)
    texts: list[str] = []
    originals = []
    first_copy = round(count * (1 - SHARE_OF_DUPLICATES))
    for number in range(count):
        original = number if number < first_copy else int(random.integers(first_copy))
        words = [] if original == number else texts[original].split()
        words = [word for word in words if random.random() > SHARE_OF_WORDS_EDITED]
        while original == number and len(words) < WORDS_IN_A_DOCUMENT - 10:
            words += sentences[random.integers(len(sentences))].split()
        texts.append(" ".join(words))
        originals.append(original)
    return texts, originals


def groups(folder: Path, scale: float, random: np.random.Generator) -> None:
    texts, originals = documents(round(DOCUMENTS * scale), random)
    rows, cost = run_match(folder, [texts], "--groups")
    words = np.mean([len(text.split()) for text in texts])
    print(f"match --groups, {len(texts):,} texts of {words:.0f} words: {cost}")

    group_of = {int(row["row"]) - 1: row["group"] for row in rows}
    copies = [(copy, original) for copy, original in enumerate(originals) if copy != original]
    together = np.mean([group_of[copy] == group_of[original] for copy, original in copies])
    mixed = len({(group_of[row], original) for row, original in enumerate(originals)})
    mixed -= len(set(group_of.values()))
    print(f"  {together:.1%} of the edited copies join their original; {mixed:,} false merges")


def main(scale: float = 1.0) -> None:
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        run_match(Path(name), [["one text", "another text"]])  # Compiles, if nothing has yet.
        partners(Path(name), scale, random)
        groups(Path(name), scale, random)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the full sizes")
    main(parser.parse_args().scale)
