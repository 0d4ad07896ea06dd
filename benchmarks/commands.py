"""The time and memory of whole commands: starting, training, and streaming large files."""

import statistics
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from measuring import Cost, benchmark_pairs, cost_of, splits_of

from latalign.files.writing import write_table

REPEATS = 5
SNLI_SIZE = 550_000
ALIGN = ("align", "A man plays a guitar", "A person is playing an instrument")


def typical_cost(*arguments: object) -> Cost:
    return _median([cost_of(*arguments) for _ in range(REPEATS)])


def _median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def starting() -> None:
    costs = []
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as empty:
            costs.append(cost_of(*ALIGN, environment={"LATALIGN_CACHE": empty}))
    print(f"align, the first run ever: {_median(costs)}; at most {max(costs).seconds:.1f} s")
    print(f"align: {typical_cost(*ALIGN)}")
    print(f"--help: {typical_cost('--help')}")


def training() -> None:
    with tempfile.TemporaryDirectory() as name:
        out = ("--out", Path(name, "model"))
        for options in ("--sim ppdb", "--method deep --sim vectors,ppdb,wordnet"):
            cost = typical_cost("train", "--task", "sick-sts", *options.split(), *out)
            print(f"train --task sick-sts {options}: {cost}")


def streaming() -> None:
    with tempfile.TemporaryDirectory() as name:
        file, costs = Path(name, "pairs.csv"), []
        for rows in (100_000, 1_000_000):
            write_table(file, ["text_a", "text_b"], _with_new_words(benchmark_pairs(), rows))
            costs.append(cost_of("score", file, "-o", Path(name, "scored.csv")))
            print(f"score, {rows:,} rows with a new word in each: {costs[-1]}")
    time, memory = (large / small for small, large in zip(*costs, strict=True))
    print(f"  {time:.1f}× the time, {memory:.2f}× the memory")


def large_training() -> None:
    rows = [
        (a, b, part.target.classes[label])
        for part in splits_of(["snli-partial"])
        for a, b, label in zip(part.pairs.a, part.pairs.b, part.labels, strict=True)
    ]
    with tempfile.TemporaryDirectory() as name:
        file = Path(name, "pairs.csv")
        write_table(file, ["premise", "hypothesis", "label"], _with_new_words(rows, SNLI_SIZE))
        cost = cost_of("train", "--train", file, "--set", "epochs=2", "--out", Path(name, "model"))
    print(f"train, {SNLI_SIZE:,} pairs with a new word in each, two epochs: {cost}")


def _with_new_words(rows: list[tuple[str, ...]], count: int) -> Iterator[list[str]]:
    """The rows over and over, with a vocabulary that never stops growing."""
    letters = str.maketrans("0123456789", "abcdefghij")
    for number, (a, b, *rest) in enumerate(islice(cycle(rows), count)):
        yield [a, f"{b} z{str(number).translate(letters)}", *rest]
