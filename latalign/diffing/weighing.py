"""What each sign costs: its features, which the network weighs as it does words for `check`."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse

from latalign.alignment.network import Network
from latalign.arrays import Array
from latalign.checking.costs import quantized, word_costs
from latalign.diffing.overlap import Overlap
from latalign.diffing.phrases import CLASSES, KINDS, members
from latalign.diffing.signs import Signs
from latalign.diffing.words import Words, totals
from latalign.embeddings.english import MODIFIER, NOUN, VERB
from latalign.english.revisions import COORDINATORS, DETERMINERS

NETWORK_FILE = Path(__file__).with_name("network.npz")

_NEAR, _LIST_LENGTH = 4, 6
_OF_THE_REST = ("weight", "own weight", "extra words", "lack")


def costs_of(features: dict[str, Array]) -> Array:
    """Minus the log of the chance that each sign is a false alarm."""
    names, network = _built_in()
    absent = np.zeros_like(features["any"])
    return word_costs(network, quantized(np.column_stack([features.get(x, absent) for x in names])))


@cache
def _built_in() -> tuple[list[str], Network]:
    with np.load(NETWORK_FILE) as saved:
        return saved["names"].tolist(), Network(saved["inputs"], saved["outputs"]).copy()


def features_of(signs: Signs, overlap: Overlap) -> dict[str, Array]:
    """Each has a value for each sign, whose two sides come in the order of their size."""
    words, columns = overlap.words, _of_words(overlap)
    sums = dict(zip(columns, totals(np.array(list(columns.values())).T).T, strict=True))
    start, stop = signs.spans.transpose(2, 0, 1)
    sizes = sums["own weight"][stop] - sums["own weight"][start] + 0.01 * (stop - start)
    sides = np.argsort(-sizes.round(4), axis=1, kind="stable")
    text = 2 * signs.pair[:, None] + sides
    start, stop = (np.take_along_axis(edge, sides, 1) for edge in (start, stop))
    first, last, has = words.first[text], words.first[text + 1], stop > start

    def within(name: str, start: Array, stop: Array) -> Array:
        return np.asarray((sums[name][stop] - sums[name][start]).clip(0))

    amounts = {name: within(name, start, stop) for name in columns}
    whole = {name: within(name, first, last) for name in _OF_THE_REST}
    amounts |= {f"{name} elsewhere": whole[name] - amounts[name] for name in _OF_THE_REST}
    measures = {
        f"{name}, {side} side": np.log1p(amount[:, k])
        for name, amount in amounts.items()
        for k, side in enumerate(("greater", "lesser"))
    }
    near = within("extra words", np.maximum(start - _NEAR, first), np.minimum(stop + _NEAR, last))
    elsewhere = amounts["extra words elsewhere"].sum(1)
    measures |= _of_place(words, text, start, stop) | _of_classes(overlap, signs, text)
    measures |= {
        "any": np.ones(len(text)),
        "two-sided": has[:, 1],
        "in the new version": sides[:, 0],
        # Amid heavy rewording, any one difference says less.
        "edited nearby": np.log1p(((near - amounts["extra words"]) * has).max(1)),
        "edited elsewhere": np.log1p(elsewhere),
        "alone in place": measures["in place"] / (1 + elsewhere / 2),
        "share reworded": whole["own weight"].sum(1) / (whole["weight"].sum(1) + 1),
        "longer by": np.arcsinh(whole["own weight"][:, 0] - whole["own weight"][:, 1]),
    }
    inside, owners = members(start.ravel(), stop.ravel()), totals((stop - start).sum(1))
    bags = sparse.csr_array(
        (columns["own weight"][inside], words.form[inside], owners), (len(text), len(words.forms))
    )
    # Some subjects are sooner reworded than others.
    subject = bags @ words.units / np.sqrt(bags.sum(1).clip(1))[:, None]
    measures |= {f"subject: {k}": values for k, values in enumerate(subject.T)}
    for labels in (signs.family + ":", signs.family + ": " + signs.name):
        measures |= {label: labels == label for label in sorted(set(labels))}
    return measures


def _of_words(overlap: Overlap) -> dict[str, Array]:
    words, is_own = overlap.words, overlap.is_own
    weight = words.weight * is_own
    parts = {"nouns": NOUN, "verbs": VERB, "modifiers": MODIFIER}
    return {
        "words": words.is_word,
        "weight": words.weight,
        "extra words": overlap.is_extra,
        "own words": is_own,
        "own weight": weight,
        "lack": overlap.lack,
        "figures": words.is_number & is_own,
        "names": words.is_name & is_own,
        "unknown words": weight * (words.lemma == 0),
        # The commonest lemmas have the lowest numbers.
        "rarity": weight * np.log1p(words.lemma / 300) / 3,
        **{name: weight * (words.flags & flag > 0) for name, flag in parts.items()},
        **{name: nearness * is_own for name, nearness in overlap.nearest.items()},
    }


def _of_place(words: Words, text: Array, start: Array, stop: Array) -> dict[str, Array]:
    (before, after), has = words.around(text, start, stop), stop > start
    telling, width = np.flatnonzero(words.is_telling), words.stem.max() + 2

    def joints(text: Array, before: Array, after: Array) -> Array:
        return np.asarray((text * width + before) * width + after)

    owners, stems = words.text[telling], words.stem[telling]
    earlier, later = words.around(owners, telling, telling + 1)
    adjoining = np.r_[joints(owners, earlier, stems), joints(owners, stems, later)]
    closes_up = np.isin(joints(text[:, 1], before[:, 0], after[:, 0]), adjoining)
    same_sides = (before[:, 0] == before[:, 1]) / 2 + (after[:, 0] == after[:, 1]) / 2

    is_joint = words.among(COORDINATORS | {","})
    follows = words.after(is_joint)
    opens_item = is_joint | follows | words.after(follows & words.among(DETERMINERS))
    first, last = words.first[text[:, 0]], words.first[text[:, 0] + 1]
    closes_item = np.r_[is_joint, False][stop[:, 0]] & (stop[:, 0] < last)
    reach = np.maximum(start[:, 0] - _NEAR, first), np.minimum(stop[:, 0] + _LIST_LENGTH, last)
    coordinators, parts = (
        totals(words.among(COORDINATORS)),
        np.diff(totals(is_joint)[words.first])[text],
    )
    is_listed = (coordinators[reach[1]] > coordinators[reach[0]]) & (
        opens_item[start[:, 0]] | closes_item
    )
    return {
        "in place": np.where(has[:, 1], same_sides, closes_up),
        "at the end": after[:, 0] < 0,
        "in a list": is_listed,
        "in a longer list": is_listed & (parts[:, 0] > parts[:, 1]),
    }


def _of_classes(overlap: Overlap, signs: Signs, text: Array) -> dict[str, Array]:
    counts = np.zeros((len(overlap.words.texts), len(CLASSES)), int)
    np.add.at(counts, (overlap.words.text[overlap.turning.start], overlap.turning.meaning), 1)
    ours, theirs = counts[text].transpose(1, 0, 2)
    denial = CLASSES.tolist().index("denial")
    bounds = np.isin(CLASSES, ("only", "at most", "at least", "exception"))
    of_its_kind = signs.kind.astype(str)[:, None] == KINDS
    return {
        "both deny": (ours[:, denial] == theirs[:, denial]) & (ours[:, denial] > 0),
        "one denies": (ours[:, denial] + theirs[:, denial]) % 2,
        "one has a bound": ((ours > 0) != (theirs > 0))[:, bounds].any(1),
        "another in its place": (of_its_kind & (theirs > ours)).any(1),
    }
