"""Faults put into supported sentences by rule, to teach what the judged sets have too little of.

These labels are a rule's, not people's, and some are wrong.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, permutations

from latalign.checking import limits
from latalign.documents.reading import read_string
from recipes.marked_answers import AnsweredSource, Line, Offsets, Version, blamed
from recipes.sentence_edits import Edit, Editor, SentenceEditor

_CLAUSE_END = re.compile(r", | (?=(?:and|but|because|which|after|while|in|on|at|with|for) )")
_CONDITION = re.compile(
    r",? (?:only )?(?:if|unless|provided|as long as|except|subject to|when|once) "
    r"[^,;.]{8,}(?=[.;!]|$)|^(?:If|Unless|Provided|As long as) [^,;.]{8,}, "
)
_CONDITIONAL = re.compile(r"(?i)\b(?:if|unless|provided|as long as|except|subject to|only|when)\b")
_DENIAL = re.compile(r"n['’]t\b|\b(?:not|never|no|cannot)\b")
_STATEMENT = re.compile(
    r"((?!There|It|That|They)\w+(?: \w+){0,2}?) (is|are|can|will|must|do|does)(n't|'t|not| not)? "
    r"([^,;:]+)\."
)
_SHORT_VALUE = re.compile(r"(?!(?i:yes|no|none|unknown)$)\w[^,;_]{0,24}|[$£€]\S+")
_LOOK_UPS = (
    "The {1} of {0} is _.",
    "{0} has a {1} of _.",
    "For {0}, the {1} is _.",
    "You get _ with {0}.",
)
_ADDITION = re.compile(r",? (?:and|plus|with|including|but|which) [^.]{5,60}")
_PHRASE = re.compile(r"[a-z'’]+(?: [a-z'’]+){0,2}")
_GENERAL_KINDS = ("unit", "bound", "negation", "opposite", "alternative", "strength")
_TURNED = """can/can't can/cannot is/isn't are/aren't will/won't does/doesn't do/don't was/wasn't
    should/shouldn't must/mustn't has/hasn't"""
_STRENGTHENED = """can/must may/must can/have-to can/need-to may/will might/will could/will
    should/must can/are-required-to may/is-required-to allowed/required able/required
    recommended/required optional/mandatory usually/always"""
_UNITS = (
    "minutes hours days weeks months years",
    "minute hour day week month year",
    "daily weekly monthly yearly",
    "mg g kg lb",
    "mm cm m km miles feet inches metres",
    "ml litres gallons",
    "MB GB TB",
    "$ £ €",
)
_VAGUE = frozenset(
    {"a", "an", "the", "and", "or", "on", "in", "to", "for", "with", "by", "at", "of"}
)


