"""Speed, memory and recall of `latalign match`, on texts from the public tasks."""

import csv
import tempfile
from pathlib import Path

import numpy as np
from measuring import Cost, cost_of, splits_of

from latalign.data.dataset import Pairs
from latalign.models.file import load_model
from latalign.tables.writing import write_table

TASKS = ("stsb", "msrp", "semeval-sts", "wang", "mtref", "edinburgh", "sick-sts")
TASKS += ("snli-partial", "yodaqa-partial", "wqmprop-partial")
QUERIES, CANDIDATES, DOCUMENTS = 10_000, 100_000, 50_000
WORDS_IN_A_DOCUMENT = 100
SHARE_OF_DUPLICATES = 0.3
SHARE_OF_WORDS_EDITED = 0.05
RECALL_SAMPLE = 400


def public_texts(tasks: tuple[str, ...]) -> list[str]:
    sides = (side for part in splits_of(tasks) for side in (part.pairs.a, part.pairs.b))
    return sorted({text for side in sides for text in side if text.strip()})


def run_match(files: list[list[str]], *options: str) -> tuple[list[dict[str, str]], Cost]:
    """The rows that the whole command writes, and what its process took."""
    with tempfile.TemporaryDirectory() as name:
        paths = [Path(name, f"texts{number}.csv") for number in range(len(files))]
        for path, texts in zip(paths, files, strict=True):
            write_table(path, ["text"], ([text] for text in texts), verbatim=True)
        out = Path(name, "matches.csv")
        cost = cost_of("match", *paths, *options, "-o", out)
        with out.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file)), cost


def partners() -> None:
    # The English texts alone are a little too few.
    texts = public_texts((*TASKS, "stsb-de"))
    texts = [texts[index] for index in np.random.default_rng(0).permutation(len(texts))]
    queries, candidates = texts[:QUERIES], texts[QUERIES : QUERIES + CANDIDATES]
    run_match([["one text", "another text"]])  # Compiles, if nothing has yet.
    rows, cost = run_match([queries, candidates])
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


def groups() -> None:
    texts, originals = documents(DOCUMENTS, np.random.default_rng(0))
    rows, cost = run_match([texts], "--groups")
    words = np.mean([len(text.split()) for text in texts])
    print(f"match --groups, {len(texts):,} texts of {words:.0f} words: {cost}")

    group_of = {int(row["row"]) - 1: row["group"] for row in rows}
    copies = [(copy, original) for copy, original in enumerate(originals) if copy != original]
    together = np.mean([group_of[copy] == group_of[original] for copy, original in copies])
    mixed = len({(group_of[row], original) for row, original in enumerate(originals)})
    mixed -= len(set(group_of.values()))
    print(f"  {together:.1%} of the edited copies join their original; {mixed:,} false merges")
