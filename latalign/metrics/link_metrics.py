"""How well predicted word links agree with the links that people made."""

from latalign.arrays import Array
from latalign.pairs.dataset import Dataset


def summary(data: Dataset, links: Array) -> dict[str, float]:
    """Figures on the sure links, pooled over all pairs.

    `aer_with_possible` is Och and Ney's error rate, which forgives a possible link.
    """
    predicted = sure = sure_found = possible_found = 0
    for gold, found in zip(data.labels, links, strict=True):
        predicted += len(found)
        sure += len(gold.sure)
        sure_found += len(gold.sure.intersection(found))
        possible_found += len(gold.possible.intersection(found))
    both = max(predicted + sure, 1)
    return {
        "precision": sure_found / max(predicted, 1),
        "recall": sure_found / max(sure, 1),
        "f1": 2 * sure_found / both,
        "aer": 1 - 2 * sure_found / both,
        "aer_with_possible": 1 - (2 * sure_found + possible_found) / both,
    }
