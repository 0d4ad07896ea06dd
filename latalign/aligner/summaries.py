"""The one-line reasons of many pairs, from a ledger: whole `Alignment`s cost ten times as much."""

from itertools import pairwise

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Label, Pairs, Target
from latalign.explanation.summary import summary_line
from latalign.learning.heads import Head
from latalign.learning.points import exchange
from latalign.learning.workspace import Ledger
from latalign.reading.reader import Reading
from latalign.solvers.assignment import NULL


def summaries(
    pairs: Pairs, reading: Reading, ledger: Ledger, rates: Array, predicted: list[Label | None]
) -> list[str]:
    """For each pair, what `summary` says of its alignment."""
    side, owners = np.divmod(
        np.repeat(np.arange(2 * len(pairs)), np.diff(reading.corpus.first)), len(pairs)
    )
    # A link is listed once, under its word of the first text.
    tokens = np.flatnonzero((ledger.partners == NULL) | (side == 0))
    tokens = tokens[np.argsort(owners[tokens], kind="stable")]
    owners, in_b = owners[tokens], side[tokens] == 1
    ends = np.column_stack([tokens, ledger.partners[tokens]])
    ends[in_b] = ends[in_b, ::-1]
    points = (ledger.contributions[tokens] * rates[owners]).sum(axis=1).tolist()

    first, last = (slice(None), slice(None)) if reading.covers is None else reading.covers.T
    starts, stops = reading.scan.spans["start"][first], reading.scan.spans["end"][last]
    # NULL, being -1, finds the empty entry at the end.
    spans = [*zip(zip(starts.tolist(), stops.tolist(), strict=True), strict=True), ()]
    links = [(spans[i], spans[j]) for i, j in ends.tolist()]
    bounds = pairwise(np.searchsorted(owners, np.arange(len(pairs) + 1)).tolist())
    return [
        summary_line((a, b), links[start:stop], points[start:stop], name)
        for a, b, name, (start, stop) in zip(pairs.a, pairs.b, predicted, bounds, strict=True)
    ]


def rates_of_predictions(
    head: Head, target: Target, raw: Array, bias: Array
) -> tuple[Array, list[Label | None]]:
    """(pair, output): what a unit of each raw output is worth. And each pair's class, if any."""
    if target.kind != "classification":
        return exchange(head, raw, bias).rates[:, 0], [None] * len(raw)
    chosen = target.decide(head.decode(raw))
    rates = exchange(head, raw, bias, chosen[:, None]).rates[:, 0]
    return rates, [target.classes[index] for index in chosen.tolist()]
