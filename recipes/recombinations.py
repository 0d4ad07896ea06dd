"""False claims that look true: joined from the source's own words, or with a few others."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

from latalign.checking import limits
from latalign.documents.reading import read_string
from latalign.english.words import STOP_WORDS
from recipes.marked_answers import Version

_CLAUSE = re.compile(
    r"(?!(?:There|It|That|This|They|These|If|You|We|I)\b)([A-Z][a-z]*(?: [a-z]+){0,4}?) "
    r"((?:is|are|can|may|will|must|costs?|takes?|includes?)(?: [^ ,;:.()]+){1,9})\."
)
_WORD = re.compile(r"[a-z]+")
_JOINTS = (", and ", " and ", "; ", ", but ")
_AMOUNT = re.compile(
    r"\b(?:is|was|costs?|takes?|has|had|pays?|paid|gets?|holds?|weighs?|of|for|with) "
    r"([£$€]?)([1-9]\d{0,2}(?:,\d{3})*)(?![\d:/–-]|[.,]\d|\w| (?:or|to|and|am|pm|[A-Z]\w+)\b)"
)
_BOUNDED = r"(?:than|to|over|under|least|most|within|above|below|about|around|every) \W?"
_ABOVE, _BELOW = ("more than", "over", "at least", "above"), ("less than", "under", "at most")
_USUAL_WORDINGS, _LONGEST_INVENTION = 3, 6


class Recombiner:
    def __init__(self, wordings: Sequence[str], seed: int) -> None:
        self._random = random.Random(seed)
        self._rivals: defaultdict[str, list[tuple[list[str], list[str]]]] = defaultdict(list)
        for line in wordings:
            meanings = [meaning.split(", ")[:_USUAL_WORDINGS] for meaning in line.split("\t")]
            for own, other in permutations(meanings, 2):
                for word in (x for x in own if x not in STOP_WORDS):
                    self._rivals[word].append((own, other))

    def joined(self, source: str, count: int) -> Iterator[Version]:
        """A sentence with a short one joined to it, and again with another one's predicate."""
        sentences = _sentences(source)
        clauses = [found.groups() for x in sentences if (found := _CLAUSE.fullmatch(x))]
        twos = [(x, y) for x, y in permutations(clauses, 2) if x[0] != y[0] and x[1] != y[1]]
        for (subject, right), (_, wrong) in self._random.sample(twos, min(count, len(twos))):
            first = self._random.choice([x for x in sentences if not x.startswith(subject)] or [""])
            opening = first and first[:-1] + self._random.choice(_JOINTS)
            for before, own in ((opening, subject.lower()), ("", subject)):
                yield Version(source, "", f"{before}{own} {right}.")
                text = f"{before}{own} {wrong}."
                yield Version(source, "", text, None, (len(text) - len(wrong) - 1, len(text)))

    def invented(self, faithful: Sequence[Version]) -> Iterator[Version]:
        """Each answer's last sentence, with a short one of some answer to another source."""
        short = [
            (each.source, found[0])
            for each in faithful
            for found in map(_CLAUSE.fullmatch, _sentences(each.text))
            if found and found[0].count(" ") < _LONGEST_INVENTION
        ]
        for each in faithful:
            source, clause = self._random.choice(short)
            if source != each.source and each.text.endswith("."):
                opening = each.text[:-1] + self._random.choice(_JOINTS[:2])
                text = opening + clause[0].lower() + clause[1:]
                fault = len(opening), len(text)
                yield each._replace(text=text, line=fault, fault=fault)

    def contrasted(self, source: str, count: int) -> Iterator[Version]:
        """A sentence with a like wording for one of its words, and again with a rival one."""
        found = (word for x in _sentences(source) for word in _WORD.finditer(x))
        words = [word for word in found if word[0] in self._rivals]
        for word in self._random.sample(words, min(count, len(words))):
            before, after = word.string[: word.start()], word.string[word.end() :]
            if not before.endswith(" "):
                continue
            right, wrong = map(self._random.choice, self._random.choice(self._rivals[word[0]]))
            fault = len(before), len(before + wrong)
            yield Version(source, "", before + right + after)
            yield Version(source, "", before + wrong + after, None, fault)

    def bounded(self, answer: Version) -> Iterator[Version]:
        """With a true bound for an amount that its source gives exactly, and with a false one."""
        for found in _AMOUNT.finditer(answer.text):
            written, amount = rf"(?<![\d,.]){found[2]}(?![,.]?\d)", int(found[2].replace(",", ""))
            exact = re.search(written, answer.source) and amount > 5
            if not exact or re.search(_BOUNDED + written, answer.source):
                continue
            before, after = answer.text[: found.start(1)], answer.text[found.end() :]
            step = self._random.choice([k for k in (1, 2, 5, 10, 50, 100, 1000) if 4 * k < amount])
            lower, higher = (amount - 1) // step * step, (amount // step + 1) * step
            words = self._random.choice((_ABOVE, _BELOW))
            for bound in (lower, higher):
                said = f"{self._random.choice(words)} {found[1]}{bound:,}"
                place, holds = (
                    (len(before), len(before + said)),
                    (bound == lower) == (words == _ABOVE),
                )
                fault = None if holds else place
                yield answer._replace(text=before + said + after, line=place, fault=fault)


def _sentences(source: str) -> list[str]:
    sentences = read_string(source, limits.SOURCE).sentences
    return [x.text for x in sentences if x.text[-1] == "." and 2 <= x.text.count(" ") <= 25]
