"""Each text's best partners, in another collection or in its own."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from latalign.matching.retriever import Retriever
from latalign.matching.scorer import Scorer
from latalign.matching.texts import Distinct
from latalign.progress import Progress

_SHORTEST_LIST, _LONGEST_LIST = 20, 100
_TOKENS_FOR_A_QUERY = 3000
_TOKENS_FOR_A_SMALL_JOB = 2_000_000
_TOKENS_IN_A_BATCH = 2_000_000


class Match(NamedTuple):
    query: int
    candidate: int
    rank: int
    """From 1, among the query's partners."""
    score: float


def best_partners(
    queries: Distinct,
    candidates: Distinct | None,
    scorer: Scorer,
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
    wanted = shortlist or max(3 * top, _affordable(len(queries.texts), tokens))
    # A text finds itself as well, which stands for its exact copies.
    count = min(len(pool.texts), max(top, wanted) + alone)
    retriever = Retriever(queries.texts, None if alone else pool.texts)
    step = max(1, int(_TOKENS_IN_A_BATCH / (count * tokens)))
    matches: list[Match] = []
    for start in range(0, len(queries.texts), step):
        progress("matching", start, len(queries.texts))
        batch = range(start, min(start + step, len(queries.texts)))
        proposed = retriever.nearest(batch, count, scorer.model.settings.threads)
        first = [queries.texts[query] for query in batch for _ in range(count)]
        second = [pool.texts[index] for index in proposed.ravel().tolist()]
        scores = scorer(first, second).reshape(proposed.shape)
        # Equal scores, common at the top of a scale, stay in the retriever's order.
        best = np.argsort(-scores, axis=1, kind="stable")[:, : top + alone]
        chosen = (np.take_along_axis(each, best, axis=1).tolist() for each in (proposed, scores))
        for query, indices, values in zip(batch, *chosen, strict=True):
            ranked = zip(indices, values, strict=True)
            partners = [(pool.rows[index], value) for index, value in ranked if value >= threshold]
            for row in queries.rows[query]:
                matches += islice(_matches_of(row, partners, alone), top)
    return sorted(_each_pair_once(matches) if alone else matches, key=lambda m: (m.query, m.rank))


def _affordable(queries: int, tokens_in_a_pair: float) -> int:
    """The shortlist's length: shorter for long texts, and everything if the job is small."""
    usual = min(_LONGEST_LIST, max(_SHORTEST_LIST, _TOKENS_FOR_A_QUERY / tokens_in_a_pair))
    return int(max(usual, _TOKENS_FOR_A_SMALL_JOB / (queries * tokens_in_a_pair)))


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
