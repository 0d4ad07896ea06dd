"""What is known about a word beyond its link: its place in the whole source and in its sentence.

Saved models name their cues, so a released cue never changes its meaning.
"""

from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np

from latalign.arrays import Array
from latalign.checking import grid as g
from latalign.checking.claims import Claim
from latalign.checking.evidence import DENIED, FIELD, UNKNOWN
from latalign.checking.passages import Passage
from latalign.english.stances import DENIAL
from latalign.reading import layouts as r

_OF_THE_WHOLE_SOURCE = ["sentences", "run_before", "run", "with_previous", "with_next"]
_OF_THE_WHOLE_SOURCE += ["in_context", "before_first", "after_first", "nearness"]
_REACH, _MOST_FIGURES = 5, 6

Cues = dict[str, Array]


class Sentences:
    """Sums over each word's sentence, and over its neighbours there."""

    def __init__(self, text: Passage) -> None:
        self.owners = text.owners
        self._count = len(text.sentences)
        self.place = np.arange(len(self.owners)) - text.first[self.owners]
        self.length = np.bincount(self.owners)[self.owners]
        steps, size = np.arange(-_REACH, _REACH + 1)[:, None], len(self.owners)
        inside = (self.place + steps >= 0) & (self.place + steps < self.length)
        self._neighbours = np.where(inside, np.arange(size) + steps, size)
        self._padded = np.zeros(size + 1)

    def total(self, values: Array) -> Array:
        return np.bincount(self.owners, values, self._count)[self.owners]

    def most(self, values: Array) -> Array:
        """The largest value in the sentence, or 0."""
        found = np.zeros(self._count)
        np.maximum.at(found, self.owners, values.astype(float, copy=False))
        return np.asarray(found[self.owners])

    def shifted(self, values: Array, step: int) -> Array:
        """The value of the word `step` further on, or 0 outside the sentence."""
        self._padded[:-1] = values
        return np.asarray(self._padded[self._neighbours[_REACH + step]])

    def around(self, values: Array, steps: range) -> Array:
        self._padded[:-1] = values
        neighbours = self._neighbours[_REACH + steps.start : _REACH + steps.stop]
        return np.asarray(self._padded[neighbours].sum(axis=0))


class Runs:
    """Sums over each run of words that have the same one of some `numbers`."""

    def __init__(self, numbers: Array) -> None:
        starts = np.ones(len(numbers), bool)
        starts[1:] = numbers[1:] != numbers[:-1]
        self._first, self._own = starts.nonzero()[0], starts.cumsum() - 1

    def total(self, values: Array) -> Array:
        """For each word, the sum of its run's rows of `values`."""
        return np.add.reduceat(values, self._first)[self._own] if len(values) else values


def value_runs(owners: Array, linked: Array) -> Runs:
    """Each word with the rest of its value or term, such as the "mg" of "50 mg"."""
    return Runs(owners << 32 | linked["span"])


def rest_agreeing(within: Sentences, weight: Array, linked: Array) -> Array:
    """How much of its sentence the first evidence has, apart from a word's own value or name."""
    gaps = weight * (1 - linked["in_first"]) * ~linked["first_conflict"]
    own = value_runs(within.owners, linked).total(gaps)
    return np.asarray((1 - (within.total(gaps) - own) / within.total(weight)) ** 4)


