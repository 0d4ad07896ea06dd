"""A toy language for the Siamese tests, in which words about one topic have similar vectors."""

import numpy as np

from latalign.models.registry import create
from latalign.pairs.dataset import Dataset, Pairs, Target

METHODS = ("avg", "dan", "rnn", "cnn", "rnn-cnn", "attn1511")
KINDS = ("similarity", "classification", "ranking")
TOPICS = ("cat", "sea", "law")
ENDINGS = ("ab", "ed", "ic", "og", "um", "yx")
"""The last is kept out of `pairs_of`, to stand for words that training never saw."""
FILLERS = ("the", "of", "very", "some")


def write_vectors(path, seed=0, dim=12):
    random = np.random.default_rng(seed)
    vectors = {word: 0.2 * random.normal(size=dim) for word in FILLERS}
    for topic in TOPICS:
        centre = random.normal(size=dim)
        vectors |= {topic + ending: centre + 0.2 * random.normal(size=dim) for ending in ENDINGS}
    path.write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in vectors.items()))
    return str(path)


def text(topic, endings, random):
    words = [TOPICS[topic] + ending for ending in random.choice(endings, 3)]
    return " ".join(random.permutation([*words, *random.choice(FILLERS, random.integers(3))]))


def pairs_of(kind, count, seed, symmetric=False):
    """Texts match if they are about one topic. They share no content word, so overlap is no use."""
    random = np.random.default_rng(seed)
    queries = np.arange(count) // 4
    topics = random.integers(len(TOPICS), size=count)[queries]
    asked = [text(topic, ENDINGS[:2], random) for topic in topics[::4]]
    labels = np.arange(count) % 2
    others = (topics + random.integers(1, len(TOPICS), size=count)) % len(TOPICS)
    answers = [text(topic, ENDINGS[2:5], random) for topic in np.where(labels, topics, others)]
    pairs = Pairs([asked[query] for query in queries], answers)
    if kind == "similarity":
        return Dataset(pairs, 1.0 + 4 * labels, Target(kind, symmetric))
    if kind == "classification":
        return Dataset(pairs, labels, Target(kind, symmetric, classes=("no", "yes"), positive=1))
    return Dataset(pairs, labels, Target(kind, symmetric), queries)


def trained(method, train, dev=None, init=None, **settings):
    """A tiny model, by default barely trained."""
    quick = {"epochs": 1, "n_jobs": 1, "device": "cpu"} | ({} if init else {"width": 8})
    model = create(method, train.target.kind, quick | settings)
    model.fit(train, dev, init=init)
    return model
