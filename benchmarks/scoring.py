"""Scoring speed beside WordLlama and two transformers, and the solver beside its rivals.

Raw strings go in and scores come out. Each timing has a freshly loaded model, which knows no word
yet; loading and compiling are not timed. The rivals take turns for `ROUNDS` rounds. A figure is the
median, and a ratio the median of each round's own, since a shared machine's speed drifts.
The transformers would take an hour, so each round gives them another even sample of the pairs.

For AVX2 alone, on a machine with AVX-512, set NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES=+avx2.
The checksums of the scores should stay the same.
"""

import logging
import os
import tempfile
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
from measuring import benchmark_pairs, seconds_of, splits_of
from scipy.optimize import linear_sum_assignment
from threadpoolctl import threadpool_limits

import latalign
from latalign.alignment.assignment import NODE, best_matching, solve
from latalign.alignment.scoring import raw_scores
from latalign.arrays import Array
from latalign.compiled import kernel
from latalign.compiled.cosines import eight_dots
from latalign.compiled.lanes import WIDTH, as_lanes, load, store
from latalign.embeddings.context import DEFAULT_ENCODER
from latalign.models.aligner.batches import batches
from latalign.models.file import load_model, save_model
from latalign.models.registry import create
from latalign.pairs.python_input import as_pairs
from latalign.reading.layouts import Corpus

ROUNDS = 7
BI_ENCODER_SAMPLE, CROSS_ENCODER_SAMPLE = 512, 192
CROSS_ENCODER = "cross-encoder/nli-deberta-v3-small"
ILP_SAMPLE = 1000

Pairs = list[tuple[str, str]]
Scorer = Callable[[Pairs], object]


def latalign_scorer(model: Path | str, threads: int = 1) -> Scorer:
    return latalign.load(model, n_jobs=threads).predict


def compiled_scorer(pairs: Pairs, threads: int) -> Scorer:
    """Of pairs already read. It has no serial part, so it shows what the machine's cores give."""
    model = load_model()
    corpora = [model.reader.read(batch).corpus for batch in batches(as_pairs(pairs), threads)]

    def score(_: Pairs) -> object:
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(partial(raw_scores, model._scorer), corpora))

    return score


@kernel
def _multiply_all(corpus: Corpus, ids: Array, sums: Array) -> None:
    first, units, found = corpus.first, corpus.units, as_lanes(0, np.float32, WIDTH)
    for a, b in corpus.sides:
        for j in range(first[b], first[b + 1], WIDTH):
            rows = load(ids, j, as_lanes(0, np.int32, WIDTH))
            for i in range(first[a], first[a + 1]):
                found = found + eight_dots(units[ids[i]], units, rows)
    store(sums, 0, found)


def dot_products(pairs: Pairs) -> Scorer:
    """Of each word with each word of the other text. With the solver's time, this is the limit."""
    reader, sums = load_model().reader, np.empty(WIDTH, np.float32)
    corpora = [reader.read(batch).corpus for batch in batches(as_pairs(pairs))]
    return lambda _: [_multiply_all(read, np.pad(read.ids, (0, WIDTH)), sums) for read in corpora]


def wordllama_scorer() -> Scorer:
    import wordllama

    folder = Path(wordllama.__file__).parent
    model = wordllama.WordLlama.load(cache_dir=folder, disable_download=True)
    return partial(_cosines, partial(model.embed, norm=True))


@cache
def transformer_scorer(name: str) -> Scorer:
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer

    # Importing wordllama turns on every library's log messages.
    logging.disable(logging.INFO)
    torch.set_num_threads(1)
    if name == CROSS_ENCODER:
        classify = partial(CrossEncoder(name, device="cpu").predict, show_progress_bar=False)
        # Pairs of like length share a batch, which spares it most of the padding.
        return lambda pairs: classify(sorted(pairs, key=lambda pair: sum(map(len, pair))))
    model = SentenceTransformer(name, device="cpu")
    return partial(_cosines, partial(model.encode, show_progress_bar=False))


def _cosines(embed: Callable[[list[str]], Array], pairs: Pairs) -> Array:
    a, b = (embed(list(side)) for side in zip(*pairs, strict=True))
    return np.einsum("ij,ij->i", a, b)


