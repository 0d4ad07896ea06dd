"""The rough alignment that puts a query's candidates in order."""

import random

import numpy as np
import pytest

from latalign.datasets.catalogue import load_task
from latalign.embeddings.pooled import count_words
from latalign.embeddings.subwords import SubwordVectors
from latalign.matching.coverage import WordingBuilder, coverage
from latalign.matching.retriever import Retriever
from latalign.models.file import load_model
from latalign.pairs.dataset import Pairs
from latalign.text.tokenizer import tokenize

PAIRS = load_task("demo").train.pairs
TEXTS = sorted({*PAIRS.a, *PAIRS.b})


def wording(*chunks):
    builder = WordingBuilder()
    for texts in chunks:
        builder.add(*count_words(texts))
    return builder.built()


def plain_coverage(a, b):
    sides = []
    for words in tokenize([a, b]):
        vectors = SubwordVectors().lookup([word.form for word in words])
        lengths = np.linalg.norm(vectors, axis=1)
        sides.append((vectors[lengths > 4.2], lengths[lengths > 4.2]))
    (u, weights_a), (v, weights_b) = sides
    if not len(u) or not len(v):
        return 0
    cosines = u @ v.T / np.outer(weights_a, weights_b)
    credit = np.round(4 * np.clip((cosines - 0.1) / 0.3, 0, 1)) / 4
    covered_a = np.average(credit.max(axis=1), weights=weights_a)
    return (covered_a + np.average(credit.max(axis=0), weights=weights_b)) / 2


def test_coverage_is_that_of_comparing_every_two_words():
    rng = random.Random(0)
    queries, candidates = (
        [" ".join(rng.sample(TEXTS, size)) for size in (1, 1, 1, 2, 3, 9)] + ["", "of the", "猫 🍕"]
        for _ in range(2)
    )
    asked = rng.sample(range(len(queries)), len(queries))
    proposed = np.array([rng.choices(range(len(candidates)), k=8) for _ in asked], np.int32)
    theirs = wording(candidates[:4], candidates[4:])
    found = coverage(wording(queries), np.array(asked), theirs, proposed)
    expected = [
        [plain_coverage(queries[query], candidates[k]) for k in row]
        for query, row in zip(asked, proposed, strict=True)
    ]
    # A cosine on the edge of a level may fall on either side.
    assert found == pytest.approx(np.array(expected), abs=0.01)
    assert found.max() > 0.5


def test_the_likeliest_are_the_nearest_in_an_order_that_suits_the_model_better():
    queries = sorted(set(PAIRS.a))
    candidates = [" ".join(pair) for pair in zip(PAIRS.b, PAIRS.b[7:], strict=False)]
    retriever = Retriever(candidates, len(queries), weighs_words=True)
    nearest = retriever.nearest(queries, 40, threads=1).indices
    likeliest = retriever.likeliest(queries, 40, threads=1)
    assert (np.sort(nearest) == np.sort(likeliest)).all()
    assert (likeliest == retriever.likeliest(queries, 40, threads=3)).all()

    def mean_score(indices):
        pairs = Pairs(np.repeat(queries, 10).tolist(), [candidates[k] for k in indices.ravel()])
        return load_model().score(pairs).mean()

    assert mean_score(likeliest[:, :10]) > mean_score(nearest[:, :10])


def test_a_text_given_by_its_index_has_the_order_of_the_text_itself():
    retriever = Retriever(TEXTS, len(TEXTS), weighs_words=True)
    by_index = retriever.likeliest(np.arange(20, 60), 30, threads=1)
    assert (by_index == retriever.likeliest(TEXTS[20:60], 30, threads=1)).all()
