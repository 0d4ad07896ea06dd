"""Each text's best partners, in another collection or in its own."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import expit, logit

from latalign.arrays import Array
from latalign.errors import InputError
from latalign.matching.decisions import Decision
from latalign.matching.options import Options
from latalign.matching.records.model import FieldModel
from latalign.matching.records.rivals import among_rivals
from latalign.matching.records.search import RecordSearch
from latalign.matching.retriever import Retriever
from latalign.matching.scorer import MatchScorer
from latalign.matching.texts import Collection, Distinct, Entry, Identity, Match, Screen, batched
from latalign.pairs.dataset import Pairs
from latalign.progress import Progress
from latalign.streaming.cluster import Workers

_Scored: TypeAlias = tuple[Array, Array]
"""The indices and the scores of one shortlist."""

_PAIRS_IN_A_BATCH = 100_000
_FIRST_LIST, _LONGEST_LIST = 16, 512
_CLEAR_LEAD = 4.0
"""In standard deviations of the scores at the end of a shortlist."""
FIRST_LIST_OF_CATEGORIES = 64
_TOKENS_FOR_A_QUERY = 32_000
_TOKENS_FOR_A_SMALL_JOB = 1_000_000
_TOKENS_IN_A_BATCH = 1_000_000
_MOST_QUERIES_IN_A_BATCH = 1024


class Shortlist(NamedTuple):
    """The distinct candidates that were scored for one distinct query, the best first."""

    rows: list[Entry]
    indices: Array
    scores: Array


class Partners:
    """Finds the partners of `queries` among `candidates`, or else among themselves.

    Only the candidates are held in memory, unless both are `held` already.
    """

    def __init__(
        self,
        queries: Collection,
        candidates: Collection | None,
        scorer: MatchScorer,
        options: Options,
        *,
        held: Sequence[Distinct],
        decisions: Sequence[Decision],
        category: Identity | None,
    ) -> None:
        self._queries, self._scorer, self._options = queries, scorer, options
        self._screen = Screen(scorer.model, options.skip_long)
        self._alone, self._category = candidates is None, category
        self.identity: Identity = category or (lambda entry: entry.number)
        self._held = held[0] if held else None
        self._decided: dict[int, dict[int, bool]] = defaultdict(dict)
        """By the number of a query's row, and the index of a candidate."""
        for i, j, same, _ in decisions:
            self._decided[held[0].rows[i][0].number][j] = same
            if self._alone:
                self._decided[held[0].rows[j][0].number][i] = same
        if self._held is None:
            self._count, self._mean_length = self._screen.survey(queries)
        else:
            self._count = len(self._held.texts)
            self._mean_length = self._held.lengths.sum() / max(self._count, 1)
        self.pool = held[-1] if held or candidates is None else self._screen.whole(candidates)

    def shortlists(
        self, top: int, threshold: float, workers: Workers, progress: Progress
    ) -> Iterator[Shortlist]:
        """In the order of the queries. A text that recurs may come once for all its rows."""
        if not self._count or not self.pool.texts:
            return
        tokens = float(self._mean_length + self.pool.lengths.mean())
        first, longest = self._list_lengths(top, tokens)
        model, texts, exact = self._scorer.model, self.pool.texts, self._options.exact
        search: _Search | RecordSearch
        if isinstance(model, FieldModel):
            progress("reading records", 0, len(texts))
            search = RecordSearch(model, texts, self._count, exact)
            step = _PAIRS_IN_A_BATCH // first + 1
        else:
            retriever = Retriever(texts, self._count, exact, model.settings.threads, progress)
            search = _Search(retriever, self._scorer, texts, self._kinds(), longest, top, threshold)
            step = int(np.clip(_TOKENS_IN_A_BATCH / (first * tokens), 1, _MOST_QUERIES_IN_A_BATCH))
        done = 0
        for rows, found in workers.map(_shortlists, (search, first), self._batches(step)):
            done += sum(map(len, rows))
            progress("matching", done, len(self._queries))
            yield from (Shortlist(own, *best) for own, best in zip(rows, found, strict=True))

    def as_rivals(self, shortlists: Iterable[Shortlist], model: FieldModel) -> Iterable[Shortlist]:
        """With the probabilities that hold where each row has one partner at most."""
        lists = list(shortlists)
        sizes = [len(own.indices) for own in lists]
        if not sum(sizes):
            return lists
        j, alone = (np.concatenate([own[k] for own in lists]) for k in (1, 2))
        i, counts = np.repeat(np.arange(len(lists)), sizes), (len(lists), len(self.pool.texts))
        scores = expit(among_rivals(logit(alone.clip(1e-15, 1 - 1e-15)), i, j, counts))
        # That two rows are all that is left does not make two versions one thing.
        if len(lifted := np.flatnonzero((alone < 0.5) & (scores >= 0.5))):
            a, b = (
                [lists[k].rows[0].text for k in i[lifted]],
                [self.pool.texts[k] for k in j[lifted]],
            )
            marked = lifted[model.marked(Pairs(a, b))]
            scores[marked] = alone[marked]
        # The order stays that of the pairs alone, so a rank above 1 shows that a rival won.
        parts = np.split(scores, np.cumsum(sizes)[:-1])
        return (own._replace(scores=part) for own, part in zip(lists, parts, strict=True))

    def obeying(self, shortlists: Iterable[Shortlist]) -> Iterator[Shortlist]:
        """A pair that is decided yes comes first, with the highest score, and a no is left out."""
        taken = Counter(j for own in self._decided.values() for j, same in own.items() if same)
        for rows, indices, scores in shortlists:
            decided = self._decided.get(rows[0].number, {})
            yes = [j for j, same in decided.items() if same]
            free = ~np.isin(indices, list(decided))
            if self._options.one_to_one:
                if len(yes) > 1 or any(taken[j] > 1 for j in yes):
                    raise InputError(
                        f"{self._queries.place(rows[0])}: it or its partner is decided yes with "
                        "two rows, which cannot be one to one"
                    )
                free &= np.array([not yes and j not in taken for j in indices.tolist()], bool)
            bounds = self._scorer.bounds
            best = scores.max(initial=self._options.threshold or 0) if bounds is None else bounds[1]
            indices = np.concatenate([np.array(yes, np.int64), indices[free]])
            yield Shortlist(rows, indices, np.concatenate([[best] * len(yes), scores[free]]))

    def ranked(self, row: Entry, shortlist: Shortlist) -> Iterator[Match]:
        """A row's partners, each row or category once, and never itself."""
        seen = set()
        for index, score in zip(shortlist.indices, shortlist.scores, strict=True):
            for other in self.pool.rows[index]:
                if other is not row and (identity := self.identity(other)) not in seen:
                    seen.add(identity)
                    yield Match(row, other, len(seen), float(score))

    def best(self, shortlists: Iterable[Shortlist], top: int, threshold: float) -> Iterator[Match]:
        """Matches by query row and rank. Within one collection, each pair of rows comes once."""
        matches = (
            match
            for shortlist in shortlists
            for row in shortlist.rows
            for match in islice(self.ranked(row, shortlist), max(top, self._partners_decided(row)))
            if match.score >= threshold
        )
        if self._held is None:
            return matches
        once = self._alone and self._category is None
        found = _each_pair_once(matches) if once else matches
        return iter(sorted(found, key=lambda match: (match.query.number, match.rank)))

    def _partners_decided(self, row: Entry) -> int:
        return sum(self._decided.get(row.number, {}).values())

    def _list_lengths(self, top: int, tokens: float) -> tuple[int, int]:
        fixed = self._options.shortlist
        least = _FIRST_LIST if self._category is None else FIRST_LIST_OF_CATEGORIES
        everything = int(_TOKENS_FOR_A_SMALL_JOB / (self._count * tokens))
        first = max(top, fixed or max(least, 3 * top, everything))
        longest = max(first, fixed or min(_LONGEST_LIST, int(_TOKENS_FOR_A_QUERY / tokens)))
        # A text finds itself as well, which stands for its exact copies.
        most = len(self.pool.texts)
        return min(most, first + self._alone), min(most, longest + self._alone)

    def _kinds(self) -> Array | None:
        if self._category is None:
            return None
        numbers: dict[Hashable, int] = {}
        categories = (self._category(rows[0]) for rows in self.pool.rows)
        return np.array([numbers.setdefault(category, len(numbers)) for category in categories])

    def _batches(self, step: int) -> Iterator[tuple[list[list[Entry]], list[str] | Array]]:
        """The rows of each query, and the queries as `Retriever.nearest` takes them."""
        if self._held is None:
            for part in map(self._screen.distinct, batched(self._queries, step)):
                rows = sorted(entry for own in part.rows for entry in own)
                if rows:
                    yield [[entry] for entry in rows], [entry.text for entry in rows]
            return
        for start in range(0, self._count, step):
            part = self._held.part(start, start + step)
            yield part.rows, start + np.arange(len(part.rows)) if self._alone else part.texts


