"""One run of matching, from collections to the table of results, for Python and the command."""

import math
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import logit

from latalign.errors import warn
from latalign.explanation.words import in_plain_words
from latalign.files.table import Table
from latalign.matching import results
from latalign.matching.doubts import Doubts
from latalign.matching.fields import Note, paired_columns
from latalign.matching.gold import Grader, Grades
from latalign.matching.gold_pairs import read_gold
from latalign.matching.groups import Grouping
from latalign.matching.options import Options
from latalign.matching.partners import Partners, Shortlist
from latalign.matching.preparing import Prepared
from latalign.matching.previous import Previous
from latalign.matching.records.model import FieldModel
from latalign.matching.records.reasons import in_bits
from latalign.matching.sampling import worth_labelling
from latalign.matching.scorer import DUPLICATE, PARTNER, MatchScorer
from latalign.matching.texts import Entry, Item, Match, Member, batched
from latalign.models.protocol import Explains, explainer
from latalign.pairs.categories import category_of
from latalign.pairs.dataset import Pairs
from latalign.progress import Progress, silent
from latalign.streaming.cluster import Workers

_USUAL_TOP = 3
_PAIRS_IN_A_BATCH = 5000
_PARTNERS_SAMPLED = 20
"""Enough to reach past a text's duplicates to its near misses."""


_Review: TypeAlias = tuple[float, str, str]
"""A pair's score, its reasons and its differences."""


class Shown(NamedTuple):
    match: Match
    """For groups, a representative and another member."""
    group: int | None
    explanation: Sequence[str]


