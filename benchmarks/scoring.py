"""Scoring speed beside WordLlama and a sentence transformer, and the solver beside its rivals.

Raw strings go in and scores come out. Each timing has a freshly loaded model, which knows no word
yet; loading and compiling are not timed. The rivals take turns for `ROUNDS` rounds. A figure is the
median, and a ratio the median of each round's own, since a shared machine's speed drifts.
"""

import logging
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from measuring import benchmark_pairs, seconds_of, splits_of
from scipy.optimize import linear_sum_assignment
from threadpoolctl import threadpool_limits

import latalign
from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.data.python_input import as_pairs
from latalign.embeddings.context import DEFAULT_ENCODER
from latalign.learning.scoring import raw_scores
from latalign.models.file import load_model, save_model
from latalign.models.registry import create
from latalign.solvers.assignment import NODE, best_matching, solve

ROUNDS = 11
ILP_SAMPLE = 1000

Pairs = list[tuple[str, str]]
Job = Callable[[], object]


def latalign_job(pairs: Pairs, path: Path | None, threads: int) -> Job:
    return partial(latalign.load(path, n_jobs=threads).predict, pairs)


def wordllama_job(pairs: Pairs) -> Job:
    import wordllama

    folder = Path(wordllama.__file__).parent
    model = wordllama.WordLlama.load(cache_dir=folder, disable_download=True)
    return partial(_cosines, partial(model.embed, norm=True), pairs)


def transformer_job(pairs: Pairs) -> Job:
    import torch
    from sentence_transformers import SentenceTransformer

    # Importing wordllama turns on every library's log messages.
    logging.disable(logging.INFO)
    torch.set_num_threads(1)
    model = SentenceTransformer(DEFAULT_ENCODER, device="cpu")
    return partial(_cosines, partial(model.encode, show_progress_bar=False), pairs)


def _cosines(embed: Callable[[list[str]], Array], pairs: Pairs) -> Array:
    a, b = (embed(list(side)) for side in zip(*pairs, strict=True))
    return np.einsum("ij,ij->i", a, b)


def trained_deep(folder: Path, sim: str) -> Path:
    train, dev, _ = splits_of(["stsb"])
    model = create("deep", "similarity", {"sim": sim})
    model.fit(train, dev)
    save_model(model, folder / sim)
    return folder / sim


def scoring(pairs: Pairs, with_transformer: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        jobs: dict[str, Callable[[], Job]] = {
            "built-in model": partial(latalign_job, pairs, None, 1),
            "built-in model, two threads": partial(latalign_job, pairs, None, 2),
            **{
                f"deep, {sim}": partial(latalign_job, pairs, trained_deep(Path(name), sim), 1)
                for sim in ("vectors", "vectors,ppdb,wordnet")
            },
            "WordLlama": partial(wordllama_job, pairs),
        }
        rounds = [{key: seconds_of(job()) for key, job in jobs.items()} for _ in range(ROUNDS)]
    seconds = {key: np.array([each[key] for each in rounds]) for key in jobs}
    if with_transformer:
        seconds["all-MiniLM-L6-v2"] = np.array([seconds_of(transformer_job(pairs))])
    peers = list(seconds)[len(jobs) - 1 :]
    print(f"scoring {len(pairs):,} pairs, on one thread unless it says two")
    for key, taken in seconds.items():
        ratios = "".join(f"  {np.median(seconds[peer] / taken):7.2f}× {peer}" for peer in peers)
        print(f"  {key:28}{1e6 * np.median(taken) / len(pairs):8.1f} µs a pair{ratios}")
    gains = seconds["built-in model"] / seconds["built-in model, two threads"]
    low, median, high = np.percentile(gains, [25, 50, 75])
    print(f"  two threads against one: {median:.2f}× (quartiles {low:.2f} and {high:.2f})")


def gain_matrices(pairs: Pairs) -> list[Array]:
    """What the built-in model hands its solver for each pair."""
    model, found = load_model(), []

    def record(gains: Array) -> Array:
        found.append(gains.copy())
        return best_matching(gains)

    raw_scores(model._scorer, model._reader.read(as_pairs(pairs)).corpus, record)
    return found


@kernel
def solve_all(gains: Array, shapes: Array, columns: Array, nodes: Array) -> None:
    start = 0
    for k in range(len(shapes)):
        n, m = shapes[k, 0], shapes[k, 1]
        solve(gains[start : start + n * m], m, columns[:n], nodes)
        start += n * m


def solvers(pairs: Pairs) -> None:
    from latalign.solvers.ilp import solve_ilp

    matrices = gain_matrices(pairs)
    shapes = np.array([gains.shape for gains in matrices])
    room = int(shapes.sum(axis=1).max())
    flat = np.concatenate([gains.ravel() for gains in matrices])
    ours = partial(solve_all, flat, shapes, np.empty(room, np.int32), np.empty(room, NODE))
    # SciPy is handed the clipped gains ready made, so that it is timed on solving alone.
    clipped = [np.maximum(gains, 0) for gains in matrices]
    sample = matrices[:: len(matrices) // ILP_SAMPLE + 1]
    jobs = {
        "compiled assignment": (ours, len(matrices)),
        "SciPy": (lambda: [linear_sum_assignment(gains, True) for gains in clipped], len(clipped)),
        "OR-Tools": (lambda: list(map(solve_ilp, sample)), len(sample)),
    }
    seconds = {
        name: np.median([seconds_of(job) for _ in range(ROUNDS)]) / count
        for name, (job, count) in jobs.items()
    }
    print(f"solving the gain matrices of those pairs (OR-Tools: {len(sample):,} of them)")
    for name, taken in seconds.items():
        print(f"  {name:28}{1e6 * taken:8.2f} µs a pair  {taken / min(seconds.values()):7.1f}×")


def main(with_transformer: bool = True) -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    pairs = benchmark_pairs()
    with threadpool_limits(1):
        scoring(pairs, with_transformer)
        solvers(pairs)
