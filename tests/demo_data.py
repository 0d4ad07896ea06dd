"""The demo pairs as every kind of task, and awkward pairs that a model must cope with."""

import random

import numpy as np

from latalign import AlignmentClassifier, AlignmentRanker, AlignmentRegressor
from latalign.datasets.catalogue import load_task

_SPLITS = load_task("demo")
PAIRS, DEV, TEST = (list(zip(part.pairs.a, part.pairs.b, strict=True)) for part in _SPLITS)
SCORES, DEV_SCORES, TEST_SCORES = (part.labels for part in _SPLITS)
CLASSES = ["far", "near", "same"]

AWKWARD = [
    ("", ""),
    ("", "tea"),
    ("the the the", "the the"),
    ("a b a b", "b a b a"),
    ("It costs $1,000.50, not 19!", "It costs 91 dollars"),
    ("今天天气很好", "今天天气不好"),
    ("I ❤️ 🍕", "I love pizza 👨‍👩‍👧"),
    ("Straße\u00a0und\tCafé", "STRASSE und Cafe\u0301"),
    ("ice cream isn’t cheap", "icecream cannot be dear"),
    ("see https://example.org/a?b=1", "\x00 \ud800 <b>"),
]


def classes_of(scores):
    return np.array(CLASSES)[np.digitize(scores, [2.0, 3.8])]


def as_ranking(pairs, scores):
    """Each close pair's second text must beat those of three other pairs."""
    close = [pair for pair, score in zip(pairs, scores, strict=True) if score >= 3]
    rows = [(a, close[k - step][1]) for k, (a, _) in enumerate(close) for step in range(4)]
    return rows, [1, 0, 0, 0] * len(close)


def fitted(method, kind, **settings):
    if kind == "similarity":
        return AlignmentRegressor(method, **settings).fit(PAIRS, SCORES)
    if kind == "classification":
        model = AlignmentClassifier(method, classes=CLASSES, **settings)
        return model.fit(PAIRS, classes_of(SCORES))
    return AlignmentRanker(method, **settings).fit(*as_ranking(PAIRS, SCORES))


def outputs(model, pairs):
    return getattr(model, "predict_proba", model.predict)(pairs)


def pairs_with_ties(count, seed):
    """So few words that most pairs have several equally good alignments."""
    rng, words = random.Random(seed), ["the", "The", "a", "dog", "dogs", "not", "2", "two", "."]
    texts = [" ".join(rng.choices(words, k=rng.randrange(7))) for _ in range(2 * count)]
    return list(zip(texts[::2], texts[1::2], strict=True))
