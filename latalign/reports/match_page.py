"""The page of `match --report`: every match with its reasons, the threshold and the model."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from latalign.arrays import Array
from latalign.english.tables import IDENTIFIER
from latalign.explanation.breakdown import shorten
from latalign.explanation.words import in_plain_words
from latalign.files.cells import text_of
from latalign.files.names import mentions
from latalign.matching.job import Job
from latalign.matching.records.model import FieldModel
from latalign.matching.texts import Collection, Entry
from latalign.models.protocol import Explains
from latalign.pairs.dataset import Pairs
from latalign.reports.cards import Card, bar
from latalign.reports.match_tables import ABOUT_COLUMNS, column_rows, grade_rows, headline
from latalign.reports.plots import histogram
from latalign.reports.report import Column, PairTable, effect_cards, write_report
from latalign.storage import PathLike

_THRESHOLDS_SHOWN = 12
_LONGEST_TEXT = 300


def write_match_page(path: PathLike, job: Job) -> None:
    model = job.scorer.model
    scores = np.array(job.scores)
    figures = {name: f"{count:,}" for name, count in job.facts().items()}
    figures["threshold"] = "none" if job.threshold is None else f"{job.threshold:g}"
    refused = job.doubts.refused if job.doubts and job.threshold is not None else []
    spread = histogram(
        "score", {"matches": scores, "near misses": np.array(refused)}, job.threshold
    )
    cards = [Card("Scores", note=f"The score is {job.scorer.describe()}.", chart=spread)]
    if len(scores):
        cards.append(_by_threshold(scores))
    if job.grades is not None:
        cards.append(
            Card("Against the known partners", grade_rows(job.grades), headline(job.grades))
        )
    subject = job.queries.table.name
    if job.candidates is not job.queries:
        subject += f" against {job.candidates.table.name}"
    matches = _matches(job)
    weights = (
        [[_columns(model)]] if isinstance(model, FieldModel) else effect_cards(model, matches.pairs)
    )
    title = "Duplicate groups" if job.options.groups else "Matches"
    write_report(path, title, subject, model, figures, [cards, *weights, _doubtful(job)], matches)


def _columns(model: FieldModel) -> Card:
    header, *rows = column_rows(model)
    peak = max(abs(float(row[k])) for row in rows for k in (3, 4))
    cells = (
        [bar(float(c), peak, c) if k in (3, 4) else c for k, c in enumerate(row)] for row in rows
    )
    return Card("Weights by field", [header, *cells], ABOUT_COLUMNS, "even")


def _doubtful(job: Job) -> list[Card]:
    if not (job.doubts and job.doubts.nearest):
        return []
    model, found = job.scorer.model, job.doubts.nearest
    pairs = Pairs([match.query.text for match in found], [match.candidate.text for match in found])
    differences = model.differences(pairs) if isinstance(model, Explains) else [()] * len(found)
    rows = (
        [
            f"{job.queries.label(a)},\N{NO-BREAK SPACE}{job.candidates.label(b)}",
            *(shorten(text, _LONGEST_TEXT) for text in (a.text, b.text)),
            f"{score:.3f}",
            shorten(in_plain_words(own), _LONGEST_TEXT),
        ]
        for (a, b, _, score), own in zip(found, differences, strict=True)
    )
    header = ["rows", "text A", "text B", "score", "differences"]
    advice = "Those nearest to the threshold. --sample writes such pairs out, for --decided."
    return [Card("Doubtful pairs", [header, *rows], advice)]


def _by_threshold(scores: Array) -> Card:
    low, high = scores.min(), scores.max()
    ticks = MaxNLocator(_THRESHOLDS_SHOWN, steps=[1, 2, 5, 10]).tick_values(low, high)
    kept = {x: int((scores >= x).sum()) for x in np.round(ticks, 12) if low <= x <= high}
    rows = [
        (f"{x:g}", bar(n, len(scores), f"{n:,}")) for x, n in (kept or {low: len(scores)}).items()
    ]
    return Card(
        "Pairs that reach a stricter threshold", [("threshold", "pairs"), *rows], style="even"
    )


def _identity(side: str, collection: Collection, rows: list[Entry]) -> list[Column]:
    """The rows' numbers, and their ids if the collection has any."""
    found = [Column(f"row {side}", [collection.label(row) for row in rows])]
    ids = [
        index for index, name in enumerate(collection.table.columns) if mentions(name, IDENTIFIER)
    ]
    for index in ids[:1]:
        found.append(Column(f"id {side}", [text_of(row.cells[index]) for row in rows]))
    return found


def _matches(job: Job) -> PairTable:
    matches = [shown.match for shown in job.shown]
    before = [
        *_identity("A", job.queries, [match.query for match in matches]),
        *_identity("B", job.candidates, [match.candidate for match in matches]),
    ]
    after = [Column("score", [match.score for match in matches], 3)]
    if job.options.groups:
        before.insert(0, Column("group", [shown.group for shown in job.shown], 0))
        title, note = "Duplicates", "Text A represents the group, and text B repeats it."
    else:
        after.insert(0, Column("rank", [match.rank for match in matches], 0))
        title, note = "Matches", "Text B is a partner found for text A."
    reasons = [shown.explanation[0] for shown in job.shown if shown.explanation]
    pairs = Pairs([m.query.text for m in matches], [m.candidate.text for m in matches])
    return PairTable(title, note, pairs, before, after, len(job.scores), reasons=reasons)
