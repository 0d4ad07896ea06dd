"""Datasets whose texts do not matter, for testing what is done with their labels."""

import numpy as np

from latalign.pairs.dataset import Dataset, GoldLinks, Pairs, Target


def distinct_pairs(count):
    return Pairs([f"a{i}" for i in range(count)], [f"b{i}" for i in range(count)])


def graded(labels, scale=None, genres=None):
    genres = None if genres is None else np.array(genres)
    target = Target("similarity", scale=scale)
    return Dataset(distinct_pairs(len(labels)), np.array(labels, float), target, genres=genres)


def classed(labels, classes=("x", "y", "z"), **meaning):
    target = Target("classification", classes=classes, **meaning)
    return Dataset(distinct_pairs(len(labels)), np.array(labels), target)


def ranked(queries, labels):
    pairs = Pairs([f"q{query}" for query in queries], distinct_pairs(len(labels)).b)
    return Dataset(pairs, np.array(labels, float), Target("ranking"), np.array(queries))


def linked(*gold):
    links = (GoldLinks(frozenset(sure), frozenset(possible)) for sure, possible in gold)
    pairs = Pairs(["a b c d"] * len(gold), ["e f g h"] * len(gold), pretokenized=True)
    return Dataset(pairs, np.fromiter(links, dtype=object), Target("alignment"))
