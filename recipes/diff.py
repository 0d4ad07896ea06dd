"""Learns the weights by which `diff` tells rewording from change, in half a minute.

python -m recipes.diff

Run it again whenever the built-in similarity or check model changes. It prints its figures by
cross-validation over the documents, and writes latalign/diffing/weights.json.

It learns from the model-written revisions in recipes/revisions. A line with "#" names a document.
A sentence after "+" rewords the one above it, if that starts with "-". In it `{a=b}` are two ways
to say the same, and in `{a|b|kind}` b changes the meaning.
"""

import json
import random
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer

from latalign.arrays import Array
from latalign.diffing.judging import RESTING, WEIGHTS_FILE, Weights, find_signs, weigh
from latalign.diffing.signs import Sign

FOLDER = Path(__file__).with_name("revisions")

_PENALTY, _FOLDS = 1.0, 4
# To miss a change is the worse mistake, most of all where little else was touched.
_CHANGE_AMID_REWORDING, _CHANGE_ALONE = 1.25, 4.0
_SHARE_UNRELATED, _SHARE_JOINED = 0.2, 0.8
_SLOT = re.compile(r"\{([^{}|=]*)([|=])([^{}|]*)(?:\|(\w+))?\}")


class Version(NamedTuple):
    text: str
    change: str | None
    """The kind of change of meaning, if there is one."""


class Revised(NamedTuple):
    document: str
    old: str
    new: str
    others: list[Version]
    """The new sentence with one slot at its second choice."""


def read_revisions() -> Iterator[Revised]:
    for path in sorted(FOLDER.glob("*.txt")):
        for part in path.read_text(encoding="utf-8").split("\n# ")[1:]:
            name, *lines = part.strip().split("\n")
            for above, new in pairwise(["", *lines]):
                if not new.startswith("+"):
                    continue
                others = [
                    Version(_filled(new[2 : slot.start()] + slot[3] + new[slot.end() :]), slot[4])
                    for slot in _SLOT.finditer(new)
                ]
                yield Revised(name, above[2:] * above.startswith("-"), _filled(new[2:]), others)


def _filled(sentence: str) -> str:
    return _SLOT.sub(r"\1", sentence)


class Example(NamedTuple):
    document: str
    old: str
    new: str
    is_changed: bool
    is_heavy: bool


def examples() -> Iterator[Example]:
    """Each sentence against its rewordings, and these against one another, either way round.

    Some also meet the sentence before, or are joined to another, so that distance and length vary.
    """
    draw = random.Random(0)
    revisions = list(read_revisions())
    rewritten = [each for each in revisions if each.old]
    for k, (document, old, new, others) in enumerate(revisions):
        versions = [Version(new, None), *others]
        pairs = [(a, version, a == old) for a in (old, new) for version in versions if a]
        if old and draw.random() < _SHARE_UNRELATED:
            pairs.append((old, Version(revisions[k - 1].new, "wording"), True))
        if draw.random() < _SHARE_JOINED:
            (text, change), other = draw.choice(versions), draw.choice(rewritten)
            joined = Version(_joined(other.new, text), change)
            pairs.append((_joined(other.old, draw.choice([old or new, new])), joined, True))
        for first, (second, change), is_heavy in pairs:
            if first != second:
                a, b = draw.sample([first, second], 2)
                yield Example(document, a, b, change is not None, is_heavy)


def _joined(first: str, second: str) -> str:
    return f"{first[:-1]}; {second[0].lower()}{second[1:]}"


def learn(signs: list[list[Sign]], is_changed: Array, is_heavy: Array) -> Weights:
    """The likeliest weights, if the meaning has changed whenever any one sign is true.

    A weight is the sum of its own part and one that all families of signs share for that feature.
    """
    names = DictVectorizer()
    rows = names.fit_transform(
        [{(s.family, k): float(v) for k, v in s.features.items()} for own in signs for s in own]
    )
    owners = np.repeat(np.arange(len(signs)), list(map(len, signs)))
    shared = np.unique([name for _, name in names.feature_names_], return_inverse=True)[1]
    parts = sparse.hstack([sparse.eye_array(len(shared)), np.eye(shared.max() + 1)[shared]], "csr")
    rows = sparse.csr_array(rows @ parts)
    columns = sparse.csr_array(rows.T)
    stakes = np.where(is_heavy, _CHANGE_AMID_REWORDING, _CHANGE_ALONE)

    def loss(weights: Array) -> tuple[float, Array]:
        odds = RESTING + rows @ weights
        costs = np.bincount(owners, np.logaddexp(0, odds), len(signs)).clip(1e-4, 50)
        losses = np.where(is_changed, -stakes * np.log(-np.expm1(-costs)), costs)
        slopes = np.where(is_changed, -stakes / np.expm1(costs), 1)
        gradient = columns @ (slopes[owners] * expit(odds)) + _PENALTY * weights
        return losses.sum() + _PENALTY * weights @ weights / 2, gradient

    found = optimize.minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    weights: Weights = {}
    for (family, name), weight in zip(names.feature_names_, parts @ found, strict=True):
        weights.setdefault(family, {})[name] = round(float(weight), 2) + 0
    return weights


def main() -> None:
    documents, olds, news, *flags = zip(*examples(), strict=True)
    is_changed, is_heavy = np.array(flags)
    signs = find_signs(olds, news)
    folds = np.unique(documents, return_inverse=True)[1] % _FOLDS
    doubts = np.zeros(len(signs))
    for fold in range(_FOLDS):
        rest = np.flatnonzero(folds != fold)
        weights = learn([signs[k] for k in rest], is_changed[rest], is_heavy[rest])
        doubts[folds == fold] = [
            weigh(signs[k], weights).doubt for k in np.flatnonzero(folds == fold)
        ]
    for name, part in (("whole sentences reworded", is_heavy), ("one place edited", ~is_heavy)):
        print(
            f"{name}: {part.sum():,} pairs, "
            f"changes found {np.mean(doubts[part & is_changed] >= 0.5):.1%}, "
            f"rewordings passed {np.mean(doubts[part & ~is_changed] < 0.5):.1%}"
        )
    written = json.dumps(learn(signs, is_changed, is_heavy), indent=1)
    WEIGHTS_FILE.write_text(written + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
