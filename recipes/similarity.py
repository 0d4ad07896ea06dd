"""Trains the built-in similarity model: `python -m recipes.similarity`."""

import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

import numpy as np

from latalign.datasets.catalogue import load_task
from latalign.features import differences
from latalign.features.catalogue import CLOSE_READING, FEATURES
from latalign.models.aligner.model import Aligner
from latalign.models.file import BUILTIN_MODEL, save_model
from latalign.models.protocol import fit_for_user
from latalign.pairs.dataset import Dataset, Pairs
from latalign.progress import silent
from recipes.rewritings import Rewriting, rewritten

METHOD = "linear"
SETTINGS = {"share": 0.0, "learning_rate": 0.1, "conjunction_rate": 0.015}

TESTED_TASKS = ["sick-sts", "stsb", "semeval-sts", "msrp", "wang", "snli-partial"]
TESTED_TASKS += ["mtref", "edinburgh", "yodaqa-partial", "wqmprop-partial", "paws", "nli-mix"]

COSTS = (*range(differences.CONFLICTS, differences.CANCELS), differences.CONFLICT)
COSTS += (differences.DENIES, differences.DENIES + 1)
"""A conflict never adds to the score, whatever the pairs that happen to have one."""

_UNSURE = ("replaced", "extra", "rivalled", "moved", "conjuncts", "exchanged")
_ANCHORS, _LONG_ANCHORS, _PAIRS_IN_A_SHARE, _PAWS_PAIRS, _NLI_PAIRS = 300, 1500, 60, 1000, 1500
# What people's labels of other kinds amount to on the benchmark's scale.
_PAWS_SCORES = np.array([3.2, 4.7])
_NLI_SCORES = {"contradiction": 2.4, "entailment": 4.4}
_LEAST_OVERLAP = 0.65
_LONG_PAIR, _UNRELATED = 330, 0.3
_WEIGHT_OF_ADDED, _A_WORD_OR_TWO = 0.06, 12


def _loose_keys(pairs: Pairs) -> list[frozenset[str]]:
    """Equal for pairs that differ only in order, case, spacing or punctuation."""
    return [
        frozenset("".join(filter(str.isalnum, text.casefold())) for text in texts)
        for texts in zip(pairs.a, pairs.b, strict=True)
    ]


@cache
def _tested() -> set[frozenset[str]]:
    with warnings.catch_warnings(action="ignore"):
        tests = [load_task(name).test for name in TESTED_TASKS]
    return {key for test in tests if test is not None for key in _loose_keys(test.pairs)}


def _untested(task: str, split: str = "train") -> Dataset:
    """A task's split, less every pair that any task tests on."""
    with warnings.catch_warnings(action="ignore"):
        data: Dataset = getattr(load_task(task), split)
    return data.take([k for k, key in enumerate(_loose_keys(data.pairs)) if key not in _tested()])


def _anchors(texts: Sequence[str], random: Random) -> Iterator[Rewriting]:
    """The two ends of the scale, at any length, which need no judge.

    A few words of a text are wholly like themselves, and unlike a random other text.
    """

    def excerpt() -> str:
        words = random.choice(texts).split()
        start = random.randrange(len(words))
        return " ".join(words[start : start + 1 + int(random.expovariate(0.35))])

    yield from (Rewriting(mark, mark, 5.0) for mark in ".,?!-+%€→✓👍")
    for _ in range(_ANCHORS):
        text, other = excerpt(), excerpt()
        yield Rewriting(text, text, 5.0)
        if set(text.casefold().split()).isdisjoint(other.casefold().split()):
            yield Rewriting(text, other, 0.0)
        # An answer may be a single word of grammar, such as "No."
        answer = text.split()[0].capitalize() + random.choice(".!?")
        yield Rewriting(answer, answer, 5.0)


def _long_anchors(texts: Sequence[str], random: Random) -> Iterator[Rewriting]:
    """Without these, a long text's many unaligned words may add up to a high score."""
    for k in range(_LONG_ANCHORS):
        a, b = (" ".join(random.sample(texts, random.choice((1, 1, 2, 4)))) for _ in "ab")
        if len(a + b) > _LONG_PAIR:
            yield Rewriting(a, b, _UNRELATED)
        if k % 10 == 0:
            yield Rewriting(a, a, 5.0)
            yield Rewriting(a, f"{a} {b}", 1.5 + 3 * len(a) / len(a + b))


def _near_copies(nli: Dataset, random: Random) -> list[Rewriting]:
    """Pairs that differ in a few words, which people say follow from or contradict each other."""
    found = []
    for a, b, label in zip(nli.pairs.a, nli.pairs.b, nli.labels.tolist(), strict=True):
        x, y = (set(re.findall(r"\w+", text.casefold())) for text in (a, b))
        score = _NLI_SCORES.get(str(nli.target.classes[label]))
        if score and x != y and len(x & y) >= _LEAST_OVERLAP * max(len(x), len(y)):
            found.append(Rewriting(a, b, score))
    return random.sample(found, _NLI_PAIRS)


@cache
def training_pairs(splits: tuple[str, ...] = ("train", "dev")) -> Dataset:
    """The STS Benchmark's pairs, and what it has too little of.

    To choose features or settings, learn from "train" alone and measure on dev.
    """
    random, nli = Random(0), _untested("nli-mix")
    parts = (_untested("stsb", split) for split in splits)
    judged = [row for d in parts for row in zip(d.pairs.a, d.pairs.b, d.labels, strict=True)]
    paws = _untested("paws").take(range(_PAWS_PAIRS))
    texts = [*nli.pairs.a, *nli.pairs.b]
    added = [
        *_anchors([row[0] for row in judged], random),
        *_long_anchors(texts, random),
        *map(Rewriting.at_its_length, rewritten(texts, _PAIRS_IN_A_SHARE, random)),
        *_near_copies(nli, random),
        *zip(paws.pairs.a, paws.pairs.b, _PAWS_SCORES[paws.labels].tolist(), strict=True),
    ]
    a, b, labels = zip(*judged, *added, strict=True)
    # A word or two have so few links that only their full weight lifts them to the top.
    own = [1 if x == y and len(x) < _A_WORD_OR_TWO else _WEIGHT_OF_ADDED for x, y, _ in added]
    weights = np.array([1.0] * len(judged) + own)
    return Dataset(Pairs(a, b), np.array(labels), load_task("stsb").train.target, weights=weights)


def guesses() -> frozenset[int]:
    """The features that guess at a conflict where close reading has found none.

    They fit the benchmark's habits. On other genres they charge a free paraphrase for its words,
    and let an unrelated pair off for having no near copy to differ from.
    """
    sure = {k for k in CLOSE_READING if not FEATURES[k].name.split(": ")[-1].startswith(_UNSURE)}
    unsure = {k for k, feature in FEATURES.items() if feature.group in ("negation", "names")}
    return frozenset((unsure | set(CLOSE_READING)) - sure)


def train() -> Aligner:
    model = Aligner(METHOD, SETTINGS)
    model.design = model.design._replace(left_out=guesses(), costs=COSTS)
    fit_for_user(model, training_pairs(), None, None, silent)
    model.origin = model.origin._replace(general=True)
    return model


if __name__ == "__main__":
    save_model(train(), BUILTIN_MODEL)