def trained_deep(folder: Path) -> Path:
    train, dev, _ = splits_of(["stsb"])
    model = create("deep", "similarity", {"sim": "vectors,ppdb,wordnet", "epochs": 2})
    model.fit(train, dev)
    save_model(model, folder / "deep")
    return folder / "deep"


def take_turns(
    pairs: Pairs, rivals: dict[str, Callable[[], Scorer]], samples: dict[str, int]
) -> dict[str, Array]:
    """Each rival's seconds a pair in each round."""
    seconds = {name: np.empty(ROUNDS) for name in rivals}
    for make in rivals.values():
        make()(pairs[:64])
    for turn in range(ROUNDS):
        for name, make in rivals.items():
            given = pairs[turn :: len(pairs) // samples[name]] if name in samples else pairs
            seconds[name][turn] = seconds_of(partial(make(), given)) / len(given)
    return seconds


def scoring(pairs: Pairs, with_transformers: bool) -> None:
    peers = {"WordLlama": wordllama_scorer}
    samples = {DEFAULT_ENCODER: BI_ENCODER_SAMPLE, CROSS_ENCODER: CROSS_ENCODER_SAMPLE}
    if with_transformers:
        peers |= {name: partial(transformer_scorer, name) for name in samples}
    with tempfile.TemporaryDirectory() as folder:
        ours = {
            "similarity": partial(latalign_scorer, "similarity"),
            "similarity, two threads": partial(latalign_scorer, "similarity", 2),
            "entailment": partial(latalign_scorer, "entailment"),
            "deep, lexicons": partial(latalign_scorer, trained_deep(Path(folder))),
        }
        alone = {
            "the dot products": partial(dot_products, pairs),
            "the compiled scorer": partial(compiled_scorer, pairs, 1),
            "the compiled scorer, two threads": partial(compiled_scorer, pairs, 2),
        }
        seconds = take_turns(pairs, alone | ours | peers, samples)
    print(f"scoring {len(pairs):,} pairs, on one thread unless it says two")
    for name in ("similarity", "entailment"):
        scores = latalign.load(name).model_.score(as_pairs(pairs))
        print(f"  a checksum of the scores of {name}: {zlib.crc32(scores.tobytes()):08x}")
    for name, taken in seconds.items():
        ratios = "".join(
            f"  {np.median(seconds[peer] / taken):7.1f}× {peer.split('/')[-1]}"
            for peer in (peers if name in ours else ())
        )
        print(f"  {name.split('/')[-1]:34}{1e6 * np.median(taken):9.1f} µs a pair{ratios}")
    for name in ("similarity", "the compiled scorer"):
        gains = seconds[name] / seconds[f"{name}, two threads"]
        low, median, high = np.percentile(gains, [25, 50, 75])
        print(
            f"  {name}, two threads against one: {median:.2f}× (quartiles {low:.2f} and "
            f"{high:.2f}), by Amdahl's law a serial share of {2 / median - 1:.0%}"
        )


def gain_matrices(pairs: Pairs) -> list[Array]:
    """What the built-in model hands its solver for each pair."""
    model, found = load_model(), []

    def record(gains: Array) -> Array:
        found.append(gains.copy())
        return best_matching(gains)

    raw_scores(model._scorer, model.reader.read(as_pairs(pairs)).corpus, record)
    return found


@kernel
def solve_all(gains: Array, shapes: Array, columns: Array, nodes: Array) -> None:
    start = 0
    for k in range(len(shapes)):
        n, m = shapes[k, 0], shapes[k, 1]
        solve(gains[start:], m, columns[:n], nodes)
        start += n * m


def solvers(pairs: Pairs) -> None:
    from latalign.alignment.ilp import solve_ilp

    matrices = gain_matrices(pairs)
    shapes = np.array([gains.shape for gains in matrices])
    room = int(shapes.sum(axis=1).max())
    flat = np.concatenate([*(gains.ravel() for gains in matrices), np.zeros(WIDTH)])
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


def main(with_transformers: bool = True) -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    pairs = benchmark_pairs()
    with threadpool_limits(1):
        scoring(pairs, with_transformers)
        solvers(pairs)
