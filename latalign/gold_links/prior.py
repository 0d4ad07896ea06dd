"""Learns the alignment prior from gold links, by a structured hinge loss.

`python -m latalign.gold_links.prior` learns it from MTRef, as was done for the built-in defaults.
"""

import numpy as np

from latalign.alignment.assignment import best_matching
from latalign.arrays import Array
from latalign.features.prior import Prior
from latalign.gold_links.grid import compare, gold_cells
from latalign.gold_links.passes import token_counts
from latalign.pairs.dataset import Dataset
from latalign.reading.reader import Reader

_EPOCHS = 3
_RATE = 0.5
_START_SCALE = 4.0
"""How many mistaken links a perfect similarity outweighs at first."""
_DECISIVE = 1e3
_MOST_CELLS = 4_000_000
"""A handful of weights need no more evidence than this."""


def learn_prior(reader: Reader, data: Dataset, seed: int = 0) -> Prior:
    """Averaged AdaGrad from the default prior. The result's `similarity` is 1."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(data))
    cells = token_counts(data.pairs).prod(axis=1)
    data = data.take(order[np.cumsum(cells[order]) <= _MOST_CELLS])
    reading = reader.read(data.pairs)
    # The gain is linear in the weights, so a prior with a single weight of 1 gives that term.
    terms = []
    for unit in np.eye(len(Prior._fields)).tolist():
        shapes, _, _, gains = compare(reading.corpus, Prior(*unit))
        terms.append(gains)
    gold = gold_cells(data, reading, shapes)
    examples = list(zip(shapes.matrices(np.stack(terms, 1)), shapes.matrices(gold), strict=True))

    weights = _START_SCALE * np.array(Prior())
    squares, total = np.ones_like(weights), weights.copy()
    for _ in range(_EPOCHS):
        for k in random.permutation(len(examples)).tolist():
            step = _hinge_step(weights, *examples[k])
            squares += step**2
            weights = weights + _RATE * step / np.sqrt(squares)
            total += weights
    similarity = Prior(*total).similarity
    return Prior(*(total / (similarity if similarity > 0 else np.abs(total).max())).tolist())


def _hinge_step(weights: Array, terms: Array, gold: Array) -> Array:
    """Towards the best matching within the gold links, away from the most violating one."""
    gains = terms @ weights
    wanted = _sum_linked(terms, np.where(gold, gains + _DECISIVE, -1.0))
    return np.asarray(wanted - _sum_linked(terms, gains + np.where(gold, -1.0, 1.0)))


def _sum_linked(terms: Array, gains: Array) -> Array:
    columns = best_matching(gains)
    return np.asarray(terms[columns >= 0, columns[columns >= 0]].sum(axis=0))


def prior_f1(reader: Reader, prior: Prior, data: Dataset) -> float:
    """Of the links that the prior alone chooses."""
    reading = reader.read(data.pairs)
    shapes, _, _, gains = compare(reading.corpus, prior)
    linked = shapes.match(gains)
    found = (linked & gold_cells(data, reading, shapes)).sum()
    return float(2 * found / max(linked.sum() + sum(len(gold.sure) for gold in data.labels), 1))


def main() -> None:
    from latalign.aligner.settings import WordSettings
    from latalign.datasets.catalogue import load_task
    from latalign.reading.resources import load_resources
    from latalign.reading.vocabulary import Vocabulary

    train, dev, _ = load_task("mtref")
    assert dev is not None
    resources = load_resources(WordSettings(), {})
    reader = Reader(resources, Vocabulary().count(train.pairs), symmetric=True)
    learnt = learn_prior(reader, train)
    for name, weight in learnt._asdict().items():
        print(f"{name} = {weight:.3f}")
    for name, prior in (("default", Prior()), ("learnt", learnt)):
        print(f"dev F1 of the {name} prior: {100 * prior_f1(reader, prior, dev):.1f}")


if __name__ == "__main__":
    main()