def word_cues(
    within: Sentences, text: Passage, standing: Array, linked: Array, sizes: Array
) -> Cues:
    """Each cue's value for every word. A sentence's cues never depend on the other sentences.

    `sizes` has, for each sentence, how many words its sources have.
    """
    words = text.facts.words
    flags, importance = words["flags"][text.ids], words["importance"][text.ids]
    standings = {name: standing[name].copy() for name in standing.dtype.names or ()}
    content = flags & r.FUNCTION == 0
    number, negation = flags & r.NUMBER != 0, flags & r.NEGATION != 0
    capitalised = content & (flags & r.CAPITALISED != 0)
    name = capitalised & (within.place > 0)
    # If the evidence has all the rest, a wrong number or name is no better for standing elsewhere.
    overruled = linked["settled"] & linked["first_conflict"] & (number | capitalised)
    for fact in _OF_THE_WHOLE_SOURCE:
        standings[fact][overruled] = 0
    for fact in ("best", "in_evidence"):
        standings[fact][overruled] = standings["in_first"][overruled]
    found = np.maximum(standings["best"], linked["similarity"])
    missing = (found < 0.85) * content
    lack = (1 - found) * importance * content
    unlinked = (1 - linked["similarity"]) * content
    run = standings["run"]
    weight = importance * content + 1e-3
    total_weight = within.total(weight)

    def share(values: Array) -> Array:
        return np.asarray(within.total(weight * values) / total_weight)

    def in_clause(values: Array) -> Array:
        return np.bincount(text.clauses, values)[text.clauses]

    def few(count: Array, half: float = 1) -> Array:
        return np.asarray(count / (count + half))

    def ends_with(mark: str) -> Array:
        return np.array([s.rstrip().endswith(mark) for s in text.sentences], bool)[within.owners]

    copied, in_first = share(run > 1), share(linked["in_first"])
    lemmas, state = words["lemma"][text.ids], standings["state"]
    denied = within.around(negation, range(-5, 0)) > 0
    conflict, rest = linked["first_conflict"], rest_agreeing(within, weight, linked)
    return {
        "word": np.ones(len(flags)),
        "content word": content,
        "number": number,
        "capitalised": capitalised,
        "name": name,
        "negation": negation,
        "importance": importance,
        "rarity": words["rarity"][text.ids],
        "first word": within.place == 0,
        "place in the sentence": within.place / within.length,
        "after a negation": denied,
        "proper name": flags & r.PROPER != 0,
        "noun": flags & r.NOUN != 0,
        "verb": flags & r.VERB != 0,
        "modifier": flags & r.MODIFIER != 0,
        "uncommon in English": np.where(lemmas > 0, few(lemmas, 2000), 1) * content,
        "best similarity in the source": found,
        "in the source as written": standings["best"] == 1,
        "missing": missing,
        "missing number": missing & number,
        "missing name": missing & capitalised,
        "missing, by importance": lack,
        "like some of the source's words": few(standings["akin"], 3),
        "in many sentences": few(standings["sentences"], 3),
        "continues a copied pair": standings["run_before"] > 1,
        "starts a copied pair": within.shifted(standings["run_before"], 1) > 1,
        "in a copied run": few(np.maximum(run - 1, 0), 3),
        "copied run before it": few(within.shifted(run, -1), 4),
        "copied run after it": few(within.shifted(run, 1), 4),
        "ends a copied run": (run > 3) & (standings["run_before"] == run),
        "found with the previous word": standings["with_previous"],
        "found with the next word": standings["with_next"],
        "found in context": standings["in_context"],
        "in a field": state >= FIELD,
        "in a field that says no": state == DENIED,
        "in a field without a value": state == UNKNOWN,
        "in a field that says otherwise": state == np.where(denied, FIELD, DENIED),
        "in the first evidence": standings["in_first"],
        "in any evidence": standings["in_evidence"],
        "just before the evidence": standings["before_first"],
        "just after the evidence": standings["after_first"],
        "near the evidence": standings["nearness"],
        "similarity of its link": linked["similarity"],
        "fit of its link": linked["fit"] / 3,
        "linked in later evidence": linked["rank"] > 0,
        "linked in the first evidence": linked["in_first"],
        "the first evidence has another word": linked["rivalled"],
        "conflict": linked["conflict"],
        "conflict with the first evidence": conflict,
        "conflict, and the rest agrees": conflict * rest,
        "unlinked, and the rest agrees": (1 - linked["in_first"]) * (content | negation) * rest,
        "number unlinked, and the rest agrees": (linked["in_first"] < 0.85) * number * rest,
        "name unlinked, and the rest agrees": (linked["in_first"] < 0.85) * capitalised * rest,
        "unlinked number": unlinked * number,
        "unlinked name": unlinked * capitalised,
        "unlinked negation": (1 - linked["similarity"]) * negation,
        "previous word missing": within.shifted(lack, -1),
        "next word missing": within.shifted(lack, 1),
        "missing words before": few(within.around(lack, range(-4, 0))),
        "missing words after": few(within.around(lack, range(1, 5))),
        "unlinked words before": within.around(unlinked, range(-3, 0)) / 2,
        "unlinked words after": within.around(unlinked, range(1, 4)) / 2,
        "clause: in the source": in_clause(weight * found) / in_clause(weight),
        "clause: linked": in_clause(weight * linked["similarity"]) / in_clause(weight),
        "clause: in copied pairs": in_clause(run > 1) / in_clause(np.ones(len(run))),
        "clause: missing words": few(in_clause(lack)),
        "sentence: conflicts": few(within.total(linked["conflict"])),
        "sentence: in fields": share(state >= FIELD),
        "sentence: in the source": share(found),
        "sentence: linked": share(linked["similarity"]),
        "sentence: linked in the first evidence": in_first,
        "sentence: nearly all in the first evidence": in_first**6,
        "sentence: in copied pairs": copied,
        "sentence: one copied run": run == within.length,
        "sentence: found in context": share(standings["in_context"]),
        "sentence: missing words": few(within.total(lack), 2),
        "sentence: missing numbers and names": few(within.total(missing & (number | name))),
        "sentence: negated": within.total(negation) > 0,
        "sentence: length": few(within.length, 15),
        "sentence: short": 2 / (1 + within.length),
        "sentence: introduces a list": ends_with(":"),
        "sentence: question": ends_with("?"),
        "source: length": few(sizes[within.owners], 150),
    }


