"""Speed, memory and recall of `latalign match`, on texts from the public tasks.

python benchmarks/matching.py [--groups SIZE…] [--exact SIZE] [--checked QUERIES]
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import Cost, cost_of, hardware, splits_of

from latalign.files.writing import write_table
from latalign.models.file import load_model
from latalign.pairs.dataset import Pairs

TASKS = ("stsb", "msrp", "semeval-sts", "wang", "mtref", "edinburgh", "sick-sts")
# The English texts alone are a little too few.
TASKS += ("snli-partial", "yodaqa-partial", "wqmprop-partial", "stsb-de")
QUERIES, CANDIDATES, CHECKED = 10_000, 100_000, 600
SIZES, SIZE_COMPARED = (20_000, 200_000, 1_000_000), 200_000


def public_texts(tasks: Sequence[str]) -> list[str]:
    """Distinct, and shuffled."""
    sides = (side for part in splits_of(tasks) for side in (part.pairs.a, part.pairs.b))
    texts = sorted({text for side in sides for text in side if text.strip()})
    return [texts[index] for index in np.random.default_rng(0).permutation(len(texts))]


def run_match(files: list[list[str]], *options: str) -> tuple[pd.DataFrame, Cost]:
    """The rows that the whole command writes, and what its process took."""
    with tempfile.TemporaryDirectory() as name:
        paths = [Path(name, f"texts{number}.csv") for number in range(len(files))]
        for path, texts in zip(paths, files, strict=True):
            write_table(path, ["text"], ([text] for text in texts), verbatim=True)
        out = Path(name, "matches.csv")
        cost = cost_of("match", *paths, *options, "-o", out)
        wanted = ("row", "group", "rank", "score")
        return pd.read_csv(out, usecols=lambda column: column in wanted), cost


def compile_kernels(texts: list[str]) -> None:
    """Enough texts to be indexed, so that no timed run compiles."""
    run_match([texts[:23_000]], "--groups", "--shortlist", "1")
    run_match([texts[:2000], texts[2000:4000]])


def partners(checked: int = CHECKED) -> None:
    texts = public_texts(TASKS)
    queries, candidates = texts[:QUERIES], texts[QUERIES : QUERIES + CANDIDATES]
    compile_kernels(texts)
    rows, cost = run_match([queries, candidates])
    print(f"match, {len(queries):,} against {len(candidates):,} texts: {cost}", flush=True)
    print(f"  with --no-reasons: {run_match([queries, candidates], '--no-reasons')[1]}", flush=True)

    model = load_model()
    found = [
        score >= model.score(Pairs([query] * len(candidates), candidates)).max() - 1e-9
        for query, score in zip(queries[:checked], rows.score[rows["rank"] == 1], strict=False)
    ]
    print(f"  the exhaustive best partner is found for {np.mean(found):.1%} of {checked} queries")


def with_edited_copies(texts: list[str], size: int) -> list[str]:
    """Filled up to `size` with distinct copies, in which a word is dropped or replaced."""
    random, found = np.random.default_rng(0), dict.fromkeys(texts[:size])
    while len(found) < size:
        for copied, other, place, drop in random.integers(len(texts), size=(size - len(found), 4)):
            words, others = texts[copied].split(), texts[other].split()
            k = place % len(words)
            words[k : k + 1] = [] if drop % 2 and len(words) > 1 else [others[place % len(others)]]
            found[" ".join(words)] = None
    return list(found)


def joined_pairs(*runs: pd.DataFrame) -> int:
    """How many pairs of rows share a group in all these runs."""
    sizes = pd.concat([run.set_index("row").group for run in runs], axis=1, keys=range(len(runs)))
    return int(sum(size * (size - 1) // 2 for size in sizes.value_counts()))


def groups(sizes: Sequence[int] = SIZES, compared: int = SIZE_COMPARED) -> None:
    texts = public_texts(["nli-mix"])
    compile_kernels(texts)
    first = None
    for size in sizes:
        chosen = with_edited_copies(texts, size)
        rows, cost = run_match([chosen], "--groups")
        first = first or cost.seconds
        print(
            f"match --groups, {size:,} texts ({max(0, size - len(texts)):,} are edited copies): "
            f"{cost}, {cost.seconds / first:.1f} times the first; "
            f"{joined_pairs(rows):,} pairs joined",
            flush=True,
        )
        if size == compared:
            exact, cost = run_match([chosen], "--groups", "--exact", "--no-reasons")
            kept = joined_pairs(rows, exact) / joined_pairs(exact)
            print(f"  with --exact: {cost}; the index keeps {kept:.1%} of its pairs", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, nargs="*", default=SIZES, help="the sizes to group")
    parser.add_argument("--exact", type=int, default=SIZE_COMPARED, help="a size to repeat exactly")
    parser.add_argument(
        "--checked", type=int, default=CHECKED, help="queries to check; 0 leaves out the partners"
    )
    arguments = parser.parse_args()
    print(hardware())
    if arguments.checked:
        partners(arguments.checked)
    if arguments.groups:
        groups(arguments.groups, arguments.exact)
