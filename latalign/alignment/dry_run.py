"""Compiles the scorer without reading a text, so that it and the reader can be compiled at once.

python -m latalign.alignment.dry_run METHOD
"""

import sys
from contextlib import AbstractContextManager

import numpy as np

from latalign.alignment.inference import CompiledModel, Linear, Steering, _score_pairs, score_pairs
from latalign.alignment.weights import Weights
from latalign.alignment.workspace import NO_LEDGER, new_workspace
from latalign.compiled.aside import compiling_aside
from latalign.embeddings.english import NO_RELATIONS
from latalign.features.prior import Prior
from latalign.hashing import empty_table
from latalign.reading import layouts as r


def scorer_compiled_aside(method: str) -> AbstractContextManager[None]:
    return compiling_aside(_score_pairs, __name__, method)


def score_nothing(method: str) -> None:
    """Every argument has the type that it has for plain texts and a loaded model."""
    no_vectors = np.zeros((0, 0), np.int16)
    corpus = r.Corpus(
        sides=np.zeros((1, 2), np.int64),
        first=np.zeros(2, np.int64),
        ids=np.zeros(0, np.int32),
        words=np.zeros(0, r.TOKEN),
        units=no_vectors,
        concepts=np.zeros(0, r.CONCEPT),
        context=no_vectors,
        sentences=no_vectors,
        opposites=np.zeros(0, np.int32),
        custom=np.zeros((0, 0), np.float32),
        custom_first=np.zeros(2, np.int64),
        notes=r.NO_NOTES,
        english=NO_RELATIONS,
    )
    weights = Weights.zeros(1)
    scorer = CompiledModel(
        r.Options(False, False, 0, False, False),
        Steering(Prior(), 0.0, 0, 0.0),
        Linear(weights.dense, empty_table(0), weights.sparse),
        weights.network._replace(inputs=np.zeros((1, int(method == "deep")), np.float32)),
    )
    work = new_workspace(corpus, scorer.network)
    score_pairs(scorer, corpus, np.zeros(0, np.int64), work, np.zeros((0, 1)), NO_LEDGER)


if __name__ == "__main__":
    score_nothing(sys.argv[1])
