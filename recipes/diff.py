"""Learns the weights by which `diff` tells rewording from change, in a minute.

python -m recipes.diff EDITS ...

Run it again whenever the built-in similarity model or its reading changes. It prints its figures by
cross-validation over the documents, and writes latalign/diffing/weights.json.

EDITS are people's revisions, for which the built-in weights had the train and dev splits of
arXivEdits: a JSON object a line, with `old`, `new`, the document as `group`, and a `label` of 1 if
the content changed.

Most is learned from the model-written revisions in recipes/revisions. A line with "#" names a
document. A sentence after "+" rewords the one above it, if that starts with "-". In it `{a=b}` are
two ways to say the same, and in `{a|b|kind}` b changes the meaning.
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from latalign.arrays import Array
from latalign.diffing.judging import DECISIVE, doubts
from latalign.diffing.signs import find_signs
from latalign.diffing.weighing import WEIGHTS_FILE, Features, Network, features_of
from latalign.embeddings.pooled import ones

FOLDER = Path(__file__).with_name("revisions")

_PENALTY, _SUBJECT_PENALTY = 6.0, 1.5
_MEMBERS, _HIDDEN, _STEPS, _FOLDS = 4, 12, 120, 4
_RESTING = -3.0
"""The log odds of a sign whose features weigh nothing."""
# To miss a change is the worse mistake, most of all where little else was touched.
_REWORDED, _TOUCHED, _BY_PEOPLE = "whole sentences reworded", "one place edited", "people's edits"
_STAKES = {_REWORDED: 1.0, _TOUCHED: 4.0, _BY_PEOPLE: 1.0}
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
    sort: str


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
                yield Example(
                    document, a, b, change is not None, _REWORDED if is_heavy else _TOUCHED
                )


def _joined(first: str, second: str) -> str:
    return f"{first[:-1]}; {second[0].lower()}{second[1:]}"


def edits(path: str) -> Iterator[Example]:
    for row in map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()):
        yield Example(row["group"], row["old"], row["new"], bool(row["label"]), _BY_PEOPLE)


def learn(features: Features, owners: Array, is_changed: Array, stakes: Array) -> Network:
    """The mean of several networks, which is steadier than any of them, as one wider network."""
    members = [_learn_one(features, owners, is_changed, stakes, seed) for seed in range(_MEMBERS)]
    inputs = {name: np.array([x.inputs[name] for x in members]) for name in members[0].inputs}
    return Network(
        {name: np.r_[rows[:, 0].mean(), rows[:, 1:].ravel()] for name, rows in inputs.items()},
        np.concatenate([x.outputs for x in members]) / _MEMBERS,
        np.mean([x.subject for x in members], axis=0),
    )


def _learn_one(
    features: Features, owners: Array, is_changed: Array, stakes: Array, seed: int
) -> Network:
    """The likeliest weights, if a pair's meaning has changed whenever any one of its signs is true.

    `owners` are the signs' pairs, and `stakes` what it costs to miss each pair's change.
    """
    labels, used = np.unique(features.labels, return_inverse=True)
    marks = ones(used.ravel().astype(np.int32), [2] * len(used), len(labels))
    measures = np.array(list(features.measures.values()), np.float32).T
    # Centred measures are learned sooner. "any" takes up what that shifts.
    means = measures.mean(0) * (np.array(list(features.measures)) != "any")
    measures, subject = measures - means, features.subject.astype(np.float32)
    sizes = [len(means) * (1 + _HIDDEN), len(labels) * (1 + _HIDDEN), _HIDDEN, subject.shape[1]]
    penalties = np.repeat([_PENALTY, _PENALTY, _PENALTY, _SUBJECT_PENALTY], sizes)
    pairs, owners = np.unique(owners, return_inverse=True)
    is_changed, stakes = is_changed[pairs], stakes[pairs]

    def unpacked(weights: Array) -> list[Array]:
        parts = np.split(weights.astype(np.float32), np.cumsum(sizes)[:-1])
        return [part.reshape(-1, 1 + _HIDDEN) for part in parts[:2]] + parts[2:]

    def loss(weights: Array) -> tuple[float, Array]:
        of_measures, of_labels, outputs, of_subject = unpacked(weights)
        sums = measures @ of_measures + marks @ of_labels
        hidden = sums[:, 1:].clip(0)
        odds = _RESTING + sums[:, 0] + hidden @ outputs + subject @ of_subject
        costs = np.bincount(owners, np.logaddexp(0, odds)).clip(1e-4, 50)
        losses = np.where(is_changed, -stakes * np.log(-np.expm1(-costs)), costs)
        slopes = np.where(is_changed, -stakes / np.expm1(costs), 1)[owners] * expit(odds)
        slopes = slopes.astype(np.float32)
        inner = np.c_[slopes, (hidden > 0) * outputs * slopes[:, None]]
        parts = measures.T @ inner, marks.T @ inner, slopes @ hidden, slopes @ subject
        gradient = np.concatenate(parts, axis=None) + penalties * weights
        return losses.sum() + penalties @ weights**2 / 2, gradient

    start = np.random.default_rng(seed).normal(0, 0.1, sum(sizes))
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    of_measures, of_labels, outputs, of_subject = unpacked(found.x)
    inputs = dict(zip([*features.measures, *labels], [*of_measures, *of_labels], strict=True))
    inputs["any"] = inputs["any"] - means @ of_measures + _RESTING * np.eye(1 + _HIDDEN)[0]
    return Network(inputs, outputs, of_subject)


def main(*paths: str) -> None:
    every = [*examples(), *(example for path in paths for example in edits(path))]
    documents, _, _, is_changed, sorts = map(np.array, zip(*every, strict=True))
    stakes = np.array([_STAKES[sort] for sort in sorts])
    signs, overlap = find_signs([(each.old, each.new) for each in every])
    features = features_of(signs, overlap)
    folds = (np.unique(documents, return_inverse=True)[1] % _FOLDS)[signs.pair]
    costs = np.zeros(len(folds))
    for kept in (folds != fold for fold in range(_FOLDS)):
        measures = {name: values[kept] for name, values in features.measures.items()}
        rest = Features(measures, features.labels[kept], features.subject[kept])
        costs[~kept] = learn(rest, signs.pair[kept], is_changed, stakes).costs(features)[~kept]
    found = doubts(signs, overlap, np.maximum(costs, DECISIVE * signs.is_decisive))
    for sort in np.unique(sorts):
        own, truth = found[sorts == sort], is_changed[sorts == sort]
        print(
            f"{sort}: {len(own):,} pairs, changes found {np.mean(own[truth] >= 0.5):.1%}, "
            f"rewordings passed {np.mean(own[~truth] < 0.5):.1%}, "
            f"AUC {roc_auc_score(truth, own):.3f}"
        )
    network = learn(features, signs.pair, is_changed, stakes)
    rows = network.inputs | {"outputs": network.outputs, "subject": network.subject}
    lines = (f'"{name}": {(row.astype(float).round(3) + 0).tolist()}' for name, row in rows.items())
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
