"""How well the cosines of word vectors agree with people's ratings of word pairs."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from latalign.embeddings.glossary import word_table
from latalign.embeddings.vectors import WordVectors
from latalign.errors import InputError
from latalign.files.cells import number_of
from latalign.files.input_file import InputFile
from latalign.text.forms import normalize

PUBLIC_RATINGS = {
    "SimLex-999": "wordsim/EN-SIMLEX-999.txt",
    "WordSim-353": "wordsim/EN-WS-353-ALL.txt",
}

Rating = tuple[str, str, float]


class Agreement(NamedTuple):
    spearman: float | None
    """Over the covered pairs; None if they are too few or all alike."""
    covered: int
    """The pairs whose two words both have a vector."""
    pairs: int


def read_ratings(path: Path) -> list[Rating]:
    """Rows of two words and a number, under an optional header."""
    ratings, (header, rows, _) = [], word_table(InputFile(path, remedy=""))
    for number, (place, cells) in enumerate(rows):
        first, second, written = [*cells, "", ""][:3]
        if (rating := number_of(written)) is None and number == 0 and not header:
            continue
        if not (first and second and rating is not None and math.isfinite(rating)):
            raise InputError(f"{path}, {place}: expected two words and then a number")
        ratings.append((normalize(first), normalize(second), rating))
    if not ratings:
        raise InputError(f"{path} holds no rated pairs of words")
    return ratings


def agreement(vectors: WordVectors, ratings: list[Rating]) -> Agreement:
    from scipy.stats import spearmanr

    first, second, rated = zip(*ratings, strict=True)
    a, b = vectors.lookup(first).astype(float), vectors.lookup(second).astype(float)
    lengths = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    covered = lengths > 0
    cosines, gold = np.vecdot(a, b)[covered] / lengths[covered], np.array(rated)[covered]
    defined = len(gold) > 2 and np.ptp(cosines) > 0 and np.ptp(gold) > 0
    rho = float(spearmanr(cosines, gold).statistic) if defined else None
    return Agreement(rho, len(gold), len(ratings))
