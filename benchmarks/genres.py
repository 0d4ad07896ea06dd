"""The built-in model on genres that it never learned from, beside all-MiniLM-L6-v2.

python benchmarks/genres.py
"""

from collections import defaultdict
from functools import partial

import numpy as np
import results_page
from measuring import splits_of
from scipy.stats import spearmanr
from scoring import transformer_scorer

import latalign
from latalign.embeddings.context import DEFAULT_ENCODER

# SemEval's other genres are part of the STS Benchmark.
GENRES = ("OnWN", "SMTeuroparl", "SMTnews", "FNWN", "tweet-news", "answers-students", "belief")
# By this method, with each release's own code.
RELEASES = {
    "the first release": (0.791, 0.440, 0.546, 0.469, 0.732, 0.809, 0.774, 0.771),
    "the second release": (0.792, 0.468, 0.497, 0.516, 0.732, 0.818, 0.792, 0.789),
}


def left_out() -> dict[str, list[tuple[str, str, float]]]:
    rows = defaultdict(list)
    for part in splits_of(["semeval-sts"]):
        for genre, *row in zip(part.genres, part.pairs.a, part.pairs.b, part.labels, strict=True):
            rows[genre].append(row)
    sick = splits_of(["sick-sts"])[0]
    sick_rows = list(zip(sick.pairs.a, sick.pairs.b, sick.labels, strict=True))
    return {genre: rows[genre] for genre in GENRES} | {"SICK train": sick_rows}


def main() -> None:
    sets = left_out()
    scorers = {"built-in model": latalign.load().predict}
    scorers["all-MiniLM-L6-v2"] = transformer_scorer(DEFAULT_ENCODER)
    found = {
        name: [
            spearmanr(score([(a, b) for a, b, _ in rows]), [row[2] for row in rows]).statistic
            for rows in sets.values()
        ]
        for name, score in scorers.items()
    }
    figure = partial(results_page.figure, "spearman")
    table = ([name, *map(figure, [*own, np.mean(own)])] for name, own in (found | RELEASES).items())
    results_page.write("genres", ["ρ", *sets, "mean"], table)


if __name__ == "__main__":
    main()
