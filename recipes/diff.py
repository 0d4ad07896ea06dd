"""Learns the weights by which `diff` tells rewording from change, in three minutes.

python -m recipes.diff EDITS ...

Run it again when the built-in similarity model, its reading or the table of wordings changes. It
prints its figures by cross-validation over the documents, and writes latalign/diffing/network.npz.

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
from sklearn.metrics import roc_auc_score

from latalign.alignment.network import Network
from latalign.arrays import Array
from latalign.checking.costs import EXAMPLE, INNOCENT, Judged, new_network, quantized, word_costs
from latalign.checking.settings import CheckSettings
from latalign.checking.training import learner_for
from latalign.diffing.judging import DECISIVE, doubts
from latalign.diffing.signs import find_signs
from latalign.diffing.weighing import NETWORK_FILE, features_of
from latalign.learning import trainer

FOLDER = Path(__file__).with_name("revisions")

SETTINGS = CheckSettings(epochs=24, batch_size=64, network_rate=0.004, dropout=0.1)
_MEMBERS, _UNITS, _FOLDS = 3, 48, 4
# To miss a change is the worse mistake, most of all where little else was touched.
_REWORDED, _TOUCHED, _BY_PEOPLE = "whole sentences reworded", "one place edited", "people's edits"
_STAKES = {_REWORDED: 1.5, _TOUCHED: 9.0, _BY_PEOPLE: 1.1}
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


def learn(features: dict[str, Array], owners: Array, every: list[Example], kept: Array) -> Network:
    """From the `kept` pairs. A pair's meaning has changed if any one of the signs is true.

    `owners` are the signs' pairs.
    """
    order = np.argsort(owners, kind="stable")
    bounds = np.searchsorted(owners[order], np.arange(len(every) + 1))
    pairs = np.zeros(len(every), EXAMPLE)
    pairs["first"], pairs["end"], pairs["weight"] = bounds[:-1], bounds[1:], 1
    pairs["severity"] = [_STAKES[each.sort] for each in every]
    blame = np.array([0 if each.is_changed else INNOCENT for each in every], np.int32)
    inputs, constant = np.column_stack(list(features.values())), list(features).index("any")
    # Centred measures are learned sooner. The constant input takes up what that shifts.
    means = inputs.mean(0) * [":" not in name and name != "any" for name in features]
    judged = Judged(
        quantized(inputs - means)[order], blame[owners[order]], pairs[kept & (np.diff(bounds) > 0)]
    )
    learners = (
        learner_for(new_network(judged, _UNITS, seed=seed), judged, SETTINGS)
        for seed in range(_MEMBERS)
    )
    members = [
        trainer.train(x, epochs=SETTINGS.epochs, seed=k).learned for k, x in enumerate(learners)
    ]
    # The mean of several networks, which is steadier than any of them, is one wider network.
    network = Network(
        np.hstack([x.inputs for x in members]), np.dstack([x.outputs for x in members]) / _MEMBERS
    )
    network.inputs[constant] -= means @ network.inputs
    return network


def main(*paths: str) -> None:
    every = [*examples(), *(example for path in paths for example in edits(path))]
    documents, _, _, is_changed, sorts = map(np.array, zip(*every, strict=True))
    signs, overlap = find_signs([(each.old, each.new) for each in every])
    features = features_of(signs, overlap)
    inputs = quantized(np.column_stack(list(features.values())))
    folds, costs = np.unique(documents, return_inverse=True)[1] % _FOLDS, np.zeros(len(inputs))
    for held in (folds == fold for fold in range(_FOLDS)):
        network = learn(features, signs.pair, every, ~held)
        costs[held[signs.pair]] = word_costs(network, inputs[held[signs.pair]])
    found = doubts(signs, overlap, np.maximum(costs, DECISIVE * signs.is_decisive))
    for sort in np.unique(sorts):
        own, truth = found[sorts == sort], is_changed[sorts == sort]
        print(
            f"{sort}: {len(own):,} pairs, changes found {np.mean(own[truth] >= 0.5):.1%}, "
            f"rewordings passed {np.mean(own[~truth] < 0.5):.1%}, "
            f"AUC {roc_auc_score(truth, own):.3f}"
        )
    network = learn(features, signs.pair, every, np.ones(len(every), bool))
    np.savez(NETWORK_FILE, names=list(features), inputs=network.inputs, outputs=network.outputs)


if __name__ == "__main__":
    main(*sys.argv[1:])
