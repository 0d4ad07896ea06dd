"""Reads a pair as a reference and an answer, leaving out what both may take from the question."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from latalign.arrays import Array
from latalign.pairs.dataset import Pairs
from latalign.pairs.fields import Fields
from latalign.pairs.references import question_of
from latalign.reading import layouts as r
from latalign.reading.lens import Cue, Tokens, View


class Asked(NamedTuple):
    """One pair. The reference and the answer are the numbers of their tokens that count."""

    reference: Array
    answer: Array
    question: Array
    """The facts of its words."""
    units: Array
    """The vectors that those index."""
    repeated: int
    """How many of the answer's words repeat the question and are more than grammar."""


class QuestionLens:
    """It has no features, so it serves any model that is given a question."""

    group = "grading"
    fields: Fields = ()
    features: Mapping[str, Cue] = {}
    left_out = "repeats the question"

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {}, {}

    def fitted(self, pairs: Pairs) -> Pairs:
        return pairs

    def view(self, pairs: Pairs, tokens: Tokens) -> View:
        kept = np.zeros(len(tokens.ids), bool)
        for asked in without_question(pairs, tokens):
            kept[asked.reference] = kept[asked.answer] = True
        return View(kept, None)


def without_question(pairs: Pairs, tokens: Tokens) -> Iterator[Asked]:
    """Each pair's tokens, less those that repeat its question."""
    numbers: dict[str, int] = {}
    asked = [numbers.setdefault(question_of(text), len(numbers)) for text in pairs.a]
    questions, written = tokens.look_up(list(numbers)), [text.casefold() for text in numbers]
    stems, flags = (tokens.words[fact][tokens.ids] for fact in ("stem", "flags"))
    is_value = np.zeros(len(stems), bool)
    is_value[: len(tokens.notes)] = tokens.notes["dimension"] > 0
    for pair, number in enumerate(asked):
        question = questions.words[questions.ids[slice(*questions.scan.first[number : number + 2])]]
        whole, new = [], []
        for text, k in ((pairs.a[pair], pair), (pairs.b[pair], len(pairs) + pair)):
            own = np.arange(*tokens.scan.first[k : k + 2])
            repeats = (stems[own, None] == question["stem"]).any(axis=1)
            # "5 km" is known by its first word, but "5 hours" in the question is something else.
            for index in np.flatnonzero(repeats & is_value[own]).tolist():
                start, end, _ = tokens.scan.spans[own[index]]
                repeats[index] = text[start:end].casefold() in written[number]
            whole.append(own)
            new.append(own[~repeats])
        # A reference may itself only choose among the question's words, as in "hot or cold?".
        if (flags[new[0]] & r.FUNCTION).all():
            copied = _letters(pairs.b[pair]) == _letters(written[number])
            new = [whole[0], new[1] if copied else whole[1]]
        repeated = int((flags[own[repeats]] & r.FUNCTION == 0).sum())
        yield Asked(new[0], new[1], question, questions.units, repeated)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