class Job:
    """The work is done as the rows of `table()` are taken. All else is complete only after that."""

    def __init__(
        self,
        prepared: Prepared,
        options: Options,
        workers: Workers,
        note: Note,
        progress: Progress = silent,
        most_shown: int = 0,
    ) -> None:
        self.scorer = MatchScorer(prepared.model, options.positive)
        self.queries, self.candidates = prepared.collections[0], prepared.collections[-1]
        self.options, self.threshold = options, self._threshold(options)
        self._prepared, self._progress = prepared, progress
        # Explaining and writing hold the interpreter, which the compiled scoring does not need.
        self._workers = workers.working_ahead() if self.scorer.is_parallel else workers
        self._alone = self.candidates is self.queries
        explains = options.reasons and not options.merge and isinstance(prepared.model, Explains)
        self._explanation = results.EXPLANATION if explains else []
        self._has_rivals = options.one_to_one and isinstance(prepared.model, FieldModel)
        self._most_shown = most_shown
        self._grader = None if options.gold is None else self._grader_of(options.gold, note)
        self._matched = np.zeros(len(self.queries), bool)
        self._conflicts = 0
        self.shown: list[Shown] = []
        """The first `most_shown` matches."""
        self.scores = array("d")
        """Of all the matches."""
        self.grades: Grades | None = None
        earlier = options.previous
        self.previous = None if earlier is None else Previous(earlier, prepared.sources[0])
        middle = self.scorer.least_sure_at() if self.threshold is None else self.threshold
        in_doubt = most_shown and middle is not None
        self.doubts = Doubts(middle or 0, self.scorer.bounds) if in_doubt else None
        self._decided = {
            (prepared.held[0].rows[i][0].number, prepared.held[-1].rows[j][0].number): same
            for i, j, same, _ in prepared.decisions
        }

    def table(self) -> results.ResultTable:
        if self.options.groups:
            return self._group_table()
        if self.options.sample is not None:
            return self._sample_table(self.options.sample)
        found = self._explained(self._matches(self.options.top or _USUAL_TOP), lambda match: match)
        return results.match_table(self.queries, self.candidates, found, self._explanation)

    def facts(self) -> dict[str, int]:
        """What a reader needs to know that every row is accounted for."""
        counts, matched = {"texts": len(self.queries)}, int(self._matched.sum())
        if self._prepared.trusted is not None:
            counts["trusted pairs"] = self._prepared.trusted
        if self.options.decided is not None:
            counts["decided pairs"] = len(self._decided)
        if self.options.groups:
            counts |= {"duplicate groups": matched, "duplicates": len(self.scores)}
            if self.previous is not None:
                changes = self.previous.merged, self.previous.split
                counts |= {"groups merged": len(changes[0]), "groups split": len(changes[1])}
            conflicts = {"close pairs kept apart by a conflict": self._conflicts}
            return counts | conflicts if self._conflicts else counts
        if self.options.sample is not None:
            return counts | {"pairs to label": len(self.scores)}
        if not self._alone:
            counts["candidates"] = len(self.candidates)
        unmatched = len(self.queries) - matched
        return counts | {"matches": len(self.scores), "texts without a match": unmatched}

    def _threshold(self, options: Options) -> float | None:
        if options.threshold is not None:
            self.scorer.check_threshold(options.threshold)
            return options.threshold
        if options.groups or options.one_to_one:
            return self.scorer.usual_threshold(DUPLICATE if options.groups else PARTNER)
        return self.scorer.saved_threshold() if options.sample is None else None

    def _grader_of(self, gold: Table, note: Note) -> Grader:
        identity = self._category() or (lambda entry: entry.number)
        pairs = read_gold(gold, self.queries, self.candidates, identity, note)
        return Grader(pairs, unordered=self._alone and self.options.by is None)

    def _category(self) -> Callable[[Entry], Hashable] | None:
        if (column := self._prepared.sources[-1].category) is None:
            return None
        # Rows without a category have nothing in common.
        return lambda entry: category_of(entry.cells[column]) or entry.number

    def _matches(self, top: int) -> Iterator[Match]:
        options, grader = self.options, self._grader
        least = -math.inf if self.threshold is None else self.threshold
        partners = Partners(
            self.queries,
            None if self._alone else self.candidates,
            self.scorer,
            options,
            held=self._prepared.held,
            decisions=self._prepared.decisions,
            category=self._category(),
        )
        shortlists: Iterable[Shortlist]
        shortlists = partners.shortlists(top, least, self._workers, self._progress)
        if options.one_to_one and isinstance(model := self.scorer.model, FieldModel):
            shortlists = partners.as_rivals(shortlists, model)
        if self._decided:
            shortlists = partners.obeying(shortlists)
        if self.doubts is not None:
            shortlists = _watched(self.doubts, partners, shortlists)
        if grader is not None:
            shortlists = grader.watch(partners, shortlists)
        if options.one_to_one:
            from latalign.matching.one_to_one import assign

            lowest = least if self.scorer.bounds is None else self.scorer.bounds[0]
            matches: Iterable[Match] = assign(shortlists, partners.pool, least, lowest)
        else:
            matches = partners.best(shortlists, top, least)
        for match in matches:
            if grader is not None:
                grader.mark(match, partners.identity(match.candidate))
            yield match
        self.grades = None if grader is None else grader.grades(self.threshold, self.scorer.bounds)

    def _ends(self, match: Match) -> tuple[int, int]:
        i, j = match.query.number, match.candidate.number
        return (j, i) if self._alone and j < i else (i, j)

    def _group_table(self) -> results.ResultTable:
        assert self.threshold is not None
        distinct = self._prepared.held[0]
        grouping = Grouping(
            distinct,
            self.scorer,
            self.options,
            threshold=self.threshold,
            decisions=self._prepared.decisions,
            doubts=self.doubts,
            workers=self._workers,
            progress=self._progress,
        )
        members, self._conflicts = list(grouping.members()), grouping.conflicts
        if self._grader is not None:
            self.grades = self._grader.grades_of_groups(grouping, members, distinct, self.threshold)
        if self.previous is not None:
            members = self.previous.renumbered(members)
        explained = self._explained(members, _match_in_group)
        if self.options.merge:
            id_column = next(iter(self._prepared.sources[0].numbering), None)
            return results.merged_table(self.queries, (own for own, _ in explained), id_column)
        earlier = None if self.previous is None else self.previous.group_of
        return results.group_table(self.queries, explained, self._explanation, earlier)

    def _sample_table(self, count: int) -> results.ResultTable:
        matches = self._matches(max(self.options.top or 0, _PARTNERS_SAMPLED))
        matches = (match for match in matches if self._ends(match) not in self._decided)
        sample = worth_labelling(matches, count, self.scorer.least_sure_at())
        if len(sample) < count:
            warn(f"the sample has {len(sample):,} of {count:,} pairs; a larger --top may give more")
        for match in sample:
            self._keep(Shown(match, None, ()))
        columns = zip(self.queries.text_columns, self.candidates.text_columns, strict=True)
        both = [*columns, *paired_columns(self._prepared.sources).values()]
        paired = [(own[0][0], own[-1][0]) for own in both if len(own[0]) == len(own[-1]) == 1]
        return results.sample_table(self.queries, self.candidates, sample, paired)

    def _explained(
        self, items: Iterable[Item], match_in: Callable[[Item], Match | None]
    ) -> Iterator[tuple[Item, Sequence[str]]]:
        """Each item with the explanation of its match, which is also counted."""

        def task(batch: list[Item]) -> tuple[tuple[list[Item], list[Match | None]], Pairs]:
            matches = list(map(match_in, batch))
            a = [match.query.text for match in matches if match]
            b = [match.candidate.text for match in matches if match]
            return (batch, matches), Pairs(a, b)

        tasks = map(task, batched(items, _PAIRS_IN_A_BATCH))
        explained: Iterable[tuple[tuple[list[Item], list[Match | None]], Iterable[_Review]]]
        if self._explanation:
            explained = self._workers.map(_explain, (self.scorer,), tasks)
        else:
            explained = ((kept, ()) for kept, _ in tasks)
        done, blank = 0, [""] * len(self._explanation)
        for (batch, matches), found in explained:
            lines = iter(found)
            for item, match in zip(batch, matches, strict=True):
                line: Sequence[str] = blank
                if match is not None:
                    line = self._completed(match, *next(lines)) if self._explanation else blank
                    self._keep(Shown(match, item.group if isinstance(item, Member) else None, line))
                yield item, line
            if isinstance(items, list):
                self._progress("writing", done := done + len(batch), len(items))

    def _completed(self, match: Match, alone: float, reasons: str, differences: str) -> list[str]:
        """With what has moved the score from that of the pair `alone`."""
        if self._decided.get(self._ends(match)):
            reasons = f"decided: yes; {reasons}"
        elif self._has_rivals:
            before, after = logit(np.clip([alone, match.score], 1e-15, 1 - 1e-15))
            reasons = "; ".join(filter(None, [reasons, in_bits("the other rows", after - before)]))
        return [reasons, differences]

    def _keep(self, shown: Shown) -> None:
        match = shown.match
        self.scores.append(match.score)
        self._matched[match.query.number] = True
        if self._alone and shown.group is None:
            self._matched[match.candidate.number] = True
        if len(self.shown) < self._most_shown:
            self.shown.append(shown)


def _watched(doubts: Doubts, partners: Partners, lists: Iterable[Shortlist]) -> Iterator[Shortlist]:
    """Each row's best pair is what may be in doubt."""
    for batch in batched(lists, _PAIRS_IN_A_BATCH):
        best = [match for own in batch for match in islice(partners.ranked(own.rows[0], own), 1)]
        doubts.see(np.array([match.score for match in best]), best.__getitem__)
        yield from batch


def _match_in_group(member: Member) -> Match | None:
    if member.score is None:
        return None
    return Match(member.representative, member.row, 1, member.score)


def _explain(scorer: MatchScorer, pairs: Pairs) -> list[_Review]:
    model, texts = explainer(scorer.model), list(zip(pairs.a, pairs.b, strict=True))
    distinct = list(dict.fromkeys(texts))
    pairs = Pairs([a for a, _ in distinct], [b for _, b in distinct])
    outputs, differences, reasons = model.review(pairs)
    remarks = zip(
        scorer.of(outputs).tolist(), reasons, map(in_plain_words, differences), strict=True
    )
    found = dict(zip(distinct, remarks, strict=True))
    return [found[pair] for pair in texts]
