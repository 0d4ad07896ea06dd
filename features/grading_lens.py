"""Reads graded answers, and notices those that are empty or off the subject.

People give half marks to answers that share nothing with the reference, and a model learns that.
But those answers use the words of the course, which an unrelated one does not.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import chain
from typing import Any, Self

import numpy as np

from latalign.arrays import Array
from latalign.english.answers import HEDGING, NOT_KNOWING, YES
from latalign.hashing import string_keys
from latalign.pairs.dataset import Pairs
from latalign.pairs.references import question_of
from latalign.reading import layouts as r
from latalign.reading.layouts import Cues
from latalign.reading.lens import Cue, Tokens, View
from latalign.reading.questions import Asked, QuestionLens, without_question
from latalign.text.forms import token_form
from latalign.text.tokenizer import tokenize

_EMPTY_TALK = string_keys(sorted(NOT_KNOWING | HEDGING))
(_YES,) = string_keys([YES])
_NEAR_COSINE = 0.5
_NEAR_SPELLING = 0.8
_SHORTEST_MISSPELT = 5
_OFF_SUBJECT, _ON_SUBJECT = 0.55, 0.65


class GradingLens(QuestionLens):
    features: Mapping[str, Cue] = {
        "the answer is empty or off the subject": Cue(
            "No word of the answer is near the reference, and few are near the question or were "
            "met in training.",
            -5.0,
            firm=True,
        )
    }

    def __init__(self, course_words: Iterable[str]) -> None:
        self._course_words = frozenset(course_words)
        self._by_initial = defaultdict(list)
        for word in self._course_words:
            self._by_initial[word[:1]].append(word)

    @classmethod
    def learned(cls, pairs: Pairs, earlier: object) -> Self:
        """With the words of `pairs`, and those that an `earlier` lens of this kind knows."""
        texts = list({*pairs.a, *pairs.b, *map(question_of, pairs.a)})
        known = earlier._course_words if isinstance(earlier, GradingLens) else frozenset()
        return cls(known | {word.form for word in chain(*tokenize(texts, pairs.pretokenized))})

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        words = "\n".join(sorted(self._course_words)).encode(errors="surrogatepass")
        return {"grading": True}, {"course_words": np.frombuffer(words, np.uint8)}

    @classmethod
    def restore(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(arrays["course_words"].tobytes().decode(errors="surrogatepass").split("\n"))

    def view(self, pairs: Pairs, tokens: Tokens) -> View:
        kept, off_subject = np.zeros(len(tokens.ids), bool), np.zeros((len(pairs), 1), np.float32)
        for pair, asked in enumerate(without_question(pairs, tokens)):
            kept[asked.reference] = kept[asked.answer] = True
            nearness = self._nearness(asked, pairs.b[pair], tokens)
            off_subject[pair] = np.interp(nearness, (_OFF_SUBJECT, _ON_SUBJECT), (1, 0))
        fields, no_cues = np.zeros(kept.sum(), np.int32), np.zeros((kept.sum(), 0), np.float32)
        no_field_terms = np.zeros((len(pairs), 0, 0), np.float32)
        return View(kept, Cues(fields, no_cues, 0, no_field_terms, off_subject))

    def _nearness(self, asked: Asked, text: str, tokens: Tokens) -> float:
        """Of an answer to its subject: 0 if it says nothing, 1 or more if surely on it."""
        reference, answer = (tokens.words[tokens.ids[own]] for own in asked[:2])
        shared = (answer["stem"][:, None] == reference["stem"]).any(axis=1)
        verdict = (answer["flags"] & r.NEGATION != 0) | (answer["key"] == _YES)
        telling = (answer["flags"] & r.FUNCTION == 0) & ~np.isin(answer["key"], _EMPTY_TALK)
        telling &= ~verdict
        # A bare "no" or "before" may be the right answer, but the "not" of "do not know" is none.
        spoken = answer["flags"] & r.PUNCTUATION == 0
        meant = verdict | (not _content(reference).size)
        if (shared & telling).any() or ((shared & spoken & meant).any() and shared[spoken].all()):
            return 1.0
        if not telling.any():
            return 0.0
        answer, reference, question = answer[telling], *map(_content, (reference, asked.question))
        own, wanted = (_unit(tokens.units[words["word"]]) for words in (answer, reference))
        if (own @ wanted.T >= _NEAR_COSINE).any():
            return 1.0
        subject = reference["importance"] @ wanted
        subject += question["importance"] @ _unit(asked.units[question["word"]])
        spans = tokens.scan.spans[asked.answer[telling]].tolist()
        familiar = [
            self._is_familiar(token_form(text[start:end]), is_english=lemma > 0)
            for (start, _, end), lemma in zip(spans, answer["lemma"].tolist(), strict=True)
        ]
        cosine = _unit(answer["importance"] @ own) @ _unit(subject)
        return float(np.mean(familiar + [True] * asked.repeated) + 2 * cosine)

    def _is_familiar(self, form: str, is_english: bool) -> bool:
        """Whether the course has this word, or one that it misspells."""
        if form in self._course_words or is_english or len(form) < _SHORTEST_MISSPELT:
            return form in self._course_words
        return bool(get_close_matches(form, self._by_initial.get(form[0], ()), 1, _NEAR_SPELLING))


def _content(words: Array) -> Array:
    return np.asarray(words[words["flags"] & r.FUNCTION == 0])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
