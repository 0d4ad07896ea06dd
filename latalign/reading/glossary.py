"""A user's synonyms and opposites, applied to the tokens so that no retraining is needed.

Where one text has a term and the other its synonym, both become the same single word. Opposites
become single words that are marked as such. A term may be a phrase, and matches by stem.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
import Stemmer

from latalign.arrays import Array
from latalign.english.words import STEMMER
from latalign.errors import InputError, warn
from latalign.hashing import string_keys
from latalign.text.scanner import Scan
from latalign.text.tokenizer import tokenize

Term = tuple[int, ...]


class Entry(NamedTuple):
    first: str
    second: str
    opposite: bool
    outranks_parts: bool = False
    """Whether a phrase is matched before the terms inside it. The first release's are not."""


class Rewritten(NamedTuple):
    tokens: Scan
    ids: Array
    opposites: Array
    covers: Array


class Glossary:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = list(entries)
        self._partners: dict[Term, dict[Term, bool]] = defaultdict(dict)
        self._starting: dict[int, set[Term]] = defaultdict(set)
        self._outranking: set[frozenset[Term]] = set()
        for entry in self.entries:
            first, second = _term(entry.first), _term(entry.second)
            # Words with one stem, such as "useful" and "used", would relate each to itself.
            if first != second:
                self._partners[first][second] = self._partners[second][first] = entry.opposite
                self._starting[first[0]].add(first)
                self._starting[second[0]].add(second)
                if entry.outranks_parts and len(first + second) > 2:
                    self._outranking.add(frozenset((first, second)))

    def extended(
        self, synonyms: Iterable[tuple[str, str]], opposites: Iterable[tuple[str, str]]
    ) -> "Glossary":
        """With these pairs too, which overrule earlier ones but must not contradict each other."""
        added: list[Entry] = []
        seen: dict[frozenset[Term], bool] = {}
        for opposite, listed in ((False, synonyms), (True, opposites)):
            for terms in listed.items() if isinstance(listed, Mapping) else listed:
                if isinstance(terms, str) or len(terms) != 2:
                    raise InputError(f"a glossary entry is two terms, not {terms!r}")
                first, second = map(_term, terms)
                named = f"{terms[0]!r} and {terms[1]!r}"
                if seen.setdefault(frozenset((first, second)), opposite) != opposite:
                    raise InputError(f"the glossary has {named} as both synonyms and opposites")
                if opposite and first == second:
                    warn(f"{named} have one stem, so the glossary cannot make them opposites")
                elif self._partners.get(first, {}).get(second, opposite) != opposite:
                    now, before = ("synonyms", "opposites")[:: -1 if opposite else 1]
                    warn(f"{named} were {before} in the model's glossary, and are now {now}")
                added.append(Entry(terms[0], terms[1], opposite, outranks_parts=True))
        return Glossary([*self.entries, *added])

    def __bool__(self) -> bool:
        return bool(self._partners)

    def apply(self, written: Scan, ids: Array, words: Array, sides: Array) -> Rewritten:
        stems = words["stem"][ids]
        starts = np.isin(stems, np.fromiter(self._starting, np.int64))
        in_text = np.diff(np.concatenate([[0], np.cumsum(starts)])[written.first]) > 0
        ids, last = ids.copy(), np.arange(len(ids))
        kept, opposites = np.ones(len(ids), bool), np.zeros(len(ids), np.int32)
        for texts in sides[in_text[sides].all(axis=1)]:
            in_a, in_b = (self._find(stems, *written.first[text : text + 2]) for text in texts)
            for a, b, opposite in self._match(in_a, in_b):
                for span in (a, b):
                    own = ids[span.start : span.stop]
                    ids[span.start] = own[words["importance"][own].argmax()]
                    last[span.start] = span.stop - 1
                    kept[span.start + 1 : span.stop] = False
                    opposites[span.start] = (a.start + 1) * opposite
                if not opposite:
                    ids[b.start] = ids[a.start]
        first = np.concatenate([[0], np.cumsum(kept)])[written.first]
        covers = np.column_stack([np.flatnonzero(kept), last[kept]])
        return Rewritten(written.joined(first, covers), ids[kept], opposites[kept], covers)

    def _find(self, stems: Array, first: int, end: int) -> list[tuple[range, Term]]:
        """The terms in one text, the longest first."""
        text = tuple(stems[first:end].tolist())
        found = [
            (range(first + k, first + k + len(term)), term)
            for k, stem in enumerate(text)
            for term in self._starting.get(stem, ())
            if text[k : k + len(term)] == term
        ]
        return sorted(found, key=lambda place: -len(place[1]))

    def _match(
        self, in_a: list[tuple[range, Term]], in_b: list[tuple[range, Term]]
    ) -> Iterator[tuple[range, range, bool]]:
        """Pair terms off one to one. A term that both texts have first pairs with itself.

        A term waits if it is inside a phrase that has a partner, as "order" in "purchase order".
        """
        phrase_length: dict[int, int] = defaultdict(int)
        for (a, term_a), (b, term_b) in product(in_a, in_b) if self._outranking else ():
            if term_b in self._partners[term_a] and frozenset((term_a, term_b)) in self._outranking:
                for span in (a, b):
                    phrase_length.update({k: max(phrase_length[k], len(span)) for k in span})
        outer = [
            [(span, term) for span, term in found if phrase_length[span.start] <= len(span)]
            for found in (in_a, in_b)
        ]
        taken: set[int] = set()
        for sides, same in product((outer, [in_a, in_b]), (True, False)):
            for (a, term_a), (b, term_b) in product(*sides):
                fits = term_a == term_b if same else term_b in self._partners[term_a]
                if fits and taken.isdisjoint(a) and taken.isdisjoint(b):
                    taken.update(a, b)
                    if not same:
                        yield a, b, self._partners[term_a][term_b]


def _term(text: str) -> Term:
    forms = [word.form for word in tokenize([text])[0]] if isinstance(text, str) else []
    if not forms:
        raise InputError(f"a glossary term must be a word or a phrase, not {text!r}")
    return tuple(string_keys(Stemmer.Stemmer(STEMMER, 0).stemWords(forms)).tolist())
