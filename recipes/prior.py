"""Learns the prior's six weights from MTRef's gold links, and prints them with their dev F1."""

import numpy as np

from latalign.alignment.assignment import best_matching
from latalign.alignment.grid import compare, matched
from latalign.arrays import Array
from latalign.datasets.catalogue import load_task
from latalign.features.prior import Prior
from latalign.learning.examples import Labelled, gold_cells
from latalign.learning.trainer import train
from latalign.models.aligner.model import Aligner
from latalign.pairs.dataset import Target

_EPOCHS = 3
_RATE = 0.5
_START_SCALE = 4.0
"""How many mistaken links a perfect similarity outweighs at first."""
_DECISIVE = 1e3


class PriorLearner:
    """Averaged AdaGrad on a structured hinge loss, from the default prior."""

    def __init__(self, seen: Labelled) -> None:
        # The gain is linear in the weights, so a prior with a single weight of 1 gives that term.
        grids = [compare(seen.corpus, Prior(*unit)) for unit in np.eye(len(Prior())).tolist()]
        shapes, terms = grids[0].shapes, np.stack([grid.gains for grid in grids], 1)
        gold = gold_cells(seen, slice(0, len(seen.data)), shapes)
        self._examples = list(zip(shapes.matrices(terms), shapes.matrices(gold), strict=True))
        self._weights = _START_SCALE * np.array(Prior())
        self._squares, self._total = np.ones_like(self._weights), self._weights.copy()

    def batches(self, random: np.random.Generator) -> list[tuple[Array, Array]]:
        return [self._examples[k] for k in random.permutation(len(self._examples)).tolist()]

    def step(self, batch: tuple[Array, Array]) -> None:
        """Towards the best matching within the gold links, away from the most violating one."""
        terms, gold = batch
        gains = terms @ self._weights
        wanted = _sum_linked(terms, np.where(gold, gains + _DECISIVE, -1.0))
        step = wanted - _sum_linked(terms, gains + np.where(gold, -1.0, 1.0))
        self._squares += step**2
        self._weights += _RATE * step / np.sqrt(self._squares)
        self._total += self._weights

    def learned(self, epoch: int) -> Prior:
        """With a `similarity` of 1."""
        return Prior(*(self._total / Prior(*self._total).similarity).tolist())


def _sum_linked(terms: Array, gains: Array) -> Array:
    columns = best_matching(gains)
    return np.asarray(terms[columns >= 0, columns[columns >= 0]].sum(axis=0))


def prior_f1(prior: Prior, dev: Labelled) -> float:
    """Of the links that the prior alone chooses."""
    shapes, _, _, gains = compare(dev.corpus, prior)
    linked, sure = matched(shapes, gains), sum(len(gold.sure) for gold in dev.data.labels)
    found = (linked & gold_cells(dev, slice(0, len(dev.data)), shapes)).sum()
    return float(2 * found / max(linked.sum() + sure, 1))


def main() -> None:
    data, dev, _ = load_task("mtref")
    assert dev is not None
    target = Target("similarity", symmetric=True)
    reader = Aligner.untrained(data.pairs, target, Prior(), close_reading=False).reader
    seen, unseen = (Labelled(part, reader.read(part.pairs)) for part in (data, dev))
    learned = train(PriorLearner(seen), epochs=_EPOCHS, seed=0).learned
    for name, weight in learned._asdict().items():
        print(f"{name} = {weight:.3f}")
    for name, prior in (("default", Prior()), ("learned", learned)):
        print(f"dev F1 of the {name} prior: {100 * prior_f1(prior, unseen):.1f}")


if __name__ == "__main__":
    main()
