"""Texts made by rule from real sentences, to teach what the judged sets have too little of.

A copied sentence is supported; with a number, a name, a negation or an opposite put in, it is not,
and that word is at fault. These labels are a rule's, not people's, and some are wrong.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from latalign.english.words import STOP_WORDS
from latalign.text.sentences import split_sentences
from recipes.judgement import Judgement
from recipes.sentence_edits import WORD, Edit, Editor, SentenceEditor

_CLAUSE_END = re.compile(r", | (?=(?:and|but|because|which|after|while|in|on|at|with|for) )")
_SPOILT_COPIES = 2
_STATEMENTS = {
    True: (
        "{subject} has {key}.",
        "{subject} offers {key}.",
        "There is {key}.",
        "{key} is included.",
        "{subject} is in {key}.",
        "{subject} comes with {key}.",
    ),
    False: (
        "{subject} has no {key}.",
        "{subject} does not offer {key}.",
        "There is no {key}.",
        "{key} is not included.",
        "{subject} is not in {key}.",
        "{subject} comes without {key}.",
    ),
}
_AMOUNTS = ("The {key} is #.", "{subject} has a {key} of #.", "{subject} has # {key}.")
_FRAMES = (
    "Sure!|Of course.|Yes.|No.|Summary|Answer:|Overview|Key points:|In short:|Here is a summary:|"
    "Here is what I found:|Here are the main points:|Based on the documents provided:|"
    "I hope this helps!|Let me know if you have any other questions.|Thank you for your question.|"
    "Is there anything else I can help with?|I don't know.|The sources do not say.|"
    "I could not find that information in the documents.|Happy to help.|Good question!"
)


class CopyEditor(SentenceEditor):
    def sentences(self, text: str, count: int) -> list[str]:
        found = [text[i:j] for i, j in split_sentences(text)]
        found = [each for each in found if 3 <= each.count(" ") <= 50]
        return self._random.sample(found, min(count, len(found)))

    def plain_variants(self, source: str, sentence: str) -> Iterator[Judgement]:
        """A sentence of the source, whole or cut short, and copies that are plainly wrong."""
        if self._random.random() < 0.3:
            sentence = self._shortened(sentence)
        yield Judgement(source, sentence, True)
        editors = [self.number, self.name, self.negate, self.affirm, self.opposite]
        editors += [self.rival, self.exchange]
        yield from self._spoilt(source, sentence, editors)

    def subtle_variants(self, source: str, sentence: str) -> Iterator[Judgement]:
        """A supported sentence, as it is and reworded, and with a word that changes its sense."""
        both = list(dict.fromkeys([sentence, self.reworded(sentence)]))
        yield from (Judgement(source, text, True) for text in both)
        editors = [self.number, self.name, self.negate, self.affirm]
        editors += [self.opposite, self.other_word] * 2 + [self.rival, self.exchange]
        yield from self._spoilt(source, self._random.choice(both), editors)

    def reworded_variants(self, source: str, sentence: str) -> Iterator[Judgement]:
        """A supported sentence that is no copy, and that with a plain fault."""
        editors = [self.number, self.name, self.negate, self.affirm]
        yield Judgement(source, sentence, True)
        yield from self._spoilt(source, sentence, editors)

    def record(self, prose: str) -> Iterator[Judgement]:
        """A made-up JSON record, and sentences that agree with one of its fields, or do not.

        `prose` is one more field, whose sentences compete with the others as evidence.
        """
        lender = self._lender(self._random.choice(self._texts))
        words = (word[0] for word in self._pick(WORD, lender) if word[0] not in STOP_WORDS)
        nouns = [word for word in dict.fromkeys(words) if self._wordnet.entry(word).pos == "n"][:12]
        names = [name[0] for name in self._names(lender)]
        if len(nouns) < 12 or not names:
            return
        keys = [" ".join(nouns[k : k + self._random.randint(1, 2)]) for k in range(0, 12, 2)]
        flags = {key: self._random.choice((True, False)) for key in keys[:4]}
        amounts = {key: self._random.randint(2, 500) for key in keys[4:]}
        source = json.dumps({"name": names[0], **flags, **amounts, "about": f"{names[0]} {prose}"})

        def judged(form: str, key: str, claim: str, true: bool) -> Judgement:
            text = form.format(subject=self._random.choice((names[0], "It")), key=key)
            start = text.rindex(claim)
            return Judgement(source, text, true, () if true else ((start, start + len(claim)),))

        for key, flag in flags.items():
            said = self._random.choice((True, False))
            yield judged(self._random.choice(_STATEMENTS[said]), key, key, said == flag)
        for key, amount in amounts.items():
            number = self._random.choice((amount, self._random.randint(2, 500), *amounts.values()))
            form = self._random.choice(_AMOUNTS).replace("#", str(number))
            yield judged(form, key, str(number), number == amount)

    @staticmethod
    def edited(sentence: str, edit: Edit) -> tuple[str, tuple[int, int]]:
        """The new sentence, and where it is at fault: after a dropped negation, the next word."""
        start, end, new = edit
        text = sentence[:start] + new + sentence[end:]
        return text, (start, start + (len(new) or len(text[start:].split()[0]) + 1))

    def _spoilt(self, source: str, sentence: str, editors: Sequence[Editor]) -> Iterator[Judgement]:
        editors = self._random.sample(editors, len(editors))
        edits = filter(None, (editor(sentence, source) for editor in editors))
        for text, fault in (self.edited(sentence, edit) for edit in islice(edits, _SPOILT_COPIES)):
            if text not in source:
                yield Judgement(source, text, False, (fault,))

    def unrelated(self, source: str, other: str) -> Iterator[Judgement]:
        for text in self.sentences(other, 1):
            if text not in source:
                yield Judgement(source, text, False, ((0, len(text)),))

    def extended(self, source: str, other: str) -> Iterator[Judgement]:
        """A sentence of the source that ends as one of `other` does."""
        for own, foreign in zip(self.sentences(source, 1), self.sentences(other, 1), strict=False):
            words, ending = own.rstrip(".").split(), foreign.split()[-self._random.randint(1, 5) :]
            kept = words[: self._random.randint(1, len(words))]
            head = " ".join(kept + ["and"] * (kept == words))
            text = f"{head} {' '.join(ending)}"
            if ending[-1].rstrip(".").lower() not in STOP_WORDS and ending[-1][:4] not in source:
                yield Judgement(source, text, False, ((len(head) + 1, len(text)),))

    def framing(self, source: str) -> Judgement:
        """What an answer says round its claims, and that claims nothing."""
        return Judgement(source, self._random.choice(_FRAMES.split("|")), True)

    def among_look_alikes(self, source: str, sentence: str) -> Iterator[Judgement]:
        """A sentence and its spoilt copies, whose wrong words the source has in like sentences."""
        editors = [self.number, self.name, self.negate, self.affirm]
        spoilt = list(self._spoilt(source, sentence, editors))
        lines = [sentence]
        for text in [row.text for row in spoilt] * 2:
            changed = text
            for _ in range(12):
                edit = self.other_word(changed, source)
                changed = self.edited(changed, edit)[0] if edit else changed
                if len(set(text.split()) - set(changed.split())) >= 2:
                    lines.append(changed)
                    break
        self._random.shuffle(lines)
        filler = self.sentences(source, self._random.choice((0, 3, 30)))
        source = "\n\n".join(lines + filler)
        yield from (Judgement(source, text, True) for text in lines[:2])
        yield from (row._replace(source=source) for row in spoilt if row.text not in source)

    def _shortened(self, sentence: str) -> str:
        for end in self._pick(_CLAUSE_END, sentence):
            if sentence.count(" ", 0, end.start()) >= 5:
                return sentence[: end.start()].rstrip(",") + "."
        return sentence
