"""The one-line reasons of many pairs, from a ledger: whole `Alignment`s cost ten times as much."""

import numpy as np

from latalign.alignment.assignment import NULL
from latalign.alignment.workspace import Ledger
from latalign.arrays import Array
from latalign.explanation.explainer import Explainer
from latalign.explanation.gathering import KINDS
from latalign.explanation.lens_reasons import LensReasons
from latalign.explanation.points import exchange
from latalign.explanation.summary import CHANGED, SIMILAR, SWAPPED, Units, summary_line
from latalign.pairs.dataset import Pairs, Target
from latalign.reading import layouts as r
from latalign.reading.reader import Reading

_LABELS: dict[int, str] = {
    **KINDS,
    r.LEFT_OVER: CHANGED,
    r.SWAPPED: SWAPPED,
    r.OTHER_MEMBER: CHANGED,
    r.REPLACED: CHANGED,
}
"""By the mark that close reading leaves on a token. With any other, the words agree."""


def summaries(
    explainer: Explainer,
    target: Target,
    pairs: Pairs,
    reading: Reading,
    ledger: Ledger,
    raw: Array,
) -> list[str]:
    """For each pair, its `summary_line`."""
    rates, units = _rates_and_units(explainer, target, raw)
    side, owners = np.divmod(
        np.repeat(np.arange(2 * len(pairs)), np.diff(reading.corpus.first)), len(pairs)
    )
    points = (ledger.contributions * rates[owners]).sum(axis=1)
    by_field: list[dict[str, float]] = [{}] * len(pairs)
    if explainer.lens and explainer.lens.fields:
        halved = np.where(ledger.partners == NULL, points, points / 2)
        by_field = _by_field(explainer.lens, reading, rates, owners, halved)

    # A link is listed once, under its word of the first text.
    tokens = np.flatnonzero((ledger.partners == NULL) | (side == 0))
    tokens = tokens[np.argsort(owners[tokens], kind="stable")]
    ends, in_b = np.column_stack([tokens, ledger.partners[tokens]]), side[tokens] == 1
    ends[in_b] = ends[in_b, ::-1]
    first, last = (slice(None), slice(None)) if reading.covers is None else reading.covers.T
    starts, stops = reading.scan.spans["start"][first], reading.scan.spans["end"][last]
    # NULL, being -1, finds the zero at the end.
    starts, stops = (np.append(offsets, 0)[ends].T.tolist() for offsets in (starts, stops))
    labels = [""] * len(tokens)
    if explainer.reads_closely:
        labels = [_LABELS.get(mark, SIMILAR) for mark in ledger.differences[tokens].tolist()]
    columns = starts[0], stops[0], starts[1], stops[1], points[tokens].tolist(), labels
    rows = list(zip(*columns, strict=True))
    bounds = np.searchsorted(owners[tokens], np.arange(len(pairs) + 1)).tolist()
    return [
        summary_line(texts, rows[bounds[k] : bounds[k + 1]], by_field[k], units[k])
        for k, texts in enumerate(zip(pairs.a, pairs.b, strict=True))
    ]


def _rates_and_units(explainer: Explainer, target: Target, raw: Array) -> tuple[Array, list[Units]]:
    """For each pair, what a unit of each raw output is worth, and in what."""
    head, bias = explainer.head, explainer.splitter.bias
    if target.kind != "classification":
        return exchange(head, raw, bias).rates[:, 0], [Units(target.scale)] * len(raw)
    explained = target.decide(head.decode(raw))
    if target.positive is not None:
        explained = np.full_like(explained, target.positive)
    units = [Units(None, len(target.classes), name) for name in target.classes]
    rates = exchange(head, raw, bias, explained[:, None]).rates[:, 0]
    return rates, [units[index] for index in explained.tolist()]


def _by_field(
    lens: LensReasons, reading: Reading, rates: Array, owners: Array, points: Array
) -> list[dict[str, float]]:
    """Given each token's pair, and its part of its link's points."""
    cues = reading.corpus.cues
    assert cues is not None
    sums = np.einsum("pfo,po->pf", lens.field_terms(cues), rates)
    np.add.at(sums, (owners, cues.fields), points)
    return [dict(zip(lens.fields, row, strict=True)) for row in sums.tolist()]
