"""Learns the weights by which `diff` tells rewording from change, in about a minute.

python -m recipes.diff

Run it again whenever the built-in similarity or check model changes. It prints its figures by
cross-validation over the documents, and writes latalign/diffing/weights.tsv.

It learns from the model-written revisions in recipes/revisions, to which the training splits of
IteraTeR and arXivEdits added nothing. A line with "#" names a document. Each sentence after "-"
is followed by its rewording after "+". There `{a=b}` are two ways to say the same, and in
`{a|b|kind}` b changes the meaning.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics import roc_auc_score

from latalign.arrays import Array
from latalign.diffing.judging import RESTING, WEIGHTS_FILE, weigh
from latalign.diffing.signs import Sign, find_signs

FOLDER = Path(__file__).with_name("revisions")

_PENALTY, _FOLDS = 0.5, 4
# To miss a change is the worse mistake.
_WEIGHT_OF_A_CHANGE = 2.0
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
            for old, new in zip(lines[::2], lines[1::2], strict=True):
                others = [
                    Version(_filled(new[2 : slot.start()] + slot[3] + new[slot.end() :]), slot[4])
                    for slot in _SLOT.finditer(new)
                ]
                yield Revised(name, old[2:], _filled(new[2:]), others)


def _filled(sentence: str) -> str:
    return _SLOT.sub(r"\1", sentence)


class Example(NamedTuple):
    document: str
    old: str
    new: str
    is_changed: bool
    is_heavy: bool


def examples() -> Iterator[Example]:
    """Each sentence against its rewordings, and these against one another, either way round."""
    draw = random.Random(0)
    for document, old, new, others in read_revisions():
        pairs = [(old, Version(new, None)), *((a, other) for a in (old, new) for other in others)]
        for first, (second, change) in pairs:
            a, b = draw.sample([first, second], 2)
            yield Example(document, a, b, change is not None, first == old)


def learn(signs: list[list[Sign]], is_changed: Array) -> dict[str, float]:
    """The likeliest weights, if the meaning has changed whenever any one sign is true."""
    names = DictVectorizer()
    rows = names.fit_transform(
        [{k: float(v) for k, v in s.features.items()} for own in signs for s in own]
    )
    owners = np.repeat(np.arange(len(signs)), list(map(len, signs)))
    columns = sparse.csr_array(rows.T)

    def loss(weights: Array) -> tuple[float, Array]:
        odds = RESTING + rows @ weights
        costs = np.bincount(owners, np.logaddexp(0, odds), len(signs)).clip(1e-4, 50)
        losses = np.where(is_changed, -_WEIGHT_OF_A_CHANGE * np.log(-np.expm1(-costs)), costs)
        slopes = np.where(is_changed, -_WEIGHT_OF_A_CHANGE / np.expm1(costs), 1)
        gradient = columns @ (slopes[owners] * expit(odds)) + _PENALTY * weights
        return losses.sum() + _PENALTY * weights @ weights / 2, gradient

    found = optimize.minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(names.feature_names_, found.round(2).tolist(), strict=True))


def main() -> None:
    documents, olds, news, *flags = zip(*examples(), strict=True)
    is_changed, is_heavy = np.array(flags)
    signs = list(find_signs(olds, news))
    folds = np.unique(documents, return_inverse=True)[1] % _FOLDS
    doubts = np.zeros(len(signs))
    for fold in range(_FOLDS):
        weights = learn(
            [signs[k] for k in np.flatnonzero(folds != fold)], is_changed[folds != fold]
        )
        doubts[folds == fold] = [
            weigh(signs[k], weights).doubt for k in np.flatnonzero(folds == fold)
        ]
    for name, part in (("whole sentences reworded", is_heavy), ("one place edited", ~is_heavy)):
        print(
            f"{name}: {part.sum():,} pairs, "
            f"AUC {roc_auc_score(is_changed[part], doubts[part]):.3f}, "
            f"changes found {np.mean(doubts[part & is_changed] >= 0.5):.1%}, "
            f"rewordings passed {np.mean(doubts[part & ~is_changed] < 0.5):.1%}"
        )
    lines = (f"{name}\t{weight + 0:.2f}\n" for name, weight in learn(signs, is_changed).items())
    WEIGHTS_FILE.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
