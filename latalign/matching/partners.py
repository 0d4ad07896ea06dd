"""Each text's best partners, in another collection or in its own."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.matching.retriever import Retriever
from latalign.matching.scorer import MatchScorer
from latalign.matching.texts import Distinct
from latalign.progress import Progress

_FIRST_LIST, _LONGEST_LIST = 25, 800
_CLEAR_LEAD = 4.0
"""In standard deviations of the scores at the end of a shortlist."""
_TOKENS_FOR_A_QUERY = 32_000
_TOKENS_FOR_A_SMALL_JOB = 1_000_000
_TOKENS_IN_A_BATCH = 1_000_000


class Match(NamedTuple):
    query: int
    candidate: int
    rank: int
    """From 1, among the query's partners."""
    score: float


def best_partners(
    queries: Distinct,
    candidates: Distinct | None,
    scorer: MatchScorer,
    *,
    top: int,
    threshold: float,
    shortlist: int | None,
    progress: Progress,
) -> list[Match]:
    """Matches by query row and rank. Without `candidates`, each pair of rows comes once."""
    pool = candidates or queries
    if not queries.texts or not pool.texts:
        return []
    alone = candidates is None
    tokens = float(queries.lengths.mean() + pool.lengths.mean())
    everything = int(_TOKENS_FOR_A_SMALL_JOB / (len(queries.texts) * tokens))
    first = max(top, shortlist or max(_FIRST_LIST, 3 * top, everything))
    longest = max(first, shortlist or min(_LONGEST_LIST, int(_TOKENS_FOR_A_QUERY / tokens)))
    # A text finds itself as well, which stands for its exact copies.
    first, longest = (min(len(pool.texts), count + alone) for count in (first, longest))
    retriever = Retriever(queries.texts, None if alone else pool.texts)
    step = max(1, int(_TOKENS_IN_A_BATCH / (first * tokens)))
    matches: list[Match] = []
    for start in range(0, len(queries.texts), step):
        progress("matching", start, len(queries.texts))
        batch = range(start, min(start + step, len(queries.texts)))
        proposed = retriever.nearest(batch, longest, scorer.model.settings.threads)
        texts = queries.texts[batch.start : batch.stop]
        itself = (proposed == np.array(batch)[:, None]) & alone
        scores = _score_shortlists(scorer, texts, pool.texts, proposed, itself, first, threshold)
        # Equal scores, common at the top of a scale, stay in the retriever's order.
        best = np.argsort(-scores, axis=1, kind="stable")[:, : top + alone]
        chosen = (np.take_along_axis(each, best, axis=1).tolist() for each in (proposed, scores))
        for query, indices, values in zip(batch, *chosen, strict=True):
            ranked = zip(indices, values, strict=True)
            partners = [(pool.rows[index], value) for index, value in ranked if value >= threshold]
            for row in queries.rows[query]:
                matches += islice(_matches_of(row, partners, alone), top)
    return sorted(_each_pair_once(matches) if alone else matches, key=lambda m: (m.query, m.rank))


def _score_shortlists(
    scorer: MatchScorer,
    queries: list[str],
    candidates: list[str],
    proposed: Array,
    itself: Array,
    first: int,
    threshold: float,
) -> Array:
    """Score the first candidates of each query, and double its list until going on looks futile.

    That is when the best score so far, or the threshold, clearly leads the scores in the later
    half of the list. What is never scored is minus infinity.
    """
    scores = np.full(proposed.shape, -np.inf)
    undecided, start, stop = np.arange(len(queries)), 0, first
    while len(undecided) and start < stop:
        a = [queries[query] for query in undecided.tolist() for _ in range(start, stop)]
        b = [candidates[index] for index in proposed[undecided, start:stop].ravel().tolist()]
        scores[undecided, start:stop] = scorer(a, b).reshape(len(undecided), -1)
        best = scores[undecided].max(axis=1, where=~itself[undecided], initial=threshold)
        tail = scores[undecided, stop // 2 : stop]
        undecided = undecided[best - tail.mean(axis=1) < _CLEAR_LEAD * tail.std(axis=1)]
        start, stop = stop, min(2 * stop, proposed.shape[1])
    return scores


def _matches_of(row: int, partners: list[tuple[list[int], float]], alone: bool) -> Iterator[Match]:
    others = ((other, score) for rows, score in partners for other in rows)
    allowed = (partner for partner in others if not (alone and partner[0] == row))
    return (Match(row, other, rank, score) for rank, (other, score) in enumerate(allowed, start=1))


def _each_pair_once(matches: list[Match]) -> list[Match]:
    """Of a pair found from both ends, keep the better direction, or else the earlier row's."""
    kept: dict[tuple[int, int], Match] = {}
    for match in sorted(matches, key=lambda match: (-match.score, match.query)):
        pair = min(match.query, match.candidate), max(match.query, match.candidate)
        kept.setdefault(pair, match)
    return list(kept.values())
