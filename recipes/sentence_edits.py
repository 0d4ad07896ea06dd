"""Edits by rule that change a real sentence's sense, or keep it. Some are wrong."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

from latalign.embeddings.ppdb import load_paraphrases
from latalign.embeddings.wordnet import load_wordnet
from latalign.english.words import NEGATIONS, STOP_WORDS

Edit: TypeAlias = tuple[int, int, str]
"""Where to cut, and what to put there."""
Editor: TypeAlias = Callable[[str, str], Edit | None]
"""From a sentence and its source."""

_COUNTS = "two three four five six seven eight nine ten twelve twenty".split()  # noqa: SIM905
_NUMBER = re.compile(rf"\d+|\b(?:{'|'.join(_COUNTS)})\b")
_NAME = re.compile(r"\b[A-Z][a-z]{2,}\b")
WORD = re.compile(r"(?<![\w'’-])[a-z]{2,}(?![\w'’-])")
_AUXILIARY = re.compile(
    r"\b(?:is|are|was|were|has|have|had|will|would|can|could|should|must|may|does|do|did)\b"
    r"(?! not\b| no\b| never\b|['’]t)"
)
_NEGATOR = re.compile(r" (?:not|never|no)\b(?= (\w+))(?! only)|(?<![ao])n['’]t(?= (\w+))")
_LISTING = re.compile(r",|\b(?:and|or)\b")
_OPPOSED = (
    "before/after above/below over/under more/less with/without all/some most/few "
    "always/sometimes may/must might/will up/down he/she his/her"
)
_RIVALS = dict(two.split("/")[::step] for two in _OPPOSED.split() for step in (1, -1))


class SentenceEditor:
    def __init__(self, texts: Sequence[str], seed: int) -> None:
        """`texts` lend the names, words and sentences that a source lacks."""
        self._random, self._texts = random.Random(seed), texts
        self._wordnet, self._paraphrases = load_wordnet(), load_paraphrases()

    def _pick(self, pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
        """The matches in random order."""
        found = list(pattern.finditer(text))
        self._random.shuffle(found)
        return found

    def _lender(self, source: str) -> str:
        lender = source if self._random.random() < 0.5 else self._random.choice(self._texts)
        start = self._random.randrange(max(len(lender) - 1000, 1))
        return lender[start : start + 1500].partition(" ")[2].rpartition(" ")[0]

    def reworded(self, sentence: str) -> str:
        """With one to three words changed for what both WordNet and PPDB call the same."""
        edits: list[Edit] = []
        wanted = self._random.randint(1, 3)
        for word in self._pick(WORD, sentence):
            if word[0] in STOP_WORDS or word[0] in NEGATIONS or len(edits) == wanted:
                continue
            senses = set(self._wordnet.entry(word[0]).senses)
            same = [
                other
                for other in sorted(self._paraphrases.related(word[0]))
                if other[:4] != word[0][:4]
                and not senses.isdisjoint(self._wordnet.entry(other).common_senses)
            ]
            edits += [(*word.span(), self._random.choice(same))] if same else []
        for start, end, new in sorted(edits, reverse=True):
            sentence = sentence[:start] + new + sentence[end:]
        return sentence

    def number(self, sentence: str, source: str) -> Edit | None:
        for old in self._pick(_NUMBER, sentence):
            if old[0].isalpha():
                others = _COUNTS
            else:
                others = [new[0] for new in self._pick(_NUMBER, self._lender(source))][:2]
                others.append(str(int(old[0]) + self._random.randint(1, 9)))
            if others := [new for new in others if new.lstrip("0") != old[0].lstrip("0")]:
                return *old.span(), self._random.choice(others)
        return None

    def _names(self, text: str) -> Iterator[re.Match[str]]:
        for found in self._pick(_NAME, text):
            form, before = found[0].lower(), text[max(found.start() - 2, 0) : found.start()]
            inside = before[:1].isalnum() or before == ", "
            if form not in STOP_WORDS and (inside or not self._wordnet.entry(form).lemmas):
                yield found

    def exchange(self, sentence: str, _: str) -> Edit | None:
        """Two numbers or two names change places, unless they may be items of a list."""
        for found in (self._pick(_NUMBER, sentence), list(self._names(sentence))):
            for x, y in (sorted(two, key=re.Match.start) for two in pairwise(found)):
                between = sentence[x.end() : y.start()]
                if x[0] != y[0] and between.count(" ") > 1 and not _LISTING.search(between):
                    return x.start(), y.end(), y[0] + between + x[0]
        return None

    def rival(self, sentence: str, _: str) -> Edit | None:
        for word in self._pick(WORD, sentence):
            if word[0] in _RIVALS and self._random.random() < 0.5:
                return *word.span(), _RIVALS[word[0]]
        return None

    def name(self, sentence: str, source: str) -> Edit | None:
        for old in self._names(sentence):
            for new in self._names(self._lender(source)):
                if new[0].lower() not in sentence.lower():
                    return *old.span(), new[0]
        return None

    def negate(self, sentence: str, _: str) -> Edit | None:
        negation = self._random.choice((" not", " not", " not", " never"))
        for verb in self._pick(_AUXILIARY, sentence):
            return verb.end(), verb.end(), negation
        for word in self._pick(WORD, sentence):
            if word[0].endswith(("ed", "s")) and (entry := self._wordnet.entry(word[0])).pos == "v":
                if negation == " never":
                    return word.start(), word.start(), "never "
                helper = "did" if word[0].endswith("ed") else "does"
                return *word.span(), f"{helper} not {entry.lemmas[-1]}"
        return None

    def affirm(self, sentence: str, _: str) -> Edit | None:
        return next(((*found.span(), "") for found in self._pick(_NEGATOR, sentence)), None)

    def opposite(self, sentence: str, _: str) -> Edit | None:
        for word in self._pick(WORD, sentence):
            opposites = [x for x in self._wordnet.entry(word[0]).antonyms if x.isalpha()]
            if opposites and word[0] not in STOP_WORDS and word[0] not in NEGATIONS:
                return *word.span(), opposites[0]
        return None

    def other_word(self, sentence: str, source: str) -> Edit | None:
        for old in self._pick(WORD, sentence):
            entry = self._wordnet.entry(old[0])
            if old[0] in STOP_WORDS or not entry.pos:
                continue
            for new in self._pick(WORD, self._lender(source))[:60]:
                other = self._wordnet.entry(new[0])
                alike = (other.pos, other.category) == (entry.pos, entry.category)
                fresh = new[0] not in STOP_WORDS and new[0][:4] not in sentence
                if alike and fresh and set(entry.senses).isdisjoint(other.senses):
                    return *old.span(), new[0]
            break
        return None