class CopyEditor(SentenceEditor):
    def __init__(self, texts: Sequence[str], slots: Sequence[AnsweredSource], seed: int) -> None:
        """`texts` lend names and words. The short `slots` of those answers are used elsewhere."""
        super().__init__(texts, seed)
        self._substitutes: defaultdict[str, list[str]] = defaultdict(list)
        self._additions: list[str] = []
        for right, wrong, kind in (slot for source in slots for slot in source.slots):
            if kind == "addition" and not right and _ADDITION.fullmatch(wrong):
                self._additions.append(wrong)
            short = _PHRASE.fullmatch(right) and _PHRASE.fullmatch(wrong)
            if short and kind in _GENERAL_KINDS and right not in _VAGUE:
                self._substitutes[right].append(wrong)
        phrases = sorted(self._substitutes, key=lambda phrase: (-len(phrase), phrase))
        self._substitutable = re.compile(rf"(?<![\w'’-])(?:{'|'.join(phrases)})(?![\w'’-])")
        turned = [tuple(two.split("/")) for two in _TURNED.split()]
        negate, affirm = self._swapping(turned), self._swapping(two[::-1] for two in turned)
        stronger = self._swapping(x.replace("-", " ").split("/") for x in _STRENGTHENED.split())
        unit = self._swapping(two for own in _UNITS for two in permutations(own.split(), 2))
        self.plain: list[Editor]
        self.plain = [self.number, self.name, self.affirm, self.substitute, self.unconditional] * 2
        self.plain += [affirm, affirm, negate, self.negate, stronger, stronger, unit]
        self.plain += [self.opposite, self.rival, self.exchange, self.addition, self.addition]

    def _swapping(self, swaps: Iterable[Sequence[str]]) -> Editor:
        """An editor that puts the second word of one of these pairs for the first."""
        others = defaultdict(list)
        for old, new in swaps:
            others[old].append(new)
        words = (
            rf"\b{x}\b(?!['’]t| not| never)" if x[0].isalpha() else re.escape(x) for x in others
        )
        pattern = re.compile("|".join(words))

        def edit(sentence: str, _: str) -> Edit | None:
            found = self._pick(pattern, sentence)
            return next(((*x.span(), self._random.choice(others[x[0]])) for x in found), None)

        return edit

    def substitute(self, sentence: str, _: str) -> Edit | None:
        """What a writer put for these words elsewhere, if writers often found them worth a slot."""
        found = self._pick(self._substitutable, sentence)
        for old in (x for x in found if len(self._substitutes[x[0]]) > self._random.random() * 3):
            return *old.span(), self._random.choice(self._substitutes[old[0]])
        return None

    def addition(self, sentence: str, source: str) -> Edit | None:
        """What a writer invented elsewhere, if possible in words that this source has too."""
        if not (self._additions and sentence.endswith(".")):
            return None
        drawn = self._random.choices(self._additions, k=4)
        likest = max(drawn, key=lambda x: sum(len(w) > 3 and w in source for w in x.split()))
        return len(sentence) - 1, len(sentence) - 1, likest

    def unconditional(self, sentence: str, _: str) -> Edit | None:
        return next(((*found.span(), "") for found in self._pick(_CONDITION, sentence)), None)

    def copies(self, source: str, count: int) -> Iterator[Version]:
        """Some sentences of the source: whole, cut short or reworded."""
        sentences = read_string(source, limits.SOURCE).sentences
        found = [x.text for x in sentences if x.text[-1] == "." and 3 <= x.text.count(" ") <= 50]
        for text in self._random.sample(found, min(count, len(found))):
            if self._random.random() < 0.3 and not _CONDITIONAL.search(text):
                text = self._shortened(text)
            # To a thesaurus, a million is as good as a billion.
            reword = self._random.random() < 0.6 and not re.search(r"\d", text)
            yield Version(source, "", self.reworded(text) if reword else text)

    def look_ups(self, source: str, count: int) -> Iterator[Version]:
        """Cells and fields said in words, each again with the value of another row or record."""
        columns: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for sentence in read_string(source, limits.SOURCE).sentences:
            of = {part.role: part.text for part in sentence.context}
            key, _, value = sentence.text.rpartition(": ")
            row, column = of.get("row") or of.get("record"), of.get("column") or key
            if row and column and _SHORT_VALUE.fullmatch(value):
                columns[column.rpartition("/ ")[2].lower()].append((row.rpartition(": ")[2], value))
        cells = [(column, *cell) for column, own in columns.items() for cell in own]
        for column, row, value in self._random.sample(cells, min(count, len(cells))):
            before, after = self._random.choice(_LOOK_UPS).split("_")
            before, after = before.format(row, column), after.format(row, column)
            yield Version(source, "", before + value + after)
            own = {x for name, x in columns[column] if name == row}
            if others := [x for _, x in columns[column] if x not in own]:
                wrong = before + self._random.choice(others)
                yield Version(source, "", wrong + after, None, (len(before), len(wrong)))

    def yes_and_no(self, faithful: Version) -> Iterator[Version]:
        """Its plain statements as questions, each with the right bare answer and the wrong one."""
        for sentence in read_string(faithful.text, limits.TEXT, prose=True).sentences:
            if (found := _STATEMENT.fullmatch(sentence.text)) and not _DENIAL.search(found[4]):
                subject, verb, denied, rest = found.groups()
                question = f"{verb.capitalize()} {subject[0].lower()}{subject[1:]} {rest}?"
                right, wrong = ("No.", "Yes.") if denied else ("Yes.", "No.")
                yield Version(faithful.source, question, right)
                yield Version(faithful.source, question, wrong, None, (0, len(wrong)))

    def spoilt(
        self, version: Version, line: Offsets, editors: Sequence[Editor], count: int
    ) -> Iterator[Version]:
        """Up to `count` copies of a faithful answer, each with one fault in this `line`."""
        sentence, editors = version.text[slice(*line)], self._random.sample(editors, len(editors))
        edits = dict.fromkeys(
            filter(None, (editor(sentence, version.source) for editor in editors))
        )
        for start, end, new in islice(edits, count):
            text = sentence[:start] + new + sentence[end:]
            if text in version.source:
                continue
            denies = _DENIAL.search(sentence[start:end]) or _DENIAL.search(new)
            fault = blamed(Line(text, (), (start, start + len(new)), "negation" if denies else ""))
            yield version._replace(
                text=version.text[: line[0]] + text + version.text[line[1] :],
                line=(line[0], line[0] + len(text)),
                fault=(line[0] + fault[0], line[0] + fault[1]),
            )

    def with_faults(
        self, versions: Iterable[Version], editors: Sequence[Editor], count: int
    ) -> Iterator[Version]:
        """Each faithful text, and copies of it with a fault in one of its sentences."""
        for version in versions:
            yield version
            for sentence in read_string(version.text, limits.TEXT, prose=True).sentences:
                if sentence.text.count(" ") >= 2:
                    yield from self.spoilt(version, (sentence.start, sentence.end), editors, count)

    def _shortened(self, sentence: str) -> str:
        for end in self._pick(_CLAUSE_END, sentence):
            if sentence.count(" ", 0, end.start()) >= 5:
                return sentence[: end.start()].rstrip(",") + "."
        return sentence
