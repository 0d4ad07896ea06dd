"""The page of `match --report`: every match with its reasons, the threshold and the model."""

import numpy as np

from latalign.matching.job import Job
from latalign.reports import breakdown, charts, page
from latalign.reports.markup import escape
from latalign.reports.pair_table import MOST_ROWS, Column, PairTable, pair_table
from latalign.storage import PathLike

_THRESHOLDS_SHOWN = 9


def write_match_page(path: PathLike, job: Job) -> None:
    model = job.scorer.model
    scores = np.array([match.score for match in job.matches])
    figures = {name: f"{count:,}" for name, count in job.facts().items()}
    figures["threshold"] = "none" if job.threshold is None else f"{job.threshold:g}"
    spread = charts.histogram("score", [("matches", scores)], job.threshold)
    cards = [page.card("Scores", spread, f"The score is {job.scorer.describe()}.")]
    if len(scores):
        cards.append(page.card("Matches kept by a stricter threshold", _by_threshold(job)))
    subject = job.queries.source
    if job.candidates is not job.queries:
        subject += f" against {job.candidates.source}"
    parts = [
        page.tiles(figures),
        page.grid(cards),
        page.weight_cards(model),
        *pair_table(_matches(job), model),
    ]
    title = "Duplicate groups" if job.options.groups else "Matches"
    page.write_page(path, title, model, subject, parts)


def _by_threshold(job: Job) -> str:
    scores = np.array([match.score for match in job.matches])
    span = float(np.ptp(scores))
    decimals = breakdown.decimals_for(span, 2)
    steps = np.linspace(scores.min(), scores.max(), _THRESHOLDS_SHOWN + 1)[:-1]
    rows = []
    for threshold in np.unique(np.ceil(steps * 10**decimals) / 10**decimals):
        kept = int((scores >= threshold).sum())
        rows.append([escape(f"{threshold:.{decimals}f}"), page.bar(kept, len(scores), f"{kept:,}")])
    return page.table(["threshold", "matches"], rows, "even")


def _matches(job: Job) -> PairTable:
    matches = job.matches[:MOST_ROWS]
    before = [
        Column("row A", [job.queries.labels[match.query] for match in matches]),
        Column("row B", [job.candidates.labels[match.candidate] for match in matches]),
    ]
    after = [Column("score", [match.score for match in matches], 3)]
    if job.options.groups:
        group_of = {member.row: member.group for member in job.members}
        before.insert(0, Column("group", [group_of[match.query] for match in matches], 0))
        title, note = "Duplicates", "Text A represents the group, and text B repeats it."
    else:
        after.insert(0, Column("rank", [match.rank for match in matches], 0))
        title, note = "Matches", "Text B is a partner found for text A."
    reasons = job.reasons and job.reasons[:MOST_ROWS]
    pairs = job.pairs(matches)
    return PairTable(title, note, pairs, before, after, len(job.matches), reasons=reasons)
