"""The one-line reasons of many pairs, from a ledger: whole `Alignment`s cost ten times as much."""

import numpy as np

from latalign.aligner.explain import Explainer
from latalign.aligner.lens_reasons import LensReasons
from latalign.arrays import Array
from latalign.data.dataset import Pairs, Target
from latalign.explanation.difference import Difference
from latalign.explanation.summary import Units, summary_line
from latalign.learning.points import exchange
from latalign.learning.workspace import Ledger
from latalign.reading.reader import Reading
from latalign.solvers.assignment import NULL


def summaries(
    explainer: Explainer,
    target: Target,
    pairs: Pairs,
    reading: Reading,
    ledger: Ledger,
    raw: Array,
    differences: list[tuple[Difference, ...]],
) -> list[str]:
    """For each pair, what `summary` says of its alignment."""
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
    # NULL, being -1, finds the empty entry at the end.
    spans = [*zip(zip(starts.tolist(), stops.tolist(), strict=True), strict=True), ()]
    links = [(spans[i], spans[j]) for i, j in ends.tolist()]
    listed = points[tokens].tolist()
    bounds = np.searchsorted(owners[tokens], np.arange(len(pairs) + 1)).tolist()
    return [
        summary_line(texts, links[own], listed[own], differences[k], by_field[k], units[k])
        for k, texts in enumerate(zip(pairs.a, pairs.b, strict=True))
        for own in [slice(*bounds[k : k + 2])]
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
