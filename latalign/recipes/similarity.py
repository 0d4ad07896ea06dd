"""Trains the built-in similarity model: `python -m latalign.recipes.similarity`."""

import re
import warnings
from dataclasses import replace

import numpy as np

from latalign.aligner.model import Aligner
from latalign.data.dataset import Dataset, Pairs
from latalign.models.file import BUILTIN_MODEL, save_model
from latalign.models.protocol import fit_for_user
from latalign.progress import silent
from latalign.tasks.catalogue import load_task

METHOD = "linear"
SETTINGS = {"share": 0.0, "conjunction_rate": 0.06}

TESTED_TASKS = ["sick-sts", "stsb", "semeval-sts", "msrp", "wang", "snli-partial"]
TESTED_TASKS += ["mtref", "edinburgh", "yodaqa-partial", "wqmprop-partial"]

_ANCHORS = 300
_PAIRS_PER_REORDERING = 40
_THING = r"(?:an?|the) \w+"
# A pattern, its rewriting, and the label that the benchmark's scale gives to such a change.
_REORDERINGS = (
    (rf"({_THING})( (?:is \w+ing|\w+s) )({_THING})", r"\3\2\1", 2.0),
    (rf"({_THING}) and ({_THING})(.*)", r"\2 and \1\3", 5.0),
    (rf"(.+) ((?:in|on|at) {_THING})", r"\2 \1", 5.0),
    (r"(.+) (in \w+)(.*) (on \w+day)(.*)", r"\4 \1\3\5 \2", 5.0),
)


def _loose_keys(pairs: Pairs) -> list[frozenset[str]]:
    """Equal for pairs that differ only in order, case, spacing or punctuation."""
    return [
        frozenset("".join(filter(str.isalnum, text.casefold())) for text in texts)
        for texts in zip(pairs.a, pairs.b, strict=True)
    ]


def training_pairs() -> Dataset:
    """The STS Benchmark's training split, less every pair that any task tests on."""
    with warnings.catch_warnings(action="ignore"):
        tests = [load_task(name).test for name in TESTED_TASKS]
    tested = {key for test in tests if test is not None for key in _loose_keys(test.pairs)}
    data = load_task("stsb").train
    return data.take([k for k, key in enumerate(_loose_keys(data.pairs)) if key not in tested])


def with_anchors(data: Dataset) -> Dataset:
    """Add what the benchmark lacks and needs no judge: the two ends of the scale, at any length.

    A few words of a text are wholly like themselves, and unlike nothing or a random other text.
    """
    random = np.random.default_rng(0)

    def excerpt() -> str:
        words = data.pairs.a[int(random.integers(len(data)))].split()
        start = random.integers(len(words))
        return " ".join(words[start : start + random.geometric(0.3)])

    a, b, labels = list(data.pairs.a), list(data.pairs.b), data.labels.tolist()
    for k in range(_ANCHORS):
        text, other = excerpt(), excerpt() if k % 10 else ""
        unrelated = set(text.casefold().split()).isdisjoint(other.casefold().split())
        for second, label in [(text, 5.0), (other, 0.0)][: 1 + unrelated]:
            a.append(text)
            b.append(second)
            labels.append(label)
    return replace(data, pairs=Pairs(a, b), labels=np.array(labels), genres=None)


def with_reorderings(data: Dataset) -> Dataset:
    """Add texts against themselves in another order, which the benchmark has too few of.

    Some orders change who does what, and others nothing. These labels are a rule's, not people's.
    """
    texts = dict.fromkeys(text.lower().rstrip(". ") for text in (*data.pairs.a, *data.pairs.b))
    added = []
    for pattern, rewriting, label in _REORDERINGS:
        found = filter(None, map(re.compile(pattern).fullmatch, texts))
        changed = [(each[0], each.expand(rewriting), label) for each in found]
        added += [row for row in changed if row[0] != row[1]][:_PAIRS_PER_REORDERING]
    a, b, labels = zip(*added, strict=True)
    pairs = Pairs([*data.pairs.a, *a], [*data.pairs.b, *b])
    return replace(data, pairs=pairs, labels=np.append(data.labels, labels), genres=None)


def train() -> Aligner:
    model = Aligner(METHOD, SETTINGS)
    data = with_anchors(with_reorderings(training_pairs()))
    fit_for_user(model, data, load_task("stsb").dev, None, silent)
    return model


if __name__ == "__main__":
    save_model(train(), BUILTIN_MODEL)
