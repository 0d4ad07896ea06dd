"""One run of matching, from collections to the table of results, for Python and the command."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from latalign.data.dataset import Label, Pairs
from latalign.errors import InputError, warn
from latalign.matching.groups import Member, duplicate_groups
from latalign.matching.partners import Match, best_partners
from latalign.matching.sampling import worth_labelling
from latalign.matching.scorer import MatchScorer
from latalign.matching.texts import Collection, Distinct, distinct_texts
from latalign.models.protocol import Explains, Model
from latalign.progress import Progress, silent

_USUAL_TOP = 3
_PAIRS_IN_A_BATCH = 5000
_PARTNERS_SAMPLED = 20
"""Enough to reach past a text's duplicates to its near misses."""


@dataclass(frozen=True)
class Options:
    top: int | None = None
    threshold: float | None = None
    groups: bool = False
    sample: int | None = None
    positive: Label | None = None
    shortlist: int | None = None
    reasons: bool = True
    skip_long: bool = False

    def __post_init__(self) -> None:
        for name in ("top", "sample", "shortlist"):
            value = getattr(self, name)
            if value is not None and (not isinstance(value, numbers.Integral) or value < 1):
                raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}")
        if self.groups and self.sample is not None:
            raise InputError("ask for groups or for a sample, not both")
        if self.groups and self.top is not None:
            raise InputError("a group holds all its duplicates, so leave out --top (top=)")


class ResultTable(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]
    types: dict[str, Any]
    """Of the columns that were copied from an input that has types."""


