"""The one-line reasons of many pairs, from a ledger: whole `Alignment`s cost ten times as much."""

from itertools import pairwise

import numpy as np

from latalign.arrays import Array
from latalign.data.dataset import Label, Pairs, Target
from latalign.explanation.breakdown import as_written, summary_line, worth_naming
from latalign.learning.heads import Head
from latalign.learning.workspace import Ledger
from latalign.reading.reader import Reading
from latalign.solvers.assignment import NULL


def summaries(
    pairs: Pairs, reading: Reading, ledger: Ledger, raw: Array, head: Head, target: Target
) -> list[str]:
    """For each pair, what `summary` says of its alignment."""
    side, owners = np.divmod(
        np.repeat(np.arange(2 * len(pairs)), np.diff(reading.corpus.first)), len(pairs)
    )
    # A link is listed under its word of the first text, and before the unaligned words.
    unaligned = ledger.partners == NULL
    tokens = np.flatnonzero(unaligned | (side == 0))
    tokens = tokens[np.argsort(2 * owners[tokens] + unaligned[tokens], kind="stable")]
    owners, in_b = owners[tokens], side[tokens] == 1
    ends = np.column_stack([tokens, ledger.partners[tokens]])
    ends[in_b] = ends[in_b, ::-1]
    effects, classes = _effects(ledger.contributions[tokens], owners, raw, head, target)

    lines = []
    bounds = pairwise(np.searchsorted(owners, np.arange(len(pairs) + 1)).tolist())
    for a, b, predicted, (start, stop) in zip(pairs.a, pairs.b, classes, bounds, strict=True):
        own, named = effects[start:stop].tolist(), []
        for index in worth_naming(own):
            i, j = ends[start + index].tolist()
            named.append((_words(a, i, reading), _words(b, j, reading), own[index]))
        lines.append(summary_line(named, predicted))
    return lines


def _effects(
    contributions: Array, owners: Array, raw: Array, head: Head, target: Target
) -> tuple[Array, list[Label | None]]:
    """Where each class has a score: what counts for the predicted one against the runner-up."""
    if head.outputs == 1:
        return contributions[:, 0], [None] * len(raw)
    probabilities = head.decode(raw)
    chosen = target.decide(probabilities)
    probabilities[np.arange(len(raw)), chosen] = -np.inf
    rows, second = np.arange(len(owners)), probabilities.argmax(axis=1)
    effects = contributions[rows, chosen[owners]] - contributions[rows, second[owners]]
    return effects, [target.classes[index] for index in chosen.tolist()]


def _words(text: str, token: int, reading: Reading) -> str:
    if token == NULL:
        return ""
    if reading.covers is None:
        start, end, _ = reading.scan.spans.item(token)
        return text[start:end]
    first, last = reading.covers[token]
    offsets = [(start, end) for start, end, _ in reading.scan.spans[first : last + 1].tolist()]
    return as_written(text, [text[start:end] for start, end in offsets], offsets)