@dataclass(frozen=True)
class _Search:
    """What a worker needs to find the shortlists of some queries."""

    retriever: Retriever
    scorer: MatchScorer
    candidates: list[str]
    kinds: Array | None
    """A number for each candidate's category, where `top` categories are wanted."""
    longest: int
    top: int
    threshold: float

    def scores(self, queries: list[str], proposed: Array, itself: Array, first: int) -> Array:
        """Score the `first` candidates of each query, and double its list until that looks futile.

        That is when the best score so far, or the threshold, clearly leads the scores in the later
        half of the list. What is never scored is minus infinity.
        """
        scores = np.full(proposed.shape, -np.inf)
        undecided, start, stop = np.arange(len(queries)), 0, first
        while len(undecided) and start < stop:
            a = [queries[query] for query in np.repeat(undecided, stop - start).tolist()]
            b = [self.candidates[k] for k in proposed[undecided, start:stop].ravel().tolist()]
            scores[undecided, start:stop] = self.scorer(a, b).reshape(len(undecided), -1)
            best = scores[undecided].max(axis=1, where=~itself[undecided], initial=self.threshold)
            tail = scores[undecided, stop // 2 : stop]
            go_on = best - tail.mean(axis=1) < _CLEAR_LEAD * tail.std(axis=1)
            if self.kinds is not None:
                go_on |= [
                    len(set(row)) < self.top for row in self.kinds[proposed[undecided, :stop]]
                ]
            undecided, start, stop = undecided[go_on], stop, min(2 * stop, proposed.shape[1])
        return scores

    def shortlists(self, queries: list[str] | Array, first: int) -> list[_Scored]:
        threads = self.scorer.model.settings.threads
        if isinstance(queries, np.ndarray):
            asked = distinct = [self.candidates[index] for index in queries.tolist()]
            proposed = self.retriever.nearest(queries, self.longest, threads).indices
            itself = proposed == queries[:, None]
        else:
            asked, distinct = queries, list(dict.fromkeys(queries))
            proposed = self.retriever.nearest(distinct, self.longest, threads).indices
            itself = np.zeros(proposed.shape, bool)
        found = {}
        scores = self.scores(distinct, proposed, itself, first)
        for text, indices, row in zip(distinct, proposed, scores, strict=True):
            # Equal scores, common at the top of a scale, stay in the retriever's order.
            order = np.argsort(-row[row > -np.inf], kind="stable")
            found[text] = indices[order], row[order]
        return [found[text] for text in asked]


def _shortlists(
    search: _Search | RecordSearch, length: int, queries: list[str] | Array
) -> list[_Scored]:
    return search.shortlists(queries, length)


def _each_pair_once(matches: Iterable[Match]) -> Iterable[Match]:
    """Of a pair found from both ends, keep the better direction, or else the earlier row's."""
    kept: dict[tuple[int, int], Match] = {}
    for match in sorted(matches, key=lambda match: (-match.score, match.query.number)):
        i, j = match.query.number, match.candidate.number
        kept.setdefault((min(i, j), max(i, j)), match)
    return kept.values()
