"""Pairs made by rule from real sentences: the same thing said otherwise, or one thing changed.

Their labels are a rule's, on the STS Benchmark's scale, where 4 is "only unimportant details
differ" and 3 "some important information differs".
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from random import Random
from typing import NamedTuple, TypeAlias

from latalign.english.words import NEGATIONS, STOP_WORDS
from recipes import notations
from recipes.sentence_edits import WORD, Editor, SentenceEditor

SAME, REWORDED, VAGUER, UNDECIDED, INCOMPLETE, REPLACED, CONFLICT = 5, 4.6, 4.2, 3.7, 3.9, 3.5, 3.3


class Rewriting(NamedTuple):
    a: str
    b: str
    label: float

    def at_its_length(self) -> "Rewriting":
        """People mark a change the more harshly, the less else there is."""
        if self.label > INCOMPLETE or self.label == UNDECIDED:
            return self
        return self._replace(label=self.label * (1 - 1 / (len(self.a.split()) + 0.5)))


Rule: TypeAlias = Callable[[str], Iterator[Rewriting]]

_NOUN_PHRASE = r"\b(?:an?|the) \w+"
# A pattern, and what it may be rewritten as, with the label of that.
_PATTERNS: dict[str, dict[str, float]] = {
    rf"({_NOUN_PHRASE}) (\w+ed) ({_NOUN_PHRASE})": {
        r"\3 \2 \1": CONFLICT,
        r"\3 was \2 by \1": SAME,
        r"\1 was \2 by \3": CONFLICT,
    },
    rf"({_NOUN_PHRASE})( (?:is \w+ing|\w+s) )({_NOUN_PHRASE})": {r"\3\2\1": CONFLICT},
    r"\bfrom ((?:the )?\w+) to ((?:the )?\w+)": {
        r"from \2 to \1": CONFLICT,
        r"to \2 from \1": SAME,
    },
    r"\b(\w{4,}) (and|or) (\w{4,})\b": {r"\3 \2 \1": SAME},
    rf"^(.+) ((?:in|on|at|after|during) {_NOUN_PHRASE})$": {r"\2, \1": SAME, r"\2 \1": SAME},
    r"^(.+?),? ((?:when|because|while|if|after|before) [^,]+)$": {r"\2, \1": SAME},
    r"^([^,]+), ([^,]+)$": {r"\2, \1": REWORDED},
    r"\bthe (\w{4,}) of the (\w{4,})\b": {r"the \2's \1": SAME, r"the \2 \1": REWORDED},
    r"\b(is|are|was|were|does|did|has|have) not\b": {r"\1n't": SAME},
    r"\bdid not\b": {"failed to": SAME},
    r"\b(?:cannot|can't)\b": {"is unable to": SAME, "is not able to": SAME, "can": CONFLICT},
    r"\bmust\b": {"has to": SAME, "is required to": SAME, "may": CONFLICT},
    r"\bwill\b": {"is going to": SAME, "might": CONFLICT},
    r"\b[Aa]ll\b": {"each of": SAME, "some of": CONFLICT},
    r"\b(?:usually|often)\b": {"generally": SAME, "always": CONFLICT, "rarely": CONFLICT},
    r"\b(?:at least|more than)\b": {"no less than": SAME, "at most": CONFLICT},
    r"\bun(\w{3,}(?:able|ed|y|al))\b": {r"not \1": SAME, r"\1": CONFLICT},
    r"\b(is|are|was|were) (\w{3,}(?:able|ed|al))\b": {r"\1 un\2": CONFLICT, r"\1 non-\2": CONFLICT},
    r"\b(?:[Tt]he|[Aa]n?) ": {"": SAME, "this ": SAME},
}
_NAMES = re.compile(r"(?<=[a-z] )[A-Z][a-z]+(?: [A-Z][a-z]+){1,3}")
_SENTENCES, _SENTENCES_IN_A_LOAN = 30_000, 20
_ACCENTED = str.maketrans("aeou", "áéöü")


def rewritten(texts: Sequence[str], pairs_in_a_share: int, random: Random) -> Iterator[Rewriting]:
    sentences = random.sample(sorted({t for t in texts if 3 <= t.count(" ") <= 24}), _SENTENCES)
    starts = range(0, _SENTENCES, _SENTENCES_IN_A_LOAN)
    rewriter = _Rewriter(
        [" ".join(sentences[k : k + _SENTENCES_IN_A_LOAN]) for k in starts], seed=0
    )
    for rule, shares in rewriter.rules():
        random.shuffle(sentences)
        made = (pair for text in map(rewriter.varied, sentences) for pair in rule(text))
        yield from islice((pair for pair in made if pair.a != pair.b), shares * pairs_in_a_share)


class _Rewriter(SentenceEditor):
    def rules(self) -> list[tuple[Rule, int]]:
        """Each rule, and how many shares of the pairs it makes."""
        changes: list[tuple[Editor, int]]
        changes = [(self.negate, 4), (self.affirm, 1), (self.opposite, 5), (self.rival, 3)]
        changes += [(self.name, 2), (self.number, 1), (self.exchange, 1)]
        return [
            *((partial(self._by_pattern, re.compile(p), ways), 1) for p, ways in _PATTERNS.items()),
            *((partial(self._by_edit, editor, CONFLICT), shares) for editor, shares in changes),
            (partial(self._by_edit, self.other_word, REPLACED), 6),
            (self._with_sibling, 10),
            (self._with_look_alike, 4),
            (self._with_synonyms, 16),
            (self._with_value, 12),
            (self._with_vague_value, 2),
            (self._misspelt, 4),
            (self._abbreviated, 2),
            (self._with_acronym, 1),
            (self._with_opposite_denied, 2),
        ]

    def varied(self, sentence: str) -> str:
        """People's texts are often a few words, and need not end in a full stop."""
        words = sentence.rstrip(". ").split()
        if self._random.random() < 0.35:
            start = self._random.randrange(len(words) - 1)
            words = words[start : start + self._random.randint(1, 6)]
        return " ".join(words)

    def _by_pattern(
        self, pattern: re.Pattern[str], ways: dict[str, float], text: str
    ) -> Iterator[Rewriting]:
        for found in self._pick(pattern, text)[:1]:
            for way, label in ways.items():
                yield Rewriting(text, _spliced(text, *found.span(), found.expand(way)), label)

    def _by_edit(self, editor: Editor, label: float, text: str) -> Iterator[Rewriting]:
        if edit := editor(text, self._random.choice(self._texts)):
            changed = _spliced(text, *edit)
            # A change is no smaller for standing among other words for the same things.
            yield Rewriting(self.reworded(text) if self._chance(0.15) else text, changed, label)

    def _with_synonyms(self, text: str) -> Iterator[Rewriting]:
        if (reworded := self.reworded(text)) != text:
            yield Rewriting(text, reworded, REWORDED)

    def _with_sibling(self, text: str) -> Iterator[Rewriting]:
        """A noun gives way to another of its sort, which the vectors often find very like it."""
        for word in self._content_words(text):
            entry = self._wordnet.entry(word[0])
            if entry.pos == "n" and entry.parents:
                others = self._nouns_by_parent[entry.parents[0]]
                other = self._random.choice(others or [word[0]])
                if set(entry.senses).isdisjoint(self._wordnet.entry(other).senses):
                    yield Rewriting(text, _spliced(text, *word.span(), other), REPLACED)
                    return

    def _with_look_alike(self, text: str) -> Iterator[Rewriting]:
        """Another real word, one letter away."""
        for word in self._content_words(text, least=4)[:1]:
            near = {other for key in _shortenings(word[0]) for other in self._look_alikes[key]}
            lemmas = set(self._wordnet.entry(word[0]).lemmas)
            others = [w for w in sorted(near) if lemmas.isdisjoint(self._wordnet.entry(w).lemmas)]
            if lemmas and others:
                other = self._random.choice(others)
                yield Rewriting(text, _spliced(text, *word.span(), other), REPLACED)

    def _with_value(self, text: str) -> Iterator[Rewriting]:
        value, place = self._random.choice(notations.VALUES)(self._random), self._place_in(text)
        written = place(value.written)
        yield Rewriting(written, place(value.same), SAME)
        yield Rewriting(written, place(value.changed), CONFLICT)
        if self._chance(0.4):
            yield Rewriting(written, text, INCOMPLETE)

    def _with_vague_value(self, text: str) -> Iterator[Rewriting]:
        place = self._place_in(text)
        for make, label in ((notations.vaguer, VAGUER), (notations.ambiguous, UNDECIDED)):
            a, b = map(place, make(self._random))
            yield Rewriting(a, b, label)

    def _misspelt(self, text: str) -> Iterator[Rewriting]:
        for word in self._content_words(text, least=5)[:1]:
            k = self._random.randrange(word.start() + 1, word.end() - 1)
            x, y = text[k], text[k + 1]
            slip = self._random.choice((y + x, y, x + x + y, (x + y).translate(_ACCENTED)))
            yield Rewriting(text, _spliced(text, k, k + 2, slip), SAME)

    def _abbreviated(self, text: str) -> Iterator[Rewriting]:
        for word in self._content_words(text, least=7)[:1]:
            outline = word[0][0] + re.sub("[aeiou]", "", word[0][1:])[:3]
            short = self._random.choice((outline, word[0][:4] + "."))
            yield Rewriting(text, _spliced(text, *word.span(), short), REWORDED)

    def _with_acronym(self, text: str) -> Iterator[Rewriting]:
        for names in self._pick(_NAMES, text)[:1]:
            initials = "".join(filter(str.isupper, names[0]))
            yield Rewriting(text, _spliced(text, *names.span(), initials), REWORDED)

    def _with_opposite_denied(self, text: str) -> Iterator[Rewriting]:
        edit = self.opposite(text, "")
        if edit and text[: edit[0]].endswith((" is ", " are ", " was ", " were ")):
            yield Rewriting(text, _spliced(text, *edit[:2], f"not {edit[2]}"), REWORDED)

    def _content_words(self, text: str, least: int = 3) -> list[re.Match[str]]:
        words = (word for word in self._pick(WORD, text) if len(word[0]) >= least)
        return [word for word in words if word[0] not in STOP_WORDS and word[0] not in NEGATIONS]

    def _place_in(self, text: str) -> Callable[[str], str]:
        """Puts a value after one of the text's words."""
        at = next((word.end() for word in self._content_words(text)), len(text))
        return lambda value: _spliced(text, at, at, f" {value}")

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    @cached_property
    def _real_words(self) -> list[str]:
        words = sorted({word for text in self._texts for word in WORD.findall(text)})
        return [word for word in words if self._wordnet.entry(word).lemmas]

    @cached_property
    def _nouns_by_parent(self) -> dict[int, list[str]]:
        nouns = defaultdict(list)
        for word in self._real_words:
            if (entry := self._wordnet.entry(word)).pos == "n" and entry.parents:
                nouns[entry.parents[0]].append(word)
        return nouns

    @cached_property
    def _look_alikes(self) -> dict[str, list[str]]:
        words = defaultdict(list)
        for word in self._real_words:
            for key in _shortenings(word):
                words[key].append(word)
        return words


def _shortenings(word: str) -> set[str]:
    """Words one letter apart have one of these in common."""
    return {_spliced(word, k, k + 1, "") for k in range(len(word) + 1)}


def _spliced(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + new + text[end:]
