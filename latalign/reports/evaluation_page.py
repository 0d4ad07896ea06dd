"""The page of `eval --report`: the figures, where the errors lie, and the worst pairs."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.explanation.numbers import decimals_for
from latalign.metrics.figures import summarize
from latalign.metrics.similarity_metrics import gold_ranges
from latalign.models.protocol import Model
from latalign.pairs.dataset import Dataset, Kind
from latalign.pairs.splits import query_numbers
from latalign.reports.cards import Card, bar
from latalign.reports.metrics import class_cards, similarity_cards
from latalign.reports.plots import histogram, scatter
from latalign.reports.report import MOST_ROWS, Column, PairTable, effect_cards, write_report
from latalign.storage import PathLike

_TITLES = {
    "pearson": "Pearson r",
    "spearman": "Spearman ρ",
    "mse": "mean squared error",
    "ece": "calibration error",
    "f1": "F1",
    "map": "MAP",
    "mrr": "MRR",
    "aer": "AER",
}


class _Analysis(NamedTuple):
    """What differs between the kinds of task. Each sequence has one item a pair."""

    cards: list[Card]
    columns: list[Column]
    badness: Array
    order: str
    tags: list[str] | None = None


def write_evaluation_page(path: PathLike, model: Model, data: Dataset, outputs: Array) -> None:
    figures = {_title(name): _figure(value) for name, value in summarize(data, outputs).items()}
    analysis = _ANALYSES[data.target.kind](data, outputs)
    worst = np.argsort(-analysis.badness, kind="stable")[:MOST_ROWS].tolist()
    pairs = data.pairs.take(worst)
    source, _, unit = (data.pairs.source or "").rpartition(", ")
    table = PairTable(
        "Worst pairs",
        analysis.order,
        pairs,
        before=[Column(unit or "index", np.asarray(pairs.lines).tolist(), 0)],
        after=[c._replace(cells=[c.cells[row] for row in worst]) for c in analysis.columns],
        total=len(data),
        tags=analysis.tags and [analysis.tags[row] for row in worst],
    )
    subject = f"{source} · {data.target.kind}" if source else data.target.kind
    figures["pairs"], caveat = f"{len(data):,}", model.origin.caveat(data.pairs)
    cards = [analysis.cards, *effect_cards(model, data.pairs)]
    write_report(path, "Evaluation", subject, model, figures, cards, table, caveat)


def _title(name: str) -> str:
    if name == "queries":
        return "queries with both labels"
    return " ".join(_TITLES.get(word, word) for word in name.split("_"))


def _figure(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return "undefined" if math.isnan(value) else f"{value:,.{3 if abs(value) < 100 else 0}f}"


def _similarity(data: Dataset, scores: Array) -> _Analysis:
    errors = scores - data.labels
    decimals = decimals_for(float(np.ptp(np.r_[data.labels, scores])), 3)
    tags = np.empty(len(data), object)
    for name, rows in gold_ranges(data):
        tags[rows] = f"gold in {name}"
    chart = Card("Predicted against gold", chart=scatter(data.labels, scores))
    cards = [chart, *similarity_cards(data, scores)]
    columns = [
        Column(title, values.tolist(), decimals)
        for title, values in (("gold", data.labels), ("predicted", scores), ("error", errors))
    ]
    return _Analysis(cards, columns, np.abs(errors), "The largest errors first.", tags.tolist())


def _classification(data: Dataset, probabilities: Array) -> _Analysis:
    names = [str(name) for name in data.target.classes]
    gold, predicted = data.labels.astype(np.int64), data.target.decide(probabilities)
    belief = probabilities[np.arange(len(data)), gold]
    columns = [
        Column("gold", [names[k] for k in gold]),
        Column("predicted", [names[k] for k in predicted]),
        Column("P(gold)", belief.tolist(), 3),
    ]
    tags = [f"{names[k]} predicted as {names[j]}" for k, j in zip(gold, predicted, strict=True)]
    cards, order = class_cards(data, probabilities), "The most confident mistakes first."
    return _Analysis(cards, columns, 2.0 * (gold != predicted) - belief, order, tags)


def _ranking(data: Dataset, scores: Array) -> _Analysis:
    relevant, queries = data.labels > 0, query_numbers(data)
    ranks, misordered = np.zeros(len(data), np.int64), np.zeros(len(data))
    first_hits = []
    for rows in np.split(np.argsort(queries), np.cumsum(np.bincount(queries))[:-1]):
        own, good, bad = scores[rows], scores[rows[relevant[rows]]], scores[rows[~relevant[rows]]]
        # A tie counts against the model.
        ranks[rows] = _at_least(own, own)
        passed_by = _at_least(bad, own) / max(1, len(bad))
        passes = _at_least(-good, -own) / max(1, len(good))
        misordered[rows] = np.where(relevant[rows], passed_by, passes)
        if len(good) and len(bad):
            first_hits.append(1 + int((bad >= good.max()).sum()))
    places = {"1": 1, "2": 2, "3": 3, "4 to 5": 5, "6 to 10": 10, "11 or worse": math.inf}
    counts = np.bincount(np.searchsorted(list(places.values()), first_hits), minlength=len(places))
    bars = [bar(count, counts.max(), f"{count:,}") for count in counts]
    series = {"relevant": scores[relevant], "not relevant": scores[~relevant]}
    cards = [
        Card("Scores by gold label", chart=histogram("score", series)),
        Card(
            "Rank of the first relevant candidate",
            [("rank", "queries"), *zip(places, bars, strict=True)],
            "Of the queries with both labels. Here a tie counts against the model.",
            "even",
        ),
    ]
    columns = [
        Column("gold", [f"{label:g}" for label in data.labels]),
        Column("score", scores.tolist(), 3),
        Column("rank", ranks.tolist(), 0),
        Column("misordered", misordered.tolist(), 2),
    ]
    order = (
        "The most misordered first: an irrelevant candidate above all of its query's relevant "
        "ones, or a relevant one below all of the others."
    )
    return _Analysis(cards, columns, misordered + 1e-6 / ranks, order)


def _at_least(values: Array, levels: Array) -> Array:
    """For each level, how many values reach it."""
    return np.asarray(len(values) - np.searchsorted(np.sort(values), levels))


def _alignment(data: Dataset, links: Array) -> _Analysis:
    missed, extra, errors = [], [], []
    for gold, found in zip(data.labels, links, strict=True):
        missed.append(sorted(gold.sure - found))
        extra.append(sorted(found - gold.sure))
        errors.append((len(missed[-1]) + len(extra[-1])) / max(1, len(found) + len(gold.sure)))
    spread = histogram("alignment error rate", {"pairs": np.array(errors)})
    columns = [
        Column(title, [" ".join(f"{i}-{j}" for i, j in pairs) for pairs in lists])
        for title, lists in (("missed", missed), ("extra", extra))
    ]
    return _Analysis(
        [Card("Error by pair", note="On the sure links.", chart=spread)],
        [Column("AER", errors, 2), *columns],
        np.array(errors),
        "The highest alignment error rate first.",
    )


_ANALYSES: dict[Kind, Callable[[Dataset, Array], _Analysis]] = {
    "similarity": _similarity,
    "classification": _classification,
    "ranking": _ranking,
    "alignment": _alignment,
}