class Job:
    """`matches` holds the pairs found; for groups, each representative with each other member."""

    def __init__(
        self,
        model: Model,
        queries: Collection,
        candidates: Collection | None,
        options: Options,
        progress: Progress = silent,
    ) -> None:
        if options.groups and candidates is not None:
            raise InputError("groups are found within one collection; leave out the candidates")
        self.scorer = MatchScorer(model, options.positive)
        self.queries, self.options, self._progress = queries, options, progress
        self.candidates = queries if candidates is None else candidates
        self.threshold = options.threshold
        self.members: list[Member] = []
        if self.threshold is not None:
            self.scorer.check_threshold(self.threshold)
        self.matches = self._group() if options.groups else self._match(candidates)

    def pairs(self, matches: Sequence[Match]) -> Pairs:
        return Pairs(
            [self.queries.texts[match.query] for match in matches],
            [self.candidates.texts[match.candidate] for match in matches],
        )

    def facts(self) -> dict[str, int]:
        """What a reader needs to know that every row is accounted for."""
        counts = {"texts": len(self.queries)}
        if self.options.groups:
            counts["duplicate groups"] = len({match.query for match in self.matches})
            return counts | {"duplicates": len(self.matches)}
        if self.options.sample is not None:
            return counts | {"pairs to label": len(self.matches)}
        matched = {match.query for match in self.matches}
        if self.candidates is self.queries:
            matched |= {match.candidate for match in self.matches}
        else:
            counts["candidates"] = len(self.candidates)
        unmatched = len(self.queries) - len(matched)
        return counts | {"matches": len(self.matches), "texts without a match": unmatched}

    def table(self) -> ResultTable:
        if self.options.sample is not None:
            return self._sample_table()
        columns, rows, types = self._group_table() if self.options.groups else self._match_table()
        if self.reasons is not None:
            found = iter(self.reasons)
            columns.append("reasons")
            for row in rows:
                # A representative has no score, and so no reasons.
                row.append("" if row[-1] is None else next(found))
        return ResultTable(columns, rows, types)

    @cached_property
    def reasons(self) -> list[str] | None:
        """A line for each match, if they are wanted and the model explains."""
        model = self.scorer.model
        if not (self.options.reasons and isinstance(model, Explains)):
            return None
        pairs = self.pairs(self.matches)
        texts = list(zip(pairs.a, pairs.b, strict=True))
        distinct = list(dict.fromkeys(texts))
        found: dict[tuple[str, str], str] = {}
        for start in range(0, len(distinct), _PAIRS_IN_A_BATCH):
            self._progress("explaining", start, len(distinct))
            batch = distinct[start : start + _PAIRS_IN_A_BATCH]
            lines = model.summarize(Pairs([a for a, _ in batch], [b for _, b in batch]))
            found.update(zip(batch, lines, strict=True))
        return [found[pair] for pair in texts]

    def _distinct(self, collection: Collection) -> Distinct:
        return distinct_texts(collection, self.scorer.model.settings, self.options.skip_long)

    def _match(self, candidates: Collection | None) -> list[Match]:
        top = self.options.top or _USUAL_TOP
        if self.options.sample is not None:
            top = max(top, _PARTNERS_SAMPLED)
        elif self.threshold is None:
            self.threshold = self.scorer.saved_threshold()
        matches = best_partners(
            self._distinct(self.queries),
            None if candidates is None else self._distinct(candidates),
            self.scorer,
            top=top,
            threshold=-math.inf if self.threshold is None else self.threshold,
            shortlist=self.options.shortlist,
            progress=self._progress,
        )
        if (count := self.options.sample) is None:
            return matches
        sample = worth_labelling(matches, self.queries.texts, self.candidates.texts, count)
        if len(sample) < count:
            warn(f"the sample has {len(sample):,} of {count:,} pairs; a larger --top may give more")
        return sample

    def _group(self) -> list[Match]:
        if self.threshold is None:
            self.threshold = self.scorer.duplicate_threshold()
        self.members = duplicate_groups(
            self._distinct(self.queries),
            len(self.queries),
            self.scorer,
            threshold=self.threshold,
            shortlist=self.options.shortlist,
            progress=self._progress,
        )
        return [
            Match(m.representative, m.row, 1, m.score) for m in self.members if m.score is not None
        ]

    def _match_table(self) -> ResultTable:
        columns: list[str] = []
        types: dict[str, Any] = {}
        for side, collection in (("query", self.queries), ("candidate", self.candidates)):
            names = [f"{side}_{name}" for name in _renamed(collection.columns, ["row"])]
            columns += [f"{side}_row", *names]
            types |= _types(names, collection)
        rows = [
            [*_cells(self.queries, query), *_cells(self.candidates, candidate), rank, score]
            for query, candidate, rank, score in self.matches
        ]
        return ResultTable([*columns, "rank", "score"], rows, types)

    def _group_table(self) -> ResultTable:
        added = ["group", "group_size", "representative", "score"]
        names = _renamed(self.queries.columns, ["row", *added, "reasons"])
        rows = [
            [*_cells(self.queries, row), group, size, row == representative, score]
            for row, group, size, representative, score in self.members
        ]
        return ResultTable(["row", *names, *added], rows, _types(names, self.queries))

    def _sample_table(self) -> ResultTable:
        """Without the model's score, which would sway whoever labels."""
        pairs = self.pairs(self.matches)
        rows = [
            [self.queries.labels[match.query], self.candidates.labels[match.candidate], a, b, None]
            for match, a, b in zip(self.matches, pairs.a, pairs.b, strict=True)
        ]
        return ResultTable(["row_a", "row_b", "text_a", "text_b", "label"], rows, {})


def _cells(collection: Collection, row: int) -> list[Any]:
    return [collection.labels[row], *collection.rows[row]]


def _types(names: Sequence[str], collection: Collection) -> dict[str, Any]:
    typed = zip(names, collection.types, strict=True)
    return {name: kind for name, kind in typed if kind is not None}


def _renamed(columns: Sequence[str], taken: Sequence[str]) -> list[str]:
    """The user's columns, with "input_" before any name that the results use."""
    names = list(columns)
    for index, name in enumerate(columns):
        if name in taken:
            while name in taken or name in names:
                name = f"input_{name}"
            names[index] = name
    return names