def claim_cues(
    text: Passage, claims: Sequence[Claim], linked: Array, grids: Mapping[int, g.Grid]
) -> Cues:
    """What a word's claim answers, and what its candidates have for it."""

    def of_claims(values: Sequence[object]) -> Array:
        return np.asarray(np.array(values, int)[text.owners])

    answering, starts = of_claims([x.answering for x in claims]).reshape(-1, 2), text.spans["start"]
    answers = (starts >= answering[:, 0]) & (starts < answering[:, 1])
    flags, marks, cells = linked["flags"], linked["marks"], linked["cells"]
    unsaid = (cells & g.RESEMBLES == 0) & (flags & r.BORNE_OUT == 0)
    figure = unsaid & (marks & (g.FIGURE | g.ASKED) == g.FIGURE)
    worked_out = np.zeros(len(starts), bool)
    for k in set(text.owners[figure].tolist()):
        worked_out[text.first[k] : text.first[k + 1]] = _worked_out(grids[k])
    return {
        "of a bare answer": answers,
        "of the question": of_claims([x.answer is not None for x in claims]) * ~answers,
        "explained": of_claims([x.explained for x in claims]),
        "under a denying lead-in": of_claims([bool(DENIAL.search(x.lead_in)) for x in claims]),
        "in the question": marks & g.ASKED != 0,
        "borne out": flags & r.BORNE_OUT != 0,
        "bound reversed": (flags & r.REVERSED != 0) & (flags & r.BORNE_OUT == 0),
        "in no candidate": unsaid,
        "figure: worked out": figure & worked_out,
        "figure: another in its place": figure & (cells & g.COMPARABLE != 0) & ~worked_out,
        "figure: in another unit": unsaid & (linked["figure_cells"] & g.UNEQUAL != 0),
    }


def _worked_out(grid: g.Grid) -> Array:
    """Whether each word is a sum, difference or product of its first evidence's or given ones."""
    figures, given = grid.claim["figure"], grid.claim["bits"][:, g.MARKS] & g.ASKED != 0
    known = np.r_[grid.evidence["figure"][grid.evidence["rank"] == 0], figures[given]]
    x = known[known > 0][-_MOST_FIGURES:].tolist()
    # Twice a figure is a likelier slip than a sum, so each goes only with the others.
    results = np.array([(a + b, a - b, a * b) for a, b in permutations(x, 2)]).ravel()
    return np.asarray((abs(results - figures[:, None]) < 1e-6).any(axis=1) & (figures > 4))
